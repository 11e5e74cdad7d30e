import { Fn, TerraformStack, TerraformVariable } from 'cdktf';
import { Addon, HelmController, HelmRelease, KubernetesObjects, WorkloadIdentity } from 'cdktf-eks';
import { Construct } from 'constructs';
import { load } from 'js-yaml';
import { clusterIn, nodesIn, textVariable, workingCluster } from '../support/clusters';
import { definitionOf } from '../support/definitions';
import { configMap } from '../support/releases';
import { all, dependenciesOf, newStack, one, synth, warningsOf } from '../support/stack';

const chart = { name: 'app', repository: 'https://charts.example.com' };
const MAP = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n';
const SECRET = MAP.replace('ConfigMap', 'Secret');
const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'team' } };
const widget = (name: string) => ({ apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name } });

function declare(props: object): TerraformStack {
  const { stack, cluster } = workingCluster();
  new KubernetesObjects(stack, 'Objects', { cluster, ...props });
  return stack;
}

function objectsOf(props: object, part = 'Objects'): any[] {
  return (
    load(all(synth(declare(props)), 'helm_release').findLast(({ address }) => address.includes(part)).values[0]) as any
  ).objects;
}

describe('YAML as people save it', () => {
  it.each([
    ['CRLF and a BOM', `\ufeff${MAP}`.replaceAll('\n', '\r\n')],
    ['empty documents and comments', `# one\n---\n---\n# two\n--- # three\n${MAP}...\n---\n`],
    ['files that were joined', `# one\n---\n\ufeff${MAP}`],
    ['an indented template literal', `\n    ---\n${MAP.replace(/^(?=.)/gm, '    ')}    ---\n  `],
    ['a template literal that is indented with tabs', `\n${MAP.replace(/^(?=.)/gm, '\t\t')}\t`],
    ['JSON with tabs', JSON.stringify(load(MAP), null, '\t')],
    ['a List in a List', `kind: List\nitems:\n- kind: List\n  items: [${JSON.stringify(load(MAP))}]`],
    ['a list of one kind', 'apiVersion: v1\nkind: ConfigMapList\nitems:\n- metadata: {name: a}'],
    ['what kubectl get prints', `${MAP}  uid: x\n  resourceVersion: "1"\n  creationTimestamp: 2027-01-07T10:00:00Z\n`],
    ['a merge key', 'apiVersion: v1\nkind: ConfigMap\nmetadata: {<<: {name: a}}'],
  ])('reads %s', (_, yaml) => {
    expect(objectsOf({ yaml })).toEqual([load(MAP)]);
  });

  it('takes brackets and quotes that close at the depth of their key', () => {
    const yaml = `---\n${MAP}spec:\n- args: [\n  "a",\n\n"b"\n  ]\n  text: '{\n    "a": 1\n  }'\n  more: |\n    [\n    ]\n`;
    expect(objectsOf({ yaml })[0].spec).toEqual([{ args: ['a', 'b'], text: '{ "a": 1 }', more: '[\n]\n' }]);
  });

  it('types scalars as kubectl does', () => {
    const yaml = `${MAP}spec: [0644, 0o644, 1e3, yes, "yes", 22:22, 2027-01-07, 1.2.3]`;
    expect(objectsOf({ yaml })[0].spec).toEqual([420, 420, 1000, true, 'yes', '22:22', '2027-01-07', '1.2.3']);
  });
});

