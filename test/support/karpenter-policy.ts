// Karpenter's controller policy as single permissions, so that documents which group them differently compare equal.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { REAL_CHARTS } from './e2e/charts';
import { ACCOUNT, type Place } from './regions';
import { upstreamFile } from './upstream';

export interface Subject {
  readonly place: Place;
  readonly cluster: string;
  readonly nodeRoleArn: string;
  readonly queueArn: string;
}

/** One sorted line for each action on each resource, with its conditions. */
export function permissionsOf(statements: any[]): string[] {
  const lines = statements.flatMap(({ Effect, Action, Resource, Condition = {} }) => {
    const conditions = Object.entries<object>(Condition).flatMap(([operator, keys]) =>
      Object.entries(keys).map(([key, values]) => `${operator} ${key}=${[values].flat().sort()}`),
    );
    return [Action].flat().flatMap((action) => [Resource].flat().map((arn) => line(Effect, action, arn, conditions)));
  });
  return lines.sort();
}

function line(effect: string, action: string, resource: string, conditions: string[]): string {
  return [effect, action, resource, ...[...conditions].sort()].join(' | ');
}

/** What Karpenter 1.14 documents that it needs, written down apart from lib/. */
export function documentedPermissions({ place, cluster, nodeRoleArn, queueArn }: Subject): string[] {
  const { partition, region } = place;
  const ec2 = (types: string) =>
    types
      .split(' ')
      .map((type) => `arn:${partition}:ec2:${region}:${/image|snapshot/.test(type) ? '' : '*'}:${type}/*`);
  const tags = (side: string, names: string) =>
    names.split(' ').map(
      (name) =>
        ({
          owned: `StringEquals aws:${side}Tag/kubernetes.io/cluster/${cluster}=owned`,
          name: `StringEquals aws:${side}Tag/eks:eks-cluster-name=${cluster}`,
          region: `StringEquals aws:${side}Tag/topology.kubernetes.io/region=${region}`,
          pool: `StringLike aws:${side}Tag/karpenter.sh/nodepool=*`,
          class: `StringLike aws:${side}Tag/karpenter.k8s.aws/ec2nodeclass=*`,
        })[name] as string,
    );
  const made = ec2('fleet instance volume network-interface launch-template spot-instances-request');
  const profiles = [`arn:${partition}:iam::${ACCOUNT}:instance-profile/*`];
  const clusterArn = place.arn('eks', `cluster/${cluster}`);
  const [ours, asOurs] = [tags('Resource', 'owned pool'), tags('Request', 'owned name pool')];
  const [ourProfile, asOurProfile] = [
    tags('Resource', 'owned region class'),
    tags('Request', 'owned name region class'),
  ];
  const rows: [prefix: string, actions: string, resources: string[], conditions?: string[]][] = [
    [
      'ec2:',
      'RunInstances CreateFleet',
      ec2('image snapshot security-group subnet capacity-reservation placement-group'),
    ],
    ['ec2:', 'RunInstances CreateFleet', ec2('launch-template'), ours],
    ['ec2:', 'RunInstances CreateFleet CreateLaunchTemplate', made, asOurs],
    [
      'ec2:',
      'CreateTags',
      made,
      [...asOurs, 'StringEquals ec2:CreateAction=CreateFleet,CreateLaunchTemplate,RunInstances'],
    ],
    [
      'ec2:',
      'CreateTags',
      ec2('instance'),
      [
        ...ours,
        `StringEqualsIfExists aws:RequestTag/eks:eks-cluster-name=${cluster}`,
        'ForAllValues:StringEquals aws:TagKeys=Name,eks:eks-cluster-name,karpenter.sh/nodeclaim',
      ],
    ],
    ['ec2:', 'TerminateInstances DeleteLaunchTemplate', ec2('instance launch-template'), ours],
    ['iam:', 'PassRole', [nodeRoleArn], ['StringEquals iam:PassedToService=ec2.amazonaws.com,ec2.amazonaws.com.cn']],
    ['iam:', 'CreateInstanceProfile', profiles, asOurProfile],
    ['iam:', 'TagInstanceProfile', profiles, [...ourProfile, ...asOurProfile]],
    ['iam:', 'AddRoleToInstanceProfile RemoveRoleFromInstanceProfile DeleteInstanceProfile', profiles, ourProfile],
    ['eks:', 'DescribeCluster', [clusterArn]],
    ['sqs:', 'DeleteMessage GetQueueUrl ReceiveMessage', [queueArn]],
    [
      'arc-zonal-shift:',
      'GetManagedResource',
      ['*'],
      [`StringEquals arc-zonal-shift:ResourceIdentifier=${clusterArn}`],
    ],
    [
      'ec2:Describe',
      'CapacityReservations Images Instances InstanceStatus InstanceTypeOfferings InstanceTypes LaunchTemplates PlacementGroups SecurityGroups SpotPriceHistory Subnets',
      ['*'],
      [`StringEquals aws:RequestedRegion=${region}`],
    ],
    ['ssm:', 'GetParameter', [`arn:${partition}:ssm:${region}::parameter/aws/service/*`]],
    ['pricing:', 'GetProducts', ['*']],
    ['iam:', 'ListInstanceProfiles', ['*']],
    ['iam:', 'GetInstanceProfile', profiles],
  ];
  return rows
    .flatMap(([prefix, actions, resources, conditions = []]) =>
      actions.split(' ').flatMap((action) => resources.map((arn) => line('Allow', prefix + action, arn, conditions))),
    )
    .sort();
}

/** Upstream's own policy: from CI's folder, or in the template that `npm run fetch-charts` puts beside the charts. */
export const UPSTREAM_POLICY = [
  upstreamFile('karpenter-controller-policy.json'),
  REAL_CHARTS && join(REAL_CHARTS, 'karpenter-cloudformation.yaml'),
].find((path) => path && existsSync(path));

export function upstreamPermissions(path: string, { place, cluster, nodeRoleArn, queueArn }: Subject): string[] {
  const names: Record<string, string> = {
    'AWS::Partition': place.partition,
    'AWS::Region': place.region,
    'AWS::AccountId': ACCOUNT,
    ClusterName: cluster,
    'KarpenterNodeRole.Arn': nodeRoleArn,
    'KarpenterInterruptionQueue.Arn': queueArn,
  };
  const file = readFileSync(path, 'utf8');
  const texts = path.endsWith('.json')
    ? [file]
    : [...file.matchAll(/PolicyDocument: !Sub \|\n((?: {8}.*\n)+)/g)].map(([, text]) => text);
  const documents = texts.map((text) => JSON.parse(text.replace(/\$\{(.+?)\}/g, (_, name) => names[name])));
  return permissionsOf(documents.flatMap(({ Statement }) => Statement));
}
