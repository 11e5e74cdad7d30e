import { type DataMap, nonEmpty, valueAt } from '../core/data';

/**
 * The update strategy for a chart's values that keep its pods from sharing a node. By default a new pod starts before
 * an old one stops, and with no node to spare the upgrade would time out. A `stated` strategy is left as it is.
 */
export function strategyFor({ hostNetwork, affinity }: DataMap, stated: unknown): DataMap | undefined {
  const rules = valueAt(affinity, 'podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution');
  const isOnePerNode = hostNetwork === true || nonEmpty(rules as object) !== undefined;
  return isOnePerNode && !valueAt(stated, 'rollingUpdate') && valueAt(stated, 'type') !== 'Recreate'
    ? { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } }
    : undefined;
}
