// Rules about hardware that only the plan can decide.
import { TerraformVariable } from 'cdktf';
import { Karpenter, KarpenterNodePool } from 'cdktf-eks';
import { KEY_ARN, fleet } from '../support/nodes';
import { SUBNET_IDS, newStack } from '../support/stack';
import { type Attempt, type RenderOptions, attemptEach } from '../support/terraform';

const SOUND = { types: ['c6in.32xlarge', 'c12in.large'], pods: 20, disk: 100, life: '72h' };

/** Zone a has these types. Zone b, which holds the second subnet, has only t3.medium. */
const offerings = (...types: string[]) => ({
  'data.aws_ec2_instance_type_offerings': {
    instance_types: ['t3.medium', ...types],
    locations: ['eu-west-1b', ...types.map(() => 'eu-west-1a')],
  },
  'data.aws_subnets': { ids: [SUBNET_IDS[1]] },
});

const CASES = {
  sound: {},
  china: { region: 'cn-north-1' },
  wrong: { variables: { types: ['c6in.32xlarge', 't3.large'], pods: 110, disk: 20_000 } },
  brief: { variables: { life: '1m' } },
  unoffered: { mocks: offerings('m6i.large', 'm5.large', 'c6in.32xlarge') },
} satisfies Record<string, RenderOptions>;

let attempts: Record<keyof typeof CASES, Attempt>;
const errorsOf = (name: keyof typeof CASES) => attempts[name].errors.join('\n').replace(/\s+/g, ' ');

beforeAll(async () => {
  const stack = newStack();
  const { cluster, group } = fleet({}, stack);
  const variable = (name: keyof typeof SOUND, type: string) =>
    new TerraformVariable(stack, name, { type, default: SOUND[name] });
  const kmsKeyArn = new TerraformVariable(stack, 'key', { default: KEY_ARN }).stringValue;
  const zoneA = [SUBNET_IDS[0]];
  group('managed', { disk: { kmsKeyArn } }, 'System');
  group(
    'managed',
    { instanceTypes: variable('types', 'list(string)').listValue, efaInterfaces: 1, subnetIds: zoneA },
    'Efa',
  );
  group(
    'managed',
    { instanceTypes: ['m6i.large', 't3.medium'], kubelet: { maxPods: variable('pods', 'number').numberValue } },
    'Dense',
  );
  const disk = { diskSizeGiB: variable('disk', 'number').numberValue, disk: { type: 'gp2' } };
  group('selfManaged', { ...disk, instanceTypes: ['m5.large'], drain: false }, 'Own');
  const karpenter = new Karpenter(stack, 'Karpenter', { cluster });
  new KarpenterNodePool(stack, 'Pool', { karpenter, expireAfter: variable('life', 'string').stringValue });
  const results = await attemptEach(stack, Object.values(CASES));
  attempts = Object.fromEntries(Object.keys(CASES).map((name, index) => [name, results[index]])) as any;
});

it('passes sound values, and a type that is newer than the table', () => {
  expect(attempts.sound.errors).toEqual([]);
});

it.each([
  /\[prod\/Efa\] efaInterfaces \(1\) is more than the instance types take: instanceTypes is c6in.32xlarge, t3.large/,
  /\[prod\/Dense\] kubelet.maxPods \(110\).*m6i.large has addresses for 29 pods/,
  /\[prod\/Own\] diskSizeGiB \(20000\) must be from 1 to 16384 GiB for gp2/,
])('refuses variables with %s', (message) => {
  expect(errorsOf('wrong')).toMatch(message);
});

it('refuses a variable that would expire nodes at once', () => {
  expect(errorsOf('brief')).toMatch(/expireAfter \("1m"\) would replace each node/);
});

it('names each group that has a subnet in a zone with none of its types, and no other', () => {
  const named = errorsOf('unoffered').match(/instanceTypes \([^)]*\) of \S+ is not offered in [\w-]+/g);
  expect([...new Set(named)]).toEqual([
    'instanceTypes (m5.large) of prod/Own is not offered in eu-west-1b',
    'instanceTypes (m6i.large) of prod/System is not offered in eu-west-1b',
  ]);
});

it("grants a volume's key to Auto Scaling's role in the stack's partition", () => {
  expect(attempts.china.state!.one('aws_kms_grant')).toMatchObject({
    grantee_principal:
      'arn:aws-cn:iam::123456789012:role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling',
    operations: expect.arrayContaining(['CreateGrant', 'Decrypt', 'GenerateDataKeyWithoutPlaintext', 'ReEncryptFrom']),
  });
});

it('holds reservations that are variables to the type and the disk', async () => {
  const { stack, group } = fleet();
  const text = (name: string, value: string) => new TerraformVariable(stack, name, { default: value }).stringValue;
  const kubelet = {
    kubeReserved: {
      memory: text('memory', '3.5Gi'),
      cpu: text('cpu', '1999m'),
      'ephemeral-storage': text('disk', '1G'),
    },
    systemReserved: { memory: '4Gi' },
    evictionHard: { 'memory.available': text('free', '5%') },
  };
  group('managed', { instanceTypes: ['m7i.large'], kubelet }, 'Reserving');
  const cases = [{}, { memory: '4096Mi' }, { cpu: '2' }, { disk: '20Gi' }].map((variables) => ({ variables }));
  const errors = (await attemptEach(stack, cases)).map((attempt) => attempt.errors.join().replace(/\s+/g, ' '));
  expect(errors).toEqual([
    '',
    expect.stringMatching(/kubeReserved.memory \("4096Mi"\) with .* leaves pods no memory: m7i.large has 8 GiB/),
    expect.stringContaining('kubelet.kubeReserved.cpu ("2") leaves pods no CPU'),
    expect.stringContaining('("20Gi") leaves pods nothing of diskSizeGiB (20)'),
  ]);
});
