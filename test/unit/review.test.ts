// The shapes of these plans follow real ones. The edit table's tests and test/e2e/review.test.ts review real plans.
import { App, TerraformResource, TerraformStack } from 'cdktf';
import { AccessEntry, Karpenter, KarpenterNodeClass, KarpenterNodePool, KubernetesObjects } from 'cdktf-eks';
import { Construct } from 'constructs';
import { join } from 'node:path';
import { parsers } from 'prettier/plugins/markdown';
import { failureOf, harmsIn } from '../../lib/cli/review/fail-on';
import { asMarkdown, asText } from '../../lib/cli/review/output';
import { harmsOf, reviewOf } from '../../lib/cli/review/review';
import { clusterIn, nodesIn, roleNamed } from '../support/clusters';
import { declareEverything } from '../support/everything';
import { releaseOf } from '../support/releases';
import { run } from '../support/run';
import { newStack, one, synth } from '../support/stack';

/** An entry of `resource_changes`. `edit` is laid over the old values. */
function entry(address: string, actions: string, before: any, edit: any = {}, change: any = {}, more: any = {}) {
  const [, type, name] = /([^.]+)\.([^.[]+)(\[.*)?$/s.exec(address)!;
  const after = ['delete', 'forget'].includes(actions) ? null : { ...before, ...edit };
  return {
    address,
    mode: 'managed',
    type,
    name,
    change: { actions: actions.split(' '), before, after, ...change },
    ...more,
  };
}

function memoryOf(json: any) {
  const pairs = [...json.resource.terraform_data.EksMemory.input.matchAll(/"([\w-]+)" = ("(?:[^"\\]|\\.)*")?/g)];
  return Object.fromEntries(pairs.map(([, key, text = '"a time"']) => [key, JSON.parse(text)]));
}

function planIn(json: any, ...changes: object[]) {
  const memory = entry('terraform_data.EksMemory', 'no-op', { input: memoryOf(json) });
  const variables = json.variable && { EksMoves: { value: json.variable.EksMoves?.default } };
  return { format_version: '1.2', variables, resource_changes: [memory, ...changes] };
}

const program = (() => {
  const stack = newStack();
  const cluster = clusterIn(stack);
  const karpenter = new Karpenter(stack, 'Karpenter', { cluster });
  nodesIn(stack, cluster, {}, 'General');
  new KarpenterNodePool(stack, 'Batch', { karpenter });
  new KarpenterNodePool(stack, 'Web', { karpenter, nodeClass: new KarpenterNodeClass(stack, 'Shared', { karpenter }) });
  releaseOf(stack, 'Grafana', cluster, []);
  return synth(stack);
})();

const addressOf = (type: string, part = '') => one(program, type, part).address;
const plan = (...changes: object[]) => planIn(program, ...changes);
const linesOf = (json: object) => asText(reviewOf(json)).split('\n');
const outcome = (...changes: object[]) => [linesOf(plan(...changes))[0], harmsOf(reviewOf(plan(...changes))).join()];

const GROUP = {
  node_group_name: 'general-1',
  launch_template: [{ id: 'lt-1', version: '1' }],
  scaling_config: [{ desired_size: 37 }],
  update_config: [{ max_unavailable: 0, max_unavailable_percentage: 10 }],
};
const group = (actions: string, edit?: object, change?: object, more?: object) =>
  entry(addressOf('aws_eks_node_group'), actions, GROUP, edit, change, more);
const disks = (size?: number) => ({ block_device_mappings: [{ ebs: [{ volume_size: size }] }] });
const template = (edit: object, change?: object) =>
  entry(addressOf('aws_launch_template'), 'update', { id: 'lt-1', ...disks(20) }, edit, change);
const NEW_VERSION = { after_unknown: { launch_template: [{ version: true }] } };
const rolling = group('update', {}, NEW_VERSION);

function objects(part: string, actions: string, name: string, before: object[], after = before, change?: object) {
  const values = (list: object[]) => ({ values: [`objects: ${JSON.stringify(list)}`] });
  return entry(addressOf('helm_release', part), actions, { name, ...values(before) }, values(after), change);
}
const poolObject = (name: string, nodeClass = name, spec = {}) => ({
  kind: 'NodePool',
  metadata: { name },
  spec: { template: { spec: { nodeClassRef: { kind: 'EC2NodeClass', name: nodeClass } } }, ...spec },
});
const classObject = (name: string, spec: object) => ({ kind: 'EC2NodeClass', metadata: { name }, spec });
const batch = (actions = 'no-op', spec = {}) =>
  objects('Batch_NodePool', actions, 'nodepool-batch', [poolObject('batch', 'batch', spec)]);
const batchClass = (before: object, after: object, change?: object, actions = 'update') =>
  objects(
    'Batch_Own',
    actions,
    'ec2nodeclass-batch',
    [classObject('batch', before)],
    [classObject('batch', after)],
    change,
  );
const grafana = (actions: string, name = 'grafana', change?: object) =>
  entry(addressOf('helm_release', 'Grafana'), actions, { name }, {}, change);
const CLUSTER = { name: 'prod', version: '1.35' };

it('says what happens by construct path, worst first, and leaves our records out', () => {
  const record = entry(addressOf('terraform_data', 'Retirement'), 'delete create', {});
  const role = entry(addressOf('aws_iam_role', 'Cluster_Role'), 'update', {});
  const pool = [batch(), batchClass({}, { tags: { a: 'b' } })];
  expect(linesOf(plan(role, record, ...pool, template(disks(40)), rolling, grafana('delete')))).toEqual([
    'prod/Grafana: deletes the release grafana',
    'prod/General: replaces 37 nodes, 4 at a time, because diskSizeGiB changed',
    'prod/Batch: Karpenter will replace its nodes, 10% at a time, because tags changed',
    'prod/Cluster: updates 1 aws_iam_role',
    '',
    'The plan deletes 1 resource and updates 4. It drains or ends nodes.',
  ]);
  expect(outcome(record)).toEqual(['The plan changes nothing.', '']);
});

describe('paths', () => {
  /** The resources that review neither takes for records nor places under a construct that holds them. */
  function astray(stack: TerraformStack): string[] {
    const json = synth(stack);
    const resources = stack.node.findAll().filter(TerraformResource.isTerraformResource);
    const paths = new Map(
      resources.map((each) => [`${each.terraformResourceType}.${each.friendlyUniqueId}`, each.node.path]),
    );
    const { owners, changes } = reviewOf(planIn(json, ...paths.keys().map((address) => entry(address, 'delete', {}))));
    expect(changes.length).toBeGreaterThan(3);
    return changes
      .filter(
        (each) => each.type === 'terraform_data' || !paths.get(each.address)!.startsWith(`${owners.pathOf(each)}/`),
      )
      .map((each) => `${paths.get(each.address)} is put in ${owners.pathOf(each)}`);
  }

  it('are found for all resources of every construct, also in a later stack', () => {
    const app = new App();
    const [base, later] = [newStack({}, 'base', app), newStack({}, 'later', app)];
    const cluster = clusterIn(base);
    declareEverything(base, cluster);
    new AccessEntry(later, 'Team', { cluster, principalArn: roleNamed('late').arn, access: 'view' });
    nodesIn(later, cluster, {}, 'More');
    expect([...astray(base), ...astray(later)]).toEqual([]);
  });

  it('keep the characters that addresses drop, and follow movedFrom', () => {
    const stack = newStack();
    const cluster = clusterIn(stack);
    const team = new Construct(stack, 'team one') as TerraformStack;
    ['a b', 'ab', 'a_b', '日本', '中国', 'Default'].forEach((id) => nodesIn(team, cluster, {}, id));
    nodesIn(team, cluster, { movedFrom: 'Old/Name' }, 'Renamed');
    expect(astray(stack)).toEqual([]);
  });

  it('take linear work where the addresses drop all of each id', () => {
    const stack = newStack();
    const cluster = clusterIn(stack);
    const count = 30;
    Array.from({ length: count }, (_item, index) => nodesIn(stack, cluster, {}, String.fromCodePoint(0x4e00 + index)));
    const json = synth(stack);
    const groups = Object.keys(json.resource.aws_eks_node_group).map((name) => `aws_eks_node_group.${name}`);
    const hashing = jest.spyOn(TerraformStack.prototype, 'getLogicalId');
    const lines = linesOf(planIn(json, ...groups.map((address) => entry(address, 'delete', GROUP))));
    const hashes = hashing.mock.calls.length;
    hashing.mockRestore();
    expect(lines.filter((line) => /^prod\/.: deletes/.test(line))).toHaveLength(count);
    expect(hashes).toBeLessThan(8 * count);
  });
});

describe('groups', () => {
  it('may roll for a value that is not known yet', () => {
    const unknown = template({}, { after_unknown: { block_device_mappings: [{ ebs: [{ volume_size: true }] }] } });
    expect(outcome(rolling, unknown)).toEqual([
      'prod/General: may replace 37 nodes, 4 at a time, because only the apply will know diskSizeGiB',
      'roll',
    ]);
    expect(outcome(group('update', {}, { after_unknown: { launch_template: true } }))[1]).toBe('roll');
  });

  it("name the provider's argument where no prop has it, and never a prop that rolls nothing", () => {
    const labelled = group('update', { labels: { a: 'b' } }, NEW_VERSION);
    expect(outcome(labelled, template({ ebs_optimized: 'true' }))[0]).toMatch(/time, because ebs_optimized changed$/);
  });

  it('count a smaller size as a roll, and not a larger one', () => {
    const to = (size: number) => outcome(group('update', { scaling_config: [{ desired_size: size }] }));
    expect(to(10)).toEqual(['prod/General: shrinks from 37 to 10 nodes', 'roll']);
    expect(to(40)).toEqual(['prod/General: grows from 37 to 40 nodes', '']);
  });

  it('are replaced at their pace only if they are retired', () => {
    const input = { EKS_GROUPS: 'managed:general-:10%:900:general-1' };
    const record = entry(addressOf('terraform_data', 'Retirement'), 'delete create', { input });
    const successor = group('create delete', { capacity_type: 'SPOT' }, { replace_paths: [['capacity_type']] });
    const start = 'prod/General: replaces the group and its 37 nodes, the new group first';
    expect(outcome(successor, record)).toEqual([`${start}, 4 at a time, because capacityType changed`, 'replace,roll']);
    expect(outcome(successor)[0]).toContain('then all old nodes at once');
    expect(outcome(group('delete create', {}, {}, { action_reason: 'replace_because_tainted' }))[0]).toMatch(
      /the old group first.*because it is tainted$/,
    );
  });

  it('shrink to a maximum that is below their size, though the plan leaves the size', () => {
    const capped = (max: number) =>
      outcome(entry('aws_autoscaling_group.a', 'update', { desired_capacity: 20, max_size: 30 }, { max_size: max }));
    expect(capped(0)).toEqual([expect.stringContaining('shrinks from 20 to 0 nodes'), 'roll']);
    expect(capped(20)).toEqual(['aws_autoscaling_group.a: changes max_size', '']);
  });

  it('are drained at once by a new NoExecute taint', () => {
    const tainted = (effect: string) => outcome(group('update', { taint: [{ key: 'a', effect }] }));
    expect(tainted('NO_EXECUTE')).toEqual([expect.stringMatching(/changes taints, so .* evicted/), 'roll']);
    expect(tainted('NO_SCHEDULE')).toEqual(['prod/General: changes taints', '']);
  });

  describe('that leave the state', () => {
    const retirement = (actions = 'delete create', pace = '1', change = {}, more = {}) => {
      const input = { EKS_GROUPS: `managed:general-:${pace}:900:general-1` };
      return entry(addressOf('terraform_data', 'Retirement'), actions, { input }, {}, change, more);
    };

    it('are emptied, after a removed block or state rm', () => {
      const emptied = [expect.stringMatching(/^prod\/Cluster: empties the group general-1, .*SKIP_AWS_CLI/), 'roll'];
      expect(outcome(retirement(), group('forget'))).toEqual(emptied);
      expect(outcome(retirement())).toEqual(emptied);
      expect(linesOf(plan(retirement())).at(-1)).toBe('The plan changes no resource. It drains or ends nodes.');
      expect(outcome(retirement(undefined, '1', { before_sensitive: { input: true } }))[0]).not.toContain('general-1');
    });

    it('are not if no script runs for them, or they are gone', () => {
      const leaving = retirement('delete', '1', {}, { action_reason: 'delete_because_no_resource_config' });
      for (const record of [leaving, retirement('no-op'), retirement(undefined, '0')]) {
        expect(outcome(record, group('forget'))[1]).toBe('');
      }
      expect(harmsOf(reviewOf({ ...plan(retirement()), resource_drift: [group('delete')] }))).toEqual([]);
    });
  });

  it('roll in a module too, but an Auto Scaling group only with instance refresh', () => {
    const before = { desired_capacity: 20, launch_template: [{ id: 'lt-2', version: '1' }] };
    const refresh = [{ preferences: [{ min_healthy_percentage: 75 }] }];
    const theirs = (more: object) =>
      entry('module.eks.aws_autoscaling_group.this["a"]', 'update', { ...before, ...more }, {}, NEW_VERSION, {
        module_address: 'module.eks',
      });
    expect(outcome(theirs({ instance_refresh: refresh }))).toEqual([
      expect.stringContaining('module.eks.aws_autoscaling_group.this["a"]: may replace 20 nodes, 5 at a time'),
      'roll',
    ]);
    expect(outcome(theirs({}))).toEqual([expect.stringContaining('for new nodes only'), '']);
  });
});

describe('pools', () => {
  it('drift with a shared class', () => {
    const web = objects('Web', 'no-op', 'nodepool-web', [poolObject('web', 'shared')]);
    const [before, after] = [1, 2].map((maxPods) => [classObject('shared', { kubelet: { maxPods } })]);
    expect(
      linesOf(plan(batch(), web, objects('Shared', 'update', 'ec2nodeclass-shared', before, after))).slice(0, 2),
    ).toEqual([
      'prod/Web: Karpenter will replace its nodes, 10% at a time, because kubelet of prod/Shared changed',
      '',
    ]);
  });

  it('may drift when their values are not known, or when an alias follows an upgrade', () => {
    const unknown = batchClass({ role: 'a' }, {}, { after_unknown: { values: [true] } });
    expect(outcome(batch('no-op', { disruption: { budgets: [{ nodes: '2' }] } }), unknown)).toEqual([
      'prod/Batch: Karpenter may replace its nodes, 2 at a time, because only the apply will know its settings',
      'roll',
    ]);
    const aliased = { amiSelectorTerms: [{ alias: 'al2023@latest' }] };
    const upgrade = entry(addressOf('aws_eks_cluster'), 'update', CLUSTER, { version: '1.36' });
    expect(linesOf(plan(batch(), batchClass(aliased, aliased, {}, 'no-op'), upgrade)).slice(0, 2)).toEqual([
      'prod/Cluster: upgrades the control plane from 1.35 to 1.36',
      "prod/Batch: Karpenter may replace its nodes, 10% at a time, because the cluster's version changed",
    ]);
  });

  it('drift for a setting that becomes false', () => {
    expect(outcome(batch(), batchClass({}, { associatePublicIPAddress: false }))).toEqual([
      'prod/Batch: Karpenter will replace its nodes, 10% at a time, because associatePublicIPAddress changed',
      'roll',
    ]);
  });

  it('lose their nodes when they are deleted', () => {
    expect(outcome(batch('delete'))).toEqual([
      'prod/Batch: deletes the pool batch, so Karpenter drains all of its nodes at once',
      'delete,roll',
    ]);
  });
});

it('counts objects that a release loses as deleted, unless Helm keeps them', () => {
  const kept = { kind: 'Namespace', metadata: { name: 'a', annotations: { 'helm.sh/resource-policy': 'keep' } } };
  const losing = (...lost: object[]) => outcome(objects('Grafana', 'update', 'grafana', lost, []));
  expect(losing(kept, { kind: 'Service', metadata: { name: 'web' } })).toEqual([
    'prod/Grafana: deletes the Service web',
    'delete',
  ]);
  expect(losing(kept)).toEqual(['prod/Grafana: updates the release grafana', '']);
});

it('counts a dropped object as deleted where only the apply will know the others', () => {
  const declaring = (...names: string[]) => {
    const stack = newStack();
    const all = names.map((name) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } }));
    new KubernetesObjects(stack, 'Mine', { cluster: clusterIn(stack), objects: all });
    return synth(stack);
  };
  const old = declaring('a', 'b');
  const before = { name: 'mine', values: ['objects: [{ kind: ConfigMap, metadata: { name: a } }]'] };
  const unknown = { after_unknown: { values: [true] } };
  const json = planIn(old, entry(one(old, 'helm_release', 'Mine').address, 'update', before, {}, unknown));
  expect(harmsOf(reviewOf(json))).toEqual([]);
  (json.resource_changes[0] as any).change.after = { input: memoryOf(declaring('b')) };
  expect([linesOf(json)[0], harmsOf(reviewOf(json))]).toEqual([
    'prod/Mine: may delete the objects that have left the program',
    ['delete'],
  ]);
});

