import type { AwsProviderConfig } from '@cdktf/provider-aws/lib/provider';
import { type TerraformStack, TerraformVariable } from 'cdktf';
import { Cluster, type ClusterProps, type ICluster, ManagedNodeGroup, type ManagedNodeGroupProps } from 'cdktf-eks';
import { formHeaders } from './aws/moto';
import type { Sandbox } from './sandbox';
import { SUBNET_IDS, newStack } from './stack';

export const KEY_ARN = 'arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab';

/** What `Cluster.fromAttributes` needs. */
export const ATTRIBUTES = {
  name: 'prod',
  version: '1.36',
  endpoint: 'https://0123.gr7.eu-west-1.eks.amazonaws.com',
  certificateAuthority: 'Y2VydGlmaWNhdGU=',
  serviceCidr: '172.20.0.0/16',
  securityGroupId: 'sg-0123456789abcdef0',
  subnetIds: SUBNET_IDS,
};

export function roleNamed(name: string) {
  return { name, arn: `arn:aws:iam::123456789012:role/${name}` };
}

export function clusterIn(stack: TerraformStack, props: Partial<ClusterProps> = {}, id = 'Cluster'): Cluster {
  return new Cluster(stack, id, { name: 'prod', version: '1.36', subnetIds: SUBNET_IDS, ...props });
}

export function nodesIn(
  stack: TerraformStack,
  cluster: ICluster,
  props: Partial<ManagedNodeGroupProps> = {},
  id = 'Nodes',
) {
  return new ManagedNodeGroup(stack, id, { cluster, instanceTypes: ['m7g.large'], minSize: 2, maxSize: 2, ...props });
}

/** A new stack with a cluster and two nodes. */
export function workingCluster(props: Partial<ClusterProps> = {}, provider?: AwsProviderConfig) {
  const stack = newStack(provider);
  const cluster = clusterIn(stack, props);
  nodesIn(stack, cluster);
  return { stack, cluster };
}

export function textVariable(stack: TerraformStack, name: string, value?: string): string {
  return new TerraformVariable(stack, name, { type: 'string', default: value }).stringValue;
}

/** What the production example asks for. */
export const PRODUCTION_VARIABLES = {
  kms_key_arn: KEY_ARN,
  flow_log_bucket_arn: 'arn:aws:s3:::flow-logs',
  office_cidr: '203.0.113.0/24',
  admin_role_arn: roleNamed('admin').arn,
  developer_role_arn: roleNamed('developer').arn,
  boundary_policy_arn: 'arn:aws:iam::123456789012:policy/boundary',
};

export const PLATFORM_VARIABLES = {
  hosted_zone_id: 'Z0123456789',
  domain: 'staging.example.com',
  admin_role_arn: roleNamed('admin').arn,
  payments_role_arn: roleNamed('payments').arn,
  search_role_arn: roleNamed('search').arn,
};

/** The bucket that the production example sends its flow logs to. */
export async function addFlowLogBucket({ aws }: Sandbox): Promise<void> {
  const url = new URL('/flow-logs', aws.endpoint);
  await aws.moto.forward({ method: 'PUT', url, headers: formHeaders('s3', 'us-east-1'), body: '' });
}
