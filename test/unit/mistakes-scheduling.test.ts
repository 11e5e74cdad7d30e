// Values under which an upgrade would wait for ever. test/e2e/scheduling.test.ts shows that with a real scheduler.
import { ClusterAutoscaler, LoadBalancerController, NodeTerminationHandler } from 'cdktf-eks';
import { strategyFor } from '../../lib/kubernetes/rollout';
import { workingCluster } from '../support/clusters';
import { all, synth } from '../support/stack';

const rules = [{ topologyKey: 'kubernetes.io/hostname', labelSelector: {} }];
const apart = { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: rules } } };

describe.each([
  ['the autoscaler', ClusterAutoscaler, 'updateStrategy'],
  ['the load balancer controller', LoadBalancerController, 'updateStrategy'],
  ['the termination handler', NodeTerminationHandler, 'strategy'],
])('%s', (_, type, key) => {
  function stopsFirst(values: Record<string, unknown>): boolean {
    const { stack, cluster } = workingCluster();
    new type(stack, 'Subject', { cluster, values });
    return JSON.stringify(all(synth(stack), 'helm_release')).includes('maxSurge');
  }

  it('stops a pod before it starts another, if they cannot share a node', () => {
    expect([stopsFirst(apart), stopsFirst({})]).toEqual([true, false]);
  });

  it('adds no rolling update to Recreate, which Kubernetes would refuse', () => {
    expect(stopsFirst({ ...apart, [key]: { type: 'Recreate' } })).toBe(false);
  });
});

it.each([
  ['bounds of their own', { hostNetwork: true }, { rollingUpdate: { maxUnavailable: 0 } }],
  ["the pods' network", { hostNetwork: false }, undefined],
  [
    'an empty rule',
    { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [] } } },
    undefined,
  ],
])('leaves the strategy to users who state %s', (_, values, stated) => {
  expect(strategyFor(values, stated)).toBeUndefined();
});
