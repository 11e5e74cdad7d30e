// Programs that work on AWS, though they look like mistakes. Each synthesizes with no warning.
import { DataAwsSsmParameter } from '@cdktf/provider-aws/lib/data-aws-ssm-parameter';
import { AwsProvider } from '@cdktf/provider-aws/lib/provider';
import type { TerraformStack } from 'cdktf';
import * as eks from 'cdktf-eks';
import { clusterIn, nodesIn, workingCluster } from '../support/clusters';
import { newStack, warningsOf } from '../support/stack';

const TWO = { instanceTypes: ['m6i.large'], minSize: 2, maxSize: 2 };

it("takes the EBS driver's sidecars at their own requests", () => {
  const stack = newStack();
  const cluster = clusterIn(stack);
  nodesIn(stack, cluster, TWO);
  const small = { resources: { requests: { cpu: '10m' } } };
  const sidecars = { attacher: small, provisioner: small, resizer: small, snapshotter: small, livenessProbe: small };
  const configuration = { controller: { resources: { requests: { cpu: '400m' } } }, sidecars };
  new eks.Addon(stack, 'Ebs', { cluster, name: 'aws-ebs-csi-driver', configuration });
  expect(warningsOf(stack)).toEqual([]);
});

it('takes one name in two accounts that only an override tells apart', () => {
  const stack = newStack();
  const provider = new AwsProvider(stack, 'Other', { alias: 'other', region: 'eu-west-1' });
  provider.addOverride('profile', 'other');
  clusterIn(stack, { name: 'main' });
  clusterIn(stack, { name: 'main', provider }, 'Second');
  expect(warningsOf(stack)).toEqual([]);
});

describe('takes 110 pods on a type with addresses for 29', () => {
  const dense = { ...TWO, kubelet: { maxPods: 110 } };
  const parked = { key: 'io.cilium/aws-node-enabled', operator: 'In', values: ['true'] };
  const terms = { nodeSelectorTerms: [{ matchExpressions: [parked] }] };

  it.each<[string, (stack: TerraformStack) => Record<string, unknown>]>([
    [
      'prefixes that another resource turns on',
      (stack) => ({
        env: { ENABLE_PREFIX_DELEGATION: new DataAwsSsmParameter(stack, 'On', { name: 'on' }).insecureValue },
      }),
    ],
    ['prefixes in another letter case', () => ({ env: { ENABLE_PREFIX_DELEGATION: 'True' } })],
    [
      'a VPC CNI that is kept off the nodes',
      () => ({ affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: terms } } }),
    ],
  ])('with %s', (_name, configurationOf) => {
    const stack = newStack();
    nodesIn(stack, clusterIn(stack, { coreAddons: { vpcCni: { configuration: configurationOf(stack) } } }), dense);
    expect(warningsOf(stack)).toEqual([]);
  });

  it('where podsPerCore is the lower limit', () => {
    const { stack, cluster } = workingCluster();
    const limit = { podsPerCore: 10 };
    const os = eks.OperatingSystem.amazonLinux2023({ nodeConfig: { kubelet: { config: limit } } });
    nodesIn(stack, cluster, { ...dense, os }, 'Dense');
    const karpenter = new eks.Karpenter(stack, 'Karpenter', { cluster });
    const pool = { karpenter, instanceTypes: ['m6i.large'], kubelet: dense.kubelet };
    new eks.KarpenterNodePool(stack, 'Pool', { ...pool, nodeClassSpec: { kubelet: limit } });
    expect(warningsOf(stack)).toEqual([]);
  });
});

it('takes a pool that keeps to Nitro by its label, with prefixes', () => {
  const { stack, cluster } = workingCluster({ coreAddons: { vpcCni: { prefixDelegation: true } } });
  const karpenter = new eks.Karpenter(stack, 'Karpenter', { cluster });
  const requirements = [
    { key: 'karpenter.k8s.aws/instance-hypervisor', operator: 'In', values: ['nitro'] },
    { key: 'karpenter.k8s.aws/instance-generation', operator: 'Gt', values: ['2'] },
  ];
  new eks.KarpenterNodePool(stack, 'Pool', { karpenter, requirements });
  expect(warningsOf(stack)).toEqual([]);
});

it("takes Bottlerocket's switch for static pods", () => {
  const { stack, cluster } = workingCluster();
  const os = eks.OperatingSystem.bottlerocket({ settings: { kubernetes: { 'static-pods-enabled': false } } });
  nodesIn(stack, cluster, { os }, 'Rocket');
  expect(warningsOf(stack)).toEqual([]);
});

it("takes Argo CD's names of notifiers", () => {
  const { stack, cluster } = workingCluster();
  const chart = { name: 'argo-cd', repository: 'https://argoproj.github.io/argo-helm', version: '9.1.0' };
  const values = { notifications: { notifiers: { 'service.slack': 'token: $slack-token' } } };
  new eks.HelmRelease(stack, 'Argo', { cluster, chart, values });
  expect(warningsOf(stack)).toEqual([]);
});
