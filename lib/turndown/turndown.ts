import { TerraformOutput, TerraformStack } from 'cdktf';
import { Construct, type IConstruct } from 'constructs';
import { contextOf, isCluster } from '../context/cluster-base';
import type { ClusterContext } from '../context/context';
import { AutoModeNodePool } from '../controllers/auto-mode/node-pool';
import { KarpenterNodePool } from '../controllers/karpenter/node-pool';
import { ALARM_ACTION } from '../core/arn-kinds';
import { arnOf } from '../core/arns';
import { tags } from '../core/aws-readers';
import { Checks, show, validate } from '../core/checks';
import { COMPONENT_FIELDS, Component } from '../core/component';
import { atFormerAddress, originOf } from '../core/origin';
import { listOf, objectThat, readProps, required, stringList, struct, text } from '../core/readers';
import { knownByTraits } from '../core/renames';
import { enforceRules } from '../core/resource';
import { whyImageIsOutOfReach } from '../helm/controller';
import { roleReference } from '../iam/role';
import { checkTrust } from '../iam/trust';
import { NodeGroup } from '../nodes/node-group';
import { type Entry, calendarOf, downtime, shortestSpells, uptime } from './calendar-props';
import { catchUp } from './catch-up';
import { scheduledIn, whyPodsWouldMove, whyPoolWouldBeStranded } from './cluster-rules';
import { Failures } from './failures';
import { scheduleGroup } from './group-schedules';
import { JobWatch } from './job-watch';
import { JOB_IMAGE, OPEN_LIMITS, POOL_MINUTES, type PoolJobOptions, installPoolJob, jobPod } from './pool-job';
import type { TurndownProps } from './props';
import { Schedules } from './schedules';
import { type Target, clusterOf, isCapacity, targets } from './targets';
import { timeZone } from './time-zone';
import { weekSummary } from './week-summary';

interface Options extends Omit<TurndownProps, 'targets' | 'uptime' | 'downtime'> {
  readonly targets: Target[];
  readonly uptime?: Entry[];
  readonly downtime?: Entry[];
}

/** CloudWatch takes five, and one is our topic. */
const MOST_ALARM_ACTIONS = 4;

const PROPS = struct<Options>({
  ...COMPONENT_FIELDS,
  targets: required(targets),
  timeZone: required(timeZone),
  uptime,
  downtime,
  leaveRunning: listOf(
    objectThat<IConstruct>(
      (value) => isCapacity(value) || value instanceof AutoModeNodePool || isCluster(value),
      'a node group, a pool or the cluster',
    ),
  ),
  alarmActions: stringList(arnOf(ALARM_ACTION), {
    max: MOST_ALARM_ACTIONS,
  }),
  role: roleReference,
  jobRole: roleReference,
  image: text({
    pattern: /^[\w.-]+(:\d+)?(\/[a-z0-9._-]+)*(:[\w.-]+(@sha256:[0-9a-f]{64})?|@sha256:[0-9a-f]{64})$/,
    expected: `an image with its tag or digest, such as ${JOB_IMAGE}`,
    maxLength: 512,
    trustTokens: true,
  }),
  tags,
});

/** Takes node groups and Karpenter pools to zero outside working hours, and back. */
export class Turndown extends Component {
  /** The week at a glance, as the stack's output shows it. */
  public readonly week: string;

  /** The SNS topic that hears of every action that fails. Subscribe to it. */
  public readonly alarmTopicArn: string;

  /** The SQS queue that keeps each failed action, with its error. */
  public readonly deadLetterQueueArn: string;

