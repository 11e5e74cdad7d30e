// What an edit of each prop does. docs/upgrades.md is written from this, and the end-to-end tests hold real plans to it.
import { words } from '../core/data';
import * as objects from './areas/objects';
import * as permissions from './areas/permissions';
import * as fencing from './areas/fencing';
import * as groups from './areas/groups';
import * as podnet from './areas/podnet';
import * as automode from './areas/automode';
import * as cluster from './areas/cluster';
import { CLUSTER_SECTIONS } from './clusters';
import type { Row, Section } from './effects';
import { NODE_SECTIONS } from './nodes';
import { RELEASE_SECTIONS } from './releases';

const PARTICULAR = [
  ...CLUSTER_SECTIONS,
  ...NODE_SECTIONS,
  ...RELEASE_SECTIONS,
  ...[objects, permissions, fencing, groups, podnet, automode, cluster].flatMap((area) => area.SECTIONS),
];

export const CONSTRUCTS = [...new Set(PARTICULAR.flatMap(({ constructs }) => constructs))];

export const SECTIONS: readonly Section[] = [
  {
    title: 'Every construct',
    constructs: CONSTRUCTS,
    rows: [
      ['movedFrom', 'nothing', 'Beside the rename. By itself it is a rename too, and is refused.'],
      ['dependsOn', 'nothing'],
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
