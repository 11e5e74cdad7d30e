// Edits of releases and controllers that would lose something, and releases that an apply left half done.
import { Cluster, ClusterAutoscaler, Karpenter, LoadBalancerController, ManagedNodeGroup } from 'cdktf-eks';
import type { HelmReleaseProps, LoadBalancerControllerProps } from 'cdktf-eks';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import type { KubernetesApi } from '../support/e2e/kubernetes';
import { configMap, releaseOf } from '../support/releases';
import { output } from '../support/run';
import { chartPath, deletions, expectOrder, expectRefusal, scenario } from '../support/sandbox';
import { newStack, SUBNET_IDS } from '../support/stack';
import { enginesFor } from '../support/sweeps';
import { program } from '../support/tools';

const WARNING = /helm\s+rollback\s+NAME/;
const BINDINGS = 'targetgroupbindings.elbv2.k8s.aws';

const folder = mkdtempSync(join(tmpdir(), 'cdktf-eks-chart-'));
afterAll(() => rmSync(folder, { recursive: true }));

function newCluster() {
  const stack = newStack();
  const cluster = new Cluster(stack, 'Cluster', { name: 'prod', version: '1.34', subnetIds: SUBNET_IDS });
  new ManagedNodeGroup(stack, 'General', { cluster, instanceTypes: ['m7g.large'], minSize: 2, maxSize: 4 });
  return { stack, cluster };
}

/** Leaves Helm's record of a revision as an apply does that is killed while it waits. */
async function setPending(kubernetes: KubernetesApi, name: string, revision: number): Promise<void> {
  const path = `/api/v1/namespaces/default/secrets/sh.helm.release.v1.${name}.v${revision}`;
  const secret = await kubernetes.request('GET', path);
  const release = JSON.parse(gunzipSync(Buffer.from(atob(secret.data.release), 'base64')).toString());
  release.info.status = secret.metadata.labels.status = 'pending-upgrade';
  secret.data.release = btoa(gzipSync(JSON.stringify(release)).toString('base64'));
  await kubernetes.request('PUT', path, secret);
}

for (const engine of enginesFor('terraform')) {
  scenario(`${engine} refuses to move a release, and tells how to free a pending one`, { engine }, async (sandbox) => {
    const app = (text: string, props: Partial<HelmReleaseProps> = {}) => {
      const { stack, cluster } = newCluster();
      const { release } = releaseOf(stack, 'App', cluster, [configMap('app', { text })], props);
      // Long past when Helm starts, so this fails once a provider holds Helm to its own deadlines.
      release.addOverride('timeouts', { create: '1ns', update: '1ns', delete: '1ns' });
      return stack;
    };
    expect(await sandbox.print(['apply', '-auto-approve'], app('first'))).not.toMatch(WARNING);
    const kubernetes = sandbox.kubernetes('prod');
    const { address } = sandbox.state.one('helm_release');
    const moved = app('first', { name: 'web', namespace: 'web' });
    const refusals = ['name cannot change from "app" to "web"', 'namespace cannot change from "default" to "web"'];
    await expectRefusal(sandbox, moved, ...refusals, `-replace=${address}`);

    expect(await sandbox.print(['apply', '-auto-approve'], app('second'))).not.toMatch(WARNING);
    await setPending(kubernetes, 'app', 2);
    expect(await sandbox.print(['plan', '-out=plan'], app('third'))).toMatch(WARNING);
    await expect(sandbox.applyPlan()).rejects.toThrow('another operation');
    const env = { KUBECONFIG: await kubernetes.kubeconfig(), HOME: folder };
    await output(program('helm'), ['rollback', 'app', '--namespace', 'default'], { env });
    await sandbox.apply();
    expect((await kubernetes.get('configmap', 'app', 'default')).data).toEqual({ text: 'third' });

    expect(await sandbox.print(['apply', '-auto-approve', `-replace=${address}`], moved)).not.toMatch(WARNING);
    expect((await kubernetes.get('configmap', 'app', 'web')).data).toEqual({ text: 'first' });
  });
}

