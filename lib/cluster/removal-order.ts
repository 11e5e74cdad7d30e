import type { ClusterContext } from '../context/context';
import { deferred } from '../core/expression';
import { createData } from '../core/resource';

/**
 * Has a release that is removed go before the roles, queues and capabilities that it stands on, also in an apply that
 * updates the cluster. There Terraform at times drops that order, as it sees a cycle through Helm's provider. But it
 * always updates this record after the deletion of those that it listed, and before that of what is deleted last.
 */
export function keepOrderOfRemoval({ scope, roster }: ClusterContext): void {
  const addresses = (): string[] =>
    roster.members.flatMap((each) => (each.type === 'helm_release' ? each.addresses() : [])).sort();
  createData(scope, 'RemovalOrder', { input: deferred(addresses) }, { dependsOn: [{ addresses }] });
}