  public constructor(scope: Construct, id: string, props: TurndownProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const options = readProps(checks, PROPS, props);
    checkTrust(checks, 'role', options.role, 'scheduler');
    checks.done();
    const state = clusterOf(options.targets[0].target);
    const context = contextOf(state.construct, this);
    const calendar = calendarOf(checks, options);
    const shortest = shortestSpells(checks, calendar);
    const groups = targetsOfKind(options, (target) => target instanceof NodeGroup);
    const pools = targetsOfKind(options, (target) => target instanceof KarpenterNodePool);
    checkOptions(checks, options, pools.length > 0);
    const problem = pools.length > 0 && whyImageIsOutOfReach(state, 'image', options.image);
    checks.require(!problem, () => String(problem));
    checks.done();

    knownByTraits(this, 'turndown', options.timeZone, options.targets.map(({ target }) => originOf(target)).sort());
    const delay = pools.length > 0 ? POOL_MINUTES : 0;
    for (const { target, floor } of options.targets) {
      scheduledIn(state).set(target, { turndown: this, calendar, floor, delay });
      if (TerraformStack.of(target) !== context.aws.stack) {
        context.aws.stack.addDependency(TerraformStack.of(target));
      }
    }
    const failures = new Failures(this, context.aws, options);
    const schedules = new Schedules(this, context.aws, { ...options, failures, calendar });
    schedules.group.dependOn(...this._after);
    groups.forEach((group) => scheduleGroup(this, context.aws, group, { schedules, calendar, shortest, delay }));
    catchUp(this, context, calendar, groups);
    if (pools.length > 0) {
      const watch = new JobWatch(this, 'Due', context.aws, { ...options, schedules, failures });
      this.servePools(context, pools, { ...options, failures, watch, calendar, image: options.image ?? JOB_IMAGE });
    }
    enforceRules(this, checks);
    validate(this, () => whyPodsWouldMove(state, options.targets, options.leaveRunning ?? []));
    validate(this, () => whyPoolWouldBeStranded(state, this));
    this.alarmTopicArn = failures.topic.text('arn');
    this.deadLetterQueueArn = failures.queue.text('arn');
    this.week = weekSummary(calendar);
    atFormerAddress(new TerraformOutput(this, 'Week', { value: this.week }));
  }

  private servePools(
    context: ClusterContext,
    pools: { target: KarpenterNodePool; floor: number }[],
    job: Omit<PoolJobOptions, 'pools' | 'pod' | 'after'>,
  ): void {
    const controller = pools[0].target._pool.controller.pod;
    const pod = jobPod(controller);
    const named = pools.map(({ target, floor }) => ({ name: target.name, floor }));
    named.sort((left, right) => (left.name < right.name ? -1 : 1));
    installPoolJob(this, context, { ...job, pools: named, pod, after: this._after });
    pools.forEach(({ target }) => Object.assign(target._pool.addedLimits, OPEN_LIMITS));
    const isHosted = (each: typeof pod): boolean => context.state.compute.hostsOf(each, this).length > 0;
    validate(
      this,
      () =>
        !context.facts.isExisting &&
        isHosted(controller) &&
        !isHosted(pod) &&
        `The job that closes the pools has nowhere to run. Give the FargateProfile of Karpenter a selector for the namespace ${show(pod.namespace)} with the labels ${JSON.stringify(pod.labels)}.`,
    );
  }
}

function targetsOfKind<Kind extends Target['target']>(
  options: Options,
  isKind: (target: Target['target']) => target is Kind,
): { target: Kind; floor: number }[] {
  return options.targets.flatMap(({ target, floor }) => (isKind(target) ? [{ target, floor }] : []));
}

function checkOptions(checks: Checks, options: Options, hasPools: boolean): void {
  const seen = new Set<IConstruct>();
  for (const { target } of options.targets) {
    const { path } = target.node;
    const rival = scheduledIn(clusterOf(target)).get(target)?.turndown;
    checks.require(!rival, () => `targets has ${path}, which ${rival?.node.path} also schedules. Keep it in one.`);
    checks.require(!seen.has(target), () => `targets has ${path} twice. Keep one.`);
    checks.require(
      !options.leaveRunning?.includes(target),
      () => `targets and leaveRunning both have ${path}. Keep it in one.`,
    );
    checks.require(
      !TerraformStack.of(target).dependsOn(TerraformStack.of(checks.scope)),
      () =>
        `targets has ${path}, whose stack "${TerraformStack.of(target).node.id}" is applied after "${TerraformStack.of(checks.scope).node.id}". Move the Turndown there.`,
    );
    seen.add(target);
  }
  checks.require(
    hasPools || !options.jobRole,
    () => 'jobRole would have no effect, since only pools need the job. Leave it out.',
  );
  if (
    options.targets.every(
      ({ target, floor }) => target instanceof NodeGroup && target._group.spec.sizes.start === 0 && floor === 0,
    )
  ) {
    checks.warn(
      'Every target wakes with 0 nodes, so only an autoscaler that runs elsewhere can bring any back. Give one an initialSize.',
    );
  }
  checks.require(
    hasPools || !options.image,
    () => `image (${show(options.image)}) would have no effect, since only pools need the job. Leave it out.`,
  );
}
