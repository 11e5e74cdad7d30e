import { TerraformVariable } from 'cdktf';
import { Cluster, ManagedNodeGroup } from '../../lib';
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
