// A Python `dict` that stands for a struct in a list or a union arrives with the keys that its author typed.
import { type Checks, show } from './checks';
import type { DataMap } from './data';

/** jsii's kernel sets this on each map from another language. */
const WIRE_TYPE = Symbol.for('$jsii$wireType$');

export function isDict(value: unknown): value is DataMap {
  return typeof value === 'object' && value !== null && WIRE_TYPE in value;
}

/** A copy with `sizeGiB` for `size_gib` and `from` for `from_`. A key that is no field's stays, to be refused. */
export function withFieldNames(dict: DataMap, names: readonly string[], path: string, checks: Checks): DataMap {
  const bare = (key: string): string => key.replaceAll('_', '').toLowerCase();
  const result = new Map<string, unknown>();
  for (const [key, value] of Object.entries(dict)) {
    const name = names.find((each) => bare(each) === bare(key)) ?? key;
    if (result.has(name)) {
      checks.refuse(`${path} has the key ${show(name)} twice, spelt differently. Keep one.`);
    }
    result.set(name, value);
  }
  return Object.fromEntries(result);
}
