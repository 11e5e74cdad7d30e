// The autoscaler pictures a group by one of its nodes. Unless it knows a taint to be a start-up one, a node that still
// has it makes the group look useless to pending pods. Source: cluster-autoscaler's FAQ, "Startup taints".
import type { ClusterState } from '../../context/state';
import { show } from '../../core/checks';
import { type DataMap, nonEmpty } from '../../core/data';
import { isDeclared } from '../../core/origin';
import { isStartupTaint } from '../../kubernetes/taints';
import { NodeGroup } from '../../nodes/node-group';
import type { Boot } from '../../os/family';

function groupsOf({ compute }: ClusterState): NodeGroup[] {
  return compute.all.flatMap(({ construct }) =>
    construct instanceof NodeGroup && isDeclared(construct) ? [construct] : [],
  );
}

function bootOf(group: NodeGroup): Boot {
  return group._group.spec.node.boot;
}

/** Each key with a group that has it. */
function startupKeys(state: ClusterState): Map<string, NodeGroup> {
  return new Map(groupsOf(state).flatMap((group) => bootOf(group).startupTaints.map(({ key }) => [key, group])));
}

/** The chart cuts a flag's key at its first `_`. A user's own can only have digits after it. Call it at synth. */
export function startupTaintArguments(state: ClusterState): DataMap | undefined {
  const keys = [...startupKeys(state).keys()].sort();
  return nonEmpty(Object.fromEntries(keys.map((key, index) => [`startup-taint_group${index}`, key])));
}

/** The flag holds for the whole cluster. */
export function whyNodesWouldSeemUnready(state: ClusterState): string | undefined {
  const keys = startupKeys(state);
  for (const group of keys.size > 0 ? groupsOf(state) : []) {
    const taint = bootOf(group).taints.find((each) => keys.has(each.key) && !isStartupTaint(each));
    if (taint) {
      return `taints key (${show(taint.key)}) of ${group.node.path} is in startupTaints of ${keys.get(taint.key)?.node.path}, so the autoscaler would never count those nodes as ready. Use another key for one.`;
    }
  }
  return undefined;
}
