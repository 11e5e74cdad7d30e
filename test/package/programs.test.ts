// The same programs in an app of each tool.
import { buildSync } from 'esbuild';
import { globSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { appOf, type CdkTool, CLONE, compile, shellIn, TOOLS, writtenFor } from './built';

const EXAMPLES = globSync('*/main.ts', { cwd: join(CLONE, 'examples') }).map(dirname);
const PROGRAMS = [...EXAMPLES, 'everything'];

const OWN_HELM_PROVIDER = `
  import { HelmProvider } from '@cdktf/provider-helm/lib/provider';
  import type { TerraformStack } from 'cdktf';
  import { Cluster, type ClusterProps } from 'cdktf-eks';
  export const declare = (stack: TerraformStack, props: ClusterProps) =>
    new Cluster(stack, 'Cluster', { ...props, helmProvider: new HelmProvider(stack, 'Helm') });
`;

const compiled = {} as Record<CdkTool, string>;

async function synthesizeAll(tool: CdkTool): Promise<void> {
  const app = appOf(tool);
  const write = (file: string, program: string) => writeFileSync(join(app, file), writtenFor(tool, program));
  EXAMPLES.forEach((name) => write(`${name}.ts`, readFileSync(join(CLONE, 'examples', name, 'main.ts'), 'utf8')));
  write('own-helm-provider.ts', OWN_HELM_PROVIDER);
  compiled[tool] = await compile(app, 'own-helm-provider.ts', ...EXAMPLES.map((name) => `${name}.ts`));

  const entryPoints = [join(CLONE, 'test/package/everything.ts')];
  const bundle = buildSync({ entryPoints, bundle: true, platform: 'node', packages: 'external', write: false });
  write('everything.js', bundle.outputFiles[0].text);

  const calls = PROGRAMS.map((name) => `process.env.CDKTF_OUTDIR = '${name}.out'; require('./${name}');`);
  await shellIn(app).output('node', '--eval', [...calls, `require('./own-helm-provider');`].join('\n'));
}

/** Each file of a program's stacks, without the tool's version, its pin of AWS, the app's folder and the name in messages. */
function outputOf(tool: CdkTool, program: string): Record<string, unknown> {
  const cwd = join(appOf(tool), `${program}.out`, 'stacks');
  const neutral = (key: string, value: any) => {
    if (key === 'metadata' && value.stackName) return { ...value, version: undefined };
    if (key === 'required_providers') return { ...value, aws: undefined };
    if (key === 'error_message') return value.replaceAll('cdktn', 'cdktf');
    return key === 'path' ? value.replace(appOf(tool), '') : value;
  };
  const read = (file: string) => {
    const text = readFileSync(join(cwd, file), 'utf8');
    return file.endsWith('cdk.tf.json') ? JSON.parse(text, neutral) : text;
  };
  const files = globSync('**', { cwd }).filter((file) => statSync(join(cwd, file)).isFile());
  return Object.fromEntries(files.map((file) => [file, read(file)]));
}

beforeAll(() => Promise.all(TOOLS.map(synthesizeAll)));

it.each(TOOLS)("every example type-checks with %s-eks, which reads no provider's whole index", (tool) => {
  expect(compiled[tool]).toContain(`${tool}-eks/out/index.d.ts`);
  expect(compiled[tool]).not.toMatch(/provider-(aws|helm)\/lib\/index\.d\.ts/);
});

it.each(PROGRAMS)('both packages give the same resources and assets for %s', (program) => {
  const expected = outputOf('cdktf', program);
  expect(JSON.stringify(expected)).toMatch(/"aws_eks_\w+":/);
  expect(outputOf('cdktn', program)).toEqual(expected);
});
