// What node options ask of an instance type. Groups and pools hold their types to the same needs.
import { lowersDensity } from '../addons/cni-settings';
import type { ClusterContext } from '../context/context';
import type { Checks } from '../core/checks';
import { isMap } from '../core/data';
import { type Condition, hcl } from '../core/expression';
import { and, atMost, joined, not, or } from '../core/logic';
import { holdsToken, isToken, known } from '../core/tokens';
import { GIBIBYTE, MEBIBYTE, amountAtPlan, amountOf } from '../kubernetes/quantities';
import { type KubeletSource, decidingSource } from '../os/kubelet-rules';
import { type InstanceFacts, instanceFacts, knownFamilies, typesOfFamily } from './instance-facts';
import { type NodeSpec, kubeletSources } from './node-spec';
import { HOST_PODS, podsByAddresses } from './pod-density';

/** A figure that a type must reach. */
export interface TypeNeed {
  /** May be a token. */
  readonly least: number;
  figureOf(type: InstanceFacts): number;
  /** The prop and its value, as the start of a sentence that ends with `lack`. */
  readonly ask: string;
  /** Completes "m7i.large ...". */
  lack(type: InstanceFacts): string;
  readonly remedy: string;
  /** The only families that can fall short, where they are few. It spares reading the whole table. */
  readonly families?: string[];
  /** Where the need does not apply. */
  readonly unless?: Condition;
  /** Whether a sound program could fall short of it too. */
  readonly isDoubtful?: boolean;
  /** Whether Karpenter knows of it, and so passes over the types that fall short. */
  readonly isKnownToKarpenter?: boolean;
}

/** Pods on the host's network take no address. The images count on two, and a busy node may have a dozen. */
const FURTHER_HOST_PODS = 10;

/** `further` are settings that only one kind of capacity has. */
export function typeNeeds(context: ClusterContext, node: NodeSpec, ...further: KubeletSource[]): TypeNeed[] {
  const sources = kubeletSources(node);
  const limitsPodsPerCore = [...sources, ...further].some((source) => source.limitsPodsPerCore);
  return [
    systemNeed(node),
    efaNeed(node),
    reservationNeed(sources, 'memory'),
    reservationNeed(sources, 'cpu'),
    limitsPodsPerCore ? undefined : addressNeed(context, node, sources),
    interfaceNeed(context, node),
    prefixNeed(context),
  ].filter((need) => need !== undefined);
}

function systemNeed({ boot, os: { name, unfitTypes } }: NodeSpec): TypeNeed | undefined {
  if (!unfitTypes) {
    return undefined;
  }
  const { families, except = [], reason } = unfitTypes;
  return {
    least: 1,
    figureOf: (type) => Number(!families.includes(type.name.split('.')[0]) || except.includes(type.name)),
    families,
    ask: `os (${name}) does not run on every instance type`,
    lack: () => reason,
    remedy: `Choose a newer family than ${families.join(', ')}.`,
    // An image of the user's own may only join the cluster as this system does.
    isDoubtful: boot.hasCustomImage,
  };
}

function efaNeed({ efaInterfaces }: NodeSpec): TypeNeed | undefined {
  return efaInterfaces === undefined
    ? undefined
    : {
        least: efaInterfaces,
        figureOf: (type) => type.efaInterfaces,
        ask: `efaInterfaces (${efaInterfaces}) is more than the instance types take`,
        lack: (type) => (type.efaInterfaces > 0 ? `takes ${type.efaInterfaces}` : 'has no EFA'),
        remedy: 'Lower or remove it, or choose a type with EFA, such as c6in.32xlarge.',
        isKnownToKarpenter: true,
      };
}

interface Reservation {
  /** As far as synth knows it. */
  readonly amount: number;
  /** With the settings that are tokens, and then a token too. */
  readonly total: number;
  /** The settings, for a message. */
  readonly shown: string;
  readonly isRaw: boolean;
}

