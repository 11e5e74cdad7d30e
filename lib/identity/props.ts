// The props by which any construct's pods get a role.
import { arn, tags } from '../core/aws-readers';
import type { Checks } from '../core/checks';
import { type Fields, choice, flag, listOf } from '../core/readers';
import { type PolicyStatement, checkInlinePolicy, policyStatement } from '../iam/policy';
import {
  type IRole,
  managedPolicyArns,
  podRoleReference,
  refuseChangesToBroughtRole,
  roleName,
  targetRoleArn,
} from '../iam/role';
import { PERMISSION_FIELDS, type PermissionOptions } from '../iam/role-permissions';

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
export interface PodRoleOptions extends IdentityOptions, PermissionOptions {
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
   * The ARN of the permissions boundary of the role that is made.
   * @default - the cluster's
   */
  readonly permissionsBoundary?: string;

  /**
   * A role, usually of another account, that Pod Identity assumes through the identity's own. The pods then have the
   * permissions of this one alone. Under IRSA, pass such a role as `role`.
   * @default - none
   */
  readonly targetRoleArn?: string;

  /**
   * Whether Pod Identity tags each session with its cluster, namespace, service account and pod.
   * @default true
   */
  readonly sessionTags?: boolean;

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
  ...PERMISSION_FIELDS,
  statements: listOf(policyStatement),
  managedPolicyArns,
  roleName,
  permissionsBoundary: arn('iam', 'policy/'),
  targetRoleArn,
  sessionTags: flag,
  tags,
};

/** The props that say what the role may do. */
export const GRANTING_PROPS = ['permissions', 'statements', 'policyJson', 'managedPolicyArns'] as const;

/** A prop that is set and that only Pod Identity can honour. */
export function podIdentityPropOf({ targetRoleArn: target, sessionTags }: PodRoleOptions): string | undefined {
  return target ? 'targetRoleArn' : sessionTags === false ? 'sessionTags' : undefined;
}

export function checkPodRole(checks: Checks, options: PodRoleOptions, statements = options.statements): void {
  checkInlinePolicy(checks, statements);
  refuseChangesToBroughtRole(checks, options, [...GRANTING_PROPS, 'roleName', 'permissionsBoundary']);
  const idle = options.identity === 'irsa' && podIdentityPropOf(options);
  if (idle) {
    const remedy = options.targetRoleArn ? 'Pass that role as role, which IRSA assumes in any account.' : 'Remove it.';
    checks.refuse(`${idle} works only with Pod Identity, and identity is "irsa". ${remedy}`);
  }
  for (const prop of GRANTING_PROPS.filter((each) => options.targetRoleArn && options[each]?.length)) {
    checks.warn(
      `${prop} does not reach the pods, which have only the permissions of targetRoleArn. Give them to that role.`,
    );
  }
}
