// The quick start, applied once. Its real plan and state are the input of each installed command.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chartPath, useSandbox } from '../support/sandbox';
import { appOf, type CdkTool, CLONE, FOLDER, shellIn, writtenFor } from './built';

const [PLAN, STATE] = ['plan.json', 'state.json'].map((name) => join(FOLDER, name));
const TSX = join(CLONE, 'node_modules/.bin/tsx');
const COMMANDS = { cdktf: 'node_modules/.bin/cdktf', cdktn: 'cdktn/node_modules/.bin/cdktn' };

const sandbox = useSandbox();

/** Runs the tool's own `synth` in its app, and returns the stack's folder. */
async function synthesize(tool: CdkTool): Promise<string> {
  const app = appOf(tool);
  const read = (file: string) => readFileSync(join(CLONE, 'examples/quick-start', file), 'utf8');
  writeFileSync(join(app, 'main.ts'), writtenFor(tool, read('main.ts')));
  writeFileSync(join(app, 'cdktf.json'), read('cdktf.json').replace('npx tsx', TSX));
  await shellIn(app).output(join(CLONE, COMMANDS[tool]), 'synth');
  return join(app, 'cdktf.out/stacks/quick-start');
}

beforeAll(async () => {
  await sandbox.plan(await synthesize('cdktf'));
  writeFileSync(PLAN, await sandbox.print(['show', '-json', 'plan']));
  await sandbox.applyPlan();
  // The sandbox installs a copy of the chart, which is not in the apps.
  const state = await sandbox.print(['show', '-json']);
  writeFileSync(STATE, state.replace(/\.\/local-charts\/[\w.-]+/g, chartPath('cluster-autoscaler')));
});

it('a state that cdktf-eks applied plans nothing after `cdktn synth`', async () => {
  expect(readFileSync(STATE, 'utf8')).toContain('"type":"helm_release"');
  expect(await sandbox.plan(await synthesize('cdktn'))).toEqual([]);
});

describe.each([
  { tool: 'cdktf', other: 'cdktn', app: 'cdktf', from: 'its tarball' },
  { tool: 'cdktf', other: 'cdktn', app: 'git', from: 'a git URL' },
  { tool: 'cdktn', other: 'cdktf', app: 'cdktn', from: 'its tarball' },
] as const)('npx $tool-eks, from $from,', ({ tool, other, app }) => {
  const command = (...args: string[]) => shellIn(appOf(app)).output('npx', '--offline', `${tool}-eks`, ...args);

  it('prints its usage', async () => {
    expect(await command('--help')).toMatch(new RegExp(`^Usage: ${tool}-eks .*\\badopt\\b`, 's'));
  });

  it('reviews a plan', async () => {
    expect(await command('review', PLAN)).toContain('quick-start/General: creates a group of 2 nodes');
  });

  it('adopts a cluster into a program for its own package', async () => {
    expect(await command('adopt', '--state', STATE, '--out', 'adopted.ts')).toContain(`npx ${tool} synth`);
    expect(readFileSync(join(appOf(app), 'adopted.ts'), 'utf8')).not.toMatch(new RegExp(`from '@?${other}`));

    await shellIn(appOf(app)).output(TSX, 'adopted.ts');
    const json = JSON.parse(readFileSync(join(appOf(app), 'cdktf.out/stacks/demo/cdk.tf.json'), 'utf8'));
    expect(json.import).toContainEqual(expect.objectContaining({ id: 'demo' }));
  });
});