/** What the kubelet's settings keep from pods. */
export function statedReservation(
  sources: KubeletSource[],
  resource: 'cpu' | 'memory' | 'ephemeral-storage',
): Reservation {
  const signal = { cpu: '', memory: 'memory.available', 'ephemeral-storage': 'nodefs.available' }[resource];
  const parts = (['kubeReserved', 'systemReserved', 'evictionHard'] as const).flatMap((name) => {
    const [key, place] = name === 'evictionHard' ? [signal, `["${signal}"]`] : [resource, `.${resource}`];
    const source = decidingSource(sources, name, key);
    const map = source?.settings[name];
    const quantity = isMap(map) ? map[key] : undefined;
    const amount = typeof quantity === 'string' && isToken(quantity) ? amountAtPlan(quantity) : amountOf(quantity);
    return source && amount ? [{ source, amount, shown: `${source.pathOf(name)}${place} ("${quantity}")` }] : [];
  });
  const amounts = parts.map((part) => part.amount);
  const amount = amounts.reduce((sum, each) => sum + (known(each) ?? 0), 0);
  return {
    amount,
    total: holdsToken(amounts) ? hcl`sum(${amounts})`.number : amount,
    shown: parts.map(({ shown }) => shown).join(' with '),
    isRaw: parts.some(({ source }) => source !== sources[0]),
  };
}

/** Terraform computes in decimals, so a fraction for a factor would not be exact. */
function scaled(amount: number, times: number, by: number): number {
  return isToken(amount) ? hcl`(${amount} * ${times} / ${by})`.number : (amount * times) / by;
}

function reservationNeed(sources: KubeletSource[], resource: 'cpu' | 'memory'): TypeNeed | undefined {
  const { total, shown, isRaw } = statedReservation(sources, resource);
  const isCpu = resource === 'cpu';
  const reserved = isCpu ? scaled(total, 1000, 1) : scaled(total, 1, MEBIBYTE);
  return total === 0
    ? undefined
    : {
        // In millicores or MiB, of which pods need at least one.
        least: isToken(reserved) ? hcl`(floor(${reserved}) + 1)`.number : Math.floor(reserved) + 1,
        figureOf: (type) => (isCpu ? type.vcpu * 1000 : type.memoryMiB),
        ask: `${shown} leaves pods no ${isCpu ? 'CPU' : 'memory'}`,
        lack: (type) => (isCpu ? `has ${type.vcpu} vCPUs` : `has ${type.memoryMiB / 1024} GiB`),
        remedy: `Reserve less${isCpu ? ', as in "250m"' : ''}, or choose larger types.`,
        isKnownToKarpenter: !isRaw,
      };
}

/** Refuses a reservation that takes the whole of the volume that holds pods' data. */
export function checkDiskReservation(checks: Checks, node: NodeSpec): void {
  const { boot, volumes } = node;
  const { total, shown } = statedReservation(kubeletSources(node), 'ephemeral-storage');
  const disk = volumes.find(({ purpose }) => purpose === 'data');
  if (disk && total !== 0 && !boot.instanceStoreRaid) {
    checks.require(
      not(atMost(disk.sizeGiB, scaled(total, 1, GIBIBYTE))),
      () => `${shown} leaves pods nothing of diskSizeGiB (${disk.sizeGiB}). Reserve less, or raise that.`,
    );
  }
}

function addressNeed(
  { facts }: ClusterContext,
  { boot, os }: NodeSpec,
  sources: KubeletSource[],
): TypeNeed | undefined {
  const source = decidingSource(sources, 'maxPods');
  // A flag's value is text. Only the prop is checked as a token.
  const maxPods = source === sources[0] ? boot.kubelet.maxPods : amountOf(source?.settings.maxPods);
  const { hasPrefixDelegation, isExisting, cni } = facts;
  if (maxPods === undefined || os.isWindows || (cni ? cni.isOpen : !isExisting)) {
    return undefined;
  }
  const podsOf = (type: InstanceFacts): number => podsByAddresses(facts, type);
  const prefixProp = isExisting ? "the cluster's prefixDelegation" : 'coreAddons.vpcCni.prefixDelegation';
  return {
    least: maxPods,
    figureOf: (type) => podsOf(type) + FURTHER_HOST_PODS,
    ask: `${source?.pathOf('maxPods')} (${maxPods}) lets pods onto nodes where the VPC CNI has no address for them`,
    lack: (type) => `has addresses for ${podsOf(type)} pods`,
    remedy: hasPrefixDelegation
      ? 'Lower it, or choose other types.'
      : `Lower it, choose larger types, or set ${prefixProp} to true.`,
    unless: !hasPrefixDelegation && boot.isIpv6,
    // Synth cannot see which CNI an existing cluster has.
    isDoubtful: isExisting,
  };
}

