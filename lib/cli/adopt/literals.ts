// Values as TypeScript source. Whatever a name or a tag holds, it stays text.
import { Call, Reference } from './draft';

/** What the program calls the things that a value refers to. */
export interface Names {
  of(reference: Reference): string;
  ofType(type: string): string;
}

/** Characters that would hide, or reorder what a reader sees. */
const INVISIBLE = /(?![\n\t ])[\p{C}\p{Z}]/gu;

const visible = (text: string): string =>
  text.replace(INVISIBLE, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

export function literalOf(value: unknown, names: Names, asText = (text: string): string => text): string {
  const nested = (each: unknown): string => literalOf(each, names, asText);
  if (value instanceof Reference) {
    return [names.of(value), ...value.members].join('.');
  }
  if (value instanceof Call) {
    return `${names.ofType(value.type)}.${value.method}(${value.argument === undefined ? '' : nested(value.argument)})`;
  }
  if (Array.isArray(value)) {
    return `[${value.filter((item) => item !== undefined).map(nested)}]`;
  }
  if (typeof value === 'object' && value !== null) {
    const entries = Object.entries(value).filter(([, each]) => each !== undefined);
    return `{${entries.map(([key, each]) => property(asText(key), nested(each), each instanceof Reference))}}`;
  }
  return typeof value === 'string' ? stringOf(asText(value)) : String(value);
}

export function commentOf(text: string): string {
  return visible(text).replace(/^/gm, '// ');
}

function property(key: string, value: string, isReference: boolean): string {
  if (isReference && key === value && !key.includes('.')) {
    return key;
  }
  // As a plain key, this one would set the object's prototype.
  return key === '__proto__' ? `['__proto__']:${value}` : `${visible(JSON.stringify(key))}:${value}`;
}

/** Text of several lines is written as those lines. */
function stringOf(text: string): string {
  return visible(text.trim().includes('\n') ? `\`${text.replace(/[`\\]|\$\{/g, '\\$&')}\`` : JSON.stringify(text));
}
