import { NODE_TEMPLATE, discoveryTags, ownershipTagKey } from '../../../nodes/autoscaler-tags';
import { NODE_WARMUP_SECONDS } from '../../../nodes/pace';
import { SECONDS_IN_DAY } from '../../../nodes/self-managed-props';
import type { Found, Inventory, Values } from '../inventory';
import { acceleratorProp } from './images';
import {
  type Adoption,
  type OldGroup,
  type Props,
  sizeProps,
  subnetsProp,
  tagsProp,
  unless,
  withoutSuffix,
} from './old-group';
import { contentOf, findTemplate, imageProps, machineProps, osOfOwnImage, profileOf } from './templates';
import { type Registration, merged, registrationInUserData, registrationOf, systemInUserData } from './user-data';

/** Settings that have no prop, with the values that come to ours. An import resets the others. */
const WITHOUT_PROP: Record<string, string[]> = {
  termination_policies: ['["Default"]'],
  protect_from_scale_in: [],
  instance_maintenance_policy: [],
  placement_group: [],
  context: [],
  desired_capacity_type: ['"units"'],
};

/** What every group here has, in seconds. The first is the provider's default. */
const WAITS = { health_check_grace_period: 300, default_instance_warmup: NODE_WARMUP_SECONDS };

export function tagsOfGroup({ values }: Found): Map<string, string> {
  return new Map((values.tag ?? []).map(({ key, value }: Values) => [key, value]));
}

export function readSelfManagedGroup(adoption: Adoption, found: Found): OldGroup {
  const { inventory } = adoption;
  const { values } = found;
  const mixed: Values | undefined = values.mixed_instances_policy?.[0];
  const overrides: Values[] = mixed?.launch_template[0].override ?? [];
  const reference = templateReference(values);
  const template = reference
    ? findTemplate(inventory, reference.id, reference.name)
    : inventory.where('aws_launch_configuration', 'name', values.launch_configuration)[0];
  const content = contentOf(template);
  const system = systemInUserData(content.user_data);
  const listed = unless([...new Set<string>(overrides.flatMap((each) => each.instance_type || []))]);
  const instanceTypes = listed ?? (content.instance_type ? [content.instance_type] : undefined);
  const roleArn = roleArnOf(inventory, profileOf(inventory, template));
  const version = Number(
    { $Latest: content.latest_version, $Default: content.default_version }[reference?.version as string] ??
      reference?.version,
  );
  // Any change to how the group launches would start a refresh, if only in spelling.
  const staysTheSame = !mixed && `${version}` === reference?.version;
  const refreshes = staysTheSame && unless(values.instance_refresh) !== undefined;
  const tags = tagsOfGroup(found);
  const discovery = discoveryTags(inventory.cluster.values.name);
  const isDiscovered = Object.keys(discovery).every((key) => tags.has(key));
  const ours = new Map(Object.entries(isDiscovered ? discovery : {}));
  const own = [...tags].filter(
    ([key, value]) => key !== ownershipTagKey(inventory.cluster.values.name) && ours.get(key) !== value,
  );
  const onNodes = merged(registrationInTags(tags), registrationInUserData(content.user_data));
  return {
    found,
    type: 'SelfManagedNodeGroup',
    name: values.name,
    title: tags.get('alpha.eksctl.io/nodegroup-name') ?? withoutSuffix(values.name),
    importId: values.name,
    template,
    roleArn,
    isWindows: system === 'windows',
    instanceTypes,
    dismissal: values.max_size === 0 ? 'Its maximum size is 0. Raise that to adopt it, or delete it.' : undefined,
    obstacle: obstacleOf(values, overrides, roleArn),
    common: {
      instanceTypes,
      accelerator: instanceTypes && acceleratorProp(instanceTypes),
      ...purchaseProps(values, mixed?.instances_distribution?.[0]),
      ...sizeProps(values.min_size, values.max_size, values.desired_capacity),
      autoscalerDiscovery: isDiscovered || values.min_size === values.max_size ? undefined : false,
      subnetIds: unless(values.vpc_zone_identifier) && subnetsProp(adoption, values.vpc_zone_identifier),
      ...operationProps(values),
    },
    asItIs: {
      os: osOfOwnImage(system),
      launchTemplate: { id: reference?.id || content.id, version, hasInstanceType: unless(!listed) },
      instanceRefresh: refreshes ? undefined : false,
      drain: false,
      tags: tagsProp(adoption, own),
    },
    notes: [
      'No termination handler is installed for it, so deleting it takes all of its nodes at once. Remove drain: false to have one drain the nodes that launch from then on.',
      refreshes
        ? 'A refresh will launch each replacement first, whatever its preferences were. See maxUnavailablePercentage.'
        : 'A new version of its template replaces no node. After the first apply, remove instanceRefresh: false to change that.',
      `${version}` !== reference?.version &&
        `It follows its template's version ${reference?.version}, and will name that by its number, ${version}.`,
      ...resetNotes(values, mixed?.instances_distribution?.[0]),
    ].filter((note) => note !== false),
    asSuccessor: {
      ...imageProps(content),
      ...(content.instance_market_options?.[0]?.market_type === 'spot' && { capacityType: 'spot' }),
      ...machineProps(content, system),
      labels: unless(onNodes.labels),
      taints: unless(onNodes.taints),
      tags: tagsProp(
        adoption,
        own.filter(([key]) => !key.startsWith(`${NODE_TEMPLATE}/label/`) && !key.startsWith(`${NODE_TEMPLATE}/taint/`)),
      ),
    },
  };
}

