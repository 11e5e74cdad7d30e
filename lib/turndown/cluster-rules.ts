// Ways in which the rest of a cluster would defeat a schedule. Asked at synth, when everything is declared.
import type { Construct, IConstruct } from 'constructs';
import type { Pod } from '../context/compute';
import type { ClusterState } from '../context/state';
import { AutoModeNodePool } from '../controllers/auto-mode/node-pool';
import { AUTOSCALER } from '../controllers/autoscaler/cluster-autoscaler';
import { KarpenterNodePool } from '../controllers/karpenter/node-pool';
import { equal } from '../core/logic';
import { shared } from '../core/shared';
import { type Taint, tolerates } from '../kubernetes/taints';
import { NodeGroup } from '../nodes/node-group';
import type { Calendar } from './calendar';
import { dateText, minuteOfWeek, startOfDay, weekdayText } from './clock';
import { POOL_MINUTES, jobPod } from './pool-job';
import { type Capacity, type Target, isCapacity } from './targets';
import { FIRST_YEAR } from './time-zone';

/** A target's place in a Turndown. */
export interface Enrolment {
  readonly turndown: Construct;
  readonly calendar: Calendar;
  readonly floor: number;
  /** How long after a window's end the Turndown's groups start to go down. */
  readonly delay: number;
}

/** The targets of all Turndowns of a cluster. */
export function scheduledIn(state: ClusterState): Map<IConstruct, Enrolment> {
  return shared(state.construct, 'Scheduled', () => new Map());
}

function taintsOf(capacity: Capacity): readonly Taint[] {
  return capacity instanceof NodeGroup ? capacity._group.spec.node.boot.taints : capacity._pool.taints;
}

function grows(state: ClusterState, capacity: Capacity): boolean {
  if (capacity instanceof KarpenterNodePool) {
    return capacity._pool.replicas === undefined;
  }
  const { min, max } = capacity._group.spec.sizes;
  return state.holderOf(AUTOSCALER) !== undefined && equal(min, max) !== true;
}

/** Unscheduled capacity that would grow to take the evicted pods, which tolerate at least their own nodes' taints. */
export function whyPodsWouldMove(state: ClusterState, targets: Target[], leaveRunning: IConstruct[]): string | false {
  const scheduled = scheduledIn(state);
  const takesPods = (taints: readonly Taint[]): boolean =>
    targets.some(({ target }) => tolerates(taintsOf(target), taints));
  const others = state.compute.all.filter(
    ({ construct }) => !scheduled.has(construct) && !leaveRunning.includes(construct),
  );
  const growing = others
    .map(({ construct }) => construct)
    .filter((other) => isCapacity(other) && grows(state, other) && takesPods(taintsOf(other)))
    .map(({ node }) => node.path);
  if (growing.length > 0) {
    return `${growing.join(' and ')} would grow to take the pods of the targets, so nothing would be saved. Add ${growing.length > 1 ? 'them' : 'it'} to targets, or to leaveRunning if that is meant.`;
  }
  const automatic = others.find(({ construct, kind, nodesFor }) =>
    construct instanceof AutoModeNodePool
      ? construct._pool.replicas === undefined && takesPods(construct._pool.taints)
      : kind === 'autoMode' && nodesFor({ namespace: 'default' }) > 0,
  )?.construct;
  // The cluster stands for all of Auto Mode.
  return (
    automatic !== undefined &&
    !leaveRunning.includes(state.construct) &&
    `Auto Mode of ${automatic.node.path} would launch nodes for the pods of the targets, and cannot be scheduled. Add the ${automatic === state.construct ? 'cluster' : 'pool'} to leaveRunning if that is meant.`
  );
}

/** A pool needs its controller, and its job if it has one, for as long as it is up and while it drains. */
export function whyPoolWouldBeStranded(state: ClusterState, turndown: Construct): string | undefined {
  const pools = state.compute.all.map(({ construct }) => construct).filter((each) => each instanceof KarpenterNodePool);
  return pools
    .flatMap((pool) => {
      const { pod } = pool._pool.controller;
      const job = scheduledIn(state).get(pool)?.turndown === turndown;
      return [
        whyHostsLeave(state, turndown, pool, "Karpenter's controller", pod),
        job ? whyHostsLeave(state, turndown, pool, 'the job that closes it', jobPod(pod)) : undefined,
      ];
    })
    .find((problem) => problem !== undefined);
}

function whyHostsLeave(
  state: ClusterState,
  turndown: Construct,
  pool: KarpenterNodePool,
  what: string,
  pod: Pod,
): string | undefined {
  const scheduled = scheduledIn(state);
  const hosts = state.compute.all.filter((each) => each.nodesFor(pod) > 0).map(({ construct }) => construct);
  const own = scheduled.get(pool);
  const concernsUs = [pool, ...hosts].some((each) => scheduled.get(each)?.turndown === turndown);
  const lapses = hosts.map((host) => lapseOf(scheduled.get(host), own));
  if (state.facts.isExisting || !concernsUs || hosts.length === 0 || lapses.includes(undefined)) {
    return undefined;
  }
  const names = hosts.map(({ node }) => node.path).join(' and ');
  const remedy =
    own?.floor === 0
      ? `Put them in one Turndown, end the pool's windows ${POOL_MINUTES} minutes earlier in the same time zone,`
      : `${own ? "Remove the pool's floor" : 'Add the pool to targets'},`;
  return `${pool.node.path} would still have nodes when ${names}, where ${what} runs, ${hosts.length > 1 ? 'are' : 'is'} down${lapses[0]}. ${remedy} or give a host a floor.`;
}

/** Undefined if the host is up whenever the pool needs it. Otherwise an example, which may be empty. */
function lapseOf(host?: Enrolment, pool?: Enrolment): string | undefined {
  if (!host || host.floor > 0) {
    return undefined;
  }
  if (!pool || pool.floor > 0 || pool.calendar.timeZone !== host.calendar.timeZone) {
    return '';
  }
  const time = pool.calendar.timeUncoveredBy(host.calendar, POOL_MINUTES - host.delay);
  const isDated = (minute: number): boolean => minute >= startOfDay(FIRST_YEAR, 1);
  return time === undefined ? undefined : ` (${isDated(time) ? dateText(time) : weekdayText(minuteOfWeek(time))})`;
}
