/** What an edit of a prop does to what is running, mildest first. */
export const EFFECTS = {
  nothing: 'The plan changes nothing in AWS or Kubernetes.',
  'in place': 'Settings are updated, and no node is replaced. The pods of a release or an add-on may restart.',
  'rolls nodes': 'Nodes are drained and replaced, a few at a time.',
  'new before old':
    'A successor is made, and then the old one is deleted. A group starts at the live size, and the old one is drained a few nodes at a time.',
  'old before new': 'Something that holds no data is deleted and made again, so it is missing for a moment.',
  refused: 'The plan fails with the old value, the new one and the remedy. `terraform destroy` still works.',
} as const;

export type Effect = keyof typeof EFFECTS;

export function worstOf(effects: Effect[]): Effect {
  return (Object.keys(EFFECTS) as Effect[]).findLast((effect) => effects.includes(effect)) ?? 'nothing';
}

/** Props that an edit treats alike, with spaces between them. A row for `a.b` takes that part out of the row for `a`. */
export type Row = readonly [props: string, effect: Effect, note?: string];

/** The rows that some constructs share. */
export interface Section {
  readonly title: string;
  readonly constructs: readonly string[];
  readonly rows: readonly Row[];
}
