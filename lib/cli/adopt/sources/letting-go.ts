// How the old owner lets go of what the program imports, without deleting anything.
import type { Draft, Step } from '../draft';
import type { Inventory } from '../inventory';
import { blockOf } from './addresses';

export interface LettingGo {
  /** Blocks for the old configuration. */
  readonly terraform?: string;
  readonly steps: Step[];
}

export function lettingGo(inventory: Inventory, draft: Draft): LettingGo {
  const blocks = new Set(
    inventory.resources.flatMap((found) =>
      draft.imported.has(found) && found.owner && 'address' in found.owner ? [blockOf(found.owner.address)] : [],
    ),
  );
  const removed = [...blocks].map(
    (from) => `removed {\n  from = ${from}\n\n  lifecycle {\n    destroy = false\n  }\n}\n`,
  );
  return { terraform: removed.join('\n') || undefined, steps: [] };
}
