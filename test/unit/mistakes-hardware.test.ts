// Mistakes about machines, and beside them sound programs that look much the same.
import { TerraformStack } from 'cdktf';
import { Cluster, HelmRelease, ManagedNodeGroup, OperatingSystem } from 'cdktf-eks';
import { withKarpenter } from '../support/karpenter';
import { BOTH_KINDS, type Kind, fleet } from '../support/nodes';
import { SUBNET_IDS, all, newStack, synth } from '../support/stack';

const ONE_ZONE = { subnetIds: [SUBNET_IDS[0]] };
const PREFIXES = { coreAddons: { vpcCni: { prefixDelegation: true } } };
const types = (...instanceTypes: string[]) => ({ instanceTypes });
const extra = (volume: object) => ({ extraVolumes: [{ deviceName: '/dev/xvdf', ...volume }] });

/** Synthesizes a stack, and returns its warnings. */
function warningsOf(stack: TerraformStack): string {
  synth(stack);
  const notes = stack.node.findAll().flatMap(({ node }) => node.metadata);
  return notes.flatMap(({ type, data }) => (type.endsWith('warn') ? [data] : [])).join('\n');
}

function ofGroup(kind: Kind, props: object, cluster: object = {}): string {
  const { stack, group } = fleet(cluster);
  group('managed', {}, 'System');
  group(kind, props);
  return warningsOf(stack);
}

function ofPool(props: object, cluster: object = {}): string {
  const { stack, pool } = withKarpenter({ cluster });
  pool(props);
  return warningsOf(stack);
}

type Case = [props: object, message: RegExp, cluster?: object];

const OF_VOLUMES: Case[] = [
  [{ diskSizeGiB: 20_000, disk: { type: 'gp2' } }, /diskSizeGiB \(20000\) must be from 1 to 16384 GiB for gp2/],
  [extra({ sizeGiB: 20_000, type: 'io1', iops: 1000 }), /extraVolumes\[0\].sizeGiB \(20000\).*16384 GiB for io1/],
  [extra({ sizeGiB: 2, type: 'io2', iops: 100 }), /sizeGiB \(2\) must be from 4/],
  [
    { kubelet: { kubeReserved: { 'ephemeral-storage': '20Gi' } } },
    /"20Gi"\) leaves pods nothing of diskSizeGiB \(20\)/,
  ],
];

const OF_TYPES: Case[] = [
  [{ ...types('t3.large'), ...ONE_ZONE, efaInterfaces: 1 }, /efaInterfaces \(1\).*t3.large has no EFA/],
  [{ ...types('c6in.32xlarge'), ...ONE_ZONE, efaInterfaces: 4 }, /c6in.32xlarge takes 2/],
  [
    { ...types('m7i.large'), kubelet: { maxPods: 110 } },
    /maxPods \(110\).*m7i.large has addresses for 29 pods.*coreAddons.vpcCni.prefixDelegation/,
  ],
  [{ ...types('m7i.4xlarge', 'm7i.large'), kubelet: { maxPods: 110 } }, /: m7i.large has addresses for 29 pods\./],
  [{ ...types('m4.large'), kubelet: { maxPods: 110 } }, /m4.large has addresses for 20 pods/, PREFIXES],
  [{ ...types('t3.micro'), kubelet: { maxPods: 110 } }, /t3.micro has addresses for 34 pods/, PREFIXES],
  [
    { ...types('m7i.large'), kubelet: { kubeReserved: { memory: '16Gi' } } },
    /kubeReserved.memory \("16Gi"\) leaves pods no memory: m7i.large has 8 GiB/,
  ],
  [
    {
      ...types('m7i.large'),
      kubelet: { systemReserved: { memory: '4Gi' }, evictionHard: { 'memory.available': '4096Mi' } },
    },
    /systemReserved.memory \("4Gi"\) with kubelet.evictionHard.*leaves pods no memory/,
  ],
  [{ ...types('m7i.large'), kubelet: { kubeReserved: { cpu: '2' } } }, /leaves pods no CPU: m7i.large has 2 vCPUs/],
];

const DOUBTFUL: Case[] = [[types('m4.large'), /prefixDelegation.*m4.large falls back.*20 pods/, PREFIXES]];

