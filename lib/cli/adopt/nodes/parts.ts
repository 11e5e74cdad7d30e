// What belongs to a group, and stays as it is.
import { words } from '../../../core/data';
import { leaveSecurityGroup } from '../cluster/referred';
import type { Adoption, OldGroup } from './old-group';
import { contentOf, profileOf, securityGroupsOf } from './templates';

const ON_SCALER = words('group_tag lifecycle_hook schedule policy attachment').map((each) => `aws_autoscaling_${each}`);

const IN_USE = "A node group's launch template names it. Do not delete it.";

export function leaveParts({ inventory, draft }: Adoption, { template, found, common, asItIs }: OldGroup): void {
  const scaler = found.values.resources?.[0]?.autoscaling_groups?.[0]?.name ?? found.values.name;
  for (const part of ON_SCALER.flatMap((type) => inventory.where(type, 'autoscaling_group_name', scaler))) {
    draft.leave(part, 'It stays on its Auto Scaling group.');
    const key = part.values.tag?.[0]?.key;
    if (key !== undefined && Object.hasOwn(common.tags ?? {}, key)) {
      draft.note(part, "The group's tags set the same key, and do not pass it on to instances.");
    }
  }
  if (!template) {
    if (asItIs.launchTemplate) {
      draft.note(found, 'Its launch template was not found. Each plan reads it, and fails if it has been deleted.');
    }
    return;
  }
  draft.leave(
    template,
    'A node group launches from it. Do not delete it. The program does not hold it, since user data may hold secrets.',
  );
  securityGroupsOf(template).forEach((id) =>
    leaveSecurityGroup(inventory, draft, id, "A node group's security group, and its rules. Do not delete them."),
  );
  [
    profileOf(inventory, template),
    ...inventory.where('aws_placement_group', 'name', contentOf(template).placement?.[0]?.group_name),
  ].forEach((part) => part && draft.leave(part, IN_USE));
}
