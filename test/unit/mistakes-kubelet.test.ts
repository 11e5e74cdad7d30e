import { Karpenter, KarpenterNodePool, NodeImage, OperatingSystem } from 'cdktf-eks';
import { fleet } from '../support/nodes';
import { synth } from '../support/stack';

const { amazonLinux2, amazonLinux2023, bottlerocket, windows } = OperatingSystem;
const config = (config: unknown) => ({ os: amazonLinux2023({ nodeConfig: { kubelet: { config } } }) });
const flags = (...flags: string[]) => ({ os: amazonLinux2023({ nodeConfig: { kubelet: { flags } } }) });
const rocket = (kubernetes: object) => ({ os: bottlerocket({ settings: { kubernetes } }) });
const extraArgs = (line: string) => ({
  image: NodeImage.custom('ami-0123456789abcdef0'),
  os: amazonLinux2({ bootstrapFlags: { 'kubelet-extra-args': line } }),
});
const PID = { os: bottlerocket(), kubelet: { kubeReserved: { pid: '1000' } } };

/** The warnings of a group, or of a pool. Throws if it is refused. */
function warningsOf(props: object, isPool = false): string[] {
  const { stack, cluster, group } = fleet();
  group('managed', { minSize: 2 }, 'System');
  const subject = isPool
    ? new KarpenterNodePool(stack, 'Pool', { karpenter: new Karpenter(stack, 'Karpenter', { cluster }), ...props })
    : group('managed', { instanceTypes: ['m6i.4xlarge'], ...props });
  synth(stack);
  return subject.node.metadata.filter(({ type }) => type.endsWith('warn')).map(({ data }) => data);
}

it.each<[object, string]>([
  [{ kubelet: { kubeReserved: { memory: '500' } } }, 'kubeReserved["memory"] ("500") must be a size with its unit'],
  [{ kubelet: { systemReserved: { memory: '500m' } } }, 'must be a size with its unit'],
  [{ kubelet: { systemReserved: { 'ephemeral-storage': 10 } } }, 'must be a size with its unit'],
  [{ kubelet: { kubeReserved: { cpu: '250' } } }, 'must be thousandths of a core'],
  [{ kubelet: { kubeReserved: { cpu: '1Gi' } } }, 'must be thousandths of a core'],
  [{ kubelet: { kubeReserved: { pid: '1.5' } } }, 'a whole number of processes'],
  [{ kubelet: { evictionHard: { 'nodefs.available': '10' } } }, 'or a share such as 5%'],
  [{ kubelet: { evictionHard: { 'memory.available': '0Mi' } } }, 'To turn a threshold off, write 0%'],
  [{ kubelet: { clusterDns: ['172.20.0.300'] } }, 'must be an IP address'],
  [{ os: windows(), kubelet: { systemReserved: { memory: '2' } } }, 'must be a size with its unit'],
  [{ os: bottlerocket(), kubelet: { evictionHard: { 'imagefs.available': '100%' } } }, 'under 100% on Bottlerocket'],
  [{ ...PID, image: NodeImage.release('1.49.0') }, 'keeps Bottlerocket before 1.50.0 from booting'],
  [
    {
      os: bottlerocket(),
      kubelet: { evictionSoft: { 'memory.available': '9%' }, evictionSoftGracePeriod: { 'memory.available': '30s1m' } },
    },
    'the largest first',
  ],
  [
    rocket({ 'eviction-hard': { 'memory.available': '100%' } }),
    'kubernetes.eviction-hard["memory.available"] ("100%")',
  ],
  [rocket({ 'system-reserved': { memory: '512' } }), 'must be a size with its unit'],
  [rocket({ 'registry-qsp': 5 }), 'Did you mean "registry-qps"?'],
  [config({ kubeReserved: { memory: '1024' } }), 'config.kubeReserved["memory"] ("1024") must be a size'],
  [config({ kubeReserved: { cpu: 1 } }), 'must be a map of strings'],
  [config({ evictionHard: { memory: '1Gi' } }), 'which knows only memory.available'],
  [config({ evictionSoft: { 'memory.available': '1Gi' } }), 'has no grace period'],
  [config({ imageGCHighThresholdPercent: 70 }), 'at 80 and 70 percent'],
  [config({ maxPod: 20 }), 'Did you mean "maxPods"?'],
  [config({ podPidsLimit: '4096' }), 'a whole number, without quotes'],
  [config({ shutdownGracePeriod: 30 }), 'a duration such as'],
  [config('maxPods: 20'), 'must be a map'],
  [flags('--max-pod=20'), 'Did you mean "max-pods"?'],
  [flags('max-pods=20'), 'Write it as --name=value'],
  [flags('--container-runtime=remote'), 'no longer has'],
  [flags('--pod-infra-container-image=pause'), 'no longer has'],
  [flags('--node_labels=a=b'), 'comes from the prop labels'],
  [extraArgs('--kube-reserved cpu=100m,memory=300'), '--kube-reserved["memory"] ("300") must be a size'],
  [extraArgs('--eviction-soft=memory.available<1Gi'), 'has no grace period'],
])('refuses %j', (props, message) => {
  expect(() => warningsOf(props)).toThrow(message);
});

