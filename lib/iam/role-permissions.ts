// The props that stand beside `statements` wherever a role's permissions are the user's to state.
import type { Checks } from '../core/checks';
import { estimateBytes } from '../core/encode';
import { type Fields, listOf } from '../core/readers';
import type { Grantee } from './permissions/grant';
import { type Permissions, permissions } from './permissions/permissions';
import { type PolicyStatement, checkInlineSize, policySize } from './policy';
import { policyDocument } from './policy-document';

/** Ways to say what a role may do, besides statements. They add up. */
export interface PermissionOptions {
  /**
   * What well-known programs need, such as `Permissions.externalDns({ hostedZoneIds })`.
   * @default - none
   */
  readonly permissions?: Permissions[];

  /**
   * The text of an IAM policy in JSON, which becomes an inline policy.
   * @default - none
   */
  readonly policyJson?: string;
}

export const PERMISSION_FIELDS: Fields<PermissionOptions> = {
  permissions: listOf(permissions),
  policyJson: policyDocument,
};

/** The statements of the permissions, and then those that are stated. Throws the problems that the checks hold. */
export function statementsWithPermissions(
  checks: Checks,
  grantee: Grantee,
  options: PermissionOptions & { readonly statements?: PolicyStatement[] },
): PolicyStatement[] | undefined {
  const { permissions: given = [], policyJson, statements } = options;
  if (given.length === 0 && policyJson === undefined) {
    return statements;
  }
  const grants = given.flatMap((each, index) => each._grant(checks, `permissions[${index}]`) ?? []);
  checks.done();
  const all = [...grants.flatMap((grant) => grant(grantee)), ...(statements ?? [])];
  const props = (['permissions', 'policyJson', 'statements'] as const).filter((name) => options[name]?.length);
  checkInlineSize(checks, props, (all.length > 0 ? policySize(all) : 0) + estimateBytes(policyJson ?? ''));
  checks.done();
  return all;
}
