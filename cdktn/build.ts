// Builds cdktn-eks into dist/: lib/ with the tools' names swapped, compiled against CDK Terrain's own types.
import { execSync } from 'node:child_process';
import { cpSync, globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { packages } from '../package-lock.json';
import { scripts } from '../package.json';
import { generateHelmBinding } from './helm-binding';
import { MANIFEST } from './manifest';
import { HELM_FOLDER, renamed } from './rename';

const ROOT = join(__dirname, '..');
/** Below this folder, so that it finds cdktn's packages. */
const STAGE = join(__dirname, 'out');

function run(command: string): void {
  const PATH = [join(ROOT, 'node_modules/.bin'), process.env.PATH].join(delimiter);
  execSync(command, { cwd: STAGE, env: { ...process.env, PATH }, stdio: 'inherit' });
}

function copySources(): void {
  const bundled = Object.entries(packages)
    .filter(([path, entry]) => 'inBundle' in entry && !path.includes('/node_modules/'))
    .map(([path]) => path);
  for (const path of ['lib', 'charts', 'tsconfig.json', 'CHANGELOG.md', 'LICENSE', ...bundled]) {
    cpSync(join(ROOT, path), join(STAGE, path), { recursive: true });
  }
  cpSync(join(__dirname, 'README.md'), join(STAGE, 'README.md'));
  writeFileSync(join(STAGE, 'package.json'), `${JSON.stringify(MANIFEST, null, 2)}\n`);

  // Scripts and charts stay as they are: their bytes are in users' state.
  for (const file of globSync(join(STAGE, 'lib/**/*.ts'))) {
    writeFileSync(file, renamed(readFileSync(file, 'utf8')));
  }
}

async function build(): Promise<void> {
  copySources();

  await generateHelmBinding(join(STAGE, HELM_FOLDER));
  const binding = globSync(`${HELM_FOLDER}/*/index.ts`, { cwd: STAGE });
  // Fields are assigned, not defined, as in every binding that jsii compiles.
  const options = '--declaration --skipLibCheck --module node20 --target es2022 --useDefineForClassFields false';
  run(`tsc --ignoreConfig ${options} ${binding.join(' ')}`);
  binding.forEach((file) => rmSync(join(STAGE, file)));

  run(`tsc --emitDeclarationOnly --typeRoots "${join(ROOT, 'node_modules/@types')}"`);
  run(scripts.bundle);
  mkdirSync(join(ROOT, 'dist'), { recursive: true });
  run(`npm pack --loglevel=warn --pack-destination "${join(ROOT, 'dist')}"`);
}

const clean = () => rmSync(STAGE, { recursive: true, force: true });
clean();
void build().finally(clean);
