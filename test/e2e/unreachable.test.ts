import { AccessEntry, Cluster, type ClusterProps, ManagedNodeGroup } from 'cdktf-eks';
import { roleNamed } from '../support/clusters';
import { configMap, releaseOf } from '../support/releases';
import { type Sandbox, scenario, summary } from '../support/sandbox';
import { newStack, SUBNET_IDS } from '../support/stack';
import { enginesFor } from '../support/sweeps';

const REMEDY = 'Restore-access-to-Kubernetes';
const UNREACHABLE = new RegExp(`${REMEDY}.*Kubernetes cluster unreachable`);
const FORBIDDEN = new RegExp(`${REMEDY}.*role/stranger" cannot get resource "secrets"`);

function program(props: Partial<ClusterProps> = {}, releases = ['App']) {
  const stack = newStack();
  const cluster = new Cluster(stack, 'Cluster', { name: 'prod', version: '1.34', subnetIds: SUBNET_IDS, ...props });
  new ManagedNodeGroup(stack, 'General', { cluster, instanceTypes: ['m7g.large'], minSize: 1, maxSize: 2 });
  releases.forEach((id) => releaseOf(stack, id, cluster, [configMap(id.toLowerCase())]));
  return stack;
}

const addressOf = ({ state }: Pick<Sandbox, 'state'>, type: string) => state.one(type).address;

for (const engine of enginesFor('terraform')) {
  const providers = engine === 'terraform' ? 'providers' : 'newer-providers';
  scenario(
    `${engine} fails while it cannot read its releases, and only then`,
    { engine, providers },
    async (sandbox) => {
      const only = (command: string, address: string, stack?: object) =>
        sandbox.print([command, '-auto-approve', `-target=${address}`], stack);

      // A first apply that stops before anyone has access.
      const cluster = (await sandbox.plan(program())).find(({ type }) => type === 'aws_eks_cluster')!.address;
      await only('apply', cluster);
      await sandbox.print(['plan', '-refresh-only']);
      await sandbox.apply();
      expect(await sandbox.plan()).toEqual([]);
      const release = addressOf(sandbox, 'helm_release');

      const kubernetes = sandbox.kubernetes('prod');
      kubernetes.isReachable = false;
      await expect(sandbox.apply()).rejects.toThrow(UNREACHABLE);
      await expect(sandbox.destroy()).rejects.toThrow(UNREACHABLE);
      await expect(sandbox.print(['apply', '-refresh-only', '-auto-approve'])).rejects.toThrow(REMEDY);
      await expect(only('apply', release)).rejects.toThrow(REMEDY);
      const edited = { publicAccessCidrs: ['203.0.113.0/24'] };
      await expect(sandbox.plan(program(edited))).rejects.toThrow(UNREACHABLE);
      await only('apply', cluster);
      kubernetes.isReachable = true;
      expect(await sandbox.plan()).toEqual([]);

      sandbox.aws.caller = 'stranger';
      const admitted = program({ ...edited, admins: [roleNamed('stranger').arn] });
      await expect(sandbox.apply(admitted)).rejects.toThrow(FORBIDDEN);
      sandbox.aws.caller = 'deployer';

      // A destroy that stops once access is gone.
      await only('destroy', addressOf(sandbox, 'aws_eks_access_entry'), program(edited));
      await expect(kubernetes.get('configmap', 'app', 'default')).rejects.toThrow('NotFound');
      await sandbox.print(['plan', '-destroy']);
      await sandbox.apply();

      // The cluster is deleted behind Terraform's back.
      await sandbox.aws.eks('DeleteNodegroup', {
        clusterName: 'prod',
        nodegroupName: sandbox.state.one('aws_eks_node_group').node_group_name,
      });
      // The mock answers a deletion with "not found".
      await expect(sandbox.aws.eks('DeleteCluster', { name: 'prod' })).rejects.toThrow('No cluster');
      await sandbox.print(['plan', '-refresh-only']);
      await sandbox.print(['plan', '-destroy']);
      await only('apply', cluster);
      expect(summary(await sandbox.plan())).toContain('create helm_release');
    },
  );
}

scenario('another stack grants itself access and installs in one apply, and is then checked', {}, async (sandbox) => {
  await sandbox.apply(program({}, []));
  const kubernetes = sandbox.kubernetes('prod');
  kubernetes.isReachable = false;
  expect(await sandbox.plan()).toEqual([]);
  kubernetes.isReachable = true;

  const stack = newStack({}, 'apps');
  const cluster = Cluster.fromName(stack, 'Cluster', { name: 'prod', version: '1.34' });
  new AccessEntry(stack, 'Own', { cluster, principalArn: roleNamed('stranger').arn, access: 'admin' });
  releaseOf(stack, 'App', cluster, [configMap('app')]);
  const apps = sandbox.newDeployment();
  sandbox.aws.caller = 'stranger';
  await apps.apply(stack);

  const release = addressOf(apps, 'helm_release');
  await apps.print(['state rm', release]);
  await apps.print(['import', release, 'default/app']);
  expect(apps.state.one('helm_release').status).toBe('deployed');

  kubernetes.isReachable = false;
  await expect(apps.plan()).rejects.toThrow(UNREACHABLE);
});
