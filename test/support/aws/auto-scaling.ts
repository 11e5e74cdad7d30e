import { isDeepStrictEqual } from 'node:util';
import { Departures } from './departures';
import type { GroupRecord, GroupTag, Region } from './model';
import { AwsError, type Call, parseForm, queryReply, refuseIf, type Reply } from './protocol';

const INVALID = 'ValidationError';

export function checkSize({ minSize, desiredSize, maxSize }: GroupRecord['size'], code: string): void {
  refuseIf(
    minSize > desiredSize,
    code,
    `Minimum capacity ${minSize} can't be greater than desired size ${desiredSize}`,
  );
  refuseIf(desiredSize > maxSize, code, `Desired capacity ${desiredSize} can't be greater than max size ${maxSize}`);
}

export function addGroup(
  region: Region,
  settings: GroupRecord['settings'],
  size: GroupRecord['size'],
  tags: GroupTag[],
) {
  const name = settings.AutoScalingGroupName;
  refuseIf(region.groups.has(name), 'AlreadyExists', `AutoScalingGroup ${name} already exists`);
  const group: GroupRecord = {
    settings,
    size,
    tags: new Map(),
    hooks: new Map(),
    scheduledActions: new Map(),
    suspended: new Set(),
    refreshes: [],
  };
  tags.forEach((tag) => setTag(group, tag));
  region.groups.set(name, group);
  return group;
}

function setTag({ tags, settings }: GroupRecord, tag: GroupTag): void {
  refuseIf(tag.Key.length > 128 || (tag.Value ?? '').length > 256, INVALID, `The tag ${tag.Key} is too long`);
  refuseIf(tags.size === 50 && !tags.has(tag.Key), 'LimitExceeded', 'A group takes at most 50 tags');
  const owner = { ResourceId: settings.AutoScalingGroupName, ResourceType: 'auto-scaling-group' };
  tags.set(tag.Key, { Value: '', ...tag, ...owner });
}

/** With no desired size given, Auto Scaling moves the present one inside the new bounds. */
function resized(size: GroupRecord['size'], { MinSize, MaxSize, DesiredCapacity }: any): GroupRecord['size'] {
  const [minSize, maxSize] = [Number(MinSize ?? size.minSize), Number(MaxSize ?? size.maxSize)];
  const desiredSize = Number(DesiredCapacity ?? Math.max(minSize, Math.min(size.desiredSize, maxSize)));
  checkSize({ minSize, maxSize, desiredSize }, INVALID);
  return { minSize, maxSize, desiredSize };
}

function update(group: GroupRecord, input: any, region: Region): void {
  const { desiredSize } = group.size;
  Object.assign(group.size, resized(group.size, input));
  Departures.of(region).record(group, desiredSize);
  if (input.LaunchTemplate) delete group.settings.MixedInstancesPolicy;
  if (input.MixedInstancesPolicy) delete group.settings.LaunchTemplate;
  checkPurchasing(input);
  Object.assign(group.settings, input);
}

function checkPurchasing({ MixedInstancesPolicy }: any): void {
  const { SpotInstancePools, SpotAllocationStrategy } = MixedInstancesPolicy?.InstancesDistribution ?? {};
  refuseIf(SpotInstancePools && SpotAllocationStrategy !== 'lowest-price', INVALID, 'Pools are for lowest-price only');
}

/** Adds the items of a list in the input to one in the group's description, or takes them out. */
const listing = (field: string, isAdded: boolean, from = field, toItem = (name: string): unknown => name) =>
  onGroup(({ settings }, input) => {
    const items = input[from].map(toItem);
    const others = (settings[field] ?? []).filter(
      (old: unknown) => !items.some((item: unknown) => isDeepStrictEqual(item, old)),
    );
    settings[field] = isAdded ? [...others, ...items] : others;
  });

const metric = (Metric: string) => ({ Metric, Granularity: '1Minute' });

function describe(group: GroupRecord, region: Region): object {
  const { settings, size, tags, suspended, warmPool } = group;
  const { arn } = region;
  const instances = Array.from({ length: size.desiredSize + Departures.of(region).look(group) }, (_, index) => ({
    InstanceId: `i-${index}`,
    LifecycleState: index < size.desiredSize ? 'InService' : 'Terminating:Wait',
    HealthStatus: 'Healthy',
    ProtectedFromScaleIn: false,
  }));
  return {
    HealthCheckType: 'EC2',
    DefaultCooldown: 300,
    ...settings,
    AutoScalingGroupARN: arn('autoscaling', `autoScalingGroup:0:autoScalingGroupName/${settings.AutoScalingGroupName}`),
    MinSize: size.minSize,
    MaxSize: size.maxSize,
    DesiredCapacity: size.desiredSize,
    Instances: instances,
    Tags: [...tags.values()],
    SuspendedProcesses: [...suspended].map((ProcessName) => ({ ProcessName })),
    WarmPoolConfiguration: warmPool,
  };
}

function groupOf(name: string, { groups }: Region): GroupRecord {
  const group = groups.get(name);
  if (!group) throw new AwsError(INVALID, `AutoScalingGroup name not found - ${name}`);
  return group;
}

const pick = <T>(things: Map<string, T>, names?: string[]): T[] =>
  [...things].filter(([name]) => names?.includes(name) ?? true).map(([, thing]) => thing);

