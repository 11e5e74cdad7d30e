// Source: cluster-autoscaler/cloudprovider/aws of kubernetes/autoscaler.
import type { PolicyStatement } from '../policy';
import type { Grantee } from './grant';

const READ_ACTIONS = [
  'autoscaling:DescribeAutoScalingGroups',
  'autoscaling:DescribeAutoScalingInstances',
  'autoscaling:DescribeLaunchConfigurations',
  'autoscaling:DescribeScalingActivities',
  'autoscaling:DescribeTags',
  'ec2:DescribeImages',
  'ec2:DescribeInstanceTypes',
  'ec2:DescribeLaunchTemplateVersions',
  'ec2:GetInstanceTypesFromInstanceRequirements',
  'eks:DescribeNodegroup',
];

const WRITE_ACTIONS = ['autoscaling:SetDesiredCapacity', 'autoscaling:TerminateInstanceInAutoScalingGroup'];

/** The tag of a cluster's groups, which EKS sets on managed ones. */
export function ownershipTagKey(clusterName: string): string {
  return `kubernetes.io/cluster/${clusterName}`;
}

export function autoscalerStatements({ aws, clusterName }: Grantee): PolicyStatement[] {
  return [
    { actions: READ_ACTIONS, resources: ['*'] },
    {
      actions: WRITE_ACTIONS,
      resources: [aws.arn('autoscaling', 'autoScalingGroup:*')],
      conditions: { StringEquals: { [`autoscaling:ResourceTag/${ownershipTagKey(clusterName)}`]: 'owned' } },
    },
  ];
}
