import { mapLeaves } from '../../lib/core/data';
import { adoptCluster } from '../../lib/cli/adopt/cluster';
import { Draft, Reference } from '../../lib/cli/adopt/draft';
import { Inventory } from '../../lib/cli/adopt/inventory';
import { adoptReleases } from '../../lib/cli/adopt/releases';
import { inventoryOfState } from '../../lib/cli/adopt/sources/state';
import { stackOfDraft } from '../support/adopt';
import { ACCOUNT } from '../support/regions';
import { MANIFESTS, NODE_CLASS, QUEUE_ARN, inState, karpenterResources, nodePool } from '../support/running-karpenter';
import { SUBNET_IDS, synth } from '../support/stack';

const CLUSTER = inState('aws_eks_cluster', 'this', {
  name: 'shop',
  arn: `arn:aws:eks:eu-west-1:${ACCOUNT}:cluster/shop`,
  version: '1.35',
  role_arn: `arn:aws:iam::${ACCOUNT}:role/control-plane`,
  access_config: [{ authentication_mode: 'API' }],
  vpc_config: [{ subnet_ids: SUBNET_IDS, endpoint_public_access: true }],
});

const inventoryOf = (resources: object[]) =>
  inventoryOfState({ format_version: '1.0', values: { root_module: { resources: [CLUSTER, ...resources] } } });

function adopted(resources: object[], inventory = inventoryOf(resources)) {
  const draft = new Draft();
  adoptReleases(inventory, draft, adoptCluster(inventory, draft));
  /** With each reference as the id of its construct. */
  const propsOf = (type: string): any =>
    mapLeaves(draft.declarations.find((each) => each.type === type)?.props, (leaf) =>
      leaf instanceof Reference ? `<${leaf.target.id}>` : leaf,
    );
  const left = Object.fromEntries([...draft.left].map(([{ label }, reason]) => [label, reason]));
  return { inventory, draft, propsOf, left, notes: draft.notes.map(({ text }) => text).join('\n') };
}

const APP = {
  name: 'app',
  namespace: 'default',
  repository: 'https://charts.example.com',
  chart: 'app',
  version: '1.2.3',
};

function release(values: object, marks = {}) {
  const result = adopted([inState('helm_release', 'app', { ...APP, ...values }, marks)]);
  return { ...result, props: result.propsOf('HelmRelease'), reason: result.left['helm_release.app'] };
}

