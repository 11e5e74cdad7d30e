// The props that keep a running cluster's add-ons, logs and profiles as they are.
import { Addon, Cluster, type ClusterProps, ManagedNodeGroup, OperatingSystem, WorkloadIdentity } from 'cdktf-eks';
import { roleArn } from '../support/running-cluster';
import { SUBNET_IDS, all, newStack, one, synth, warningsOf } from '../support/stack';

function stackWith(props: Partial<ClusterProps> = {}) {
  const stack = newStack();
  const cluster = new Cluster(stack, 'Cluster', { version: '1.36', subnetIds: SUBNET_IDS, ...props });
  const group = { cluster, instanceTypes: ['m7i.large'], minSize: 2, maxSize: 3 };
  new ManagedNodeGroup(stack, 'Nodes', group);
  return { stack, cluster, group };
}

test("without a role of its own, the CNI's policy goes to the nodes", () => {
  const json = synth(stackWith({ cniHasOwnRole: false }).stack);
  const attachments = all(json, 'aws_iam_role_policy_attachment').filter((each) => /CNI/.test(each.policy_arn));
  expect(attachments.map(({ address }) => address)).toEqual([expect.stringContaining('NodeRole_')]);
  expect(all(json, 'aws_eks_pod_identity_association')).toEqual([]);
});

test('a log group that is no longer ours is forgotten, not deleted', () => {
  const { address } = one(synth(stackWith().stack), 'aws_cloudwatch_log_group');
  const json = synth(stackWith({ createLogGroup: false }).stack);
  expect(json.removed).toEqual([{ from: address, lifecycle: { destroy: false } }]);
});

test("nodes follow a configuration's text, and what it lacks is told", () => {
  const templateOf = (vpcCni: object) => one(synth(stackWith({ coreAddons: { vpcCni } }).stack), 'aws_launch_template');
  const configurationText = 'env:\n  ENABLE_PREFIX_DELEGATION: "true"\n';
  expect(templateOf({ configurationText })).toEqual(templateOf({ prefixDelegation: true }));

  const { stack, group } = stackWith({ coreAddons: { vpcCni: { configurationText: '' } } });
  new ManagedNodeGroup(stack, 'Windows', { ...group, os: OperatingSystem.windows() });
  expect(warningsOf(stack).join()).toContain('configurationText lacks enableWindowsIpam');
});

test.each<[Partial<ClusterProps>, RegExp]>([
  [{ coreAddons: { coreDns: { configurationText: '', replicas: 3 } } }, /sent as it is, so replicas/],
  [{ coreAddons: { coreDns: { configurationText: '[1' } } }, /configurationText must be one map/],
  [{ cniHasOwnRole: false, coreAddons: { vpcCni: { identity: 'irsa' } } }, /cniHasOwnRole \(false\).*identity/],
  [{ createLogGroup: false, logRetentionDays: 7 }, /logRetentionDays has no effect/],
])('%j is refused', (props, message) => {
  expect(() => stackWith(props)).toThrow(message);
});

test('a service account whose association the add-on holds gets no second one', () => {
  const { stack, cluster } = stackWith();
  const serviceAccountName = 'efs-csi-controller-sa';
  const podIdentityRoles = { [serviceAccountName]: roleArn('efs') };
  new Addon(stack, 'Efs', { cluster, name: 'aws-efs-csi-driver', podIdentityRoles });
  expect(all(synth(stack), 'aws_eks_pod_identity_association')).toMatchObject([{ service_account: 'aws-node' }]);
  expect(() => new WorkloadIdentity(stack, 'Again', { cluster, namespace: 'kube-system', serviceAccountName })).toThrow(
    /already has the role of prod\/Efs/,
  );
});
