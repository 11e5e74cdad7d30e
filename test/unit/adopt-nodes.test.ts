import { gzipSync } from 'node:zlib';
import { ManagedNodeGroup, OperatingSystem } from 'cdktf-eks';
import { Draft } from '../../lib/cli/adopt/draft';
import { type Found, Inventory, type Values } from '../../lib/cli/adopt/inventory';
import { adoptNodes } from '../../lib/cli/adopt/nodes';
import { programOf } from '../../lib/cli/adopt/program';
import { stackOfDraft } from '../support/adopt';
import { clusterIn } from '../support/clusters';
import { SUBNET_IDS, all, newStack, one, synth } from '../support/stack';

const ROLE = 'arn:aws:iam::123456789012:role/nodes';
const OWNED = { 'kubernetes.io/cluster/prod': 'owned' };
const HINT = 'k8s.io/cluster-autoscaler/node-template';

const found = (type: string, values: Values, label = values.node_group_name ?? values.name ?? values.id): Found => ({
  type,
  label,
  values,
  secrets: [],
});

const managed = (values: Values = {}) =>
  found('aws_eks_node_group', {
    cluster_name: 'prod',
    node_group_name: 'web',
    node_role_arn: ROLE,
    ami_type: 'AL2023_x86_64_STANDARD',
    instance_types: ['m6i.large'],
    scaling_config: [{ min_size: 1, max_size: 3, desired_size: 1 }],
    subnet_ids: SUBNET_IDS,
    ...values,
  });
const ON_TEMPLATE = { launch_template: [{ id: 'lt-1', version: '2' }] };
const template = (values: Values = {}) =>
  found('aws_launch_template', { id: 'lt-1', latest_version: 2, default_version: 1, ...values });
const tagsOf = (tags: Values) =>
  Object.entries(tags).map(([key, value]) => ({ key, value, propagate_at_launch: true }));
const scaler = (values: Values = {}, tags: Values = {}) =>
  found('aws_autoscaling_group', {
    name: 'own',
    min_size: 1,
    max_size: 3,
    desired_capacity: 2,
    vpc_zone_identifier: SUBNET_IDS,
    tag: tagsOf({ ...OWNED, ...tags }),
    ...ON_TEMPLATE,
    ...values,
  });
const PROFILE = found('aws_iam_instance_profile', { name: 'profile', role: 'nodes' });
const BOOTS = { image_id: 'ami-1', instance_type: 'm5.large', iam_instance_profile: [{ name: 'profile' }] };
const securityGroup = (id: string, tags: Values = OWNED) => found('aws_security_group', { id, tags });

function adopted(resources: Found[], version = '1.36') {
  const cluster = found('aws_eks_cluster', {
    name: 'prod',
    version,
    arn: 'arn:aws:eks:eu-west-1:123456789012:cluster/prod',
    vpc_config: [{ cluster_security_group_id: 'sg-primary' }],
  });
  const inventory = new Inventory(cluster, [cluster, ...resources]);
  const draft = new Draft();
  const { props, reference } = draft.add('Cluster', 'Cluster', { name: 'prod', version, subnetIds: SUBNET_IDS });
  props.externalNodes = true;
  adoptNodes(inventory, draft, reference);
  return {
    draft,
    cluster: props,
    group: draft.declarations.at(-1)!.props,
    notes: draft.notes.map(({ text }) => text).join('\n'),
    commands: draft.steps.flatMap(({ commands }) => commands.map((words) => words.join(' '))),
    program: () => programOf(inventory, draft),
    output: async () => synth(await stackOfDraft(inventory, draft)),
  };
}