function templateReference(values: Values): Values | undefined {
  const stated = values.mixed_instances_policy?.[0]?.launch_template[0].launch_template_specification[0];
  const { id, name, version } = stated
    ? { id: stated.launch_template_id, name: stated.launch_template_name, version: stated.version }
    : (values.launch_template?.[0] ?? {});
  return id || name ? { id, name, version: version || '$Default' } : undefined;
}

function roleArnOf(inventory: Inventory, profile?: Found): string | undefined {
  const name = unless<string>(profile?.values.role);
  const [role] = inventory.where('aws_iam_role', 'name', name);
  return name && (role?.values.arn ?? `arn:${inventory.partition}:iam::${inventory.account}:role/${name}`);
}

function obstacleOf(values: Values, overrides: Values[], roleArn?: string): string | undefined {
  const has = (attribute: string): boolean => overrides.some((each) => unless(each[attribute], '1'));
  const obstacles = [
    values.launch_configuration && 'It has a launch configuration, and not a launch template.',
    !unless(values.vpc_zone_identifier) && 'It names zones, and not subnets.',
    has('weighted_capacity') && 'Its instance types have weights.',
    has('instance_requirements') && 'Auto Scaling chooses its instance types from requirements.',
    has('launch_template_specification') && 'Its instance types have launch templates of their own.',
    !roleArn && "Its instance profile was not found, so its nodes' role is not known.",
  ];
  return obstacles.find(Boolean) || undefined;
}

function purchaseProps(values: Values, distribution?: Values): Props {
  const onDemandPercentage = distribution?.on_demand_percentage_above_base_capacity ?? 100;
  if (!distribution || onDemandPercentage === 100) {
    return {};
  }
  const strategy = distribution.spot_allocation_strategy || 'lowest-price';
  return {
    capacityType: 'spot',
    onDemandBaseSize: unless(distribution.on_demand_base_capacity),
    onDemandPercentage: unless(onDemandPercentage),
    spotAllocationStrategy: unless(strategy, 'price-capacity-optimized'),
    spotInstancePools: strategy === 'lowest-price' ? unless(distribution.spot_instance_pools, 2) : undefined,
    spotMaxPrice: unless(distribution.spot_max_price),
    capacityRebalance: values.capacity_rebalance ? undefined : false,
  };
}

function operationProps(values: Values): Props {
  const [pool] = values.warm_pool ?? [];
  const prepared = pool?.max_group_prepared_capacity;
  return {
    warmPool: pool && {
      minSize: unless(pool.min_size),
      maxPreparedSize: prepared >= 0 ? (prepared ?? undefined) : undefined,
      state: pool.pool_state === 'Running' ? 'running' : undefined,
    },
    targetGroupArns: unless(values.target_group_arns),
    classicLoadBalancerNames: unless(values.load_balancers),
    metrics: unless(values.enabled_metrics),
    suspendedProcesses: unless(values.suspended_processes),
    // Rounded up, since a shorter life would replace nodes at once.
    maxInstanceLifetimeDays: unless(Math.ceil(values.max_instance_lifetime / SECONDS_IN_DAY)),
  };
}

function resetNotes(values: Values, distribution?: Values): (string | false)[] {
  const reset = Object.entries(WITHOUT_PROP)
    .filter(([name, defaults]) => unless(values[name]) && !defaults.includes(JSON.stringify(values[name])))
    .map(([name]) => `${name} (${JSON.stringify(values[name])})`);
  const isSpot = (distribution?.on_demand_percentage_above_base_capacity ?? 100) < 100;
  if (values.capacity_rebalance && !isSpot) {
    reset.push('capacity_rebalance (true)');
  }
  if (unless(distribution?.on_demand_allocation_strategy, 'prioritized')) {
    reset.push(`on_demand_allocation_strategy (${distribution?.on_demand_allocation_strategy})`);
  }
  const unpassed = (values.tag as Values[])
    .filter(({ key, propagate_at_launch: isPassed }) => !isPassed && !/^(aws:|k8s\.io\/cluster-autoscaler\/)/.test(key))
    .map(({ key }) => key);
  const waits = Object.entries(WAITS)
    .filter(([name, seconds]) => values[name] !== seconds)
    .map(([name, seconds]) => `${name} from ${values[name] ?? 0} to ${seconds} seconds`);
  return [
    waits.length > 0 && `The first apply changes ${waits.join(', and ')}.`,
    values.max_instance_lifetime % SECONDS_IN_DAY > 0 &&
      'The first apply rounds max_instance_lifetime up to whole days.',
    unpassed.length > 0 && `New instances also get its tags ${unpassed.join(', ')}.`,
    reset.length > 0 &&
      `The first apply resets ${reset.join(', ')}, for which there is no prop. To keep one, set it on the group's resource.`,
    unless(values.warm_pool) !== undefined &&
      'Its warm pool keeps only its sizes and whether it runs, and each launch will wait for a hook named boot.',
  ];
}

/** What cluster-autoscaler is told of the nodes. */
function registrationInTags(tags: Map<string, string>): Registration {
  const under = (prefix: string): string[] =>
    [...tags].filter(([key]) => key.startsWith(prefix)).map(([key, value]) => `${key.slice(prefix.length)}=${value}`);
  return registrationOf(under(`${NODE_TEMPLATE}/label/`), under(`${NODE_TEMPLATE}/taint/`));
}
