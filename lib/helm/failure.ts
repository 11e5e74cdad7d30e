// What Helm does after a failed install or upgrade. With `atomic` it deletes every object of the failed revision,
// also one that it had only taken over, and a CRD takes all of its objects with it.
import type { Release } from '@cdktf/provider-helm/lib/release';
import type { Construct } from 'constructs';
import { validate } from '../core/checks';
import { type Condition, deferred } from '../core/expression';
import { and, not } from '../core/logic';

/** Makers tell users to label existing CRDs for such a chart, and Helm then takes them over unasked. */
export function isCrdChart(chartName = ''): boolean {
  return /(^|-)crds?$/.test(chartName);
}

/**
 * Has a release rolled back if that is wanted, and it takes nothing over. Otherwise `replace` lets the next apply
 * reuse the name of a failed install. `upgrade_install` would adopt a stranger's release, and needs the cluster at
 * the first plan.
 */
export function settleFailure(scope: Construct, release: Release, rollsBack: boolean): void {
  // Asked at synth, since users may set it on the provider's own object.
  const takesOver = (): Condition => (release.takeOwnershipInput ?? false) as Condition;
  const isAtomic = (): Condition => and(rollsBack, not(takesOver()));
  release.atomic = rollsBack && deferred(isAtomic);
  release.replace = !rollsBack || deferred(() => not(isAtomic()));
  validate(
    scope,
    () =>
      release.atomicInput === true &&
      takesOver() !== false &&
      'release.atomic (true) would have a failed install delete the objects that takeOwnership takes over. Remove it.',
  );
}
