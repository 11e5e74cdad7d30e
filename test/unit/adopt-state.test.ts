import { Draft } from '../../lib/cli/adopt/draft';
import type { Inventory } from '../../lib/cli/adopt/inventory';
import { lettingGo } from '../../lib/cli/adopt/sources/letting-go';
import { inventoryOfState } from '../../lib/cli/adopt/sources/state';
import { Refusal } from '../../lib/cli/refusal';

const resource = (address: string, values: object = {}, more: object = {}) => ({
  address,
  mode: 'managed',
  type: /(\w+)\.\w+(\[[^\]]*\])?$/.exec(address)![1],
  values,
  sensitive_values: {},
  ...more,
});
const cluster = (prefix: string, name: string, region = 'eu-west-1') =>
  resource(`${prefix}aws_eks_cluster.this`, { name, arn: `arn:aws:eks:${region}:111122223333:cluster/${name}` });
const state = (...resources: object[]) => ({
  format_version: '1.0',
  values: { root_module: { child_modules: [{ child_modules: [{ resources }] }] } },
});
const labels = ({ resources }: Inventory) => resources.map(({ label }) => label);
const PROD = cluster('', 'prod');

describe('a state that cannot be adopted', () => {
  it.each([
    ['a list', [], /not what `terraform show -json` prints/],
    ['null', null, /not what `terraform show -json` prints/],
    ['a configuration', { resource: {} }, /not what `terraform show -json` prints/],
    ['broken resources', state({ address: 7 }), /not what `terraform show -json` prints/],
    ['a raw state', { version: 4, serial: 1, lineage: 'a', resources: [] }, /raw state.*terraform show -json/],
    ["OpenTofu's encrypted state", { encrypted_data: 'a' }, /raw state/],
    ['a plan', { format_version: '1.2', planned_values: {} }, /a plan, not a state/],
    ['an empty state', { format_version: '1.0' }, /empty: check the folder, the workspace/],
    ['unmarked secrets', state({ ...PROD, sensitive_values: undefined }), /does not mark secrets/],
    ['a cluster that is only read', state({ ...PROD, mode: 'data' }), /no aws_eks_cluster.*--cluster NAME/],
    ['a secret name', state({ ...PROD, sensitive_values: { name: true } }), /missing or sensitive/],
    ['two clusters', state(PROD, cluster('module.b.', 'dev')), /2 clusters.*--cluster NAME.*\n.*prod.*\n.*dev/],
    ['two of a name', state(PROD, cluster('module.b.', 'prod', 'us-east-1')), /--cluster ARN.*\n.*eu-west-1/],
  ])('%s gets a message that says what to pass', (_, json, message) => {
    expect(() => inventoryOfState(json)).toThrow(Refusal);
    expect(() => inventoryOfState(json)).toThrow(message);
  });

  it('lists the clusters for a name that it lacks', () => {
    expect(() => inventoryOfState(state(PROD), 'Prod')).toThrow(/no cluster named "Prod".*\n {2}prod/);
  });
});

describe('the inventory of a state', () => {
  it('holds a tainted object, but no deposed one', () => {
    const role = (name: string, more: object) => resource('aws_iam_role.a', { name }, more);
    const inventory = inventoryOfState(state(PROD, role('old', { deposed_key: '1a' }), role('new', { tainted: true })));
    expect(inventory.all('aws_iam_role').map(({ values }) => values.name)).toEqual(['new']);
  });

  it.each([
    ['2', true, (metadata: object) => [metadata]],
    ['3', [{ value: true }], (metadata: object) => metadata],
  ])("holds no secret of a release of Helm's provider %s, but the names of those it needs", (_, marks, wrap) => {
    const values = {
      values: ['a: 1', 'b: hunter2'],
      set_sensitive: [{ name: 'admin.password', value: 'hunter2' }],
      repository_password: null,
      manifest: 'hunter2',
      metadata: wrap({ revision: 3, values: '{"b":"hunter2"}', notes: 'Log in with hunter2' }),
    };
    const sensitive_values = { values: [false, true], set_sensitive: marks, repository_password: true };
    const inventory = inventoryOfState(state(PROD, resource('helm_release.a', values, { sensitive_values })));
    const [release] = inventory.all('helm_release');
    expect(JSON.stringify(inventory)).not.toContain('hunter2');
    expect(release.values).toMatchObject({ values: ['a: 1', null], set_sensitive: [{ name: 'admin.password' }] });
    expect(release.secrets).toEqual(['values[1]', expect.stringMatching(/^set_sensitive/)]);
  });

  it("leaves out another cluster's parts, and says which it cannot place", () => {
    const json = state(
      cluster('module.a.', 'a'),
      cluster('module.b.', 'b'),
      resource('module.a.module.nodes["x.y"].aws_iam_role.this'),
      resource('module.b.aws_iam_role.this'),
      resource('aws_eks_addon.a', { cluster_name: 'a' }),
      resource('aws_eks_addon.far', { cluster_name: 'a', region: 'us-east-1' }),
      resource('aws_eks_addon.elsewhere', { cluster_name: 'c' }),
      resource('helm_release.a', {}, { depends_on: ['module.a.aws_eks_cluster.this'] }),
      resource('helm_release.b', {}, { depends_on: ['module.b.aws_eks_cluster.this'] }),
      resource('helm_release.either'),
      resource('aws_vpc.shared'),
    );
    const inventory = inventoryOfState(json, 'arn:aws:eks:eu-west-1:111122223333:cluster/a');
    expect(labels(inventory)).toEqual([
      'module.a.aws_eks_cluster.this',
      'module.a.module.nodes["x.y"].aws_iam_role.this',
      'aws_eks_addon.a',
      'helm_release.a',
      'aws_vpc.shared',
    ]);
    expect(JSON.stringify(lettingGo(inventory, new Draft()).steps)).toContain('cluster holds helm_release.either.');
  });
});

it('lets go of the module of one role whole, but of one role in a module of many', () => {
  const inventory = inventoryOfState(
    state(
      resource('module.one.aws_iam_role.ours'),
      resource('module.one.aws_iam_policy.this'),
      resource('module.many.aws_iam_role.ours'),
      resource('module.many.aws_iam_role.billing'),
      PROD,
    ),
  );
  const draft = new Draft();
  inventory.resources.filter(({ label }) => label.endsWith('.ours')).forEach((each) => draft.imported.add(each));
  const { terraform, steps } = lettingGo(inventory, draft);
  expect(terraform!.match(/(?<=from = ).*/g)).toEqual(['module.one', 'module.many.aws_iam_role.ours']);
  expect(JSON.stringify(steps)).toContain('a module that you cannot edit');
});
