import { NodeImage, NodeRole, OperatingSystem } from 'cdktf-eks';
import { AMI, BOTH_KINDS, fleet, type Kind } from '../support/nodes';
import { SUBNET_IDS } from '../support/stack';

const { amazonLinux2023, amazonLinux2, bottlerocket, windows } = OperatingSystem;
const scripts = (...list: string[]) => ({ os: amazonLinux2023({ scripts: list }) });
const nodeConfig = (spec: any) => ({ os: amazonLinux2023({ nodeConfig: spec }) });
const flags = (bootstrapFlags: any) => ({ os: amazonLinux2({ bootstrapFlags }) });
const settings = (tree: any) => ({ os: bottlerocket({ settings: tree }) });
const many = (count: number) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`k${index}`, 'v']));
const ONE_SUBNET = { subnetIds: [SUBNET_IDS[0]] };

/** Props, what the message says, and the cluster's props. */
type Refusal = [props: object, message: string, cluster?: object];

const ON_BOTH: Refusal[] = [
  [{ instanceTypes: ['m5.larg'] }, '("m5.larg") is not an instance type. Did you mean "m5.large"?'],
  [{ instanceTypes: ['t3g.large'] }, '("t3g.large") is not an instance type'],
  [{ instanceTypes: ['m5.3xlarge'] }, 'If it is a new type, state its architecture too'],
  [{ instanceTypes: ['mac2.metal'] }, 'is a Mac'],
  [{ instanceTypes: ['m7g.large', 'm7i.large'] }, 'm7g.large is arm64, m7i.large is x86_64'],
  [{ instanceTypes: ['g6.xlarge', 'inf2.xlarge'] }, 'g6.xlarge is nvidia, inf2.xlarge is neuron'],
  [{ architecture: 'arm64' }, 'architecture ("arm64") is not that of instanceTypes'],
  [{ instanceTypes: ['m4.large'] }, 'from before Nitro', { ipFamily: 'ipv6' }],
  [{ minSize: 5 }, 'minSize (5) must not exceed maxSize (3)'],
  [{ desiredSize: 4 }, 'desiredSize (4) must be from minSize (1) to maxSize (3)'],
  [{ minSize: 2, desiredSize: 1 }, 'desiredSize (1) must be from minSize (2)'],
  [{ initialSize: 2, desiredSize: 2 }, 'initialSize (2) has no effect beside desiredSize'],
  [{ labels: { 'node-role.kubernetes.io/worker': 'true' } }, 'such as "example.com/worker"'],
  [{ tags: many(46) }, "over AWS's limit of 50"],
  [{ instanceStoreRaid: true }, 'instanceStoreRaid needs disks that none of instanceTypes has'],
  [{ efaInterfaces: 1 }, 'efaInterfaces works within one zone'],
  [{ capacityReservation: { id: 'cr-1' }, capacityType: 'spot' }, 'is for one on-demand instance type'],
  [{ maxUnavailable: 1, maxUnavailablePercentage: 5 }, 'both limit an update'],
  [{ createAccessEntry: false }, 'applies only to a role made elsewhere'],

  [{ diskSizeGiB: 10 }, 'diskSizeGiB (10) is below the 20'],
  [{ disk: { type: 'io2' } }, 'disk.type ("io2") needs iops'],
  [{ disk: { type: 'gp2', iops: 3000 } }, 'cannot be set for gp2'],
  [{ disk: { iops: 16_000 } }, 'at most 500 for each of its 20 GiB'],
  [{ disk: { throughputMiBps: 1000 } }, 'with 4 iops for each MiB/s'],
  [{ os: bottlerocket(), extraVolumes: [{ deviceName: '/dev/sdb', sizeGiB: 9 }] }, '("/dev/sdb") is taken'],

  [{ image: NodeImage.custom(AMI) }, 'os must say how it joins the cluster'],
  [{ image: NodeImage.latest(), imageRevision: 2 }, 'imageRevision ("2") renews a held image'],
  [{ image: NodeImage.release('1.31.2-20250101') }, `is for Kubernetes 1.31, but the cluster's version is "1.32"`],
  [{ image: NodeImage.release('1.50.0') }, 'an Amazon Linux release such as'],
  [{ image: NodeImage.release('v20260724'), os: bottlerocket() }, 'a Bottlerocket release such as'],
  [{ image: NodeImage.release('v20260724'), os: windows() }, 'cannot be pinned by release on Windows'],

  [{ kubelet: { evictionSoft: { 'memory.available': '5%' } } }, 'must both have "memory.available"'],
  [{ kubelet: { imageGcHighThresholdPercent: 70 } }, '(80) must be below imageGcHighThresholdPercent (70)'],
  [{ kubelet: { kubeReserved: { memory: '1GB' } } }, 'a quantity such as'],

  [scripts('x'.repeat(17_000)), 'os makes about 19'],
  [scripts('é'.repeat(6000)), "over EC2's limit of 16384"],
  [scripts('MIME-Version: 1.0\n'), 'os.scripts[0] ("MIME-Version: 1.0") is a MIME archive'],
  [scripts('---\napiVersion: node.eks.aws/v1alpha1\n'), 'Pass its spec as nodeConfig'],
  [scripts('<powershell>\n'), 'is PowerShell'],
  [scripts('#!/bin/bash\n/etc/eks/bootstrap.sh prod'), 'calls bootstrap.sh'],
  [scripts('#cloud-config\nruncmd: [a]', '#cloud-config\nruncmd: [b]'), 'several #cloud-config documents'],
  [nodeConfig({ cluster: { cidr: '10.0.0.0/16' } }), 'os.nodeConfig.cluster.cidr is filled in from the cluster'],
  [nodeConfig({ spec: { kubelet: { flag: [] } } }), 'has no key "flag". Did you mean "flags"?'],
  [nodeConfig({ instance: { localStorage: { stratgy: 'RAID0' } } }), 'Did you mean "strategy"?'],
  [nodeConfig({ containerd: { config: { version: 2 } } }), 'must be TOML text'],
  [nodeConfig({ kubelet: { flags: ['--node-labels=a=b'] } }), 'comes from the prop labels'],
  [nodeConfig({ kubelet: { config: { registerWithTaints: [] } } }), 'Use the prop taints'],
  [{ ...nodeConfig({ kubelet: { flags: ['--max-pods=9'] } }), kubelet: { maxPods: 8 } }, 'the prop kubelet.maxPods'],
  [{ ...nodeConfig({ kubelet: { config: { maxPods: 9 } } }), kubelet: { maxPods: 8 } }, 'config.maxPods contradicts'],
  [
    { ...nodeConfig({ kubelet: { maxPodsExpression: '9' } }), kubelet: { maxPods: 8 } },
    'maxPodsExpression contradicts',
  ],

  [
    flags({}),
    '"1.33"; the last is 1.32. Use AL2023 (OperatingSystem.amazonLinux2023), Bottlerocket',
    { version: '1.33' },
  ],
  [{ ...flags({}), instanceTypes: ['g5g.xlarge'] }, 'os (Amazon Linux 2) has no image for arm64 with nvidia'],
  [flags({ 'use-max-pod': false }), 'is not a flag of bootstrap.sh. Did you mean "use-max-pods"?'],
  [flags({ 'b64-cluster-ca': 'x' }), 'is filled in from the cluster'],
  [flags({ 'use-max-pods': 'no' }), '("no") must be true or false'],
  [flags({ 'container-runtime': 'dockerd' }), 'must be containerd'],
  [flags({ 'kubelet-extra-args': '--register-with-taints a=b:NoSchedule' }), 'comes from the prop taints'],
  [flags({ 'kubelet-extra-args': "--a='b'" }), 'has a single quote'],
  [{ ...flags({ 'local-disks': 'mount' }), instanceStoreRaid: true }, 'contradicts the prop instanceStoreRaid'],
  [{ ...flags({ 'use-max-pods': true }), kubelet: { maxPods: 8 } }, 'contradicts the prop kubelet.maxPods'],
  [{ ...flags({}), kubelet: { kubeReserved: { cpu: '1' } } }, 'State both cpu and memory'],

  ...['cluster-name', 'api-server', 'cluster-certificate', 'node-labels', 'node-taints'].map((key): Refusal => [
    settings({ settings: { kubernetes: { [key]: 'x' } } }),
    `kubernetes.${key} cannot be set here`,
  ]),
  [settings({ 'kubernetes.max-pods': 9 }), 'Write nested maps'],
  [settings({ kubernetes: { maxPods: 9 } }), 'Did you mean "max-pods"?'],
  [settings({ motd: null }), 'holds null'],
  [{ ...settings({ kubernetes: { 'max-pods': 9 } }), kubelet: { maxPods: 8 } }, 'kubernetes.max-pods contradicts'],
  [{ os: bottlerocket(), kubelet: { evictionHard: { 'pid.available': '100%' } } }, 'under 100% on Bottlerocket'],
  [{ os: bottlerocket({ scripts: ['true'] } as object) }, 'os has no key "scripts"'],

  [{ os: windows() }, 'cannot run on an IPv6 cluster', { ipFamily: 'ipv6' }],
  [{ os: windows({ version: '2025' }) }, 'needs Kubernetes 1.35 or later'],
  [{ os: windows(), instanceTypes: ['m7g.large'] }, 'has no image for arm64'],
  [{ os: windows({ scripts: ['<PowerShell>dir'] }) }, 'os.scripts[0] holds a <powershell> tag'],
  [{ os: windows(), instanceStoreRaid: true }, 'instanceStoreRaid cannot be used on Windows Server 2022'],
  [{ os: windows(), efaInterfaces: 1, ...ONE_SUBNET }, 'efaInterfaces cannot be used on Windows'],
  [{ os: windows(), kubelet: { cpuCfsQuota: false } }, 'kubelet.cpuCfsQuota has no effect on Windows'],
  [{ os: windows(), kubelet: { evictionHard: { 'nodefs.inodesFree': '5%' } } }, '["nodefs.inodesFree"] has no effect'],
];

