// A cluster's `tags` reach every resource, and a new tag on a launch template would roll its nodes.
import type { Tags } from '../../../core/aws';
import { nonEmpty, words } from '../../../core/data';
import { OWNERSHIP_TAG } from '../../../nodes/group-tags';
import type { Draft, Reference } from '../draft';
import type { Found, Inventory } from '../inventory';

const TAGGED_WITH_CLUSTER = words(`aws_eks_node_group aws_launch_template aws_eks_addon aws_eks_fargate_profile`);

/** These say what a resource is called, or who made it. */
const OF_ONE_RESOURCE = /^(Name$|alpha\.eksctl\.io\/|eksctl\.)/;

function tagsWhere(tags: Tags | null | undefined, test: (key: string, value: string) => boolean): Tags | undefined {
  return nonEmpty(
    Object.fromEntries(
      Object.entries(tags ?? {}).filter(([key, value]) => !key.startsWith('aws:') && test(key, value)),
    ),
  );
}

/** Those that the old owner's provider put on everything. */
export function defaultTags({ values }: Found): Tags | undefined {
  return tagsWhere(values.tags_all, (key) => !Object.hasOwn(values.tags ?? {}, key));
}

/** Those of the cluster that its nodes, add-ons and profiles all have too, and that any Auto Scaling group may get. */
export function commonTags(inventory: Inventory): Tags | undefined {
  const others = TAGGED_WITH_CLUSTER.flatMap((type) => inventory.all(type));
  return tagsWhere(
    inventory.cluster.values.tags,
    (key, value) =>
      !OF_ONE_RESOURCE.test(key) &&
      !OWNERSHIP_TAG.test(key) &&
      others.every(({ values }) => values.tags?.[key] === value),
  );
}

/** What is left for the `tags` of a resource's own construct. */
export function ownTags({ values }: Found, cluster: Reference): Tags | undefined {
  const common = cluster.target.props.tags as Tags | undefined;
  return tagsWhere(values.tags, (key, value) => common?.[key] !== value);
}

/** For a resource whose tags no prop of its own sets. `given` are those that it gets besides the cluster's. */
export function noteLostTags(draft: Draft, found: Found, cluster: Reference, given: Tags = {}): void {
  const lost = Object.keys(tagsWhere(ownTags(found, cluster), (key, value) => given[key] !== value) ?? {});
  if (lost.length > 0) {
    draft.note(found, `It gets the cluster's tags in place of its own: ${lost.join(', ')}.`);
  }
}
