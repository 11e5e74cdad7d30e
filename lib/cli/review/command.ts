import type { Command } from 'commander';
import { readJson } from '../input';
import { failureOf, harmsIn } from './fail-on';
import { HARMS } from './finding';
import { asMarkdown, asText } from './output';
import { reviewOf } from './review';

const FAILED = 1;

interface Options {
  readonly failOn?: string[];
  readonly markdown?: boolean;
}

const HELP = `
Example:
  terraform plan -out=plan
  terraform show -json plan | npx cdktf-eks review - --fail-on delete,replace

The exit code is 1 if --fail-on applies, 2 for input that cannot be used, and otherwise 0.`;

export function addReview(program: Command): void {
  program
    .command('review')
    .description('Say what a plan does to clusters, nodes and releases, worst first.')
    .argument('<file>', 'what `terraform show -json` prints for a plan, or - for standard input')
    .option(
      '--fail-on <harms>',
      `exit with 1 if the plan does any of these, or has failed: ${HARMS.join(',')}`,
      (list: string, earlier: string[] = []) => [...earlier, list],
    )
    .option('--markdown', 'print a comment for a pull request')
    .addHelpText('after', HELP)
    .action(async (file: string, { failOn = [], markdown }: Options) => {
      const forbidden = harmsIn(failOn);
      const review = reviewOf(await readJson(file));
      console.log(markdown ? asMarkdown(review) : asText(review));
      const failure = failureOf(review, forbidden);
      if (failure) {
        console.error(failure);
        process.exitCode = FAILED;
      }
    });
}
