// Groups that leave the state and are not deleted. The script of lib/nodes/retirement.ts sees only that they have left
// the program, and empties them.
import { type Finding, Gravity, findingOf } from './finding';
import type { Change, Plan } from './plan';
import { at, textOf } from './values';
import { listed, quoted } from './wording';

const GROUPS = 'input.EKS_GROUPS';

/** A group as the last apply recorded it. */
interface Recorded {
  readonly name: string;
  /** Tells it from the groups of other kinds and clusters. */
  readonly key: string;
  /** Whether it is emptied in steps before it goes. */
  readonly isRetired: boolean;
}

/** None, for any resource but that script's. */
export function recordedGroups({ before }: Change): Recorded[] {
  return (textOf(at(before, GROUPS)).match(/\S+/g) ?? []).map((word) => {
    // Kind, stem, pace, seconds and name.
    const [kind, , pace, , name = ''] = word.split(':');
    const cluster = kind === 'managed' ? textOf(at(before, 'input.EKS_CLUSTER')) : '';
    return { name, key: `${cluster}/${name}`, isRetired: pace !== '0' };
  });
}

function keyOf({ type, before }: Change): string | undefined {
  if (type === 'aws_eks_node_group') {
    return `${textOf(at(before, 'cluster_name'))}/${textOf(at(before, 'node_group_name'))}`;
  }
  return type === 'aws_autoscaling_group' ? `/${textOf(at(before, 'name'))}` : undefined;
}

/** Terraform runs no script of a resource that has left the program. */
function runsScript({ action, reason }: Change): boolean {
  return action === 'replace' || (action === 'delete' && reason !== 'delete_because_no_resource_config');
}

export function strayFindings({ changes, vanished }: Plan): Finding[] {
  const accounted = new Set([...changes.filter(({ action }) => action !== 'forget'), ...vanished].map(keyOf));
  return changes.filter(runsScript).flatMap((record) => {
    const strays = recordedGroups(record).filter(({ key, isRetired }) => isRetired && !accounted.has(key));
    const names = strays.map(({ name }) => (record.isSensitive(GROUPS) ? 'a group' : `the group ${quoted(name)}`));
    const text = `empties ${listed(names)}, for having left the state, unless the apply has CDKTF_EKS_SKIP_AWS_CLI=1`;
    return strays.length > 0 ? findingOf(record, { gravity: Gravity.Loss, rolls: true, text }) : [];
  });
}
