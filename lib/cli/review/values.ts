// The values of a plan, whose shapes nothing guarantees, and of which some are not known yet.
import { isDeepStrictEqual } from 'node:util';
import { type DataMap, mapDefined, mapValues, nonEmpty } from '../../core/data';

/** Stands for a value that only the apply will know. */
export const UNKNOWN = Symbol('unknown');

export function isObject(value: unknown): value is DataMap {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function itemsOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

/** The value at a dotted path, in which a number is an index. All that lies within an unknown value is unknown. */
export function at(value: unknown, path: string): unknown {
  return path.split('.').reduce((parent, key) => (parent === UNKNOWN ? parent : (parent as DataMap)?.[key]), value);
}

/** What `read` makes of a value, if that is known. */
export function ifKnown(value: unknown, read: (known: unknown) => unknown): unknown {
  return value === UNKNOWN ? value : read(value);
}

/** Terraform leaves unknown values out, and marks their places in a second tree. */
export function withUnknowns(value: unknown, marks: unknown): unknown {
  if (Array.isArray(marks) && Array.isArray(value)) {
    return value.map((item, index) => withUnknowns(item, marks[index]));
  }
  if (isObject(marks) && isObject(value)) {
    return { ...value, ...mapValues(marks, (mark, key) => withUnknowns(value[key], mark)) };
  }
  return marks === true ? UNKNOWN : value;
}

/** Whether a tree of marks has one at a path, above it or within it. */
export function isMarked(marks: unknown, path: string): boolean {
  const found = path.split('.').reduce((parent, key) => (parent === true ? true : (parent as DataMap)?.[key]), marks);
  return holds(found, true);
}

export function holds(value: unknown, leaf: unknown): boolean {
  return typeof value === 'object' && value ? Object.values(value).some((each) => holds(each, leaf)) : value === leaf;
}

/** Providers write a setting that is not set as null in one place, and as its type's zero in another. */
function withoutZeros(value: unknown): unknown {
  if (Array.isArray(value)) {
    return nonEmpty(value.map(withoutZeros));
  }
  return isObject(value) ? nonEmpty(mapDefined(value, withoutZeros)) : value || undefined;
}

/** Whether a value changes, or may. */
export function differs(before: unknown, after: unknown): boolean {
  return !isDeepStrictEqual(withoutZeros(before), withoutZeros(after));
}

/** Whether it changes whatever the unknown parts of `after` turn out to be. */
export function surelyDiffers(before: unknown, after: unknown): boolean {
  if (!holds(after, UNKNOWN)) {
    return differs(before, after);
  }
  return after !== UNKNOWN && keysOf(before, after).some((key) => surelyDiffers(...within(key, before, after)));
}

/** The keys under which two maps differ, or may. */
export function changedKeys(before: unknown, after: unknown): string[] {
  return keysOf(before, after).filter((key) => differs(...within(key, before, after)));
}

export function keysOf(...values: unknown[]): string[] {
  return [...new Set(values.flatMap((value) => (typeof value === 'object' && value ? Object.keys(value) : [])))];
}

/** What two maps have under a key. */
export function within(key: string, before: unknown, after: unknown): [unknown, unknown] {
  return [(before as DataMap)?.[key], ifKnown(after, (known) => (known as DataMap)?.[key])];
}
