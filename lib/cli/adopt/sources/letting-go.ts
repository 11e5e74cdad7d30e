// How the old owner lets go of what the program imports, without deleting anything.
import type { Draft, Step } from '../draft';
import type { Inventory } from '../inventory';
import { ApiInventory } from './api';
import { removedFromState } from './removed-blocks';
import { retainedByStacks } from './retention';
import { StateInventory } from './state';

export interface LettingGo {
  /** Blocks for the old configuration. */
  readonly terraform?: string;
  /** A shell script that ends eksctl's stacks. */
  readonly script?: string;
  readonly steps: Step[];
}

/** `files` are where the two texts will be saved, for the steps to name. */
export function lettingGo(
  inventory: Inventory,
  draft: Draft,
  files = { terraform: 'removed.tf', script: 'let-go.sh' },
): LettingGo {
  if (inventory instanceof StateInventory) {
    return removedFromState(inventory, draft, files.terraform);
  }
  return inventory instanceof ApiInventory ? retainedByStacks(inventory, draft, files.script) : { steps: [] };
}