const SOUND: [string, props: object, cluster?: object][] = [
  ['every adapter of a type', { ...types('p5.48xlarge'), ...ONE_ZONE, efaInterfaces: 32 }],
  ['110 pods with prefixes', { ...types('m7i.large'), kubelet: { maxPods: 110 } }, PREFIXES],
  ['110 pods on IPv6', { ...types('m7i.large'), kubelet: { maxPods: 110 } }, { ipFamily: 'ipv6' }],
  ['110 pods on a large type', { ...types('m7i.4xlarge'), kubelet: { maxPods: 110 } }],
  ["a few more pods for the host's network", { ...types('m7i.large'), kubelet: { maxPods: 35 } }],
  [
    'more pods with security groups for pods',
    { ...types('m7i.2xlarge'), kubelet: { maxPods: 90 } },
    { coreAddons: { vpcCni: { configuration: { env: { ENABLE_POD_ENI: 'true' } } } } },
  ],
  [
    '250 pods on an overlay',
    { ...types('m7i.large'), kubelet: { maxPods: 250 } },
    { externalCni: true, coreAddons: { vpcCni: { enabled: false } } },
  ],
  ['most of the memory reserved', { ...types('m7i.large'), kubelet: { kubeReserved: { memory: '6Gi' } } }],
  ['the largest gp2', { diskSizeGiB: 16_384, disk: { type: 'gp2' } }],
  ['20,000 GiB of gp3', { diskSizeGiB: 20_000 }],
  [
    "storage reserved of the instance's disks",
    { ...types('m6id.large'), instanceStoreRaid: true, kubelet: { kubeReserved: { 'ephemeral-storage': '30Gi' } } },
  ],
  ['a type from before Nitro', types('m4.large')],
];

describe.each(BOTH_KINDS)('a %s group', (kind) => {
  it.each<Case>([
    ...OF_VOLUMES,
    ...OF_TYPES,
    [{ createKeyGrant: true }, /createKeyGrant \(true\) has no effect without a kmsKeyArn/],
  ])('is refused with %j', (...[props, message, cluster]) => {
    expect(() => ofGroup(kind, props, cluster)).toThrow(message);
  });

  it.each<Case>([...DOUBTFUL, [{ ...types('hpc7a.12xlarge'), capacityType: 'spot' }, /hpc7a.12xlarge has none/]])(
    'is warned of %j',
    (...[props, message, cluster]) => {
      expect(ofGroup(kind, props, cluster)).toMatch(message);
    },
  );

  it.each(SOUND)('may have %s', (...[, props, cluster]) => {
    expect(ofGroup(kind, props, cluster)).toBe('');
  });

  it('may have more pods than interfaces on Windows, whose addresses come another way', () => {
    expect(ofGroup(kind, { os: OperatingSystem.windows(), kubelet: { maxPods: 110 } })).not.toMatch(/maxPods/);
  });

  it('is only warned of as unknown with a type that is newer than the table', () => {
    const props = { ...types('m12i.large'), ...ONE_ZONE, efaInterfaces: 4, kubelet: { maxPods: 250 } };
    expect(ofGroup(kind, props)).toMatch(/^[^\n]*is not in the table[^\n]*$/);
  });
});

