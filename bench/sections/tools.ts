// What the library adds to the tools around a synth.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HAND_WRITTEN, LIBRARY, sized } from '../apps';
import { ROOT, SCRATCH, compare } from '../measure';
import { judged, table } from '../report';

const MOST_IMPORT_MS = 50;
const BINDING = /@cdktf\/provider-\w+\/lib\/.+\.d\.ts$/;
const BINDING_ROOT = /@cdktf\/provider-\w+\/lib\/index\.d\.ts$/;

export function importCost(): string {
  const programs = ['', "require('cdktf')", "require('cdktf'); require('cdktf-eks')"];
  const costs = compare(
    programs.map((program) => ({ args: ['--eval', `${program};`] })),
    { rounds: 41, seconds: 12 },
  );
  const [node, cdktf, library] = costs.map(({ seconds }) => seconds * 1000);
  return table(
    ['CPU milliseconds', 'Added', 'Target'],
    [
      ['Starting Node', node.toFixed(0), 'none'],
      ['Importing `cdktf`', (cdktf - node).toFixed(0), 'none'],
      ['Importing `cdktf-eks` as well', judged(library - cdktf, MOST_IMPORT_MS, 0), MOST_IMPORT_MS],
    ],
  );
}

export function cli(): string {
  const apps = [LIBRARY, HAND_WRITTEN];
  // The CLI demands an app here, even though each run names its own.
  const settings = { language: 'typescript', app: 'false', projectId: 'bench', sendCrashReports: 'false' };
  writeFileSync(join(SCRATCH, 'cdktf.json'), JSON.stringify(settings));
  const commands = apps.map((app) => {
    const { args, env, outdir } = sized(app, { groups: 30 }, `cli-${app.name}`);
    const command = ['node', ...args.map((arg) => JSON.stringify(arg))].join(' ');
    return {
      args: [require.resolve('cdktf-cli/bundle/bin/cdktf'), 'synth', '--app', command, '--output', outdir],
      env,
      cwd: SCRATCH,
    };
  });
  const costs = compare(commands, { rounds: 3, seconds: 10 });
  return table(
    ['`cdktf synth` of W(1,30)', 'CPU seconds'],
    apps.map(({ name }, index) => [name, costs[index].seconds.toFixed(2)]),
  );
}

export function typeCheck(): string {
  const programs = {
    'An empty stack with an `AwsProvider`': 'bench/apps/empty-stack.ts',
    'The quick start': 'examples/quick-start/main.ts',
  };
  const flags =
    '--noEmit --ignoreConfig --listFiles --strict --skipLibCheck --module node16 --target es2022 --types node'.split(
      ' ',
    );
  const commands = Object.values(programs).map((file) => ({
    args: [require.resolve('typescript/bin/tsc'), ...flags, join(ROOT, file)],
  }));
  const costs = compare(commands, { rounds: 3, seconds: 10 });
  const rows = Object.keys(programs).map((name, index) => {
    const { seconds, peakMiB, stdout } = costs[index];
    const count = (pattern: RegExp): number => stdout.split('\n').filter((file) => pattern.test(file)).length;
    return [name, seconds.toFixed(2), peakMiB.toFixed(0), count(BINDING), judged(count(BINDING_ROOT), 0, 0)];
  });
  return table(['`tsc` on', 'CPU seconds', 'Peak MiB', 'Bindings read', 'Binding roots read (target 0)'], rows);
}
