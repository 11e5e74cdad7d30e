import { Construct } from 'constructs';
import type { ClusterState } from '../context/state';
import { AutoModeNodePool } from '../controllers/auto-mode/node-pool';
import { KarpenterNodePool } from '../controllers/karpenter/node-pool';
import type { Checks } from '../core/checks';
import { isMap } from '../core/data';
import { atMost } from '../core/logic';
import { type Reader, integer, listOf, literal, objectThat, refined, required, struct } from '../core/readers';
import { NodeGroup } from '../nodes/node-group';
import { OPEN_LIMITS } from './pool-job';

export type Capacity = NodeGroup | KarpenterNodePool;

export interface Target {
  readonly target: Capacity;
  readonly floor: number;
}

export function isCapacity(value: unknown): value is Capacity {
  return value instanceof NodeGroup || value instanceof KarpenterNodePool;
}

export function clusterOf(capacity: Capacity): ClusterState {
  return (capacity instanceof NodeGroup ? capacity._group.spec : capacity._pool).context.state;
}

const KINDS = 'a ManagedNodeGroup, a SelfManagedNodeGroup or a KarpenterNodePool';

const capacity: Reader<Capacity> = (value, path, checks) =>
  value instanceof AutoModeNodePool
    ? checks.refuse(
        `${path} (${value.node.path}) is a pool of Auto Mode, which cannot be scheduled. It removes nodes once they are empty, so scale its workloads to zero. Or give ${KINDS}.`,
      )
    : Construct.isConstruct(value) && !isCapacity(value)
      ? checks.refuse(`${path} (${value.node.path}) has no nodes that a schedule could take down. Give ${KINDS}.`)
      : objectThat<Capacity>(isCapacity, KINDS)(value, path, checks);

const withFloor = struct<Target>({ target: required(capacity), floor: required(literal(integer(0, 100_000))) });

const target = refined<Target, Target>(
  (value, path, checks) =>
    (isMap(value) ? withFloor : refined(capacity, (found) => ({ target: found, floor: 0 })))(value, path, checks),
  (read, path, checks) => {
    checkServable(checks, `${path} (${read.target.node.path})`, read);
    return read;
  },
);

export const targets = refined(listOf(target, { min: 1 }), (list, path, checks) => {
  const [{ target: first }] = list;
  for (const { target: other } of list) {
    checks.require(
      clusterOf(other) === clusterOf(first),
      () => `${path} ${first.node.path} and ${other.node.path} belong to different clusters. Use a Turndown for each.`,
    );
  }
  return list;
});

function checkServable(checks: Checks, name: string, { target: found, floor }: Target): void {
  if (found instanceof NodeGroup) {
    const { max } = found._group.spec.sizes;
    checks.require(atMost(floor, max), () => `${name} has a floor (${floor}) above its maxSize (${max}). Lower it.`);
    return;
  }
  const { replicas, limits = {} } = found._pool;
  checks.require(
    replicas === undefined,
    () => `${name} has replicas (${replicas}), which Karpenter would launch again. Use a node group for a fixed size.`,
  );
  for (const key of Object.keys(OPEN_LIMITS).filter((each) => each in limits)) {
    checks.refuse(`${name} has limits.${key}, by which the schedule closes it. Limit cpu or memory instead.`);
  }
}
