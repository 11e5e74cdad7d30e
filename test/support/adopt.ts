import type { TerraformStack } from 'cdktf';
import type { Draft } from '../../lib/cli/adopt/draft';
import type { Inventory } from '../../lib/cli/adopt/inventory';
import { programOf } from '../../lib/cli/adopt/program';
import { stacksOf } from './examples';

/** The stack of a written program. Without `imports`, it is the program that users keep after the first apply. */
export function stackOfProgram(program: string, { imports = true } = {}): TerraformStack {
  const kept = program.replace(/^ {2}imports: \{(.*\},?$|$[^]*?^ {2}\},$)/gm, '').replace(/, imports: \{.*? \}/g, '');
  return stacksOf(imports ? program : kept, __dirname)[0];
}

/** The same for a draft. */
export async function stackOfDraft(inventory: Inventory, draft: Draft, options = {}): Promise<TerraformStack> {
  return stackOfProgram(await programOf(inventory, draft), options);
}
