import { HelmProvider } from '@cdktf/provider-helm/lib/provider';
import type { Construct } from 'constructs';
import { nonEmpty } from '../core/data';
import { deferred, hcl } from '../core/expression';
import { derivedName } from '../core/names';
import type { ClusterFacts } from './facts';
import { type Caller, credentialsEnvironment, tokenCommand } from './token-command';

/** Authenticates through `aws eks get-token`, whose token cannot expire in a long apply, as the AWS provider's identity. */
export function createHelmProvider(scope: Construct, aws: Caller, facts: ClusterFacts): HelmProvider {
  const provider = new HelmProvider(scope, 'Helm', {
    alias: `eks-${derivedName(scope, 60)}`,
    kubernetes: {
      host: facts.endpoint,
      clusterCaCertificate: hcl`base64decode(${facts.certificateAuthority})`.text,
      exec: tokenCommand(aws, facts.name),
    },
  });
  // An override, because cdktf snake-cases the keys of `exec.env`.
  provider.addOverride(
    'kubernetes.exec.env',
    deferred(() => nonEmpty(credentialsEnvironment(aws))),
  );
  return provider;
}
