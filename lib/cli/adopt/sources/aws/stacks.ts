// Which CloudFormation stack owns what.
import type { Found, Values } from '../../inventory';
import { type AwsCli, eachOf } from './cli';
import type { Described } from './spelling';

/** Source: eksctl 0.230, pkg/apis/eksctl.io/v1alpha5/types.go. */
const EKSCTL_CLUSTER_TAGS = ['alpha.eksctl.io/cluster-name', 'eksctl.cluster.k8s.io/v1alpha1/cluster-name'];

/** For each of CloudFormation's types, the provider's, and the attributes that its physical id can hold. */
const TYPES: Record<string, readonly string[]> = {
  'AWS::AutoScaling::AutoScalingGroup': ['aws_autoscaling_group', 'name'],
  'AWS::AutoScaling::LaunchConfiguration': ['aws_launch_configuration', 'name'],
  'AWS::EC2::LaunchTemplate': ['aws_launch_template', 'id'],
  'AWS::EC2::SecurityGroup': ['aws_security_group', 'id'],
  'AWS::EKS::AccessEntry': ['aws_eks_access_entry', 'principal_arn', 'access_entry_arn'],
  'AWS::EKS::Addon': ['aws_eks_addon', 'addon_name'],
  'AWS::EKS::Capability': ['aws_eks_capability', 'arn', 'capability_name'],
  'AWS::EKS::Cluster': ['aws_eks_cluster', 'name'],
  'AWS::EKS::FargateProfile': ['aws_eks_fargate_profile', 'fargate_profile_name'],
  'AWS::EKS::Nodegroup': ['aws_eks_node_group', 'node_group_name'],
  'AWS::EKS::PodIdentityAssociation': ['aws_eks_pod_identity_association', 'association_arn'],
  'AWS::IAM::InstanceProfile': ['aws_iam_instance_profile', 'name'],
  'AWS::IAM::ManagedPolicy': ['aws_iam_policy', 'arn'],
  'AWS::IAM::OIDCProvider': ['aws_iam_openid_connect_provider', 'arn'],
  'AWS::IAM::Role': ['aws_iam_role', 'name'],
  'AWS::Logs::LogGroup': ['aws_cloudwatch_log_group', 'name'],
};

/** CloudFormation has these as properties of another resource: its type, and the attribute that both share. */
const PARTS: Record<string, readonly [type: string, inPart: string, inWhole: string]> = {
  aws_eks_access_policy_association: ['aws_eks_access_entry', 'principal_arn', 'principal_arn'],
  aws_iam_role_policy: ['aws_iam_role', 'role', 'name'],
  aws_iam_role_policy_attachment: ['aws_iam_role', 'role', 'name'],
};

export interface Stack {
  readonly name: string;
  readonly id: string;
  readonly status: string;
  /** Whether eksctl made it, so that no source of its template exists to be edited. */
  readonly isEksctls: boolean;
  /** The stacks whose exports it imports. They cannot be deleted before it. */
  readonly importsFrom: readonly string[];
  readonly resources: readonly { readonly type: string; readonly logicalId: string; readonly physicalId: string }[];
}

/** eksctl's stacks, the one of Karpenter's guide, and those that the resources' tags name. */
export async function stacksOf(aws: AwsCli, clusterName: string, found: readonly Described[]): Promise<Stack[]> {
  const named = new Set([`Karpenter-${clusterName}`, ...found.map(({ stack }) => stack)]);
  const isEksctls = ({ Tags = [] }: Values): boolean =>
    (Tags as Values[]).some(({ Key, Value }) => EKSCTL_CLUSTER_TAGS.includes(Key) && Value === clusterName);
  const { Stacks = [] } = await aws.read('cloudformation describe-stacks');
  const stacks = (Stacks as Values[]).filter((stack) => isEksctls(stack) || named.has(stack.StackName));
  return eachOf(stacks, async (stack) => {
    const [{ StackResourceSummaries = [] }, { TemplateBody = '' }] = await Promise.all([
      aws.read('cloudformation list-stack-resources', { StackName: stack.StackId }),
      aws.read('cloudformation get-template', { StackName: stack.StackId }),
    ]);
    const template = JSON.stringify(TemplateBody);
    const isImported = ({ ExportName }: Values): boolean =>
      template.includes(JSON.stringify({ 'Fn::ImportValue': ExportName }));
    const exporters = stacks.filter(({ Outputs = [] }) =>
      Outputs.some((each: Values) => each.ExportName && isImported(each)),
    );
    return {
      name: stack.StackName,
      id: stack.StackId,
      status: stack.StackStatus,
      isEksctls: isEksctls(stack) && typeof TemplateBody === 'object' && !stack.Parameters?.length,
      importsFrom: exporters.map(({ StackName }) => StackName),
      resources: (StackResourceSummaries as Values[])
        .filter((each) => each.PhysicalResourceId && each.ResourceStatus !== 'DELETE_COMPLETE')
        .map((each) => ({
          type: each.ResourceType,
          logicalId: each.LogicalResourceId,
          physicalId: each.PhysicalResourceId,
        })),
    };
  });
}

/** Gives each resource its owner, and adds what else the stacks hold, such as the VPC, under CloudFormation's types. */
export function withOwners(clusterName: string, found: readonly Described[], stacks: readonly Stack[]): Found[] {
  const byType = Map.groupBy(found, ({ type }) => type);
  const owners = new Map<Found | undefined, Found['owner']>();
  const others: Found[] = [];
  for (const { name: stack, resources } of stacks) {
    for (const { type, logicalId, physicalId } of resources) {
      const [ours, ...attributes] = TYPES[type] ?? [];
      // EKS's ids join the cluster's name to the resource's own.
      const own = physicalId.replace(new RegExp(`^${clusterName}[|/]|\\|${clusterName}$`), '');
      const match = byType.get(ours)?.find(({ values }) => attributes.some((name) => values[name] === own));
      if (match) {
        owners.set(match, { stack, logicalId });
      } else if (type !== 'AWS::IAM::Policy') {
        others.push({
          type,
          label: `${physicalId} (${logicalId})`,
          values: {},
          secrets: [],
          owner: { stack, logicalId },
        });
      }
    }
  }
  const wholeOf = (part: Found): Found | undefined => {
    const [type, inPart, inWhole] = PARTS[part.type];
    return byType.get(type)?.find(({ values }) => values[inWhole] === part.values[inPart]);
  };
  const owned = found.map((each) => {
    const { stack: _, ...resource } = each;
    return { ...resource, owner: owners.get(each.type in PARTS ? wholeOf(each) : each) };
  });
  return [...owned, ...others];
}
