import type { Draft, Reference } from '../draft';
import type { Inventory } from '../inventory';
import { adoptPools, tellOfOtherPools } from './pools';
import { adoptRelease, chartNameIn } from './release';

/** Helm releases, and Karpenter with its pools. */
export function adoptReleases(inventory: Inventory, draft: Draft, cluster: Reference): void {
  const releases = inventory.all('helm_release');
  releases.forEach((found) => adoptRelease(inventory, draft, cluster, found));
  adoptPools(inventory, draft, cluster);
  if (releases.some((found) => chartNameIn(found) === 'karpenter')) {
    tellOfOtherPools(draft);
  }
  const { owner } = inventory.cluster;
  if (!owner || !('address' in owner)) {
    draft.step(
      'after',
      "AWS's API shows no Helm release and no Kubernetes object, so the program has none, and they keep running. To take over a release, declare a HelmRelease with its chart, its values, rollBack: false and imports: { helm_release: 'NAMESPACE/NAME' }.",
      ['helm', 'list', '--all-namespaces'],
    );
  }
}
