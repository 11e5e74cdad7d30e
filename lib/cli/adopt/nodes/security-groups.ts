// New nodes must reach the old ones, and have only one group with the cluster's tag: with two, the load balancer
// controller registers none of their pods.
import { ownershipTagKey } from '../../../nodes/autoscaler-tags';
import { leaveSecurityGroup } from '../cluster/referred';
import type { Found, Inventory } from '../inventory';
import { type Adoption, type OldGroup, unless } from './old-group';
import { securityGroupsOf } from './templates';

/** eksctl tags a group of its own for each set of nodes, and joins them all by a shared one that has no such tag. */
const OF_ONE_GROUP = 'alpha.eksctl.io/nodegroup-name';

/** By which a node class usually selects its groups. */
const KARPENTER_TAG = 'karpenter.sh/discovery';

function primaryOf({ cluster }: Inventory): string {
  return cluster.values.vpc_config?.[0]?.cluster_security_group_id;
}

/** Besides the cluster's own. */
function taggedGroups(inventory: Inventory): Found[] {
  const tag = ownershipTagKey(inventory.cluster.values.name);
  return inventory
    .all('aws_security_group')
    .filter(({ values }) => values.id !== primaryOf(inventory) && tag in { ...values.tags_all, ...values.tags });
}

/** EKS gives the cluster's own group to nodes whose template names none. */
function groupsOfNodes(inventory: Inventory, { template }: OldGroup): string[] {
  return unless(securityGroupsOf(template)) ?? [primaryOf(inventory)];
}

/** Has the cluster give later nodes the tagged group that most of the present ones have in place of its own. */
export function chooseNodeSecurityGroup({ inventory, draft, cluster }: Adoption, groups: OldGroup[]): void {
  const lists = groups.map((group) => groupsOfNodes(inventory, group));
  const users = (id: string): number => lists.filter((list) => list.includes(id)).length;
  const tagged = taggedGroups(inventory);
  const candidates = tagged.filter(({ values }) => !values.tags?.[OF_ONE_GROUP]);
  const [commonest] = candidates.toSorted((left, right) => users(right.values.id) - users(left.values.id));
  const isOfKarpenter = candidates.length === 1 && KARPENTER_TAG in { ...commonest.values.tags };
  const isUsual = groups.length > 0 ? users(commonest?.values.id) > users(primaryOf(inventory)) : isOfKarpenter;
  if (isUsual) {
    cluster.target.props.nodeSecurityGroupId = commonest.values.id;
    const reason = "The cluster's nodeSecurityGroupId, which new nodes get, and its rules. Do not delete them.";
    leaveSecurityGroup(inventory, draft, commonest.values.id, reason);
  }
  const taggedIds = [primaryOf(inventory), ...tagged.map(({ values }) => values.id)];
  groups.forEach(({ found }, index) => {
    const several = lists[index].filter((id) => taggedIds.includes(id));
    if (several.length > 1) {
      draft.note(
        found,
        `Its nodes have several security groups with the cluster's tag (${several.join(', ')}). The load balancer controller registers their pods only if its values.serviceTargetENISGTags names a further tag of one.`,
      );
    }
  });
}

/** What a successor needs besides the group that all new nodes get. */
export function furtherSecurityGroups({ inventory, draft, cluster }: Adoption, group: OldGroup): string[] | undefined {
  const base = cluster.target.props.nodeSecurityGroupId ?? primaryOf(inventory);
  const tagged = [primaryOf(inventory), ...taggedGroups(inventory).map(({ values }) => values.id)];
  const further = groupsOfNodes(inventory, group).filter((id) => id !== base);
  for (const id of further.filter((each) => tagged.includes(each))) {
    draft.note(
      group.found,
      `Its successor has the security group ${base} in place of ${id}, since only one may have the cluster's tag. See that it is admitted wherever ${id} is.`,
    );
  }
  return unless(further.filter((id) => !tagged.includes(id)));
}
