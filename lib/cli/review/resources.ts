// What a plan does to releases, add-ons and all else.
import { type Signs, because, becauseAsked, changedProps, changedSettings, likeliest } from './causes';
import { type Finding, Gravity, findingOf } from './finding';
import { type ObjectChange, isKept, objectChanges, titleOf as titleOfObject } from './objects';
import type { Owners } from './owners';
import type { Change } from './plan';
import { isPool } from './pools';
import { titleOf } from './titles';
import { UNKNOWN, at, keysOf, textOf } from './values';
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

const LOSES_POOLS = "which deletes all of Karpenter's pools";

/** Objects that a release loses while it stays. */
export function objectFindings(objects: ObjectChange[], owners: Owners): Finding[] {
  const mortal = objects.filter((each) => each.change.action === 'update' && !isKept(each));
  return [...Map.groupBy(mortal, ({ change }) => change)].flatMap(([change, all]) => {
    const loss = { gravity: Gravity.Loss, deletes: true };
    // One unknown value hides all of a release's objects.
    if (all[0].after === UNKNOWN && owners.losesObjects(change)) {
      return findingOf(change, { ...loss, text: 'may delete the objects that have left the program' });
    }
    const gone = all.filter((each) => !each.after && !isPool(each));
    const rolls = gone.some(definesPools);
    const text = sentence(`deletes ${listed(gone.map((each) => titleOfObject(each)))}`, rolls && LOSES_POOLS);
    return gone.length > 0 ? findingOf(change, { ...loss, rolls, text }) : [];
  });
}

function definesPools({ name }: ObjectChange): boolean {
  return /^node(pool|claim)s\.karpenter\.sh$/.test(name);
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
function endingOf(change: Change): string | undefined {
  const { type, before } = change;
  if (type === 'aws_eks_fargate_profile') {
    return 'which ends its pods and their nodes';
  }
  if (type === 'aws_instance') {
    const isNode = keysOf(at(before, 'tags_all')).some((key) => key.startsWith('kubernetes.io/cluster/'));
    return isNode ? 'which is a node' : undefined;
  }
  const isCrdChart =
    type === 'helm_release' && ['name', 'chart'].some((key) => /karpenter-crd\b/.test(textOf(at(before, key))));
  return isCrdChart || objectChanges(change).some((each) => definesPools(each) && !isKept(each))
    ? LOSES_POOLS
    : undefined;
}
