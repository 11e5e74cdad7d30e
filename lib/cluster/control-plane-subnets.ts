// EKS holds a control plane to the zones that it was created in. A zone that `subnetIds` gains goes to the nodes only.
import type { DataAwsAvailabilityZones } from '@cdktf/provider-aws/lib/data-aws-availability-zones';
import type { DataAwsSubnet } from '@cdktf/provider-aws/lib/data-aws-subnet';
import type { DataAwsSubnets } from '@cdktf/provider-aws/lib/data-aws-subnets';
import { type LiveCluster, isKnownAtPlan } from '../context/live-cluster';
import { createLocal } from '../core/blocks';
import type { Checks } from '../core/checks';
import { type Expression, hcl, source } from '../core/expression';
import { held } from '../core/held';
import { shared } from '../core/shared';
import { type SubnetFacts, knownSubnets } from '../core/subnets';
import { isInLocalZone } from '../network/layout';
import { ZONES_WITHOUT_EKS } from '../network/zones';

/** Those of the subnets that the control plane can use. Adds to `checks` that none of its zones is left without one. */
export function controlPlaneSubnetIds(
  checks: Checks,
  live: LiveCluster,
  subnetIds: string[],
  prop = 'subnetIds',
): string[] {
  const subnets = knownSubnets(subnetIds);
  const { ids, lostZones } =
    subnets.length === subnetIds.length ? inHeldZones(live, subnetIds, subnets) : inLiveZones(live, subnetIds);
  checks.require(
    hcl`(length(${lostZones}) == 0)`,
    () =>
      `${prop} had a subnet of the cluster's VPC in the zone ${hcl`join(" and ", ${lostZones})`}, and now has none. A control plane cannot leave a zone that it was created in. Restore that subnet, and keep nodes out of it with their own subnetIds.`,
  );
  if (subnets.length < subnetIds.length) {
    refuseUnservedZones(checks, live, subnetIds, prop);
  }
  return ids.list;
}

/** A `Network` keeps out of these zones by itself. A cluster that exists already leaves a new zone to its nodes. */
function refuseUnservedZones(checks: Checks, live: LiveCluster, subnetIds: string[], prop: string): void {
  const { aws } = live;
  const mayHaveOne = (): boolean => aws.statedRegion === undefined || aws.statedRegion in ZONES_WITHOUT_EKS;
  const zoneIds = Object.values(ZONES_WITHOUT_EKS);
  const zones = aws.resource<typeof DataAwsAvailabilityZones>(
    live,
    'UnservedZones',
    'data.aws_availability_zones',
    { filter: [{ name: 'zone-id', values: zoneIds }] },
    { exists: mayHaveOne },
  );
  const filter = [
    { name: 'subnet-id', values: wantedSubnets(live, subnetIds).list },
    { name: 'availability-zone', values: [source('each.key').text] },
  ];
  const lookUp = aws.resource<typeof DataAwsSubnets>(
    live,
    'UnservedSubnets',
    'data.aws_subnets',
    { filter },
    {
      exists: mayHaveOne,
      forEach: hcl`toset(${zones.attribute('names')})`,
    },
  );
  checks.requireAtSynth(() => {
    const ids = hcl`distinct(flatten(values(${lookUp.attribute('')})[*].ids))`;
    return !mayHaveOne()
      ? []
      : [
          {
            condition: hcl`(length(${ids}) == 0 || length(${live.found}) > 0)`,
            message: `${prop} (${hcl`join(", ", ${ids})`}) is in a zone where EKS runs no control plane, one of ${zoneIds.join(', ')}. Leave it out, and give it to nodes by their own subnetIds if they need it.`,
          },
        ];
  });
}

/** Named through a local, a subnet with a pending change does not put off a read until the apply. */
function wantedSubnets(live: LiveCluster, subnetIds: string[]): Expression {
  return shared(live, 'Subnets', (id) => createLocal(live, id, hcl`${subnetIds}`));
}

interface Choice {
  readonly ids: Expression;
  readonly lostZones: Expression;
}

/** A `Network`'s zones are known at synth, also while a subnet in them is yet to be made. Its Local Zones are left out. */
function inHeldZones({ cluster, name }: LiveCluster, subnetIds: string[], subnets: SubnetFacts[]): Choice {
  const zones = [...new Set(subnets.filter((subnet) => !isInLocalZone(subnet)).map(({ zone }) => zone))].sort();
  const first = hcl`split(",", ${held(cluster, 'Zones', [name, subnets[0].vpcId], zones.join(',')).text('input')})`;
  const candidates = subnets.map(({ zone }, index) => ({ zone, id: subnetIds[index] }));
  return {
    ids: hcl`[for subnet in ${candidates} : subnet.id if contains(${first}, subnet.zone)]`,
    lostZones: hcl`setsubtract(${first}, ${zones})`,
  };
}

function inLiveZones(live: LiveCluster, subnetIds: string[]): Choice {
  const { aws } = live;
  const wanted = wantedSubnets(live, subnetIds);
  const present = source('cluster.vpc_config[0].subnet_ids');
  const mayDiffer = isKnownAtPlan(live, subnetIds) ? hcl`toset(${present}) != toset(${wanted})` : true;
  // A filter, unlike an id, does not fail on a subnet that has been deleted.
  const first = aws.resource<typeof DataAwsSubnets>(
    live,
    'FirstSubnetIds',
    'data.aws_subnets',
    { filter: [{ name: 'subnet-id', values: source('each.value').list }] },
    { forEach: hcl`{for cluster in ${live.described} : cluster.name => ${present} if ${mayDiffer}}` },
  );
  const described = aws.resource<typeof DataAwsSubnet>(
    live,
    'FirstSubnets',
    'data.aws_subnet',
    { id: source('each.key').text },
    { forEach: hcl`toset(flatten(values(${first.attribute('')})[*].ids))` },
  );
  const beside = aws.resource<typeof DataAwsSubnets>(
    live,
    'SubnetsBeside',
    'data.aws_subnets',
    {
      filter: [
        { name: 'subnet-id', values: wanted.list },
        { name: 'vpc-id', values: [source('each.value.vpc_id').text] },
        { name: 'availability-zone', values: [source('each.value.availability_zone').text] },
      ],
    },
    { forEach: described.attribute('') },
  );
  const ours = hcl`[for id, subnet in ${described.attribute('')} : subnet if contains(flatten([for cluster in ${live.found} : ${present}]), id)]`;
  const usable = hcl`${beside.attribute('')}[subnet.id].ids`;
  return {
    ids: hcl`coalescelist(distinct(flatten([for subnet in ${ours} : ${usable}])), tolist(${subnetIds}))`,
    lostZones: hcl`distinct([for subnet in ${ours} : subnet.availability_zone if length(${usable}) == 0])`,
  };
}