it('holds a pool to the same rules', () => {
  expect(() => warningsOf({ kubelet: { kubeReserved: { memory: '500' } } }, true)).toThrow('a size with its unit');
  expect(() => warningsOf({ ...PID, image: NodeImage.release('1.49.0') }, true)).toThrow('from booting');
});

it.each<[object, string]>([
  [config({ aFieldOfNextYear: true }), 'is not in the table'],
  [flags('--a-flag-of-next-year'), 'is not in the table'],
  [rocket({ 'a-setting-of-next-year': true }), 'is not in the table'],
  [PID, 'Make sure of a later release'],
])('warns of %j', (props, message) => {
  expect(warningsOf(props)).toEqual([expect.stringContaining(message)]);
});

it("warns of a maxPods for which Bottlerocket reserves most of a node's memory", () => {
  const warningsWith = (type: string, kubelet: object) => {
    const { group } = fleet({ coreAddons: { vpcCni: { prefixDelegation: true } } });
    const { node } = group('managed', { os: bottlerocket(), instanceTypes: [type], kubelet });
    return node.metadata.map(({ data }) => data);
  };
  expect(warningsWith('t3.small', { maxPods: 110 })).toEqual([expect.stringMatching(/over half .* Lower it to 23/)]);
  expect(warningsWith('t3.small', { maxPods: 110, kubeReserved: { memory: '400Mi' } })).toEqual([]);
  expect(warningsWith('t3.medium', { maxPods: 110 })).toEqual([]);
});

it.each<[object]>([
  [{ kubelet: { kubeReserved: { memory: '1073741824', cpu: '1.5', pid: '1k' }, systemReserved: { memory: '0' } } }],
  [
    {
      kubelet: { evictionHard: { 'nodefs.inodesFree': '1000', 'memory.available': '0%', 'nodefs.available': '100%' } },
    },
  ],
  [{ ...PID, image: NodeImage.release('1.51.0') }],
  [{ ...PID, image: NodeImage.latest() }],
  [rocket({ 'image-gc-high-threshold-percent': '70', 'image-gc-low-threshold-percent': '9', 'reserved-cpus': '0-1' })],
  [config({ evictionHard: { 'containerfs.available': '1e9' }, imageMaximumGCAge: '1.5h', resolvConf: '' })],
  [{ ...config({ imageGCHighThresholdPercent: 70 }), kubelet: { imageGcLowThresholdPercent: 50 } }],
  [flags('-v=4', '--registry-qps', '20', '--serialize-image-pulls', '--feature-gates=A=true,B=false')],
  [flags('--eviction-soft=memory.available<1Gi', '--eviction-soft-grace-period=memory.available=1m')],
  [extraArgs('--system-reserved="cpu=100m, memory=1Gi" --v 2')],
])('takes %j without a word', (props) => {
  expect(warningsOf(props)).toEqual([]);
});
