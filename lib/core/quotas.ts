// Default quotas. An account's may have been raised, so going past one is a warning.
import { type Checks, validate } from './checks';
import { type DataMap, isList } from './data';
import { type Made, isSurelyMade, ownerOf, warnOf } from './made';
import { shared } from './shared';
import { isToken } from './tokens';

interface Quota {
  /** Follows a number. */
  readonly what: string;
  readonly limit: number;
  /** What they are counted in. With none, the quota is of one resource. */
  readonly per?: (made: Made) => unknown;
  /** How much one resource takes of it, if not one. */
  readonly amount?: (config: DataMap) => unknown;
  readonly remedy?: string;
}

const cluster = ({ place }: Made): unknown => place.settings;
const region = ({ place }: Made): unknown => `${place.stack.node.path} ${place.settings.provider?.alias}`;
const lengthOf = (list: unknown): number => (isList(list) ? list.length : 0);
const listOf = (list: unknown): DataMap[] => (isList(list) ? (list as DataMap[]) : []);

/** Sources: the AWS General Reference for EKS, and the pages on quotas of the IAM and VPC guides. */
const QUOTAS: Readonly<Record<string, readonly Quota[]>> = {
  aws_eks_cluster: [{ what: 'clusters in one region', limit: 100, per: region }],
  aws_eks_node_group: [
    { what: 'managed groups in one cluster', limit: 30, per: cluster, remedy: 'use Karpenter pools' },
    {
      what: 'nodes in one managed group (maxSize)',
      limit: 450,
      amount: (config) => (config.scalingConfig as DataMap).maxSize,
      remedy: 'split the group',
    },
  ],
  aws_eks_fargate_profile: [
    { what: 'Fargate profiles in one cluster', limit: 10, per: cluster, remedy: 'put several selectors in one' },
    { what: 'selectors in one Fargate profile', limit: 5, amount: (config) => lengthOf(config.selector) },
    {
      what: 'labels in one Fargate selector',
      limit: 5,
      amount: (config) => Math.max(...listOf(config.selector).map(({ labels }) => Object.keys(labels ?? {}).length)),
    },
  ],
  aws_iam_role_policy_attachment: [
    {
      what: 'managed policies on one role, with those that it needs anyway',
      limit: 10,
      per: ({ config }) => config.role,
      remedy: 'move some managedPolicyArns to statements',
    },
  ],
  aws_vpc_security_group_ingress_rule: [
    { what: 'inbound rules in one security group', limit: 60, per: ({ config }) => config.securityGroupId },
  ],
  aws_vpc: [{ what: 'VPCs in one region', limit: 5, per: region }],
  aws_eip: [{ what: 'Elastic IP addresses in one region', limit: 5, per: region, remedy: "use natGateways: 'single'" }],
  aws_vpc_endpoint: [
    {
      what: 'interface endpoints in one VPC',
      limit: 50,
      per: ({ config }) => (config.vpcEndpointType === 'Interface' ? config.vpcId : config),
    },
  ],
};

export function checkQuotas(made: Made): void {
  for (const quota of QUOTAS[made.resource.type] ?? []) {
    const { what, limit, per, amount } = quota;
    if (per) {
      const groups = shared(made.place.stack.node.root, `quota of ${what}`, () => new Map<unknown, Made[]>());
      const group = groups.getOrInsert(per(made), []);
      if (group.push(made) === limit + 1) {
        warnIfOver(made, quota, () => group.filter(isSurelyMade).length);
      }
    } else {
      const count = amount?.(made.config);
      if (!isToken(count) && Number(count) > limit) {
        warnIfOver(made, quota, () => Number(count));
      }
    }
  }
}

function warnIfOver(made: Made, quota: Quota, count: () => number): void {
  validate(ownerOf(made), () => {
    if (count() > quota.limit) {
      warnOf(made, overQuota(quota, count()));
    }
    return undefined;
  });
}

function overQuota({ what, limit, remedy = 'use fewer' }: Quota, count: number): string {
  return `There are ${count} ${what}, and AWS's default quota is ${limit}. Have it raised in Service Quotas before you apply, or ${remedy}.`;
}

const SECURITY_GROUPS: Quota = {
  what: "security groups on one interface, with the cluster's own",
  limit: 5,
  remedy: 'shorten securityGroupIds',
};

/** For the groups that nodes have besides the cluster's. No resource shows them: Terraform joins the two lists. */
export function warnOfSecurityGroups(checks: Checks, clusterGroupId: string, ids: string[] = []): void {
  const count = new Set([clusterGroupId, ...ids]).size;
  if (count > SECURITY_GROUPS.limit) {
    checks.warn(overQuota(SECURITY_GROUPS, count));
  }
}
