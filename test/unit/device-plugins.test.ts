import { HelmProvider } from '@cdktf/provider-helm/lib/provider';
import { Release } from '@cdktf/provider-helm/lib/release';
import { App, TerraformVariable } from 'cdktf';
import * as eks from 'cdktf-eks';
import { load } from 'js-yaml';
import { ATTRIBUTES, clusterIn, nodesIn, workingCluster } from '../support/clusters';
import { fleet } from '../support/nodes';
import { all, dependenciesOf, newStack, one, SUBNET_IDS, synth } from '../support/stack';

const { bottlerocket, windows } = eks.OperatingSystem;
const GPU = { instanceTypes: ['g6.xlarge'] };
const NEURON = { instanceTypes: ['inf2.xlarge'] };
const EFA = { instanceTypes: ['c6in.32xlarge'], efaInterfaces: 1, subnetIds: [SUBNET_IDS[0]] };

function pluginsIn(stack: any): string[] {
  const releases = all(synth(stack), 'helm_release').filter(({ name }) => name.startsWith('device-plugins-'));
  return [...new Set<string>(JSON.stringify(releases.map(({ values }) => values)).match(/\w+(?=-device-plugin-)/g))];
}

function warningsIn(stack: any): string[] {
  synth(stack);
  const entries = stack.node.findAll().flatMap(({ node }: any) => node.metadata);
  return entries.map(({ data }: any) => String(data)).filter((text: string) => text.includes('device plugin'));
}

const CAPACITY: [string, object, string[]][] = [
  ['plain types', { instanceTypes: ['m7i.large'] }, []],
  ['GPUs', GPU, ['nvidia']],
  ['GPUs on Graviton', { instanceTypes: ['g5g.xlarge'] }, ['nvidia']],
  ['GPUs on Bottlerocket, which has the plugin', { ...GPU, os: bottlerocket() }, []],
  ['GPUs on Windows', { ...GPU, os: windows() }, []],
  ['GPUs with no drivers', { ...GPU, accelerator: 'none' }, []],
  ["AMD's GPUs", { instanceTypes: ['g4ad.xlarge'] }, []],
  ['Neuron devices', NEURON, ['neuron']],
  ['Neuron devices on Bottlerocket', { ...NEURON, os: bottlerocket() }, ['neuron']],
  ['adapters', EFA, ['efa']],
  ['GPUs and adapters', { ...EFA, instanceTypes: ['p5.48xlarge'] }, ['efa', 'nvidia']],
];

describe.each(['managed', 'selfManaged', 'pool'] as const)('%s capacity', (kind) => {
  it.each(CAPACITY)('with %s', (_what, props, plugins) => {
    const { stack, cluster, group } = fleet();
    group('managed', { minSize: 2 }, 'System');
    if (kind === 'pool') {
      const karpenter = new eks.Karpenter(stack, 'Karpenter', { cluster });
      new eks.KarpenterNodePool(stack, 'Pool', { karpenter, ...props });
    } else group(kind, props);
    expect(pluginsIn(stack)).toEqual(plugins);
    expect(cluster.node.tryFindChild('DevicePlugins') !== undefined).toBe(plugins.length > 0);
    expect(warningsIn(stack)).toEqual([]);
  });
});

it.each<[string, object | undefined, object, string[]]>([
  ['a shared class with drivers', { accelerator: 'nvidia' }, {}, ['nvidia']],
  ['plain types of such a class', { accelerator: 'nvidia' }, { instanceTypes: ['m7i.large'] }, []],
  [
    'a shared class with adapters',
    { efaInterfaces: 1, subnetIds: [SUBNET_IDS[0]] },
    { instanceTypes: EFA.instanceTypes },
    ['efa'],
  ],
  [
    'an alias and both kinds of type',
    undefined,
    { instanceTypes: ['g6.xlarge', 'inf2.xlarge'], nodeClassSpec: { amiSelectorTerms: [{ alias: 'al2023@latest' }] } },
    ['neuron', 'nvidia'],
  ],
])('serves a pool with %s', (_what, classProps, props, plugins) => {
  const { stack, cluster } = workingCluster();
  const karpenter = new eks.Karpenter(stack, 'Karpenter', { cluster });
  const nodeClass = classProps && new eks.KarpenterNodeClass(stack, 'Class', { karpenter, ...classProps });
  new eks.KarpenterNodePool(stack, 'Pool', { karpenter, nodeClass, ...props });
  expect(pluginsIn(stack)).toEqual(plugins);
});