it.each([
  ['helm_release.crds', { name: 'crds', chart: 'oci://public.ecr.aws/karpenter/karpenter-crd' }, 'delete,roll'],
  ['kubectl_manifest.crd', { yaml_body: 'metadata: { name: nodepools.karpenter.sh }' }, 'delete,roll'],
  ['aws_instance.node', { tags_all: { 'kubernetes.io/cluster/prod': 'owned' } }, 'delete,roll'],
  ['aws_instance.bastion', { tags_all: { Name: 'bastion' } }, 'delete'],
])('knows whether nodes go with %s', (address, before, harms) => {
  expect(outcome(entry(address, 'delete', before))[1]).toBe(harms);
});

it("tells of imports, moves and forgotten resources, and counts others' resources", () => {
  const imported = group('no-op', {}, { importing: { id: 'prod:general' } });
  const moved = entry('aws_sqs_queue.new', 'no-op', {}, {}, {}, { previous_address: 'aws_sqs_queue.old' });
  const read = { ...entry('data.aws_region.here', 'read', null), mode: 'data' };
  const mild = [imported, moved, read, grafana('forget')];
  expect(linesOf(plan(...mild, entry('aws_s3_bucket.logs', 'delete', {})))).toEqual([
    'Other resources: deletes aws_s3_bucket.logs; moves 1 resource within the state',
    'prod/Grafana: forgets the release grafana, without deleting',
    'prod/General: imports 1 aws_eks_node_group',
    '',
    'The plan deletes 1 resource, forgets 1, imports 1 and moves 1. Every node keeps running.',
  ]);
  expect(outcome(...mild)[1]).toBe('');
  expect(outcome(entry('terraform_data.mine', 'delete create', {}))[1]).toBe('replace');
});

