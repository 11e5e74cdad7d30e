import { TerraformVariable } from 'cdktf';
import { AccessEntry, NodeImage, NodeRole, OperatingSystem } from 'cdktf-eks';
import { AMI, BOTH_KINDS, fleet, KEY_ARN, type Kind, tagsOf } from '../support/nodes';
import { all, dependenciesOf, newStack, one, SUBNET_IDS, synth } from '../support/stack';

const { amazonLinux2023, amazonLinux2, bottlerocket, windows } = OperatingSystem;
const TYPES = { managed: 'aws_eks_node_group', selfManaged: 'aws_autoscaling_group' };
const TEMPLATE = 'k8s.io/cluster-autoscaler/node-template';
const FOREIGN_ROLE = { arn: 'arn:aws:iam::123456789012:role/nodes', name: 'nodes' };

/** One group, beside one that hosts the cluster's own pods. */
function declared(kind: Kind, props: object = {}, version = '1.36') {
  const { stack, group } = fleet({ version });
  group('managed', {}, 'System');
  const construct = group(kind, props);
  const json = synth(stack);
  return {
    json,
    construct,
    resource: one(json, TYPES[kind], '.Group_'),
    template: one(json, 'aws_launch_template', '.Group_'),
    notes: construct.node.metadata.map(({ data }) => data).join('\n'),
  };
}

