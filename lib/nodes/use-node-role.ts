import { TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { claimEntry, entryForNodes } from '../access/access';
import type { ClusterContext } from '../context/context';
import { type Checks, show } from '../core/checks';
import { resolved } from '../core/expression';
import { asPart } from '../core/renames';
import type { Dependency } from '../core/resource';
import { sharedIfAny } from '../core/shared';
import type { IRole } from '../iam/role';
import { checkTrust, trustOf } from '../iam/trust';
import { keepSetting } from './kept-settings';
import { CUT_OFF, NodeRole, entryType } from './node-role';
import { grantSystemsManager } from './systems-manager';

/** The kinds of capacity. Each has one default role for Linux and one for Windows. */
export type NodeKind = 'Managed' | 'SelfManaged' | 'Karpenter';

export interface RoleRequest {
  readonly kind: NodeKind;
  readonly isWindows: boolean;
  readonly role?: IRole;
  readonly createAccessEntry?: boolean;
  readonly systemsManager?: boolean;
  /** The prop that holds the role, for messages. */
  readonly prop?: string;
}

export interface UsedRole {
  readonly role: IRole;
  /** What must exist before the first node, and stay until the last is gone. */
  readonly dependencies: Dependency[];
}

/** The role of some nodes, with its access entry. It creates resources, so call it once the other checks are done. */
export function useNodeRole(checks: Checks, context: ClusterContext, request: RoleRequest): UsedRole {
  const { kind, isWindows, createAccessEntry = true, prop = 'role' } = request;
  const role = request.role ?? defaultRole(context, kind, isWindows);
  const parts = role instanceof NodeRole ? role._parts : undefined;
  if (request.createAccessEntry !== undefined && parts) {
    checks.refuse(
      `createAccessEntry (${createAccessEntry}) applies only to a ${prop} made elsewhere. Remove it, or set it on a NodeRole.`,
    );
  }
  if (parts && parts.state !== context.state) {
    checks.refuse(
      `${prop} (${parts.role.node.scope?.node.path}) belongs to the cluster ${parts.state.construct.node.path}. Make a NodeRole for this cluster.`,
    );
  }
  if (parts && parts.isWindows !== isWindows) {
    checks.refuse(
      `${prop} (${parts.role.node.scope?.node.path}) is for ${isWindows ? 'Linux' : 'Windows'} nodes, whose access entry differs. Make a NodeRole with windows: ${isWindows}.`,
    );
  }
  checkTrust(checks, prop, role, 'ec2');
  if (!trustOf(role) && role.arn === (context.state.construct as { role?: IRole }).role?.arn) {
    checks.warn(
      `${prop} (${show(role.arn)}) is also the cluster's role. Unless it trusts both EKS and EC2 and has the policies of both, leave out ${prop}.`,
    );
  }
  // EKS makes the entry of a managed group's role, but cannot tell Windows from an image id.
  const type = kind === 'Managed' && !isWindows ? 'MADE_BY_EKS' : entryType(isWindows);
  const isEntryLeftToUser = parts ? !parts.entry && !isDefaultRole(role as NodeRole) : !createAccessEntry;
  const needsEntry = !parts?.entry && !isEntryLeftToUser;
  if (needsEntry) {
    claimEntry(checks, context, prop, role.arn, type);
  }
  checks.done();
  grantSystemsManager(checks, role, request.systemsManager);
  if (!parts) {
    const kept = { of: resolved(checks.scope, role.arn), consequence: CUT_OFF };
    const isSafe = createAccessEntry || type === 'MADE_BY_EKS';
    keepSetting(checks.scope, { ...kept, prop: 'createAccessEntry', value: `${createAccessEntry}`, isSafe });
    keepSetting(checks.scope, {
      ...kept,
      prop: 'os',
      value: isWindows ? 'Windows' : 'Linux',
      isSafe: !createAccessEntry,
    });
  }
  const entry = needsEntry && type !== 'MADE_BY_EKS' ? entryForNodes(context, role.arn, type) : parts?.entry;
  const isInThisStack = parts && TerraformStack.of(parts.role) === context.aws.stack;
  return { role, dependencies: [...(isInThisStack ? [parts.role] : []), ...(entry ? [entry] : [])] };
}

function defaultRole(context: ClusterContext, kind: NodeKind, windows: boolean): NodeRole {
  return context.shared(`${kind}${windows ? 'Windows' : ''}NodeRole`, (id) => {
    const createAccessEntry = kind !== 'Managed' || windows;
    return asPart(new NodeRole(context.scope, id, { cluster: context.state.construct, windows, createAccessEntry }));
  });
}

/** Whether it is a role that we made, which another kind of capacity may borrow. */
function isDefaultRole(role: NodeRole): boolean {
  return sharedIfAny(role.node.scope as Construct, role.node.id) === role;
}
