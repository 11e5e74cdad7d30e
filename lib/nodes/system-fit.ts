// What an operating system can say only once it is told of the machine and the image.
import type { Checks } from '../core/checks';
import { isToken } from '../core/tokens';
import { instanceFacts } from './instance-facts';
import type { NodeSpec } from './node-spec';

/**
 * Checks the nodes' settings against their release, and lowers our `maxPods` where the system would reserve too much
 * memory for it. `decides` picks among the types' limits: the least for a group, which launches any of them.
 */
export function fittedToSystem(checks: Checks, node: NodeSpec, types: string[] = [], decides = Math.min): NodeSpec {
  const { os, boot, image } = node;
  if (image.kind !== 'latest') {
    os.checkRelease?.(checks, boot, image.kind === 'release' ? image.value : undefined);
  }
  const { defaultMaxPods } = boot;
  if (!os.podsWithin || defaultMaxPods === undefined || types.length === 0 || isToken(types)) {
    return node;
  }
  const limits = types.map((type) => {
    const facts = instanceFacts(type);
    const affordable = facts && os.podsWithin?.(facts.memoryMiB, boot);
    // Never fewer than it would take without prefixes.
    return facts && affordable !== undefined ? Math.max(affordable, facts.podsByInterfaces) : defaultMaxPods;
  });
  const maxPods = decides(...limits);
  // As a stated one, which also overrides what EKS gives a managed group.
  return maxPods < defaultMaxPods ? { ...node, boot: { ...boot, kubelet: { ...boot.kubelet, maxPods } } } : node;
}
