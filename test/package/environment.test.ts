// Each package where it cannot work.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { appOf, CLONE, FOLDER, link, shellIn } from './built';

/** A folder that has a package and none of its peers. */
function withOnly(tool: 'cdktf' | 'cdktn', name: string): string {
  const path = `node_modules/${tool}-eks`;
  cpSync(join(appOf(tool), path), join(FOLDER, name, path), { recursive: true });
  return join(FOLDER, name);
}

describe.each([
  { tool: 'cdktf', other: 'cdktn', otherFolder: 'cdktn' },
  { tool: 'cdktn', other: 'cdktf', otherFolder: '.' },
] as const)('$tool-eks', ({ tool, other, otherFolder }) => {
  const remedy = `${tool}-eks is for ${tool}. In a ${other} app, install and import ${other}-eks in its place.`;
  const load = `require('${tool}-eks')`;

  it.each([
    `new eks.Network(stack, 'Id')`,
    `new eks.Cluster(stack, 'Id', { name: 'prod', version: '1.36', subnetIds: ['subnet-1', 'subnet-2'] })`,
    `eks.Cluster.fromName(stack, 'Id', { name: 'prod' })`,
  ])(`names ${other}-eks in an app of ${other} that has its peers too: %s`, async (call) => {
    const { stderr } = await shellIn(appOf(other)).run(
      'node',
      '--eval',
      `const { App, TerraformStack } = require('${other}');
       const eks = require(${JSON.stringify(join(appOf(tool), 'node_modules', `${tool}-eks`))});
       const stack = new TerraformStack(new App(), 'prod');
       ${call}`,
    );
    expect(stderr).toContain(`Error: [prod/Id] ${remedy}`);
  });

  it(`names its missing peers, and ${other}-eks if ${other} is there`, async () => {
    const app = withOnly(tool, `only-${tool}-eks`);
    const alone = await shellIn(app).run('node', '--eval', load);
    expect(alone.stderr).toMatch(new RegExp(`Error: ${tool}-eks needs packages .* npm install .*"${tool}@\\^0`));

    link(app, otherFolder, [other, 'constructs']);
    expect((await shellIn(app).run('node', '--eval', load)).stderr).toContain(`Error: ${remedy}`);
  });

  it('names the Node that it needs, as a library and as a command', async () => {
    const shell = shellIn(appOf(tool), 'too-old-node');
    const message = `${tool}-eks needs Node 26 or later, and this is Node 24.`;
    expect((await shell.run('node', '--eval', load)).stderr).toContain(`Error: ${message}`);
    const command = await shell.run('npx', '--offline', `${tool}-eks`, '--help');
    expect(command).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(`^${message}\\S+\n$`) });
  });
});

it.each(['start', 'test'])('npm %s names the Node that it needs', async (script) => {
  const { code, stderr } = await shellIn(CLONE, 'too-old-node').run('npm', script);
  expect(code).toBe(1);
  expect(stderr).toMatch(/^cdktf-eks needs Node 26 or later, and this is Node 24\.\S+\n$/);
});
