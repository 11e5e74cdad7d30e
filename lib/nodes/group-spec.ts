import { contextOf } from '../context/cluster-base';
import { type Pod, fitsNodes } from '../context/compute';
import type { Room } from '../context/footprints';
import type { Tags } from '../core/aws';
import { type Checks, show } from '../core/checks';
import { hcl } from '../core/expression';
import { and, atMost, equal } from '../core/logic';
import { derivedPrefix } from '../core/names';
import { knownByTraits } from '../core/renames';
import type { Dependency } from '../core/resource';
import { isToken, known } from '../core/tokens';
import { allocatableOf } from './allocatable';
import { resourceTagKey, resourceTags } from './autoscaler-tags';
import type { GroupInternals, GroupSizes, GroupSpec } from './group';
import type { NodeGroupProps } from './group-props';
import { passOnTags } from './group-tags';
import { checkInstances, needsOf, resolveHardware } from './group-types';
import { variantFor } from './image-lookup';
import { chooseTypes } from './instance-requirements';
import { maxPodsWithPrefixes } from './instance-types';
import { ANOTHER_GROUP, keepSetting, recordSettingsAfter } from './kept-settings';
import { createKeyGrants } from './key-grants';
import { resolveNodeSpec } from './node-spec';
import { checkOfferings } from './offerings';
import { checkOtherNodes } from './other-nodes';
import { checkOwnTemplate } from './own-template';
import { requireOfEvery } from './type-needs';

export type { GroupInternals, GroupSpec };

/** The provider adds 26 characters to the prefix, and EKS allows 63. */
const LONGEST_NAME_PREFIX = 37;

/** By this label cluster-autoscaler knows to wait for a new node's GPUs instead of adding more nodes. */
export const GPU_LABELS = { 'k8s.amazonaws.com/accelerator': 'nvidia' };

export function resolveGroupSpec(
  checks: Checks,
  kind: GroupInternals['kind'],
  props: NodeGroupProps,
  usesWarmPool = false,
): GroupSpec {
  const { name, instanceRequirements, launchTemplate: ownTemplate } = props;
  const context = contextOf(props.cluster, checks.scope);
  const sizes = resolveSizes(checks, props);
  const { hardware, types, met } = resolveHardware(checks, props);
  const canLabel = kind === 'managed' || !ownTemplate;
  const node = resolveNodeSpec(checks, context, props, {
    labels: hardware.accelerator === 'nvidia' && canLabel ? GPU_LABELS : {},
    maxPodsWithPrefixes: () => maxPodsWithPrefixes(types),
    usesWarmPool,
  });
  if (ownTemplate) {
    checkOwnTemplate(checks, kind, props, node);
  }
  const needs = needsOf(context, props, node);
  const typeChoice = met && chooseTypes(checks, met, needs, [instanceRequirements, hardware]);
  const instanceTypes = typeChoice?.types.map((type) => type.name) ?? types;
  needs.forEach((need) => requireOfEvery(checks, need, instanceTypes));
  checkInstances(checks, props, instanceTypes, node);
  if (props.maxUnavailable !== undefined && props.maxUnavailablePercentage !== undefined) {
    checks.refuse(
      `maxUnavailable (${props.maxUnavailable}) and maxUnavailablePercentage (${props.maxUnavailablePercentage}) both limit an update. Keep one.`,
    );
  }
  if (name) {
    context.state.claim(
      checks,
      `group ${name}`,
      (holder) => `name (${show(name)}) is that of another group of this cluster, ${holder}. Change one.`,
    );
    checks.warn(
      `name (${show(name)}) is fixed, so edits that replace the group will be refused: two of one name cannot exist. Leave it out of a new group to allow them.`,
    );
  }
  checks.require(
    props.createKeyGrant === undefined || node.volumes.some(({ kmsKeyArn }) => kmsKeyArn),
    () =>
      `createKeyGrant (${props.createKeyGrant}) has no effect without a kmsKeyArn in disk or extraVolumes. Remove it.`,
  );
  const namePrefix = name ? undefined : derivedPrefix(checks.scope, LONGEST_NAME_PREFIX);
  return {
    construct: checks.scope,
    context,
    // The user's template may hold any settings, as their own image may.
    node: ownTemplate ? { ...node, boot: { ...node.boot, hasCustomImage: true } } : node,
    instanceTypes,
    typeChoice,
    settings: props,
    furtherSecurityGroupIds: props.securityGroupIds,
    ownTemplate,
    hardware,
    variant: (ownTemplate?.hasImage ?? !canLabel) ? undefined : variantFor(checks, node, hardware),
    sizes,
    isSpot: props.capacityType === 'spot',
    createsKeyGrants: props.createKeyGrant ?? true,
    name,
    namePrefix,
  };
}

