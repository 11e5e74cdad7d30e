import type { AutoscalingAttachment } from '@cdktf/provider-aws/lib/autoscaling-attachment';
import type {
  AutoscalingGroup,
  AutoscalingGroupConfig,
  AutoscalingGroupInitialLifecycleHook as Hook,
  AutoscalingGroupTag,
} from '@cdktf/provider-aws/lib/autoscaling-group';
import type { AutoscalingLifecycleHook } from '@cdktf/provider-aws/lib/autoscaling-lifecycle-hook';
import type { IamInstanceProfile } from '@cdktf/provider-aws/lib/iam-instance-profile';
import type { Construct } from 'constructs';
import type { Tags } from '../core/aws';
import { Checks } from '../core/checks';
import { nonEmpty } from '../core/data';
import { hcl, resolved, source } from '../core/expression';
import { childId, derivedPrefix } from '../core/names';
import { type Resource, createRecord } from '../core/resource';
import { isToken } from '../core/tokens';
import type { IRole } from '../iam/role';
import { checkTagCount, discoveryTags, nodeTemplateTags, ownershipTagKey } from './autoscaler-tags';
import { serveDevices } from './device-plugins/groups';
import { keepRole } from './fixed-name';
import type { TemplateVersion } from './group';
import {
  type GroupInternals,
  type GroupSpec,
  enrolGroup,
  resolveGroupSpec,
  resourceHints,
  singleInstanceType,
} from './group-spec';
import { resolveImage } from './image-lookup';
import { holdTypes } from './instance-requirements';
import { createLaunchTemplate } from './launch-template';
import { liveGroups } from './live-groups';
import { NodeGroup } from './node-group';
import { userDataOf } from './node-spec';
import { useOwnTemplate } from './own-template';
import { DEFAULT_SHARE, NODE_WARMUP_SECONDS, duration } from './pace';
import { fittedToCluster } from './pod-density';
import { retireAtPace } from './retirement';
import {
  MOST_SELF_MANAGED_TYPES,
  SECONDS_IN_DAY,
  type SelfManagedNodeGroupProps,
  checkSelfManaged,
  readSelfManaged,
} from './self-managed-props';
import { drainTag, requestDraining } from './termination-handler';
import { useNodeRole } from './use-node-role';

/** Without it, a warm instance would be stopped in the middle of its first boot. */
const BOOT_HOOK = hook('boot', 'LAUNCHING', NODE_WARMUP_SECONDS);

/** Nodes in an Auto Scaling group of your own. */
export class SelfManagedNodeGroup extends NodeGroup {
  public readonly role: IRole;
  public readonly autoScalingGroupName: string;

  /** The provider's own object for the Auto Scaling group, for settings that have no prop here. */
  public readonly resource: AutoscalingGroup;

  /** @internal */
  public readonly _group: GroupInternals;

