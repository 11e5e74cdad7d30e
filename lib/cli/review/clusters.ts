// What a plan does to a control plane.
import { type Signs, because, becauseAsked, changedProps, changedSettings, likeliest, named } from './causes';
import { type Finding, Gravity, findingOf } from './finding';
import type { Change } from './plan';
import { titleOf } from './titles';
import { at, differs, itemsOf } from './values';
import { quoted, sentence } from './wording';

const CLUSTER: Signs = {
  publicAccess: 'vpc_config.0.endpoint_public_access',
  publicAccessCidrs: 'vpc_config.0.public_access_cidrs',
  privateAccess: 'vpc_config.0.endpoint_private_access',
  securityGroupIds: 'vpc_config.0.security_group_ids',
  'subnetIds controlPlaneSubnetIds': 'vpc_config.0.subnet_ids',
  authenticationMode: 'access_config.0.authentication_mode',
  logTypes: 'enabled_cluster_log_types',
  kmsKeyArn: 'encryption_config',
  supportPolicy: 'upgrade_policy',
  controlPlaneTier: 'control_plane_scaling_config',
  deletionProtection: 'deletion_protection',
  zonalShift: 'zonal_shift_config',
  autoMode: 'compute_config',
  hybridNodes: 'remote_network_config',
  tags: 'tags_all',
};

export function isUpgrade({ type, action, before, after }: Change): boolean {
  return type === 'aws_eks_cluster' && action === 'update' && differs(at(before, 'version'), at(after, 'version'));
}

export function clusterFindings(change: Change, isOurs: boolean): Finding[] {
  if (change.type !== 'aws_eks_cluster') {
    return [];
  }
  if (change.action === 'delete' || change.action === 'replace') {
    const causes = changedSettings(change, (key) => change.forcing.includes(key));
    const text = sentence(
      `${change.action}s ${titleOf(change)} and all that runs on it`,
      becauseAsked(change) ?? because(causes),
    );
    return [findingOf(change, { gravity: Gravity.LossOfCluster, rolls: true, text })];
  }
  return change.action === 'update' ? [...upgrade(change), ...settings(change, isOurs)] : [];
}

function upgrade(change: Change): Finding[] {
  const [was, now] = (['before', 'after'] as const).map((side) => change.shown(side, 'version'));
  const rolls = at(change.before, 'compute_config.0.enabled') === true;
  const text = sentence(
    was && now ? `upgrades the control plane from ${quoted(was)} to ${quoted(now)}` : 'may upgrade the control plane',
    rolls && 'so Auto Mode will replace its nodes',
  );
  return isUpgrade(change) ? [findingOf(change, { gravity: Gravity.Nodes, nodes: Infinity, rolls, text })] : [];
}

function settings(change: Change, isOurs: boolean): Finding[] {
  const causes = likeliest(
    isOurs ? changedProps('Cluster', CLUSTER, change) : [],
    changedSettings(change, (key) => key !== 'version'),
  );
  const rolls = losesAutoModeNodes(change);
  const text = sentence(`changes ${named(causes)}`, rolls && 'so Auto Mode ends nodes');
  const gravity = rolls ? Gravity.Loss : Gravity.Update;
  return causes.length > 0 ? [findingOf(change, { gravity, rolls, causes, text })] : [];
}

/** Source: the Amazon EKS user guide, "Disable EKS Auto Mode" and "Enable or Disable Built-in NodePools". */
function losesAutoModeNodes({ before, after }: Change): boolean {
  const [was, now] = [before, after].map((values) => at(values, 'compute_config.0'));
  const losesPool = itemsOf(at(was, 'node_pools')).some((pool) => !itemsOf(at(now, 'node_pools')).includes(pool));
  return at(was, 'enabled') === true && (at(now, 'enabled') !== true || losesPool);
}
