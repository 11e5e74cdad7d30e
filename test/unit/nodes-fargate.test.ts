import { FargateProfile } from 'cdktf-eks';
import { fleet } from '../support/nodes';
import { all, dependenciesOf, one, synth } from '../support/stack';

/** A cluster with a profile for each id and namespace. */
function withProfiles(namespaces: Record<string, string>, props: object = {}) {
  const { stack, cluster, group } = fleet();
  for (const [id, namespace] of Object.entries(namespaces)) {
    new FargateProfile(stack, id, { cluster, selectors: [{ namespace }], ...props });
  }
  return { stack, group };
}

const coreDnsProfiles = (json: any) =>
  all(json, 'aws_eks_fargate_profile').filter(({ address }) => /CoreDns/.test(address));

describe("CoreDNS's profile", () => {
  it('comes after its role can pull images, and before CoreDNS', () => {
    const json = synth(withProfiles({ Jobs: 'jobs' }).stack);
    const [{ address }] = coreDnsProfiles(json);
    expect(dependenciesOf(json, address)).toContain(one(json, 'aws_iam_role_policy_attachment', 'FargateRole').address);
    expect(dependenciesOf(json, one(json, 'aws_eks_addon', 'CoreDns').address)).toContain(address);
  });

  it('stays as it is while other profiles come, go and change places', () => {
    const stages: Record<string, string>[] = [{ M: 'm' }, { M: 'm', A: 'a' }, { A: 'a', M: 'm' }, { Z: 'z' }];
    const [first, ...later] = stages.map((namespaces) => {
      const [{ '//': _comment, ...profile }] = coreDnsProfiles(synth(withProfiles(namespaces).stack));
      return profile;
    });
    expect(later).toEqual([first, first, first]);
  });

  it.each(['kube-system', 'kube-*', '*'])('is left out when a profile selects the namespace %s', (namespace) => {
    const json = synth(withProfiles({ Jobs: 'jobs', System: namespace }).stack);
    expect(coreDnsProfiles(json)).toEqual([]);
    expect(one(json, 'aws_eks_addon', 'CoreDns').configuration_values).toBe('{"computeType":"Fargate"}');
  });

  it("is made when a selector's labels pass CoreDNS over", () => {
    const selectors = [{ namespace: 'kube-system', labels: { app: 'other' } }];
    expect(coreDnsProfiles(synth(withProfiles({ System: '' }, { selectors }).stack))).toHaveLength(1);
  });

  it.each([
    ['Linux nodes', {}, 0],
    ['a group that starts empty', { minSize: 0 }, 1],
    ['tainted nodes', { taints: [{ key: 'gpu', effect: 'NoSchedule' }] }, 1],
  ])('beside %s', (_nodes, props, count) => {
    const { stack, group } = withProfiles({ Jobs: 'jobs' });
    group('managed', props);
    expect(coreDnsProfiles(synth(stack))).toHaveLength(count);
  });

  it('uses a role made elsewhere, and then none is made', () => {
    const role = { arn: 'arn:aws:iam::123456789012:role/pods', name: 'pods' };
    const json = synth(withProfiles({ Jobs: 'jobs' }, { role }).stack);
    expect(coreDnsProfiles(json)).toMatchObject([{ pod_execution_role_arn: role.arn }]);
    expect(Object.keys(json.resource.aws_iam_role).join()).not.toContain('Fargate');
  });
});

it.each([
  [[], 'selectors has 0 items'],
  [[{ namespace: 'Jobs' }], 'selectors[0].namespace ("Jobs") must be a namespace'],
])('a profile is refused selectors that EKS would refuse (%#)', (selectors, message) => {
  expect(() => withProfiles({ Jobs: '' }, { selectors })).toThrow(message);
});