  public constructor(scope: Construct, id: string, props: SelfManagedNodeGroupProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const options = readSelfManaged(checks, props);
    const { drain = true, drainTimeoutSeconds = 300, warmPool, autoscalerDiscovery = true } = options;
    const stated = resolveGroupSpec(checks, 'self-managed', options, warmPool !== undefined);
    const spec = {
      ...stated,
      isHiddenFromAutoscaler: !autoscalerDiscovery,
      node: fittedToCluster(checks, stated.context, stated.node, stated.instanceTypes, 'group'),
    };
    const { context, node, sizes, ownTemplate, typeChoice } = spec;
    const userData = userDataOf(checks, node, 'self');
    const instanceTags = { [ownershipTagKey(context.facts.name)]: 'owned', ...(drain ? drainTag(context) : {}) };
    const tags = groupTags(checks, spec, instanceTags);
    checkSelfManaged(checks, options, spec.instanceTypes);
    checks.done();

    const { role, dependencies } = useNodeRole(checks, context, {
      ...node,
      kind: 'SelfManaged',
      isWindows: node.os.isWindows,
    });
    const roleChange = this.watchRole(spec, role, options.instanceProfileArn);
    // AWS makes a Windows image private after four months, so one that was held would stop launching.
    const isLookedUpAtLaunch = node.os.isWindows && node.image.kind === 'held' && !ownTemplate;
    const template = ownTemplate
      ? useOwnTemplate('self-managed', spec, ownTemplate)
      : createLaunchTemplate(this, spec, {
          image: resolveImage(this, 'Image', context, node, spec.hardware, isLookedUpAtLaunch),
          userData,
          instanceType: typeChoice ? undefined : singleInstanceType(spec),
          instanceProfileArn: options.instanceProfileArn ?? this.createInstanceProfile(spec, role, roleChange),
          instanceTags,
        });
    const resource = context.aws.resource<typeof AutoscalingGroup>(
      this,
      'Resource',
      'aws_autoscaling_group',
      {
        name: spec.name,
        namePrefix: spec.namePrefix,
        minSize: sizes.min,
        maxSize: sizes.max,
        desiredCapacity: sizes.isOwned ? sizes.start : liveGroups(context, 'self-managed').sizeOf(spec),
        vpcZoneIdentifier: node.subnetIds,
        defaultInstanceWarmup: NODE_WARMUP_SECONDS,
        ...purchasing(spec, options, template),
        ...operation(options),
        ...replacement(options, isLookedUpAtLaunch),
        // The pool fills as soon as the group exists, which is before a hook of its own would.
        initialLifecycleHook: warmPool && [BOOT_HOOK],
        tag: tags,
      },
      {
        checks,
        dependsOn: dependencies,
        createBeforeDestroy: spec.name ? undefined : true,
        replacedWith: roleChange,
        ignoreChanges: ['initial_lifecycle_hook'],
      },
    );
    if (typeChoice) {
      resource.element.addOverride('mixed_instances_policy.launch_template.dynamic.override', {
        for_each: holdTypes(this, context, typeChoice, MOST_SELF_MANAGED_TYPES),
        content: { instance_type: source('override.value') },
      });
    }
    this.role = role;
    this.resource = resource.element;
    this.autoScalingGroupName = resource.text('name');
    this._group = { kind: 'self-managed', spec, resource, launchTemplate: template.resource };
    enrolGroup(checks, this._group, this._after);
    serveDevices(this._group);
    const drainHook = drain ? this.addHook(hook('drain', 'TERMINATING', drainTimeoutSeconds)) : undefined;
    retireAtPace(this._group, {
      name: this.autoScalingGroupName,
      pace: drain ? { amount: options.maxUnavailablePercentage ?? DEFAULT_SHARE, isShare: true } : undefined,
      drainSeconds: drainTimeoutSeconds,
      drainHook,
    });
    if (drain) {
      requestDraining(context, { timeoutSeconds: drainTimeoutSeconds, taints: node.boot.taints });
    }
    if (warmPool) {
      this.addHook(BOOT_HOOK);
    }
    this.attach('lbTargetGroupArn', options.targetGroupArns);
    this.attach('elb', options.classicLoadBalancerNames);
  }

  /** Resources of their own, since the provider would not detach the last of a list inside the group. */
  private attach(kind: 'lbTargetGroupArn' | 'elb', targets: string[] = []): void {
    const { context, name } = this._group.spec;
    for (const [key, target] of new Map(targets.map((each) => [resolved(this, each), each]))) {
      context.aws.resource<typeof AutoscalingAttachment>(
        this,
        childId('Attachment', key),
        'aws_autoscaling_attachment',
        { autoscalingGroupName: this.autoScalingGroupName, [kind]: target },
        { createBeforeDestroy: name ? undefined : true },
      );
    }
  }

  /** A resource of its own, since a hook inside the group could not be changed without replacing the group. */
  private addHook(settings: Hook): Resource {
    const { context, name } = this._group.spec;
    return context.aws.resource<typeof AutoscalingLifecycleHook>(
      this,
      `Hook-${settings.name}`,
      'aws_autoscaling_lifecycle_hook',
      { ...settings, autoscalingGroupName: this.autoScalingGroupName },
      // A group that is being replaced needs its hook until it is empty.
      { createBeforeDestroy: name ? undefined : true },
    );
  }

  /**
   * A resource that changes with the nodes' credentials, and so replaces the group. A refresh would not do: Terraform
   * does not wait for one, and would delete the old role and its access entry under the running nodes.
   */
  private watchRole(spec: GroupSpec, role: IRole, profileArn?: string): Resource | undefined {
    const input = profileArn ? `${role.arn} in ${profileArn}` : role.arn;
    if (spec.name) {
      keepRole(spec, input);
      return undefined;
    }
    return createRecord(this, 'NodeCredentials', { input });
  }

  private createInstanceProfile({ context: { aws }, node }: GroupSpec, role: IRole, replacedWith?: Resource): string {
    const config = {
      namePrefix: derivedPrefix(this, 100),
      path: aws.settings.iamPath,
      role: role.name,
      tags: node.tags,
    };
    return aws
      .resource<typeof IamInstanceProfile>(this, 'InstanceProfile', 'aws_iam_instance_profile', config, {
        replacedWith,
      })
      .text('arn');
  }
}

