// States as real accounts have them: marked by where their values came from, written by older providers, and shared.
import { adopt } from '../../lib/cli/adopt/adopt';
import { inventoryOfState } from '../../lib/cli/adopt/sources/state';
import { stackOfProgram } from '../support/adopt';
import { ACCOUNT } from '../support/regions';
import { policyArn, roleArn } from '../support/running-cluster';
import { NODE_CLASS, inState } from '../support/running-karpenter';
import { SUBNET_IDS, all, one, synth } from '../support/stack';

const cluster = (values = {}, name = 'shop') =>
  inState('aws_eks_cluster', name, {
    name,
    arn: `arn:aws:eks:eu-west-1:${ACCOUNT}:cluster/${name}`,
    version: '1.35',
    role_arn: roleArn('control-plane'),
    access_config: [{ authentication_mode: 'API' }],
    vpc_config: [{ subnet_ids: SUBNET_IDS, endpoint_private_access: true }],
    ...values,
  });
const group = (values = {}, marks = {}, name = 'web') =>
  inState(
    'aws_eks_node_group',
    name,
    {
      cluster_name: 'shop',
      node_group_name: name,
      node_role_arn: roleArn('nodes'),
      ami_type: 'AL2023_x86_64_STANDARD',
      release_version: '1.35.0-20260101',
      instance_types: ['m6i.large'],
      scaling_config: [{ min_size: 1, max_size: 3, desired_size: 1 }],
      subnet_ids: SUBNET_IDS,
      labels: { team: 'hunter2' },
      ...values,
    },
    marks,
  );
const TRUST = { Statement: { Effect: 'Allow', Action: 'sts:AssumeRole', Principal: { Service: 'ec2.amazonaws.com' } } };
const role = (values = {}, marks = {}) =>
  inState(
    'aws_iam_role',
    'nodes',
    { name: 'nodes', arn: roleArn('nodes'), assume_role_policy: JSON.stringify(TRUST), ...values },
    marks,
  );
const attachment = (policy: string, marks = {}) =>
  inState(
    'aws_iam_role_policy_attachment',
    policy,
    { role: 'nodes', policy_arn: `arn:aws:iam::aws:policy/${policy}` },
    marks,
  );
const WORKER = attachment('AmazonEKSWorkerNodePolicy');

async function adopted(...resources: object[]) {
  const state = { format_version: '1.0', values: { root_module: { resources } } };
  const { program, report } = await adopt(inventoryOfState(state, 'shop'));
  return { program, report, output: () => synth(stackOfProgram(program)) };
}

describe('a mark on', () => {
  it.each(['subnet_ids', 'labels'])("a group's %s leaves the group as it is", async (name) => {
    const { program, report } = await adopted(cluster(), group({}, { [name]: true }));
    expect(program).not.toContain('ManagedNodeGroup');
    expect(report).toMatch(new RegExp(`marks its ${name} as sensitive.*\n +aws_eks_node_group.web`));
  });

  it("a group's release, as one from Parameter Store has, is no obstacle", async () => {
    expect((await adopted(cluster(), group({}, { release_version: true }))).program).toContain('ManagedNodeGroup');
  });

  it.each([
    ['boundary', [role({ permissions_boundary: 'arn:aws:iam::aws:policy/Fence' }, { permissions_boundary: true })]],
    ['policy', [role(), attachment('Other', { policy_arn: true })]],
  ])("a role's %s leaves the role as it is", async (_, parts) => {
    const { program, report } = await adopted(cluster(), group(), WORKER, ...parts);
    expect(program).not.toContain('NodeRole');
    expect(report).toContain('since the state marks a part of it as sensitive');
  });
});

it("a role that another cluster's nodes have is not imported", async () => {
  const own = [cluster(), group(), role(), WORKER, cluster({}, 'green')];
  expect((await adopted(...own)).program).toContain('NodeRole');
  const { program, report } = await adopted(...own, group({ cluster_name: 'green' }, {}, 'other'));
  expect(program).not.toContain('NodeRole');
  expect(report).toContain('another cluster uses it');
});

