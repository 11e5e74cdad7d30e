// Whether a chart of the user's, whose pods we cannot see, could finish its wait.
import type { ClusterContext } from '../context/context';
import { whyUnhosted } from '../context/hosts';
import { type Checks, validate } from '../core/checks';
import { atMost } from '../core/logic';
import type { Resource } from '../core/resource';
import type { ReleaseProps } from './props';

/** What a chart tolerates by default is not ours to know. */
export const ANY_TAINT = [{ operator: 'Exists' }];

/** A pod seldom pulls its image and becomes ready any sooner. */
const SHORTEST_LIKELY_WAIT = 30;

/** The chart may have no pods, so this is a warning. */
export function warnIfUnhosted(checks: Checks, context: ClusterContext, release: Resource, namespace: string): void {
  const tenant = {
    title: 'A release that waits for pods',
    pod: { namespace, tolerations: ANY_TAINT },
    resource: release,
  };
  validate(checks.scope, () => {
    const problem = whyUnhosted(context, tenant);
    return problem && void checks.warnOnce(`${problem} If the chart has no pods, set wait: false.`);
  });
}

export function checkWaiting(checks: Checks, { timeoutSeconds = Infinity, wait = true, rollBack }: ReleaseProps): void {
  checks.require(wait || !rollBack, () => 'rollBack (true) would have Helm wait, and wait is false. Keep one.');
  if (wait && atMost(SHORTEST_LIKELY_WAIT, timeoutSeconds) === false) {
    checks.warn(
      `timeoutSeconds (${timeoutSeconds}) leaves pods little time to become ready before the release is rolled back. For minutes, write ${timeoutSeconds * 60}.`,
    );
  }
}
