// The inventory of one cluster, read from AWS. Nothing is changed.
import { Refusal } from '../../refusal';
import { nameIn } from '../cluster/values';
import { type Found, Inventory, type Values } from '../inventory';
import { type Access, AwsCli, eachOf } from './aws/cli';
import { autoScalingGroupsOf, launchConfigurationsOf, launchTemplatesOf, securityGroupsOf } from './aws/compute';
import { clusterOf, logGroupOf, partsOf } from './aws/eks';
import { instanceProfilesOf, namesOfRolesThatTrust, oidcProviderOf, rolesOf } from './aws/iam';
import type { Described } from './aws/spelling';
import { type Stack, stacksOf, withOwners } from './aws/stacks';

const NAME_OR_ARN = /^(?:arn:[\w-]+:eks:(?<region>[\w-]+):\d+:cluster\/)?(?<name>[0-9A-Za-z][\w-]{0,99})$/;

/** The types of access entry whose principal is the role of nodes or of Fargate's pods. */
const NODE_ENTRY = /^(EC2|HYBRID|FARGATE)/;

export interface ClusterInAws extends Access {
  /** Or its ARN. */
  readonly name: string;
}

/** An inventory that also knows the CloudFormation stacks that hold parts of it. */
export class ApiInventory extends Inventory {
  public constructor(
    resources: readonly Found[],
    public readonly stacks: readonly Stack[],
    public readonly profile?: string,
  ) {
    super(resources[0], resources);
  }
}

async function describeCluster(aws: AwsCli, name: string, region?: string): Promise<Described> {
  const { cluster } = await aws.read('eks describe-cluster', { name }, { absentIf: /\(ResourceNotFoundException\)/ });
  if (!cluster) {
    const { clusters = [] } = await aws.read('eks list-clusters', {}, { absentIf: /AccessDenied/ });
    throw new Refusal(
      `This account has no cluster named "${name}" in ${region ?? "the AWS CLI's default region"}. ` +
        (clusters.length > 0 ? `It has ${clusters.join(', ')}. ` : '') +
        'Check --cluster, --region and --profile.',
    );
  }
  if (cluster.connectorConfig) {
    throw new Refusal(`The cluster "${name}" is only registered with EKS Connector. EKS does not run it.`);
  }
  if (!['ACTIVE', 'UPDATING'].includes(cluster.status)) {
    throw new Refusal(`The cluster "${name}" is ${cluster.status}. Adopt it once it is ACTIVE.`);
  }
  return clusterOf(cluster);
}

function roleArnsIn({ type, values }: Described): (string | undefined)[] {
  const holders: Values[] = [values, ...(values.compute_config ?? []), ...(values.pod_identity_association ?? [])];
  return [
    ...holders.flatMap((each) => [each.role_arn, each.node_role_arn]),
    values.pod_execution_role_arn,
    values.service_account_role_arn,
    type === 'aws_eks_access_entry' && NODE_ENTRY.test(values.type) ? values.principal_arn : undefined,
  ];
}

export async function inventoryOfApi({ name: given, region: stated, profile }: ClusterInAws): Promise<Inventory> {
  const { name, region = stated?.trim().toLowerCase() } = NAME_OR_ARN.exec(given.trim())?.groups ?? {};
  if (!name) {
    throw new Refusal(
      `--cluster (${JSON.stringify(given.slice(0, 200))}) is not the name or the ARN of an EKS cluster.`,
    );
  }
  const aws = new AwsCli({ region, profile });
  const cluster = await describeCluster(aws, name, region);
  if (given.trim().startsWith('arn:') && given.trim() !== cluster.values.arn) {
    throw new Refusal(
      `These credentials reach ${cluster.values.arn}, in another account than --cluster. Pass --profile.`,
    );
  }

  const [parts, allGroups, logGroups, providers] = await Promise.all([
    partsOf(aws, cluster),
    autoScalingGroupsOf(aws, name),
    logGroupOf(aws, name),
    oidcProviderOf(aws, cluster),
  ]);
  const managed = parts.filter(({ type }) => type === 'aws_eks_node_group');
  const ofEks = new Set(
    managed.flatMap(({ values }) => values.resources[0]?.autoscaling_groups.map(({ name }: Values) => name) ?? []),
  );
  const selfManaged = allGroups.filter(({ values }) => !ofEks.has(values.name));
  const direct = [cluster, ...parts, ...selfManaged, ...logGroups, ...providers];

  const [templates, configurations, stacks, trusting] = await Promise.all([
    launchTemplatesOf(aws, [...managed, ...selfManaged]),
    launchConfigurationsOf(aws, selfManaged),
    stacksOf(aws, name, direct),
    eachOf(providers, (provider) => namesOfRolesThatTrust(aws, provider)),
  ]);
  const launchers = [...templates, ...configurations];
  const [profiles, securityGroups] = await Promise.all([
    instanceProfilesOf(aws, launchers),
    securityGroupsOf(aws, cluster, launchers),
  ]);

  // A role of another account may share its name with one of this.
  const account = cluster.values.arn.split(':')[4];
  const roles = await rolesOf(aws, [
    ...direct.flatMap(roleArnsIn).flatMap((arn) => (arn?.includes(`::${account}:role/`) ? [nameIn(arn)] : [])),
    ...profiles.map(({ values }) => values.role).filter(Boolean),
    ...trusting,
    ...stacks.flatMap(({ resources }) =>
      resources.filter(({ type }) => type === 'AWS::IAM::Role').map(({ physicalId }) => physicalId),
    ),
  ]);
  const found = [...direct, ...launchers, ...profiles, ...securityGroups, ...roles];
  return new ApiInventory(withOwners(name, found, stacks), stacks, profile);
}
