// How clients other than our Helm provider get into a cluster.
import { Lazy } from 'cdktf';
import { ROLE } from '../core/arn-kinds';
import { arnOf } from '../core/arns';
import { Checks, validate } from '../core/checks';
import { mapDefined, nonEmpty } from '../core/data';
import { yaml } from '../core/encode';
import { deferred, hcl } from '../core/expression';
import { readProps, struct, text } from '../core/readers';
import type { KubeconfigOptions, KubernetesProviderSettings } from './client-settings';
import type { ClusterContext } from './context';
import { credentialsEnvironment, environmentWithoutKeys, tokenCommand, whyTokenCannotFollow } from './token-command';

const OPTIONS = struct<KubeconfigOptions>({
  profile: text(),
  roleArn: arnOf({ ...ROLE, within: [] }),
});

/** The provider's keys stay out, since plans print an output. */
export function providersKubeconfig(context: ClusterContext): string {
  return context.shared('kubeconfig', () => {
    const { aws, facts } = context;
    refuseUnfollowable(context, 'kubeconfig', 'use kubeconfigFor with a profile');
    const env = deferred(() => {
      const variables = Object.entries(mapDefined(environmentWithoutKeys(aws)));
      return variables.length > 0 ? variables.map(([name, value]) => ({ name, value })) : undefined;
    });
    return kubeconfig(context, { ...tokenCommand(aws, facts.name), env });
  });
}

export function kubeconfigFor(context: ClusterContext, options: KubeconfigOptions): string {
  const checks = new Checks(context.scope);
  const { profile, roleArn } = readProps(checks, OPTIONS, options);
  checks.done();
  const signIn = { profile: () => profile, roleArn: () => roleArn };
  return kubeconfig(context, tokenCommand(context.aws, context.facts.name, signIn));
}

/** Its entries are named by the cluster's ARN, as `aws eks update-kubeconfig` names them, so that several merge. */
function kubeconfig({ facts, clusterArn: name }: ClusterContext, exec: object): string {
  return yaml({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: { server: facts.endpoint, 'certificate-authority-data': facts.certificateAuthority } }],
    users: [{ name, user: { exec } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    'current-context': name,
  });
}

export function kubernetesProviderSettings(context: ClusterContext): KubernetesProviderSettings {
  return context.shared('Kubernetes provider', () => {
    const { aws, facts } = context;
    refuseUnfollowable(context, 'kubernetesProviderSettings', "write that provider's exec yourself");
    const { apiVersion, command, args } = tokenCommand(aws, facts.name);
    const env = deferred(() => nonEmpty(credentialsEnvironment(aws)));
    return {
      host: facts.endpoint,
      clusterCaCertificate: hcl`base64decode(${facts.certificateAuthority})`.text,
      // One token for the whole block, because cdktf snake-cases the keys of a provider's `env`.
      exec: Lazy.anyValue({ produce: () => [{ api_version: apiVersion, command, args, env }] }),
    };
  });
}

function refuseUnfollowable({ scope, aws }: ClusterContext, member: string, alternative: string): void {
  validate(scope, () => {
    const reason = whyTokenCannotFollow(aws);
    return (
      reason &&
      `The AWS provider ${reason}, which \`aws eks get-token\` cannot do, so ${member} would not sign in as it. Describe that identity in an AWS profile and set the provider's profile, or ${alternative}.`
    );
  });
}
