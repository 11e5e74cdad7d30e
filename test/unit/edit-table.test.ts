import { readFileSync } from 'node:fs';
import { words } from '../../lib/core/data';
import { SECTIONS, rowsOf } from '../../lib/edits/table';
import { PAGE, withTable } from '../../scripts/edit-table';
import { FEATURES } from '../support/features';
import * as samples from '../support/edits/samples';
import { BUILDS, propsOf } from '../support/props';

// An operating system's options are parts of the prop `os`.
const constructs = Object.entries(BUILDS)
  .filter(([name]) => !name.startsWith('OperatingSystem.'))
  .map(([name, build]) => ({ construct: name.split(' ')[0], props: propsOf(build).map((path) => path.join('.')) }));

const SUBJECTS = [
  ...FEATURES.map((feature) => feature.SUBJECTS),
  samples.GROUP_SUBJECTS,
  samples.POOL_SUBJECTS,
  samples.WORKLOAD_SUBJECTS,
  samples.CONTROLLER_SUBJECTS,
  { Cluster: samples.CLUSTER, Network: samples.NETWORK },
  { 'Cluster.fromAttributes': samples.DESCRIBED_CLUSTER, 'Cluster.fromName': samples.DESCRIBED_CLUSTER },
];

/** These mean the same on every construct, and the tests of moves, renames, order and device plugins have them. */
const TRIED_ELSEWHERE = ['movedFrom', 'dependsOn', 'imports', 'cluster', 'karpenter', 'devicePlugins'];

describe.each(constructs)('$construct', ({ construct, props }) => {
  const rows = [...rowsOf(construct).keys()];

  it('has a row in the edit table for each prop', () => {
    expect(props.filter((prop) => !prop.includes('.') && !rows.includes(prop))).toEqual([]);
  });

  it('has no row for a prop that it lacks, and no prop in two', () => {
    expect(rows.filter((prop) => prop !== 'cluster' && !props.includes(prop))).toEqual([]);
    const all = SECTIONS.filter((section) => section.constructs.includes(construct)).flatMap((section) => section.rows);
    expect(all.flatMap((row) => words(row[0]))).toEqual(rows);
  });

  it('has an edit for each row, which the end-to-end tier plans', () => {
    const tried = SUBJECTS.flatMap((subjects: any) => Object.keys(subjects[construct]?.samples ?? {}));
    expect(rows.filter((prop) => ![...tried, ...TRIED_ELSEWHERE].includes(prop))).toEqual([]);
  });
});

it('is in docs/upgrades.md, as `npm run edit-table` writes it', () => {
  const page = readFileSync(PAGE, 'utf8');
  expect(page).toBe(withTable(page));
});