const ON_ONE: Record<Kind, Refusal[]> = {
  managed: [
    [{ name: 'n'.repeat(64) }, 'has 64 characters; the limit is 63'],
    [{ labels: { team: '' } }, 'cannot be empty on a managed group'],
    [{ labels: { [`example.com/${'k'.repeat(60)}`]: 'v' } }, 'has 72 characters, and a managed group allows 63'],
    [{ labels: { 'eks.amazonaws.com/nodegroup': 'x' } }, "in the domain of EKS's own labels"],
    [{ warmPool: {} }, 'has no key "warmPool"'],
  ],
  selfManaged: [
    [{ nodeRepair: true }, 'nodeRepair (true) is a service of EKS'],
    [{ maxUnavailable: 2 }, 'Use maxUnavailablePercentage'],
    [{ onDemandBaseSize: 1 }, 'applies only to spot groups'],
    [{ onDemandBaseSize: 4, capacityType: 'spot' }, 'onDemandBaseSize (4) must not exceed maxSize (3)'],
    [{ name: 'n'.repeat(256) }, 'has 256 characters; the limit is 255'],
    [{ instanceRefresh: false, maxUnavailablePercentage: 5 }, 'has no effect when instanceRefresh is false'],
    [{ drain: false, drainTimeoutSeconds: 60 }, 'has no effect when drain is false'],
    [{ instanceProfileArn: 'arn:aws:iam::123456789012:instance-profile/p' }, 'State role too'],
    [{ labels: many(46) }, 'come to 51'],
    [{ minSize: 0, labels: { [`${'d'.repeat(40)}.com/${'k'.repeat(40)}`]: 'v' } }, 'Shorten it by 3, or raise minSize'],
    [{ warmPool: {}, capacityType: 'spot' }, 'warmPool cannot be used with spot'],
    [{ warmPool: { minSize: 4 } }, 'warmPool.minSize (4) must not exceed'],
    [{ warmPool: {}, os: amazonLinux2() }, 'warmPool cannot be used on Amazon Linux 2,'],
    [{ warmPool: {}, os: windows() }, 'warmPool cannot be used on Windows'],
  ],
};

