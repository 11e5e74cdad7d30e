// What a plan does, resource by resource.
import { type Effect, worstOf } from '../../edits/effects';
import { clusterFindings, isUpgrade } from './clusters';
import { type Finding, type Harm, HARMS } from './finding';
import { groupFindings } from './groups';
import { objectChanges } from './objects';
import { Owners } from './owners';
import { type Change, type Plan, planOf } from './plan';
import { poolFindings } from './pools';
import { objectFindings, plainFinding } from './resources';
import { strayFindings } from './strays';
import { Surroundings } from './surroundings';

export interface Review {
  readonly plan: Plan;
  readonly owners: Owners;
  /** Without our records, but with the resources that stay as they are. */
  readonly changes: Change[];
  /** At least one for each of those that does not. */
  readonly findings: Finding[];
}

/** Takes the output of `terraform show -json` for a plan. */
export function reviewOf(json: unknown): Review {
  const plan = planOf(json);
  const owners = new Owners(plan);
  const surroundings = new Surroundings(plan.changes, owners);
  const isOurs = (change: Change): boolean => owners.pathOf(change) !== undefined;
  const changes = plan.changes.filter((change) => !owners.isRecord(change));
  const objects = changes.flatMap(objectChanges);
  const particular = [
    ...changes.flatMap((change) => clusterFindings(change, isOurs(change))),
    ...groupFindings(changes, surroundings),
    ...poolFindings(objects, surroundings, changes.some(isUpgrade)),
    ...strayFindings(plan),
    ...objectFindings(objects, owners),
  ];
  const told = new Set(particular.map(({ change }) => change));
  const rest = changes.filter((change) => change.action !== 'keep' && !told.has(change));
  const findings = [...particular, ...rest.map((change) => plainFinding(change, isOurs(change)))];
  return { plan, owners, changes, findings };
}

/** The worst that some findings do, in the words of the edit table. */
export function effectOf(findings: Finding[]): Effect {
  return worstOf(findings.map(({ effect }) => effect));
}

export function harmsOf({ findings, owners }: Review): Harm[] {
  const does = ({ change, rolls, deletes }: Finding, harm: Harm): boolean | undefined =>
    (change.action === harm && !owners.isRecord(change)) ||
    (harm === 'roll' && rolls) ||
    (harm === 'delete' && deletes);
  return HARMS.filter((harm) => findings.some((finding) => does(finding, harm)));
}
