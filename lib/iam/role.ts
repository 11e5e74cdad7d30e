import type { IamRole } from '@cdktf/provider-aws/lib/iam-role';
import type { IamRolePolicy } from '@cdktf/provider-aws/lib/iam-role-policy';
import type { IamRolePolicyAttachment } from '@cdktf/provider-aws/lib/iam-role-policy-attachment';
import { Construct } from 'constructs';
import type { Aws, Tags } from '../core/aws';
import { arn } from '../core/aws-readers';
import { ROLE } from '../core/arn-kinds';
import { type ArnKind, arnOf } from '../core/arns';
import { type Checks, show } from '../core/checks';
import { type Condition, deferred, resolved } from '../core/expression';
import { childId, derivedPrefix } from '../core/names';
import { type Reader, fieldsOf, listOf, refined, required, text } from '../core/readers';
import type { Dependency, Resource } from '../core/resource';
import { sameInEveryCopy, shared } from '../core/shared';
import { isToken } from '../core/tokens';
import { type PolicyStatement, policyJson, statementJson } from './policy';
import { type Trustee, recordTrust } from './trust';

/** An IAM role. One of this library, an `IamRole`, a `DataAwsIamRole` or a plain object will do. */
export interface IRole {
  /** The role's ARN. */
  readonly arn: string;

  /** The role's name, without its path. */
  readonly name: string;
}

/** The same as `IRole`. */
export type RoleReference = IRole;

const LONGEST_ROLE_PREFIX = 38;

/** IAM's hard limit. An account's quota starts at 10. */
const MOST_MANAGED_POLICIES = 20;

export const roleName = text({
  pattern: /^[\w+=,.@-]+$/,
  expected: 'letters, digits and any of _+=,.@-',
  maxLength: 64,
});

const anyPath = text({
  pattern: /^\/([!-~]+\/)?$/,
  expected: 'a path such as /platform/',
  maxLength: 512,
  clean: (path) => `/${path.trim()}/`.replace(/\/+/g, '/'),
});

export const iamPath = refined(anyPath, (value, path, checks) =>
  value.startsWith('/aws-service-role/')
    ? checks.refuse(`${path} (${show(value)}) is for service-linked roles only. Use a path such as /platform/.`)
    : value,
);

export const managedPolicyArns = listOf(arn('iam', 'policy/'), { max: MOST_MANAGED_POLICIES });

function referenceTo(kind: ArnKind): Reader<IRole> {
  const fields = fieldsOf<IRole>({
    arn: required(arnOf(kind)),
    name: required(
      text({ pattern: /^[\w+=,.@-]{1,64}$/, expected: "a role's name, without its path", trustTokens: true }),
    ),
  });
  return (value, path, checks) => {
    const role = fields(value, path, checks);
    if (!role) {
      return undefined;
    }
    const named = isToken(role.arn) || isToken(role.name) ? role.name : (role.arn.split('/').at(-1) as string);
    if (named.toLowerCase() !== role.name.toLowerCase()) {
      return checks.refuse(
        `${path}.name (${show(role.name)}) is not the name in its arn, ${show(named)}. Make them agree.`,
      );
    }
    // A construct has more to it than these fields. Those of plain data are taken as they were cleaned.
    return Construct.isConstruct(value) ? (value as unknown as IRole) : role;
  };
}

export const roleReference = referenceTo(ROLE);

const ROLE_OF_ANY_ACCOUNT: ArnKind = { ...ROLE, within: [] };

/** Under IRSA, a pod may assume a role of another account. */
export const podRoleReference = referenceTo(ROLE_OF_ANY_ACCOUNT);

export const targetRoleArn = arnOf(ROLE_OF_ANY_ACCOUNT);

export interface RoleOptions {
  /** Statements of the trust policy in IAM's spelling, or a deferred list of them. */
  readonly trust: unknown;
  /** Whom that lets in, for a role that users can pass on. */
  readonly trustee?: Trustee;
  readonly name?: string;
  /** Names of policies that AWS manages. */
  readonly awsPolicies?: readonly string[];
  readonly policyArns?: readonly string[];
  readonly statements?: readonly PolicyStatement[];
  /** A whole document, for an inline policy of its own. */
  readonly policyJson?: string;
  /** In place of the cluster's. */
  readonly permissionsBoundary?: string;
  readonly tags?: Tags;
  readonly dependsOn?: readonly Dependency[];
  readonly checks?: Checks;
}