describe.each(BOTH_KINDS)('a %s group', (kind) => {
  const refusals = [...ON_BOTH, ...ON_ONE[kind]].map(([props, message, cluster]) => ({ props, message, cluster }));

  it.each(refusals)('is refused by name: $message', ({ props, message, cluster }) => {
    const declare = () => fleet({ version: '1.32', ...cluster }).group(kind, props);
    expect(declare).toThrow(/^\[prod\/Group\] /);
    expect(declare).toThrow(message);
  });

  it('is refused a role of the other platform, or of another cluster', () => {
    const { stack, cluster, group } = fleet();
    const role = new NodeRole(stack, 'Role', { cluster });
    expect(() => group(kind, { role, os: windows() })).toThrow('Make a NodeRole with windows: true');
    const other = fleet({ name: 'other' }, stack, 'Other');
    expect(() => other.group(kind, { role }, 'Guest')).toThrow('belongs to the cluster prod/Cluster');
  });

  it.each([
    { labels: { 'node.kubernetes.io/lifecycle': 'spot', 'topology.kubernetes.io/zone': 'a' } },
    { os: amazonLinux2(), image: NodeImage.custom(AMI), diskSizeGiB: 8 },
    scripts('# as /etc/eks/bootstrap.sh did\n'.repeat(400)),
  ])('is not refused what only looks like a mistake (%#)', (props) => {
    expect(() => fleet().group(kind, props)).not.toThrow();
  });

  it('is warned of a bootstrap flag that only Docker read', () => {
    const { node } = fleet({ version: '1.32' }).group(kind, flags({ 'enable-docker-bridge': true }));
    expect(node.metadata.map(({ data }) => data)).toEqual([expect.stringContaining('ignores it under containerd')]);
  });
});
