// Nodes that are too few or too small for the pods that we install, and beside them tight ones that are enough.
import { TerraformVariable } from 'cdktf';
import * as eks from 'cdktf-eks';
import { fleet } from '../support/nodes';
import { synth } from '../support/stack';

type Fleet = ReturnType<typeof fleet>;
type Part = (fleet: Fleet) => unknown;

const nodes =
  (type: string, size: number, more: object = {}, id = 'System'): Part =>
  ({ group }) =>
    group('managed', { instanceTypes: [type], minSize: size, maxSize: Math.max(size, 1), ...more }, id);
const part =
  (type: any, more: object = {}): Part =>
  ({ stack, cluster }) =>
    new type(stack, type.name, { cluster, ...more });
const karpenter = (requests?: object, more: object = {}) =>
  part(eks.Karpenter, { values: { controller: { resources: { requests } } }, ...more });
const balancer = (values: object = {}) => part(eks.LoadBalancerController, { values });
const autoscaler = part(eks.ClusterAutoscaler);
const ebs = part(eks.Addon, { name: 'aws-ebs-csi-driver' });
const dedicated = { taints: [{ key: 'dedicated', effect: 'NoSchedule' }] };

function synthOf(parts: Part[], cluster: object = {}) {
  const given = fleet(cluster);
  parts.forEach((each) => each(given));
  return synth(given.stack);
}

it.each<[string, Part[], RegExp, object?]>([
  [
    'one t3.micro, whose four pods are three DaemonSets and one more',
    [nodes('t3.micro', 1)],
    /coredns needs room for 2 pods, and would find 1 pod on prod\/System \(1 of t3.micro\).*3 DaemonSets.*minSize/,
  ],
  [
    'pods that fit alone, but not together',
    [nodes('t3.micro', 3), balancer()],
    /aws-load-balancer-controller, coredns need room for 4 pods, and would find 3/,
  ],
  ["an add-on's DaemonSet that takes the last pod", [nodes('t3.micro', 4), ebs], /would find 0 pods.*4 DaemonSets/],
  ['a low maxPods', [nodes('m7i.large', 1, { kubelet: { maxPods: 4 } })], /room for 2 pods/],
  [
    'too little memory, though prefixes give pods',
    [nodes('t3.micro', 2), karpenter(), autoscaler],
    /need room for \d+ MiB of memory/,
    { coreAddons: { vpcCni: { prefixDelegation: true } } },
  ],
  [
    'a pod that is larger than any node, however many',
    [nodes('m7i.large', 10), karpenter({ cpu: 2 })],
    /karpenter needs room for 2 pods with 2000m of CPU.*would find it for 0/,
  ],
  [
    "the user's reservation",
    [nodes('m7i.large', 1, { kubelet: { kubeReserved: { cpu: '1800m' } } })],
    /coredns needs room for 200m of CPU, and would find 75m/,
  ],
  ['many replicas', [nodes('t3.small', 2)], /room for 20 pods/, { coreAddons: { coreDns: { replicas: 20 } } }],
  [
    'large nodes that are tainted, or start empty',
    [nodes('t3.micro', 1), nodes('m7i.large', 3, dedicated, 'Own'), nodes('m7i.large', 0, {}, 'Empty')],
    /would find 1 pod on prod\/System \(1 of t3.micro\),/,
  ],
  [
    'an autoscaler that has no room to start',
    [nodes('t3.micro', 1, { maxSize: 10 }), autoscaler],
    /cluster-autoscaler, coredns need room for 2 pods/,
  ],
  [
    'a limit that stands for the request',
    [nodes('t3.small', 2), part(eks.NodeTerminationHandler, { values: { resources: { limits: { memory: '4Gi' } } } })],
    /aws-node-termination-handler.* MiB of memory/,
  ],
])('refuses %s', (...[, parts, message, cluster]) => {
  expect(() => synthOf(parts, cluster)).toThrow(message);
  expect(() => synthOf(parts.toReversed(), cluster)).toThrow(message);
});

const variableSize: Part = (given) =>
  nodes('t3.micro', 1, { minSize: new TerraformVariable(given.stack, 'size', {}).numberValue, maxSize: 9 })(given);
const variableRequest: Part = (given) =>
  karpenter({ cpu: new TerraformVariable(given.stack, 'cpu', {}).stringValue })(given);
const rawPods = { os: eks.OperatingSystem.bottlerocket({ settings: { kubernetes: { 'max-pods': 10 } } }) };

it.each<[string, Part[], object?]>([
  ['two t3.micro for CoreDNS alone', [nodes('t3.micro', 2)]],
  ['one t3.micro with one CoreDNS', [nodes('t3.micro', 1)], { coreAddons: { coreDns: { replicas: 1 } } }],
  [
    'one t3.micro with one DaemonSet fewer',
    [nodes('t3.micro', 1)],
    { coreAddons: { podIdentityAgent: { enabled: false } } },
  ],
  ['one t3.micro with prefixes', [nodes('t3.micro', 1)], { coreAddons: { vpcCni: { prefixDelegation: true } } }],
  ['a raw setting for more pods', [nodes('t3.micro', 1, rawPods)]],
  ['two groups that are enough together', [nodes('t3.micro', 1), nodes('t3.micro', 1, {}, 'Second')]],
  ['a list with one type that is enough', [nodes('t3.micro', 1, { instanceTypes: ['t3.micro', 't3.medium'] })]],
  ['every controller on two t3.medium', [nodes('t3.medium', 2), karpenter(), autoscaler, balancer(), ebs]],
  ['fewer replicas', [nodes('t3.micro', 3), balancer({ replicaCount: 1 })]],
  [
    'a controller that the autoscaler adds nodes for',
    [nodes('m7i.large', 2, { maxSize: 4 }), autoscaler, karpenter({ memory: '6Gi' })],
  ],
  ['a controller that does not wait', [nodes('t3.small', 2), karpenter({ cpu: 8 }, { wait: false })]],
  [
    'a controller on Fargate',
    [
      nodes('t3.small', 1),
      karpenter({ cpu: 4 }),
      part(eks.FargateProfile, { selectors: [{ namespace: 'kube-system' }] }),
    ],
  ],
  ['a size that is a variable', [variableSize]],
  ['a request that is a variable', [nodes('t3.medium', 2), variableRequest]],
])('accepts %s', (...[, parts, cluster]) => {
  expect(JSON.stringify(synthOf(parts, cluster).resource.aws_eks_addon)).toContain('coredns');
});

it('names maxPods where it is the limit, and larger types where it is not', () => {
  expect(() => synthOf([nodes('m7i.large', 2, { kubelet: { maxPods: 2 } })])).toThrow(/Raise kubelet.maxPods \(2\)/);
  expect(() => synthOf([nodes('t3.micro', 1)])).toThrow(/Choose larger instanceTypes/);
});

it('shows a nodeSelector that no node meets, and offers Fargate only where that would', () => {
  expect(() => synthOf([nodes('m7i.large', 2), balancer({ nodeSelector: { role: 'system' } })])).toThrow(
    /nodeSelector \(.*role=system\), or change the nodeSelector\./,
  );
  expect(() => synthOf([nodes('m7i.large', 2, dedicated)])).toThrow(/or a FargateProfile/);
});