it("a secret in an add-on's configuration stays in the add-on", async () => {
  const values = { cluster_name: 'shop', addon_name: 'vendor_agent', addon_version: 'v1.0.0-eksbuild.1' };
  const addon = inState('aws_eks_addon', 'agent', { ...values, configuration_values: '{"apiKey":"hunter2"}' });
  const { program, report, output } = await adopted(cluster(), addon);
  expect(program + report).not.toContain('hunter2');
  expect(report).toContain('seems to hold a secret');
  expect(one(output(), 'aws_eks_addon').configuration_values).toBeUndefined();
});

it("tags that everything has do not overwrite EKS's on an Auto Scaling group", async () => {
  const tags = { 'kubernetes.io/cluster/shop': 'shared', 'k8s.io/cluster-autoscaler/enabled': 'true', team: 'a' };
  const json = (await adopted(cluster({ tags }), group({ tags }))).output();
  expect(all(json, 'aws_autoscaling_group_tag').map(({ tag }) => tag.key)).toEqual(['team']);
  expect(one(json, 'aws_eks_cluster').tags).toEqual(tags);
});

it('a policy for every namespace stays one', async () => {
  const principal = { cluster_name: 'shop', principal_arn: roleArn('dev') };
  const grant = { policy_arn: policyArn('Edit'), access_scope: [{ type: 'namespace', namespaces: ['*'] }] };
  const { output } = await adopted(
    cluster(),
    inState('aws_eks_access_entry', 'dev', principal),
    inState('aws_eks_access_policy_association', 'dev', { ...principal, ...grant }),
  );
  expect(one(output(), 'aws_eks_access_policy_association').access_scope.namespaces).toContain('["*"]');
});

it('what an older provider does not record is to be checked', async () => {
  const { report } = await adopted(cluster({ upgrade_policy: [{ support_type: 'STANDARD' }] }));
  expect(report).toMatch(/too old to record .*deletion_protection,/);
  expect(report).not.toContain('upgrade_policy');
});

it('the old state is refreshed before it is trusted, and saved before it lets go', async () => {
  const { report } = await adopted(cluster());
  expect(report).toMatch(/plan -refresh-only[^]*apply tfplan[^]*state pull[^]*delete aws_eks_cluster.shop/);
});

it('what a failed creation left in the state is listed', async () => {
  const addon = { cluster_name: 'shop', addon_name: 'coredns', addon_version: null, arn: null };
  const { program, report } = await adopted(
    cluster(),
    group({ arn: null, ami_type: null, instance_types: null, status: null }),
    inState('aws_eks_addon', 'dns', addon),
  );
  expect(program).not.toMatch(/null|NodeGroup/);
  expect(report).toMatch(/creation did not finish.*\n +aws_eks_node_group.web\n +aws_eks_addon.dns/);
});

it("a node class's user data is pointed out", async () => {
  const manifest = { ...NODE_CLASS, spec: { ...NODE_CLASS.spec, userData: 'agent join abc' } };
  const { report } = await adopted(cluster(), inState('kubernetes_manifest', 'class', { manifest }));
  expect(report).toMatch(/kubernetes_manifest.class\n +Its userData .* secret/);
});

it('leaves an identity provider that the library would refuse, since mending it would replace it', async () => {
  const oidc = { identity_provider_config_name: 'sso', issuer_url: 'https://sso.example.com', client_id: 'eks' };
  const values = { cluster_name: 'shop', oidc: [{ ...oidc, groups_prefix: 'sso:' }] };
  const { report, output } = await adopted(cluster(), inState('aws_eks_identity_provider_config', 'sso', values));
  expect(all(output(), 'aws_eks_identity_provider_config')).toEqual([]);
  expect(report).toMatch(/no claim for groups.*\n.*aws_eks_identity_provider_config/);
});
