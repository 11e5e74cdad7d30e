import { TerraformVariable } from 'cdktf';
import { AutoModeNodePool } from 'cdktf-eks';
import { KEY_ARN, clusterIn, roleNamed, textVariable } from '../support/clusters';
import { actionsIn, isAllowed, unknownActions } from '../support/iam';
import { valuesOf } from '../support/karpenter';
import { newStack } from '../support/stack';
import { ACCOUNT, type State, attemptEach, render } from '../support/terraform';

const objectOf = (state: State, release: string) => valuesOf(state, release).objects[0];

it.each([
  ['eu-west-1', 'aws', 'ec2.amazonaws.com'],
  ['cn-north-1', 'aws-cn', 'ec2.amazonaws.com.cn'],
])(
  "in %s, the cluster's role may set the user's tags for this cluster only, and use the disk's key",
  async (region, partition, ec2) => {
    const stack = newStack({ region, defaultTags: [{ tags: { owner: 'platform' } }] });
    const cluster = clusterIn(stack, { autoMode: true, tags: { team: 'data', note: 'a=b' } });
    const kmsKeyArn = KEY_ARN.replace('aws:kms:eu-west-1', `${partition}:kms:${region}`);
    new AutoModeNodePool(stack, 'Pool', { cluster, disk: { kmsKeyArn }, tags: { team: 'batch' } });
    const state = await render(stack, { region });

    const nodes = state.one('aws_iam_role', 'OwnAutoModeNodes');
    expect(nodes.assume_role_policy).toContain(`"${ec2}"`);
    expect(objectOf(state, 'nodeclass-pool').spec).toMatchObject({
      role: nodes.name,
      tags: { owner: 'platform', team: 'batch', note: 'a=b' },
    });
    expect(objectOf(state, 'auto-gp3-storage-class').parameters).toEqual({
      type: 'gp3',
      encrypted: 'true',
      tagSpecification_1: 'note=a=b',
      tagSpecification_2: 'owner=platform',
      tagSpecification_3: 'team=data',
    });

    const role = state.one('aws_iam_role', 'Cluster_Role');
    const may = (action: string, kind: string, name: string) =>
      isAllowed(state, role, action, `arn:${partition}:ec2:${region}:${ACCOUNT}:${kind}/x-0abc`, {
        'aws:PrincipalTag/eks:eks-cluster-name': 'prod',
        'aws:RequestTag/eks:eks-cluster-name': name,
        'aws:RequestTag/eks:kubernetes-node-class-name': 'pool',
        'aws:RequestTag/eks:kubernetes-node-pool-name': 'pool',
        'aws:RequestTag/team': 'batch',
      });
    for (const [action, kind] of [
      ['ec2:RunInstances', 'instance'],
      ['ec2:CreateFleet', 'fleet'],
      ['ec2:CreateLaunchTemplate', 'launch-template'],
      ['ec2:CreateVolume', 'volume'],
    ]) {
      expect([action, await may(action, kind, 'prod'), await may(action, kind, 'other')]).toEqual([
        action,
        true,
        false,
      ]);
    }
    expect(JSON.stringify(state.one('aws_iam_role_policy', '_Key-').policy)).toContain(kmsKeyArn);
    expect(await unknownActions(actionsIn(state))).toEqual([]);
  },
);

it('takes default tags, subnets and a lifetime that only Terraform knows', async () => {
  const stack = newStack();
  const variable = (name: string, type: string, value: unknown) =>
    new TerraformVariable(stack, name, { type, default: value });
  (stack.node.findChild('Aws') as any).defaultTags = [{ tags: variable('tags', 'map(string)', {}).value }];
  new AutoModeNodePool(stack, 'Pool', {
    cluster: clusterIn(stack, { autoMode: true }),
    subnetIds: variable('subnets', 'list(string)', ['subnet-0a']).listValue,
    expireAfter: textVariable(stack, 'life', '480h'),
  });
  const state = await render(stack, { variables: { tags: { owner: '{{x}}', 'a=b': 'c' } } });
  expect(objectOf(state, 'nodeclass-pool').spec).toMatchObject({
    subnetSelectorTerms: [{ id: 'subnet-0a' }],
    tags: { owner: '{{x}}', 'a=b': 'c' },
  });
  expect(objectOf(state, 'auto-gp3-storage-class').parameters).toEqual({
    type: 'gp3',
    encrypted: 'true',
    tagSpecification_1: 'owner={{"{{"}}x}}',
  });
  const attempts = await attemptEach(
    stack,
    ['480h1s', 'Never'].map((life) => ({ variables: { life } })),
  );
  attempts.forEach((attempt) => expect(JSON.stringify(attempt)).toContain('more than the 21 days'));
});

it('puts no tag on volumes where a role that was made elsewhere might not be let to', async () => {
  const stack = newStack();
  clusterIn(stack, { autoMode: true, role: roleNamed('control-plane'), tags: { team: 'data' } });
  const state = await render(stack);
  expect(objectOf(state, 'auto-gp3-storage-class').parameters).toEqual({ type: 'gp3', encrypted: 'true' });
  expect(state.all('aws_iam_role_policy')).toEqual([]);
});
