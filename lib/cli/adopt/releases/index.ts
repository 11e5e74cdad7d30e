import type { Draft, Reference } from '../draft';
import type { Inventory } from '../inventory';
import { adoptKarpenter } from './karpenter';
import { adoptPools } from './pools';
import { adoptRelease, chartNameIn } from './release';

/** Helm releases, and Karpenter with its pools. */
export function adoptReleases(inventory: Inventory, draft: Draft, cluster: Reference): void {
  const adoption = { inventory, draft, cluster };
  const releases = inventory
    .all('helm_release')
    .map((found) => ({ found, declaration: adoptRelease(adoption, found) }));
  if (releases.some(({ declaration }) => declaration)) {
    draft.step(
      'before',
      'Expect an update of each release: Helm upgrades it to the same chart and values, and runs its hooks. Pods restart only if the chart prints something random.',
    );
  }
  const karpenter = releases.find(({ found }) => chartNameIn(found) === 'karpenter');
  adoptKarpenter(adoption, karpenter, adoptPools(adoption));
  const { owner } = inventory.cluster;
  if (!owner || !('address' in owner)) {
    draft.step(
      'after',
      "AWS's API shows no Helm release and no Kubernetes object, so the program has none, and they keep running. To take over a release, declare a HelmRelease with its chart, its values, rollBack: false and imports: { helm_release: 'NAMESPACE/NAME' }.",
      ['helm', 'list', '--all-namespaces'],
    );
  }
}
