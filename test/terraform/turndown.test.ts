import * as autoScaling from '@aws-sdk/client-auto-scaling';
import * as eks from '@aws-sdk/client-eks';
import { DataAwsPartition } from '@cdktf/provider-aws/lib/data-aws-partition';
import { DataAwsRegion } from '@cdktf/provider-aws/lib/data-aws-region';
import { TerraformVariable } from 'cdktf';
import { load } from 'js-yaml';
import { isAllowed } from '../support/iam';
import { newStack } from '../support/stack';
import { ACCOUNT, type Attempt, attemptEach, MAIN_REGIONS, placeOf, render, type State } from '../support/terraform';
import { callOf, stepOf, threeKinds } from '../support/turndown';

const BOUNDARY = `arn:aws:iam::${ACCOUNT}:policy/boundary`;
const TEAM_TOPIC = `arn:aws:sns:eu-west-1:${ACCOUNT}:team`;

let attempts: Attempt[];
let state: State;

beforeAll(async () => {
  const stack = newStack({ region: undefined });
  // With no type, it arrives as text.
  const maxSize = new TerraformVariable(stack, 'most', { default: '4' }).numberValue;
  const { partition } = new DataAwsPartition(stack, 'Partition');
  const permissionsBoundary = BOUNDARY.replace('aws', partition);
  const { general, own, batch, turndown } = threeKinds(
    {
      Cluster: { tags: { team: 'a' }, permissionsBoundary, iamPath: '/platform/' },
      General: { maxSize, initialSize: 2 },
      Own: { maxSize, minSize: 0 },
    },
    stack,
  );
  const alarmActions = [`arn:${partition}:sns:${new DataAwsRegion(stack, 'Region').region}:${ACCOUNT}:team`];
  turndown({ targets: [general, { target: own, floor: 3 }, batch], alarmActions, tags: { cost: 'b' } });
  attempts = await attemptEach(stack, [...MAIN_REGIONS.map((region) => ({ region })), { variables: { most: '2' } }]);
  expect(attempts[0].errors).toEqual([]);
  state = attempts[0].state!;
});

const schedules = (of = state) => of.all('aws_scheduler_schedule', 'Target');

/** The input as the SDK's own schema has it. Scheduler writes each member with a capital. */
function expectShape(input: any, schema: any): void {
  const shape =
    typeof schema === 'function' ? schema() : Array.isArray(schema) && schema.length === 2 ? schema[0] : schema;
  if (!Array.isArray(shape)) {
    return expect(typeof input).toBe(['string', 'number'][shape]);
  }
  const [, , , , members, schemas, requiredCount = 0] = shape;
  const names = members.map((name: string) => name[0].toUpperCase() + name.slice(1));
  expect(names).toEqual(expect.arrayContaining(Object.keys(input)));
  expect(Object.keys(input)).toEqual(expect.arrayContaining(names.slice(0, requiredCount)));
  Object.entries(input).forEach(([name, value]) => expectShape(value, schemas[names.indexOf(name)]));
}

it("gives each call the input that the SDK's schema describes", () => {
  const clients: Record<string, any> = { eks, autoscaling: autoScaling };
  for (const { call, input } of schedules().map(callOf)) {
    const [service, action] = call.split(':');
    expectShape(input, clients[service][`${action[0].toUpperCase()}${action.slice(1)}$`][4]);
  }
  expect(schedules()).toHaveLength(6);
});

it('names the real groups, and sets every size', () => {
  const managed = state.one('aws_eks_node_group');
  const names = { ClusterName: 'dev', NodegroupName: managed.node_group_name };
  const [general, own] = [managed.resources[0].autoscaling_groups[0].name, state.one('aws_autoscaling_group').name];
  const inputs = schedules().map((each) => [`${/General|Own/.exec(each.name)} ${stepOf(each)}`, callOf(each).input]);
  expect(Object.fromEntries(inputs)).toEqual({
    'General down': { ...names, ScalingConfig: { MinSize: 0, MaxSize: 1, DesiredSize: 0 } },
    'General close': { AutoScalingGroupName: general, MinSize: 0, MaxSize: 0, DesiredCapacity: 0 },
    'General up': { ...names, ScalingConfig: { MinSize: 2, MaxSize: 4, DesiredSize: 2 } },
    'General open': { AutoScalingGroupName: general, MinSize: 2, MaxSize: 4 },
    'Own down': { AutoScalingGroupName: own, MinSize: 3, MaxSize: 3, DesiredCapacity: 3 },
    'Own up': { AutoScalingGroupName: own, MinSize: 0, MaxSize: 4, DesiredCapacity: 3 },
  });
});

