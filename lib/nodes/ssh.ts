// Who may log in to nodes, and from where.
import type { DataAwsKeyPair } from '@cdktf/provider-aws/lib/data-aws-key-pair';
import type { SecurityGroup } from '@cdktf/provider-aws/lib/security-group';
import type { VpcSecurityGroupIngressRule } from '@cdktf/provider-aws/lib/vpc-security-group-ingress-rule';
import { Construct } from 'constructs';
import type { ClusterContext } from '../context/context';
import type { Tags } from '../core/aws';
import { cidr } from '../core/aws-readers';
import { type Checks, show } from '../core/checks';
import { hcl, resolved } from '../core/expression';
import { matches, onlyIf } from '../core/logic';
import { childId, derivedPrefix, withoutPrefix } from '../core/names';
import { listOf, refined, text } from '../core/readers';
import { shared } from '../core/shared';
import { isToken } from '../core/tokens';
import type { Boot, OsFamily } from '../os/family';

const KEY_TEXT = /^(ssh-(rsa|ed25519)|ecdsa-\S+) AAAA|^-----BEGIN /;
const KEY_FILE = /^(~|\.{0,2})\/.*\.pub$/;

/** The arguments of a rule, by the kind of source that each takes. */
const SOURCES = {
  cidrIpv4: /^\d{1,3}(\.\d{1,3}){3}\/\d{1,2}$/,
  cidrIpv6: /^[\da-f]*:[\da-f:]+\/\d{1,3}$/,
  referencedSecurityGroupId: /^sg-[\da-z]+$/,
  prefixListId: /^pl-[\da-z]+$/,
};

/** A security group's default quota. */
const MOST_SOURCES = 60;

/** Terraform does not wait for a refresh or for Karpenter, and the group cannot go before its last node. */
const REPLACEMENT_TIME = '3h';

const keyName = text({ pattern: /^[ -~]+$/, expected: "a key pair's name in EC2", maxLength: 255, trustTokens: true });

export const sshKeyName = refined(text(), (name, path, checks) =>
  KEY_TEXT.test(name) || KEY_FILE.test(name)
    ? checks.refuse(
        `${path} is a key or a file, and must be a key pair's name in EC2. Give the public key to the AWS provider's KeyPair, and pass its keyName.`,
      )
    : keyName(name, path, checks),
);

const source = refined(
  text({
    pattern: new RegExp(
      Object.values(SOURCES)
        .map((pattern) => pattern.source)
        .join('|'),
    ),
    expected: "a range such as 10.0.0.0/16, or a security group's or prefix list's id",
    clean: (typed) => typed.trim().toLowerCase(),
  }),
  (value, path, checks) => {
    if (/^(0\.0\.0\.0|::)\/0$/.test(value)) {
      checks.warn(`${path} (${show(value)}) lets in every address that can reach the nodes. Narrow it.`);
    }
    return !isToken(value) && value.includes('/') ? cidr(value, path, checks) : value;
  },
);

export const sshFrom = listOf(source, { max: MOST_SOURCES });

/** The key is looked up only if it is asked for. */
export function sshKeyOf(scope: Construct, { aws }: ClusterContext, name: string): Boot['sshKey'] {
  const lookUp = (id: string): string => {
    const config = { keyName: name, includePublicKey: true };
    const pair = aws.resource<typeof DataAwsKeyPair>(scope, id, 'data.aws_key_pair', config);
    return hcl`trimspace(${pair.text('public_key')})`.text;
  };
  return { name, publicKey: () => shared(scope, 'SshKey', lookUp) };
}

/** The id of a security group that opens these nodes alone, if there is anyone to let in. */
export function openSsh(
  checks: Checks,
  { aws, facts }: ClusterContext,
  { os, sources, tags }: { os: OsFamily; sources: string[]; tags?: Tags },
): string[] {
  if (sources.length === 0) {
    return [];
  }
  if (!facts.vpcId) {
    checks.refuse("sshFrom needs the cluster's VPC for a security group. State vpcId in Cluster.fromAttributes.");
    return [];
  }
  const scope = new Construct(checks.scope, 'Ssh');
  const group = aws.resource<typeof SecurityGroup>(
    scope,
    'SecurityGroup',
    'aws_security_group',
    {
      namePrefix: withoutPrefix('sg-', derivedPrefix(scope, 100)),
      description: 'Logging in to nodes',
      vpcId: facts.vpcId,
      timeouts: { delete: REPLACEMENT_TIME },
      tags,
    },
    { createBeforeDestroy: true },
  );
  const id = group.text('id');
  const port = os.isWindows ? 3389 : 22;
  for (const [key, each] of new Map(sources.map((value) => [resolved(scope, value), value]))) {
    const from = Object.entries(SOURCES).map(([name, pattern]) => [name, onlyIf(matches(each, pattern), each)]);
    aws.resource<typeof VpcSecurityGroupIngressRule>(
      scope,
      childId('From', key),
      'aws_vpc_security_group_ingress_rule',
      { securityGroupId: id, ipProtocol: 'tcp', fromPort: port, toPort: port, ...Object.fromEntries(from), tags },
      // The old rule goes first, since the same source may come back under another key.
      { createBeforeDestroy: undefined },
    );
  }
  return [id];
}
