import { Karpenter, KarpenterNodePool, OperatingSystem, SelfManagedNodeGroup } from 'cdktf-eks';
import { load } from 'js-yaml';
import { rowsOf } from '../../lib/edits/table';
import { clusterIn, nodesIn } from '../support/clusters';
import { expectPodsToRun, nodesOf } from '../support/e2e/workloads';
import { effectOfLastPlan } from '../support/edits/effect';
import { eventually } from '../support/eventually';
import { real, scenario, summary } from '../support/sandbox';
import { newStack, SUBNET_IDS } from '../support/stack';

const TYPE = 'node.kubernetes.io/instance-type';
const one = { minSize: 1, maxSize: 1 };
const taints = [
  { key: 'nvidia.com/gpu', effect: 'NoSchedule' },
  { key: 'team', value: 'ml', effect: 'NoExecute' },
] as const;

function stackWith({ devicePlugins = true, capacityType = 'on-demand' as 'on-demand' | 'spot' } = {}) {
  const stack = newStack();
  const cluster = clusterIn(stack, { devicePlugins });
  const special = { ...one, taints: [...taints] };
  const os = OperatingSystem.bottlerocket();
  nodesIn(stack, cluster);
  nodesIn(stack, cluster, { ...special, instanceTypes: ['g6.xlarge'], capacityType }, 'Gpu');
  nodesIn(stack, cluster, { ...special, instanceTypes: ['g6.xlarge'], os }, 'Rocket');
  const own = { ...special, cluster, drain: false, subnetIds: [SUBNET_IDS[0]] };
  new SelfManagedNodeGroup(stack, 'Trainium', { ...own, instanceTypes: ['trn1.32xlarge'], efaInterfaces: 1, os });
  new SelfManagedNodeGroup(stack, 'NoAdapter', { ...own, instanceTypes: ['trn1.32xlarge'], labels: { alone: 'yes' } });
  const karpenter = new Karpenter(stack, 'Karpenter', { cluster, interruptionHandling: false });
  new KarpenterNodePool(stack, 'Pool', { karpenter, accelerator: 'nvidia', taints: [...taints] });
  return stack;
}

/** A node as Karpenter would register it. */
function poolNode(type: string, more: object) {
  const room = { pods: '10', cpu: '2', memory: '4Gi' };
  const labels = { 'kubernetes.io/os': 'linux', 'karpenter.sh/nodepool': 'pool', [TYPE]: type, ...more };
  return {
    metadata: { name: `pool-${type}`, labels },
    spec: { taints },
    status: { capacity: room, allocatable: room, conditions: [{ type: 'Ready', status: 'True' }] },
  };
}

scenario(
  'each plugin runs on just the nodes that need it, follows a new group, and leaves in place',
  {},
  async (sandbox) => {
    await sandbox.apply(stackWith());
    expect(await sandbox.plan()).toEqual([]);
    const api = sandbox.kubernetes('prod');
    const hostsOf = async (device: string) => {
      await expectPodsToRun(api);
      const nodes = await nodesOf(api, `${device}-device-plugin`);
      return nodes
        .map(({ metadata: { labels } }) => {
          const group = /Gpu|Rocket/.exec(labels['eks.amazonaws.com/nodegroup'] ?? '')?.[0];
          return [labels[TYPE], group, labels['eks.amazonaws.com/capacityType'], labels.alone && 'alone']
            .filter(Boolean)
            .join(' ');
        })
        .sort();
    };
    expect(await hostsOf('nvidia')).toEqual(['g6.xlarge Gpu ON_DEMAND']);
    expect(await hostsOf('neuron')).toEqual(['trn1.32xlarge', 'trn1.32xlarge alone']);
    expect(await hostsOf('efa')).toEqual(['trn1.32xlarge']);

    // The API server drops a misspelt field in silence.
    const { objects } = load(sandbox.state.one('helm_release', 'DevicePlugins').values[0]) as any;
    for (const object of objects) {
      expect(await api.get(object.kind, object.metadata.name)).toMatchObject(object);
    }
    const account = objects.find(({ kind }: any) => kind === 'ServiceAccount').metadata.name;
    const asPlugin = `--as=system:serviceaccount:kube-system:${account}`;
    expect(await api.kubectl(['auth', 'can-i', 'patch', 'nodes', '--subresource=status', asPlugin])).toBe('yes\n');

    await sandbox.apply(stackWith({ capacityType: 'spot' }));
    expect(await hostsOf('nvidia')).toEqual(['g6.xlarge Gpu SPOT']);

    // No kubelet tends these two, so the DaemonSet's own count tells: the group's node and the second of them.
    await api.request('POST', '/api/v1/nodes', poolNode('m6i.large', {}));
    await api.request(
      'POST',
      '/api/v1/nodes',
      poolNode('g5.xlarge', { 'karpenter.k8s.aws/instance-gpu-manufacturer': 'nvidia' }),
    );
    const isOnPool = async () =>
      (await nodesOf(api, 'nvidia')).some(({ metadata }) => metadata.name === 'pool-g5.xlarge');
    await eventually(async () => {
      expect(await isOnPool()).toBe(true);
      expect((await api.get('daemonset', objects.at(-1).metadata.name)).status.desiredNumberScheduled).toBe(2);
    });

    const changes = await sandbox.plan(stackWith({ capacityType: 'spot', devicePlugins: false }));
    expect(summary(real(changes))).toEqual(['delete helm_release']);
    expect(effectOfLastPlan(sandbox)).toBe(rowsOf('Cluster').get('devicePlugins')![1]);
    await sandbox.applyPlan();
    expect(await api.get('daemonsets')).toEqual([]);
  },
);
