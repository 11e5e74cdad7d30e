// What a plan does to releases, add-ons and all else.
import { type Signs, because, becauseAsked, changedProps, changedSettings, likeliest } from './causes';
import { type Finding, Gravity, findingOf } from './finding';
import { type ObjectChange, isKept, titleOf as titleOfObject } from './objects';
import type { Change } from './plan';
import { isPool } from './pools';
import { titleOf } from './titles';
import { at, textOf } from './values';
import { listed, quoted, sentence } from './wording';

const VERSIONS = new Map([
  ['helm_release', 'version'],
  ['aws_eks_addon', 'addon_version'],
]);

/** A name that is not stated follows the others. */
const FARGATE_PROFILE: Signs[] = [
  { selectors: 'selector', subnetIds: 'subnet_ids', role: 'pod_execution_role_arn' },
  { name: 'fargate_profile_name' },
];

/** Objects that a release loses while it stays. */
export function objectFindings(objects: ObjectChange[]): Finding[] {
  const gone = objects.filter(
    (each) => each.change.action === 'update' && !each.after && !isKept(each) && !isPool(each),
  );
  return [...Map.groupBy(gone, ({ change }) => change)].map(([change, all]) => {
    const text = `deletes ${listed(all.map((each) => titleOfObject(each)))}`;
    return findingOf(change, { gravity: Gravity.Loss, deletes: true, text });
  });
}

/** For a change of which nothing more particular is known. Whether a stranger's resource holds data, we cannot tell. */
export function plainFinding(change: Change, isOurs: boolean): Finding {
  const title = titleOf(change);
  if (change.action === 'update') {
    return findingOf(change, { text: title && newVersion(change, title) });
  }
  if (change.action !== 'delete' && change.action !== 'replace') {
    return findingOf(change);
  }
  const ending = endingOf(change);
  const order = change.isNewFirst ? 'the new one first' : 'the old one first';
  const isNewProfile = isOurs && change.type === 'aws_eks_fargate_profile' && change.forcing.length > 0;
  const causes = likeliest(
    ...(isNewProfile ? FARGATE_PROFILE : []).map((signs) => changedProps('FargateProfile', signs, change)),
    changedSettings(change, (key) => change.forcing.includes(key)),
  );
  const why = becauseAsked(change) ?? because(causes);
  const text = sentence(`${change.action}s ${title}`, ending, change.action === 'replace' && order, why);
  const isTold = title !== undefined && (change.action === 'replace' || ending !== undefined);
  return findingOf(change, {
    gravity: title || !isOurs ? Gravity.Loss : Gravity.SmallLoss,
    causes,
    rolls: ending !== undefined,
    text: isTold ? text : undefined,
  });
}

function newVersion(change: Change, title: string): string | undefined {
  const attribute = VERSIONS.get(change.type);
  const [was, now] = (['before', 'after'] as const).map((side) => attribute && change.shown(side, attribute));
  return was && now && was !== now ? `updates ${title} from ${quoted(was)} to ${quoted(now)}` : undefined;
}

/** How nodes go with a resource that is neither a group nor a pool. */
function endingOf({ type, before }: Change): string | undefined {
  if (type === 'aws_eks_fargate_profile') {
    return 'which ends its pods and their nodes';
  }
  const isDefinitions = type === 'helm_release' && /karpenter-crd$/.test(textOf(at(before, 'name')));
  return isDefinitions ? "which deletes all of Karpenter's pools" : undefined;
}
