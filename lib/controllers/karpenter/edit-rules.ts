// Edits of a pool or class that would harm running nodes, or fail half way, are refused at plan.
import { TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { accessClaims } from '../../access/access';
import type { ClusterContext } from '../../context/context';
import { deferred, hcl, resolved } from '../../core/expression';
import { and, equal, not } from '../../core/logic';
import { Memory } from '../../core/memory';
import { isDeclared, originInStack } from '../../core/origin';
import type { InstalledRelease } from '../../helm/release';
import type { IRole } from '../../iam/role';
import { NodeRole } from '../../nodes/node-role';
import { isNew, leavesDeleted } from './arrivals';
import type { Grants } from './grants';

export const NEW_POOL = 'add a second pool, and delete this one in a later apply';

/** Stands for every role of which this stack would delete nothing. */
const FOREIGN_ROLE = 'role of others';

/** A release's name holds that of its object, so a new name would uninstall the object. */
export function keepName(
  release: InstalledRelease,
  kind: 'NodePool' | 'EC2NodeClass' | 'NodeClass',
  name: string,
): void {
  const harm =
    kind === 'NodePool'
      ? `drain all of the pool's nodes at once. State the former name, or ${NEW_POOL}`
      : 'delete the class while its nodes run. State the former name, or add a second class and move the pools to it';
  release.keep(
    'name',
    (was) =>
      `name was "${hcl`trimprefix(${was}, ${`${kind.toLowerCase()}-`})`}" and is now "${name}", which would ${harm}.`,
  );
}

/** The CRD refuses to turn a static pool into one that follows pods, or back. */
export function keepMode(pool: Construct, replicas?: number): void {
  const [mode, now] = replicas === undefined ? ['not set', 'not set'] : ['set', String(replicas)];
  const was = Memory.of(pool).first(`replicas of ${originInStack(pool)}`, mode).text;
  Memory.of(pool).ensure(
    pool,
    equal(was, mode),
    `replicas was ${was} and is now ${now}, and Karpenter lets no pool gain or lose it. Put it back, or ${NEW_POOL}.`,
  );
}

/** Karpenter replaces nodes at its own pace, long after the apply has deleted what they authenticate with. */
export function keepCredentials(
  owner: Construct,
  context: ClusterContext,
  { role, hasOwnProfile }: { role: IRole; hasOwnProfile: boolean },
): void {
  const memory = Memory.of(owner);
  const user = classFact(owner);
  const arn = resolved(owner, role.arn);
  const shown = role instanceof NodeRole ? originInStack(role) : arn;
  const roles = context.shared('KarpenterRoles', () => new OwnRoles(context));
  const used = (): string => (roles.list().includes(arn) ? arn : FOREIGN_ROLE);
  const first = memory.first(`${user} role`, shown).text;
  memory.ensure(
    owner,
    not(leavesDeleted(owner, user, used, () => [FOREIGN_ROLE, ...roles.list()])),
    `role (or Karpenter's nodeRole) was "${first}" at first and is now "${shown}", and this plan deletes the role or access entry that running nodes have. ` +
      `Keep that NodeRole until Karpenter has replaced them; a NodeRole with a default role's path as movedFrom keeps that one. Or ${NEW_POOL}.`,
  );
  if (!hasOwnProfile) {
    const hasLostProfile = and(
      isNew(owner, () => `${user} has no profile`),
      not(isNew(owner, () => user)),
    );
    memory.ensure(
      owner,
      not(hasLostProfile),
      `The instance profile of running nodes was made by Terraform, and a change of instanceProfile, Karpenter's isolatedVpc or the cluster's iamPath now deletes it. Put that back, or ${NEW_POOL}.`,
    );
  }
}

/**
 * Terraform updates the controller's policy only after it has deleted a class that needed it, and makes a new class
 * only after that. The deleted class, though, waits for its nodes to move to the new one.
 */
export function refuseBlockedMove(
  pool: Construct,
  context: ClusterContext,
  grants: Grants,
  nodeClass: { readonly name: string; readonly owner: Construct },
): void {
  const shared = sharedClassesIn(context);
  const present = (): string[] => shared.filter(isDeclared).map(classFact);
  const used = (): string => classFact(nodeClass.owner);
  const policy = `grants of ${originInStack(context.scope)}`;
  const isBlocked = and(
    leavesDeleted(pool, `pool ${originInStack(pool)}`, used, present),
    isNew(pool, used),
    not(isNew(pool, () => `${policy} ${grants.addresses().length}`)),
    isNew(pool, () => `${policy}: ${grants.summary}`),
    deferred(() => grants.addresses().length > 0),
  );
  Memory.of(pool).ensure(
    pool,
    not(isBlocked),
    `nodeClass is now the new "${nodeClass.name}", in a plan that also deletes the former class and changes the roles, keys or parameters that the controller may use. ` +
      'Each step would wait for another. Add the new class in an earlier apply, or delete the former in a later one.',
  );
}

/** The classes of a stack that stand alone. */
export function sharedClassesIn(context: ClusterContext): Construct[] {
  return context.shared('KarpenterClasses', () => []);
}

function classFact(owner: Construct): string {
  return `class ${originInStack(owner)}`;
}

/** The roles that this stack has made for nodes, or has given an access entry. */
class OwnRoles {
  private arns?: string[];

  public constructor(private readonly context: ClusterContext) {}

  /** Call it at synth. */
  public list(): string[] {
    const { scope } = this.context;
    if (!this.arns) {
      const made = TerraformStack.of(scope)
        .node.findAll()
        .flatMap((each) => (each instanceof NodeRole ? each.arn : []));
      const admitted = [...accessClaims(this.context).values()]
        .filter(({ context, type }) => context === this.context && type.startsWith('EC2_'))
        .map(({ principalArn }) => principalArn);
      this.arns = [...new Set([...made, ...admitted].map((arn) => resolved(scope, arn)))].sort();
    }
    return this.arns;
  }
}
