// How a Terraform configuration lets go: `removed` blocks, or `state rm` where they cannot name an instance.
import type { Draft, Step } from '../draft';
import { blockOf, modulesOf } from './addresses';
import type { Managed, StateInventory } from './state';

/**
 * What modules for clusters, their nodes and their roles are made of. Those come from a registry, so nobody can take
 * one resource out of them. A module that holds anything else, as a VPC or a database, is the user's own to edit.
 */
const OF_CLUSTER_MODULES = new RegExp(
  '^(aws_(eks|iam|kms|sqs|cloudwatch|autoscaling|rolesanywhere|launch|security_group|vpc_security_group)(_|$)' +
    '|(aws_ec2_tag|aws_placement_group|helm_release|null_resource|terraform_data|time_sleep)$|kubernetes_config_map)',
);

const INSIDE_A_MODULE =
  " If one is in a module that you cannot edit, turn it off by that module's inputs, " +
  'and give its address to `terraform state rm` in place of its `removed` block.';

const MOST_NAMED = 12;

function some(names: Iterable<string>): string {
  const all = [...new Set(names)];
  const more = all.length - MOST_NAMED;
  return all.slice(0, MOST_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** The modules that go whole: they declare something that is imported, and hold nothing that must keep its owner. */
function wholeModules({ wholeState, resources }: StateInventory, draft: Draft): Set<string> {
  const modulesWith = (test: (resource: Managed) => boolean): Set<string> =>
    new Set(wholeState.filter(test).flatMap(({ label }) => modulesOf(label)));
  const ours = new Set(resources);
  const declaring = new Set([...draft.imported].flatMap(({ label }) => modulesOf(label).slice(-1)));
  const mixed = modulesWith((each) => !ours.has(each) || !OF_CLUSTER_MODULES.test(each.type));
  // Such as one module for all the roles of an account.
  const ofOtherRoles = modulesWith((each) => each.type === 'aws_iam_role' && !draft.imported.has(each)).difference(
    modulesWith(({ type }) => type.startsWith('aws_eks_')),
  );
  return declaring.difference(mixed).difference(ofOtherRoles);
}

function removedBlock(from: string): string {
  return `removed {\n  from = ${from}\n\n  lifecycle {\n    destroy = false\n  }\n}\n`;
}

export function removedFromState(
  inventory: StateInventory,
  draft: Draft,
  file: string,
): { terraform?: string; steps: Step[] } {
  const { wholeState, unplaced } = inventory;
  const modules = wholeModules(inventory, draft);
  const moduleOf = ({ label }: Managed): string | undefined => modulesOf(label).find((each) => modules.has(each));
  const { going = [], staying = [] } = Object.groupBy(wholeState, (each) =>
    draft.imported.has(each) || moduleOf(each) ? 'going' : 'staying',
  );

  // A `removed` block takes no key, so it would also forget the instances that stay.
  const stayingBlocks = new Set(staying.flatMap(({ label }) => [...modulesOf(label), label].map(blockOf)));
  const units = new Set(going.map((each) => moduleOf(each) ?? each.label));
  const { whole = [], partial = [] } = Object.groupBy(units, (unit) =>
    stayingBlocks.has(blockOf(unit)) ? 'partial' : 'whole',
  );
  const blocks = [...new Set(whole.map(blockOf))];

  const goingBlocks = new Set(going.map(({ label }) => blockOf(label)));
  const dependents = staying
    .filter(({ label, dependsOn }) => !goingBlocks.has(blockOf(label)) && dependsOn.some((on) => goingBlocks.has(on)))
    .map(({ label }) => blockOf(modulesOf(label).at(-1) ?? label));
  const unowned = going.length - draft.imported.size;

  const steps: Step[] = [];
  const step = (moment: Step['moment'], text: string, ...commands: string[][]): void => {
    steps.push({ moment, text, commands });
  };
  step('before', 'Stop applying the old configuration, also in CI, until it has let go. Each would undo the other.');
  step(
    'before',
    'The program copies the old state, and would undo what has changed since. If this shows any change, apply it and adopt again.',
    ['terraform', 'plan', '-refresh-only'],
  );
  if (unplaced.length > 0) {
    const names = some(unplaced.map(({ label }) => label));
    step('before', `The state does not tell which cluster holds ${names}. They stay in the old configuration.`);
  }
  step('after', 'Save the old state, to go back to: `terraform state pull > before.tfstate`. Keep that out of git.');
  if (blocks.length > 0) {
    step(
      'after',
      `In the old configuration, delete ${some(blocks)}, and add ${file}, which lists them all. ` +
        'It needs Terraform 1.7 or OpenTofu 1.10. Keep every other block: the cluster may still use what it declares.' +
        (blocks.some((block) => modulesOf(block).length > 0) ? INSIDE_A_MODULE : ''),
    );
  }
  if (partial.length > 0) {
    step(
      'after',
      'These share their blocks with instances that stay, and a `removed` block cannot name one instance. ' +
        'Take them out of the old state, and then out of the `for_each` or `count` that declares them.',
      ['terraform', 'state', 'rm', ...partial],
    );
  }
  step(
    'after',
    'Where the old configuration refers to what has gone, use a data source such as aws_eks_cluster, or the value. ' +
      'Look at outputs, at the providers of Helm and Kubernetes' +
      (dependents.length > 0 ? `, and at ${some(dependents)}.` : ', and at other states that read this one.'),
  );
  step(
    'after',
    'Apply the old configuration only if its plan destroys nothing.' +
      (unowned > 0
        ? ` A module goes whole, so ${unowned} of the resources that are left running will then have no owner.`
        : ''),
    ['terraform', 'apply'],
  );
  const heading = '# For the old configuration, in place of the blocks that these name. Nothing is destroyed.\n';
  return { terraform: blocks.length > 0 ? [heading, ...blocks.map(removedBlock)].join('\n') : undefined, steps };
}
