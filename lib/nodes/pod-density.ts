// How many pods a node has addresses for. The images and Karpenter count on all of its interfaces.
import type { IConstruct } from 'constructs';
import { lowersDensity, reservedInterfaces } from '../addons/cni-settings';
import { checkPodZones } from '../addons/pod-subnets';
import type { ClusterContext } from '../context/context';
import type { ClusterFacts, CniFacts } from '../context/facts';
import type { Tags } from '../core/aws';
import type { Checks } from '../core/checks';
import { hcl, resolved } from '../core/expression';
import { joined } from '../core/logic';
import { holdsToken, known } from '../core/tokens';
import { type InstanceFacts, instanceFacts, knownFamilies, podCapOf, typesOfFamily } from './instance-facts';
import type { NodeSpec } from './node-spec';
import { fittedToSystem } from './system-fit';

/** aws-node and kube-proxy, which take no address. */
export const HOST_PODS = 2;

const ADDRESSES_IN_PREFIX = 16;

/** Source: `IsTrunkingCompatible` in aws/amazon-vpc-resource-controller-k8s, pkg/aws/vpc/limits.go. */
function hasTrunk({ name, isNitro }: InstanceFacts): boolean {
  return isNitro && !/^t\d/.test(name);
}

/** The pods that get an address, and those on the host's network. */
export function podsByAddresses({ cni, hasPrefixDelegation }: ClusterFacts, type: InstanceFacts): number {
  const interfaces =
    Math.min(type.interfaces, cni?.maxInterfaces ?? Infinity) - reservedInterfaces(cni, hasTrunk(type));
  const perSlot = hasPrefixDelegation && type.isNitro ? ADDRESSES_IN_PREFIX : 1;
  return Math.max(interfaces, 0) * (type.addressesPerInterface - 1) * perSlot + HOST_PODS;
}

/** What is left of the user data without the props. It is the user's own, and may set the same things. */
export function rawUserData(scope: IConstruct, { os, boot }: NodeSpec): string {
  const bare = { ...boot, kubelet: {}, defaultMaxPods: undefined, labels: {}, taints: [] };
  return resolved(scope, os.userData('self', bare) ?? '');
}

/**
 * The nodes as their operating system and the cluster's CNI let them be. A group launches any of its types, so the
 * least decides. Karpenter knows what is reserved, and passes over a type that has no room left.
 */
export function fittedToCluster(
  checks: Checks,
  context: ClusterContext,
  stated: NodeSpec,
  types: string[] | undefined,
  kind: 'group' | 'pool',
): NodeSpec {
  const { facts, state } = context;
  const isPool = kind === 'pool';
  const node = fittedToSystem(checks, stated, types, isPool ? Math.max : Math.min);
  // Windows pods get their addresses from the control plane, on the primary interface.
  if (!facts.cni || !lowersDensity(facts.cni) || node.os.isWindows) {
    return node;
  }
  checkPodZones(checks, context, node.subnetIds, isPool);
  const marked = { ...node, tags: { ...node.tags, ...markOf(facts.cni) } };
  const { kubelet, defaultMaxPods } = node.boot;
  const isUsers = stated.boot.kubelet.maxPods !== undefined || /max.?pods/i.test(rawUserData(checks.scope, stated));
  // One prefix holds all of an IPv6 node's pods. With single addresses, Karpenter counts for each type by `reservedENIs`.
  const isLeftToKarpenter = isPool && facts.cni.maxInterfaces === undefined && !(types && defaultMaxPods);
  if (isUsers || isLeftToKarpenter || state.isIpv6 === true) {
    return marked;
  }
  const maxPods = leastPods(checks, facts, types ?? [], known(kubelet.maxPods) ?? defaultMaxPods);
  // As a stated one, which also overrides what EKS gives a managed group.
  return maxPods === undefined
    ? marked
    : { ...marked, boot: { ...node.boot, defaultMaxPods: maxPods, kubelet: { ...kubelet, maxPods } } };
}

/** The CNI sets a node up once. Instances get their tags at launch, so a change of this one replaces every node. */
function markOf({ hasCustomNetworking, hasPodSecurityGroups }: CniFacts): Tags {
  const features = [hasCustomNetworking && 'pod-subnets', hasPodSecurityGroups && 'security-groups'].filter(Boolean);
  return features.length > 0 ? { 'cdktf-eks:pod-network': features.join('+') } : {};
}

function leastPods(checks: Checks, facts: ClusterFacts, types: string[], limit = Infinity): number | undefined {
  const podsOf = (type: InstanceFacts): number => Math.min(podsByAddresses(facts, type), podCapOf(type), limit);
  const problem = (what: string): string =>
    `The VPC CNI's settings leave nodes fewer addresses than usual, and cdktf-eks cannot count those of ${what}. State kubelet.maxPods.`;
  if (holdsToken(types)) {
    const all = knownFamilies().flatMap(typesOfFamily);
    const table = Object.fromEntries(all.map((type) => [type.name, podsOf(type)]));
    const least = hcl`min([for type in ${types} : lookup(${table}, type, 0)]...)`;
    checks.require(hcl`(${least} > 0)`, () => problem(`instanceTypes (${joined(', ', types)})`));
    return least.number;
  }
  const strangers = types.filter((type) => !instanceFacts(type));
  if (types.length === 0 || strangers.length > 0) {
    checks.warn(problem(strangers.join(', ') || 'types that instanceTypes does not list'));
  }
  const figures = types.flatMap((type) => instanceFacts(type) ?? []).map(podsOf);
  return figures.length > 0 ? Math.min(...figures) : undefined;
}
