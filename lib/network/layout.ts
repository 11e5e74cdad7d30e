// Where each subnet lies. A range follows from its zone's place alone, so a further zone moves no subnet.
import type { IConstruct } from 'constructs';
import { hcl } from '../core/expression';
import { shared, sharedIfAny } from '../core/shared';
import type { SubnetFacts } from '../core/subnets';

/** A range has room for three zones. `cidr` holds the first three, and the spare range the rest and the Local Zones. */
export const ZONES_IN_RANGE = 3;
export const MOST_ZONES = 2 * ZONES_IN_RANGE;

export const LOCAL_ZONE_KEY = 'Local';

/** A private subnet has a quarter of its range, for its pods. The public ones have a sixteenth, in the last quarter. */
const SHARES = { Private: { bits: 2, first: 0 }, Public: { bits: 4, first: 12 } };
const SIXTEENTHS = 16;

export type SubnetKind = keyof typeof SHARES;

export interface Ranges {
  readonly cidr: string;
  readonly secondaryCidr?: string;
  readonly podCidr?: string;
}

/** Which of the VPC's IPv6 subnets it is. */
export function numberOf(kind: SubnetKind, place: number): number {
  return SHARES[kind].first + (place % ZONES_IN_RANGE) + (place < ZONES_IN_RANGE ? 0 : SIXTEENTHS);
}

export function rangeOf({ cidr, secondaryCidr }: Ranges, kind: SubnetKind, place: number): string {
  const whole = place < ZONES_IN_RANGE ? cidr : (secondaryCidr ?? hcl`cidrsubnet(${cidr}, 4, 15)`);
  return hcl`cidrsubnet(${whole}, ${SHARES[kind].bits}, ${numberOf(kind, place % ZONES_IN_RANGE)})`.text;
}

/** The first three zones have a quarter each, and the others a sixteenth. */
export function podRangeOf(podCidr: string, place: number): string {
  return rangeOf({ cidr: podCidr }, place < ZONES_IN_RANGE ? 'Private' : 'Public', place % ZONES_IN_RANGE);
}

export function isInLocalZone({ zone }: SubnetFacts): boolean {
  return zone.startsWith(LOCAL_ZONE_KEY);
}

/** A range that the VPC has besides `cidr`. */
export interface FurtherRange {
  readonly prop: 'secondaryCidr' | 'podCidr';
  readonly range: string;
}

export function furtherRanges(ranges: Ranges): FurtherRange[] {
  return (['secondaryCidr', 'podCidr'] as const).flatMap((prop) => (ranges[prop] ? { prop, range: ranges[prop] } : []));
}

const RANGES = 'ranges';

export function describeRanges(network: IConstruct, ranges: Ranges): void {
  shared(network, RANGES, () => ranges);
}

/** Every IPv4 range of the `Network` that a subnet is in. */
export function vpcRangesOf({ network, vpcCidr }: SubnetFacts): string[] {
  const ranges = sharedIfAny<Ranges>(network, RANGES) ?? { cidr: vpcCidr };
  return [vpcCidr, ...furtherRanges(ranges).map(({ range }) => range)];
}
