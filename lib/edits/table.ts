// What an edit of each prop does. docs/upgrades.md is written from this, and the end-to-end tests hold real plans to it.
import { words } from '../core/data';
import { CLUSTER_SECTIONS } from './clusters';
import type { Row, Section } from './effects';
import { NODE_SECTIONS } from './nodes';
import { RELEASE_SECTIONS } from './releases';

const PARTICULAR = [...CLUSTER_SECTIONS, ...NODE_SECTIONS, ...RELEASE_SECTIONS];

export const CONSTRUCTS = [...new Set(PARTICULAR.flatMap(({ constructs }) => constructs))];

export const SECTIONS: readonly Section[] = [
  {
    title: 'Every construct',
    constructs: CONSTRUCTS,
    rows: [
      ['movedFrom', 'nothing', 'Beside the rename. By itself it is a rename too, and is refused.'],
      ['dependsOn', 'nothing'],
      ['imports', 'nothing', 'For what is already in the state.'],
      ['cluster', 'refused', 'If it is another cluster.'],
    ],
  },
  ...PARTICULAR,
];

/** A construct's rows, by prop. */
export function rowsOf(construct: string): Map<string, Row> {
  const rows = SECTIONS.filter(({ constructs }) => constructs.includes(construct)).flatMap((section) => section.rows);
  return new Map(rows.flatMap((row) => words(row[0]).map((prop) => [prop, row])));
}