it.each<[string, (stack: any) => eks.ICluster, string[]]>([
  ['a cluster that turns them off', (stack) => clusterIn(stack, { devicePlugins: false }), []],
  ['an existing cluster', (stack) => eks.Cluster.fromAttributes(stack, 'Cluster', ATTRIBUTES), []],
  [
    'an existing cluster that asks',
    (stack) => eks.Cluster.fromName(stack, 'Cluster', { name: 'prod', version: '1.36', devicePlugins: true }),
    ['nvidia'],
  ],
  [
    'a cluster that is being let go of',
    (stack) => eks.Cluster.letGo(stack, 'Cluster', { name: 'prod', version: '1.36', subnetIds: SUBNET_IDS }),
    ['nvidia'],
  ],
])('on %s', (_what, declare, plugins) => {
  const stack = newStack();
  nodesIn(stack, declare(stack), GPU);
  expect(pluginsIn(stack)).toEqual(plugins);
});

it('changes nothing of the nodes', () => {
  const [served, bare] = [true, false].map((devicePlugins) => {
    const { stack, group } = fleet({ devicePlugins });
    group('managed', GPU, 'Managed');
    group('selfManaged', NEURON, 'Own');
    const { aws_launch_template, aws_eks_node_group, aws_autoscaling_group } = synth(stack).resource;
    return [aws_launch_template, aws_eks_node_group, aws_autoscaling_group];
  });
  expect(served).toEqual(bare);
});

describe('a program that installs its own', () => {
  const repository = 'https://charts.example.com';
  const release = (name: string) => (stack: any, cluster: eks.ICluster) =>
    new eks.HelmRelease(stack, 'Mine', { cluster, chart: name.includes('://') ? { name } : { name, repository } });

  it.each<[string, (stack: any, cluster: eks.ICluster) => unknown, string[]]>([
    ["NVIDIA's chart", release('nvidia-device-plugin'), ['efa', 'neuron']],
    ['the GPU operator', release('gpu-operator'), ['efa', 'neuron']],
    ['an archive', release(`${repository}/nvidia-device-plugin-0.20.0.tgz`), ['efa', 'neuron']],
    ["Neuron's chart", release('oci://public.ecr.aws/neuron/neuron-helm-chart'), ['efa', 'nvidia']],
    ['a chart by its digest', release(`oci://ghcr.io/a/gpu-operator@sha256:${'0'.repeat(64)}`), ['efa', 'neuron']],
    [
      'a chart in a registry that a variable names',
      (stack, cluster) => release(`oci://${new TerraformVariable(stack, 'host', {})}/gpu-operator`)(stack, cluster),
      ['efa', 'neuron'],
    ],
    [
      "a release by the user's own provider",
      (stack, cluster) => {
        new HelmProvider(stack, 'Helm', { kubernetes: { host: cluster.endpoint } });
        new Release(stack, 'Mine', { name: 'a', chart: 'gpu-operator' });
      },
      ['efa', 'neuron'],
    ],
    [
      'a controller',
      (stack, cluster) =>
        new eks.HelmController(stack, 'Mine', { cluster, chart: { name: 'aws-efa-k8s-device-plugin', repository } }),
      ['neuron', 'nvidia'],
    ],
    [
      'an add-on',
      (stack, cluster) => new eks.Addon(stack, 'Mine', { cluster, name: 'nvidia_gpu-operator' }),
      ['efa', 'neuron'],
    ],
    [
      "the provider's own resource",
      (stack, { helmProvider: provider }) => new Release(stack, 'Mine', { provider, name: 'a', chart: 'gpu-operator' }),
      ['efa', 'neuron'],
    ],
    [
      'a release in a later stack',
      (stack, cluster) => release('gpu-operator')(newStack({}, 'apps', App.of(stack)), cluster),
      ['efa', 'neuron'],
    ],
    [
      'the GPU operator with its plugin turned off',
      (stack, cluster) =>
        new eks.HelmRelease(stack, 'Mine', {
          cluster,
          chart: { name: 'gpu-operator', repository },
          values: { devicePlugin: { enabled: false } },
        }),
      ['efa', 'neuron', 'nvidia'],
    ],
    ['only a chart of a like name', release('gpu-operator-dashboards'), ['efa', 'neuron', 'nvidia']],
    [
      'a plugin in another cluster',
      (stack) => {
        const other = clusterIn(stack, { name: 'other' }, 'Other');
        nodesIn(stack, other, {}, 'OtherNodes');
        release('gpu-operator')(stack, other);
      },
      ['efa', 'neuron', 'nvidia'],
    ],
  ])('with %s', (_what, declare, plugins) => {
    const { stack, cluster } = workingCluster();
    Object.entries({ GPU, NEURON, EFA }).forEach(([id, props]) => nodesIn(stack, cluster, props, id));
    declare(stack, cluster);
    expect(pluginsIn(stack)).toEqual(plugins);
  });

  it('has no release of ours once none is left', () => {
    const { stack, cluster } = workingCluster();
    release('nvidia-device-plugin')(stack, cluster);
    nodesIn(stack, cluster, GPU, 'Gpu');
    expect(all(synth(stack), 'helm_release').map(({ name }) => name)).toEqual(['mine']);
  });
});

