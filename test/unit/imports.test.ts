import { TerraformVariable } from 'cdktf';
import { AccessEntry, Cluster, FargateProfile, ManagedNodeGroup, SelfManagedNodeGroup } from '../../lib';
import { newStack, synth } from '../support/stack';

const ADMIN = 'arn:aws:iam::123456789012:role/admin';

function stackWith(imports: Record<string, string>) {
  const stack = newStack();
  const subnetIds = ['subnet-0a1b2c3d', 'subnet-0a1b2c3e'];
  const cluster = new Cluster(stack, 'Cluster', { name: 'prod', version: '1.36', subnetIds, admins: [ADMIN], imports });
  new ManagedNodeGroup(stack, 'General', { cluster, instanceTypes: ['m7g.large'], minSize: 2, maxSize: 3 });
  return stack;
}

/** The body of the resource that an id is imported into. */
function targetOf(json: any, id: string) {
  const [type, name] = json.import.find((block: any) => block.id === id).to.split(/[.[]/);
  return json.resource[type][name];
}

test('a type, with a name or an ARN where there are several, finds its resource', () => {
  const json = synth(
    stackWith({
      aws_eks_cluster: 'prod',
      'aws_eks_addon coredns': 'prod:coredns',
      'aws_iam_role_policy_attachment AmazonEKSClusterPolicy': 'role/policy',
    }),
  );
  expect(targetOf(json, 'prod').name).toBe('prod');
  expect(targetOf(json, 'prod:coredns').addon_name).toBe('coredns');
  expect(targetOf(json, 'role/policy').policy_arn).toContain('AmazonEKSClusterPolicy');
});

test('an id stays text, and a token in it resolves', () => {
  const stack = newStack();
  const { stringValue } = new TerraformVariable(stack, 'name', { type: 'string' });
  const subnetIds = ['subnet-0a1b2c3d', 'subnet-0a1b2c3e'];
  const imports = { aws_cloudwatch_log_group: `\${x}/${stringValue}` };
  new Cluster(stack, 'Cluster', { name: 'prod', version: '1.36', subnetIds, imports });
  expect(synth(stack).import[0].id).toMatch(/^\$\$\{x\}\/\$\{var\.name\}$|"\$\$\{x\}\/.*var\.name/);
});

test.each([
  [{ aws_eks_addon: 'x' }, /imports \("aws_eks_addon"\) names \d resources. Use one of .*"aws_eks_addon coredns"/],
  [{ aws_eks_node_group: 'x' }, /names no resource of this construct. Use one of .*"aws_eks_cluster"/],
  [{ aws_eks_cluster: 'x', 'aws_eks_cluster prod': 'x' }, /names the same resource as "aws_eks_cluster"/],
])('%j is refused with the keys that would do', (imports, message) => {
  expect(() => synth(stackWith(imports))).toThrow(message);
});

test("a principal's ARN or name finds its entry and its policies", () => {
  const imports = { [`aws_eks_access_entry ${ADMIN}`]: 'entry', 'aws_eks_access_policy_association admin': 'policy' };
  const json = synth(stackWith(imports));
  expect(targetOf(json, 'entry').principal_arn).toContain(ADMIN);
  expect(json.import.find((block: any) => block.id === 'policy').to).toContain('role-admin');
});

test('a construct reaches what it shares under the cluster, and two cannot both import that', () => {
  const stack = stackWith({});
  const cluster = stack.node.findChild('Cluster') as Cluster;
  const role = (name: string) => ({ arn: `arn:aws:iam::123456789012:role/${name}`, name });
  const people = { cluster, principalArn: role('people').arn, imports: { aws_eks_access_entry: 'people' } };
  new AccessEntry(stack, 'People', { ...people, access: 'view' });
  new FargateProfile(stack, 'Jobs', { cluster, selectors: [{ namespace: 'a' }], imports: { aws_iam_role: 'fargate' } });
  const sizes = { instanceTypes: ['m7g.large'], minSize: 1, maxSize: 1, drain: false };
  const imports = { aws_eks_access_entry: 'nodes' };
  new SelfManagedNodeGroup(stack, 'Own', { cluster, ...sizes, role: role('nodes'), imports });
  const json = synth(stack);
  expect(targetOf(json, 'people').principal_arn).toContain(role('people').arn);
  expect(targetOf(json, 'nodes').principal_arn).toBe(role('nodes').arn);
  expect(targetOf(json, 'fargate').assume_role_policy).toContain('eks-fargate-pods');

  new AccessEntry(stack, 'Again', { ...people, access: 'edit' });
  expect(() => synth(stack)).toThrow(/names the same resource as "aws_eks_access_entry" of prod\/People/);
});
