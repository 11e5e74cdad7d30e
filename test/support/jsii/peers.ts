// The library's peers, packed as their Python packages hold them.
import { execFileSync } from 'node:child_process';
import { globSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const ROOT = join(__dirname, '../../..');
const AWS = '@cdktf/provider-aws';

export interface JsiiPackage {
  readonly assembly: { name: string; version: string; types: Record<string, any> };
  readonly tarball: string;
}

const installed = (name: string) => join(ROOT, 'node_modules', name);
export const assemblyIn = (folder: string) => JSON.parse(readFileSync(join(folder, '.jsii'), 'utf8'));

/** The AWS provider with only the modules that the project imports. All of it is 400 MB to pack and load. */
function usedPartOfAws(folder: string): string {
  const imports = globSync('{lib,examples,test}/**/*.ts', { cwd: ROOT }).flatMap(
    (file) => readFileSync(join(ROOT, file), 'utf8').match(/(?<=from '@cdktf\/provider-aws\/lib\/)[\w-]+(?=')/g) ?? [],
  );
  const modules = new Map(imports.map((path) => [submoduleOf(path), path]));
  const used = (entries: object) =>
    Object.fromEntries(Object.entries(entries).filter(([fqn]) => modules.has(fqn.split('.')[1])));
  const assembly = assemblyIn(installed(AWS));
  mkdirSync(join(folder, 'lib'), { recursive: true });
  writeFileSync(
    join(folder, '.jsii'),
    JSON.stringify({ ...assembly, types: used(assembly.types), submodules: used(assembly.submodules) }),
  );
  const lines = [...modules].map(([name, path]) => `exports.${name} = require('./${path}');`);
  writeFileSync(join(folder, 'lib/index.js'), lines.join('\n'));
  for (const path of ['package.json', ...[...modules.values()].map((each) => `lib/${each}`)]) {
    symlinkSync(join(installed(AWS), path), join(folder, path));
  }
  return folder;
}

/** `iam-role` is jsii's submodule `iamRole`. */
export function submoduleOf(path: string): string {
  return path.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
}

/** In the order of loading. */
export function packPeers(folder: string): JsiiPackage[] {
  const sources = ['constructs', 'cdktf', '@cdktf/provider-helm'].map(installed);
  return [...sources, usedPartOfAws(join(folder, 'aws'))].map((source, index) => {
    const tarball = join(folder, `${index}.tar`);
    execFileSync('tar', ['--dereference', '--hard-dereference', '-cf', tarball, '-C', source, '.']);
    return { assembly: assemblyIn(source), tarball };
  });
}
