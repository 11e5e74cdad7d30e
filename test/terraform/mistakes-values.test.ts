// Mistakes in values that only the plan knows.
import { TerraformOutput, TerraformVariable } from 'cdktf';
import { AccessEntry, Karpenter, KarpenterNodePool, Network, WorkloadIdentity } from 'cdktf-eks';
import { KEY_ARN, clusterIn, nodesIn, roleNamed, textVariable } from '../support/clusters';
import { newStack, one, synth } from '../support/stack';
import { type RenderOptions, attemptEach, evaluate } from '../support/terraform';

type Case = [options: RenderOptions, refusal?: RegExp];

/** Each case is refused for its own reason alone, or not at all. */
async function judge(stack: Parameters<typeof attemptEach>[0], cases: Case[]) {
  const attempts = await attemptEach(
    stack,
    cases.map(([options]) => options),
  );
  expect(attempts.map(({ errors }) => errors)).toEqual(
    cases.map(([, refusal]) => (refusal ? [expect.stringMatching(refusal)] : [])),
  );
}

it('holds written ARNs to a region and an account that only the plan knows', async () => {
  const stack = newStack({ region: undefined });
  const cluster = clusterIn(stack, { kmsKeyArn: KEY_ARN });
  nodesIn(stack, cluster);
  new WorkloadIdentity(stack, 'App', { cluster, namespace: 'apps', serviceAccountName: 'app', role: roleNamed('app') });
  await judge(stack, [
    [{ region: 'eu-west-1' }],
    [
      { region: 'us-east-2' },
      /\[prod\/Cluster\] kmsKeyArn .* region eu-west-1, and must be in the provider's, us-east-2/,
    ],
    [
      { mocks: { 'data.aws_caller_identity': { account_id: '210987654321' } } },
      /\[prod\/App\/Identity\] role .* another account/,
    ],
  ]);
});

it('holds a principal to a partition that only the plan knows', async () => {
  const stack = newStack({ region: undefined });
  const cluster = clusterIn(stack);
  nodesIn(stack, cluster);
  new AccessEntry(stack, 'Viewers', { cluster, principalArn: roleNamed('viewers').arn, access: 'view' });
  await judge(stack, [
    [{ region: 'us-east-2' }],
    [
      { region: 'cn-north-1' },
      /\[prod\/Viewers\] principalArn .* partition aws, and must be in the provider's, aws-cn/,
    ],
  ]);
});

it('judges ARNs, tags and ranges in variables, and takes a null or a sensitive one', async () => {
  const stack = newStack();
  const cluster = clusterIn(stack, {
    logKmsKeyArn: new TerraformVariable(stack, 'key', { type: 'string', default: KEY_ARN, sensitive: true })
      .stringValue,
    permissionsBoundary: textVariable(stack, 'boundary'),
    admins: [textVariable(stack, 'admin', roleNamed('admin').arn)],
    serviceCidr: textVariable(stack, 'services', '172.20.0.0/16'),
    hybridNodes: { nodeCidrs: ['10.80.0.0/16'] },
    publicAccessCidrs: [textVariable(stack, 'office', '203.0.113.0/24')],
  });
  nodesIn(stack, cluster);
  const tags = { team: textVariable(stack, 'team', 'Büro 東京') };
  new WorkloadIdentity(stack, 'App', { cluster, namespace: 'apps', serviceAccountName: 'app', tags });
  const given = (variables: Record<string, string>) => ({ variables: { boundary: null, ...variables } });
  await judge(stack, [
    [given({})],
    [given({ key: KEY_ARN.replace('eu-west-1', 'us-east-2') }), /logKmsKeyArn \(var.key\) is in another region/],
    [given({ admin: roleNamed('AWSReservedSSO_Admin_01').arn }), /admins\[0\] \(var.admin\) lacks the path/],
    [given({ team: 'R&D' }), /tags\["team"\] \(var.team\) reaches IAM/],
    [given({ services: '172.20.0.5/16' }), /serviceCidr \("172.20.0.5\/16"\) must start at the first address/],
    [given({ services: '10.80.4.0/24' }), /nodeCidrs \("10.80.0.0\/16"\) and serviceCidr \("10.80.4.0\/24"\) overlap/],
    [given({ office: '2001:db8::/32' }), /holds an IPv6 range/],
  ]);
});

it("judges a network's range in a variable", async () => {
  const stack = newStack();
  new Network(stack, 'Network', { cidr: textVariable(stack, 'cidr'), zones: ['eu-west-1a', 'eu-west-1b'] });
  await judge(stack, [
    [{ variables: { cidr: '100.64.0.0/16' } }],
    [{ variables: { cidr: '127.0.0.0/16' } }, /no VPC can be/],
  ]);
});

it('warns of the price of a version that a variable gives', async () => {
  const stack = newStack();
  nodesIn(stack, clusterIn(stack, { version: textVariable(stack, 'kubernetes') }));
  // `terraform test` renders nothing once a check has failed, so its condition is evaluated alone.
  const checks = Object.values<any>(synth(stack).check).map(({ assert }) => assert);
  const { condition } = checks.find(({ error_message }) => /past standard support.*\$0.60 an hour/.test(error_message));
  const alone = newStack();
  textVariable(alone, 'kubernetes');
  new TerraformOutput(alone, 'passes', { value: condition });
  expect(await evaluate(alone, { kubernetes: '1.35' })).toEqual({ passes: true });
  expect(await evaluate(alone, { kubernetes: '1.34' })).toEqual({ passes: false });
});

it("holds a pool's zones to those that its network turns out to have", async () => {
  const stack = newStack();
  const cluster = clusterIn(stack, { subnetIds: new Network(stack, 'Network').privateSubnetIds });
  nodesIn(stack, cluster);
  const requirements = [{ key: 'topology.kubernetes.io/zone', values: ['eu-west-1c'] }];
  new KarpenterNodePool(stack, 'Pool', { karpenter: new Karpenter(stack, 'Karpenter', { cluster }), requirements });
  await judge(stack, [
    [{ mocks: { 'data.aws_availability_zones': { names: ['eu-west-1b', 'eu-west-1c'] } } }],
    [{}, /\[prod\/Pool\] .*"eu-west-1c".* are in eu-west-1a, eu-west-1b/],
  ]);
});

it('names a subnet in a zone without EKS', async () => {
  const stack = newStack({ region: 'us-east-1' });
  nodesIn(stack, clusterIn(stack));
  const { address } = one(synth(stack), 'data.aws_subnets', 'Unserved');
  const mocks = { [address]: { ids: ['subnet-0bbbbbbbbbbbbbbb2'] } };
  await judge(stack, [[{}], [{ mocks }, /subnetIds \(subnet-0b+2\) is in a zone where EKS runs no control plane/]]);
});
