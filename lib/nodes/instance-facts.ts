import type { Hardware } from '../os/family';
import { FAMILIES } from './instance-table';

/** What the table knows of an instance type. Its `accelerator` is `none` for one that no EKS image has drivers for. */
export interface InstanceFacts extends Hardware {
  readonly name: string;
  readonly vcpu: number;
  readonly memoryMiB: number;
  /** How many accelerators of any maker it has. A fraction of a GPU counts as 0. */
  readonly acceleratorCount: number;
  /** The most that it takes, which is 0 without EFA. */
  readonly efaInterfaces: number;
  /** On its first network card, which is the only one that pods use. */
  readonly interfaces: number;
  readonly addressesPerInterface: number;
  /** The pods that get an address without prefix delegation, and two on the host's network. The images' default. */
  readonly podsByInterfaces: number;
  /** Also true of bare metal. The others have neither address prefixes nor IPv6 pods. */
  readonly isNitro: boolean;
  readonly hasDisks: boolean;
  readonly hasSpot: boolean;
}

const ACCELERATORS = ['nvidia', 'neuron', 'amd', 'habana', 'qualcomm'];

const parsedFamilies = new Map<string, InstanceFacts[]>();

function parseSize(family: string, familyTraits: string, row: string): InstanceFacts {
  const [size, ...cells] = `${row} ${familyTraits}`.split(' ');
  const [vcpu, memoryGiB, interfaces, addressesPerInterface] = cells.map(Number);
  const traits = new Map(cells.slice(4).map((trait) => trait.split('=') as [string, string]));
  const maker = ACCELERATORS.find((each) => traits.has(each));
  return {
    name: `${family}.${size.replace(/^\d+x$/, '$&large')}`,
    architecture: traits.has('arm') ? 'arm64' : 'x86_64',
    accelerator: maker === 'nvidia' || maker === 'neuron' ? maker : 'none',
    vcpu,
    memoryMiB: memoryGiB * 1024,
    acceleratorCount: maker ? Number(traits.get(maker)) : 0,
    efaInterfaces: Number(traits.get('efa') ?? 0),
    interfaces,
    addressesPerInterface,
    podsByInterfaces: interfaces * (addressesPerInterface - 1) + 2,
    isNitro: !traits.has('xen'),
    hasDisks: traits.has('disks'),
    hasSpot: !traits.has('nospot'),
  };
}

export function knownFamilies(): string[] {
  return Object.keys(FAMILIES);
}

/** A family's types, smallest first. Empty for a family that the table lacks. */
export function typesOfFamily(family: string): readonly InstanceFacts[] {
  if (!Object.hasOwn(FAMILIES, family)) {
    return [];
  }
  if (!parsedFamilies.has(family)) {
    const [traits, ...sizes] = FAMILIES[family].split('|');
    parsedFamilies.set(
      family,
      sizes.map((row) => parseSize(family, traits, row)),
    );
  }
  return parsedFamilies.get(family) ?? [];
}

/** Undefined for a token, and for a type that the table lacks. */
export function instanceFacts(type: string): InstanceFacts | undefined {
  return typesOfFamily(type.split('.')[0]).find(({ name }) => name === type);
}

/** The most pods that EKS recommends. Source: its max-pods-calculator.sh. */
export function podCapOf({ vcpu }: InstanceFacts): number {
  return vcpu > 30 ? 250 : 110;
}

/** The most pods with prefix delegation: what the prefixes hold, within EKS's cap. */
export function podsByPrefixes(type: InstanceFacts): number {
  return Math.min(type.interfaces * (type.addressesPerInterface - 1) * 16 + 2, podCapOf(type));
}
