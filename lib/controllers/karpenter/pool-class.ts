// What the rules of a pool know of its class, whether that is Karpenter's or Auto Mode's.
import { deferred } from '../../core/expression';
import type { TypeNeed } from '../../nodes/type-needs';
import type { Hardware } from '../../os/family';
import type { Dialect } from './version';

/** What a node class's removal may take once its nodes have had their grace period. */
const CLEAN_UP_SECONDS = 900;

export type Architecture = Hardware['architecture'];

/** Karpenter tells images that it is given by id apart by architecture alone, so a class has one accelerator. */
export interface ClassHardware {
  readonly architectures: Architecture[];
  readonly accelerator: Hardware['accelerator'];
}

export interface PoolClass {
  readonly name: string;
  /** A pool's `nodeClassRef`. */
  readonly ref: { readonly group: string; readonly kind: string; readonly name: string };
  readonly dialect: Dialect;
  /** Whether AWS chooses the system and each type's image, so that a pool needs no requirement for them. */
  readonly isManagedByAws?: boolean;
  readonly isWindows: boolean;
  readonly hasReservation: boolean;
  readonly typeNeeds: readonly TypeNeed[];
  /** Absent if raw fields choose the subnets, or decide on public addresses. */
  readonly subnetIds?: string[];
  /** Each pool adds how long its nodes may drain. The removal of the class waits longer than all. */
  readonly gracePeriodsSeconds: number[];
}

/** The timeout of a class's release. The class's finalizer holds until its last node is gone, and Helm waits for that. */
export function removalSeconds(gracePeriodsSeconds: readonly number[]): number {
  return deferred(() => Math.max(0, ...gracePeriodsSeconds) + CLEAN_UP_SECONDS).number;
}
