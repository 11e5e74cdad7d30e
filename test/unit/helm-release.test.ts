import { DataResource, type TerraformStack } from 'cdktf';
import {
  Cluster,
  HelmRelease,
  Karpenter,
  KarpenterNodePool,
  KubernetesObjects,
  ManagedNodeGroup,
  WorkloadIdentity,
} from 'cdktf-eks';
import { load } from 'js-yaml';
import { configMap } from '../support/releases';
import { SUBNET_IDS, all, dependenciesOf, newStack, one, synth } from '../support/stack';

const CHART = { name: 'app', repository: 'https://charts.example.com', version: '1.0.0' };

function given() {
  const stack = newStack();
  const cluster = new Cluster(stack, 'Cluster', { version: '1.36', subnetIds: SUBNET_IDS });
  return {
    stack,
    cluster,
    add: (props: object = {}, id = 'MyApp') => new HelmRelease(stack, id, { cluster, chart: CHART, ...props }),
  };
}

it('sends one document of values, with commas, dots and types intact, and no credential', () => {
  const values = {
    list: 'a,b',
    'dotted.key': '{x}\\',
    strings: ['true', '1.30', '012', 'no', 'null', '1e3'],
    real: [true, 1.5, null],
  };
  const { stack, add } = given();
  add({ values });
  const release = one(synth(stack), 'helm_release');
  expect(release.values.map((text: string) => load(text))).toEqual([values]);
  expect(release.values[0]).toMatch(/'no'|"no"/);
  expect(Object.keys(release).filter((key) => /^set|password/.test(key))).toEqual([]);
  expect(release.name).toBe('my-app');
});

it('holds the version of a chart that states none', () => {
  const { stack, add } = given();
  add({ chart: { ...CHART, version: undefined } }, 'Unpinned');
  add({}, 'Stated');
  const json = synth(stack);
  expect(one(json, 'helm_release', 'Unpinned').lifecycle.ignore_changes).toEqual(['version', 'name', 'namespace']);
  expect(one(json, 'helm_release', 'Stated').lifecycle.ignore_changes).toEqual(['name', 'namespace']);
});

it('copies a local chart into the output, under a path that names no machine', () => {
  const { stack, add } = given();
  add({ chart: { path: 'charts/objects' } });
  expect(one(synth(stack), 'helm_release').chart).toMatch(/^\.\/assets\/[\w/]+$/);
});

it.each<[string, object, RegExp]>([
  ['a chart with no location', { chart: { name: 'app' } }, /chart \("app"\) needs a name and a repository, or a path/],
  ['a path that holds no chart', { chart: { path: 'nowhere' } }, /chart.path \("nowhere"\) is neither/],
  ['a version beside a path', { chart: { path: 'charts/objects', version: '2.0.0' } }, /version would have no effect/],
  ['a name that Helm refuses', { name: 'a'.repeat(54) }, /name .* the limit is 53/],
  ['a CNI that waits for nodes', { providesCni: true, wait: true }, /wait \(true\) would never end/],
])('refuses %s', (_name, props, message) => {
  expect(() => given().add(props)).toThrow(message);
});

it('refuses two releases of one name in one namespace', () => {
  const { add } = given();
  add({ name: 'app' }, 'First');
  add({ name: 'app', namespace: 'other' }, 'Second');
  expect(() => add({ name: 'app' }, 'Third')).toThrow(/"default\/app" is also installed by prod\/First/);
});

it('waits for the identities of its namespace, and for whatever dependsOn names', () => {
  const { stack, cluster, add } = given();
  const own = new DataResource(stack, 'Own', {});
  add({ namespace: 'apps', dependsOn: [own, add({}, 'Base')] });
  new WorkloadIdentity(stack, 'Reader', { cluster, namespace: 'apps', serviceAccountName: 'app' });
  const json = synth(stack);
  const expected = [
    one(json, 'terraform_data', 'Own'),
    one(json, 'helm_release', 'Base'),
    one(json, 'aws_eks_pod_identity_association', 'Reader'),
  ];
  expect([...dependenciesOf(json, one(json, 'helm_release', 'MyApp').address)]).toEqual(
    expect.arrayContaining(expected.map(({ address }) => address)),
  );
});

it('waits for many groups through one edge, so that the output grows linearly', () => {
  const stack = newStack();
  const cluster = Cluster.fromName(stack, 'Cluster', { name: 'prod', version: '1.36' });
  new HelmRelease(stack, 'App', { cluster, chart: CHART });
  for (let index = 0; index < 20; index += 1) {
    new ManagedNodeGroup(stack, `Group${index}`, { cluster, instanceTypes: ['m6i.large'], minSize: 1, maxSize: 1 });
  }
  const json = synth(stack);
  const release = one(json, 'helm_release');
  expect(release.depends_on).toEqual([expect.stringMatching(/^data.helm_template/), expect.stringMatching(/^local/)]);
  expect(
    [...dependenciesOf(json, release.address)].filter((address) => address.startsWith('aws_eks_node_group.')),
  ).toHaveLength(20);
});

describe('after a failure', () => {
  const rolledBack = (stack: TerraformStack) =>
    all(synth(stack), 'helm_release').flatMap(({ name, atomic, replace }) => {
      // One or the other lets the next apply try again.
      expect(replace).toBe(!atomic);
      return atomic ? [name.replace(/^.*-(plain)-.*/, '$1')] : [];
    });

  it('Helm rolls back no release that takes objects over, or holds CRDs, a pool or a class', () => {
    const { stack, cluster, add } = given();
    new ManagedNodeGroup(stack, 'System', { cluster, instanceTypes: ['m7g.large'], minSize: 2, maxSize: 2 });
    add();
    add({ rollBack: false }, 'Stated');
    add({ chart: { ...CHART, name: 'operator-crds' } }, 'Definitions');
    add({}, 'Taking').release.takeOwnership = true;
    new KubernetesObjects(stack, 'Plain', { cluster, objects: [{ ...configMap('a') }] });
    new KubernetesObjects(stack, 'Kept', { cluster, objects: [{ ...configMap('b') }], keep: true });
    new KarpenterNodePool(stack, 'Pool', { karpenter: new Karpenter(stack, 'Karpenter', { cluster }) });
    expect(rolledBack(stack).sort()).toEqual(['karpenter', 'my-app', 'plain']);
  });

  it('a rollback that would delete what was taken over, or that cannot wait, is refused', () => {
    const { stack, add } = given();
    Object.assign(add().release, { takeOwnership: true, atomic: true });
    expect(() => synth(stack)).toThrow('release.atomic (true) would have a failed install delete');
    expect(() => add({ rollBack: true, wait: false }, 'Other')).toThrow('rollBack (true) would have Helm wait');
  });
});