it.each(MAIN_REGIONS.map((region, index) => [region, index] as const))(
  'lets each role make its own calls and no others, in %s',
  async (region, index) => {
    const rendered = attempts[index].state!;
    const { arn, partition } = placeOf(region);
    const groupArn = (name: string) => arn('autoscaling', `autoScalingGroup:1234:autoScalingGroupName/${name}`);
    for (const schedule of schedules(rendered)) {
      const [target] = schedule.target;
      const { call, input } = callOf(schedule);
      const role = rendered.all('aws_iam_role').find((each) => each.arn === target.role_arn);
      const action = call.replace(/:./, (start) => start.toUpperCase());
      const resource = input.NodegroupName
        ? rendered.one('aws_eks_node_group').arn
        : groupArn(input.AutoScalingGroupName);
      expect(target.arn).toBe(`arn:${partition}:scheduler:::aws-sdk:${call}`);
      expect([
        await isAllowed(rendered, role, action, resource),
        await isAllowed(rendered, role, 'sqs:SendMessage', target.dead_letter_config[0].arn),
        await isAllowed(rendered, role, action, `${resource}-other`),
      ]).toEqual([true, true, false]);
      expect(JSON.parse(role.assume_role_policy).Statement[0].Condition.StringEquals).toEqual({
        'aws:SourceAccount': ACCOUNT,
        'aws:SourceArn': arn('scheduler', `schedule-group/${schedule.group_name}`),
      });
    }
  },
);

it("raises the alarm for this Turndown's schedules, at its own topic and the team's", () => {
  expect(state.one('aws_cloudwatch_metric_alarm', 'Nights_Alarm')).toMatchObject({
    dimensions: { ScheduleGroup: schedules()[0].group_name },
    alarm_actions: expect.arrayContaining([state.one('aws_sns_topic').arn, TEAM_TOPIC]),
  });
});

it('raises one for what the job reports, to the queue that its role may send to', () => {
  const queue = state.one('aws_sqs_queue', 'DeadLetters');
  expect(state.one('aws_cloudwatch_metric_alarm', 'QueueAlarm').dimensions).toEqual({ QueueName: queue.name });
  expect(JSON.parse(state.one('aws_iam_role_policy', 'Nights_Identity').policy).Statement).toEqual([
    { Effect: 'Allow', Action: ['sqs:SendMessage'], Resource: [queue.arn] },
    { Effect: 'Allow', Action: ['sqs:PurgeQueue'], Resource: [state.one('aws_sqs_queue', 'Due').arn] },
  ]);
  expect(state.one('helm_release', 'Nights').values[0]).toContain(queue.url);
});

it('raises one for a run that is overdue, from messages that Scheduler may send', async () => {
  const queue = state.one('aws_sqs_queue', 'Due');
  const role = state.one('aws_iam_role', 'Due');
  expect(state.one('aws_cloudwatch_metric_alarm', 'JobAlarm')).toMatchObject({
    metric_name: 'ApproximateAgeOfOldestMessage',
    dimensions: { QueueName: queue.name },
    threshold: 1200,
    treat_missing_data: 'notBreaching',
    alarm_actions: expect.arrayContaining([TEAM_TOPIC]),
  });
  expect(state.all('aws_scheduler_schedule', 'Due').map(({ target }) => target[0])).toMatchObject(
    Array(2).fill({ arn: queue.arn, role_arn: role.arn }),
  );
  expect(await isAllowed(state, role, 'sqs:SendMessage', queue.arn)).toBe(true);
});

it("gives everything the cluster's tags, boundary and path", () => {
  const tagged = state.resources.filter((each) => each.address.includes('.Nights_') && 'tags_all' in each);
  expect(tagged.map(({ tags }) => tags)).toEqual(Array(12).fill({ team: 'a', cost: 'b' }));
  expect(state.all('aws_iam_role', 'Nights')).toMatchObject(
    Array(4).fill({ permissions_boundary: BOUNDARY, path: '/platform/' }),
  );
});

it('refuses at plan a floor above a maximum that is a variable', () => {
  expect(attempts.at(-1)!.errors.join()).toContain('(prod/Own) has a floor (3) above its maxSize (2)');
});

it('uses a role and an image that are brought', async () => {
  const { stack, turndown } = threeKinds();
  const [role, image] = [{ arn: `arn:aws:iam::${ACCOUNT}:role/own`, name: 'own' }, 'mirror.example.cn:5000/node:24'];
  turndown({ jobRole: role, role, image });
  const rendered = await render(stack);
  const { objects } = load(rendered.one('helm_release', 'Nights').values[0]) as any;
  expect(objects.at(-1).spec.jobTemplate.spec.template.spec.containers[0].image).toBe(image);
  expect([...new Set(schedules(rendered).map(({ target }) => target[0].role_arn))]).toEqual([role.arn]);
  expect(rendered.all('aws_iam_role', 'Nights')).toEqual([]);
  expect(JSON.parse(rendered.one('aws_sqs_queue_policy', 'Due').policy).Statement).toMatchObject(
    ['sqs:SendMessage', 'sqs:PurgeQueue'].map((Action) => ({ Action, Principal: { AWS: role.arn } })),
  );
});
