import type { TerraformStack } from 'cdktf';
import * as eks from 'cdktf-eks';
import { clusterIn, nodesIn, roleNamed, workingCluster } from '../support/clusters';
import { synth } from '../support/stack';

type Use = (stack: TerraformStack, cluster: eks.ICluster, role: eks.IRole) => unknown;

const USES: [prop: string, service: string, Use][] = [
  [
    'nodeRole',
    'EC2',
    (stack, cluster, nodeRole) => new eks.KarpenterControllerRole(stack, 'It', { cluster, nodeRole }),
  ],
  [
    'role',
    'EventBridge Scheduler',
    (stack, cluster, role) =>
      new eks.Turndown(stack, 'It', {
        targets: [nodesIn(stack, cluster, {}, 'Days')],
        timeZone: 'Europe/Berlin',
        uptime: [{ days: ['Mon'], from: '07:00', to: '19:00' }],
        role,
      }),
  ],
  [
    'hybridNodes.role',
    'Systems Manager or IAM Roles Anywhere',
    (stack, _cluster, role) =>
      clusterIn(stack, { name: 'edge', hybridNodes: { nodeCidrs: ['10.80.0.0/16'], role } }, 'It'),
  ],
];

describe.each(USES)('%s, which %s must assume,', (prop, service, use) => {
  it('refuses a role that trusts only pods', () => {
    const { stack, cluster } = workingCluster();
    const { role } = new eks.WorkloadIdentity(stack, 'App', { cluster, namespace: 'team', serviceAccountName: 'app' });
    use(stack, cluster, role);
    expect(() => synth(stack)).toThrow(`${prop} (prod/App/Identity/Role) trusts only pods, so ${service} could not`);
  });

  it('takes a role whose trust is not known', () => {
    const { stack, cluster } = workingCluster();
    use(stack, cluster, roleNamed('mine'));
    expect(JSON.stringify(synth(stack))).toContain('role/mine');
  });
});
