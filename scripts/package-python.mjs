// Builds the Python package into dist/python from the compiled library. Arguments, such as --code-only, go to jsii-pacmak.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';

// Inside the checkout, so that jsii-pacmak finds the peers.
const stage = resolve('dist/python-stage');
const run = (command, ...args) =>
  execFileSync(command, args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }).trim();

/**
 * The assembly for the kernel, which passes on the props that Python may give as a `dict` without reading them.
 * Python turns a `dict` into a struct only where it is the whole prop. In a list or a union, the kernel would drop each
 * key that is not a field's camelCase name, and for a role or a queue it would refuse the `dict`. Our readers do neither.
 */
function passingDictsOn(assembly) {
  const isStruct = ({ fqn }) => assembly.types[fqn]?.datatype === true;
  const isPlainInterface = ({ fqn }) => {
    const type = assembly.types[fqn];
    return type?.kind === 'interface' && !type.datatype && !type.interfaces && !type.methods;
  };
  const partsOf = ({ union, collection }) => union?.types ?? (collection ? [collection.elementtype] : []);
  const takesDict = (type) => isPlainInterface(type) || partsOf(type).some((part) => isStruct(part) || takesDict(part));
  for (const { properties = [] } of Object.values(assembly.types).filter(isStruct)) {
    for (const property of properties.filter(({ type }) => takesDict(type))) {
      property.type = { primitive: 'any' };
    }
  }
  return assembly;
}

for (const folder of [stage, 'dist/python']) {
  rmSync(folder, { recursive: true, force: true });
}
mkdirSync(stage, { recursive: true });
const tarball = resolve(stage, run('npm', 'pack', '--silent', '--ignore-scripts', '--pack-destination', stage));
run('tar', '-xzf', tarball, '-C', stage);

// The tarball holds the kernel's assembly. Python's own types come from the compiler's.
const assemblyFile = resolve(stage, 'package/.jsii');
const compiled = JSON.parse(readFileSync(assemblyFile, 'utf8'));
writeFileSync(assemblyFile, JSON.stringify(passingDictsOn(structuredClone(compiled))));
run('tar', '-czf', tarball, '-C', stage, 'package');
writeFileSync(
  assemblyFile,
  JSON.stringify({ ...compiled, readme: { markdown: readFileSync('docs/python.md', 'utf8') } }),
);

process.env.KERNEL_TARBALL = tarball;
const options = ['--targets=python', '--outdir=dist', '--force-subdirectory', '--pack-command=echo "$KERNEL_TARBALL"'];
console.log(run('npx', 'jsii-pacmak', resolve(stage, 'package'), ...options, ...process.argv.slice(2)));
rmSync(stage, { recursive: true });
