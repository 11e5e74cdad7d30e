// Whether all the pods that we install fit on their nodes together. Every figure errs towards a fit.
import { validate } from '../core/checks';
import type { DataMap } from '../core/data';
import { isDeclared } from '../core/origin';
import type { Resource } from '../core/resource';
import { MEBIBYTE } from '../kubernetes/quantities';
import type { Compute } from './compute';
import type { ClusterContext } from './context';
import { type Footprint, type Room, footprintOf } from './footprints';
import { type Tenant, capacityBefore } from './hosts';

/** An add-on or a controller. Its functions are called at synth. */
export interface Lodger {
  /** As in the table of footprints. */
  readonly name: string;
  readonly resource: Resource;
  /** Its values or configuration. */
  settings(): DataMap;
  /** Its Deployment's pod. Undefined if it has none, or if the apply does not wait for it. */
  tenant(): Pick<Tenant, 'pod' | 'mayUsePools'> | undefined;
}

/** What a node of a group offers pods. */
export interface Allocatable extends Room {
  /** Whether `kubelet.maxPods` decides on `pods`, so that a larger type would take no more. */
  readonly hasStatedMaxPods?: boolean;
}

/** A Deployment that has only node groups to run on. */
interface Load extends Footprint {
  readonly lodger: Lodger;
  readonly groups: Set<Compute>;
}

const AUTOSCALER = 'cluster-autoscaler';

const SHOWN: Record<keyof Room, (amount: number) => string> = {
  pods: (amount) => `${amount} pod${amount === 1 ? '' : 's'}`,
  cpu: (amount) => `${Math.round(amount * 1000)}m of CPU`,
  memory: (amount) => `${Math.round(amount / MEBIBYTE)} MiB of memory`,
};

const RESOURCES = Object.keys(SHOWN) as (keyof Room)[];

/** Counts something among what must fit on the nodes of a cluster that is made here. */
export function lodge(context: ClusterContext, lodger: Lodger): void {
  if (!context.facts.isExisting) {
    const lodgers = context.shared('lodgers', () => {
      const all: Lodger[] = [];
      validate(context.scope, () => whyOvercrowded(context, all));
      return all;
    });
    lodgers.push(lodger);
  }
}

function whyOvercrowded(context: ClusterContext, lodgers: Lodger[]): string | undefined {
  const present = lodgers
    .filter(({ resource }) => resource.exists() === true && isDeclared(resource.element))
    .map((lodger) => ({ lodger, ...footprintOf(lodger.name, lodger.settings()) }));
  const daemons = present.flatMap(({ onEveryNode }) => onEveryNode ?? []);
  const loads = present.flatMap((each): Load[] => {
    const groups = each.replicas > 0 ? groupsFor(context, each.lodger) : undefined;
    return groups ? [{ ...each, groups }] : [];
  });
  if (!context.state.holderOf(AUTOSCALER)) {
    return whyNoFit(loads, daemons, 'start');
  }
  // The first nodes must hold one pod of the autoscaler, and of all that comes before it. It can add the rest.
  const autoscaler = present.find(({ lodger }) => lodger.name === AUTOSCALER)?.lodger.resource;
  const early = loads
    .filter(
      ({ lodger: { resource } }) =>
        autoscaler && (resource === autoscaler || context.roster.precedes(resource, autoscaler)),
    )
    .map((load) => ({ ...load, replicas: 1 }));
  return whyNoFit(early, daemons, 'start') ?? whyNoFit(loads, daemons, 'max');
}

/** Undefined if it has capacity whose room synth cannot count, or none, which `whyUnhosted` refuses. */
function groupsFor(context: ClusterContext, lodger: Lodger): Set<Compute> | undefined {
  const { pod, mayUsePools = true } = lodger.tenant() ?? {};
  if (!pod) {
    return undefined;
  }
  const isHost = (each: Compute): boolean =>
    each.admits?.(pod) ?? (each.nodesFor(pod) > 0 || (mayUsePools && each.growsFor?.(pod) === true));
  const hosts = capacityBefore(context, lodger.resource).filter(isHost);
  const isCounted = hosts.every(({ room }) => room) && hosts.some((each) => each.nodesFor(pod) > 0);
  return isCounted ? new Set(hosts) : undefined;
}