it('gives each stack a release and objects of its own', () => {
  const { stack, cluster } = workingCluster();
  const later = newStack({}, 'later', App.of(stack));
  nodesIn(stack, cluster, GPU, 'Gpu');
  nodesIn(later, cluster, { instanceTypes: ['g5.xlarge'] }, 'Gpu');
  const [first, second] = [stack, later].map((each) => one(synth(each), 'helm_release', 'DevicePlugins'));
  const daemonSetOf = ({ values }: any) => (load(values[0]) as any).objects[0].metadata.name;
  expect(first.name).not.toBe(second.name);
  expect(daemonSetOf(first)).not.toBe(daemonSetOf(second));
});

it("comes before users' releases, and after a late group that it names", () => {
  const { stack, cluster } = workingCluster();
  const chart = { name: 'web', repository: 'https://charts.example.com' };
  const first = new eks.HelmRelease(stack, 'First', { cluster, chart });
  new eks.HelmRelease(stack, 'Training', { cluster, chart });
  nodesIn(stack, cluster, { ...GPU, dependsOn: [first] }, 'Gpu');
  nodesIn(stack, cluster, { ...GPU, os: bottlerocket() }, 'Rocket');
  const json = synth(stack);
  const plugins = one(json, 'helm_release', 'DevicePlugins').address;
  expect(dependenciesOf(json, plugins)).toContain(one(json, 'aws_eks_node_group', 'Gpu').address);
  expect(dependenciesOf(json, one(json, 'helm_release', 'Training').address)).toContain(plugins);
});

describe('warns', () => {
  it('of a group that no label tells apart', () => {
    const { stack, group } = fleet();
    group('selfManaged', GPU, 'Linux');
    group('selfManaged', { ...GPU, os: bottlerocket() }, 'Rocket');
    expect(warningsIn(stack)).toEqual([expect.stringMatching(/NVIDIA .* also run on prod\/Rocket.* label of its own/)]);
  });

  it.each([
    ['cn-north-1', GPU, /Nodes in cn-north-1 may not reach nvcr.io .* chart nvidia-device-plugin/],
    ['us-isob-east-1', NEURON, /may not reach public.ecr.aws/],
    ['eusc-de-east-1', EFA, /may not reach EKS's registry/],
    ['cn-north-1', EFA, undefined],
    ['us-gov-west-1', GPU, undefined],
  ])('in %s only of an image that may be out of reach', (region, props, warning) => {
    const { stack, cluster } = workingCluster({}, { region });
    nodesIn(stack, cluster, props, 'Special');
    expect(warningsIn(stack)).toEqual(warning ? [expect.stringMatching(warning)] : []);
  });

  it('of a public image in a closed network', () => {
    const stack = newStack();
    const { privateSubnetIds: subnetIds } = new eks.Network(stack, 'Network', { natGateways: 'none' });
    const cluster = clusterIn(stack, { subnetIds });
    nodesIn(stack, cluster, { ...EFA, instanceTypes: ['p5.48xlarge'], subnetIds: [subnetIds[0]] });
    expect(warningsIn(stack)).toEqual([expect.stringMatching(/subnets have no way to nvcr.io/)]);
  });
});