it('vouches for no plan that failed, and says when one is incomplete', () => {
  const failed = reviewOf({ ...plan(grafana('update')), errored: true });
  expect(asText(failed)).toMatch(/^Terraform failed.*cannot be applied/s);
  expect(asText(failed)).not.toContain('keeps running');
  expect([failureOf(failed, []), failureOf(failed, ['roll'])]).toEqual([undefined, expect.stringContaining('failed')]);
  expect(linesOf({ ...plan(grafana('update')), complete: false }).at(-1)).toContain('It is incomplete');
});

it.each(['before_sensitive', 'after_sensitive'])('prints nothing that %s marks', (side) => {
  const marked = { [side]: true };
  const changes = [
    grafana('delete', 'SECRET', { [side]: { name: true } }),
    entry(
      addressOf('aws_eks_cluster'),
      'update',
      { name: 'SECRET', version: 'SECRET1' },
      { version: 'SECRET2' },
      marked,
    ),
    group('update', { scaling_config: [{ desired_size: 31 }] }, { ...NEW_VERSION, [side]: { scaling_config: true } }),
    objects('Shared', 'update', 'a', [poolObject('SECRET'), { kind: 'SECRET' }], [], { [side]: { values: [true] } }),
    batch(),
    batchClass({}, { SECRET: 'SECRET' }, marked),
  ];
  expect(asText(reviewOf(plan(...changes)))).not.toMatch(/SECRET|37|31/);
  expect(harmsOf(reviewOf(plan(...changes)))).toEqual(['delete', 'roll']);
});

