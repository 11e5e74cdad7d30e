// Plain data trees, such as Helm values and Bottlerocket settings.
import { tokenOf } from './tokens';

export type DataMap = Record<string, unknown>;

/** Whether a value is a map whose keys synth knows. */
export function isMap(value: unknown): value is DataMap {
  if (typeof value !== 'object' || value === null) {
    return false;
  }
  // Compared by shape, since objects may come from another realm, as under Jest.
  const prototype: unknown = Object.getPrototypeOf(value);
  return (prototype === null || Object.getPrototypeOf(prototype) === null) && !tokenOf(value);
}

/** Whether a value is a list whose length synth knows. */
export function isList(value: unknown): value is unknown[] {
  return Array.isArray(value) && !tokenOf(value);
}

export function mapValues<From, To>(
  map: Record<string, From>,
  convert: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, convert(value, key)]));
}

/** A converted copy without the entries that are, or become, undefined. Synth spends much of its time here. */
export function mapDefined(
  map: object,
  convert: (value: unknown, key: string) => unknown = (value) => value,
  rename: (key: string) => string = (key) => key,
): DataMap {
  // Assigning is quicker than `Object.fromEntries`, but would lose the key `__proto__`.
  let result: DataMap = {};
  for (const key of Object.keys(map)) {
    const input = (map as DataMap)[key];
    const value = input === undefined ? undefined : convert(input, key);
    if (value !== undefined && key === '__proto__') {
      result = { ...result, [key]: value };
    } else if (value !== undefined) {
      result[rename(key)] = value;
    }
  }
  return result;
}

/** The map, or undefined if it has no entries. */
export function nonEmpty<T extends object>(map: T | undefined): T | undefined {
  return map && Object.values(map).some((value) => value !== undefined) ? map : undefined;
}

/** Later layers win: maps merge and everything else replaces. */
export function merge(...layers: (DataMap | undefined)[]): DataMap {
  const result = new Map<string, unknown>();
  for (const [key, value] of layers.flatMap((layer) => Object.entries(layer ?? {}))) {
    const earlier = result.get(key);
    if (value !== undefined) {
      result.set(key, isMap(earlier) && isMap(value) ? merge(earlier, value) : value);
    }
  }
  return Object.fromEntries(result);
}

/** The value at a dotted path. */
export function valueAt(data: unknown, path: string): unknown {
  return path.split('.').reduce((parent, key) => (isMap(parent) ? parent[key] : undefined), data);
}

/** A copy with the value at a dotted path replaced. */
export function withValueAt(data: unknown, path: string, value: unknown): DataMap {
  const [key, ...rest] = path.split('.');
  const map = isMap(data) ? data : {};
  return { ...map, [key]: rest.length === 0 ? value : withValueAt(map[key], rest.join('.'), value) };
}

/** A copy with every leaf converted. A token counts as a leaf. */
export function mapLeaves(data: unknown, convert: (leaf: unknown) => unknown): unknown {
  if (isList(data)) {
    return data.map((item) => mapLeaves(item, convert));
  }
  return isMap(data) ? mapValues(data, (item) => mapLeaves(item, convert)) : convert(data);
}

/** The paths at which merging `raw` over `base` would discard something of `base`. */
export function clashes(base: DataMap, raw: DataMap, prefix = ''): string[] {
  return Object.entries(raw).flatMap(([key, value]) => {
    const earlier = Object.hasOwn(base, key) ? base[key] : undefined;
    if (isMap(earlier) && isMap(value)) {
      return clashes(earlier, value, `${prefix}${key}.`);
    }
    return earlier === undefined || value === undefined || earlier === value ? [] : [prefix + key];
  });
}

/** A sorted copy, so that the output does not depend on the order of declaration. */
export function sortedBy<T>(items: Iterable<T>, key: (item: T) => string): T[] {
  return Array.from(items, (item) => ({ item, key: key(item) }))
    .sort((left, right) => Number(left.key > right.key) - Number(left.key < right.key))
    .map(({ item }) => item);
}

/** The items of a table that is written as text. */
export function words(list: string): string[] {
  return list.trim().split(/\s+/);
}
