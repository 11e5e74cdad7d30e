import type { Effect } from '../../edits/effects';
import type { Cause } from './causes';
import type { Action, Change } from './plan';

/** What `--fail-on` takes. `roll` is whatever drains or ends running nodes. */
export const HARMS = ['delete', 'replace', 'roll'] as const;

export type Harm = (typeof HARMS)[number];

/** The order of the output, mildest first. */
export enum Gravity {
  StateOnly,
  Addition,
  Update,
  /** Of a part that holds neither data nor pods, such as a policy. */
  SmallLoss,
  Nodes,
  Loss,
  LossOfCluster,
}

/** Something that a plan does to a resource, or to the nodes behind it. */
export interface Finding {
  readonly change: Change;
  readonly effect: Effect;
  readonly gravity: Gravity;
  /** Whether running nodes are drained or ended, or may be. */
  readonly rolls?: boolean;
  /** Whether Kubernetes objects are deleted, though the resource stays. */
  readonly deletes?: boolean;
  /** How many nodes there are, if the plan knows. */
  readonly nodes?: number;
  readonly causes?: Cause[];
  /** Absent where the action and the resource say it all. Empty if another finding says it. */
  readonly text?: string;
}

const GRAVITIES: Record<Action, Gravity> = {
  keep: Gravity.StateOnly,
  forget: Gravity.Update,
  create: Gravity.Addition,
  update: Gravity.Update,
  replace: Gravity.SmallLoss,
  delete: Gravity.SmallLoss,
};

/** What the action alone says of a change, under what else is known. */
export function findingOf(change: Change, more: Partial<Finding> = {}): Finding {
  return { change, effect: effectOfAction(change), gravity: GRAVITIES[change.action], ...more };
}

/** For a change in place that has nodes replaced. */
export const ROLLING = { effect: 'rolls nodes', gravity: Gravity.Nodes, rolls: true } as const;

function effectOfAction({ action, isNewFirst }: Change): Effect {
  if (action === 'replace') {
    return isNewFirst ? 'new before old' : 'old before new';
  }
  return action === 'keep' || action === 'forget' ? 'nothing' : 'in place';
}