describe('a release', () => {
  it('keeps its chart and its settings, leaves defaults out, and is never atomic', async () => {
    const { props, notes, inventory, draft } = release({ atomic: true, timeout: 300, wait_for_jobs: true });
    expect(props).toEqual({
      cluster: '<Cluster>',
      chart: { name: 'app', repository: APP.repository, version: '1.2.3' },
      rollBack: false,
      imports: { helm_release: 'default/app' },
    });
    expect(notes).toMatch(/Not carried over: wait_for_jobs[^]*never atomic/);
    const { resource } = synth(await stackOfDraft(inventory, draft));
    expect(Object.values(resource.helm_release)).toMatchObject([{ name: 'app', atomic: false, wait: true }]);
    const other = { name: 'k8s-2fa', namespace: 'tools', wait: false };
    expect(release({ ...other, timeout: 90 }).props).toMatchObject({ ...other, timeoutSeconds: 90 });
  });

  it.each([
    [{ name: 'a.b', value: '010' }, { a: { b: '010' } }],
    [{ name: 'a', value: '{1,x\\,y,null}' }, { a: [1, 'x,y', null] }],
    [{ name: 'a[1].b', value: 'True' }, { a: [null, { b: true }] }],
    [
      { name: 'a', value: 'x=1,b=-2', type: 'string' },
      { a: 'x=1', b: '-2' },
    ],
    [{ name: 'a', value: null }, { a: '' }],
    [{ name: 'a', value: '[1, x]', type: 'literal' }, { a: [1, 'x'] }],
  ])('takes the set %j as Helm does', (set, expected) => {
    expect(release({ set: [set] }).props.values).toEqual(expected);
  });

  it("reads provider 2's state, where blocks are lists and all of set_sensitive is marked", () => {
    const values = {
      version: '~> 1.2',
      postrender: [],
      set: [],
      values: ['db: {host: h}\r\n', ''],
      set_sensitive: [{ name: 'db.login', value: 'hunter2', type: '' }],
      metadata: [{ chart: 'app', version: '1.2.9', values: '{"db":{"host":"h","login":"hunter2"}}' }],
    };
    const { props, notes } = release(values, { set_sensitive: true });
    expect(props).toMatchObject({ values: { db: { host: 'h' } }, sensitiveValues: { db: { login: '<AppDbLogin>' } } });
    expect(props.chart.version).toBe('1.2.9');
    expect(notes).toContain('Set TF_VAR_AppDbLogin to the present value of db.login');
  });

  it.each([
    ['a sensitive document', { values: ['a: 1', 'b: hunter2'] }, { values: [false, true] }],
    ['a sensitive list of sets', { set: [{ name: 'b', value: 'hunter2' }] }, { set: true }],
    ['write-only values', { set_wo_revision: 1 }, {}],
    ['values that it reuses', { reuse_values: true }, {}],
    ['an upgrade by hand', { values: ['a: 1'], metadata: { values: '{"a":1,"b":"hunter2"}' } }, {}],
  ])('takes all values from one variable after %s', (_, values, marks) => {
    const { props, notes } = release(values, marks);
    expect([props.sensitiveValuesYaml, props.values]).toEqual(['<AppValues>', undefined]);
    expect(JSON.stringify(props)).not.toContain('hunter2');
    expect(notes).toContain('helm get values app --namespace default');
  });

  it.each<object>([
    { adminPassword: 'hunter2' },
    { auth: { rootPassword: 20240229 } },
    { datadog: { apiKey: 'hunter2' } },
    { env: [{ name: 'DB_PASS', value: 'hunter2' }] },
    { secrets: { stripe: 'hunter2' } },
    { configs: { secret: { extra: { github: 'hunter2' } } } },
    { extraObjects: [{ kind: 'Secret', data: { a: 'hunter2' } }] },
    { database: 'postgres://app:hunter2@db/app' },
    { args: ['--token=hunter2'] },
    { args: ['--password', 'hunter2'] },
    { config: '[smtp]\npassword = hunter2\n' },
    { tls: { key: '-----BEGIN EC PRIVATE KEY-----\nhunter2' } },
    { seed: 'q7Zp3Lx9Vb2Nhunter2Kd8Wm4Rt6Y' },
  ])('hides %j, which the state does not mark', (values) => {
    const { props, notes } = release({ values: [JSON.stringify(values)] });
    expect(JSON.stringify(props) + notes).not.toMatch(/hunter2|20240229/);
    expect(Object.keys(props.sensitiveValues)).toEqual(Object.keys(values));
    expect(notes).toContain('looks like a secret');
  });

  it('hides nothing that only points to a secret, or only looks random', () => {
    const values = {
      auth: { existingSecret: 'db', existingSecretPasswordKey: 'password', password: '', usePassword: true },
      imagePullSecrets: [{ name: 'registry' }],
      ingress: { tls: [{ secretName: 'web-tls' }] },
      env: [{ name: 'TOKEN', valueFrom: { secretKeyRef: { name: 'api', key: 'token' } } }],
      tolerations: [{ key: 'CriticalAddonsOnly' }],
      image: { tag: 'a94a8fe5ccb19ba61c4c0873d391e987982fbbd3' },
      script: 'login --password=$PASSWORD',
      resources: {},
    };
    const { props } = release({ values: [JSON.stringify(values)] });
    expect([props.values, props.sensitiveValues]).toEqual([values, undefined]);
  });

  it.each([
    ['https://charts.example.com', { username: 'ci', password: '<AppRepositoryPassword>' }],
    ['oci://public.ecr.aws/karpenter', {}],
    [`oci://${ACCOUNT}.dkr.ecr.eu-west-1.amazonaws.com/charts`, {}],
  ])('logs in to %s only if it must', (repository, login) => {
    const values = { repository, repository_username: 'ci', repository_password: 'hunter2' };
    expect(release(values, { repository_password: true }).props.chart).toEqual({
      name: 'app',
      repository,
      version: '1.2.3',
      ...login,
    });
  });

  it.each([
    [null, './charts/app'],
    ['./charts', 'app'],
  ])('finds a local chart at %s and %s, and says to bring it', (repository, chart) => {
    const { props, notes } = release({ repository, chart });
    expect(props.chart).toEqual({ path: 'charts/app' });
    expect(notes).toContain('Put version 1.2.3');
  });

  it.each([
    [{ postrender: { binary_path: './patch' } }, 'It needs postrender'],
    [{ postrender: [{ binary_path: './patch' }], verify: true }, 'It needs postrender and verify'],
    [{ status: 'failed' }, 'The release is failed'],
    [{ repository: null, chart: 'bitnami/redis' }, 'helm repo add'],
    [{ repository: 'https://ci:hunter2@charts.example.com' }, 'holds a password'],
  ])('is left running with %j', (values, expected) => {
    const { props, reason } = release(values);
    expect([props, reason]).toEqual([undefined, expect.stringContaining(expected)]);
  });

  it("cannot be seen through AWS's API, and a step says so", () => {
    const cluster = { ...inventoryOf([]).cluster, owner: undefined };
    const hasStep = ({ draft }: { draft: Draft }) => draft.steps.some(({ text }) => text.includes('no Helm release'));
    expect([adopted([], new Inventory(cluster, [cluster])), adopted([])].map(hasStep)).toEqual([true, false]);
  });
});

