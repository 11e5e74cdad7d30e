// Source: the Amazon EKS user guide, "Automate cluster infrastructure with EKS Auto Mode".
import { Construct } from 'constructs';
import { associatePolicy, claimEntry, entryForNodes } from '../access/access';
import { installAutoModeStorageClass } from '../addons/storage';
import type { ClusterContext } from '../context/context';
import type { Aws } from '../core/aws';
import type { Checks } from '../core/checks';
import { resolved } from '../core/expression';
import { childId } from '../core/names';
import type { Resource } from '../core/resource';
import { shared, sharedIfAny } from '../core/shared';
import { trustService } from '../iam/policy';
import { Role, type IRole } from '../iam/role';
import { CRITICAL_ADDONS, tolerates } from '../kubernetes/taints';
import { volumeTagging } from './auto-mode-volumes';
import { AUTO_MODE_POOLS, type AutoModeOptions, type ClusterProps } from './cluster-props';

export const AUTO_MODE_CLUSTER_POLICIES = ['Compute', 'BlockStorage', 'LoadBalancing', 'Networking'].map(
  (area) => `AmazonEKS${area}Policy`,
);
const NODE_POLICIES = ['AmazonEKSWorkerNodeMinimalPolicy', 'AmazonEC2ContainerRegistryPullOnly'];
const OWN_POOLS_ROLE = 'OwnAutoModeNodes';
const SETTINGS = 'settings of Auto Mode';

export interface AutoMode extends AutoModeOptions {
  readonly nodePools: NonNullable<AutoModeOptions['nodePools']>;
  readonly nodeRole: IRole;
  readonly isNodeRoleOurs: boolean;
}

/** The options with their defaults, or undefined if Auto Mode is off. Makes the nodes' role unless one is brought. */
export function resolveAutoMode(scope: Construct, aws: Aws, { autoMode }: ClusterProps): AutoMode | undefined {
  if (!autoMode) {
    return undefined;
  }
  const options = autoMode === true ? {} : autoMode;
  const nodePools = [...new Set(options.nodePools ?? AUTO_MODE_POOLS)];
  // EKS makes the access entry of the built-in pools' role and we make the other, so one role cannot be both in turn.
  const nodeRole =
    options.nodeRole ??
    (nodePools.length > 0 ? createNodeRole(scope, 'AutoModeNodes', aws) : roleOfOwnPools(scope, aws));
  return { ...options, nodePools, nodeRole, isNodeRoleOurs: !options.nodeRole };
}

/** The role of pools other than the built-in ones. They keep it when those are turned on or off. */
export function roleOfOwnPools(scope: Construct, aws: Aws): Role {
  return shared(scope, OWN_POOLS_ROLE, (id) => createNodeRole(scope, id, aws));
}

function createNodeRole(scope: Construct, id: string, aws: Aws): Role {
  return new Role(new Construct(scope, id), 'Role', aws, {
    trust: [trustService(aws.ec2Principal)],
    awsPolicies: NODE_POLICIES,
  });
}

/** Undefined for an existing cluster, and for one without Auto Mode. */
export function autoModeOf({ home }: ClusterContext): AutoMode | undefined {
  return sharedIfAny(home.scope, SETTINGS);
}

/** Gives a role the access that the nodes of a class need. Claim its entry first. */
export function admitAutoModeRole(context: ClusterContext, role: IRole): Resource {
  const { scope } = context;
  const isDefault = role === sharedIfAny(scope, OWN_POOLS_ROLE) || role === autoModeOf(context)?.nodeRole;
  return context.shared(childId('AutoModeAccess', resolved(scope, role.arn)), (id) => {
    const entry = entryForNodes(context, role.arn, 'EC2');
    const parent = isDefault ? scope : new Construct(scope, id);
    // Deleted last, as its entry is. Otherwise removing a class and updating the cluster would wait for each other.
    return associatePolicy(parent, context, entry, 'AmazonEKSAutoNodePolicy', { createBeforeDestroy: true });
  });
}

/** Lets Auto Mode's nodes join, and counts its built-in pools as capacity. */
export function enableAutoMode(checks: Checks, context: ClusterContext, autoMode: AutoMode): void {
  const { nodePools, nodeRole } = context.shared(SETTINGS, () => autoMode);
  claimEntry(checks, context, 'autoMode.nodeRole', nodeRole.arn, nodePools.length > 0 ? 'MADE_BY_EKS' : 'EC2');
  if (nodePools.length > 0) {
    const taints = nodePools.includes('general-purpose')
      ? []
      : [{ key: CRITICAL_ADDONS.key, effect: 'NoSchedule' as const }];
    context.state.compute.add({
      construct: context.scope,
      kind: 'autoMode',
      nodesFor: (pod) => (tolerates(pod.tolerations, taints) ? Infinity : 0),
    });
  } else {
    context.roster.join(admitAutoModeRole(context, nodeRole), { stage: 'networking' });
  }
  if (autoMode.defaultStorageClass ?? true) {
    installAutoModeStorageClass(context, autoMode.storageKmsKeyArn, volumeTagging(context));
  }
}
