import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Counts, LIBRARY, sized } from '../apps';
import { compare } from '../measure';
import { judged, table } from '../report';

const MOST_GROWTH = 11;

/** Enough of each to stand out from the cost of starting. */
const ADDED: Counts = {
  groups: 100,
  pools: 100,
  releases: 100,
  identities: 100,
  entries: 100,
  manifests: 100,
  stacks: 10,
};

const BASE = { groups: 3, pools: 1, releases: 0, identities: 0, entries: 0, manifests: 0, stacks: 1 };

function outputBytes(outdir: string): number {
  const stacks = join(outdir, 'stacks');
  return readdirSync(stacks).reduce((total, stack) => total + statSync(join(stacks, stack, 'cdk.tf.json')).size, 0);
}

export function growth(): string {
  const rows = Object.entries(ADDED).map(([kind, count]) => {
    const commands = [0, count, count * 10].map((added) =>
      sized(
        LIBRARY,
        { [kind]: BASE[kind as keyof Counts] + added },
        `growth-${kind}-${String(added).padStart(4, '0')}`,
      ),
    );
    const [seconds, bytes] = [
      compare(commands, { rounds: 5, seconds: 2.5 }).map((cost) => cost.seconds),
      commands.map(({ outdir }) => outputBytes(outdir)),
    ].map(([base, few, many]) => ({ few: few - base, many: many - base }));
    return [
      `${count} and ${count * 10} ${kind}`,
      `${seconds.few.toFixed(2)} and ${seconds.many.toFixed(2)}`,
      judged(seconds.many / seconds.few, MOST_GROWTH, 1),
      `${(bytes.few / 1024).toFixed(0)} and ${(bytes.many / 1024).toFixed(0)}`,
      judged(bytes.many / bytes.few, MOST_GROWTH, 1),
    ];
  });
  const ratio = `Ratio (target ${MOST_GROWTH})`;
  return table(['Added to W(1,3)', 'Added CPU seconds', ratio, 'Added KiB of JSON', ratio], rows);
}
