// What EC2 asks of a VPC's ranges. Source: the Amazon VPC user guide, "IPv4 CIDR block association restrictions".
import { type Checks, show } from '../core/checks';
import { and, matches, not, or } from '../core/logic';
import { RESERVED_RANGE, areApart } from '../core/ranges';
import { MOST_ZONES, type Ranges, ZONES_IN_RANGE, furtherRanges } from './layout';

/** A VPC has ranges from at most one of these, and then its first is from it. */
const PRIVATE_BLOCKS = [/^10\./, /^172\.(1[6-9]|2\d|3[01])\./, /^192\.168\./];

export function checkRanges(checks: Checks, ranges: Ranges): void {
  const { cidr } = ranges;
  const all = [{ prop: 'cidr', range: cidr }, ...furtherRanges(ranges)];
  for (const [index, { prop, range }] of all.entries()) {
    const stated = `${prop} (${show(range)})`;
    // Past /22, a public subnet would be too small for a few load balancers.
    checks.require(matches(range, /\/(1[6-9]|2[0-2])$/), () => `${stated} must be from /16 to /22.`);
    checks.require(
      not(matches(range, RESERVED_RANGE)),
      () =>
        `${stated} is in 0.0.0.0/8, 127.0.0.0/8, 169.254.0.0/16 or 224.0.0.0/4, where no VPC can be. Use a private range, such as 10.0.0.0/16.`,
    );
    for (const other of all.slice(0, index)) {
      checks.require(
        areApart(range, other.range),
        () => `${stated} overlaps ${other.prop} (${show(other.range)}). Choose a range apart from it.`,
      );
    }
    checks.require(
      index === 0 || and(...PRIVATE_BLOCKS.map((block) => or(not(matches(range, block)), matches(cidr, block)))),
      () =>
        `${stated} is in another private block than cidr (${show(cidr)}), which EC2 does not add to a VPC. Take it from the same block, or from 100.64.0.0/10.`,
    );
  }
}

/** Whether the spare range has room for the zones past the third and the Local Zones. */
export function checkSpareRange(checks: Checks, ranges: Ranges, zoneCount: number, localZoneCount: number): void {
  const { cidr, secondaryCidr } = ranges;
  const wanted = Math.max(zoneCount - ZONES_IN_RANGE, 0) + localZoneCount;
  checks.require(
    wanted <= MOST_ZONES - ZONES_IN_RANGE,
    () =>
      `localZones has ${localZoneCount} names beside ${zoneCount} zones. There is room for three Local Zones, less one for each zone past the third. Remove some.`,
  );
  checks.require(
    wanted === 0 || secondaryCidr !== undefined || matches(cidr, /\/1[6-8]$/),
    () =>
      `cidr (${show(cidr)}) leaves too little for a fourth zone or a Local Zone. State secondaryCidr, a further range for them.`,
  );
}
