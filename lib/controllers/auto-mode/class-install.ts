// A NodeClass, whether it stands alone or belongs to one pool.
import type { Construct } from 'constructs';
import { ClusterGrants, ownClusterRole } from '../../cluster/auto-mode-grants';
import type { ClusterContext } from '../../context/context';
import type { Tags } from '../../core/aws';
import { MOST_TAGS } from '../../core/aws-readers';
import { type Checks, show, validate } from '../../core/checks';
import { type DataMap, merge, nonEmpty, valueAt } from '../../core/data';
import { current } from '../../core/expression';
import { union } from '../../core/logic';
import { warnOfSecurityGroups } from '../../core/quotas';
import type { Dependency } from '../../core/resource';
import { installObjects } from '../../helm/objects';
import type { InstalledRelease } from '../../helm/release';
import { recordSettingsAfter } from '../../nodes/kept-settings';
import { resolveProxy } from '../../nodes/no-proxy';
import { baseGroupId } from '../../nodes/node-spec';
import { checkOtherNodes } from '../../nodes/other-nodes';
import { checkVolume } from '../../nodes/volumes';
import { byId } from '../karpenter/class-object';
import { withInheritedTags } from '../karpenter/class-tags';
import { claimObject } from '../karpenter/installation';
import { type PoolClass, removalSeconds } from '../karpenter/pool-class';
import type { Dialect } from '../karpenter/version';
import type { AutoModeMachineOptions } from './class-options';
import { refuseReplacedProps } from './class-spec';
import { checkBuiltInName } from './cluster-rules';
import { SIZE_NEED } from './dialect';
import { checkRole, useRole } from './node-role';

const GROUP = 'eks.amazonaws.com';
const DEFAULT_DISK_GIB = 80;

const AUTO_MODES_TAG =
  /^(kubernetes\.io\/cluster|eks:|karpenter\.sh\/node(pool|claim)$|eks\.amazonaws\.com\/nodeclass$)/;

/** The cluster's two, and those that name the pool and the class. */
const TAGS_THAT_AUTO_MODE_ADDS = 4;

export interface ClassRequest {
  readonly name: string;
  readonly dialect: Dialect;
  readonly options: AutoModeMachineOptions;
  readonly raw?: DataMap;
  /** The prop that holds `raw`, for messages. */
  readonly rawProp: string;
}

export interface AutoModeClass extends PoolClass {
  readonly context: ClusterContext;
}

/** A class whose props are checked. `install` creates it, once the construct's other checks are done. */
export interface PlannedClass extends AutoModeClass {
  install(scope: Construct, after: readonly Dependency[]): InstalledRelease;
}

export function planClass(checks: Checks, context: ClusterContext, request: ClassRequest): PlannedClass {
  const { name, dialect, options, raw = {} } = request;
  const tags = checkedTags(checks, context, options);
  checkMachine(checks, context, request);
  const gracePeriodsSeconds: number[] = [];
  const install = (scope: Construct, after: readonly Dependency[]): InstalledRelease => {
    const releaseName = claimObject(checks, context, 'NodeClass', name);
    checks.done();
    const { role, dependencies } = useRole(checks, context, options);
    if (!raw.securityGroupSelectorTerms) {
      checkOtherNodes(context, options.securityGroupIds);
    }
    const stated = merge(machineSpec(context, options, raw), { role: role.name, tags }, raw);
    const spec = withInheritedTags(scope, context.aws, stated, AUTO_MODES_TAG);
    const release = installObjects(scope, 'NodeClass', context, {
      name: releaseName,
      rollBack: false,
      objects: [{ apiVersion: `${GROUP}/v1`, kind: 'NodeClass', metadata: { name }, spec }],
      stage: 'compute',
      after,
      timeoutSeconds: removalSeconds(gracePeriodsSeconds),
      dependsOn: [...dependencies, ...grant(checks, context, options, () => current(spec.tags) !== undefined)],
      checks,
    });
    recordSettingsAfter(scope, release);
    return release;
  };
  const hasOwnRoutes = raw.subnetSelectorTerms ?? valueAt(raw, 'advancedNetworking.associatePublicIPAddress');
  return {
    name,
    ref: { group: GROUP, kind: 'NodeClass', name },
    context,
    dialect,
    isManagedByAws: true,
    isWindows: false,
    hasReservation: Boolean(options.capacityReservation ?? raw.capacityReservationSelectorTerms),
    typeNeeds: [SIZE_NEED],
    subnetIds: hasOwnRoutes ? undefined : (options.subnetIds ?? context.facts.subnetIds),
    gracePeriodsSeconds,
    install,
  };
}

