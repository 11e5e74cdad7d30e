import { arn } from '../core/aws-readers';
import { type Checks, show } from '../core/checks';
import { and, atMost, lengthOf } from '../core/logic';
import { choice, flag, integer, listOf, literal, readProps, refined, scalar, struct, text } from '../core/readers';
import { isToken } from '../core/tokens';
import { METRICS, PROCESSES } from './auto-scaling-names';
import { type NodeGroupProps, explainMisplaced, groupFields, groupSize } from './group-props';

/** Instances that have booted once and wait outside the cluster, to join it sooner. */
export interface WarmPool {
  /**
   * The fewest warm instances.
   * @default 0
   */
  readonly minSize?: number;

  /**
   * The most instances, warm and in service together.
   * @default - the group's maxSize
   */
  readonly maxPreparedSize?: number;

  /**
   * The state that they wait in. Running instances are billed.
   * @default 'stopped'
   */
  readonly state?: 'stopped' | 'running';
}

/** Props of `SelfManagedNodeGroup`. */
export interface SelfManagedNodeGroupProps extends NodeGroupProps {
  /**
   * How many nodes of a spot group are on-demand before any is spot.
   * @default 0
   */
  readonly onDemandBaseSize?: number;

  /**
   * The share of a spot group's nodes above that base that is on-demand.
   * @default 0
   */
  readonly onDemandPercentage?: number;

  /**
   * Whether a spot instance at risk is replaced before it is taken.
   * @default - true for a spot group
   */
  readonly capacityRebalance?: boolean;

  /**
   * The most that a spot instance may cost an hour, in the account's currency. Above it, nodes are taken away.
   * @default - the on-demand price
   */
  readonly spotMaxPrice?: number | string;

  /**
   * How the type and zone of a spot instance are chosen.
   * @default - 'price-capacity-optimized', or 'lowest-price' beside `spotInstancePools`
   */
  readonly spotAllocationStrategy?:
    'price-capacity-optimized' | 'capacity-optimized' | 'capacity-optimized-prioritized' | 'lowest-price';

  /**
   * Over how many of the cheapest types `lowest-price` spreads the nodes in each zone.
   * @default 2
   */
  readonly spotInstancePools?: number;

  /**
   * Whether a new image or launch template replaces the running nodes, a few at a time.
   * @default true
   */
  readonly instanceRefresh?: boolean;

  /**
   * A warm pool. It needs Amazon Linux 2023 or Bottlerocket, and a single on-demand instance type.
   * @default - none
   */
  readonly warmPool?: WarmPool;

  /**
   * Whether nodes are drained before they are terminated. This installs a `NodeTerminationHandler` if the stack has none.
   * @default true
   */
  readonly drain?: boolean;

  /**
   * The longest that a termination waits for the drain.
   * @default 300
   */
  readonly drainTimeoutSeconds?: number;

  /**
   * The ARN of an instance profile made elsewhere, which holds `role`.
   * @default - a profile is made
   */
  readonly instanceProfileArn?: string;

  /**
   * Target groups that the nodes are registered in. Their security groups must admit the load balancer.
   * @default - none
   */
  readonly targetGroupArns?: string[];

  /**
   * The same for Classic Load Balancers, by name.
   * @default - none
   */
  readonly classicLoadBalancerNames?: string[];

  /**
   * The group's metrics that CloudWatch gets each minute, such as `GroupInServiceInstances`.
   * @default - none
   */
  readonly metrics?: string[];

  /**
   * Processes of Auto Scaling that do not run, such as `AZRebalance`.
   * @default - none
   */
  readonly suspendedProcesses?: string[];

  /**
   * The age at which a node is replaced.
   * @default - no limit
   */
  readonly maxInstanceLifetimeDays?: number;

  /**
   * Whether the group has the tags by which cluster-autoscaler finds it, and so resizes it.
   * @default true
   */
  readonly autoscalerDiscovery?: boolean;
}

export const MOST_SELF_MANAGED_TYPES = 40;

export const SECONDS_IN_DAY = 86_400;

const price = refined(
  scalar,
  text({
    pattern: /^(0*[1-9]\d*(\.\d+)?|0?\.0{0,2}[1-9]\d*)$/,
    expected: 'a price of at least 0.001, such as 0.05',
    maxLength: 32,
  }),
);

const loadBalancerName = text({
  pattern: /^[A-Za-z0-9][A-Za-z0-9-]*$/,
  expected: "a Classic Load Balancer's name",
  maxLength: 32,
  trustTokens: true,
});

