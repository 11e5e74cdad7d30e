import { adoptCluster, adoptRemainder } from './cluster';
import { Draft, type Step } from './draft';
import type { Inventory } from './inventory';
import { adoptNodes } from './nodes';
import { programOf } from './program';
import { adoptReleases } from './releases';
import { reportOf } from './report';
import { lettingGo } from './sources/letting-go';

export interface Adoption {
  readonly program: string;
  /** Blocks for the old Terraform configuration, with which it forgets what it made. */
  readonly removed?: string;
  /** A shell script with which eksctl's stacks let go. */
  readonly script?: string;
  readonly report: string;
}

/** `files` are where `removed` and `script` will be saved, for the steps to name. */
export async function adopt(inventory: Inventory, files?: { terraform: string; script: string }): Promise<Adoption> {
  const draft = new Draft();
  const cluster = adoptCluster(inventory, draft);
  adoptNodes(inventory, draft, cluster);
  adoptReleases(inventory, draft, cluster);
  adoptRemainder(inventory, draft, cluster);
  const { terraform, script, steps } = lettingGo(inventory, draft, files);
  const own = [...steps, ...draft.steps];
  const inOrder = [
    ...own.filter(({ moment }) => moment === 'before'),
    ...firstApply(inventory.cluster.values.name as string),
    ...own.filter(({ moment }) => moment === 'after'),
  ];
  return {
    program: await programOf(inventory, draft),
    removed: terraform,
    script,
    report: reportOf(inventory, draft, inOrder),
  };
}

function firstApply(stack: string): Omit<Step, 'moment'>[] {
  const terraform = ['terraform', `-chdir=cdktf.out/stacks/${stack}`];
  return [
    {
      text: 'Give the stack a backend for its state, then plan. Read the plan: it should delete, replace and roll nothing.',
      commands: [
        ['npx', 'cdktf', 'synth'],
        [...terraform, 'init'],
        [...terraform, 'plan', '-out=tfplan'],
      ],
    },
    {
      text: 'Apply it, and then remove each `imports` from the program.',
      commands: [[...terraform, 'apply', 'tfplan']],
    },
  ];
}
