import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { appOf, CLONE, FOLDER, shellIn, tarball, TOOLS } from './built';

it('npm start on a fresh clone, with the oldest Node, synthesizes the quick start and says where', () => {
  const [path] = readFileSync(join(FOLDER, 'started.txt'), 'utf8').match(/examples\S+cdk\.tf\.json/)!;
  expect(JSON.parse(readFileSync(join(CLONE, path), 'utf8')).resource).toHaveProperty('aws_eks_cluster');
});

it.each(TOOLS)('the tarball of %s-eks holds only what users need', async (tool) => {
  const needed =
    /^(out\/(index\.js|cli\.js|.*\.d\.ts)|lib\/.*\.(cjs|sh)|charts\/.*|node_modules\/.*|package\.json|README\.md|CHANGELOG\.md|LICENSE)$/;
  const binding = ['data-helm-template', 'provider', 'release'].flatMap((name) => [
    `helm/${name}/index.d.ts`,
    `helm/${name}/index.js`,
  ]);
  const scripts = globSync('lib/**/*.{cjs,sh}', { cwd: CLONE });
  const listed = await shellIn(FOLDER).output('tar', '-tzf', tarball(`${tool}-eks`));
  const paths = listed.match(/(?<=^package\/).+/gm)!;
  expect(paths.filter((path) => !needed.test(path)).sort()).toEqual(tool === 'cdktf' ? ['.jsii'] : binding);
  expect(paths).toEqual(
    expect.arrayContaining(['out/index.js', 'out/cli.js', 'out/index.d.ts', 'charts/objects/Chart.yaml', ...scripts]),
  );
});

it('a git URL installs the same files as the tarball', async () => {
  const installed = (['git', 'cdktf'] as const).map((name) => join(appOf(name), 'node_modules/cdktf-eks'));
  expect(await shellIn(FOLDER).run('diff', '-rq', ...installed)).toEqual({ code: 0, stdout: '', stderr: '' });
});
