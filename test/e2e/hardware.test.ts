// In moto's eu-west-1, zone c does not offer r8i.large.
import { KmsKey } from '@cdktf/provider-aws/lib/kms-key';
import { Network } from 'cdktf-eks';
import { elements } from '../support/aws/protocol';
import { fleet } from '../support/nodes';
import { expectRefusal, scenario } from '../support/sandbox';
import { newStack } from '../support/stack';

const GAP = 'instanceTypes (r8i.large) of prod/Memory is not offered in eu-west-1c';

scenario('the first plan names a zone of a new Network that lacks a type', {}, async (sandbox) => {
  const stackWith = (props: object) => {
    const stack = newStack();
    const { group } = fleet({ subnetIds: new Network(stack, 'Network', { zoneCount: 3 }).privateSubnetIds }, stack);
    group('managed', {}, 'System');
    group('managed', { instanceTypes: ['r8i.large'], ...props }, 'Memory');
    return stack;
  };
  await expectRefusal(sandbox, stackWith({}), GAP);
  const changes = await sandbox.plan(stackWith({ instanceTypes: ['r8i.large', 'r6i.large'] }));
  expect(changes.filter(({ type }) => type === 'aws_eks_node_group')).toHaveLength(2);
});

scenario(
  'a group that runs is only warned of such a zone, and its key has a grant until the end',
  {},
  async (sandbox) => {
    const { moto, home } = sandbox.aws;
    const subnetIn = async (zone: string) => {
      const filter = { 'Filter.1.Name': 'availability-zone', 'Filter.1.Value.1': `${home}${zone}` };
      return elements(await moto.query('ec2', home, 'DescribeSubnets', filter), 'subnetId')[0];
    };
    const subnetIds = [await subnetIn('a'), await subnetIn('c')];
    const stackWith = (type: string) => {
      const { stack, group } = fleet({ subnetIds });
      group('managed', { instanceTypes: [type], disk: { kmsKeyArn: new KmsKey(stack, 'Key').arn } }, 'Memory');
      return stack;
    };
    await expectRefusal(sandbox, stackWith('r8i.large'), GAP);

    const created = (await sandbox.apply(stackWith('r6i.large'))).map(({ type }) => type);
    expect(created.lastIndexOf('aws_kms_grant')).toBeLessThan(created.indexOf('aws_eks_node_group'));
    expect(sandbox.state.one('aws_kms_grant').grant_id).toBeTruthy();
    expect(await moto.query('iam', home, 'ListRoles')).toContain('role/aws-service-role/autoscaling.amazonaws.com/');
    expect(await sandbox.plan()).toEqual([]);

    const printed = await sandbox.print(['plan'], stackWith('r8i.large'));
    expect(printed.replace(/\s+/g, ' ')).toMatch(/Warning: Check block assertion failed.*r8i.large.*eu-west-1c/);
    await sandbox.destroy();
    expect(await sandbox.aws.leftovers()).toEqual([]);
  },
);
