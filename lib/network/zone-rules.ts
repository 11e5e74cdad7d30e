// Zones that a prop names, against the region and the subnets that it has.
import { type Checks, show } from '../core/checks';
import { hcl } from '../core/expression';
import { oneOf, or } from '../core/logic';
import type { Place } from '../core/place';
import { knownSubnets } from '../core/subnets';
import { isToken } from '../core/tokens';

/**
 * For a list of zones that nodes may be in. It is refused if none of them can have a node, and a zone among others that
 * cannot is warned of. `subnetIds` is absent where synth does not know which subnets the nodes get.
 */
export function checkNodeZones(
  checks: Checks,
  place: Place,
  prop: string,
  zones: string[],
  subnetIds?: string[],
): void {
  const subnets = knownSubnets(subnetIds ?? []);
  const present =
    subnets.length > 0 && subnets.length === subnetIds?.length
      ? [...new Set(subnets.map(({ zoneName }) => zoneName))]
      : undefined;
  if (zones.length === 0 || zones.some(isToken)) {
    return;
  }
  checks.requireAtSynth(() => {
    const region = place.statedRegion ?? place.region;
    const fits = zones.map((zone) => {
      const isInRegion = isToken(region) ? hcl`startswith(${zone}, ${region})` : zone.startsWith(region);
      return isInRegion !== false && (present ? oneOf(zone, present) : isInRegion);
    });
    const condition = or(...fits);
    const remedy = present
      ? `The subnets of ${subnets[0].network.node.path} are in ${present.join(', ')}. Name those, or give the network that zone.`
      : `Name zones of the provider's region, ${region}.`;
    const idle = zones.filter((_zone, index) => fits[index] === false);
    if (condition !== false && idle.length > 0) {
      checks.warnOnce(`${prop} (${idle.map(show).join(', ')}) can have no node. ${remedy}`);
    }
    return [
      {
        condition,
        message: `${prop} (${zones.map(show).join(', ')}) has no zone with a subnet, so no node would launch. ${remedy}`,
      },
    ];
  });
}
