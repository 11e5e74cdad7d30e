import { printable } from '../printable';
import { Refusal } from '../refusal';
import { HARMS, type Harm } from './finding';
import { type Review, harmsOf } from './review';

/** Reads each `--fail-on`. An empty one, as from a variable that is not set, must not pass every plan. */
export function harmsIn(lists: string[]): Harm[] {
  return lists
    .flatMap((list) => list.match(/[^\s,]+/g) ?? [''])
    .map((word) => {
      const harm = HARMS.find((each) => each === word.toLowerCase());
      if (!harm) {
        throw new Refusal(printable(`--fail-on ("${word}") takes ${HARMS.join(', ')}, with commas between them.`));
      }
      return harm;
    });
}

/** Why the plan does not pass, if it does not. */
export function failureOf(review: Review, forbidden: Harm[]): string | undefined {
  const found = harmsOf(review).filter((harm) => forbidden.includes(harm));
  if (found.length > 0) {
    return `The plan fails --fail-on ${found.join(',')}.`;
  }
  return forbidden.length > 0 && review.plan.isErrored ? 'A plan that failed cannot pass --fail-on.' : undefined;
}