/** Puts a group in the cluster's order, and among the capacity that can run its pods. */
export function enrolGroup(checks: Checks, group: GroupInternals, after: Dependency[]): void {
  const { kind, spec, resource } = group;
  const { context, node, sizes, hardware } = spec;
  const { isWindows } = node.os;
  const labels = {
    ...node.boot.labels,
    'kubernetes.io/os': 'linux',
    'kubernetes.io/arch': hardware.architecture === 'arm64' ? 'arm64' : 'amd64',
  };
  knownByTraits(
    checks.scope,
    `${kind} group`,
    spec.name,
    spec.typeChoice?.question ?? spec.instanceTypes,
    spec.isSpot,
    node.boot.labels,
    node.boot.taints,
  );
  keepSetting(checks.scope, {
    prop: 'name',
    of: kind,
    value: spec.name ?? '',
    consequence: `the group would lose its nodes. ${ANOTHER_GROUP}`,
  });
  recordSettingsAfter(checks.scope, resource);
  context.roster.join(resource, { stage: 'compute', after });
  if (spec.createsKeyGrants) {
    resource.dependOn(...createKeyGrants(spec, after));
  }
  if (!spec.typeChoice) {
    checkOfferings(group);
  }
  if (!spec.ownTemplate) {
    checkOtherNodes(context, spec.furtherSecurityGroupIds);
  }
  passOnTags(group);
  const admits = (pod: Pod): boolean => !isWindows && fitsNodes(pod, labels, node.boot.taints);
  const start = known(sizes.start) ?? Infinity;
  let allocatable: Room | undefined;
  context.state.compute.add({
    construct: checks.scope,
    kind: 'group',
    resource,
    isWindows,
    pinnedSize:
      sizes.isOwned && !spec.isHiddenFromAutoscaler && equal(sizes.min, sizes.max) !== true ? sizes.start : undefined,
    admits,
    nodesFor: (pod) => (admits(pod) ? start : 0),
    room: {
      types: spec.instanceTypes,
      sizes: { start, max: sizes.isOwned ? start : (known(sizes.max) ?? Infinity) },
      allocatable: () => (allocatable ??= allocatableOf(spec)),
    },
  });
}

/** What cluster-autoscaler is told of a node's resources. The disk in the user's template is not ours to know. */
export function resourceHints(spec: GroupSpec): Tags {
  const hints = resourceTags(spec);
  const { cpuOptions } = spec.settings;
  const cpus = cpuOptions && { [resourceTagKey('cpu')]: `${cpuOptions.coreCount * cpuOptions.threadsPerCore}` };
  if (spec.ownTemplate) {
    delete hints[resourceTagKey('ephemeral-storage')];
  }
  return { ...hints, ...cpus };
}

/** The first instance type, for a group that is known to have one only. */
export function singleInstanceType({ instanceTypes }: GroupSpec): string {
  return isToken(instanceTypes) ? hcl`one(${instanceTypes})`.text : instanceTypes[0];
}

function resolveSizes(
  checks: Checks,
  { minSize: min, maxSize: max, initialSize, desiredSize }: NodeGroupProps,
): GroupSizes {
  checks.require(atMost(min, max), () => `minSize (${min}) must not exceed maxSize (${max}).`);
  for (const [prop, size] of Object.entries({ initialSize, desiredSize })) {
    checks.require(
      size === undefined || and(atMost(min, size), atMost(size, max)),
      () => `${prop} (${size}) must be from minSize (${min}) to maxSize (${max}).`,
    );
  }
  if (initialSize !== undefined && desiredSize !== undefined) {
    checks.refuse(
      `initialSize (${initialSize}) has no effect beside desiredSize (${desiredSize}). Keep initialSize to let the size vary, or desiredSize to hold it.`,
    );
  }
  return {
    min,
    max,
    start: desiredSize ?? initialSize ?? min,
    isOwned: desiredSize !== undefined || equal(min, max) === true,
  };
}
