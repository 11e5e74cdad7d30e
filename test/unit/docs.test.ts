// Compiles and synthesizes every TypeScript sample in the README and docs/.
import * as eks from 'cdktf-eks';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempDisposableSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import { stacksOf } from '../support/examples';
import { synth } from '../support/stack';

const ROOT = join(__dirname, '../..');
const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  'CHANGELOG.md',
  ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`),
];
const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');

/** A sample that is not a whole program may use these names, and all that cdktf-eks exports. */
function programOf(sample: string): string {
  if (sample.includes('new App(')) return sample;
  const imports = /^import [^;]+;$/gm;
  const ownImports = sample.match(imports) ?? [];
  const names = Object.keys(eks).filter((name) => !new RegExp(`\\b${name}\\b`).test(ownImports.join()));
  const cluster = `
    const cluster = new Cluster(stack, 'Cluster', { name: 'prod', version: '1.36', subnetIds });
    const system = new ManagedNodeGroup(stack, 'System', { cluster, instanceTypes: ['m7g.large'], minSize: 2, maxSize: 4 });`;
  return `
    import * as givenCdktf from 'cdktf';
    import * as givenAws from '@cdktf/provider-aws/lib/provider';
    import { ${names} } from 'cdktf-eks';
    ${ownImports.join('\n')}
    const app = new givenCdktf.App();
    const stack = new givenCdktf.TerraformStack(app, 'prod');
    new givenAws.AwsProvider(stack, 'Aws', { region: 'eu-west-1' });
    const subnetIds = ['subnet-0aaaaaaaaaaaaaaa1', 'subnet-0bbbbbbbbbbbbbbb2'];
    ${/\bconst cluster\b/.test(sample) ? '' : cluster}
    {${sample.replace(imports, '')}}
    app.synth();`;
}

/** The samples of this page are the files of a user's project, each named by its first line. */
const PROJECT_PAGE = 'docs/testing-your-stack.md';
const PROJECT = [...read(PROJECT_PAGE).matchAll(/^```[jt]s\n\/\/ (\S+)\n(.*?)^```/gms)].map(([, name, text]) => ({
  name,
  text,
}));

const SAMPLES = PAGES.filter((page) => page !== PROJECT_PAGE).flatMap((page) =>
  [...read(page).matchAll(/^ *```(?:ts|typescript)\n(.*?)^ *```/gms)].map(([, sample], index) => ({
    name: `${page}, sample ${index + 1}`,
    file: join(ROOT, `${page}.${index + 1}.ts`),
    program: programOf(sample),
  })),
);

it('every sample compiles', () => {
  const options: ts.CompilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    target: ts.ScriptTarget.ES2022,
    module: ts.ModuleKind.CommonJS,
    types: ['node'],
    paths: { 'cdktf-eks': [join(ROOT, 'lib/index.ts')] },
  };
  const programs = new Map(SAMPLES.map(({ file, program }) => [file, program]));
  for (const { name, text } of PROJECT) {
    if (name.endsWith('.ts')) programs.set(join(ROOT, 'docs', name), text);
  }
  const host = ts.createCompilerHost(options);
  host.fileExists = (file) => programs.has(file) || ts.sys.fileExists(file);
  host.readFile = (file) => programs.get(file) ?? ts.sys.readFile(file);
  const compiled = ts.createProgram([...programs.keys()], options, host);
  const errors = [...programs.keys()].flatMap((file) =>
    ts.getPreEmitDiagnostics(compiled, compiled.getSourceFile(file)),
  );
  expect(programs.size).toBeGreaterThan(10);
  expect(ts.formatDiagnostics(errors, host)).toBe('');
});

it.each(SAMPLES)('$name synthesizes', ({ program }) => {
  const types = stacksOf(program, ROOT).flatMap((stack) => Object.keys(synth(stack).resource ?? {}));
  expect(types).not.toEqual([]);
});

it("the tests of a user's stack pass in a project of their own, with no Terraform", () => {
  const { path: folder, remove } = mkdtempDisposableSync(join(tmpdir(), 'cdktf-eks-'));
  try {
    PROJECT.forEach(({ name, text }) => writeFileSync(join(folder, name), text));
    symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
    const library = JSON.stringify({ '^cdktf-eks$': join(ROOT, 'lib/index.ts') });
    const { status, stderr } = spawnSync(
      process.execPath,
      [require.resolve('jest/bin/jest'), `--moduleNameMapper=${library}`],
      { cwd: folder, encoding: 'utf8', env: { PATH: '', TMPDIR: folder } },
    );
    expect(stderr).toMatch(/Tests: +4 passed, 4 total/);
    expect(status).toBe(0);
  } finally {
    remove();
  }
});

it("the README's quick start is the example that npm start runs, in 20 lines or fewer", () => {
  const example = read('examples/quick-start/main.ts');
  expect(read('README.md')).toContain(example);
  expect(example.trim().split('\n').length).toBeLessThanOrEqual(20);
});

it('every link between pages leads somewhere, and the README lists every page', () => {
  const links = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)[^)]*\)/g)].map(([, to]) => join(dirname(page), to)),
  );
  expect(links.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
  expect(PAGES.slice(1).filter((page) => !read('README.md').includes(`](${page})`))).toEqual([]);
});