describe("users' text", () => {
  const TEXTS = ['`a``b`', '<img src=x> [a](b) **c** | @team #1 :tada:', ' a ', 'a\n# b\u001b[2J\u202e\0'];
  const review = (text: string) => reviewOf(plan(grafana('delete', text)));

  it.each(TEXTS)('%j is code in Markdown, and no control character reaches a terminal', async (text) => {
    const line = asText(review(text)).split('\n')[0];
    expect(line).toMatch(/^[ -~]+$/);
    const { children } = await parsers.markdown.parse(asMarkdown(review(text)), {} as any);
    expect(children.map(({ type }: any) => type)).toEqual(['paragraph', 'list']);
    expect(children[1].children[0].children[0].children.map(({ type, value }: any) => [type, value])).toEqual([
      ['inlineCode', 'prod/Grafana'],
      ['text', ': deletes the release '],
      ['inlineCode', line.replace('prod/Grafana: deletes the release ', '')],
    ]);
  });

  it('fits a comment however much there is, and keeps the worst', () => {
    const groups = Array.from({ length: 3000 }, (_item, index) =>
      entry(`aws_eks_node_group.a["${index}${'長'.repeat(400)}"]`, 'delete', GROUP),
    );
    const comment = asMarkdown(reviewOf(plan(...groups, entry(addressOf('aws_eks_cluster'), 'delete', CLUSTER))));
    expect(Buffer.byteLength(comment)).toBeLessThan(65_000);
    expect(comment).toMatch(/^.*\n\n- `prod\/Cluster`: deletes the cluster `prod`[^]*- And \d+ more lines/);
  });
});

