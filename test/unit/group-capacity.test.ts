import { ClusterAutoscaler, OperatingSystem } from 'cdktf-eks';
import { roleNamed } from '../support/clusters';
import { BOTH_KINDS, type Kind, fleet, tagsOf } from '../support/nodes';
import { all, one, synth, warningsOf } from '../support/stack';

const TEMPLATE = { id: 'lt-0123', version: 2 };
const own = (kind: Kind) => ({ launchTemplate: TEMPLATE, role: kind === 'managed' ? undefined : roleNamed('nodes') });
const requiring = (wanted: object = {}) => ({
  instanceTypes: undefined,
  instanceRequirements: { minCpus: 2, minMemoryGiB: 4, ...wanted },
});
const refusal = (kind: Kind, props: object) => () => fleet().group(kind, props);

/** The types that the plan chooses from, in order. */
function candidates(props: object, cluster: object = {}): string[] {
  const { stack, group } = fleet(cluster);
  group('managed', props);
  return JSON.parse(/for type in (\[.*?\])/.exec(one(synth(stack), 'terraform_data', 'InstanceTypes').input)![1]);
}

describe('instanceRequirements', () => {
  it('prefers the smallest, plainest and newest types', () => {
    expect(candidates(requiring({ maxCpus: 4, families: ['c5*', 'C6I.*'], cpuManufacturer: 'Intel' }))).toEqual([
      ...['c6i.large', 'c5.large', 'c5d.large', 'c5n.large'],
      ...['c6i.xlarge', 'c5.xlarge', 'c5d.xlarge', 'c5n.xlarge'],
    ]);
  });

  it('follows the architecture, and leaves out what the system does not run on', () => {
    const props = { ...requiring({ maxCpus: 2, families: ['a1', 'c6g', 'c6i'] }), architecture: 'arm64' };
    expect(candidates(props)).toEqual(['c6g.large']);
  });

  it('takes only types that serve the other options', () => {
    const narrow = requiring({ families: ['c6i*'], minGeneration: 6, excludedFamilies: ['*n'] });
    expect(candidates({ ...narrow, instanceStoreRaid: true }).filter((type) => !type.startsWith('c6id.'))).toEqual([]);
    expect(candidates({ ...narrow, efaInterfaces: 1, subnetIds: ['subnet-0a'] })).toEqual([
      'c6i.32xlarge',
      'c6id.32xlarge',
    ]);
  });

  it('leaves out older generations and bare metal', () => {
    const wanted = { minCpus: 96, families: ['c5', 'c6i'], minGeneration: 6 };
    expect(candidates(requiring(wanted))).toEqual(['c6i.24xlarge', 'c6i.32xlarge']);
  });

  it('chooses afresh for nothing but the requirements and the hardware, in a form that users have in their state', () => {
    const { stack, group } = fleet();
    group('managed', {
      instanceTypes: undefined,
      instanceRequirements: { minMemoryGiB: 4, minCpus: 2 },
      enclaves: true,
    });
    expect(one(synth(stack), 'terraform_data', 'InstanceTypes').triggers_replace).toEqual([
      '[{"minCpus":2,"minMemoryGiB":4},{"architecture":"x86_64","accelerator":"none"}]',
    ]);
  });

  it('only warns of an excluded family that the table lacks', () => {
    const { stack, group } = fleet();
    group('managed', requiring({ excludedFamilies: ['m19i'] }));
    expect(warningsOf(stack)).toEqual([expect.stringContaining('excludedFamilies[0] ("m19i") matches no family')]);
  });

  it('gives GPU types their image and their device plugin', () => {
    const { stack, group } = fleet();
    group('managed', { ...requiring({ minAccelerators: 4, families: ['g5'] }), accelerator: 'nvidia' });
    const json = synth(stack);
    expect(one(json, 'aws_eks_node_group').ami_type).toBe('AL2023_x86_64_NVIDIA');
    const plugin = JSON.stringify(all(json, 'helm_release'));
    expect([plugin.includes('g5.12xlarge'), plugin.includes('g5.16xlarge')]).toEqual([true, false]);
  });

  it('counts as a host for controllers', () => {
    const { stack, cluster, group } = fleet();
    group('managed', requiring());
    new ClusterAutoscaler(stack, 'Autoscaler', { cluster });
    expect(warningsOf(stack)).toEqual([]);
  });

  it.each<[object, string]>([
    [{ instanceTypes: undefined }, 'instanceTypes is required. State it, or instanceRequirements'],
    [{ instanceRequirements: requiring().instanceRequirements }, 'both choose the types'],
    [requiring({ minMemoryGiB: 2, maxMemoryGiB: 2, maxCpus: 2 }), 't3.small would do: add its family'],
    [requiring({ maxCpus: 1 }), 'Widen the limits'],
    [requiring({ families: ['m7z'] }), 'families[0] ("m7z") matches no family'],
    [requiring({ families: ['m7i.large'] }), 'a family without a size'],
    [requiring({ minAccelerators: 1 }), "needs the group's accelerator"],
    [{ ...requiring({ cpuManufacturer: 'amd' }), architecture: 'arm64' }, 'is for x86_64 types'],
    [{ ...requiring({ families: ['m7i'] }), instanceStoreRaid: true }, 'leaves no type. instanceStoreRaid needs disks'],
    [{ ...requiring(), capacityReservation: { id: 'cr-0123' } }, 'is for one on-demand instance type'],
    [{ ...requiring(), warmPool: {} }, 'warmPool cannot be used'],
  ])('refuses %j', (props, message) => expect(refusal('selfManaged', props)).toThrow(message));
});

