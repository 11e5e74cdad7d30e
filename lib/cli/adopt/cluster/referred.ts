// Roles, keys and security groups stay as they are. Others may use them, and ours would have other policies and rules.
import type { Draft } from '../draft';
import type { Found, Inventory } from '../inventory';
import { nameIn, undecided } from './values';

function leaveAll(draft: Draft, all: readonly Found[], reason: string): void {
  undecided(draft, all).forEach((found) => draft.leave(found, reason));
}

/** Lists a role, with its policies, as one that the program names. `user` completes "The role of". */
export function leaveRole(inventory: Inventory, draft: Draft, arn: string, user: string): void {
  const attachments = inventory.where('aws_iam_role_policy_attachment', 'role', nameIn(arn));
  const parts = [
    ...inventory.where('aws_iam_role', 'arn', arn),
    ...inventory.where('aws_iam_role_policy', 'role', nameIn(arn)),
    ...attachments,
    ...attachments.flatMap(({ values }) => inventory.where('aws_iam_policy', 'arn', values.policy_arn)),
  ];
  leaveAll(draft, parts, `The role of ${user}, which the program names by its ARN. Do not delete it.`);
}

/** `contents` completes "The key of". */
export function leaveKey(inventory: Inventory, draft: Draft, arn: string, contents: string): void {
  const parts = [
    ...inventory.where('aws_kms_key', 'arn', arn),
    ...inventory.where('aws_kms_alias', 'target_key_arn', arn),
  ];
  leaveAll(
    draft,
    parts,
    `The key of ${contents}, which the program names by its ARN. Deleting it loses them for good.`,
  );
}

export function leaveSecurityGroup(
  inventory: Inventory,
  draft: Draft,
  id: string,
  reason = 'A security group of the control plane, its rules and tags. The cluster still uses them.',
): void {
  const rules = [
    'aws_security_group_rule',
    'aws_vpc_security_group_ingress_rule',
    'aws_vpc_security_group_egress_rule',
  ];
  const parts = [
    ...inventory.where('aws_security_group', 'id', id),
    ...rules.flatMap((type) => inventory.where(type, 'security_group_id', id)),
    ...inventory.where('aws_ec2_tag', 'resource_id', id),
  ];
  leaveAll(draft, parts, reason);
}