describe('input', () => {
  it.each([
    [{ format_version: '1.0', values: {} }, 'is a state, not a plan'],
    [{ version: 4, lineage: 'a', resources: [] }, 'is a state, not a plan'],
    [program, 'is a configuration'],
    [null, 'is not a plan'],
    [{ format_version: '2.0', planned_values: {} }, 'format_version'],
    [{ format_version: '1.2', resource_changes: {} }, 'is not a list'],
    [plan({}), 'lacks its address'],
    [plan(grafana('shred')), 'has the action "shred"'],
  ])('number %# is refused', (json, message) => {
    expect(() => reviewOf(json)).toThrow(message);
  });

  it('--fail-on takes any letter case and spaces, and no other word', () => {
    expect(harmsIn([' Delete, ROLL', 'replace'])).toEqual(['delete', 'roll', 'replace']);
    expect(() => harmsIn(['destroy'])).toThrow('--fail-on ("destroy") takes delete, replace, roll');
    expect(() => harmsIn([''])).toThrow('--fail-on ("")');
  });
});

it.each([
  [['--fail-on', 'replace,roll', '--markdown'], 0, '- `prod/Grafana`: deletes the release `grafana`'],
  [['--fail-on', 'delete', '--fail-on', 'roll'], 1, 'prod/Grafana: deletes the release grafana'],
  [['--fail-on', 'all'], 2, '--fail-on ("all")'],
])(
  'the command with %j exits with %d',
  async (args, code, text) => {
    const main = join(__dirname, '../../lib/cli/main.ts');
    const input = JSON.stringify(plan(grafana('delete')));
    const result = await run(process.execPath, ['--import=tsx', main, 'review', '-', ...args], { input });
    expect([result.code, result.stdout + result.stderr]).toEqual([code, expect.stringContaining(text)]);
  },
  60_000,
);