describe('refuses', () => {
  const laughs = Array.from({ length: 20 }, (_, n) => `l${n + 1}: &l${n + 1} [${`*l${n}, `.repeat(9)}]`).join('\n');

  it.each<[object, string]>([
    [{}, 'objects or yaml is required'],
    [
      { yaml: `${MAP}---\r\n\r\n# note\r\napiVersion: v1\nmetadata: {name: b}` },
      'yaml line 8 is an object with no kind',
    ],
    [{ yaml: 'kind: List\nitems:\n\n- apiVersion: v1\n  kind: Pod' }, 'yaml line 4 is an object with no metadata.name'],
    [
      { yaml: `${MAP}---\n${MAP}  namespace: default` },
      'yaml line 6 declares ConfigMap default/a, as does yaml line 1',
    ],
    [{ yaml: MAP, objects: [configMap('a')] }, 'yaml line 1 declares ConfigMap default/a, as does objects[0]'],
    [{ objects: [namespace, { ...namespace, metadata: { name: 'team', namespace: 'x' } }] }, 'declares Namespace team'],
    [{ objects: [widget('a'), { ...widget('a'), apiVersion: 'example.com/v2' }] }, 'Widget.example.com default/a'],
    [{ objects: [{ metadata: { name: 'a' } }] }, 'objects[0] is an object with no apiVersion and no kind'],
    [{ yaml: `${MAP}a: "open\n${'b: c\n'.repeat(50_000)}` }, 'is not valid YAML'],
    [{ yaml: `${MAP}data:\n  a: {{ .Values.a }}` }, 'yaml line 6 is not valid YAML: a key must be text'],
    [{ objects: [configMap('a', { b: Buffer.from('it’s').toString('latin1') })] }, 'objects[0] holds U+0080'],
    [{ yaml: MAP + MAP }, 'yaml line 5 is not valid YAML: duplicated mapping key'],
    [{ yaml: Buffer.from(`\ufeff${MAP}`, 'utf16le').toString() }, 'Save the file as UTF-8'],
    [{ yaml: 'manifests/team.yaml' }, 'For a file, give its content'],
    [{ yaml: Fn.file('team.yaml') }, 'yaml (a token) must be known at synth'],
    [{ yaml: `${MAP}  labels: {version: 1.10}` }, 'metadata.labels["version"] must be a string. Put it in quotes'],
    [{ yaml: SECRET.replace('Secret', 'secret') }, 'must be spelt as Kubernetes does'],
    [{ yaml: `${MAP}l0: &l0 x\n${laughs}` }, 'has more than 100000 values'],
    [{ yaml: '&a {kind: List, items: [*a]}' }, 'yaml'],
    [{ yaml: `${MAP}---\n`.repeat(1001) }, 'more than 1000 objects'],
  ])('case %#', (props, message) => {
    expect(() => declare(props)).toThrow(message);
  });

  it.each(['data: {a: hunter2}', 'stringData: {a: *hunter2}', 'stringData: {a: !hunter2 }', 'data: {a: "hunter2'])(
    '%s without showing it',
    (line) => {
      expect(() => declare({ yaml: SECRET + line })).toThrow(/^(?!.*hunter2).*yaml line/s);
    },
  );

  it('an object that another construct has, also in another stack', () => {
    const { stack, cluster } = workingCluster();
    new KubernetesObjects(stack, 'One', { cluster, objects: [namespace] });
    const other = newStack({}, 'apps', stack.node.root as any);
    expect(() => new KubernetesObjects(other, 'Two', { cluster, objects: [namespace] })).toThrow(
      'declares Namespace team, as does objects[0] of prod/One',
    );
  });
});

it('accepts namesakes in other namespaces, and constructs of one id', () => {
  const { stack, cluster } = workingCluster();
  for (const team of ['red', 'blue']) {
    const yaml = `${MAP}data: {a: ${textVariable(stack, `${team}_note`)}}`;
    new KubernetesObjects(new Construct(stack, team), 'Objects', { cluster, namespace: team, yaml });
  }
  expect(warningsOf(stack)).toEqual([]);
  const names = all(synth(stack), 'helm_release').map(({ name }) => name);
  expect(new Set(names).size).toBe(names.length);
});

it("accepts one construct in two stacks, each with a variable's namespace", () => {
  const { stack, cluster } = workingCluster();
  const teams = ['red', 'blue'].map((id) => newStack({}, id, stack.node.root as any));
  const declareIn = (team: TerraformStack, id: string, namespace: string) =>
    new KubernetesObjects(team, id, { cluster, namespace, yaml: MAP });
  const namespaces = teams.map((team) => textVariable(team, 'namespace'));
  teams.forEach((team, index) => declareIn(team, 'Objects', namespaces[index]));
  expect(() => declareIn(teams[1], 'Again', namespaces[1])).toThrow('as does yaml line 1 of blue/Objects');
});

it('makes text of a token for a number, where Kubernetes takes only text', () => {
  const { stack, cluster } = workingCluster();
  const port = new TerraformVariable(stack, 'port', { type: 'number' });
  const yaml = `${SECRET}  labels: {a: "${port.stringValue}"}\nstringData: {b: ${port.numberValue}}\nc: ${port.numberValue}`;
  new KubernetesObjects(stack, 'Objects', { cluster, yaml });
  expect(one(synth(stack), 'helm_release', 'Objects').values[1]).toMatch(
    /a = tostring\(var.port\).*b = tostring\(var.port\).*c = var.port/,
  );
});

it('warns of a number that Helm would round, but for the bounds in a CRD', () => {
  const bounded = { ...definitionOf('Widget'), status: { maximum: 2 ** 63 } };
  const yaml = (id: string) => `apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\nspec: {id: ${id}}`;
  expect(warningsOf(declare({ objects: [bounded], yaml: yaml('9007199254740991') }))).toEqual([]);
  expect(warningsOf(declare({ yaml: yaml('1152921504606846977') }))).toEqual([
    expect.stringContaining('yaml line 1 has a whole number past'),
  ]);
});

