import { load } from 'js-yaml';
import { isDeepStrictEqual } from 'node:util';
import { EFFECTS, type Effect } from '../../../lib/edits/effects';
import type { Change } from '../sandbox';

/** The arguments whose change has EKS or Auto Scaling replace a group's nodes. */
const ROLLING: Record<string, string[]> = {
  aws_eks_node_group: ['launch_template', 'version', 'release_version'],
  aws_autoscaling_group: ['launch_template', 'mixed_instances_policy'],
};

/** What Karpenter compares its nodes with. */
function machinesIn(values?: string[] | null): unknown[] {
  const objects = (values ?? []).flatMap((document) => (load(document) as any)?.objects ?? []);
  return objects.flatMap(
    ({ kind, spec }) => ({ NodePool: [spec?.template], EC2NodeClass: [spec], NodeClass: [spec] })[kind as string] ?? [],
  );
}

function effectOfOne({ type, actions, before, after }: Change): Effect {
  if (type === 'terraform_data') return 'nothing';
  if (actions.length > 1) return actions[0] === 'create' ? 'new before old' : 'old before new';
  if (actions[0] !== 'update') return 'in place';
  const drifts = type === 'helm_release' && !isDeepStrictEqual(machinesIn(before.values), machinesIn(after.values));
  return drifts || ROLLING[type]?.some((name) => name in before) ? 'rolls nodes' : 'in place';
}

/** The worst that a plan's changes do. */
export function effectOf(changes: Change[]): Effect {
  const effects = changes.map(effectOfOne);
  return (Object.keys(EFFECTS) as Effect[]).findLast((effect) => effects.includes(effect)) ?? 'nothing';
}