describe('a managed group', () => {
  it('keeps its AMI type, whatever its instance types would choose', async () => {
    const cases = `AL2023_x86_64_STANDARD:m6i.large AL2023_x86_64_STANDARD:g5.xlarge AL2023_ARM_64_STANDARD:m7g.large
      AL2023_x86_64_NVIDIA:g5.xlarge,m6i.large AL2023_ARM_64_NVIDIA:g5g.xlarge AL2023_x86_64_NEURON:inf2.xlarge
      AL2_x86_64:m6i.large AL2_ARM_64:m7g.large AL2_x86_64_GPU:g5.xlarge AL2_x86_64_GPU:inf2.xlarge
      BOTTLEROCKET_x86_64:inf2.xlarge BOTTLEROCKET_x86_64:g5.xlarge BOTTLEROCKET_ARM_64_FIPS:m7g.large
      BOTTLEROCKET_x86_64_NVIDIA:g5.xlarge BOTTLEROCKET_ARM_64_NVIDIA_FIPS:g5g.xlarge
      WINDOWS_CORE_2022_x86_64:m6i.large WINDOWS_FULL_2019_x86_64:m6i.large`.split(/\s+/);
    const groups = cases.map((each, index) => {
      const [amiType, types] = each.split(':');
      const values = { node_group_name: `n${index}`, ami_type: amiType, instance_types: types.split(',') };
      return managed({ ...values, node_role_arn: `${ROLE}${index}`, ...(index % 2 ? ON_TEMPLATE : {}) });
    });
    const { draft, cluster, output } = adopted(groups, '1.32');
    expect([...draft.left.values()]).toEqual([]);
    expect(cluster.devicePlugins).toBe(false);
    const written = all(await output(), 'aws_eks_node_group').map((each) => `${each.ami_type}:${each.instance_types}`);
    expect(written.sort()).toEqual(cases.sort());
  });

  it('states only what is not a default', () => {
    const { group } = adopted([managed({ disk_size: 20, update_config: [{ max_unavailable: 1 }], labels: {} })]);
    expect(
      Object.keys(group)
        .filter((key) => group[key] !== undefined)
        .join(' '),
    ).toBe('cluster name role instanceTypes minSize maxSize createLaunchTemplate imports');
  });

  it('stays open to anyone only where it was', async () => {
    const { group, output } = adopted([managed({ remote_access: [{ ec2_ssh_key: 'ops' }] })]);
    expect(group.sshFrom).toEqual(['0.0.0.0/0']);
    const json = await output();
    expect(one(json, 'aws_eks_node_group').remote_access).toEqual({ ec2_ssh_key: 'ops' });
    expect([...all(json, 'aws_security_group'), ...all(json, 'aws_launch_template')]).toEqual([]);
  });

  it('keeps its Capacity Block', async () => {
    const { output } = adopted([
      managed({ ...ON_TEMPLATE, capacity_type: 'CAPACITY_BLOCK', instance_types: [], subnet_ids: [SUBNET_IDS[0]] }),
      template({
        instance_type: 'p5.48xlarge',
        instance_market_options: [{ market_type: 'capacity-block' }],
        capacity_reservation_specification: [{ capacity_reservation_target: [{ capacity_reservation_id: 'cr-1' }] }],
      }),
    ]);
    expect(one(await output(), 'aws_eks_node_group')).toMatchObject({
      capacity_type: 'CAPACITY_BLOCK',
      launch_template: { id: 'lt-1' },
    });
  });

  it("does not overwrite EKS's tags on its Auto Scaling group", async () => {
    const { output, notes } = adopted([managed({ tags: { ...OWNED, team: '${web}' } })]);
    expect(all(await output(), 'aws_autoscaling_group_tag').map(({ tag }) => tag)).toEqual([
      { key: 'team', value: '$${web}', propagate_at_launch: false },
    ]);
    expect(notes).toContain('loses the tags kubernetes.io/cluster/prod');
  });

  it.each([
    [{ status: 'CREATE_FAILED' }, 'Its status is CREATE_FAILED'],
    [{ ...ON_TEMPLATE, instance_types: [] }, 'It lists no instance type'],
    [{ instance_types: ['mac2.metal'] }, 'is a Mac'],
  ])('is left, with nothing beside it: %j', (values, reason) => {
    const group = managed(values);
    const { draft } = adopted([group]);
    expect(draft.left.get(group)).toContain(reason);
    expect([draft.declarations.length, draft.steps]).toEqual([1, []]);
  });

  it('gets a successor on Amazon Linux 2023 where the cluster is past its image', async () => {
    const taint = [{ key: 'db', value: '', effect: 'NO_EXECUTE' }];
    const old = managed({ ami_type: 'AL2_x86_64', version: '1.32', disk_size: 90, labels: { a: 'b', c: '' }, taint });
    const { draft, notes, commands, output } = adopted([old], '1.33');
    expect(draft.left.get(old)).toMatch(/has no EKS image for version "1.33".* The group Web is made beside it/);
    expect(notes).toContain('labels["c"] ("") cannot be empty');
    const json = await output();
    expect(one(json, 'aws_eks_node_group')).toMatchObject({
      ami_type: 'AL2023_x86_64_STANDARD',
      labels: { a: 'b' },
      taint: [{ key: 'db', effect: 'NO_EXECUTE' }],
      node_role_arn: ROLE,
    });
    expect(one(json, 'aws_launch_template').block_device_mappings[0].ebs.volume_size).toBe(90);
    expect(commands.slice(1)).toEqual([
      'kubectl cordon --selector eks.amazonaws.com/nodegroup=web',
      'kubectl drain --selector eks.amazonaws.com/nodegroup=web --ignore-daemonsets --delete-emptydir-data',
      'aws eks delete-nodegroup --region eu-west-1 --cluster-name prod --nodegroup-name web',
    ]);
  });
});

