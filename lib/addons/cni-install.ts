// What installing the VPC CNI adds to installing any add-on, whether the cluster brings it or an `Addon`.
import type { ClusterContext } from '../context/context';
import { type Checks, show } from '../core/checks';
import { type DataMap, merge } from '../core/data';
import { isToken } from '../core/tokens';
import { warnOfResourceController } from './cni-permissions';
import {
  CUSTOM_NETWORKING,
  MAX_INTERFACES,
  POD_INTERFACES,
  PREFIXES,
  cniFacts,
  isOn,
  podNetworkConfiguration,
  variableOf,
} from './cni-settings';
import { eniConfigOf } from './pod-subnets';

/** What the cluster's props ask of the add-on, under the user's own configuration. */
export function clusterCniConfiguration(checks: Checks, context: ClusterContext): DataMap {
  const { isExisting, hasPrefixDelegation, cni } = context.facts;
  const podSubnetIds = cni?.podSubnetIds;
  const eniConfig = podSubnetIds && eniConfigOf(checks, context, podSubnetIds);
  // The add-on overwrites the settings of an existing cluster's CNI, and the nodes' `maxPods` counts on these.
  return !isExisting
    ? { eniConfig }
    : merge(
        { eniConfig, env: hasPrefixDelegation ? { [PREFIXES]: true } : undefined },
        podNetworkConfiguration({ podSubnetIds, podSecurityGroups: cni?.hasPodSecurityGroups || undefined }),
      );
}

/** For an `Addon` of the CNI. Roles and Karpenter follow its settings, which they ask for at synth. */
export function adoptCniAddon(checks: Checks, context: ClusterContext, configuration: DataMap | undefined): void {
  const { facts, state } = context;
  const { hasCustomNetworking, hasPodSecurityGroups } = facts.cni ?? {};
  const stated = { env: { [CUSTOM_NETWORKING]: hasCustomNetworking, [POD_INTERFACES]: hasPodSecurityGroups } };
  state.cni = cniFacts(merge(stated, configuration), facts.cni?.podSubnetIds);
  if (facts.isExisting) {
    warnOfResourceController(checks, context);
  }
}

/** A group's `maxPods` follows the cluster's props, whichever is declared first. So an `Addon` must agree with those. */
export function checkAgainstCluster(checks: Checks, { facts, state }: ClusterContext, configuration?: DataMap): void {
  const switches = [
    [PREFIXES, 'prefixDelegation', facts.hasPrefixDelegation],
    [CUSTOM_NETWORKING, 'podSubnetIds', facts.cni?.hasCustomNetworking],
    [POD_INTERFACES, 'podSecurityGroups', facts.cni?.hasPodSecurityGroups],
  ] as const;
  for (const [name, prop, isOnForCluster] of switches) {
    const stated = variableOf(configuration, name);
    if (stated === undefined || isToken(stated) || isOn(stated) === Boolean(isOnForCluster)) {
      continue;
    }
    const intro = `configuration.env.${name} (${show(stated)})`;
    if (isOnForCluster) {
      const harm =
        name === PREFIXES ? 'would leave nodes with fewer addresses than pods' : "contradicts the cluster's props";
      checks.refuse(`${intro} ${harm}. Remove it, or the cluster's ${prop}.`);
    } else if (state.isIpv6 !== true) {
      const lack =
        name === PREFIXES ? "does not raise the nodes' maxPods" : 'does not lower the maxPods of node groups';
      const place = facts.isExisting ? prop : `coreAddons.vpcCni.${prop}`;
      checks.warn(`${intro} ${lack}. Set the cluster's ${place} instead, which does both.`);
    }
  }
  const { maxInterfaces } = cniFacts(configuration ?? {});
  if (maxInterfaces !== undefined) {
    checks.warn(
      `configuration.env.${MAX_INTERFACES} (${maxInterfaces}) does not lower the nodes' maxPods. State kubelet.maxPods on groups and pools.`,
    );
  }
}