const onGroup =
  (handle: (group: GroupRecord, input: any, region: Region) => object | void) => (input: any, region: Region) =>
    handle(groupOf(input.AutoScalingGroupName, region), input, region);

export const AUTO_SCALING_ACTIONS = {
  CreateAutoScalingGroup: ({ Tags, LifecycleHookSpecificationList, ...settings }, region) => {
    checkPurchasing(settings);
    const group = addGroup(region, settings, resized({ minSize: 0, maxSize: 0, desiredSize: 0 }, settings), Tags || []);
    for (const hook of LifecycleHookSpecificationList || []) group.hooks.set(hook.LifecycleHookName, hook);
  },
  UpdateAutoScalingGroup: onGroup(update),
  SetDesiredCapacity: onGroup((group, { DesiredCapacity }, region) => update(group, { DesiredCapacity }, region)),
  DescribeAutoScalingGroups: ({ AutoScalingGroupNames, Filters }, region) => {
    const matches = ({ tags }: GroupRecord, { Name, Values }: any) =>
      Name === 'tag-key'
        ? Values.some((key: string) => tags.has(key))
        : Values.includes(tags.get(Name.replace(/^tag:/, ''))?.Value);
    const groups = pick(region.groups, AutoScalingGroupNames).filter((group) =>
      (Filters || []).every((filter: any) => matches(group, filter)),
    );
    return { AutoScalingGroups: groups.map((group) => describe(group, region)) };
  },
  DeleteAutoScalingGroup: ({ AutoScalingGroupName }, { groups }) => void groups.delete(AutoScalingGroupName),
  DescribeScalingActivities: () => ({ Activities: [] }),
  DescribeLoadBalancers: () => ({ LoadBalancers: [] }),
  DescribeLoadBalancerTargetGroups: () => ({ LoadBalancerTargetGroups: [] }),
  DescribeTrafficSources: () => ({ TrafficSources: [] }),
  SetInstanceProtection: () => {},

  AttachLoadBalancerTargetGroups: listing('TargetGroupARNs', true),
  DetachLoadBalancerTargetGroups: listing('TargetGroupARNs', false),
  AttachLoadBalancers: listing('LoadBalancerNames', true),
  DetachLoadBalancers: listing('LoadBalancerNames', false),
  EnableMetricsCollection: listing('EnabledMetrics', true, 'Metrics', metric),
  DisableMetricsCollection: listing('EnabledMetrics', false, 'Metrics', metric),

  CreateOrUpdateTags: ({ Tags }, region) => Tags.forEach((tag: any) => setTag(groupOf(tag.ResourceId, region), tag)),
  DeleteTags: ({ Tags }, region) => Tags.forEach((tag: any) => groupOf(tag.ResourceId, region).tags.delete(tag.Key)),
  DescribeTags: ({ Filters }, { groups }) => {
    const values = (name: string) => Filters.find(({ Name }: any) => Name === name)?.Values;
    return { Tags: pick(groups, values('auto-scaling-group')).flatMap(({ tags }) => pick(tags, values('key'))) };
  },

  SuspendProcesses: onGroup(({ suspended }, { ScalingProcesses }) =>
    ScalingProcesses.forEach((name: string) => suspended.add(name)),
  ),
  ResumeProcesses: onGroup(({ suspended }, { ScalingProcesses }) =>
    ScalingProcesses.forEach((name: string) => suspended.delete(name)),
  ),

  PutLifecycleHook: onGroup(({ hooks }, input) => void hooks.set(input.LifecycleHookName, input)),
  DescribeLifecycleHooks: onGroup(({ hooks }, input) => ({ LifecycleHooks: pick(hooks, input.LifecycleHookNames) })),
  DeleteLifecycleHook: onGroup(({ hooks }, input) => void hooks.delete(input.LifecycleHookName)),

  PutScheduledUpdateGroupAction: onGroup(({ scheduledActions }, input) => {
    refuseIf(Date.parse(input.StartTime) < Date.now(), INVALID, 'Given start time is in the past');
    scheduledActions.set(input.ScheduledActionName, input);
  }),
  DescribeScheduledActions: onGroup(({ scheduledActions }, input) => ({
    ScheduledUpdateGroupActions: pick(scheduledActions, input.ScheduledActionNames),
  })),
  DeleteScheduledAction: onGroup(
    ({ scheduledActions }, input) => void scheduledActions.delete(input.ScheduledActionName),
  ),

  StartInstanceRefresh: onGroup((group, input, region) => {
    update(group, input.DesiredConfiguration || {}, region);
    return { InstanceRefreshId: group.refreshes.push(input) };
  }),

  PutWarmPool: onGroup((group, input) => void (group.warmPool = input)),
  DescribeWarmPool: onGroup(({ warmPool }) => ({ WarmPoolConfiguration: warmPool, Instances: [] })),
  DeleteWarmPool: onGroup((group) => void delete group.warmPool),
} satisfies Record<string, (input: any, region: Region) => object | void>;

/** Served here, as moto knows no instance refresh and no group of a managed node group. Instances are ready at once. */
export function serveAutoScaling({ body }: Call, region: Region): Reply {
  const { Action, Version, ...input } = parseForm(body);
  const handle = AUTO_SCALING_ACTIONS[Action as keyof typeof AUTO_SCALING_ACTIONS];
  if (!handle) throw new AwsError('InvalidAction', `The proxy does not serve autoscaling:${Action}`);
  return queryReply(Action, handle(input, region) ?? {});
}
