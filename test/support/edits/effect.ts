// Plans are classified by `cdktf-eks review`, so whatever holds them to the edit table also holds the command to it.
import { type Review, effectOf, reviewOf } from '../../../lib/cli/review/review';
import type { Effect } from '../../../lib/edits/effects';
import type { Deployment } from '../e2e/deployment';

export function reviewOfLastPlan({ lastPlan }: Deployment): Review {
  return reviewOf(lastPlan ?? { format_version: '1.2', resource_changes: [] });
}

/** The worst that it does. */
export function effectOfLastPlan(deployment: Deployment): Effect {
  return effectOf(reviewOfLastPlan(deployment).findings);
}
