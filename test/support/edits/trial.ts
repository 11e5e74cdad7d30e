// Holds real plans, as `cdktf-eks review` reads them, to the edit table, with many edits in each.
import type { TerraformStack } from 'cdktf';
import type { Finding } from '../../../lib/cli/review/finding';
import { type Review, effectOf } from '../../../lib/cli/review/review';
import type { Effect } from '../../../lib/edits/effects';
import { rowsOf } from '../../../lib/edits/table';
import type { Sandbox } from '../sandbox';
import { newStack } from '../stack';
import { reviewOfLastPlan } from './effect';
import { type Given, type Subject, createRoles, givenTo, layersOf } from './subject';

/** An edit of one prop of the construct with this id. */
interface Trial {
  readonly id: string;
  readonly construct: string;
  readonly prop: string;
  readonly effect: Effect;
}

export interface Setting {
  readonly subjects: Record<string, Subject>;
  /** Whether each prop gets a construct of its own, so that one plan has them all. Otherwise there is one of each. */
  readonly isOneForEachProp?: boolean;
  /** Whether all of a plan's changes count as the construct's, and not only those of its own resources. */
  readonly countsAll?: boolean;
  /** Declares what the subjects stand on. */
  below?(stack: TerraformStack): Partial<Given>;
  /** Declares what stands on the only subject. */
  above?(stack: TerraformStack, subject: any): void;
}

const initials = (construct: string) => construct.replace(/[^A-Z]/g, '');

function trialsOf({ subjects, isOneForEachProp }: Setting): Trial[] {
  return Object.entries(subjects).flatMap(([construct, { samples }]) =>
    Object.keys(samples)
      .filter((prop) => samples[prop] !== null)
      .map((prop) => ({
        id: isOneForEachProp ? `${initials(construct)}${construct.length}x${prop}` : construct.replace('.', ''),
        construct,
        prop,
        effect: rowsOf(construct).get(prop)![1],
      })),
  );
}

/** The program with these edits made. The names of the roles that it is given are added to `roles`. */
function stackWith(setting: Setting, edits: Trial[], roles = new Set<string>()): TerraformStack {
  const stack = newStack();
  const below = setting.below?.(stack);
  const trials = trialsOf(setting);
  for (const id of new Set(trials.map((trial) => trial.id))) {
    const own = trials.filter((trial) => trial.id === id);
    const subject = setting.subjects[own[0].construct];
    const given = givenTo(stack, id, roles, below);
    const layers = own.map(({ prop }) => {
      const [before, after] = layersOf(subject.samples[prop]!, given);
      return edits.some((edit) => edit.id === id && edit.prop === prop) ? after : before;
    });
    const construct = subject.declare(stack, id, Object.assign(subject.props(given), ...layers));
    setting.above?.(stack, construct);
  }
  return stack;
}

/** Edits of one construct that cannot be in one program, or of which one would hide the other. */
const APART = [
  ['publicAccess', 'publicAccessCidrs', 'privateAccess'],
  ['privateAccess', 'privateAccessCidrs'],
  ['interruptionHandling', 'interruptionQueue'],
  ['natGateways', 'externalEgress', 'publicSubnets'],
  ['publicSubnets', 'assignPublicIps'],
  ['publicSubnets', 'publicSubnetTags'],
  ['autoMode', 'autoMode.storageKmsKeyArn'],
  ['version', 'chart'],
  ['version', 'crdChart'],
];

/** A plan has one edit of a construct, or several whose rows say that they are mild. Refusals are kept apart. */
function plansOf(trials: Trial[]): Trial[][] {
  const goTogether = (a: Trial, b: Trial) =>
    (a.effect === 'refused') === (b.effect === 'refused') &&
    (a.id !== b.id ||
      (a.effect === b.effect &&
        ['nothing', 'in place'].includes(a.effect) &&
        !APART.some((props) => props.includes(a.prop) && props.includes(b.prop))));
  const plans: Trial[][] = [];
  for (const trial of trials) {
    const plan = plans.find((each) => each.every((other) => goTogether(trial, other)));
    if (plan) plan.push(trial);
    else plans.push([trial]);
  }
  return plans;
}

function outcomeOf({ id, prop }: Trial, result: Review | Error, countsAll = false): string {
  if (result instanceof Error) {
    const isAbout = (line: string) => (countsAll || new RegExp(`\\b${id}\\b`).test(line)) && line.includes(prop);
    return result.message.split('\n').some(isAbout) ? 'refused' : result.message.slice(0, 400);
  }
  // Access entries and the entries of nodes' roles are kept under the cluster, by their principal.
  const isOwn = ({ change }: Finding) =>
    change.address.includes(`.${id}_`) || new RegExp(`role-${id}(-?[ab])?-`, 'i').test(change.address);
  const findings = countsAll ? result.findings : result.findings.filter(isOwn);
  const effect = effectOf(findings);
  const rolling = findings.filter((each) => each.rolls && each.effect !== 'in place');
  if (countsAll || rolling.length === 0) return effect;
  if (rolling.some(({ change }) => result.owners.pathOf(change) !== `prod/${id}`)) return 'review misses its path';
  const causes = rolling.flatMap(({ causes = [] }) => causes);
  // Raw fields are named as the object spells them.
  const isNamed = causes.some(({ props }) => props.includes(prop) || (props.length === 0 && /spec$/i.test(prop)));
  return isNamed ? effect : `review blames ${causes.map(({ text }) => text)}`;
}

/** Applies the subjects, plans every sample's edit, and expects what the table says of it. */
export async function expectTableToHold(sandbox: Sandbox, setting: Setting): Promise<void> {
  const trials = trialsOf(setting);
  const roles = new Set<string>();
  const first = stackWith(setting, [], roles);
  await createRoles(sandbox, roles);
  await sandbox.apply(first);
  sandbox.aws.catalog.publishImages();
  const wrong: string[] = [];
  const plans = plansOf(trials);
  for (const edits of plans) {
    const result = await sandbox.plan(stackWith(setting, edits)).then(
      () => reviewOfLastPlan(sandbox),
      (error) => error,
    );
    const missed = edits.filter((edit) => outcomeOf(edit, result, setting.countsAll) !== edit.effect);
    // Terraform does not plan what waits for a refused resource, so those edits get a plan without it.
    if (result instanceof Error && missed.length > 0 && missed.length < edits.length) plans.push(missed);
    else
      wrong.push(
        ...missed.map(
          (edit) =>
            `${edit.construct} ${edit.prop}: not "${edit.effect}", but: ${outcomeOf(edit, result, setting.countsAll)}`,
        ),
      );
  }
  expect(wrong).toEqual([]);
}
