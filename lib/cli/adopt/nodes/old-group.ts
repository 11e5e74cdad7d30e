// What is said of a running group, whichever kind it is.
import { isSameSet } from '../cluster/values';
import type { Draft, Reference } from '../draft';
import type { Found, Inventory, Values } from '../inventory';

export type Props = Record<string, unknown>;

/** What every step of the mapping works with. */
export interface Adoption {
  readonly inventory: Inventory;
  readonly draft: Draft;
  readonly cluster: Reference;
}

export interface OldGroup {
  readonly found: Found;
  readonly type: 'ManagedNodeGroup' | 'SelfManagedNodeGroup';
  readonly name: string;
  /** What a person calls it, without any generated suffix. */
  readonly title: string;
  readonly importId: string;
  readonly template?: Found;
  readonly roleArn?: string;
  readonly isWindows: boolean;
  /** Absent if they are in a template that was not found. */
  readonly instanceTypes?: string[];
  /** Why the program should have nothing for it, as a sentence. */
  readonly dismissal?: string;
  /** Why it cannot be imported, as a sentence. */
  readonly obstacle?: string;
  /** The props that it has in either case. */
  readonly common: Props;
  /** The further props that hold it as it is. */
  readonly asItIs: Props;
  /** What an import changes, or does not hold. */
  readonly notes: string[];
  /** The further props of a group that takes its place. */
  readonly asSuccessor: Props;
}

/** The value, unless it is the default or the provider's way to say that there is none. */
export function unless<T>(value: T | null | undefined, ...defaults: unknown[]): T | undefined {
  const isEmpty = !value || (typeof value === 'object' && Object.keys(value).length === 0);
  return isEmpty || defaults.includes(value) ? undefined : value;
}

/** The provider ends a generated name with 26 hexadecimal digits. */
export function withoutSuffix(name: string): string {
  return name.replace(/(?<=.)[0-9a-f]{26}$/, '');
}

/** A size above the minimum tells synth that the group has nodes. The plan reads the live one. */
export function sizeProps(minSize: number, maxSize: number, size: number): Props {
  return { minSize, maxSize, initialSize: size > minSize ? Math.min(size, maxSize) : undefined };
}

export function subnetsProp({ cluster }: Adoption, subnetIds: string[]): string[] | undefined {
  const { subnetIds: defaults } = cluster.target.props;
  const isDefault = Array.isArray(defaults) && isSameSet(defaults, subnetIds);
  return isDefault ? undefined : subnetIds.toSorted();
}

/** Without AWS's own tags, and those that come from the cluster or the provider. */
export function tagsProp({ cluster, draft }: Adoption, tags: [string, string][]): Props | undefined {
  const fromProvider = (draft.provider.defaultTags as Values[] | undefined)?.[0]?.tags;
  const inherited = new Map(Object.entries({ ...fromProvider, ...(cluster.target.props.tags as Values) }));
  return unless(Object.fromEntries(tags.filter(([key, value]) => !/^aws:/.test(key) && inherited.get(key) !== value)));
}
