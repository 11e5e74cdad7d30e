import { type App, TerraformVariable } from 'cdktf';
import { Cluster, KubernetesObjects } from 'cdktf-eks';
import { SUBJECTS } from '../support/features/kubernetes-objects';
import { clusterIn } from '../support/clusters';
import { expectTableToHold } from '../support/edits/trial';
import { definitionOf } from '../support/definitions';
import { configMap, releaseOf } from '../support/releases';
import { expectRefusal, real, scenario } from '../support/sandbox';
import { SUBNET_IDS, newStack } from '../support/stack';

const TEXT = '{{ .Values.x }} ${HOME} %{if} <no value> é';
const KEEP = { 'helm.sh/resource-policy': 'keep' };

const saved = (endpoint: string) =>
  `\ufeff# The team's objects
---
---
apiVersion: example.com/v1
kind: Widget
metadata: { name: first }
spec: { mode: 0644, ports: 22:22, day: 2027-01-07, endpoint: ${endpoint} }
---
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: ConfigMap
    metadata: { name: text, resourceVersion: "12", uid: "0" }
    data:
      text: |
        ${TEXT}
        ---
  - apiVersion: v1
    kind: Secret
    metadata: { name: literal }
    data: { key: aHVudGVyMg== }
  - apiVersion: v1
    kind: Namespace
    metadata: { name: team, labels: { owner: us } }
---
${JSON.stringify(definitionOf('Widget'))}
`.replaceAll('\n', '\r\n');

interface Edits {
  readonly holder?: string;
  readonly isKept?: boolean;
  readonly isTrimmed?: boolean;
  readonly more?: object[];
}

function program({ holder = 'Team', isKept, isTrimmed, more = [] }: Edits) {
  const stack = newStack();
  const cluster = clusterIn(stack);
  const password = new TerraformVariable(stack, 'password', { type: 'string' }).stringValue;
  const moving = {
    ...configMap('moving'),
    metadata: { name: 'moving', namespace: 'team', annotations: isKept ? KEEP : {} },
  };
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'login' }, stringData: { password } };
  // Declared before what defines its kind and its namespace.
  const gadget = { apiVersion: 'example.com/v1', kind: 'Gadget', metadata: { name: 'first', namespace: 'team' } };
  new KubernetesObjects(stack, 'Other', {
    cluster,
    objects: [gadget, ...(holder === 'Other' ? [moving] : []), ...more] as any[],
  });
  new KubernetesObjects(stack, 'Team', {
    cluster,
    namespace: 'team',
    yaml: isTrimmed ? undefined : saved(cluster.endpoint),
    objects: [secret, ...(holder === 'Team' ? [moving] : [])],
  });
  releaseOf(stack, 'Operator', cluster, [definitionOf('Gadget')]);
  return stack;
}

scenario('objects arrive as written, hide their secrets, and are not deleted by a move', {}, async (sandbox) => {
  const applyDiscreetly = async (edits: Edits) => {
    const printed = await sandbox.print(['apply', '-auto-approve'], program(edits));
    expect(printed).not.toMatch(/hunter2|aHVudGVyMg/);
    return printed;
  };
  sandbox.variables.password = 'hunter2-first';
  expect(await applyDiscreetly({})).toContain('helm_release.Team');
  expect(await sandbox.plan()).toEqual([]);
  const kubernetes = sandbox.kubernetes('prod');
  const get = (path: string) => kubernetes.request('GET', path);
  const inTeam = (path: string) => get(`/api/v1/namespaces/team/${path}`);
  expect((await inTeam('configmaps/text')).data).toEqual({ text: `${TEXT}\n---\n` });
  expect((await inTeam('secrets/literal')).data).toEqual({ key: btoa('hunter2') });
  expect((await get('/api/v1/namespaces/team')).metadata.labels.owner).toBe('us');
  expect((await get('/apis/example.com/v1/namespaces/team/widgets/first')).spec).toEqual({
    mode: 420,
    ports: '22:22',
    day: '2027-01-07',
    endpoint: kubernetes.endpoint,
  });
  await get('/apis/example.com/v1/namespaces/team/gadgets/first');
  const { uid } = (await inTeam('configmaps/moving')).metadata;

  const refusal = 'ConfigMap team/moving would move from prod/Team to prod/Other';
  await expectRefusal(sandbox, program({ holder: 'Other' }), refusal);
  await expectRefusal(sandbox, program({ holder: 'Other', isKept: true }), refusal);
  sandbox.variables.password = 'hunter2-second';
  await applyDiscreetly({ isKept: true });
  expect((await inTeam('secrets/login')).data).toEqual({ password: btoa('hunter2-second') });

  // The CRD leaves in the same edit as its object, and the namespace while it is in use.
  const last = { holder: 'Other', isKept: true, isTrimmed: true };
  await applyDiscreetly(last);
  expect((await inTeam('configmaps/moving')).metadata.uid).toBe(uid);
  expect((await inTeam('configmaps')).items.map(({ metadata }: any) => metadata.name)).toEqual(['moving']);
  expect((await get('/apis/example.com/v1/widgets')).items).toEqual([]);
  expect((await get('/api/v1/namespaces/team')).status.phase).toBe('Active');

  await kubernetes.request('POST', '/api/v1/namespaces/default/configmaps', configMap('stranger'));
  await expect(sandbox.apply(program({ ...last, more: [configMap('stranger')] }))).rejects.toThrow(
    "ConfigMap stranger exists and is not this release's",
  );
  expect(await sandbox.print(['destroy', '-auto-approve'])).not.toContain('hunter2');
});

scenario('real plans do what the edit table says of objects in an existing cluster', {}, async (sandbox) => {
  await sandbox.aws.eks('CreateCluster', {
    name: 'prod',
    version: '1.35',
    resourcesVpcConfig: { subnetIds: SUBNET_IDS },
    accessConfig: { authenticationMode: 'API', bootstrapClusterCreatorAdminPermissions: true },
  });
  await expectTableToHold(sandbox, {
    subjects: SUBJECTS,
    isOneForEachProp: true,
    below: (stack) => ({ cluster: Cluster.fromName(stack, 'Cluster', { name: 'prod', version: '1.35' }) }),
  });
  await sandbox.destroy();
  const { items } = await sandbox.kubernetes('prod').request('GET', '/api/v1/namespaces/default/configmaps');
  expect(items).toEqual([]);
});

scenario(
  'the stack that would delete an object refuses its move to another',
  { engine: 'opentofu' },
  async (sandbox) => {
    const base = (holder: 'prod' | 'apps' | 'none') => {
      const stack = newStack();
      const cluster = clusterIn(stack);
      const apps = newStack({}, 'apps', stack.node.root as App);
      // Of a custom kind synth cannot tell whether it has a namespace, so another default hides no move.
      const widget = { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'first' } };
      const objects = [definitionOf('Widget'), ...(holder === 'prod' ? [widget] : [])];
      new KubernetesObjects(stack, 'Platform', { cluster, objects });
      new KubernetesObjects(apps, 'Team', { cluster, namespace: 'team', objects: holder === 'apps' ? [widget] : [] });
      return stack;
    };
    await sandbox.apply(base('prod'));
    await expectRefusal(sandbox, base('apps'), 'Widget.example.com first would move from prod/Platform to apps/Team');
    await sandbox.apply(base('none'));
    expect(real(await sandbox.plan(base('apps')))).toEqual([]);
  },
);
