// Go's durations, as Karpenter's CRDs take them.
import { show } from '../../core/checks';
import { matches, not } from '../../core/logic';
import { type Reader, refined, text } from '../../core/readers';
import { isToken } from '../../core/tokens';

const SECONDS: Record<string, number> = { h: 3600, m: 60, s: 1 };

/** Go counts nanoseconds in 64 bits, and one object that it cannot read stops the controller for all. */
const MOST_YEARS = 100;

export function secondsOf(duration: string): number {
  return [...duration.matchAll(/(\d+)([hms])/g)].reduce(
    (sum, [, count, unit]) => sum + Number(count) * SECONDS[unit],
    0,
  );
}

/** Go has no unit for days, and users write them anyway. */
function cleaned(input: string): string {
  return input
    .trim()
    .toLowerCase()
    .replace(/^(\d{1,6})d(?:(\d{1,6})h)?/, (_match, days, hours = 0) => `${Number(days) * 24 + Number(hours)}h`)
    .replace(/^never$/, 'Never');
}

function durationLike(pattern: RegExp, expected: string): Reader<string> {
  return refined(text({ pattern, expected, maxLength: 32, clean: cleaned }), (value, path, checks) =>
    isToken(value) || secondsOf(value) <= MOST_YEARS * 365 * 24 * SECONDS.h
      ? value
      : checks.refuse(`${path} (${show(value)}) is over ${MOST_YEARS} years. Shorten it.`),
  );
}

export const duration = durationLike(/^(\d+[hms])+$/, 'a duration in whole units, such as 90s or 1h30m');
export const durationOrNever = durationLike(/^((\d+[hms])+|Never)$/, 'Never, or a duration such as 90s or 720h');

/** How long a budget applies. */
export const budgetDuration = refined(
  durationLike(/^(\d+h|\d+m|\d+h\d+m)(0s)?$/, 'hours and minutes, such as 8h or 1h30m'),
  (value, path, checks) => {
    checks.require(
      matches(value, /[1-9]/),
      () => `${path} (${show(value)}) is no time, so the budget would never apply. Lengthen it, or remove the budget.`,
    );
    return value;
  },
);

/** A node's age counts from its launch, and it takes minutes to join and to pull its pods' images. */
const SHORTEST_LIFE_SECONDS = 300;
const SHORTEST_USUAL_LIFE_SECONDS = 3600;

/** The usual spellings of less than the shortest life, for a token. */
const TOO_SHORT_A_LIFE = /^(0+h)?(0*[0-4]m([0-5]?\ds)?|[12]?\d?\ds)?$/;

/** The age at which a node is replaced. */
export const lifetime = refined(durationOrNever, (value, path, checks) => {
  const seconds = isToken(value) || value === 'Never' ? Infinity : secondsOf(value);
  const remedy = 'Lengthen it: "m" is minutes, and a month is "720h". Or write "Never".';
  checks.require(
    isToken(value) ? not(matches(value, TOO_SHORT_A_LIFE)) : seconds >= SHORTEST_LIFE_SECONDS,
    () => `${path} (${show(value)}) would replace each node before its pods are running, without end. ${remedy}`,
  );
  if (seconds >= SHORTEST_LIFE_SECONDS && seconds < SHORTEST_USUAL_LIFE_SECONDS) {
    checks.warn(
      `${path} (${show(value)}) evicts every pod more than once an hour, whatever the budgets say. ${remedy}`,
    );
  }
  return value;
});
