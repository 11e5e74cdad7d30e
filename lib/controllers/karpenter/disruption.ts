import { type Checks, show } from '../../core/checks';
import { libraries } from '../../core/libraries';
import { type Reader, choice, listOf, refined, required, scalar, struct, text } from '../../core/readers';
import { isToken } from '../../core/tokens';
import { budgetDuration, durationOrNever } from './durations';
import type { Dialect } from './version';

/** A limit on how many of a pool's nodes Karpenter may disrupt at once. Of those that apply, the strictest wins. */
export interface DisruptionBudget {
  /** A count, or a share such as `'10%'`. */
  readonly nodes: string | number;

  /**
   * What the budget limits: any of `Underutilized`, `Empty` and `Drifted`.
   * @default - all of them
   */
  readonly reasons?: string[];

  /**
   * When the budget starts to apply, as five cron fields in UTC with Sunday as day 0, or a word such as `@daily`.
   * It needs `duration`.
   * @default - always
   */
  readonly schedule?: string;

  /**
   * How long it applies from each start, such as `'8h'`.
   * @default - none
   */
  readonly duration?: string;
}

/** When Karpenter removes or replaces nodes of its own accord. */
export interface Disruption {
  /**
   * Which nodes may go to save money.
   * @default 'WhenEmptyOrUnderutilized'
   */
  readonly consolidationPolicy?: 'WhenEmpty' | 'WhenEmptyOrUnderutilized' | 'Balanced';

  /**
   * How long a node's pods must be unchanged before it may go, or `'Never'`.
   * @default '1m'
   */
  readonly consolidateAfter?: string;

  /**
   * How many nodes may go at once.
   * @default - 10% of the pool
   */
  readonly budgets?: DisruptionBudget[];
}

/** What Croner takes and Karpenter's robfig/cron does not: signs and words but for names, and Sunday as day 7. */
const EXTENSIONS = /[^\w*?,-]|\b(?!(\d+|[a-z]{3})\b)\w/i;
const SEVENTH_DAY = /7|(?<!sun|\b0+)-sun/i;

/** The CRD takes any five words, and a schedule that the controller cannot parse stops all disruption of the pool. */
function isCronField(field: string, index: number): boolean {
  // Karpenter takes any positive step after anything, which Croner does not.
  const ranges = field.replace(/\/0*[1-9]\d{0,8}(?=,|$)/g, '');
  const { CronPattern } = libraries.croner();
  try {
    new CronPattern(`${'* '.repeat(index)}${ranges}${' *'.repeat(4 - index)}`);
  } catch {
    return false;
  }
  return !EXTENSIONS.test(ranges) && !(index === 4 && SEVENTH_DAY.test(ranges));
}

const schedule = refined(
  text({
    pattern: /^(@(annually|yearly|monthly|weekly|daily|midnight|hourly)|\S+( \S+){4})$/,
    expected: 'five cron fields in UTC, such as "0 9 * * mon-fri", or a word such as @daily',
    maxLength: 256,
    clean: (input) => input.trim().replace(/\s+/g, ' '),
  }),
  (value, path, checks) => {
    const wrong =
      isToken(value) || value.startsWith('@')
        ? undefined
        : value.split(' ').find((field, index) => !isCronField(field, index));
    return wrong === undefined
      ? value
      : checks.refuse(
          `${path} (${show(value)}) has the field ${show(wrong)}. Write minute 0-59, hour 0-23, day 1-31, month 1-12 and weekday 0-6.`,
        );
  },
);

function checkWindow(budget: DisruptionBudget, path: string, checks: Checks): DisruptionBudget {
  checks.require(
    (budget.schedule === undefined) === (budget.duration === undefined),
    () => `${path} must have both schedule and duration, or neither.`,
  );
  return budget;
}

export function disruption(dialect: Dialect): Reader<Disruption> {
  const reason = choice(['Underutilized', 'Empty', 'Drifted', ...(dialect.isPastTable ? ['Unhealthy'] : [])]);
  const budget = struct<DisruptionBudget>({
    nodes: required(
      refined(scalar, text({ pattern: /^((100|\d{1,2})%|\d{1,9})$/, expected: 'a count, or a share from 0% to 100%' })),
    ),
    reasons: refined(listOf(reason, { min: 1 }), (reasons) => [...new Set(reasons)]),
    schedule,
    duration: budgetDuration,
  });
  return struct<Disruption>({
    consolidationPolicy: refined(
      choice(['WhenEmpty', 'WhenEmptyOrUnderutilized', 'Balanced'] as const),
      (policy, path, checks) => {
        dialect.require(checks, policy === 'Balanced' ? 14 : 0, `${path} (${show(policy)})`);
        return policy;
      },
    ),
    consolidateAfter: durationOrNever,
    budgets: listOf(refined(budget, checkWindow), { max: 50 }),
  });
}
