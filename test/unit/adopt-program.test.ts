import * as fc from 'fast-check';
import { Call, Draft } from '../../lib/cli/adopt/draft';
import { type Found, Inventory } from '../../lib/cli/adopt/inventory';
import { literalOf } from '../../lib/cli/adopt/literals';
import { programOf } from '../../lib/cli/adopt/program';
import { reportOf } from '../../lib/cli/adopt/report';
import { stackOfProgram } from '../support/adopt';
import { SUBNET_IDS, one, synth } from '../support/stack';

const found = (type: string, label: string, values = {}): Found => ({ type, label, values, secrets: [] });
const CLUSTER = found('aws_eks_cluster', 'aws_eks_cluster.this', {
  name: 'prod',
  arn: 'arn:aws-cn:eks:cn-north-1:123456789012:cluster/prod',
});
const INVENTORY = new Inventory(CLUSTER, [CLUSTER]);

function draftWithCluster() {
  const draft = new Draft();
  const cluster = draft.add('Cluster', 'Cluster', { name: 'prod', version: '1.36', subnetIds: SUBNET_IDS });
  draft.import(cluster, CLUSTER, 'prod');
  return { draft, cluster: cluster.reference };
}

it('any data comes back from its literal', async () => {
  const pieces = fc.constantFrom('`', '${', '\\', '\n', '\r', '"', "'", '\u2028', '\u202e', '\0', '__proto__', '*/');
  const text = fc.array(fc.oneof(pieces, fc.string({ unit: 'binary', maxLength: 3 }))).map((all) => all.join(''));
  await fc.assert(
    fc.property(
      fc.array(fc.tuple(text, fc.oneof(text, fc.array(text), fc.integer(), fc.constant(null)))),
      (entries) => {
        const data = Object.fromEntries(entries);
        const source = literalOf(data, { of: String, ofType: String });
        expect(source).not.toMatch(/[\r\0\u2028\u202e]/);
        expect(JSON.stringify(new Function(`return ${source}`)())).toBe(JSON.stringify(data));
      },
    ),
    { seed: 15, numRuns: 200 },
  );
});

it('a construct follows those that it refers to, whatever their names', async () => {
  const { draft, cluster } = draftWithCluster();
  const props = { cluster, instanceTypes: ['m7g.large'], minSize: 1, maxSize: 2 };
  const group = draft.add('ManagedNodeGroup', 'default', { ...props, os: new Call('OperatingSystem', 'bottlerocket') });
  const others = ['class', '1st', 'Class', '节点'].map((name) => draft.add('ManagedNodeGroup', name, props));
  group.props.dependsOn = others.map(({ reference }) => reference);
  const program = await programOf(INVENTORY, draft);
  expect(program).toContain('dependsOn: [classGroup, group1st, class2Group, managedNodeGroup]');
  expect(program).toMatch(/^new ManagedNodeGroup\(stack, 'DefaultGroup', \{\n {2}cluster,$/m);
  const json = synth(stackOfProgram(program));
  expect(one(json, 'aws_eks_node_group', 'Default').ami_type).toContain('BOTTLEROCKET');
  expect(json.provider.aws).toEqual([{ region: 'cn-north-1', allowed_account_ids: ['123456789012'] }]);
  const block = { id: 'prod', to: one(json, 'aws_eks_cluster').address };
  expect(json.import).toContainEqual(block);
  expect(synth(stackOfProgram(program, { imports: false })).import).not.toContainEqual(block);
});

it("a comment and the provider's own settings stay text", async () => {
  const { draft } = draftWithCluster();
  draft.provider.defaultTags = [{ tags: { Note: '${path.root}' } }];
  const comment = 'one\nthrow 1;\u2028throw 2;\rthrow 3;';
  const module = '@cdktf/provider-aws/lib/ssm-parameter';
  draft.add('SsmParameter', 'note', { name: 'note', type: 'String', value: '%{ if }' }, { module, comment });
  draft.declarations.shift();
  const json = synth(stackOfProgram(await programOf(INVENTORY, draft)));
  expect(one(json, 'aws_ssm_parameter').value).toBe('%%{ if }');
  expect(json.provider.aws[0].default_tags[0].tags.Note).toBe('$${path.root}');
});

it('the report lists what no construct mentions, and a name can forge no line or command', () => {
  const [vpc, key] = [found('aws_vpc', 'aws_vpc.main["a\n\u001b[2J"]'), found('aws_kms_key', 'arn:aws:kms:key/1')];
  const { draft } = draftWithCluster();
  draft.leave(key, 'The cluster refers to it.');
  const steps = [{ text: 'Drain.', commands: [['kubectl', 'drain', 'a; rm -r $HOME']] }];
  const report = reportOf(new Inventory(CLUSTER, [CLUSTER, vpc, key]), draft, steps);
  expect(report).toContain('imports 1 of the 3 resources');
  expect(report).toContain('depend on it.\n    aws_vpc.main["a\\u000a\\u001b[2J"]\n');
  expect(report).toContain('refers to it.\n    aws_kms_key arn:aws:kms:key/1\n');
  expect(report).toContain("kubectl drain 'a; rm -r $HOME'\n");
});
