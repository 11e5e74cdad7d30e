#!/usr/bin/env node
// The entry of `npx cdktf-eks`. The library's own entry never loads this folder.
import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { packageFile } from '../core/package-files';
import { Refusal } from './refusal';

/** Apart from 1, which `review --fail-on` gives to a plan that it has read. */
const REFUSED = 2;

const { name, version } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as Record<string, string>;

const program = new Command(name)
  .description('Adopts running EKS clusters, and says what a Terraform plan does to them.')
  .version(version)
  .showHelpAfterError('Add --help for the usage.')
  .exitOverride(({ exitCode }) => process.exit(exitCode && REFUSED));

program.parseAsync().catch((error: unknown) => {
  console.error(error instanceof Refusal ? error.message : error);
  process.exitCode = REFUSED;
});
