#!/usr/bin/env node
// The entry of `npx cdktf-eks`. The library's own entry never loads this folder.
import './check-environment';
import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { packageFile } from '../core/package-files';
import { addAdopt } from './adopt/command';
import { REFUSED, Refusal } from './refusal';
import { addReview } from './review/command';

const { name, version } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as Record<string, string>;

const program = new Command(name)
  .description('Adopts running EKS clusters, and says what a Terraform plan does to them.')
  .version(version)
  .showHelpAfterError('Add --help for the usage.')
  .exitOverride(({ exitCode }) => process.exit(exitCode && REFUSED));

addAdopt(program);
addReview(program);

program.parseAsync().catch((error: unknown) => {
  console.error(error instanceof Refusal ? error.message : error);
  process.exitCode = REFUSED;
});