describe('a self-managed group', () => {
  it('says so where its nodes will live longer', () => {
    const notesOf = (seconds: number) =>
      adopted([scaler({ max_instance_lifetime: seconds }), template(BOOTS), PROFILE]).notes;
    expect(notesOf(90_000)).toContain('rounds max_instance_lifetime up');
    expect(notesOf(86_400)).not.toContain('max_instance_lifetime');
  });

  const REFRESHES = { instance_refresh: [{ strategy: 'Rolling' }] };

  it.each([
    ['2', 2, undefined],
    ['$Latest', 2, false],
    ['$Default', 1, false],
  ])('on version %s can start a refresh only if nothing changes', (version, number, instanceRefresh) => {
    const old = scaler({ ...REFRESHES, launch_template: [{ id: 'lt-1', version }] });
    expect(adopted([old, template(BOOTS), PROFILE]).group).toMatchObject({
      launchTemplate: { id: 'lt-1', version: number },
      instanceRefresh,
      initialSize: 2,
      createAccessEntry: false,
    });
  });

  it('stays known to the autoscaler, and says what is reset', async () => {
    const discovery = { 'k8s.io/cluster-autoscaler/enabled': 'true', 'k8s.io/cluster-autoscaler/prod': 'true' };
    const tags = { ...discovery, [`${HINT}/label/a`]: 'b' };
    const values = { termination_policies: ['OldestInstance'], health_check_grace_period: 300 };
    const old = scaler(values, { ...tags, 'aws:cloudformation:stack-name': 'x' });
    const { output, notes } = adopted([old, template(BOOTS), PROFILE]);
    const { tag } = one(await output(), 'aws_autoscaling_group');
    expect(Object.fromEntries(tag.map(({ key, value }: any) => [key, value]))).toEqual({ ...tags, ...OWNED });
    expect(notes).toContain('changes default_instance_warmup from 0 to 180 seconds.');
    expect(notes).toContain('resets termination_policies (["OldestInstance"]), for which');
  });

  it.each([
    [
      'eksctl',
      gzipSync('#cloud-config\nPASSWORD=hunter2\nNODE_LABELS=a=b\nNODE_TAINTS=db=x:NoSchedule\nbootstrap.al2.sh'),
    ],
    ['nodeadm', 'node.eks.aws hunter2\n- "--node-labels=a=b,id=$ID"\n- --register-with-taints=db=x:NoSchedule'],
    [
      'Bottlerocket',
      '[settings.kubernetes]\nbootstrap-token = "hunter2"\nnode-labels = { a = "b" }\nnode-taints = { db = ["x:NoSchedule"] }',
    ],
  ])("with weights gets a successor with the labels and taints in %s's user data, and no more", async (_, text) => {
    const override = [{ instance_type: 'm5.large', weighted_capacity: '2' }];
    const launch = { launch_template_specification: [{ launch_template_id: 'lt-1' }], override };
    const old = scaler({ mixed_instances_policy: [{ launch_template: [launch] }] }, { [`${HINT}/label/c`]: 'd' });
    const user_data = Buffer.from(text).toString('base64');
    const { group, program, commands, notes } = adopted([old, template({ ...BOOTS, user_data }), PROFILE]);
    expect(group.labels).toEqual({ a: 'b', c: 'd' });
    expect(group.taints).toEqual([{ key: 'db', value: 'x', effect: 'NoSchedule' }]);
    expect(await program()).toContain("image: NodeImage.custom('ami-1')");
    expect((await program()) + notes).not.toContain('hunter2');
    expect(commands.join('\n')).toMatch(/suspend-processes.*\n.*kubectl cordon.*kubectl drain.* own\n.*delete-auto/);
  });

  it("is not taken for one if it is a managed group's, or another cluster's", () => {
    const { draft } = adopted([scaler({}, { 'eks:nodegroup-name': 'web' }), scaler({ tag: [] }), template(BOOTS)]);
    expect(draft.declarations).toHaveLength(1);
  });
});

