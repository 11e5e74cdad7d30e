// Usage: npm run bench -- [--write] [SECTION...]. The method is in docs/benchmarks.md.
import { execFileSync } from 'node:child_process';
import { availableParallelism, cpus, totalmem, type } from 'node:os';
import { parseArgs } from 'node:util';
import { NODE } from './measure';
import { writeSection } from './report';
import { command } from './sections/command';
import { growth } from './sections/growth';
import { plan } from './sections/plan';
import { synth } from './sections/synth';
import { cli, importCost, typeCheck } from './sections/tools';

const SECTIONS: Record<string, () => string | Promise<string>> = {
  synth,
  growth,
  import: importCost,
  cli,
  command,
  tsc: typeCheck,
  plan,
};

function machine(): string {
  const node = execFileSync(NODE, ['--version'], { encoding: 'utf8' }).trim();
  const hardware = `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `Measured on ${new Date().toISOString().slice(0, 10)}: ${hardware}, ${type()}, Node ${node}.`;
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({ options: { write: { type: 'boolean' } }, allowPositionals: true });
  const known = Object.keys(SECTIONS);
  const unknown = positionals.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`There is no section "${unknown}". Choose from ${known.join(', ')}.`);

  for (const name of positionals.length > 0 ? positionals : known) {
    console.log(`\n## ${name}\n`);
    const text = `${await SECTIONS[name]()}\n\n${machine()}`;
    console.log(text);
    if (values.write) writeSection(name, text);
  }
}

main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
