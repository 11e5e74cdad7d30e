import { IamRole } from '@cdktf/provider-aws/lib/iam-role';
import { LaunchTemplate } from '@cdktf/provider-aws/lib/launch-template';
import {
  Aspects,
  DataResource,
  Fn,
  Lazy,
  TerraformDataSource,
  TerraformResource,
  TerraformVariable,
  Token,
} from 'cdktf';
import { Cluster, ManagedNodeGroup, NodeRole } from 'cdktf-eks';
import { declareEverything } from '../support/everything';
import { SUBNET_IDS, all, dependenciesOf, newStack, one, synth } from '../support/stack';

function given() {
  const stack = newStack();
  const cluster = new Cluster(stack, 'Cluster', { version: '1.36', subnetIds: SUBNET_IDS });
  const group = new ManagedNodeGroup(stack, 'General', {
    cluster,
    instanceTypes: ['m6i.large'],
    minSize: 1,
    maxSize: 2,
  });
  return { stack, cluster, group };
}

it("every resource and data source is an instance of its provider's class, so an aspect sees them all", () => {
  const stack = newStack();
  declareEverything(stack, new Cluster(stack, 'Cluster', { version: '1.36', subnetIds: SUBNET_IDS }));
  Aspects.of(stack).add({
    visit(node) {
      if (node instanceof IamRole) node.maxSessionDuration = 7200;
    },
  });
  const roles = all(synth(stack), 'aws_iam_role');
  expect(roles.length).toBeGreaterThan(10);
  expect(roles.filter((role) => role.max_session_duration !== 7200)).toEqual([]);
  const elements = stack.node
    .findAll()
    .filter((each) => each instanceof TerraformResource || each instanceof TerraformDataSource);
  expect(elements.length).toBeGreaterThan(100);
  expect(elements.filter((each: any) => each.constructor.tfResourceType !== each.terraformResourceType)).toEqual([]);
});

it('what is set on an element in the tree holds when the same object is read from its construct', () => {
  const { stack, cluster, group } = given();
  const [plane, nodes] = [cluster, group].map((each) => each.node.findChild('Resource') as any);
  plane.importFrom('prod');
  plane.tags = { owner: 'platform' };
  nodes.overrideLogicalId('general');
  nodes.moveFromId('aws_eks_node_group.old');
  expect([cluster.resource === plane, group.resource === nodes]).toEqual([true, true]);
  const json = synth(stack);
  expect(json.import).toContainEqual({ id: 'prod', to: one(json, 'aws_eks_cluster').address });
  expect(json.moved).toEqual([{ from: 'aws_eks_node_group.old', to: 'aws_eks_node_group.general' }]);
  expect(one(json, 'aws_eks_cluster').tags).toEqual({ owner: 'platform' });
});

it('a move that is stated before a new logical id still leads to the resource, as in plain cdktf', () => {
  const { stack, group } = given();
  group.resource.moveFromId('aws_eks_node_group.old');
  group.resource.overrideLogicalId('general');
  const json = synth(stack);
  expect(json.moved[0].to).toBe(one(json, 'aws_eks_node_group').address);
});

it('a logical id can be overridden after our checks have read it', () => {
  const { stack, cluster } = given();
  const role = new NodeRole(stack, 'Nodes', { cluster });
  role.node
    .findAll()
    .find((each) => each instanceof IamRole)!
    .overrideLogicalId('nodes');
  expect(one(synth(stack), 'aws_eks_access_entry', 'Nodes').principal_arn).toBe('${aws_iam_role.nodes.arn}');
});

it('a setting made on one reaches the output beside ours', () => {
  const { stack, group } = given();
  const own = new DataResource(stack, 'Own', {});
  expect(group.launchTemplate).toBeInstanceOf(LaunchTemplate);
  group.launchTemplate.putMonitoring({ enabled: true });
  group.resource.lifecycle = { preventDestroy: true };
  group.resource.addOverride('depends_on', [`terraform_data.${own.friendlyUniqueId}`]);
  const json = synth(stack);
  expect(one(json, 'aws_launch_template')).toMatchObject({
    monitoring: { enabled: true },
    metadata_options: { http_tokens: 'required' },
  });
  const { lifecycle, depends_on } = one(json, 'aws_eks_node_group');
  expect(lifecycle).toEqual({ prevent_destroy: true, create_before_destroy: true });
  expect(depends_on).toEqual(
    expect.arrayContaining(['terraform_data.Own', one(json, 'aws_eks_addon', 'VpcCni').address]),
  );
});

it('our references follow an overridden logical id', () => {
  const { stack, cluster } = given();
  cluster.resource.overrideLogicalId('adopted');
  const json = synth(stack);
  expect(dependenciesOf(json, one(json, 'aws_eks_node_group').address)).toContain('aws_eks_cluster.adopted');
});

it("cdktf's usual tagging aspect reaches our resources", () => {
  const { stack } = given();
  Aspects.of(stack).add({
    visit(node: any) {
      if ('tags' in node && 'tagsInput' in node) node.tags = { ...node.tagsInput, owner: 'platform' };
    },
  });
  const json = synth(stack);
  const tagged = ['aws_eks_cluster', 'aws_iam_role', 'aws_eks_node_group'].flatMap((type) => all(json, type));
  expect(tagged.map(({ tags }) => tags.owner)).toEqual(new Array(5).fill('platform'));
});

it('HCL output is refused with the remedy', () => {
  expect(() => given().stack.toHclTerraform()).toThrow(/without --hcl/);
});

describe('beside a plain resource', () => {
  function both(change: (role: IamRole, variable: TerraformVariable) => void) {
    const stack = newStack();
    const variable = new TerraformVariable(stack, 'value', {});
    const cluster = new Cluster(stack, 'Cluster', { version: '1.36', subnetIds: SUBNET_IDS });
    const ours = new NodeRole(stack, 'Ours', { cluster }).node.findAll().find((each) => each instanceof IamRole)!;
    const plain = new IamRole(stack, 'Plain', { assumeRolePolicy: '{}' });
    [ours, plain].forEach((role) => change(role, variable));
    return { stack, ours, plain };
  }

  it.each<[string, (variable: TerraformVariable) => unknown]>([
    ['tokens in text and in keys', (v) => ({ [`a-${v.stringValue}`]: `${v.numberValue} of ${v.stringValue}` })],
    ['tokens of each type', (v) => [v.listValue, v.numberValue, v.booleanValue, Token.asStringMap(v.value)]],
    ['a function call', (v) => Fn.join(',', [v.stringValue, 'b'])],
    ['hand-written syntax', (v) => ['${var.x}', '$${x}', `\${upper(${v.stringValue})}`]],
    ['a lazy value', () => [Lazy.anyValue({ produce: () => undefined }), Lazy.anyValue({ produce: () => ({ a: 1 }) })]],
    ['empty values', () => ({ a: null, b: [], c: '', d: 0, e: false, f: [undefined] })],
  ])('ours writes the same for %s', (_name, valueOf) => {
    const { stack, ours, plain } = both((role, variable) => role.addOverride('extra', valueOf(variable)));
    const roles = synth(stack).resource.aws_iam_role;
    expect(roles[plain.friendlyUniqueId].extra).toBeDefined();
    expect(roles[ours.friendlyUniqueId].extra).toEqual(roles[plain.friendlyUniqueId].extra);
  });
});
