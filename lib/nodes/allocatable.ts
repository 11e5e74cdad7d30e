// The most that a group's node can offer pods. Source: the defaults of nodeadm in awslabs/amazon-eks-ami, which
// Bottlerocket and Karpenter share.
import type { Room } from '../context/footprints';
import type { Allocatable } from '../context/room';
import { holdsToken, known } from '../core/tokens';
import { MEBIBYTE } from '../kubernetes/quantities';
import type { GroupSpec } from './group';
import { type InstanceFacts, instanceFacts } from './instance-facts';
import { type NodeSpec, kubeletSources } from './node-spec';
import { rawUserData } from './pod-density';
import { statedReservation } from './type-needs';

const UNKNOWN: Room = { pods: Infinity, cpu: Infinity, memory: Infinity };

/** The hypervisor and the kernel keep more than the rest. */
const MOST_SHARE_OF_MEMORY = 0.98;

const EVICTION_MIB = 100;

/** The cores that are reserved of each of the first four, and of each further one. */
const RESERVED_OF_CORE = [0.06, 0.01, 0.005, 0.005, 0.0025];

/** Of the largest of its types, in each resource. */
export function allocatableOf({ construct, instanceTypes, node }: GroupSpec): Allocatable {
  const types = instanceTypes.map(instanceFacts).filter((type) => type !== undefined);
  if (holdsToken(instanceTypes) || types.length < instanceTypes.length) {
    return UNKNOWN;
  }
  const { boot } = node;
  const isTuned = boot.hasCustomImage || /max.?pods|reserved|eviction/i.test(rawUserData(construct, node));
  const rooms = types.map((type) => (isTuned ? capacityOf(type) : allocatableOn(type, node)));
  const most = (resource: keyof Room): number => Math.max(...rooms.map((room) => room[resource]));
  return {
    pods: most('pods'),
    cpu: most('cpu'),
    memory: most('memory'),
    hasStatedMaxPods: !isTuned && ![undefined, boot.defaultMaxPods].includes(boot.kubelet.maxPods),
  };
}

function capacityOf({ vcpu, memoryMiB }: InstanceFacts): Room {
  return { pods: Infinity, cpu: vcpu, memory: memoryMiB * MEBIBYTE * MOST_SHARE_OF_MEMORY };
}

function allocatableOn(type: InstanceFacts, node: NodeSpec): Room {
  const { kubelet, defaultMaxPods } = node.boot;
  const sources = kubeletSources(node);
  const { kubeReserved, evictionHard } = kubelet;
  const maxPods = kubelet.maxPods ?? defaultMaxPods ?? type.podsByInterfaces;
  const pods = known(maxPods) ?? Infinity;
  const { cpu, memory } = capacityOf(type);
  // Some images reserve for the pods that the interfaces allow, whatever the kubelet is told.
  const memoryMiB = 255 + 11 * Math.min(known(maxPods) ?? 0, type.podsByInterfaces);
  const cores = Array.from({ length: type.vcpu }, (_item, core) => RESERVED_OF_CORE[Math.min(core, 4)]);
  // A stated reservation may take the place of the whole default.
  const defaults = {
    cpu: kubeReserved ? 0 : cores.reduce((sum, share) => sum + share, 0),
    memory: ((kubeReserved ? 0 : memoryMiB) + (evictionHard ? 0 : EVICTION_MIB)) * MEBIBYTE,
  };
  return {
    pods,
    cpu: cpu - defaults.cpu - statedReservation(sources, 'cpu').amount,
    memory: memory - defaults.memory - statedReservation(sources, 'memory').amount,
  };
}
