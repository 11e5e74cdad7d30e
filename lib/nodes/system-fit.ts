// What an operating system can say only once it is told of the machine and the image.
import type { Checks } from '../core/checks';
import { isToken, known } from '../core/tokens';
import { instanceFacts } from './instance-facts';
import type { NodeSpec } from './node-spec';

/** The shares of a node's memory that may be reserved for our number of pods, and without a warning for the user's. */
const DEFAULT_SHARE = 0.25;
const STARVING_SHARE = 0.5;

/**
 * Checks the nodes' settings against their release, and lowers our `maxPods` where the system would reserve too much
 * memory for it. `decides` picks among the types' limits: the least for a group, which launches any of them.
 */
export function fittedToSystem(checks: Checks, node: NodeSpec, types: string[] = [], decides = Math.min): NodeSpec {
  const { os, boot, image } = node;
  if (image.kind !== 'latest') {
    os.checkRelease?.(checks, boot, image.kind === 'release' ? image.value : undefined);
  }
  if (!os.podsWithin || types.length === 0 || isToken(types)) {
    return node;
  }
  const mostPods = (share: number): number =>
    decides(
      ...types.map(instanceFacts).map((type) => {
        const covered = type && os.podsWithin?.(type.memoryMiB * share, boot);
        // Never fewer than it would take without prefixes.
        return type && covered !== undefined ? Math.max(covered, type.podsByInterfaces) : Infinity;
      }),
    );
  const { defaultMaxPods = 0, kubelet } = boot;
  const maxPods = mostPods(DEFAULT_SHARE);
  if ((known(kubelet.maxPods) ?? 0) > mostPods(STARVING_SHARE)) {
    checks.warn(
      `kubelet.maxPods (${kubelet.maxPods}) makes ${os.name} reserve over half of a node's memory. Lower it to ${maxPods}, state kubelet.kubeReserved.memory, or choose larger instanceTypes.`,
    );
  }
  // As a stated one, which also overrides what EKS gives a managed group.
  return kubelet.maxPods === undefined && maxPods < defaultMaxPods
    ? { ...node, boot: { ...boot, kubelet: { ...kubelet, maxPods } } }
    : node;
}
