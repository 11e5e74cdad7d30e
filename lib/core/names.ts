// Physical names and construct ids. Both are in users' state, so what these functions return must never change.
import { hash } from 'node:crypto';
import type { IConstruct } from 'constructs';
import { originOf } from './origin';

const HASH_LENGTH = 8;

function shortHash(text: string): string {
  return hash('sha256', text).slice(0, HASH_LENGTH);
}

/**
 * Letters, digits and dashes, at most `limit` of them, and different for different texts.
 * A long text keeps its end, which is the part that tells siblings apart.
 */
export function uniqueName(text: string, limit: number): string {
  const room = limit - HASH_LENGTH - 1;
  const dashed = text.replace(/[^A-Za-z0-9]+/g, '-').replace(/^-|-$/g, '');
  // One character more shows whether the cut fell inside a word, which is then dropped unless it is the only one.
  const readable = dashed.length <= room ? dashed : dashed.slice(-room - 1).replace(/^[^-]*-|^./, '');
  return readable ? `${readable}-${shortHash(text)}` : shortHash(text);
}

/** A name for what a construct makes, from its path, which includes its stack. */
export function derivedName(scope: IConstruct, limit: number): string {
  return uniqueName(originOf(scope), limit);
}

/** As `derivedName`, for a `name_prefix` to which the provider adds a suffix. */
export function derivedPrefix(scope: IConstruct, limit: number): string {
  return `${derivedName(scope, limit - 1)}-`;
}

/**
 * A derived name that does not start as AWS reserves, which it would in a stack named `eks-prod`. No such name could
 * ever be created, so none is in a state.
 */
export function withoutPrefix(reserved: `${string}-`, name: string): string {
  return name.startsWith(reserved) ? name.replace('-', '_') : name;
}

/** A construct id for one of several children, keyed by its meaning. */
export function childId(kind: string, key: string): string {
  return `${kind}-${uniqueName(key, 48)}`;
}
