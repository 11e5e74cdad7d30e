import { TerraformStack } from 'cdktf';
import { claimEntry } from '../../access/access';
import { admitAutoModeRole, autoModeOf, roleOfOwnPools } from '../../cluster/auto-mode';
import type { ClusterContext } from '../../context/context';
import { isKnownAtPlan } from '../../context/live-cluster';
import type { Checks } from '../../core/checks';
import { resolved } from '../../core/expression';
import type { Dependency } from '../../core/resource';
import { type IRole, Role } from '../../iam/role';
import { checkTrust } from '../../iam/trust';
import { keepSetting } from '../../nodes/kept-settings';
import type { UsedRole } from '../../nodes/use-node-role';
import { NEW_POOL } from '../karpenter/edit-rules';
import type { AutoModeMachineOptions } from './class-options';

export function checkRole(checks: Checks, { role, createAccessEntry, clusterRole }: AutoModeMachineOptions): void {
  checks.require(
    role !== undefined || createAccessEntry === undefined,
    () => `createAccessEntry (${createAccessEntry}) applies only to a role made elsewhere. Remove it, or state role.`,
  );
  checkTrust(checks, 'role', role, 'ec2');
  checkTrust(checks, 'clusterRole', clusterRole, 'eks');
}

/** The role of a class's nodes, with its access entry. It creates resources, so call it once the other checks are done. */
export function useRole(checks: Checks, context: ClusterContext, options: AutoModeMachineOptions): UsedRole {
  const { scope } = checks;
  const { createAccessEntry = true } = options;
  const autoMode = autoModeOf(context);
  const role =
    options.role ??
    (autoMode?.isNodeRoleOurs === false ? autoMode.nodeRole : roleOfOwnPools(context.scope, context.aws));
  // The cluster has seen to the entry of that one.
  const isClusters = autoMode !== undefined && resolved(scope, role.arn) === resolved(scope, autoMode.nodeRole.arn);
  const needsEntry = createAccessEntry && !isClusters;
  if (needsEntry) {
    claimEntry(checks, context, 'role', role.arn, 'EC2');
  }
  checks.done();
  const name = comparableName(checks, role);
  const consequence = `running nodes would lose their access. Restore it, or ${NEW_POOL}.`;
  keepSetting(scope, { prop: 'role', value: name, consequence });
  if (options.role && !isClusters) {
    keepSetting(scope, {
      prop: 'createAccessEntry',
      value: `${createAccessEntry}`,
      isSafe: createAccessEntry,
      consequence,
    });
  }
  const made: Dependency[] = role instanceof Role && TerraformStack.of(role) === context.aws.stack ? [role] : [];
  return { role, dependencies: [...made, ...(needsEntry ? [admitAutoModeRole(context, role)] : [])] };
}

/** A name that only the apply may know stands as its expression. */
function comparableName({ scope }: Checks, { name }: IRole): string {
  return isKnownAtPlan(scope, name) ? name : resolved(scope, name).replace(/^\$\{|\}$/g, '');
}