/** A role with its policies. Depend on it to wait for all of them. */
export class Role extends Construct implements IRole, Dependency {
  public readonly arn: string;
  public readonly name: string;
  public readonly resource: Resource;
  private readonly parts: Resource[] = [];

  public constructor(
    scope: Construct,
    id: string,
    private readonly aws: Aws,
    options: RoleOptions,
  ) {
    super(scope, id);
    const role = aws.resource<typeof IamRole>(
      this,
      'Resource',
      'aws_iam_role',
      {
        name: options.name,
        // IAM is global: a prefix lets one program be deployed to several regions of an account.
        namePrefix: options.name === undefined ? derivedPrefix(scope, LONGEST_ROLE_PREFIX) : undefined,
        path: aws.settings.iamPath,
        permissionsBoundary: options.permissionsBoundary ?? aws.settings.permissionsBoundary,
        assumeRolePolicy: policyJson(options.trust),
        tags: options.tags,
      },
      {
        checks: options.checks,
        dependsOn: options.dependsOn,
        // A role keeps its name when its construct moves: a new role would replace the cluster or its nodes.
        ignoreChanges: options.name === undefined ? ['name_prefix'] : [],
      },
    );
    role.keep(
      'path',
      (was, now) =>
        `iamPath ("${now}") was "${was}", and IAM cannot move a role. Restore it, or declare a second Cluster and move the workloads there.`,
      '/',
    );
    if (options.trustee) {
      recordTrust(this, role, options.trustee);
    }
    this.resource = role;
    this.parts.push(role);
    this.arn = role.text('arn');
    this.name = role.text('name');
    options.awsPolicies?.forEach((name) => this.attachAwsPolicy(name));
    options.policyArns?.forEach((policyArn) => this.attach(policyArn));
    if (options.statements?.length) {
      this.addPolicy('Permissions', options.statements);
    }
    if (options.policyJson) {
      this.addInline('Document', options.policyJson);
    }
  }

  public addresses(): string[] {
    return this.parts.flatMap((part) => part.addresses());
  }

  public attachAwsPolicy(name: string, exists?: () => Condition): void {
    this.addAttachment(name, this.aws.managedPolicyArn(name), exists);
  }

  /** A policy that is named twice is attached once: removing one of two attachments would detach both. */
  public attach(policyArn: string): void {
    const expression = resolved(this, policyArn);
    this.addAttachment(expression.replace(/^.*:iam::aws:policy\//, ''), policyArn);
  }

  /** Adds an inline policy. A function is called at synth, and no statements mean no policy. */
  public addPolicy(
    name: string,
    statements: readonly PolicyStatement[] | (() => readonly PolicyStatement[]),
    exists?: () => Condition,
  ): void {
    const list = typeof statements === 'function' ? statements : (): readonly PolicyStatement[] => statements;
    const policy = policyJson(deferred(() => list().map(statementJson)));
    this.addInline(name, policy, () => list().length > 0 && (exists?.() ?? true));
  }

  private addInline(name: string, policy: string, exists?: () => Condition): void {
    const config = { name, role: this.name, policy };
    this.parts.push(this.aws.resource<typeof IamRolePolicy>(this, name, 'aws_iam_role_policy', config, { exists }));
  }

  private addAttachment(key: string, policyArn: string, exists?: () => Condition): void {
    shared(this, childId('Policy', key), (id) =>
      this.parts.push(
        this.aws.resource<typeof IamRolePolicyAttachment>(
          this,
          id,
          'aws_iam_role_policy_attachment',
          { role: this.name, policyArn },
          { exists },
        ),
      ),
    );
  }
}

sameInEveryCopy('Role', Role);

/** We never change a role that was made elsewhere, so props that would are refused beside one. */
export function refuseChangesToBroughtRole<Props extends { readonly role?: IRole }>(
  checks: Checks,
  props: Props,
  names: (keyof Props & string)[],
): void {
  for (const name of names.filter((each) => props.role && props[each] !== undefined)) {
    checks.refuse(
      `${name} cannot be applied to a role that was made elsewhere. Set it on that role, or leave out role.`,
    );
  }
}
