import type { EksNodeGroup, EksNodeGroupConfig } from '@cdktf/provider-aws/lib/eks-node-group';
import type { Construct } from 'constructs';
import type { Tags } from '../core/aws';
import { Checks, show } from '../core/checks';
import { nonEmpty } from '../core/data';
import { atMost, equal, not } from '../core/logic';
import type { IRole } from '../iam/role';
import type { Boot } from '../os/family';
import { checkTagCount, nodeTemplateTags } from './autoscaler-tags';
import { serveDevices } from './device-plugins/groups';
import { refuseReplacement } from './fixed-name';
import type { TemplateVersion } from './group';
import {
  type GroupInternals,
  type GroupSpec,
  enrolGroup,
  resolveGroupSpec,
  resourceHints,
  singleInstanceType,
} from './group-spec';
import { TAGS_THAT_EKS_ADDS, tagAutoScalingGroup } from './group-tags';
import { resolveImage } from './image-lookup';
import { holdTypes } from './instance-requirements';
import { createLaunchTemplate } from './launch-template';
import { liveGroups } from './live-groups';
import { MOST_MANAGED_TYPES, type ManagedNodeGroupProps, readManaged, repairConfig } from './managed-props';
import { settingsWithoutTemplate, wantsTemplate, withoutRemoteAccess } from './no-template';
import { NodeGroup } from './node-group';
import { canEksJoin, userDataOf } from './node-spec';
import { useOwnTemplate } from './own-template';
import { managedPace, managedTimeouts } from './pace';
import { fittedToCluster } from './pod-density';
import { retireAtPace } from './retirement';
import { useNodeRole } from './use-node-role';
import { warnBeforeReleaseGoes } from './windows-image';

const EKS_EFFECTS = { NoSchedule: 'NO_SCHEDULE', PreferNoSchedule: 'PREFER_NO_SCHEDULE', NoExecute: 'NO_EXECUTE' };
const LONGEST_EKS_KEY = 63;

/** How long EKS tries to evict the pods of a node that a smaller size takes away. */
const EKS_DRAIN_SECONDS = 900;

/** Nodes that EKS creates, updates and drains. */
export class ManagedNodeGroup extends NodeGroup {
  public readonly role: IRole;
  public readonly autoScalingGroupName: string;

  /** The group's name in EKS. */
  public readonly name: string;

  /** The group's ARN. */
  public readonly arn: string;

  /** The provider's own object for the group, for settings that have no prop here. */
  public readonly resource: EksNodeGroup;

  /** @internal */
  public readonly _group: GroupInternals;

  public constructor(scope: Construct, id: string, props: ManagedNodeGroupProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const options = readManaged(checks, props);
    const hasTemplate = wantsTemplate(checks, options);
    const resolved = resolveGroupSpec(checks, 'managed', hasTemplate ? options : withoutRemoteAccess(options));
    const plain = hasTemplate ? undefined : settingsWithoutTemplate(checks, options, resolved);
    const spec = {
      ...resolved,
      node: fittedToCluster(checks, resolved.context, resolved.node, resolved.instanceTypes, 'group'),
    };
    const { context, node, sizes, ownTemplate } = spec;
    // EKS holds the image and joins the nodes, unless that would lose an option: then we do both.
    const eksJoins = ownTemplate ? !ownTemplate.hasImage : !hasTemplate || canEksJoin(node);
    const userData = userDataOf(
      checks,
      { ...node, boot: { ...node.boot, isManaged: true } },
      eksJoins ? 'eks' : 'self',
    );
    const autoScalingTags = autoScalingGroupTags(checks, spec);
    const nodeRepairConfig = repairConfig(checks, options);
    checkEksLimits(checks, spec);
    checks.require(
      eksJoins || !options.holdVersion,
      () => 'holdVersion (true) applies only where EKS chooses the image, and this group names one. Remove it.',
    );
    checks.done();

    const { role, dependencies } = useNodeRole(checks, context, {
      ...node,
      kind: 'Managed',
      isWindows: node.os.isWindows,
    });
    const template = ownTemplate
      ? useOwnTemplate('managed', spec, ownTemplate)
      : hasTemplate
        ? createTemplate(spec, eksJoins, userData)
        : undefined;
    const pace = managedPace(options);
    const resource = context.aws.resource<typeof EksNodeGroup>(
      this,
      'Resource',
      'aws_eks_node_group',
      {
        clusterName: context.facts.nameOnceCreated,
        nodeGroupName: spec.name,
        nodeGroupNamePrefix: spec.namePrefix,
        nodeRoleArn: role.arn,
        subnetIds: node.subnetIds,
        ...purchasing(spec),
        amiType: eksJoins ? spec.variant?.amiType : undefined,
        version: eksJoins && !options.holdVersion ? context.facts.versionOnceUpgraded : undefined,
        launchTemplate: template && { id: template.id, version: template.version },
        ...plain,
        forceUpdateVersion: options.forceUpdate,
        scalingConfig: {
          minSize: sizes.min,
          maxSize: sizes.max,
          desiredSize: sizes.isOwned ? sizes.start : liveGroups(context, 'managed').sizeOf(spec),
        },
        // Defaults are stated, since the provider keeps the last settings of a block that is left out.
        updateConfig: pace.isShare ? { maxUnavailablePercentage: pace.amount } : { maxUnavailable: pace.amount },
        nodeRepairConfig,
        timeouts: managedTimeouts(pace, options),
        ...registration(node.boot),
        tags: { ...resourceHints(spec), ...node.tags },
      },
      {
        checks,
        dependsOn: dependencies,
        createBeforeDestroy: spec.name ? undefined : true,
      },
    );
    this.role = role;
    this.resource = resource.element;
    this.name = resource.text('node_group_name');
    this.arn = resource.text('arn');
    this.autoScalingGroupName = resource.text('resources[0].autoscaling_groups[0].name');
    this._group = { kind: 'managed', spec, resource, managed: resource, launchTemplate: template?.resource };
    enrolGroup(checks, this._group, this._after);
    serveDevices(this._group, eksJoins ? this.name : undefined);
    retireAtPace(this._group, { name: this.name, pace, drainSeconds: EKS_DRAIN_SECONDS });
    refuseReplacement(this._group, role, eksJoins);
    if (eksJoins && node.os.isWindows) {
      warnBeforeReleaseGoes(this, resource, liveGroups(context, 'managed').of(spec));
    }
    Object.entries(autoScalingTags).forEach(([key, value]) => tagAutoScalingGroup(this._group, key, value));
  }
}

