// Reading a state's values, which spell "not set" in several ways.
import type { IRole } from '../../../iam/role';
import type { Draft } from '../draft';
import type { Found, Values } from '../inventory';

/** Those that have been neither imported nor left. */
export function undecided(draft: Draft, all: readonly Found[]): Found[] {
  return all.filter((found) => !draft.imported.has(found) && !draft.left.has(found));
}

/** The attributes of a block that there is at most one of. */
export function blockOf(values: Values, name: string): Values {
  return values[name]?.[0] ?? {};
}

/** A sorted copy of a set, or undefined for an empty one. */
export function setOf(items?: readonly string[] | null): string[] | undefined {
  return items?.length ? items.toSorted() : undefined;
}

export function isSameSet(left?: readonly string[] | null, right?: readonly string[] | null): boolean {
  return new Set(left).symmetricDifference(new Set(right)).size === 0;
}

/** The value, unless it is empty or what the library takes anyway. */
export function unlessDefault<T>(value: T | null | undefined, ...defaults: T[]): T | undefined {
  return value === null || value === '' || defaults.includes(value as T) ? undefined : value;
}

/** The name at the end of an ARN, or a name as it is. */
export function nameIn(arn: string): string {
  return arn.slice(arn.lastIndexOf('/') + 1);
}

/** A role as props take one that was made elsewhere. */
export function roleOf(arn: string): IRole {
  return { arn, name: nameIn(arn) };
}
