import type { Construct } from 'constructs';
import type { ICluster } from '../../context/cluster';
import { clusterProp, contextOf } from '../../context/cluster-base';
import { arn, tags } from '../../core/aws-readers';
import { Checks, show } from '../../core/checks';
import { COMPONENT_FIELDS, Component, type ComponentProps } from '../../core/component';
import { type Reader, fieldsOf, readProps, refined, required, struct, text } from '../../core/readers';
import { knownByTraits } from '../../core/renames';
import { type Dependency, resourcesUnder } from '../../core/resource';
import { sameInEveryCopy } from '../../core/shared';
import { isToken } from '../../core/tokens';
import { type EventPattern, HEALTH_EVENT, SPOT_INTERRUPTION, createEventQueue } from '../../nodes/event-queue';

/** An SQS queue. A `KarpenterInterruptionQueue`, an `SqsQueue` or a plain object will do. */
export interface IQueue {
  /** The queue's ARN. */
  readonly arn: string;

  /** The queue's name. */
  readonly name: string;
}

/** The same as `IQueue`. */
export type QueueReference = IQueue;

/** Props of `KarpenterInterruptionQueue`. */
export interface KarpenterInterruptionQueueProps extends ComponentProps {
  /** The cluster whose Karpenter reads the queue. */
  readonly cluster: ICluster;

  /**
   * The queue's name.
   * @default - derived from the construct's path, with a unique suffix
   */
  readonly name?: string;

  /**
   * Tags on top of the cluster's.
   * @default - none
   */
  readonly tags?: Record<string, string>;
}

const QUEUE_NAME = { pattern: /^[\w-]+$/, expected: 'letters, digits, - and _', maxLength: 80 };

const queueFields = fieldsOf<IQueue>({
  arn: required(arn('sqs')),
  name: required(text({ ...QUEUE_NAME, trustTokens: true })),
});

const otherQueue = refined(queueFields, (queue, path, checks) => {
  const named = isToken(queue.arn) || isToken(queue.name) ? queue.name : queue.arn.split(':')[5];
  return named === queue.name
    ? queue
    : checks.refuse(`${path}.name (${show(queue.name)}) is not the name in its arn, ${show(named)}. Make them agree.`);
});

/** Keeps one of our queues itself, so that the controller can wait for its rules. */
export const queueReference: Reader<IQueue> = (value, path, checks) =>
  value instanceof KarpenterInterruptionQueue ? value : otherQueue(value, path, checks);

const PROPS = struct<KarpenterInterruptionQueueProps>({
  ...COMPONENT_FIELDS,
  cluster: clusterProp,
  name: text(QUEUE_NAME),
  tags,
});

function ec2Event(type: string): EventPattern {
  return { source: ['aws.ec2'], 'detail-type': [type] };
}

/** By the construct id of each rule. */
export const EVENTS = {
  Health: HEALTH_EVENT,
  SpotInterruption: SPOT_INTERRUPTION,
  Rebalance: ec2Event('EC2 Instance Rebalance Recommendation'),
  StateChange: ec2Event('EC2 Instance State-change Notification'),
  ReservationInterruption: ec2Event('EC2 Capacity Reservation Instance Interruption Warning'),
};

const NAMES: Record<string, string[]> = {
  aws_cloudwatch_event_rule: ['name_prefix'],
  aws_cloudwatch_event_target: ['target_id'],
};

/** The queue, and its five rules, through which Karpenter learns that a node is about to go and drains it first. */
export class KarpenterInterruptionQueue extends Component implements IQueue {
  /** The queue's ARN. */
  public readonly arn: string;

  /** The queue's name, which the chart takes as `settings.interruptionQueue`. */
  public readonly name: string;

  /** @internal */
  public readonly _delivery: Dependency[];

  public constructor(scope: Construct, id: string, props: KarpenterInterruptionQueueProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const options = readProps(checks, PROPS, props);
    checks.done();

    knownByTraits(this, 'queue', options.name);
    const { aws } = contextOf(options.cluster, this);
    const { queue, delivery } = createEventQueue(this, aws, { ...options, events: EVENTS, checks, after: this._after });
    // So that imported rules and targets keep their names. Ours never change.
    for (const part of resourcesUnder(this)) {
      part.ignoreChanges(...(NAMES[part.type] ?? []));
    }
    this.arn = queue.text('arn');
    this.name = queue.text('name');
    this._delivery = delivery;
  }
}

sameInEveryCopy('KarpenterInterruptionQueue', KarpenterInterruptionQueue);