describe.each(BOTH_KINDS)("a %s group on the user's launch template", (kind) => {
  it('has no template, image or profile of ours, and tells the autoscaler of no disk', () => {
    const { stack, group } = fleet();
    const made = group(kind, { ...own(kind), ...(kind === 'managed' ? {} : { drain: false }) });
    const json = synth(stack);
    const types = ['aws_launch_template', 'aws_iam_instance_profile', 'data.aws_ssm_parameter'];
    expect(types.flatMap((type) => all(json, type))).toEqual([]);
    expect(JSON.stringify(json)).not.toContain('ephemeral-storage');
    expect(() => made.launchTemplate).toThrow('is your own');
  });

  it.each(['amazonLinux2023', 'bottlerocket', 'windows'] as const)('takes a plain %s', (name) => {
    const { group } = fleet({ coreAddons: { vpcCni: { prefixDelegation: true } } });
    expect(() => group(kind, { ...own(kind), os: OperatingSystem[name]() })).not.toThrow();
  });

  it.each<[object, string]>([
    [{ diskSizeGiB: 100 }, 'diskSizeGiB (100) would have no effect beside launchTemplate ("lt-0123")'],
    [{ securityGroupIds: ['sg-0123'] }, 'securityGroupIds (a list) would have no effect'],
    [{ kubelet: { maxPods: 20 } }, 'kubelet (an object) would have no effect'],
    [{ sshKeyName: 'ops' }, 'sshKeyName ("ops") would have no effect'],
    [{ allowImdsV1: true }, 'allowImdsV1 (true) would have no effect'],
    [{ detailedMonitoring: true }, 'detailedMonitoring (true) would have no effect'],
    [{ os: OperatingSystem.bottlerocket({ settings: { motd: 'Hello' } }) }, 'A script or setting of os'],
    [{ launchTemplate: { ...TEMPLATE, version: '$Latest' } }, 'version ("$Latest") must be a version\'s number'],
    [
      { launchTemplate: { ...TEMPLATE, hasInstanceType: true }, instanceTypes: ['m6i.large', 'm7i.large'] },
      'leaves the group one type',
    ],
  ])('refuses %j', (props, message) => expect(refusal(kind, { ...own(kind), ...props })).toThrow(message));
});

it('leaves to the template what it names', () => {
  const { stack, group } = fleet();
  group('managed', { launchTemplate: { ...TEMPLATE, hasImage: true, hasInstanceType: true } });
  const keys = Object.keys(one(synth(stack), 'aws_eks_node_group'));
  expect(keys.filter((key) => ['ami_type', 'version', 'instance_types'].includes(key))).toEqual([]);
});

it('tells the autoscaler of the CPUs that cpuOptions leaves', () => {
  const { stack, group } = fleet();
  group('selfManaged', { instanceTypes: ['m6i.2xlarge'], cpuOptions: { coreCount: 4, threadsPerCore: 1 } });
  const tags = tagsOf(one(synth(stack), 'aws_autoscaling_group'));
  expect(tags['k8s.io/cluster-autoscaler/node-template/resources/cpu']).toBe('4');
});

it('warns of a suspended process that updates need', () => {
  const { stack, group } = fleet();
  group('selfManaged', { suspendedProcesses: ['az-rebalance', 'terminate'] });
  expect(warningsOf(stack)).toEqual([expect.stringContaining('suspendedProcesses ("Terminate")')]);
});

it.each<[Kind, object, string]>([
  ['selfManaged', { launchTemplate: TEMPLATE }, 'needs role'],
  ['selfManaged', { ...own('selfManaged'), labels: { a: 'b' } }, 'labels (an object) would have no effect'],
  ['selfManaged', { spotMaxPrice: 0.1 }, 'applies only to spot groups'],
  ['selfManaged', { capacityType: 'spot', spotMaxPrice: '$0.10' }, 'must be a price'],
  ['selfManaged', { capacityType: 'spot', spotMaxPrice: 0.0005 }, 'at least 0.001'],
  [
    'selfManaged',
    { capacityType: 'spot', spotInstancePools: 2, spotAllocationStrategy: 'capacity-optimized' },
    'applies only to lowest-price',
  ],
  ['selfManaged', { metrics: ['GroupMinSise'] }, 'Did you mean "GroupMinSize"?'],
  ['selfManaged', { forceUpdate: true }, 'forceUpdate (true) is for managed groups'],
  ['managed', { capacityType: 'spot', spotMaxPrice: 0.1 }, 'Use a SelfManagedNodeGroup'],
  ['managed', { nodeRepair: false, nodeRepairSettings: {} }, 'has no effect when nodeRepair is false'],
  ['managed', { nodeRepairSettings: { maxParallel: 1, maxParallelPercentage: 5 } }, 'set the same limit'],
  ['managed', { cpuCredits: 'unlimited' }, 'is for burstable types'],
  ['managed', { cpuOptions: { coreCount: 2, threadsPerCore: 2 } }, 'more than the 2 vCPUs of m6i.large'],
  ['managed', { enclaves: true, instanceTypes: ['t3.xlarge'] }, 't3.xlarge is not one'],
])('a %s group refuses %j', (kind, props, message) => expect(refusal(kind, props)).toThrow(message));