describe('the image', () => {
  const EKS = '/aws/service/eks/optimized-ami/1.32';
  const ROCKET = '/aws/service/bottlerocket/aws-k8s-1.32';
  const WINDOWS = '/aws/service/ami-windows-latest/Windows_Server';
  const parameterOf = (props: object) =>
    one(declared('selfManaged', props, '1.32').json, 'data.aws_ssm_parameter').name;

  it.each([
    ['m6i.large', undefined, 'AL2023_x86_64_STANDARD', `${EKS}/amazon-linux-2023/x86_64/standard/recommended`],
    ['g4ad.xlarge', undefined, 'AL2023_x86_64_STANDARD', `${EKS}/amazon-linux-2023/x86_64/standard/recommended`],
    [' M7G.Large', undefined, 'AL2023_ARM_64_STANDARD', `${EKS}/amazon-linux-2023/arm64/standard/recommended`],
    ['g6.xlarge', undefined, 'AL2023_x86_64_NVIDIA', `${EKS}/amazon-linux-2023/x86_64/nvidia/recommended`],
    ['g5g.xlarge', undefined, 'AL2023_ARM_64_NVIDIA', `${EKS}/amazon-linux-2023/arm64/nvidia/recommended`],
    ['inf2.xlarge', undefined, 'AL2023_x86_64_NEURON', `${EKS}/amazon-linux-2023/x86_64/neuron/recommended`],
    ['a1.large', amazonLinux2(), 'AL2_ARM_64', `${EKS}/amazon-linux-2-arm64/recommended`],
    ['trn1.2xlarge', amazonLinux2(), 'AL2_x86_64_GPU', `${EKS}/amazon-linux-2-gpu/recommended`],
    ['inf2.xlarge', bottlerocket(), 'BOTTLEROCKET_x86_64', `${ROCKET}/x86_64/latest`],
    ['g5g.xlarge', bottlerocket(), 'BOTTLEROCKET_ARM_64_NVIDIA', `${ROCKET}-nvidia/arm64/latest`],
    ['m7g.large', bottlerocket({ fips: true }), 'BOTTLEROCKET_ARM_64_FIPS', `${ROCKET}-fips/arm64/latest`],
    ['m6i.large', windows(), 'WINDOWS_CORE_2022_x86_64', `${WINDOWS}-2022-English-Core-EKS_Optimized-1.32`],
    [
      'm6i.large',
      windows({ version: '2019', edition: 'full' }),
      'WINDOWS_FULL_2019_x86_64',
      `${WINDOWS}-2019-English-Full-EKS_Optimized-1.32`,
    ],
  ])('follows the instance type %s on both kinds of group (%#)', (type, os, amiType, folder) => {
    const props = { instanceTypes: [type], os };
    expect(declared('managed', props, '1.32').resource.ami_type).toBe(amiType);
    expect(parameterOf(props)).toBe(`${folder}/image_id`);
  });

  it.each([
    ['r9g.large', 'AL2023_ARM_64_STANDARD'],
    ['m12i-flex.large', 'AL2023_x86_64_STANDARD'],
    ['p6e-gb200.36xlarge', 'AL2023_ARM_64_NVIDIA'],
    ['trn3.48xlarge', 'AL2023_x86_64_NEURON'],
  ])('is read from the name of %s, which is newer than the table, with a warning', (type, amiType) => {
    const { resource, notes } = declared('managed', { instanceTypes: [type] });
    expect(resource.ami_type).toBe(amiType);
    expect(notes).toContain(`instanceTypes ("${type}") is not in the table`);
  });

  it('follows stated hardware, for an unknown series and for GPU types without drivers', () => {
    const amiTypeOf = (props: object) => declared('managed', props).resource.ami_type;
    expect(amiTypeOf({ instanceTypes: ['q1g.large'], architecture: 'aarch64' })).toBe('AL2023_ARM_64_STANDARD');
    expect(amiTypeOf({ instanceTypes: ['g6.xlarge', 'm6i.large'], accelerator: 'none' })).toBe(
      'AL2023_x86_64_STANDARD',
    );
  });

  it.each(['v20251103', '20251103', '1.32.9-20251103', 'amazon-eks-node-al2023-x86_64-standard-1.32-v20251103'])(
    'is pinned by the release %s',
    (name) => {
      expect(parameterOf({ image: NodeImage.release(name) })).toBe(
        `${EKS}/amazon-linux-2023/x86_64/standard/amazon-eks-node-al2023-x86_64-standard-1.32-v20251103/image_id`,
      );
    },
  );

  it('is pinned by each group on its own, in the launch template', () => {
    const { stack, group } = fleet({ version: '1.32' });
    group('managed', { os: amazonLinux2(), image: NodeImage.release('v20251103') }, 'Cpu');
    group(
      'managed',
      { os: amazonLinux2(), image: NodeImage.release('v20250920'), instanceTypes: ['g5.xlarge'] },
      'Gpu',
    );
    group('managed', { os: bottlerocket(), image: NodeImage.release('v1.50.0-1234abcd') }, 'Rocket');
    const json = synth(stack);
    const pinned = (id: string) => {
      const { image_id } = one(json, 'aws_launch_template', `.${id}_`);
      return all(json, 'data.aws_ssm_parameter').find(({ address }) => image_id.includes(address)).name;
    };
    expect(['Cpu', 'Gpu', 'Rocket'].map(pinned)).toEqual([
      `${EKS}/amazon-linux-2/amazon-eks-node-1.32-v20251103/image_id`,
      `${EKS}/amazon-linux-2-gpu/amazon-eks-gpu-node-1.32-v20250920/image_id`,
      `${ROCKET}/x86_64/1.50.0/image_id`,
    ]);
    for (const each of all(json, 'aws_eks_node_group')) {
      expect([each.ami_type, each.version, each.release_version]).toEqual([undefined, undefined, undefined]);
    }
  });

  it('is held until the version or the revision changes, unless the latest is asked for', () => {
    const { json, template } = declared('selfManaged', { imageRevision: 2 });
    const holder = one(json, 'terraform_data', '.Group_Image');
    expect(template.image_id).toBe(`\${${holder.address}.input}`);
    expect(holder.lifecycle.ignore_changes).toEqual(['input']);
    expect(holder.triggers_replace).toEqual([expect.stringContaining('/1.36/'), '2']);
    expect(declared('selfManaged', { image: NodeImage.latest() }).template.image_id).toMatch(/^\$\{data\.aws_ssm/);
  });

  it('of a managed group is renewed by a new version of the launch template', () => {
    const [first, second] = [1, 2].map((imageRevision) => declared('managed', { imageRevision }).template);
    expect(first.tag_specifications).not.toEqual(second.tag_specifications);
    expect(first.image_id).toBeUndefined();
  });

  it.each([
    [NodeImage.custom(AMI), AMI],
    [NodeImage.fromParameter('/images/nodes'), expect.stringMatching(/^\$\{data\.aws_ssm_parameter\./)],
  ])("of the user's is looked up by id, deprecated or not, before it is used (%#)", (image, id) => {
    const { json, template } = declared('managed', { os: amazonLinux2023(), image });
    const lookUp = one(json, 'data.aws_ami');
    expect(lookUp).toMatchObject({ include_deprecated: true, filter: [{ name: 'image-id', values: [id] }] });
    expect(dependenciesOf(json, template.address)).toContain(lookUp.address);
  });
});

describe.each(BOTH_KINDS)('a %s group', (kind) => {
  it('is replaced under a new name that fits, and the new one comes first', () => {
    const { stack, group } = fleet({ name: 'c'.repeat(100) }, newStack({}, 's'.repeat(80)));
    ['1', '2'].forEach((first) => group(kind, {}, `${first}${'g'.repeat(80)}`));
    const groups = all(synth(stack), TYPES[kind]);
    const prefixes = groups.map((each) => each.node_group_name_prefix ?? each.name_prefix);
    expect(new Set(prefixes).size).toBe(2);
    prefixes.forEach((prefix) => expect(prefix).toMatch(/^[A-Za-z0-9][\w-]{0,36}$/));
    groups.forEach(({ lifecycle }) => expect(lifecycle.create_before_destroy).toBe(true));
  });

  it('with a fixed name is deleted first, and says so', () => {
    const { resource, notes } = declared(kind, { name: 'workers' });
    expect(resource.node_group_name ?? resource.name).toBe('workers');
    expect(resource.lifecycle?.create_before_destroy).toBeUndefined();
    expect(notes).toContain('will be refused');
  });

  it("names its launch template's version by number, and has its disk size there only", () => {
    const { resource, template } = declared(kind, { diskSizeGiB: 100 });
    expect(resource.launch_template.version).toBe(`\${${template.address}.latest_version}`);
    expect(resource.disk_size).toBeUndefined();
    expect(template.block_device_mappings).toMatchObject([{ device_name: '/dev/xvda', ebs: { volume_size: 100 } }]);
  });

  it.each([
    [{ minSize: 2, maxSize: 2 }, 2],
    [{ desiredSize: 3 }, 3],
  ])('has its size held by Terraform with %j', (sizes, size) => {
    const { resource } = declared(kind, sizes);
    expect(resource.scaling_config?.desired_size ?? resource.desired_capacity).toBe(size);
    expect(String(resource.lifecycle.ignore_changes)).not.toContain('desired');
  });

  it('waits for one grant on each key of its volumes, unless the policy admits Auto Scaling', () => {
    const otherKey = KEY_ARN.replace('1234abcd', '5678abcd');
    const extraVolumes = [
      { deviceName: '/dev/xvdf', sizeGiB: 10 },
      { deviceName: '/dev/xvdg', sizeGiB: 10, kmsKeyArn: otherKey },
    ];
    const props = { disk: { kmsKeyArn: KEY_ARN }, extraVolumes };
    const { json, resource } = declared(kind, props);
    const grants = all(json, 'aws_kms_grant');
    expect(grants.map(({ key_id }) => key_id).sort()).toEqual([KEY_ARN, otherKey]);
    expect(resource.depends_on).toEqual(expect.arrayContaining(grants.map(({ address }) => address)));
    const without = declared(kind, { ...props, createKeyGrant: false }).json;
    expect(JSON.stringify(without)).not.toMatch(/aws_kms_grant|service-linked-role/);
  });

  it('launches one instance type into a Capacity Block', () => {
    const capacityReservation = { id: 'cr-0123', capacityBlock: true };
    const props = { instanceTypes: ['p5.48xlarge'], subnetIds: [SUBNET_IDS[0]], capacityReservation };
    const { resource, template } = declared(kind, props);
    expect(template).toMatchObject({
      instance_type: 'p5.48xlarge',
      instance_market_options: { market_type: 'capacity-block' },
    });
    expect(resource.instance_types).toBeUndefined();
    expect(resource.capacity_type).toBe(kind === 'managed' ? 'CAPACITY_BLOCK' : undefined);
  });

  describe('at zero tells the autoscaler', () => {
    /** The tags of the Auto Scaling group and of the node group, which the autoscaler reads alike. */
    const hintsWith = (props: object) => {
      const { json, resource } = declared(kind, { minSize: 0, ...props });
      const tag = resource.tag ?? all(json, 'aws_autoscaling_group_tag').map((each) => each.tag);
      return { ...tagsOf({ tag }), ...resource.tags };
    };

    it('of a taint with no value, by the effect that keeps pods away', () => {
      const taints = ['NoSchedule', 'PreferNoSchedule'].map((effect) => ({ key: 'gpu', effect }));
      expect(hintsWith({ taints })[`${TEMPLATE}/taint/gpu`]).toBe(':NoSchedule');
    });

    it('that Windows nodes are not Linux, and have addresses for pods', () => {
      expect(hintsWith({ os: windows() })).toMatchObject({
        [`${TEMPLATE}/label/kubernetes.io/os`]: 'windows',
        [`${TEMPLATE}/label/node.kubernetes.io/windows-build`]: '10.0.20348',
        [`${TEMPLATE}/resources/vpc.amazonaws.com/PrivateIPv4Address`]: '14',
        [`${TEMPLATE}/resources/ephemeral-storage`]: '50Gi',
      });
    });

    it('of Neuron devices and fabric adapters', () => {
      expect(
        hintsWith({ instanceTypes: ['trn1.32xlarge'], efaInterfaces: 8, subnetIds: [SUBNET_IDS[0]] }),
      ).toMatchObject({
        [`${TEMPLATE}/resources/aws.amazon.com/neuron`]: '16',
        [`${TEMPLATE}/resources/vpc.amazonaws.com/efa`]: '8',
      });
    });
  });

  it('of Windows nodes has its own kind of access entry first, and the cluster ready for them', () => {
    const { json, resource } = declared(kind, { os: windows() });
    const entry = all(json, 'aws_eks_access_entry').find(({ type }) => type === 'EC2_WINDOWS');
    expect(dependenciesOf(json, resource.address)).toContain(entry.address);
    expect(JSON.parse(one(json, 'aws_eks_addon', 'VpcCni').configuration_values).enableWindowsIpam).toBe('true');
    expect(JSON.stringify(json.resource.aws_iam_role_policy_attachment)).toContain('AmazonEKSVPCResourceController');
  });
});

describe('a managed group', () => {
  it('follows the version of the control plane, once that is upgraded', () => {
    const { json, resource } = declared('managed');
    expect(resource.version).toBe(`\${${one(json, 'aws_eks_cluster').address}.version}`);
    expect(resource.release_version).toBeUndefined();
  });

  it.each([
    [{}, { max_unavailable: 1 }, false],
    [{ maxSize: 11 }, { max_unavailable_percentage: 10 }, false],
    [{ maxUnavailable: 3, nodeRepair: true }, { max_unavailable: 3 }, true],
    [{ maxUnavailablePercentage: 25 }, { max_unavailable_percentage: 25 }, false],
  ])('states its update limit and repair with %j, so that removing a prop undoes it', (props, limit, enabled) => {
    const { update_config, node_repair_config } = declared('managed', props).resource;
    expect([update_config, node_repair_config]).toEqual([limit, { enabled }]);
  });

  it("puts the user's tags on its Auto Scaling group, and leaves labels for the autoscaler to read from EKS", () => {
    const { json, resource } = declared('managed', { minSize: 0, labels: { team: 'ml' }, tags: { owner: 'ml' } });
    expect(all(json, 'aws_autoscaling_group_tag').map(({ tag }) => tag.key)).toEqual(['owner']);
    expect(resource.labels).toEqual({ team: 'ml' });
  });

  it('leaves the access entry of a Linux role to EKS', () => {
    const { json } = declared('managed', { role: FOREIGN_ROLE, capacityType: 'spot' });
    expect(all(json, 'aws_eks_access_entry').filter(({ type }) => type === 'EC2_LINUX')).toEqual([]);
    expect(one(json, TYPES.managed, '.Group_')).toMatchObject({
      node_role_arn: FOREIGN_ROLE.arn,
      capacity_type: 'SPOT',
    });
  });
});

describe('a self-managed group', () => {
  const nodeEntries = (json: any) => all(json, 'aws_eks_access_entry').filter(({ type }) => type === 'EC2_LINUX');

  it('launches after its access entry, its policies and the CNI', () => {
    const { json, resource } = declared('selfManaged');
    const [entry] = nodeEntries(json);
    const first = [entry, one(json, 'aws_iam_instance_profile'), one(json, 'aws_eks_addon', 'VpcCni')].concat(
      all(json, 'aws_iam_role_policy_attachment').filter(({ address }) => address.includes('SelfManagedNodeRole')),
    );
    expect(first).toHaveLength(5);
    expect([...dependenciesOf(json, resource.address)]).toEqual(
      expect.arrayContaining(first.map((each) => each.address)),
    );
    expect(entry.kubernetes_groups).toBeUndefined();
  });

  it.each([
    [{}, 1],
    [{ createAccessEntry: false }, 0],
  ])('shares one entry for a role made elsewhere, with %j', (props, count) => {
    const { stack, group } = fleet();
    const instanceProfileArn = 'arn:aws:iam::123456789012:instance-profile/nodes';
    ['A', 'B'].forEach((id) => group('selfManaged', { role: FOREIGN_ROLE, instanceProfileArn, ...props }, id));
    const json = synth(stack);
    expect(nodeEntries(json)).toHaveLength(count);
    expect(all(json, 'aws_iam_instance_profile')).toEqual([]);
    expect(one(json, 'aws_launch_template', '.A_').iam_instance_profile).toEqual({ arn: instanceProfileArn });
  });

  it('shares a NodeRole, and its one entry, with a managed group', () => {
    const { stack, cluster, group } = fleet();
    const role = new NodeRole(stack, 'Role', { cluster });
    BOTH_KINDS.forEach((kind) => group(kind, { role }, kind));
    const json = synth(stack);
    expect(nodeEntries(json)).toHaveLength(1);
    expect(dependenciesOf(json, one(json, TYPES.managed).address)).toContain(nodeEntries(json)[0].address);
  });

  it.each(['before', 'after'])('refuses a standard entry for its role, declared %s it', (when) => {
    const { stack, cluster, group } = fleet();
    const steps = [
      () => new AccessEntry(stack, 'Entry', { cluster, principalArn: FOREIGN_ROLE.arn, access: 'view' }),
      () => group('selfManaged', { role: FOREIGN_ROLE }),
    ];
    expect(() => (when === 'before' ? steps : steps.reverse()).forEach((step) => step())).toThrow(
      /role\/nodes.*one access entry/,
    );
  });

  it('is found by the autoscaler, and passes only ownership on to its instances', () => {
    const props = { instanceTypes: ['g6.xlarge'], labels: { team: 'ml' }, drain: false, minSize: 0 };
    const { resource } = declared('selfManaged', props);
    expect(tagsOf(resource)).toEqual({
      'kubernetes.io/cluster/prod': 'owned',
      'k8s.io/cluster-autoscaler/enabled': 'true',
      'k8s.io/cluster-autoscaler/prod': 'owned',
      [`${TEMPLATE}/label/team`]: 'ml',
      [`${TEMPLATE}/label/k8s.amazonaws.com/accelerator`]: 'nvidia',
      [`${TEMPLATE}/resources/ephemeral-storage`]: '20Gi',
    });
    expect(resource.tag.filter((each: any) => each.propagate_at_launch)).toMatchObject([{ value: 'owned' }]);
  });

  it.each([
    [{}, false, 0, 100],
    [{ capacityType: 'spot' }, true, 0, 0],
    [{ capacityType: 'spot', onDemandBaseSize: 2, onDemandPercentage: 25, capacityRebalance: false }, false, 2, 25],
  ])('mixes instance types in order with %j', (props, rebalance, base, share) => {
    const { resource } = declared('selfManaged', { instanceTypes: ['m6i.large', 'm5.large'], ...props });
    expect(resource.launch_template).toBeUndefined();
    expect(resource).toMatchObject({
      capacity_rebalance: rebalance,
      mixed_instances_policy: {
        launch_template: { override: [{ instance_type: 'm6i.large' }, { instance_type: 'm5.large' }] },
        instances_distribution: { on_demand_base_capacity: base, on_demand_percentage_above_base_capacity: share },
      },
    });
  });

  it.each([
    [{}, [100, 110]],
    [{ maxUnavailablePercentage: 25 }, [75, 100]],
    [{ capacityReservation: { id: 'cr-0123' } }, [90, 100]],
    [{ instanceRefresh: false }, [undefined, undefined]],
  ])('with %j keeps a healthy share of %j in a refresh', (props, shares) => {
    const { preferences } = declared('selfManaged', props).resource.instance_refresh ?? {};
    expect([preferences?.min_healthy_percentage, preferences?.max_healthy_percentage]).toEqual(shares);
  });

  it('gives the instances of a warm pool time to boot, from the first one on', () => {
    const warmPool = { minSize: 1, maxPreparedSize: 2, state: 'running' };
    const { json, resource } = declared('selfManaged', { warmPool });
    expect(resource.warm_pool).toEqual({ min_size: 1, max_group_prepared_capacity: 2, pool_state: 'Running' });
    const [hook] = resource.initial_lifecycle_hook;
    expect(hook.lifecycle_transition).toBe('autoscaling:EC2_INSTANCE_LAUNCHING');
    expect(one(json, 'aws_autoscaling_lifecycle_hook', 'boot')).toMatchObject(hook);
    expect(declared('selfManaged').resource.lifecycle.ignore_changes).toContain('initial_lifecycle_hook');
  });

  it('brings no handler, queue or hook when it is not drained', () => {
    const types = Object.keys(declared('selfManaged', { drain: false }).json.resource);
    expect(types.filter((type) => /helm|sqs|event|hook/.test(type))).toEqual([]);
  });

  it('that is the only compute runs its handler, which names its taints', () => {
    const { stack, group } = fleet({ coreAddons: { coreDns: { enabled: false } } });
    group('selfManaged', { taints: [{ key: 'dedicated', effect: 'NoExecute' }] });
    expect(one(synth(stack), 'helm_release').values[0]).toContain(
      'tolerations = [{key = "CriticalAddonsOnly", operator = "Exists"}, {key = "dedicated", operator = "Exists"}]',
    );
  });

  it('that starts empty is refused if its handler would have nowhere to run', () => {
    const { stack, group } = fleet({ coreAddons: { coreDns: { enabled: false } } });
    group('selfManaged', { minSize: 0 });
    expect(() => synth(stack)).toThrow('The handler that drains self-managed nodes needs 1 node');
  });

  it('takes instance types that are tokens one by one, but not a whole list', () => {
    const { stack, group } = fleet();
    const variable = new TerraformVariable(stack, 'type', {});
    expect(() => group('selfManaged', { instanceTypes: variable.listValue }, 'List')).toThrow('Write out its items');
    group('selfManaged', { instanceTypes: [variable.stringValue] });
    expect(one(synth(stack), 'aws_launch_template').instance_type).toBe('${var.type}');
  });
});
