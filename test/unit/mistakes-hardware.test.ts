// Mistakes about machines, and beside them sound programs that look much the same.
import { TerraformStack } from 'cdktf';
import {
  Cluster,
  HelmRelease,
  Karpenter,
  KarpenterNodeClass,
  KarpenterNodePool,
  ManagedNodeGroup,
  NodeImage,
  OperatingSystem,
} from 'cdktf-eks';
import { workingCluster } from '../support/clusters';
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

const { amazonLinux2023, bottlerocket, windows } = OperatingSystem;
const rawKubelet = (kubelet: object) => ({ ...types('m7i.large'), os: amazonLinux2023({ nodeConfig: { kubelet } }) });
const rocket = (settings: object) => ({ ...types('m7i.large'), os: bottlerocket({ settings: { ...settings } }) });
const dns = (address: string) => ({ kubelet: { clusterDns: [address] } });
const SERVICES = { serviceCidr: '172.20.0.0/16' };

describe.each<[string, (props: object, cluster?: object) => string]>([
  ['a group', (props, cluster) => ofGroup('managed', props, cluster)],
  ['a pool', ofPool],
])('the system of %s', (_kind, warningsWith) => {
  it.each<[RegExp, object]>([
    [/Amazon Linux 2023.*a1.large has the first Graviton/, types('m7g.large', 'a1.large')],
    [/c4.large is one that EKS excludes/, { ...types('c4.large'), os: windows() }],
    [/m4.10xlarge is one that EKS excludes/, { ...types('m4.10xlarge'), os: windows() }],
    [/config.maxPods \(110\).*addresses for 29 pods/, rawKubelet({ config: { maxPods: 110 } })],
    [/flags --max-pods \(110\).*addresses for 29 pods/, rawKubelet({ flags: ['--max-pods=110'] })],
    [/config.kubeReserved.memory .*no memory/, rawKubelet({ config: { kubeReserved: { memory: '16Gi' } } })],
    [/--system-reserved.cpu .*no CPU/, rawKubelet({ flags: ['--system-reserved=cpu=2'] })],
    [/kubernetes.max-pods \(110\).*addresses for 29 pods/, rocket({ kubernetes: { 'max-pods': 110 } })],
    [/kube-reserved.memory .*no memory/, rocket({ kubernetes: { 'kube-reserved': { memory: '16Gi' } } })],
    [/flags \("--v=2"\) must be a list/, rawKubelet({ flags: '--v=2' })],
    [/holds null/, rocket({ kubernetes: { 'node-taints': [null] } })],
    [/holds null/, rocket({ ntp: { 'time-servers': [undefined] } })],
    [/"kernal".*Did you mean "kernel"/, rocket({ kernal: { lockdown: 'integrity' } })],
  ])('is refused with %s', (message, props) => {
    expect(() => warningsWith(props)).toThrow(message);
  });

  it.each<[RegExp, object, object?]>([
    [/a1.large/, { ...types('a1.large'), os: amazonLinux2023(), image: NodeImage.custom('ami-0123456789abcdef0') }],
    [/"10.100.0.10"\) is outside the cluster's serviceCidr/, dns('10.100.0.10'), SERVICES],
    [/is not of the cluster's ipFamily/, dns('fd00::a')],
    [/is not of the cluster's ipFamily/, dns('172.20.0.10'), { ipFamily: 'ipv6' }],
    [/To evict at 90% used, write 10%/, { kubelet: { evictionHard: { 'nodefs.available': '90%' } } }],
    [/"telemetry"\) is not in the table/, rocket({ telemetry: { enabled: true } })],
  ])('is warned of with %s', (...[message, props, cluster]) => {
    expect(warningsWith(props, cluster)).toMatch(message);
  });

  it.each<[string, object, object?]>([
    ['a1 on Bottlerocket', { ...types('a1.large'), os: bottlerocket() }],
    ['the m4 that takes Windows', { ...types('m4.16xlarge'), os: windows() }],
    ['a raw flag for 110 pods with prefixes', rawKubelet({ flags: ['--max-pods=110'] }), PREFIXES],
    [
      'a flag that replaces a large reservation',
      rawKubelet({ config: { kubeReserved: { memory: '16Gi' } }, flags: ['--kube-reserved=memory=1Gi'] }),
    ],
    ['raw settings that fit', rocket({ kernel: {}, kubernetes: { 'kube-reserved': { memory: '1Gi' } } })],
    ['DNS among the services', dns('172.20.0.53'), SERVICES],
    ['DNS on the node', dns('169.254.20.10'), SERVICES],
    ['DNS where EKS chooses the range', dns('10.100.0.10')],
    ['a generous threshold', { kubelet: { evictionHard: { 'nodefs.available': '30%' } } }],
  ])('may have %s', (...[, props, cluster]) => {
    expect(warningsWith(props, cluster)).toBe('');
  });
});

describe("a pool's requirements and raw fields", () => {
  const requiring = (key: string, ...values: string[]) => ({ requirements: [{ key, values }] });
  const ZONE = 'topology.kubernetes.io/zone';
  const FAMILY = 'karpenter.k8s.aws/instance-family';
  const families = (minValues: number) => ({
    ...types('m7i.large', 'm7i.xlarge', 'c7i.large'),
    requirements: [{ key: FAMILY, operator: 'Exists', minValues }],
  });
  const endpoint = (httpEndpoint: string) => ({ nodeClassSpec: { metadataOptions: { httpEndpoint } } });

  it.each<[RegExp, object]>([
    [/"ap-south-1a"\) has no zone with a subnet/, requiring(ZONE, 'ap-south-1a')],
    [/"euw1-az1"\) has no zone with a subnet/, requiring(ZONE, 'euw1-az1')],
    [/has the first Graviton/, requiring(FAMILY, 'a1')],
    [/httpEndpoint \("disabled"\) keeps nodes from/, endpoint('disabled')],
    [/Use nvidia.com\/gpu\./, { limits: { gpu: 4 } }],
    [/^.*disagree on the architecture.*$/, { ...types('m7g.large'), ...requiring('kubernetes.io/arch', 'amd64') }],
    [
      /^.*No node could have a label "node.kubernetes.io.*$/,
      { ...types('m7i.large'), ...requiring('node.kubernetes.io/instance-type', 'c7i.large') },
    ],
  ])('are refused with %s', (message, props) => {
    expect(() => ofPool(props)).toThrow(message);
  });

  it('are warned of where minValues cannot be met', () => {
    expect(ofPool(families(3))).toMatch(/minValues \(3\) of .*instance-family, and the pool has 2: c7i, m7i/);
  });

  it.each<[object]>([
    [families(2)],
    [{ requirements: [{ key: FAMILY, operator: 'Exists', minValues: 5 }] }],
    [requiring('kubernetes.io/arch', 'arm64')],
    [endpoint('enabled')],
  ])('may be %j', (props) => {
    expect(ofPool(props)).toBe('');
  });
});

it('warns of a stray DNS address in a class that pools share', () => {
  const { stack, cluster } = workingCluster({ serviceCidr: '172.20.0.0/16' });
  const karpenter = new Karpenter(stack, 'Karpenter', { cluster });
  const nodeClass = new KarpenterNodeClass(stack, 'Class', { karpenter, kubelet: { clusterDns: ['10.100.0.10'] } });
  new KarpenterNodePool(stack, 'Pool', { karpenter, nodeClass });
  expect(warningsOf(stack)).toMatch(/outside the cluster's serviceCidr/);
});
