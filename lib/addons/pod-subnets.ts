// Custom networking. The add-on makes the ENIConfigs itself, so they are there before any node, with no call to Kubernetes.
import type { DataAwsSubnet } from '@cdktf/provider-aws/lib/data-aws-subnet';
import type { Construct } from 'constructs';
import type { ClusterContext } from '../context/context';
import type { Aws } from '../core/aws';
import { type Checks, show } from '../core/checks';
import type { DataMap } from '../core/data';
import { hcl, source } from '../core/expression';
import { joined, not } from '../core/logic';
import { knownSubnets } from '../core/subnets';

/** The name of each subnet's zone, in order. Those of a `Network` need no look-up. */
function zonesOf(scope: Construct, id: string, aws: Aws, subnetIds: string[]): string[] {
  const subnets = knownSubnets(subnetIds);
  if (subnets.length === subnetIds.length) {
    return subnets.map(({ zoneName }) => zoneName);
  }
  // By place, since the ids may not be known at plan.
  const forEach = hcl`{for index, id in tolist(${subnetIds}) : format("%04d", index) => id}`;
  const config = { id: source('each.value').text };
  const found = aws.resource<typeof DataAwsSubnet>(scope, id, 'data.aws_subnet', config, { forEach });
  return hcl`values(${found.attribute('')})[*].availability_zone`.list;
}

function podZones(context: ClusterContext, podSubnetIds: string[]): string[] {
  return context.shared('PodSubnets', (id) => zonesOf(context.scope, id, context.aws, podSubnetIds));
}

function propOf({ facts }: ClusterContext): string {
  return facts.isExisting ? "the cluster's podSubnetIds" : 'coreAddons.vpcCni.podSubnetIds';
}

/** The add-on's `eniConfig`. With no security groups in it, pods get those of their node. */
export function eniConfigOf(checks: Checks, context: ClusterContext, podSubnetIds: string[]): DataMap {
  const zones = podZones(context, podSubnetIds);
  const keys = knownSubnets(podSubnetIds).map(({ zone }) => zone);
  checks.require(
    keys.length === podSubnetIds.length
      ? new Set(keys).size === keys.length
      : hcl`(length(distinct(${zones})) == length(${zones}))`,
    () => `${propOf(context)} has two subnets in one zone, and the CNI takes one in each. Remove one.`,
  );
  checks.require(
    not(context.state.isIpv6),
    () =>
      `${propOf(context)} has no effect under ipFamily ("ipv6"), whose pods take no IPv4 address of the VPC. Remove it.`,
  );
  const subnets = hcl`zipmap(${zones}, [for id in tolist(${podSubnetIds}) : {id = id}])`;
  return { create: true, region: context.aws.region, subnets };
}

/** A node in a zone with no ENIConfig is never ready. A pool's requirements may keep it out of that zone. */
export function checkPodZones(checks: Checks, context: ClusterContext, subnetIds: string[], isPool: boolean): void {
  const podSubnetIds = context.facts.cni?.podSubnetIds;
  if (!podSubnetIds) {
    return;
  }
  const problem = (zones: string): string =>
    `subnetIds has a subnet in ${zones}, where ${propOf(context)} has none, so nodes there would never be ready. Add a pod subnet in that zone, or state subnetIds without it.`;
  const [ours, pods] = [knownSubnets(subnetIds), knownSubnets(podSubnetIds)];
  if (ours.length === subnetIds.length && pods.length === podSubnetIds.length) {
    const bare = ours.find(({ zone }) => !pods.some((subnet) => subnet.zone === zone));
    if (bare) {
      checks[isPool ? 'warn' : 'refuse'](problem(`the zone ${show(bare.zone)} of ${bare.network.node.path}`));
    }
  } else if (!isPool) {
    const zones = zonesOf(checks.scope, 'SubnetZones', context.aws, subnetIds);
    const bare = hcl`setsubtract(${zones}, ${podZones(context, podSubnetIds)})`;
    checks.require(hcl`(length(${bare}) == 0)`, () => problem(joined(' and ', bare.list)));
  }
}