describe('security groups', () => {
  const withGroups = (...ids: string[]) => template({ vpc_security_group_ids: ids });
  const ODD = managed({ ...ON_TEMPLATE, labels: { empty: '' } });

  it("give a successor the module's in place of the cluster's", async () => {
    const rule = found('aws_security_group_rule', { id: 'rule', security_group_id: 'sg-node' });
    const { output, draft } = adopted([ODD, withGroups('sg-node', 'sg-db'), securityGroup('sg-node'), rule]);
    expect(one(await output(), 'aws_launch_template').vpc_security_group_ids).toEqual(['sg-node', 'sg-db']);
    expect(draft.left.get(rule)).toContain('Do not delete');
  });

  it("give a successor eksctl's shared one, and no second one with the cluster's tag", () => {
    const own = securityGroup('sg-own', { ...OWNED, 'alpha.eksctl.io/nodegroup-name': 'web' });
    const { cluster, group, notes } = adopted([ODD, withGroups('sg-own', 'sg-shared'), own]);
    expect([cluster.nodeSecurityGroupId, group.securityGroupIds]).toEqual([undefined, ['sg-shared']]);
    expect(notes).toContain('sg-primary in place of sg-own');
  });

  it('are noted where nodes have two with that tag already', () => {
    const { cluster, notes } = adopted([ODD, withGroups('sg-node', 'sg-primary'), securityGroup('sg-node')]);
    expect(cluster.nodeSecurityGroupId).toBeUndefined();
    expect(notes).toContain('serviceTargetENISGTags');
  });
});

describe('a role', () => {
  const trusting = (...Service: string[]) =>
    JSON.stringify({ Statement: [{ Effect: 'Allow', Action: ['sts:AssumeRole'], Principal: { Service } }] });
  const role = (values: Values = {}) =>
    found('aws_iam_role', { name: 'nodes', arn: ROLE, assume_role_policy: trusting('ec2.amazonaws.com'), ...values });
  const WORKER = found('aws_iam_role_policy_attachment', {
    role: 'nodes',
    policy_arn: 'arn:aws:iam::aws:policy/AmazonEKSWorkerNodePolicy',
  });
  const ENTRY = found('aws_eks_access_entry', { principal_arn: ROLE, type: 'EC2_LINUX' });

  it('is imported once for its groups, with the entry that self-managed nodes need', async () => {
    const { output } = adopted([managed(), scaler(), template(BOOTS), PROFILE, role(), WORKER, ENTRY]);
    const json = await output();
    const imported = json.import
      .filter(({ to }: any) => !to.includes('.Cluster_'))
      .map(({ to }: any) => to.split('.')[0]);
    expect(imported.sort()).toEqual(
      ['autoscaling_group', 'eks_access_entry', 'eks_node_group', 'iam_role', 'iam_role_policy_attachment'].map(
        (type) => `aws_${type}`,
      ),
    );
  });

  it('makes no entry where EKS has', () => {
    const { draft } = adopted([managed(), role(), WORKER, ENTRY]);
    expect(draft.declarations[1].props.createAccessEntry).toBe(false);
    expect(draft.left.get(ENTRY)).toContain('EKS keeps');
  });

  it.each([
    [{ assume_role_policy: trusting('ec2.amazonaws.com', 'ssm.amazonaws.com') }, 'trusts more than EC2'],
    [{ inline_policy: [{ name: 'dns' }] }, 'inline policies'],
    [{ path: '/team/' }, 'its path'],
    [{ permissions_boundary: 'arn:aws:iam::123456789012:policy/fence' }, 'permissions boundary'],
  ])('is used as it is where a NodeRole would change it: %j', (values, reason) => {
    const { draft, group } = adopted([managed(), role(values), WORKER]);
    expect(group.role).toEqual({ arn: ROLE, name: 'nodes' });
    expect(draft.left.get(WORKER)).toContain(reason);
  });
});

it.each<[object, string]>([
  [{ name: undefined }, 'is for a group that is imported. State its name.'],
  [{ kubelet: { maxPods: 20 } }, 'kubelet (an object) would have no effect beside createLaunchTemplate (false)'],
  [{ os: OperatingSystem.amazonLinux2023({ scripts: ['true'] }) }, 'A script or setting of os'],
  [{ sshKeyName: 'ops' }, 'a key alone would let in anyone'],
  [{ sshKeyName: 'ops', sshFrom: ['10.0.0.0/8'] }, 'sshFrom (10.0.0.0/8) must be security groups'],
  [{ createLaunchTemplate: true, launchTemplate: { id: 'lt-1', version: 1 } }, 'contradicts launchTemplate'],
  [{ launchTemplate: { id: 'lt-1', version: 1, hasImage: true }, holdVersion: true }, 'holdVersion (true) applies'],
])('a group with no template of ours refuses %j', (props, message) => {
  const stack = newStack();
  const usual = { cluster: clusterIn(stack), name: 'web', instanceTypes: ['m6i.large'], minSize: 1, maxSize: 2 };
  expect(() => new ManagedNodeGroup(stack, 'Web', { ...usual, createLaunchTemplate: false, ...props })).toThrow(
    message,
  );
});
