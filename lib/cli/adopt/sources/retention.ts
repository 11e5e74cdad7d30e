// How CloudFormation lets go: every resource of a stack is retained, and only then is the stack deleted.
import { libraries } from '../../../core/libraries';
import type { Draft, Step } from '../draft';
import type { Found } from '../inventory';
import type { ApiInventory } from './api';
import { flagsOf } from './aws/cli';
import type { Stack } from './aws/stacks';

/** From any other, a stack cannot be updated. */
const SETTLED = /^(CREATE|UPDATE|UPDATE_ROLLBACK|IMPORT|IMPORT_ROLLBACK)_COMPLETE$/;

// A script, since pasted commands go on after a failure, and the last of these would then delete the cluster.
// The handle is there because CloudFormation may not count a change of policies alone as an update.
const FUNCTIONS = `
status() {
  stacks describe-stacks --stack-name "$1" --query 'Stacks[0].StackStatus' --output text
}

unretained() {
  stacks get-template --stack-name "$1" --output text \\
    --query "length(values(TemplateBody.Resources)[?DeletionPolicy!='Retain'])"
}

# Changes no resource, and adds one that stands for nothing.
retain() {
  count=$(unretained "$1")
  if [ "$count" != 0 ]; then
    template=$(mktemp)
    stacks get-template --stack-name "$1" --query TemplateBody --output json | node -e '
      const template = JSON.parse(fs.readFileSync(0, "utf8"));
      template.Resources.LettingGo = { Type: "AWS::CloudFormation::WaitConditionHandle" };
      for (const resource of Object.values(template.Resources)) resource.DeletionPolicy = "Retain";
      console.log(JSON.stringify(template));' >"$template"
    stacks update-stack --stack-name "$1" --template-body "file://$template" \\
      --capabilities CAPABILITY_NAMED_IAM >/dev/null
    rm "$template"
    stacks wait stack-update-complete --stack-name "$1"
  fi
  echo "Retains every resource: $1"
}

check() {
  case $(status "$1") in
    DELETE_COMPLETE) return ;;
    *_COMPLETE) [ "$(unretained "$1")" = 0 ] && return ;;
  esac
  echo "Deleted nothing: $1 is busy, or does not retain every resource. Run: sh $0 retain" >&2
  exit 1
}

delete() {
  if [ "$(status "$1")" != DELETE_COMPLETE ]; then
    stacks update-termination-protection --stack-name "$1" --no-enable-termination-protection >/dev/null
    stacks delete-stack --stack-name "$1"
    stacks wait stack-delete-complete --stack-name "$1"
  fi
  echo "Deleted, with its resources running: $1"
}

case \${1-} in
  retain) each retain ;;
  delete) each check; each delete ;;
  *) echo "Usage: sh $0 retain|delete" >&2; exit 2 ;;
esac
`;

function scriptOf(stacks: readonly Stack[], flags: readonly string[]): string {
  const { join, quote } = libraries.shlex();
  return `#!/bin/sh
# Has eksctl's stacks let go of a cluster. Either step can be run again.
#   retain   sets DeletionPolicy to Retain on every resource
#   delete   deletes the stacks, but only if all of them retain everything
set -eu
export AWS_PAGER=''

stacks() {
  aws cloudformation "$@" ${join([...flags])}
}

# A stack comes before those whose exports it imports.
each() {
${stacks.map(({ id }) => `  "$1" ${quote(id)}`).join('\n')}
}
${FUNCTIONS}`;
}

/** The stacks, and those that import from them, which CloudFormation requires to go first. */
function inOrderOfDeletion(wanted: readonly Stack[], all: readonly Stack[]): Stack[] {
  const seen = new Set<Stack>();
  const withImporters = (stack: Stack): Stack[] => {
    if (seen.has(stack)) {
      return [];
    }
    seen.add(stack);
    return [...all.filter(({ importsFrom }) => importsFrom.includes(stack.name)).flatMap(withImporters), stack];
  };
  return wanted.flatMap(withImporters);
}

function isIn({ owner }: Found, { name }: Stack): boolean {
  return owner !== undefined && 'stack' in owner && owner.stack === name;
}

/** For a stack whose template has a source, which its next deployment would put back. */
function byHand(stack: Stack, imported: readonly Found[]): Step[] {
  const ids = new Set(imported.flatMap(({ owner }) => (owner && 'logicalId' in owner ? [owner.logicalId] : [])));
  const names = [...ids].join(', ');
  const retain = `In the source of the stack ${stack.name}, set DeletionPolicy to Retain on ${names}, and deploy it.`;
  const remove = `Take ${names} out of the source of the stack ${stack.name}, and deploy it again.`;
  const unlink = `Have the stack ${stack.name} import nothing from ${stack.importsFrom.join(', ')}, which will go.`;
  return ids.size === 0
    ? [{ moment: 'before', text: unlink, commands: [] }]
    : [
        { moment: 'before', text: retain, commands: [] },
        { moment: 'after', text: remove, commands: [] },
      ];
}

export function retainedByStacks(
  { stacks, resources, region, profile }: ApiInventory,
  draft: Draft,
  file: string,
): { script?: string; steps: Step[] } {
  const importedOf = (stack: Stack): Found[] => [...draft.imported].filter((each) => isIn(each, stack));
  const owners = stacks.filter((stack) => importedOf(stack).length > 0);
  const ending = inOrderOfDeletion(
    owners.filter(({ isEksctls }) => isEksctls),
    stacks,
  );
  const eksctls = ending.filter(({ isEksctls }) => isEksctls);
  const steps = [...new Set([...owners, ...ending])]
    .filter(({ isEksctls }) => !isEksctls)
    .flatMap((stack) => byHand(stack, importedOf(stack)));
  if (eksctls.length === 0) {
    return { steps };
  }

  for (const { name, status } of eksctls.filter((stack) => !SETTLED.test(stack.status))) {
    const text = `The stack ${name} is ${status}, and cannot be updated. Let it finish, or mend it, first.`;
    steps.push({ moment: 'before', text, commands: [] });
  }
  const unowned = resources.filter((each) => !draft.imported.has(each) && eksctls.some((stack) => isIn(each, stack)));
  const vpc = unowned.some(({ type }) => type === 'AWS::EC2::VPC') ? ', the VPC among them,' : '';
  steps.push(
    {
      moment: 'before',
      text:
        `Have the stacks ${eksctls.map(({ name }) => name).join(', ')} retain their resources. ` +
        'From now on, run no `eksctl delete` on this cluster: it also deletes what no stack holds.',
      commands: [['sh', file, 'retain']],
    },
    {
      moment: 'after',
      text:
        'Delete those stacks, which leaves their resources running.' +
        (unowned.length > 0 ? ` ${unowned.length} of them${vpc} will then have no owner.` : ''),
      commands: [['sh', file, 'delete']],
    },
  );
  return { script: scriptOf(eksctls, flagsOf({ region, profile })), steps };
}
