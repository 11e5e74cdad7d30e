import { nonEmpty } from '../../../core/data';
import { type FargateSelector, selects } from '../../../nodes/fargate-profile';
import type { Draft, Reference } from '../draft';
import type { Found, Inventory, Values } from '../inventory';
import { leaveRole } from './referred';
import { ownTags } from './tags';
import { isSameSet, roleOf, setOf, undecided } from './values';

const PROFILE = 'aws_eks_fargate_profile';

function selectorsOf({ values }: Found): FargateSelector[] {
  return values.selector.map(({ namespace, labels }: Values) => ({ namespace, labels: nonEmpty(labels ?? {}) }));
}

/** Whether a profile takes a pod of the namespace that has these labels, or might if they are not known. */
export function mayRunOnFargate(inventory: Inventory, namespace: string, labels?: Values): boolean {
  return inventory
    .all(PROFILE)
    .filter(({ secrets }) => secrets.length === 0)
    .flatMap(selectorsOf)
    .some((selector) => selects(selector, { namespace, labels }));
}

export function adoptFargateProfiles(inventory: Inventory, draft: Draft, cluster: Reference): void {
  const { props } = cluster.target;
  for (const profile of undecided(draft, inventory.all(PROFILE))) {
    const { fargate_profile_name: name, subnet_ids: subnetIds, pod_execution_role_arn: arn } = profile.values;
    const declaration = draft.add('FargateProfile', `${name} profile`, {
      cluster,
      name,
      selectors: selectorsOf(profile),
      subnetIds: isSameSet(subnetIds, props.subnetIds as string[]) ? undefined : setOf(subnetIds),
      role: roleOf(arn),
      tags: ownTags(profile, cluster),
    });
    draft.import(declaration, profile, `${props.name}:${name}`);
    leaveRole(inventory, draft, arn, "Fargate's pods");
  }
}
