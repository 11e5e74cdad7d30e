// Layouts of nodes on which the charts' own defaults would leave a pod pending, before or during an upgrade.
import type { TerraformStack } from 'cdktf';
import {
  type Cluster,
  ClusterAutoscaler,
  Karpenter,
  LoadBalancerController,
  OperatingSystem,
  SelfManagedNodeGroup,
} from 'cdktf-eks';
import { clusterIn, nodesIn } from '../support/clusters';
import { expectPodsToRun, nodesOf, unfinished } from '../support/e2e/workloads';
import { eventually } from '../support/eventually';
import { releaseOf } from '../support/releases';
import { type Sandbox, scenario } from '../support/sandbox';
import { newStack, SUBNET_IDS } from '../support/stack';

const ZONE = 'topology.kubernetes.io/zone';
const [IN_A, IN_B] = SUBNET_IDS.map((id) => ({ subnetIds: [id] }));
const taints = [{ key: 'dedicated', effect: 'NoSchedule' }];

/** Installs the three controllers on the nodes, and upgrades their releases. */
async function installAndUpgrade(
  sandbox: Sandbox,
  addNodes: (stack: TerraformStack, cluster: Cluster) => void,
  more: object = {},
) {
  for (const revision of ['1', '2']) {
    const stack = newStack();
    const cluster = clusterIn(stack);
    addNodes(stack, cluster);
    const props = { cluster, values: { podAnnotations: { revision }, ...more } };
    new ClusterAutoscaler(stack, 'Autoscaler', props);
    new LoadBalancerController(stack, 'Balancer', props);
    new Karpenter(stack, 'Karpenter', {
      ...props,
      values: { podAnnotations: { revision } },
      interruptionHandling: false,
    });
    await sandbox.apply(stack);
    await expectPodsToRun(sandbox.kubernetes('prod'));
    const pods = await sandbox.kubernetes('prod').get('pods');
    expect(pods.length).toBeGreaterThan(3);
    for (const { metadata } of pods.filter(({ metadata }: any) => !metadata.deletionTimestamp)) {
      expect(metadata.annotations).toMatchObject({ revision });
    }
  }
}

const zonesOf = async (sandbox: Sandbox, prefix: string) =>
  (await nodesOf(sandbox.kubernetes('prod'), prefix)).map(({ metadata }) => metadata.labels[ZONE]).sort();

scenario('controllers run where one zone has only tainted nodes, and another only Windows', {}, async (sandbox) => {
  await installAndUpgrade(sandbox, (stack, cluster) => {
    nodesIn(stack, cluster, IN_A, 'System');
    nodesIn(stack, cluster, { ...IN_B, taints } as any, 'Dedicated');
    const windows = { os: OperatingSystem.windows(), instanceTypes: ['m6i.large'] };
    nodesIn(stack, cluster, { ...windows, subnetIds: ['subnet-0ccccccccccccccc3'] }, 'Windows');
  });
  expect(await zonesOf(sandbox, 'karpenter')).toEqual(['eu-west-1a', 'eu-west-1a']);
});

scenario("controllers on the host's network are upgraded with no node to spare", {}, async (sandbox) => {
  await installAndUpgrade(sandbox, nodesIn, { hostNetwork: true, replicaCount: 2 });
  expect(await zonesOf(sandbox, 'karpenter')).toEqual(['eu-west-1a', 'eu-west-1b']);
});

scenario('Nodes are what the groups would launch, and a pod that does not fit stays pending', {}, async (sandbox) => {
  const stack = newStack();
  const cluster = clusterIn(stack);
  nodesIn(stack, cluster, { minSize: 1, labels: { kind: 'managed' } });
  const own = { cluster, minSize: 1, maxSize: 1, drain: false, taints } as any;
  new SelfManagedNodeGroup(stack, 'Linux', {
    ...own,
    ...IN_B,
    instanceTypes: ['c6i.xlarge'],
    labels: { kind: 'linux' },
    kubelet: { maxPods: 20, kubeReserved: { cpu: '1', memory: '1Gi' } },
  });
  const systems = { bottlerocket: OperatingSystem.bottlerocket(), windows: OperatingSystem.windows() };
  for (const [kind, os] of Object.entries(systems)) {
    new SelfManagedNodeGroup(stack, kind, { ...own, os, instanceTypes: ['m6i.large'], labels: { kind } });
  }
  const workload = (kind: string, name: string, container: object, pod: object = {}) => {
    const spec = { containers: [{ name, image: name, ...container }], ...pod };
    const template = { metadata: { labels: { name } }, spec };
    return { apiVersion: 'apps/v1', kind, metadata: { name }, spec: { selector: { matchLabels: { name } }, template } };
  };
  const objects = [
    workload('Deployment', 'large', { resources: { requests: { cpu: '1800m' } } }),
    workload('DaemonSet', 'agent', {}, { tolerations: [{ key: 'dedicated', operator: 'Exists' }] }),
  ];
  releaseOf(stack, 'App', cluster, objects, { wait: false });
  await sandbox.apply(stack);

  const api = sandbox.kubernetes('prod');
  const reason = /large-.* 0\/4 nodes are available: 1 Insufficient cpu, 3 node\(s\) had untolerated taint/;
  await eventually(async () => {
    await expect(expectPodsToRun(api, 5000)).rejects.toThrow(reason);
    expect(await unfinished(api)).toHaveLength(2);
  });
  const summary = ({ metadata: { labels }, spec, status: { allocatable } }: any) => [
    labels.kind,
    [
      labels['kubernetes.io/os'],
      labels['kubernetes.io/arch'],
      labels[ZONE],
      allocatable.pods,
      allocatable.cpu,
      spec.taints,
    ],
  ];
  expect(Object.fromEntries((await nodesOf(api, 'agent')).map(summary))).toEqual({
    managed: ['linux', 'arm64', 'eu-west-1a', '26', '1780m', undefined],
    linux: ['linux', 'amd64', 'eu-west-1b', '17', '2850m', taints],
    bottlerocket: ['linux', 'amd64', 'eu-west-1a', '26', '1780m', taints],
    windows: ['windows', 'amd64', 'eu-west-1a', '29', '1930m', taints],
  });
});