/** The cluster's tags may hold keys that Auto Mode sets itself. */
function checkedTags(checks: Checks, { aws }: ClusterContext, options: AutoModeMachineOptions): Tags | undefined {
  for (const key of Object.keys(options.tags ?? {}).filter((each) => AUTO_MODES_TAG.test(each))) {
    checks.refuse(`tags key (${show(key)}) is one that Auto Mode sets itself. Remove it.`);
  }
  const entries = Object.entries(aws.tags(options.tags)).filter(([key]) => !AUTO_MODES_TAG.test(key));
  checks.require(
    entries.length + TAGS_THAT_AUTO_MODE_ADDS <= MOST_TAGS,
    () =>
      `tags come to ${entries.length} with the cluster's. Auto Mode adds at least ${TAGS_THAT_AUTO_MODE_ADDS}, and EC2 takes ${MOST_TAGS}. Remove some.`,
  );
  return nonEmpty(Object.fromEntries(entries));
}

function checkMachine(checks: Checks, context: ClusterContext, request: ClassRequest): void {
  const { name, options, raw = {}, rawProp } = request;
  const { diskSizeGiB: sizeGiB = DEFAULT_DISK_GIB, clusterRole } = options;
  checkBuiltInName(checks, context, 'NodeClass', name);
  checkRole(checks, options);
  refuseReplacedProps(checks, rawProp, raw, options);
  checkVolume(
    checks,
    { ...options.disk, type: 'gp3', sizeGiB },
    { size: 'diskSizeGiB', type: 'disk', iops: 'disk.iops', throughput: 'disk.throughputMiBps' },
  );
  for (const ids of [options.securityGroupIds, options.podSecurityGroupIds]) {
    warnOfSecurityGroups(checks, baseGroupId(context), ids);
  }
  const own = ownClusterRole(context);
  checks.require(
    !clusterRole || !own || clusterRole === own,
    () => `clusterRole (${show(clusterRole?.name)}) is not the cluster's role, which the Cluster made. Leave it out.`,
  );
}

function machineSpec(context: ClusterContext, options: AutoModeMachineOptions, raw: DataMap): DataMap {
  const { diskSizeGiB = DEFAULT_DISK_GIB, disk = {}, capacityReservation, placementGroup } = options;
  const { podSubnetIds, podSecurityGroupIds, networkPolicyEventLogs: logs } = options;
  const groups = (ids?: string[]): unknown => byId(ids ? union([baseGroupId(context)], ids) : [baseGroupId(context)]);
  const subnets = raw.subnetSelectorTerms ?? byId(options.subnetIds ?? context.facts.subnetIds);
  const nodeGroups = raw.securityGroupSelectorTerms ?? groups(options.securityGroupIds);
  // Auto Mode takes the pods' subnets and groups only together.
  const arePodsApart =
    podSubnetIds ?? podSecurityGroupIds ?? raw.podSubnetSelectorTerms ?? raw.podSecurityGroupSelectorTerms;
  const proxy = options.proxy && resolveProxy(context, options.proxy, { subnetIds: options.subnetIds });
  return {
    subnetSelectorTerms: subnets,
    securityGroupSelectorTerms: nodeGroups,
    podSubnetSelectorTerms: arePodsApart && (podSubnetIds ? byId(podSubnetIds) : subnets),
    podSecurityGroupSelectorTerms: arePodsApart && (podSecurityGroupIds ? groups(podSecurityGroupIds) : nodeGroups),
    capacityReservationSelectorTerms: capacityReservation && [{ id: capacityReservation.id }],
    placementGroupSelector: placementGroup && { name: placementGroup },
    ephemeralStorage: {
      size: `${diskSizeGiB}Gi`,
      iops: disk.iops,
      throughput: disk.throughputMiBps,
      kmsKeyID: disk.kmsKeyArn,
    },
    advancedNetworking: proxy && { httpsProxy: proxy.url, noProxy: proxy.noProxy },
    snatPolicy: options.snatPolicy,
    networkPolicy: options.networkPolicy,
    networkPolicyEventLogs: logs === undefined ? undefined : logs ? 'Enabled' : 'Disabled',
  };
}

/** Auto Mode launches nodes as the cluster's role. `hasTags` is asked at synth. */
function grant(
  checks: Checks,
  context: ClusterContext,
  { clusterRole = ownClusterRole(context), disk }: AutoModeMachineOptions,
  hasTags: () => boolean,
): Dependency[] {
  const key = disk?.kmsKeyArn;
  if (clusterRole) {
    const grants = ClusterGrants.of(context, clusterRole);
    return [grants.allowTags(checks.scope, hasTags), ...(key ? [grants.allowKey(key)] : [])];
  }
  validate(checks.scope, () => {
    const needs = [hasTags() && "set tags other than AWS's own", key && `use disk.kmsKeyArn (${show(key)})`].filter(
      Boolean,
    );
    if (needs.length > 0) {
      checks.warnOnce(
        `No node launches unless the cluster's role, which was made elsewhere, may ${needs.join(' and ')}. AWS's managed policies do not allow that. State that role as clusterRole, and it gets what it needs.`,
      );
    }
    return false;
  });
  return [];
}