function createTemplate(spec: GroupSpec, eksJoins: boolean, userData?: string): TemplateVersion {
  const { construct, context, node } = spec;
  return createLaunchTemplate(construct, spec, {
    image: eksJoins ? undefined : resolveImage(construct, 'Image', context, node, spec.hardware),
    userData,
    instanceType: node.capacityReservation?.capacityBlock ? singleInstanceType(spec) : undefined,
  });
}

function purchasing(spec: GroupSpec): Partial<EksNodeGroupConfig> {
  const { construct, context, node, typeChoice, isSpot } = spec;
  const types = typeChoice ? holdTypes(construct, context, typeChoice, MOST_MANAGED_TYPES) : spec.instanceTypes;
  const instanceTypes = spec.ownTemplate?.hasInstanceType ? undefined : types;
  // EKS takes a Capacity Block's type from the launch template only.
  return node.capacityReservation?.capacityBlock
    ? { capacityType: 'CAPACITY_BLOCK' }
    : { capacityType: isSpot ? 'SPOT' : 'ON_DEMAND', instanceTypes };
}

function registration({ labels, taints }: Boot): Partial<EksNodeGroupConfig> {
  return {
    labels: nonEmpty(labels),
    taint: nonEmpty(
      taints.map(({ key, value, effect }) => ({ key, value: value || undefined, effect: EKS_EFFECTS[effect] })),
    ),
  };
}

/** The user's tags, and what the autoscaler cannot learn from EKS: the platform, and a taint that has no value. */
function autoScalingGroupTags(checks: Checks, { node, sizes }: GroupSpec): Tags {
  const mayBeEmpty = atMost(1, sizes.min) !== true;
  const skipped = node.boot.taints.filter(({ value = '' }) => mayBeEmpty && equal(value, '') !== false);
  const tags = { ...nodeTemplateTags(checks, sizes, node.os.nodeTraits?.labels ?? {}, skipped), ...node.tags };
  checkTagCount(checks, tags, TAGS_THAT_EKS_ADDS);
  return tags;
}

/** EKS's API is stricter than Kubernetes. */
function checkEksLimits(checks: Checks, { node: { boot } }: GroupSpec): void {
  const keys = { labels: Object.keys(boot.labels), taints: boot.taints.map(({ key }) => key) };
  for (const [prop, list] of Object.entries(keys)) {
    for (const key of list.filter((each) => each.length > LONGEST_EKS_KEY)) {
      checks.refuse(
        `${prop} key (${show(key)}) has ${key.length} characters, and a managed group allows ${LONGEST_EKS_KEY} with the domain. Shorten it.`,
      );
    }
  }
  for (const [key, value] of Object.entries(boot.labels)) {
    checks.require(
      not(equal(value, '')),
      () => `labels[${show(key)}] ("") cannot be empty on a managed group. Give it a value, such as "true".`,
    );
    checks.require(
      !key.startsWith('eks.amazonaws.com/'),
      () => `labels key (${show(key)}) is in the domain of EKS's own labels. Use your own domain.`,
    );
  }
}
