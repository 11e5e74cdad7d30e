import type { DataAwsAvailabilityZones } from '@cdktf/provider-aws/lib/data-aws-availability-zones';
import type { Construct } from 'constructs';
import type { Aws } from '../core/aws';
import { type Checks, show, validate } from '../core/checks';
import { hcl } from '../core/expression';
import { held } from '../core/held';
import { atMost, joined, lengthOf, oneOf } from '../core/logic';
import { known } from '../core/tokens';
import { LOCAL_ZONE_KEY, MOST_ZONES } from './layout';
import type { NetworkSpec } from './props';

/** Source: the Amazon EKS user guide, "Subnet requirements for clusters". */
export const ZONES_WITHOUT_EKS = { 'us-east-1': 'use1-az3', 'us-west-1': 'usw1-az2', 'ca-central-1': 'cac1-az3' };

const KEYS = ['A', 'B', 'C', 'D', 'E', 'F'];

/** One of a network's zones. Its key is in addresses and its place in ranges, whichever zone it turns out to be. */
export interface Zone {
  readonly key: string;
  /** Where the user names it. */
  readonly prop: 'zones' | 'localZones';
  readonly index: number;
  readonly place: number;
  readonly name: string;
}

/** The stated zones, or the region's first ones. Adds the rules that the region must meet to `checks`. */
export function chooseZones(scope: Construct, aws: Aws, spec: NetworkSpec, checks: Checks): Zone[] {
  const served = aws
    .resource<typeof DataAwsAvailabilityZones>(scope, 'Zones', 'data.aws_availability_zones', {
      excludeZoneIds: Object.values(ZONES_WITHOUT_EKS),
      // Local and Wavelength Zones are the ones that an account opts in to.
      filter: [{ name: 'opt-in-status', values: ['opt-in-not-required'] }],
    })
    .attribute('names').list;
  const choices = `In ${aws.region}, EKS serves ${joined(', ', served)}.`;
  checks.require(
    spec.zones !== undefined || atMost(spec.zoneCount, lengthOf(served)),
    () => `zoneCount (${spec.zoneCount}) is more than the region has. ${choices}`,
  );
  for (const zone of spec.zones ?? []) {
    checks.require(oneOf(zone, served), () => `zones (${show(zone)}) cannot hold a cluster. ${choices}`);
    validate(scope, () => {
      const region = aws.statedRegion;
      const isElsewhere = region && known(zone)?.startsWith(region) === false;
      return isElsewhere && `zones (${show(zone)}) is not in the provider's region, ${region}. Name zones of that one.`;
    });
  }

  const zones: Zone[] = [];
  for (const [index, key] of KEYS.slice(0, spec.zoneCount).entries()) {
    // Each is held by itself and avoids the earlier ones, so a later one is right whatever the region has gained.
    const taken = zones.map(({ name }) => name);
    const firstFree = hcl`try(sort(setsubtract(${served}, ${taken}))[0], "")`.text;
    const name = spec.zones?.[index] ?? held(scope, `Zone${key}`, [aws.region], firstFree, { checks }).text('input');
    zones.push({ key, prop: 'zones', index, place: index, name });
  }
  return zones;
}

/** The stated Local Zones. They take their places from the end, so that zones can still be added. */
export function chooseLocalZones(scope: Construct, aws: Aws, { localZones = [] }: NetworkSpec, checks: Checks): Zone[] {
  if (localZones.length === 0) {
    return [];
  }
  const open = aws
    .resource<typeof DataAwsAvailabilityZones>(scope, 'LocalZones', 'data.aws_availability_zones', {
      filter: [{ name: 'opt-in-status', values: ['opted-in'] }],
    })
    .attribute('names').list;
  return localZones.map((name, index) => {
    checks.require(
      oneOf(name, open),
      () =>
        `localZones (${show(name)}) is not one that the account has opted in to in ${aws.region}. Check its name, or opt in with \`aws ec2 modify-availability-zone-group\`.`,
    );
    return { key: LOCAL_ZONE_KEY + KEYS[index], prop: 'localZones', index, place: MOST_ZONES - 1 - index, name };
  });
}
