// The rules of `controlPlaneSubnetIds`, which gives the control plane other subnets than the nodes.
import type { LiveCluster } from '../context/live-cluster';
import type { Checks } from '../core/checks';
import { hcl } from '../core/expression';
import { lengthOf } from '../core/logic';
import { knownSubnets } from '../core/subnets';
import type { ClusterProps } from './cluster-props';
import { controlPlaneSubnetIds } from './control-plane-subnets';

export function checkOwnSubnets(checks: Checks, props: ClusterProps): void {
  const { controlPlaneSubnetIds: ids, subnetIds, autoMode, ipFamily } = props;
  if (!ids) {
    return;
  }
  const subnets = knownSubnets(ids);
  const networks = [...new Set([...subnets, ...knownSubnets(subnetIds)].map(({ network }) => network.node.path))];
  if (subnets.length > 0 && networks.length > 1) {
    checks.refuse(`controlPlaneSubnetIds and subnetIds are in ${networks.join(' and ')}. Take them from one network.`);
  } else if (subnets.length === ids.length && new Set(subnets.map(({ zone }) => zone)).size < 2) {
    checks.refuse('controlPlaneSubnetIds are all in one zone, and EKS needs two. Add a subnet of another zone.');
  } else if (ipFamily === 'ipv6' && subnets.some(({ isDualStack }) => !isDualStack)) {
    checks.refuse(`controlPlaneSubnetIds need IPv6 ranges with ipFamily ("ipv6"). Set dualStack on ${networks[0]}.`);
  }
  if (autoMode === true || (autoMode && autoMode.nodePools?.length !== 0)) {
    checks.warn(
      "Auto Mode's built-in pools run in controlPlaneSubnetIds, not in subnetIds, so those need room for pods and a way out. Otherwise set autoMode.nodePools to [] and declare pools of your own.",
    );
  }
}

/** A further zone of `subnetIds` goes to the nodes. One of `controlPlaneSubnetIds` could go nowhere, and is refused. */
export function subnetsOfControlPlane(checks: Checks, live: LiveCluster, props: ClusterProps): string[] {
  const { controlPlaneSubnetIds: stated } = props;
  if (!stated) {
    return controlPlaneSubnetIds(checks, live, props.subnetIds);
  }
  const usable = controlPlaneSubnetIds(checks, live, stated, 'controlPlaneSubnetIds');
  // Counted, since a subnet that is yet to be made has no id to compare.
  checks.require(
    hcl`(length(${usable}) >= ${lengthOf(stated)})`,
    () =>
      'controlPlaneSubnetIds has a subnet outside the VPC and the zones that the control plane was created in, and EKS cannot add one. Remove it. Nodes can use a further zone through subnetIds.',
  );
  return usable;
}
