import type { Release } from '@cdktf/provider-helm/lib/release';
import type { Construct } from 'constructs';
import { contextOf } from '../context/cluster-base';
import type { Pod } from '../context/compute';
import type { ClusterContext } from '../context/context';
import type { Tags } from '../core/aws';
import { Checks } from '../core/checks';
import { holderOf } from '../core/claims';
import { Component } from '../core/component';
import type { DataMap } from '../core/data';
import { existsOnlyIf } from '../core/existence';
import { hcl } from '../core/expression';
import { derivedName } from '../core/names';
import { readProps, struct } from '../core/readers';
import { asPart, knownByTraits } from '../core/renames';
import { holdsToken } from '../core/tokens';
import { Controller } from '../helm/controller';
import { CONTROLLER_FIELDS, type ControllerProps } from '../helm/props';
import type { PolicyStatement } from '../iam/policy';
import { strategyFor } from '../kubernetes/rollout';
import { CRITICAL_ADDONS, type Taint } from '../kubernetes/taints';
import { type EventPattern, HEALTH_EVENT, SPOT_INTERRUPTION, createEventQueue } from './event-queue';
import { HANDLER_CHART, HANDLER_VALUES } from './termination-handler-chart';

/** Props of `NodeTerminationHandler`. */
export interface NodeTerminationHandlerProps extends ControllerProps {}

const PROPS = struct<NodeTerminationHandlerProps>(CONTROLLER_FIELDS);

const TITLE = 'the handler that drains self-managed nodes';
const DEFAULT_HANDLER_ID = 'TerminationHandler';

/** A pod of `kube-system` would otherwise keep cluster-autoscaler from removing its node. */
const SAFE_TO_EVICT = { 'cluster-autoscaler.kubernetes.io/safe-to-evict': 'true' };

/** Rebalance notices are left to Auto Scaling, which launches a replacement first and then terminates. */
const EVENTS: Record<string, EventPattern> = {
  Termination: { source: ['aws.autoscaling'], 'detail-type': ['EC2 Instance-terminate Lifecycle Action'] },
  SpotInterruption: SPOT_INTERRUPTION,
  ScheduledChange: { ...HEALTH_EVENT, detail: { service: ['EC2'], eventTypeCategory: ['scheduledChange'] } },
};

/** What a self-managed group asks of the handler. */
export interface DrainRequest {
  readonly timeoutSeconds: number;
  readonly taints: readonly Taint[];
}

function requestsIn(context: ClusterContext): DrainRequest[] {
  return context.shared('Draining', () => []);
}

function drainTagKey(context: ClusterContext): string {
  return `cdktf-eks/drained-by/${derivedName(context.scope, 60)}`;
}

/** The tag by which the handler tells its own instances from all others in the account. */
export function drainTag(context: ClusterContext): Tags {
  return { [drainTagKey(context)]: 'true' };
}

/** Makes sure that the stack has a handler. The default one gives way to one that the user declares. */
export function requestDraining(context: ClusterContext, request: DrainRequest): void {
  requestsIn(context).push(request);
  context.shared(DEFAULT_HANDLER_ID, (id) => {
    const handler = new NodeTerminationHandler(context.scope, id, { cluster: context.state.construct });
    existsOnlyIf(asPart(handler), () => !holderOf(context.scope, TITLE));
  });
}

/**
 * AWS's handler, which drains self-managed nodes before a refresh, a scale-in or a spot interruption takes them.
 * The first such group in a stack brings one; declare your own to change its chart, image, role or values.
 */
export class NodeTerminationHandler extends Component {
  /** The provider's own object for the release, for settings that have no prop here. */
  public readonly release: Release;

  public constructor(scope: Construct, id: string, props: NodeTerminationHandlerProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const options = readProps(checks, PROPS, props);
    const context = contextOf(options.cluster, this);
    const isDefault = scope === context.scope && id === DEFAULT_HANDLER_ID;
    // Each stack has its own handler, so their names must differ.
    const name = `termination-handler-${derivedName(this, 10).slice(-8)}`;
    const controller = new Controller(checks, context, options, {
      title: TITLE,
      name,
      chart: HANDLER_CHART,
      onePer: isDefault ? undefined : 'stack',
      pod: { labels: { 'app.kubernetes.io/name': HANDLER_CHART.name }, tolerations: [CRITICAL_ADDONS] },
      schema: HANDLER_VALUES,
      imageProp: isDefault ? 'A NodeTerminationHandler of your own, with its imageRepository,' : undefined,
    });

    knownByTraits(this, 'termination handler');
    const pod = (): Pod => handlerPod(context, controller);
    const { queue, delivery } = createEventQueue(this, context.aws, { events: EVENTS });
    const identity = controller.bind({ statements: statements(context, queue.text('arn')) });
    const values = (): DataMap => ({
      fullnameOverride: name,
      podAnnotations: SAFE_TO_EVICT,
      tolerations: pod().tolerations,
      strategy: strategyFor(controller.values, controller.values.strategy),
      enableSqsTerminationDraining: true,
      queueURL: queue.text('url'),
      awsRegion: context.aws.region,
      checkTagBeforeDraining: true,
      managedTag: drainTagKey(context),
      useProviderId: true,
      nodeTerminationGracePeriod: longest(requestsIn(context).map((request) => request.timeoutSeconds)),
    });
    this.release = controller.install(identity, {
      values,
      dependsOn: delivery,
      tenant: () => ({ pod: pod() }),
    }).element;
  }
}

/**
 * Where there are no other nodes, it runs on the tainted ones that it drains. It names their taints: a pod that
 * tolerates all also tolerates a cordon, and would return to the node that it is draining.
 */
function handlerPod(context: ClusterContext, controller: Controller): Pod {
  if (context.state.compute.hostsOf(controller.pod, context.scope).length > 0) {
    return controller.pod;
  }
  const keys = requestsIn(context).flatMap(({ taints }) => taints.map(({ key }) => key));
  return controller.podTolerating(
    [...new Set([CRITICAL_ADDONS.key, ...keys])].sort().map((key) => ({ key, operator: 'Exists' })),
  );
}

function longest(seconds: number[]): unknown {
  return holdsToken(seconds) ? hcl`max(${seconds}...)` : seconds.length > 0 ? Math.max(...seconds) : undefined;
}

function statements(context: ClusterContext, queueArn: string): PolicyStatement[] {
  return [
    {
      actions: ['autoscaling:DescribeAutoScalingInstances', 'autoscaling:DescribeTags', 'ec2:DescribeInstances'],
      resources: ['*'],
    },
    {
      actions: ['autoscaling:CompleteLifecycleAction', 'autoscaling:RecordLifecycleActionHeartbeat'],
      resources: [context.aws.arn('autoscaling', 'autoScalingGroup:*')],
      conditions: { StringEquals: { [`autoscaling:ResourceTag/${drainTagKey(context)}`]: 'true' } },
    },
    { actions: ['sqs:DeleteMessage', 'sqs:ReceiveMessage'], resources: [queueArn] },
  ];
}