function hook(name: string, transition: 'LAUNCHING' | 'TERMINATING', heartbeatTimeout: number): Hook {
  const lifecycleTransition = `autoscaling:EC2_INSTANCE_${transition}`;
  return { name, lifecycleTransition, defaultResult: 'CONTINUE', heartbeatTimeout };
}

/** Hints for the autoscaler stay on the group, and the rest also go on its instances. */
function groupTags(checks: Checks, spec: GroupSpec, instanceTags: Tags): AutoscalingGroupTag[] {
  const { context, node, sizes } = spec;
  const hints = {
    ...(spec.isHiddenFromAutoscaler ? {} : discoveryTags(context.facts.name)),
    ...resourceHints(spec),
    ...nodeTemplateTags(checks, sizes, { ...node.os.nodeTraits?.labels, ...node.boot.labels }, node.boot.taints),
  };
  const tags = { ...hints, ...node.tags, ...instanceTags };
  checkTagCount(checks, tags, 0);
  return Object.entries(tags).map(([key, value]) => ({ key, value, propagateAtLaunch: !(key in hints) }));
}

function purchasing(
  spec: GroupSpec,
  props: SelfManagedNodeGroupProps,
  { id, version }: TemplateVersion,
): Partial<AutoscalingGroupConfig> {
  const { ownTemplate, typeChoice } = spec;
  const { spotInstancePools: pools } = props;
  const { spotAllocationStrategy = pools === undefined ? 'price-capacity-optimized' : 'lowest-price' } = props;
  const isTypeInTemplate = ownTemplate ? ownTemplate.hasInstanceType : !typeChoice && spec.instanceTypes.length === 1;
  if (!spec.isSpot && isTypeInTemplate) {
    return { launchTemplate: { id, version } };
  }
  return {
    capacityRebalance: props.capacityRebalance ?? spec.isSpot,
    mixedInstancesPolicy: {
      launchTemplate: {
        launchTemplateSpecification: { launchTemplateId: id, version },
        override: typeChoice ? undefined : spec.instanceTypes.map((instanceType) => ({ instanceType })),
      },
      instancesDistribution: {
        onDemandAllocationStrategy: 'prioritized',
        onDemandBaseCapacity: props.onDemandBaseSize ?? 0,
        onDemandPercentageAboveBaseCapacity: spec.isSpot ? (props.onDemandPercentage ?? 0) : 100,
        spotAllocationStrategy,
        // Left out, it would keep its last value, which Auto Scaling refuses beside another strategy.
        spotInstancePools: pools ?? (spotAllocationStrategy === 'lowest-price' ? 2 : 0),
        spotMaxPrice: props.spotMaxPrice as string | undefined,
      },
    },
  };
}

function operation(props: SelfManagedNodeGroupProps): Partial<AutoscalingGroupConfig> {
  const { timeouts = {}, maxInstanceLifetimeDays: days } = props;
  return {
    enabledMetrics: props.metrics,
    suspendedProcesses: props.suspendedProcesses,
    maxInstanceLifetime: days && (isToken(days) ? hcl`(${days} * ${SECONDS_IN_DAY})`.number : days * SECONDS_IN_DAY),
    waitForCapacityTimeout: duration(timeouts.createMinutes),
    timeouts: nonEmpty({ update: duration(timeouts.updateMinutes), delete: duration(timeouts.deleteMinutes) }),
  };
}

function replacement(
  {
    instanceRefresh = true,
    capacityReservation,
    // A full reservation has no room for a replacement to come first.
    maxUnavailablePercentage: share = capacityReservation && DEFAULT_SHARE,
    warmPool,
  }: SelfManagedNodeGroupProps,
  isLookedUpAtLaunch: boolean,
): Partial<AutoscalingGroupConfig> {
  const preferences =
    share === undefined
      ? { minHealthyPercentage: 100, maxHealthyPercentage: 110 }
      : {
          minHealthyPercentage: isToken(share) ? hcl`(100 - ${share})`.number : 100 - share,
          maxHealthyPercentage: 100,
        };
  return {
    // Auto Scaling cannot compare nodes with an image that it looks up.
    instanceRefresh: instanceRefresh
      ? { strategy: 'Rolling', preferences: { ...preferences, skipMatching: !isLookedUpAtLaunch } }
      : undefined,
    warmPool: warmPool && {
      minSize: warmPool.minSize,
      maxGroupPreparedCapacity: warmPool.maxPreparedSize,
      poolState: warmPool.state === 'running' ? 'Running' : 'Stopped',
    },
  };
}