const SELF_MANAGED_PROPS = struct<SelfManagedNodeGroupProps>({
  ...groupFields(MOST_SELF_MANAGED_TYPES),
  // Auto Scaling allows more than EKS, and CloudFormation's names are long.
  name: literal(
    text({
      pattern: /^[A-Za-z0-9][\w.-]*$/,
      expected: 'letters, digits and any of -_. that start with a letter or digit',
      maxLength: 255,
    }),
  ),
  onDemandBaseSize: groupSize,
  onDemandPercentage: integer(0, 100),
  capacityRebalance: flag,
  spotMaxPrice: price,
  spotAllocationStrategy: choice([
    'price-capacity-optimized',
    'capacity-optimized',
    'capacity-optimized-prioritized',
    'lowest-price',
  ]),
  spotInstancePools: integer(1, 20),
  instanceRefresh: flag,
  warmPool: struct<WarmPool>({ minSize: groupSize, maxPreparedSize: groupSize, state: choice(['stopped', 'running']) }),
  drain: flag,
  drainTimeoutSeconds: integer(30, 7200),
  instanceProfileArn: arn('iam', 'instance-profile/'),
  targetGroupArns: listOf(arn('elasticloadbalancing', 'targetgroup/'), { max: 50 }),
  classicLoadBalancerNames: listOf(loadBalancerName, { max: 50 }),
  metrics: listOf(choice(METRICS)),
  suspendedProcesses: listOf(choice(Object.keys(PROCESSES))),
  maxInstanceLifetimeDays: integer(1, 365),
  autoscalerDiscovery: flag,
});

export function readSelfManaged(checks: Checks, props: unknown): SelfManagedNodeGroupProps {
  explainMisplaced(checks, props, 'forceUpdate', 'is for managed groups. Here a drain ends after drainTimeoutSeconds.');
  return readProps(checks, SELF_MANAGED_PROPS, props);
}

export function checkSelfManaged(checks: Checks, props: SelfManagedNodeGroupProps, instanceTypes: string[]): void {
  const { warmPool, onDemandBaseSize, maxSize, spotAllocationStrategy = 'lowest-price' } = props;
  const isSpot = props.capacityType === 'spot';
  const refuseIf = (isIdle: boolean, prop: keyof SelfManagedNodeGroupProps, why: string): void => {
    checks.require(!isIdle || props[prop] === undefined, () => `${prop} (${show(props[prop])}) ${why}`);
  };
  for (const prop of [
    'onDemandBaseSize',
    'onDemandPercentage',
    'capacityRebalance',
    'spotMaxPrice',
    'spotAllocationStrategy',
    'spotInstancePools',
  ] as const) {
    refuseIf(!isSpot, prop, "applies only to spot groups. Remove it, or set capacityType: 'spot'.");
  }
  refuseIf(
    spotAllocationStrategy !== 'lowest-price',
    'spotInstancePools',
    `applies only to lowest-price, not to spotAllocationStrategy (${show(spotAllocationStrategy)}). Remove one or the other.`,
  );
  for (const name of props.suspendedProcesses?.filter((each) => PROCESSES[each]) ?? []) {
    checks.warn(`suspendedProcesses (${show(name)}) means that ${PROCESSES[name]}. Remove it when you can.`);
  }
  refuseIf(
    true,
    'maxUnavailable',
    'cannot be applied to a self-managed group, whose refresh counts in shares. Use maxUnavailablePercentage.',
  );
  refuseIf(
    props.nodeRepair === true,
    'nodeRepair',
    'is a service of EKS for managed groups. Remove it, or use a ManagedNodeGroup.',
  );
  refuseIf(
    props.instanceRefresh === false,
    'maxUnavailablePercentage',
    'has no effect when instanceRefresh is false. Remove one or the other.',
  );
  refuseIf(props.drain === false, 'drainTimeoutSeconds', 'has no effect when drain is false. Remove one or the other.');
  refuseIf(
    !props.role,
    'instanceProfileArn',
    'needs the role that the profile holds, for its access entry. State role too.',
  );
  checks.require(
    !isToken(instanceTypes),
    () =>
      'instanceTypes (a token) must be a list whose length is known at synth. Write out its items, which may be tokens.',
  );
  checks.require(
    onDemandBaseSize === undefined || atMost(onDemandBaseSize, maxSize),
    () => `onDemandBaseSize (${onDemandBaseSize}) must not exceed maxSize (${maxSize}).`,
  );
  if (warmPool) {
    const { minSize = 0, maxPreparedSize = maxSize } = warmPool;
    checks.require(
      and(!isSpot, !props.instanceRequirements, atMost(lengthOf(instanceTypes), 1)),
      () => 'warmPool cannot be used with spot or with several instanceTypes. Remove it, or state one on-demand type.',
    );
    checks.require(
      atMost(minSize, maxPreparedSize),
      () => `warmPool.minSize (${minSize}) must not exceed warmPool.maxPreparedSize (${maxPreparedSize}).`,
    );
  }
}