/** Each Deployment must fit alone, and with all those that have no other groups than it has. */
function whyNoFit(loads: Load[], daemons: Room[], size: 'start' | 'max'): string | undefined {
  for (const load of loads) {
    const { groups } = load;
    const rivals = loads.filter((each) => each.groups.isSubsetOf(groups));
    const needed = (resource: keyof Room): number =>
      rivals.reduce((sum, { replicas, requests }) => sum + replicas * requests[resource], 0);
    const free = { pods: 0, cpu: 0, memory: 0 };
    let places = 0;
    const lacking = (): keyof Room | undefined =>
      RESOURCES.find((resource) => needed(resource) > free[resource] + 1e-9);
    // It stops at the first groups that are enough, so a large program stays quick.
    const fits = groups.values().some((group) => {
      const { node, nodes } = roomOf(group, daemons, size);
      if (nodes > 0) {
        RESOURCES.forEach((resource) => (free[resource] += node[resource] && nodes * node[resource]));
        const each = placesOn(node, load.requests);
        places += each && nodes * each;
      }
      return !lacking() && places >= load.replicas;
    });
    if (!fits) {
      const resource = lacking();
      const names = rivals.map(({ lodger }) => lodger.name).sort();
      const problem = resource
        ? `${names.join(', ')} need${names.length > 1 ? '' : 's'} room for ${SHOWN[resource](needed(resource))}, and would find ${SHOWN[resource](free[resource])}`
        : `${load.lodger.name} needs room for ${SHOWN.pods(load.replicas)} with ${SHOWN.cpu(load.requests.cpu)} and ${SHOWN.memory(load.requests.memory)} each, and would find it for ${places}`;
      const limit = resource === 'pods' ? statedMaxPods(groups) : undefined;
      const remedy = limit === undefined ? 'Choose larger instanceTypes' : `Raise kubelet.maxPods (${limit})`;
      return `${problem} on ${shownGroups(groups, size)}, after the system's share and ${daemons.length} DaemonSets on each node. So some would never run. ${remedy}, or raise ${size === 'max' ? 'maxSize' : 'minSize or initialSize'}${resource === 'pods' ? '' : ', or lower the requests'}.`;
    }
  }
  return undefined;
}

/** What each node of a group has left beside the DaemonSets, and how many nodes it has. */
function roomOf(group: Compute, daemons: Room[], size: 'start' | 'max'): { node: Room; nodes: number } {
  const { allocatable, sizes } = group.room as NonNullable<Compute['room']>;
  const whole = allocatable();
  const left = (resource: keyof Room): number =>
    Math.max(0, whole[resource] - daemons.reduce((sum, daemon) => sum + daemon[resource], 0));
  return { node: { pods: left('pods'), cpu: left('cpu'), memory: left('memory') }, nodes: sizes[size] };
}

function statedMaxPods(groups: Set<Compute>): number | undefined {
  const rooms = [...groups].flatMap(({ room }): Allocatable[] => (room ? [room.allocatable()] : []));
  return rooms.find(({ hasStatedMaxPods }) => hasStatedMaxPods)?.pods;
}

function placesOn(node: Room, requests: Room): number {
  const asked = RESOURCES.filter((resource) => requests[resource] > 0);
  return Math.min(...asked.map((resource) => Math.floor(node[resource] / requests[resource] + 1e-9)));
}

function shownGroups(groups: Set<Compute>, size: 'start' | 'max'): string {
  return [...groups]
    .filter(({ room }) => room?.sizes[size])
    .map(({ construct, room }) => `${construct.node.path} (${room?.sizes[size]} of ${room?.types.join(' or ')})`)
    .sort()
    .join(' and ');
}
