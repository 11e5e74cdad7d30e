// A key that is spelt almost like another may mean its opposite, and a user who takes that hint is worse off.
import { words } from './data';
import { libraries } from './libraries';

const NEGATIONS = words('not no non never without disable disabled exclude excluded except deny skip ignore');

const PAIRS = words(`min/max minimum/maximum enable/disable enabled/disabled include/exclude allow/deny public/private
  up/down uptime/downtime in/out ingress/egress before/after pre/post start/stop soft/hard less/greater on/off
  internal/external available/unavailable`).map((pair) => pair.split('/'));

function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? []).map((word) => word.toLowerCase());
}

/** Whether the two would be spelt more alike if one of them were turned into its opposite. */
export function areOpposites(typed: string, candidate: string): boolean {
  const { distance } = libraries.levenshtein();
  const sides = [wordsOf(typed), wordsOf(candidate)];
  const [left, right] = sides.map((side) => side.join(''));
  return (
    left === `not${right}` ||
    oppositesOf(sides[0]).some((opposite) => distance(opposite, right) < distance(left, right)) ||
    oppositesOf(sides[1]).some((opposite) => distance(left, opposite) < distance(left, right))
  );
}

function oppositesOf(name: string[]): string[] {
  return name.flatMap((word, index) => {
    const others = PAIRS.flatMap((pair) => (pair.includes(word) ? pair.filter((each) => each !== word) : []));
    // Without the one word that it has, a name would be near to any short one.
    const replacements = NEGATIONS.includes(word) && name.length > 1 ? [...others, ''] : others;
    return replacements.map((replacement) => name.with(index, replacement).join(''));
  });
}