function interfaceNeed({ facts }: ClusterContext, { boot, os }: NodeSpec): TypeNeed | undefined {
  return !lowersDensity(facts.cni) || os.isWindows
    ? undefined
    : {
        least: HOST_PODS + 1,
        figureOf: (type) => podsByAddresses(facts, type),
        ask: "The VPC CNI's pod subnets and security groups for pods each take an interface, which leaves none for pods",
        lack: ({ interfaces }) => `has ${Math.min(interfaces, facts.cni?.maxInterfaces ?? Infinity)}`,
        remedy: 'Choose larger types.',
        unless: boot.isIpv6,
        // With prefixes the class states `maxPods`, which Karpenter then believes of every type.
        isKnownToKarpenter: !facts.hasPrefixDelegation,
      };
}

function prefixNeed({ facts, state }: ClusterContext): TypeNeed | undefined {
  // IPv6 has a refusal of its own.
  return !facts.hasPrefixDelegation || state.isIpv6 === true
    ? undefined
    : {
        least: 1,
        figureOf: ({ isNitro }) => Number(isNitro),
        ask: "The cluster's prefixDelegation does not reach types from before Nitro",
        lack: ({ podsByInterfaces }) => `falls back to single addresses, and so to ${podsByInterfaces} pods`,
        remedy: 'Choose a newer generation.',
        isDoubtful: true,
      };
}

export function isMetBy(need: TypeNeed, type: InstanceFacts): Condition {
  return or(need.unless ?? false, atMost(need.least, need.figureOf(type)));
}

/** The message for some types that fall short of a need. */
export function shortfall(need: TypeNeed, types: readonly InstanceFacts[]): string {
  const shown = types.slice(0, 3).map((type) => `${type.name} ${need.lack(type)}`);
  return `${need.ask}: ${shown.join(', ')}${types.length > 3 ? `, and ${types.length - 3} more` : ''}. ${need.remedy}`;
}

/** Holds every one of the types that the table knows to a need. Only a known shortfall is warned of. */
export function requireOfEvery(checks: Checks, need: TypeNeed, types: string[]): void {
  if (holdsToken(types) && !need.isDoubtful) {
    const short = (need.families ?? knownFamilies())
      .flatMap(typesOfFamily)
      .filter((type) => isToken(need.least) || need.figureOf(type) < need.least);
    const figures = Object.fromEntries(short.map((type) => [type.name, need.figureOf(type)]));
    const isMet = hcl`alltrue([for type in ${types} : lookup(${figures}, type, ${need.least}) >= ${need.least}])`;
    checks.require(
      or(need.unless ?? false, short.length === 0 || isMet),
      () => `${need.ask}: instanceTypes is ${joined(', ', types)}. ${need.remedy}`,
    );
    return;
  }
  const short = types.flatMap((type) => instanceFacts(type) ?? []).filter((type) => isMetBy(need, type) !== true);
  const isMet = and(...short.map((type) => isMetBy(need, type)));
  if (!need.isDoubtful) {
    checks.require(isMet, () => shortfall(need, short));
  } else if (isMet === false) {
    checks.warn(shortfall(need, short));
  }
}

/** For nodes that are to be spot. AWS may add a type to the spot market, so it is only a warning. */
export const SPOT_NEED: TypeNeed = {
  least: 1,
  figureOf: ({ hasSpot }) => Number(hasSpot),
  ask: 'Spot capacity is asked for, which EC2 does not sell of every type',
  lack: () => 'has none',
  remedy: 'Choose other types, or on-demand.',
  isDoubtful: true,
};
