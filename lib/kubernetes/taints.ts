import { show } from '../core/checks';
import { isList, isMap } from '../core/data';
import { choice, listOf, literal, refined, required, struct } from '../core/readers';
import { holdsToken, isToken } from '../core/tokens';
import { labelValue, qualifiedName } from './metadata';

/** Keeps pods that do not tolerate it off a node. */
export interface Taint {
  /** The taint's key. */
  readonly key: string;

  /**
   * The taint's value.
   * @default - none
   */
  readonly value?: string;

  /** What happens to pods that do not tolerate it, in Kubernetes' spelling. */
  readonly effect: 'NoSchedule' | 'PreferNoSchedule' | 'NoExecute';
}

/** Tolerates the taint by which nodes are set aside for a cluster's own pods. */
export const CRITICAL_ADDONS = { key: 'CriticalAddonsOnly', operator: 'Exists' };

/**
 * Source: the guides of Cilium, of AWS's CSI drivers and of Istio's CNI, and the prefixes that cluster-autoscaler
 * takes for such taints.
 */
const STARTUP_TAINT =
  /\/agent-not-ready$|^cni\.istio\.io\/not-ready$|^(startup|ignore)-taint\.cluster-autoscaler\.kubernetes\.io\//;

/** Whether it is one that an agent on a new node is known to remove once it is ready. */
export function isStartupTaint({ key }: Taint): boolean {
  return STARTUP_TAINT.test(key);
}

const taint = struct<Taint>({
  key: required(literal(qualifiedName)),
  value: labelValue,
  effect: required(choice(['NoSchedule', 'PreferNoSchedule', 'NoExecute'])),
});

export const taints = refined(listOf(taint, { max: 50 }), (list, path, checks) => {
  const seen = new Set<string>();
  for (const { key, effect } of list) {
    if (seen.has(`${key}:${effect}`)) {
      checks.refuse(
        `${path} has the key ${show(key)} twice with the effect ${effect}, so no node would register. Keep one.`,
      );
    }
    seen.add(`${key}:${effect}`);
  }
  return list;
});

/** `value:Effect`, as the kubelet, Bottlerocket and cluster-autoscaler all write it. */
export function valueAndEffect({ value = '', effect }: Taint): string {
  return `${value}:${effect}`;
}

/** Whether a pod with these raw tolerations may run beside these taints. What synth cannot see counts as yes. */
export function tolerates(tolerations: unknown, nodeTaints: readonly Taint[]): boolean {
  const covers = (toleration: unknown, { key, value = '', effect }: Taint): boolean =>
    isMap(toleration) &&
    (toleration.key || key) === key &&
    (toleration.effect || effect) === effect &&
    (toleration.operator === 'Exists' || isToken(value) || String(toleration.value ?? '') === value);
  return (
    holdsToken(tolerations) ||
    nodeTaints.every(
      (each) =>
        each.effect === 'PreferNoSchedule' ||
        (isList(tolerations) && tolerations.some((toleration) => covers(toleration, each))),
    )
  );
}
