import { lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Command } from 'commander';
import { readJson } from '../input';
import { Refusal } from '../refusal';
import type { Inventory } from './inventory';
import { inventoryOfApi } from './sources/api';
import { inventoryOfState } from './sources/state';

interface Options {
  readonly state?: string;
  readonly cluster?: string;
  readonly region?: string;
  readonly profile?: string;
  readonly out: string;
  readonly force?: boolean;
}

const TYPESCRIPT = /\.[cm]?ts$/;

export function addAdopt(program: Command): void {
  program
    .command('adopt')
    .summary('write a program that takes over a running cluster')
    .description('Writes a program that takes over a running cluster. It changes nothing in AWS or in any state.')
    .option('--state <file>', 'the output of `terraform show -json`, or - for standard input')
    .option('--cluster <name>', 'the cluster to read with the AWS CLI; beside --state, the one to take of several')
    .option('--region <region>', "that cluster's region (default: the AWS CLI's)")
    .option('--profile <profile>', "the AWS CLI's profile")
    .requiredOption('--out <file>', 'the TypeScript program to write; the steps to take are saved beside it')
    .option('--force', 'overwrite files that exist')
    .action(run);
}

async function run(options: Options): Promise<void> {
  const { out, force } = options;
  if (!TYPESCRIPT.test(out)) {
    throw new Refusal(`--out (${out}) must name a TypeScript file, such as main.ts.`);
  }
  const [steps, terraform, script] = ['.steps.txt', '.removed.tf', '.let-go.sh'].map((ending) =>
    out.replace(TYPESCRIPT, ending),
  );
  const taken = [out, steps, terraform, script].filter((path) => lstatSync(path, { throwIfNoEntry: false }));
  if (taken.length > 0 && !force) {
    throw new Refusal(`This would overwrite ${taken.join(' and ')}. Choose another --out, or add --force.`);
  }
  const inventory = await inventoryFor(options);
  // It loads cdktf and the constructs, which no other command should wait for.
  const { adopt } = await import('./adopt');
  const { program, report, ...lettingGo } = await adopt(inventory, { terraform, script });
  const texts = { [out]: program, [steps]: report, [terraform]: lettingGo.removed, [script]: lettingGo.script };
  const files = Object.entries(texts).filter((file): file is [string, string] => file[1] !== undefined);
  for (const [path, text] of files) {
    try {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text, { flag: force ? 'w' : 'wx' });
    } catch (error) {
      throw new Refusal(`${path} cannot be written: ${(error as Error).message}. Choose another --out.`);
    }
  }
  console.log(`${report}\nWrote ${files.map(([path]) => path).join(', ')}.`);
}

async function inventoryFor({ state, cluster, region, profile }: Options): Promise<Inventory> {
  if (state !== undefined) {
    if (region !== undefined || profile !== undefined) {
      throw new Refusal(
        '--region and --profile have no effect with --state, which says where its cluster is. Remove them.',
      );
    }
    return inventoryOfState(await readJson(state), cluster);
  }
  if (cluster === undefined) {
    throw new Refusal('Pass --state FILE for a cluster that Terraform made, or --cluster NAME for any other.');
  }
  return inventoryOfApi({ name: cluster, region, profile });
}