describe('Karpenter', () => {
  function karpenter(
    edit?: (resources: ReturnType<typeof karpenterResources>) => void,
    manifests = MANIFESTS,
    marks = {},
  ) {
    const resources = karpenterResources((_address, value) => value);
    for (const kind of ['role', 'policy']) {
      Object.values(resources[`aws_iam_${kind}`]).forEach(
        (each) => (each.arn = `arn:aws:iam::${ACCOUNT}:${kind}/${each.name}`),
      );
    }
    Object.assign(resources.aws_sqs_queue.this, { arn: QUEUE_ARN, url: resources.aws_sqs_queue_policy.this.queue_url });
    resources.aws_cloudwatch_event_rule.health.name = resources.aws_cloudwatch_event_target.health.rule;
    edit?.(resources);
    const all = Object.entries(resources).flatMap(([type, byName]) =>
      Object.entries(byName).map(([name, values]) => inState(type, name, values, marks)),
    );
    return adopted([...all, ...manifests]);
  }

  it("is imported but for its controller's former policy, with its pools as they are", () => {
    const { left, propsOf, draft, inventory } = karpenter();
    expect(Object.keys(left).sort()).toEqual([
      'aws_iam_policy.controller',
      'aws_iam_role_policy_attachment.controller',
    ]);
    expect(draft.imported.size).toBe(inventory.resources.length - 2);
    expect(propsOf('KubernetesObjects')).toMatchObject({ keep: true, objects: [NODE_CLASS, nodePool('default')] });
    expect(propsOf('HelmRelease').values.settings).toEqual({
      clusterName: '<Cluster>',
      interruptionQueue: '<KarpenterQueue>',
    });
  });

  it.each<[string, Parameters<typeof karpenter>[0]]>([
    ['a KMS key', ({ aws_sqs_queue }) => (aws_sqs_queue.this.kms_master_key_id = 'alias/own')],
    ['other rules', ({ aws_cloudwatch_event_rule }) => (aws_cloudwatch_event_rule.health.event_pattern = '{}')],
  ])('keeps using a queue with %s, which ours would lose', (why, edit) => {
    const { left, propsOf } = karpenter(edit);
    expect(left['aws_cloudwatch_event_target.health']).toContain(why);
    expect(propsOf('KarpenterControllerRole').interruptionQueueArn).toBe(QUEUE_ARN);
  });

  it('keeps using a role with an inline policy, beside which ours would not fit', () => {
    const { left, propsOf } = karpenter((all) => (all.aws_iam_role_policy = { own: { role: 'controller' } }));
    expect(propsOf('KarpenterControllerRole').role.name).toBe('controller');
    expect(left['aws_iam_role.controller']).toContain('Do not delete it');
  });

  it('keeps using a queue and a role with sensitive settings, which ours would lose', () => {
    const edit: Parameters<typeof karpenter>[0] = ({ aws_sqs_queue, aws_iam_role }) => {
      aws_sqs_queue.this.kms_master_key_id = 'alias/own';
      aws_iam_role.controller.permissions_boundary = `arn:aws:iam::${ACCOUNT}:policy/fence`;
    };
    const { left } = karpenter(edit, [], { kms_master_key_id: true, permissions_boundary: true });
    expect(Object.keys(left)).toEqual(expect.arrayContaining(['aws_sqs_queue.this', 'aws_iam_role.controller']));
  });

  it("hides a secret in a class's user data, and leaves an object that it cannot read whole", () => {
    const secretive = { ...NODE_CLASS, spec: { ...NODE_CLASS.spec, userData: 'export API_KEY=hunter2' } };
    const { left, propsOf } = karpenter(undefined, [
      inState('kubernetes_manifest', 'class', { manifest: secretive }),
      inState('kubernetes_manifest', 'pool', { manifest: nodePool('a') }, { manifest: { spec: { limits: true } } }),
      inState('kubectl_manifest', 'other', { api_version: 'v1', kind: 'Secret' }),
    ]);
    expect(propsOf('KubernetesObjects').objects).toMatchObject([
      { spec: { userData: '<EC2NodeClassDefaultSpecUserData>' } },
    ]);
    expect(left['kubernetes_manifest.pool']).toContain('hides a part');
    expect(left['kubectl_manifest.other']).toContain("only Karpenter's");
  });
});
