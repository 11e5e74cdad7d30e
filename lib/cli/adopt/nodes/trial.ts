// The library is the judge of what a group can hold, so that none of its rules is written twice.
import { Draft } from '../draft';
import type { Inventory } from '../inventory';
import { refusalsOf } from '../trial';
import type { OldGroup, Props } from './old-group';

/** Why the construct would refuse the props, if it would. */
export function refusalOf(inventory: Inventory, type: OldGroup['type'], props: Props): string | undefined {
  const { name, version, kubernetes_network_config: network } = inventory.cluster.values;
  const draft = new Draft();
  const { reference: cluster } = draft.add('Cluster', 'Cluster', {
    name,
    version,
    ipFamily: network?.[0]?.ip_family || undefined,
    subnetIds: ['subnet-0a', 'subnet-0b'],
    externalNodes: true,
  });
  draft.add(type, 'Group', { cluster, ...props });
  const head = `[${name}/Group] `;
  const refusals = refusalsOf(inventory, draft).filter((refusal) => refusal.startsWith(head));
  return refusals.map((refusal) => refusal.slice(head.length)).join(' ') || undefined;
}