/** The controller's chart with one more CRD, whose schema names the version. */
function chartOf(version: string, kinds: string[]): LoadBalancerControllerProps['chart'] {
  const path = join(folder, version);
  cpSync(chartPath('aws-load-balancer-controller'), path, { recursive: true });
  for (const kind of kinds) {
    const plural = `${kind.toLowerCase()}s`;
    const schema = { openAPIV3Schema: { type: 'object', description: version } };
    const versions = [{ name: 'v1', served: true, storage: true, schema }];
    const spec = { group: 'example.com', scope: 'Namespaced', names: { kind, plural }, versions };
    const head = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' };
    const definition = { ...head, metadata: { name: `${plural}.example.com` }, spec };
    writeFileSync(join(path, 'crds', `${plural}.yaml`), JSON.stringify(definition));
  }
  return { path };
}

scenario('controllers get their CRDs first, and no edit deletes one', {}, async (sandbox) => {
  const stackWith = (balancer?: Partial<LoadBalancerControllerProps>, version = '1.13.1', namespace?: string) => {
    const { stack, cluster } = newCluster();
    new Karpenter(stack, 'Karpenter', { cluster, version, namespace, interruptionHandling: false });
    new ClusterAutoscaler(stack, 'Autoscaler', { cluster, namespace });
    if (balancer) new LoadBalancerController(stack, 'Balancer', { cluster, ...balancer });
    return stack;
  };
  await sandbox.apply(stackWith(undefined, '1.12.0'));
  const kubernetes = sandbox.kubernetes('prod');
  const versionOf = async (plural: string) =>
    (await kubernetes.get('crd', `${plural}.example.com`)).spec.versions[0].schema.openAPIV3Schema.description;
  const uids = async () => (await kubernetes.get('crd')).map(({ metadata }: any) => metadata.uid);

  // As Helm leaves those of a chart's crds/ folder: they belong to no release.
  await kubernetes.kubectl(['create', '-f', join(chartOf('1', ['Rule'])!.path!, 'crds/rules.yaml')]);
  await sandbox.apply(stackWith({ chart: chartOf('2', ['Rule']) }));
  expect(await versionOf('rules')).toBe('2');
  await kubernetes.request('POST', '/apis/example.com/v1/namespaces/default/rules', {
    apiVersion: 'example.com/v1',
    kind: 'Rule',
    metadata: { name: 'mine' },
  });

  const chart = chartOf('3', ['Rule', 'Route']);
  const steps = await sandbox.apply(stackWith({ chart }, '1.13.0'));
  expectOrder(steps, /update helm_release.Balancer_Crds/, /update helm_release.Balancer_Release/);
  expect([await versionOf('rules'), await versionOf('routes')]).toEqual(['3', '3']);
  expect(await sandbox.plan()).toEqual([]);
  const before = await uids();

  await expectRefusal(sandbox, stackWith({ chart }, '1.11.0'), 'version cannot go back from "1.13.0" to "1.11.0"');
  const record = sandbox.state.one('terraform_data', 'Karpenter_Version').address;
  await sandbox.print(['plan', `-replace=${record}`]);
  await expectRefusal(
    sandbox,
    stackWith({ chart, namespace: 'lb' }),
    'namespace cannot change from "kube-system" to "lb"',
  );

  const removed = deletions(await sandbox.apply(stackWith(undefined, '1.13.0', 'scaling')));
  expect(removed.join()).not.toContain('Karpenter_Crds');
  expect(await kubernetes.get('deployment', undefined, 'scaling')).toHaveLength(2);
  expect(await uids()).toEqual(before);
  await kubernetes.get('crd', BINDINGS);
  await kubernetes.get('rules.example.com', 'mine', 'default');
});
