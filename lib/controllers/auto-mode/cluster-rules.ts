// What Auto Mode's pools and classes ask of their cluster.
import { autoModeOf } from '../../cluster/auto-mode';
import { AUTO_MODE_POOLS } from '../../cluster/cluster-props';
import type { ClusterContext } from '../../context/context';
import { type Checks, show } from '../../core/checks';

export function requireAutoMode(checks: Checks, { facts }: ClusterContext): void {
  const remedy = facts.isExisting ? 'Turn it on there' : 'Give the cluster autoMode: true';
  // `fromAttributes` is not told, and says false.
  const isUnknown = facts.isExisting && facts.hasAutoMode === false;
  checks.require(
    isUnknown || facts.hasAutoMode,
    () =>
      `cluster (${show(facts.name)}) does not run Auto Mode, which has the NodeClass kind. ${remedy}, or use a KarpenterNodePool.`,
  );
}

/** EKS owns the built-in pools and their class, and Helm cannot take them over. */
export function checkBuiltInName(
  checks: Checks,
  context: ClusterContext,
  kind: 'NodePool' | 'NodeClass',
  name: string,
): void {
  const pools: readonly string[] = autoModeOf(context)?.nodePools ?? AUTO_MODE_POOLS;
  if (kind === 'NodePool' ? pools.includes(name) : name === 'default' && pools.length > 0) {
    const problem = `name (${show(name)}) is that of a built-in ${kind}, which EKS owns`;
    if (context.facts.isExisting) {
      checks.warn(`${problem}. If the cluster has it, the apply fails. Set another name.`);
    } else {
      checks.refuse(`${problem}. Set another name, or leave the built-in one out of the cluster's autoMode.nodePools.`);
    }
  }
}
