import { TerraformVariable } from 'cdktf';
import { textVariable } from '../support/clusters';
import { fleet } from '../support/nodes';
import { attemptEach, render, validate } from '../support/terraform';

it('takes prices, ages and timeouts from variables, and chooses among the types that a region offers', async () => {
  const { stack, group } = fleet();
  const number = (name: string, value: number) => new TerraformVariable(stack, name, { default: value }).numberValue;
  const timeouts = { updateMinutes: number('minutes', 25) };
  const instanceRequirements = { minCpus: 2, maxCpus: 2, minMemoryGiB: 8, families: ['m*'] };
  group('managed', { instanceTypes: undefined, instanceRequirements, timeouts }, 'Managed');
  group('selfManaged', {
    capacityType: 'spot',
    spotMaxPrice: textVariable(stack, 'price', '0.05'),
    maxInstanceLifetimeDays: number('days', 2),
    drain: false,
    timeouts,
  });
  const offering = (...instance_types: string[]) => ({
    [`data.aws_ec2_instance_type_offerings`]: { instance_types, locations: instance_types.map(() => 'eu-west-1a') },
  });
  const mocks = offering('m5.large', 'm6i.large', 'm6g.large', 'm6i.xlarge');
  const [sound, priced, bare] = await attemptEach(stack, [
    { mocks },
    { mocks, variables: { price: 'cheap' } },
    { mocks: offering() },
  ]);
  expect(sound.errors).toEqual([]);
  expect(sound.state!.one('aws_eks_node_group')).toMatchObject({
    instance_types: ['m6i.large', 'm5.large'],
    timeouts: { update: '25m' },
  });
  expect(sound.state!.one('aws_autoscaling_group')).toMatchObject({
    max_instance_lifetime: 172_800,
    timeouts: { update: '25m' },
    mixed_instances_policy: [{ instances_distribution: [{ spot_max_price: '0.05' }] }],
  });
  expect(priced.errors).toEqual([expect.stringContaining('spotMaxPrice ("cheap") must be a price')]);
  expect(bare.errors).toEqual([expect.stringContaining('only by types that this region does not offer')]);
});

it('writes the types of a self-managed group as blocks that the provider takes', async () => {
  const { stack, group } = fleet();
  group('selfManaged', {
    instanceTypes: undefined,
    instanceRequirements: { minCpus: 2, minMemoryGiB: 4 },
    drain: false,
  });
  expect(await validate(stack)).toEqual([]);
});

it('requires IMDSv2 unless a group allows version 1', async () => {
  const { stack, group } = fleet();
  group('managed', {}, 'Strict');
  group('managed', { allowImdsV1: true }, 'Lax');
  const state = await render(stack);
  const tokensOf = (id: string) => state.one('aws_launch_template', id).metadata_options[0].http_tokens;
  expect(['Strict', 'Lax'].map(tokensOf)).toEqual(['required', 'optional']);
});