it.each([
  ['gp3', 'prod/Ebs'],
  ['auto-gp3', 'prod/Cluster'],
])('refuses a StorageClass %s beside that of %s', (name, maker) => {
  const { stack, cluster } = workingCluster({ autoMode: true });
  const objects = [{ apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass', metadata: { name } }];
  new KubernetesObjects(stack, 'Objects', { cluster, objects });
  new Addon(stack, 'Ebs', { cluster, name: 'aws-ebs-csi-driver' });
  expect(() => synth(stack)).toThrow(new RegExp(`${maker}.*StorageClass ${name}, as does prod/Objects`));
});

it("leaves out kubectl's copy of an object", () => {
  const yaml = `${MAP}  annotations: {kubectl.kubernetes.io/last-applied-configuration: '{}', note: kept}`;
  expect(objectsOf({ yaml })[0].metadata.annotations).toEqual({ note: 'kept' });
});

it('keeps a namespace unless it is told to delete it', () => {
  const annotationsOf = (annotations?: object) =>
    load(
      one(
        synth(declare({ objects: [{ ...namespace, metadata: { name: 'team', annotations } }] })),
        'helm_release',
        'Foundations',
      ).values[0],
    ) as any;
  expect(annotationsOf().objects[0].metadata.annotations).toEqual({ 'helm.sh/resource-policy': 'keep' });
  expect(annotationsOf({ 'helm.sh/resource-policy': 'delete' }).objects).toEqual([namespace]);
});

it('warns of a wait that may never end', () => {
  const stack = newStack();
  const cluster = clusterIn(stack);
  new KubernetesObjects(stack, 'Plain', { cluster, yaml: MAP });
  new KubernetesObjects(stack, 'Pods', { cluster, yaml: MAP.replace('ConfigMap', 'Pod') });
  new KubernetesObjects(stack, 'Claim', { cluster, yaml: MAP.replace('ConfigMap', 'PersistentVolumeClaim') });
  expect(warningsOf(stack).filter((each) => each.includes('wait: false'))).toEqual([
    expect.stringContaining('[prod/Pods]'),
    expect.stringContaining('[prod/Claim]'),
  ]);
});

describe('order', () => {
  const releaseIn = (json: any, id: string) =>
    all(json, 'helm_release').find(({ address }) => new RegExp(`\\.${id}_(Resource_)?[0-9A-F]{8}$`).test(address))
      .address;
  const follows = (json: any, later: string, earlier: string) =>
    dependenciesOf(json, releaseIn(json, later)).has(releaseIn(json, earlier));

  it("puts namespaces and CRDs before the user's charts and objects", () => {
    const { stack, cluster } = workingCluster();
    new HelmController(stack, 'Operator', { cluster, chart, namespace: 'team' });
    new KubernetesObjects(stack, 'Contents', { cluster, namespace: 'team', yaml: MAP });
    new KubernetesObjects(stack, 'Team', { cluster, objects: [namespace, definitionOf('Widget'), widget('a')] });
    const json = synth(stack);
    expect(['Operator', 'Contents', 'Team'].filter((id) => !follows(json, id, 'Team_Foundations'))).toEqual([]);
  });

  it('puts pods after the identities of their namespace', () => {
    const { stack, cluster } = workingCluster();
    new KubernetesObjects(stack, 'Pods', { cluster, yaml: `${MAP.replace('ConfigMap', 'Pod')}  namespace: team` });
    new WorkloadIdentity(stack, 'Identity', { cluster, namespace: 'team', serviceAccountName: 'app' });
    const json = synth(stack);
    expect(dependenciesOf(json, releaseIn(json, 'Pods'))).toContain(
      one(json, 'aws_eks_pod_identity_association', '.Identity').address,
    );
  });

  it('lets the only nodes wait for objects, unless those wait for pods', () => {
    const program = (kind: string) => {
      const stack = newStack();
      const cluster = clusterIn(stack);
      const objects = new KubernetesObjects(stack, 'Objects', { cluster, yaml: MAP.replace('ConfigMap', kind) });
      nodesIn(stack, cluster, { dependsOn: [objects] });
      return synth(stack);
    };
    const json = program('ConfigMap');
    expect(dependenciesOf(json, one(json, 'aws_eks_node_group').address)).toContain(releaseIn(json, 'Objects'));
    expect(() => program('Pod')).toThrow('dependsOn');
  });

  it('puts custom resources after the charts, but for those that wait for some', () => {
    const { stack, cluster } = workingCluster();
    for (const team of ['Red', 'Blue']) {
      const objects = new KubernetesObjects(stack, team, { cluster, objects: [widget(team.toLowerCase())] });
      new HelmRelease(stack, `${team}App`, { cluster, chart, dependsOn: [objects] });
    }
    const login = new KubernetesObjects(stack, 'Login', { cluster, yaml: SECRET });
    new HelmRelease(stack, 'Operator', { cluster, chart, dependsOn: [login] });
    const json = synth(stack);
    expect([follows(json, 'Red', 'Operator'), follows(json, 'Red', 'BlueApp')]).toEqual([true, false]);
  });

  it('lets objects declare the namespace of a chart that they wait for, and a controller wait for them', () => {
    const { stack, cluster } = workingCluster();
    const operator = new HelmRelease(stack, 'Operator', { cluster, chart, namespace: 'team' });
    new KubernetesObjects(stack, 'Issuer', { cluster, objects: [namespace, widget('a')], dependsOn: [operator] });
    const early = new KubernetesObjects(stack, 'Early', { cluster, objects: [widget('b')] });
    new HelmController(stack, 'Controller', { cluster, chart, dependsOn: [early] });
    const json = synth(stack);
    expect([follows(json, 'Issuer', 'Operator'), follows(json, 'Controller', 'Early')]).toEqual([true, true]);
  });
});