it('only warns of many pods in an existing cluster, whose CNI may be any', () => {
  const stack = newStack();
  const cluster = Cluster.fromAttributes(stack, 'Cluster', {
    name: 'prod',
    version: '1.36',
    endpoint: 'https://prod.example.com',
    certificateAuthority: 'Y2E=',
    serviceCidr: '172.20.0.0/16',
    securityGroupId: 'sg-0abc',
    subnetIds: SUBNET_IDS,
  });
  const props = { cluster, ...types('m7i.large'), minSize: 1, maxSize: 2, kubelet: { maxPods: 110 } };
  new ManagedNodeGroup(stack, 'Group', props);
  expect(warningsOf(stack)).toMatch(/m7i.large has addresses for 29 pods.*the cluster's prefixDelegation/);
});

describe('a pool', () => {
  const raw = (ebs: object) => ({ nodeClassSpec: { blockDeviceMappings: [{ deviceName: '/dev/xvda', ebs }] } });
  const family = (name: string) => ({ requirements: [{ key: 'karpenter.k8s.aws/instance-family', values: [name] }] });
  const cores = (operator: string, count: number) => ({
    requirements: [{ key: 'karpenter.k8s.aws/instance-cpu', operator, values: [count] }],
  });
  const budget = (duration: string) => ({ disruption: { budgets: [{ nodes: 0, schedule: '@daily', duration }] } });

  it.each<Case>([
    ...OF_VOLUMES,
    ...OF_TYPES,
    [{ ...family('t3'), ...ONE_ZONE, efaInterfaces: 1 }, /t3.nano has no EFA.*and 4 more/],
    [{ ...types('m7i.4xlarge'), limits: { cpu: 8 } }, /limits.cpu \("8"\) is below one node.*m7i.4xlarge has 16 vCPUs/],
    [{ ...family('r7i'), limits: { memory: '10Gi' } }, /limits.memory \("10Gi"\).*r7i.large has 2 vCPUs and 16 GiB/],
    [{ limits: { cpu: '500m' } }, /limits.cpu \("500m"\) is below one node/],
    [{ ...cores('Gt', 16), limits: { cpu: 16 } }, /limits.cpu \("16"\) is below one node/],
    [{ ...types('p5.48xlarge'), limits: { 'nvidia.com/gpu': 4 } }, /nvidia.com\/gpu \("4"\).*8 accelerators/],
    [{ replicas: 3, limits: { nodes: 2 } }, /limits.nodes \(2\) is below replicas \(3\)/],
    [{ ...types('m7i.large'), ...cores('Gt', 8) }, /leave no type.*instance-cpu Gt \[8\]/],
    [raw({ volumeSize: '20Ti', volumeType: 'gp2' }), /ebs.volumeSize \(20480\) must be from 1 to 16384 GiB for gp2/],
    [raw({ volumeSize: '50Gi', volumeType: 'st1' }), /must be from 125/],
    [raw({ volumeSize: '50Gi', volumeType: 'io2' }), /ebs.volumeType \("io2"\) needs iops/],
    [raw({ volumeSize: '50Gi', volumeType: 'gp2', throughput: 500 }), /ebs.throughput \(500\) needs the type gp3/],
    [{ expireAfter: '1m' }, /expireAfter \("1m"\) would replace each node.*"720h"/],
    [{ expireAfter: '0s' }, /expireAfter \("0s"\)/],
    [{ spec: { template: { spec: { expireAfter: '1M' } } } }, /spec.expireAfter \("1m"\)/],
    [budget('0m'), /duration \("0m"\) is no time/],
  ])('is refused with %j', (...[props, message, cluster]) => {
    expect(() => ofPool(props, cluster)).toThrow(message);
  });

  it.each<Case>([
    ...DOUBTFUL,
    [{ expireAfter: '30m' }, /more than once an hour/],
    [{ kubelet: { maxPods: 110 } }, /maxPods \(110\).*c5.large has addresses for 29 pods/],
    [family('m7x'), /admit no instance type.*instance-family In \[m7x\]/],
    [cores('In', 3), /admit no instance type/],
    [{ ...types('hpc7a.12xlarge'), capacityTypes: ['spot'] }, /hpc7a.12xlarge has none/],
  ])('is warned of %j', (...[props, message, cluster]) => {
    expect(ofPool(props, cluster)).toMatch(message);
  });

  it.each<[string, object, object?]>([
    ...SOUND,
    ['nodes for an hour', { expireAfter: '1h', ...budget('1m') }],
    ['a limit of exactly one node', { ...types('m7i.4xlarge'), limits: { cpu: 16, memory: '64Gi' } }],
    ['a limit that only its smallest type is within', { ...types('m7i.4xlarge', 'm7i.large'), limits: { cpu: 2 } }],
    ['a limit of 0, which closes it', { limits: { cpu: 0 } }],
    ['EFA with any type that has it', { ...ONE_ZONE, efaInterfaces: 1 }],
    ['a reservation that rules out its small types', { kubelet: { kubeReserved: { memory: '16Gi' } } }],
    ['many pods on large types', { ...cores('Gt', 31), kubelet: { maxPods: 110 } }],
    ['any GPU of a maker', { requirements: [{ key: 'karpenter.k8s.aws/instance-gpu-manufacturer', values: ['amd'] }] }],
    ['nodes for ever', { expireAfter: 'never' }],
    ['a volume from a snapshot', raw({ snapshotID: 'snap-0abc', volumeType: 'io2', iops: 5000 })],
  ])('may have %s', (...[, props, cluster]) => {
    expect(ofPool(props, cluster)).toBe('');
  });
});

it("holds a pool's types to the needs of a shared class", () => {
  const { pool, nodeClass } = withKarpenter();
  const shared = nodeClass({ kubelet: { kubeReserved: { memory: '16Gi' } } });
  expect(() => pool({ nodeClass: shared, ...types('m7i.large') })).toThrow(/leaves pods no memory: m7i.large/);
});

describe('a taint on every node', () => {
  function withTaint(key: string) {
    const { stack, cluster, group } = fleet({ coreAddons: { vpcCni: { enabled: false } } });
    group('managed', { taints: [{ key, value: 'true', effect: 'NoExecute' }] });
    const chart = { name: 'cilium', repository: 'https://helm.cilium.io', version: '1.18.0' };
    new HelmRelease(stack, 'Cni', { cluster, chart, namespace: 'kube-system', providesCni: true });
    return all(synth(stack), 'aws_eks_addon').map(({ addon_name }) => addon_name);
  }

  it.each([
    'node.cilium.io/agent-not-ready',
    'ebs.csi.aws.com/agent-not-ready',
    'startup-taint.cluster-autoscaler.kubernetes.io/warming',
  ])('leaves CoreDNS its hosts if it is %s, which an agent removes', (key) => {
    expect(withTaint(key)).toContain('coredns');
  });

  it('is refused if nothing is known to remove it', () => {
    expect(() => withTaint('example.com/ready')).toThrow(/CoreDNS needs 1 node/);
  });
});
