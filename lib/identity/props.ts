// The props by which any construct's pods get a role.
import { tags } from '../core/aws-readers';
import type { Checks } from '../core/checks';
import { type Fields, choice, listOf } from '../core/readers';
import { type PolicyStatement, checkInlinePolicy, policyStatement } from '../iam/policy';
import { type IRole, managedPolicyArns, podRoleReference, refuseChangesToBroughtRole, roleName } from '../iam/role';

/** How a service account is bound to a role. */
export interface IdentityOptions {
  /**
   * How the pods get their credentials.
   * @default - Pod Identity; IRSA on Fargate, without the agent, and in partitions that lack Pod Identity
   */
  readonly identity?: 'pod-identity' | 'irsa';

  /**
   * A role made elsewhere. It is bound and left as it is, so it needs its own trust and permissions.
   * @default - a role is made
   */
  readonly role?: IRole;
}

/** The same, for a role whose permissions you state. */
export interface PodRoleOptions extends IdentityOptions {
  /**
   * What the pods may do, besides what a known add-on needs.
   * @default - nothing
   */
  readonly statements?: PolicyStatement[];

  /**
   * Managed policies to attach.
   * @default - none
   */
  readonly managedPolicyArns?: string[];

  /**
   * The name of the role that is made.
   * @default - derived from the construct's path, with a unique suffix
   */
  readonly roleName?: string;

  /**
   * Tags on top of the cluster's.
   * @default - none
   */
  readonly tags?: Record<string, string>;
}

export const IDENTITY_FIELDS: Fields<IdentityOptions> = {
  identity: choice(['pod-identity', 'irsa']),
  role: podRoleReference,
};

export const POD_ROLE_FIELDS: Fields<PodRoleOptions> = {
  ...IDENTITY_FIELDS,
  statements: listOf(policyStatement),
  managedPolicyArns,
  roleName,
  tags,
};

export function checkPodRole(checks: Checks, options: PodRoleOptions, statements = options.statements): void {
  checkInlinePolicy(checks, statements);
  refuseChangesToBroughtRole(checks, options, ['statements', 'managedPolicyArns', 'roleName']);
}
