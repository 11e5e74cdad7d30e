// Nodes with a proxy or mirrors may get public images although their subnets have no way to the internet.
import { shared, sharedIfAny } from '../core/shared';
import type { ClusterState } from './state';

const KEY = 'has a way to public images';

export function noteWayToPublicImages({ construct }: ClusterState): void {
  shared(construct, KEY, () => true);
}

/** Whether any of a cluster's nodes have one. Ask it at synth. */
export function hasWayToPublicImages({ construct }: ClusterState): boolean {
  return sharedIfAny(construct, KEY) === true;
}
