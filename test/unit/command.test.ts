// The command as users run it, in a process of its own.
import { buildSync } from 'esbuild';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempDisposableSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stackOfProgram } from '../support/adopt';
import { SUBNET_IDS, one, synth } from '../support/stack';

const ROOT = join(__dirname, '../..');
const STATE = JSON.stringify({
  format_version: '1.0',
  values: {
    root_module: {
      resources: [
        {
          address: 'aws_eks_cluster.this',
          mode: 'managed',
          type: 'aws_eks_cluster',
          name: 'this',
          sensitive_values: {},
          values: {
            name: 'prod',
            arn: 'arn:aws:eks:eu-west-1:123456789012:cluster/prod',
            version: '1.36',
            role_arn: 'arn:aws:iam::123456789012:role/prod',
            access_config: [{ authentication_mode: 'API' }],
            vpc_config: [{ subnet_ids: SUBNET_IDS, endpoint_public_access: true, endpoint_private_access: true }],
            tags: { Team: 'Zürich' },
          },
        },
      ],
    },
  },
});

// Within the package, where it finds its libraries and itself.
mkdirSync(join(ROOT, 'out'), { recursive: true });
const build = mkdtempDisposableSync(join(ROOT, 'out/command-'));
const COMMAND = join(build.path, 'cli.js');
let folder: ReturnType<typeof mkdtempDisposableSync>;

beforeAll(() => {
  const entryPoints = [join(ROOT, 'lib/cli/main.ts')];
  buildSync({ entryPoints, bundle: true, platform: 'node', packages: 'external', outfile: COMMAND });
});
afterAll(() => build.remove());
beforeEach(() => (folder = mkdtempDisposableSync(join(tmpdir(), 'cdktf-eks-command-'))));
afterEach(() => folder.remove());

const at = (name: string) => join(folder.path, name);
const run = (line: string, input?: string | Buffer) =>
  spawnSync(process.execPath, [COMMAND, ...line.split(' ')], { cwd: folder.path, input, encoding: 'utf8' });

it('adopt writes a program, its steps and the removed blocks, and overwrites none of them unasked', () => {
  writeFileSync(at('state.json'), STATE);
  const adopt = 'adopt --state state.json --out app/main.ts';
  expect(run(adopt)).toMatchObject({ status: 0, stderr: '', stdout: expect.stringContaining('imports 1 of') });
  expect(readdirSync(folder.path, { recursive: true }).toSorted()).toEqual([
    'app',
    'app/main.removed.tf',
    'app/main.steps.txt',
    'app/main.ts',
    'state.json',
  ]);
  const program = readFileSync(at('app/main.ts'), 'utf8');
  expect(one(synth(stackOfProgram(program)), 'aws_eks_cluster').tags).toEqual({ Team: 'Zürich' });

  writeFileSync(at('app/main.ts'), 'mine');
  expect(run(adopt)).toMatchObject({ status: 2, stderr: expect.stringMatching(/app\/main\.ts.*add --force/) });
  expect(readFileSync(at('app/main.ts'), 'utf8')).toBe('mine');

  // As Windows PowerShell saves what a command prints.
  const saved = Buffer.from(`\ufeff${STATE}\r\n`, 'utf16le');
  expect(run('adopt --state - --out app/main.ts --force', saved).status).toBe(0);
  expect(readFileSync(at('app/main.ts'), 'utf8')).toBe(program);
});

it.each([
  ['adopt --out main.ts', '', /--state FILE .* or --cluster NAME/],
  ['adopt --state - --out main', STATE, /--out \(main\) must name a TypeScript file/],
  ['adopt --state - --region eu-west-2 --out main.ts', STATE, /no effect with --state/],
  ['adopt --state none.json --out main.ts', '', /none\.json cannot be read/],
  ['adopt --state - --out main.ts', '', /Standard input is empty. Pass the output of `terraform show -json`/],
  ['adopt --state - --out main.ts', '{"password": hunter2', /^Standard input is cut short(?!.*hunter2)/],
  ['review -', 'PK\x03\x04', /plan in Terraform's binary form/],
  ['adopt --stat x --out main.ts', '', /Did you mean --state/],
])('`%s` is refused with its remedy, and writes nothing', (line, input, message) => {
  expect(run(line, input)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringMatching(message) });
  expect(existsSync(at('main.ts'))).toBe(false);
});

it('--help names both commands', () => {
  expect(run('--help')).toMatchObject({ status: 0, stdout: expect.stringMatching(/adopt [^]*review /) });
});
