// Readers check one prop and return it in its clean form, or refuse it and return undefined.
// Callers may be plain JavaScript, so no reader trusts the declared type.
import { type IResolvable, Token } from 'cdktf';
import { type Checks, nearest, refuseUnknownKeys, show } from './checks';
import { type DataMap, isList, isMap } from './data';
import { isDict, withFieldNames } from './dicts';
import { hcl } from './expression';
import { and, atMost, lengthOf, matches, numberOf, stringOf } from './logic';
import { isToken, tokenOf, withStatedValues } from './tokens';

export interface Reader<T> {
  (value: unknown, path: string, checks: Checks): T | undefined;
  readonly isRequired?: boolean;
}

/** A reader for every prop of T. */
export type Fields<T> = { readonly [Key in keyof T]-?: Reader<NonNullable<T[Key]>> };

const LONGEST_TEXT = 65_536;
const MOST_ITEMS = 1000;
const DEEPEST_DATA = 32;
const MOST_DATA_VALUES = 100_000;
const MOST_DATA_CHARACTERS = 4_000_000;

/** Reads a construct's props. Throws at once if they are too broken for further checks. */
export function readProps<T>(checks: Checks, reader: Reader<T>, props: unknown): T {
  const result = reader(props ?? {}, '', checks);
  if (result === undefined) {
    throw checks.error();
  }
  return result;
}

export function required<T>(reader: Reader<T>): Reader<T> {
  return Object.assign((value: unknown, path: string, checks: Checks) => reader(value, path, checks), {
    isRequired: true,
  });
}

/** A reader with a further step, which runs only on what the first accepted. */
export function refined<T, Result>(
  reader: Reader<T>,
  refine: (value: T, path: string, checks: Checks) => Result | undefined,
): Reader<Result> {
  return (input, path, checks) => {
    const value = reader(input, path, checks);
    return value === undefined ? undefined : refine(value, path, checks);
  };
}

/** Refuses a token, for a prop that decides which resources there are. */
export function literal<T>(reader: Reader<T>): Reader<T> {
  return (input, path, checks) => {
    const value = typeof input === 'string' && isToken(input) ? withStatedValues(input) : input;
    return isToken(value)
      ? checks.refuse(`${path} (a token) must be known at synth. Write the value in the code.`)
      : reader(value, path, checks);
  };
}

export interface TextRule {
  /** Must mean the same in RE2. */
  readonly pattern?: RegExp;
  /** Completes "must be ...". */
  readonly expected?: string;
  readonly maxLength?: number;
  /** Turns what users type into the clean form. Trims by default. */
  readonly clean?: (text: string) => string;
  /** Whether to skip the rule for a token. Right for ids and ARNs, which other resources supply. */
  readonly trustTokens?: boolean;
}

export function text(rule: TextRule = {}): Reader<string> {
  const { pattern, expected = 'text that is not empty', maxLength, clean = (input) => input.trim() } = rule;
  return (input, path, checks) => {
    if (typeof input !== 'string' && (typeof input === 'number' || !isToken(input))) {
      return checks.refuse(`${path} (${show(input)}) must be a string${rule.expected ? `: ${expected}` : ''}.`);
    }
    const value = typeof input === 'string' ? input : Token.asString(tokenOf(input));
    if (value.length > LONGEST_TEXT) {
      return checks.refuse(`${path} (${show(value)}) must have at most ${maxLength ?? LONGEST_TEXT} characters.`);
    }
    if (isToken(value) && (rule.trustTokens || !(pattern || maxLength))) {
      return value;
    }
    const cleaned = isToken(value) ? value : clean(value);
    const isWellFormed = pattern ? matches(cleaned, pattern) : cleaned !== '';
    const fits = maxLength === undefined || atMost(lengthOf(cleaned), maxLength);
    checks.require(isWellFormed, () => `${path} (${show(value)}) must be ${expected}.`);
    checks.require(
      fits,
      () => `${path} (${show(value)}) has ${lengthOf(cleaned)} characters; the limit is ${maxLength}. Shorten it.`,
    );
    return isWellFormed === false ? undefined : cleaned;
  };
}

export function integer(min: number, max: number): Reader<number> {
  return (input, path, checks) => {
    const token = tokenOf(input);
    const value = token ? Token.asNumber(token) : (input as number);
    const isWhole = token ? hcl`(floor(${value}) == tonumber(${value}))` : Number.isInteger(value);
    const isValid = isWhole && and(isWhole, atMost(min, value), atMost(value, max));
    checks.require(
      isValid,
      () =>
        `${path} (${show(token ? value : input)}) must be a whole number from ${min} to ${max}${!token && typeof input === 'string' ? ', without quotes' : ''}.`,
    );
    return isValid === false ? undefined : value;
  };
}

/** As `integer`, for a number that goes into a document. */
export function count(min: number, max: number): Reader<number> {
  return refined(integer(min, max), numberOf);
}

/** A boolean that synth must know. */
export const flag: Reader<boolean> = literal((value, path, checks) =>
  typeof value === 'boolean' ? value : checks.refuse(`${path} (${show(value)}) must be true or false.`),
);

/** A boolean or a token. */
export const condition: Reader<boolean | IResolvable> = (value, path, checks) =>
  tokenOf(value) ?? flag(value, path, checks);

/** One of a few words, in any letter case and with any of `-` and `_`. */
export function choice<T extends string>(words: readonly T[], aliases: Record<string, T> = {}): Reader<T> {
  const bare = (word: string): string => word.toLowerCase().replace(/[-_\s]/g, '');
  return literal((value, path, checks) => {
    const typed = typeof value === 'string' || typeof value === 'number' ? bare(String(value)) : '';
    const word =
      words.find((each) => bare(each) === typed) ?? (Object.hasOwn(aliases, typed) ? aliases[typed] : undefined);
    const hint = (): string => (typed ? ` Did you mean "${nearest(String(value), words)}"?` : '');
    return word ?? checks.refuse(`${path} (${show(value)}) must be one of ${words.join(', ')}.${hint()}`);
  });
}

export interface ListRule {
  readonly min?: number;
  readonly max?: number;
}

/** A list whose length synth knows. Its items may be tokens. */
export function listOf<T>(item: Reader<T>, { min = 0, max = MOST_ITEMS }: ListRule = {}): Reader<T[]> {
  return (value, path, checks) => {
    if (isToken(value)) {
      return checks.refuse(`${path} (a token) must be a list whose length is known at synth. Write out its items.`);
    }
    if (!isList(value)) {
      return checks.refuse(`${path} (${show(value)}) must be a list. Put its items in square brackets.`);
    }
    if (value.length < min || value.length > max) {
      const [noun, remedy] = [value.length === 1 ? 'item' : 'items', value.length < min ? 'Add' : 'Remove'];
      const gap = Math.max(min - value.length, value.length - max);
      return checks.refuse(
        `${path} has ${value.length} ${noun}, and must have from ${min} to ${max}. ${remedy} ${gap}.`,
      );
    }
    const items = Array.from(value, (each, index) => item(each, `${path}[${index}]`, checks));
    const accepted = items.filter((each) => each !== undefined);
    return accepted.length < items.length && accepted.length < min ? undefined : accepted;
  };
}

/** A list of strings, each kept once, or a token for a whole list. */
export function stringList(item: Reader<string>, rule: ListRule = {}): Reader<string[]> {
  const { min = 0, max } = rule;
  const readList = listOf(item, rule);
  return (value, path, checks) => {
    const token = typeof value === 'number' ? undefined : tokenOf(value);
    const items = token ? Token.asList(token) : readList(value, path, checks);
    if (items === undefined) {
      return undefined;
    }
    const list = token ? items : [...new Set(items)];
    checks.require(
      and(min === 0 || atMost(min, lengthOf(list)), max === undefined || atMost(lengthOf(list), max)),
      () => `${path} has ${lengthOf(list)} different items, and must have from ${min} to ${max ?? MOST_ITEMS}.`,
    );
    return list;
  };
}

/** A map whose keys synth knows. An undefined entry is left out. */
export function mapOf<T>(key: Reader<string>, item: Reader<T>, max = MOST_ITEMS): Reader<Record<string, T>> {
  const readKey = literal(key);
  return (value, path, checks) => {
    if (!isMap(value)) {
      return checks.refuse(
        `${path} (${show(value)}) must be a map whose keys are known at synth. Write out its entries.`,
      );
    }
    const entries = Object.entries(value).filter(([, each]) => each !== undefined);
    if (entries.length > max) {
      return checks.refuse(`${path} has ${entries.length} entries; the limit is ${max}. Remove some.`);
    }
    const result = new Map<string, T>();
    for (const [typedKey, each] of entries) {
      const name = readKey(typedKey, `${path} key`, checks);
      const read = item(each, `${path}[${show(typedKey)}]`, checks);
      if (name !== undefined && result.has(name)) {
        checks.refuse(`${path} has the key ${show(name)} twice, spelt differently. Keep one.`);
      } else if (name !== undefined && read !== undefined) {
        result.set(name, read);
      }
    }
    return Object.fromEntries(result);
  };
}

/** A string, number, boolean or token, as a string. */
export const scalar: Reader<string> = (value, path, checks) => {
  if (typeof value === 'string' && value.length > LONGEST_TEXT) {
    return checks.refuse(`${path} (${show(value)}) must have at most ${LONGEST_TEXT} characters.`);
  }
  const isScalar = typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value);
  return isScalar || (isToken(value) && !Array.isArray(value))
    ? stringOf(value)
    : checks.refuse(`${path} (${show(value)}) must be a string, a number or a boolean.`);
};

/** A plain object or an instance of a class, but not a list, a `Map`, a `Date` or a token. */
function isObject(value: unknown): value is object {
  return Object.prototype.toString.call(value) === '[object Object]' && !isToken(value);
}

/** Someone else's object, of which we read some fields. */
export function fieldsOf<T>(fields: Fields<T>): Reader<T> {
  const readers = Object.entries<Reader<unknown>>(fields);
  return (value, path, checks) => {
    if (!isObject(value)) {
      const keys = readers.slice(0, 4).map(([name]) => name);
      return checks.refuse(
        `${path || 'props'} (${show(value)}) must be an object with keys such as ${keys.join(', ')}.`,
      );
    }
    const result: DataMap = {};
    let isComplete = true;
    for (const [name, reader] of readers) {
      const input = (value as DataMap)[name];
      const isOmitted = input === undefined || input === null;
      if (isOmitted && !reader.isRequired) {
        continue;
      }
      const place = path ? `${path}.${name}` : name;
      const read = isOmitted ? checks.refuse(`${place} is required.`) : reader(input, place, checks);
      if (read !== undefined) {
        result[name] = read;
      } else if (reader.isRequired) {
        isComplete = false;
      }
    }
    return isComplete ? (result as T) : undefined;
  };
}

/** An object of props. A key that it does not have is refused with the nearest one. */
export function struct<T>(fields: Fields<T>): Reader<T> {
  const read = fieldsOf(fields);
  const keys = Object.keys(fields);
  return (input, path, checks) => {
    const value = isDict(input) ? withFieldNames(input, keys, path, checks) : input;
    if (isObject(value)) {
      refuseUnknownKeys(checks, path, value, keys);
    }
    return read(value, path, checks);
  };
}

/** An object that passes a test, such as one of our constructs. `expected` completes "must be ...". */
export function objectThat<T>(test: (value: object) => boolean, expected: string): Reader<T> {
  return (value, path, checks) =>
    typeof value === 'object' && value !== null && test(value)
      ? (value as T)
      : checks.refuse(`${path} (${show(value)}) must be ${expected}.`);
}

/** Raw settings: a copy of any JSON data with tokens, within limits that also stop a cycle. */
export function dataWithin(deepest: number): Reader<DataMap> {
  return (root, rootPath, checks) => {
    if (!isMap(root)) {
      return checks.refuse(`${rootPath} (${show(root)}) must be an object whose keys are known at synth.`);
    }
    // Python's `None` in a list arrives as undefined.
    const gap = isDict(root) ? null : undefined;
    let values = 0;
    let characters = 0;
    let exceeded: string | undefined;
    const copy = (value: unknown, path: string, depth: number): unknown => {
      values += 1;
      characters += typeof value === 'string' ? value.length : 0;
      if (depth > deepest) {
        exceeded ??= `is cyclic or nested more than ${deepest} deep. Flatten it`;
      } else if (values > MOST_DATA_VALUES || characters > MOST_DATA_CHARACTERS) {
        exceeded ??= `has more than ${MOST_DATA_VALUES} values or ${MOST_DATA_CHARACTERS} characters. Shrink it`;
      }
      if (exceeded) {
        return undefined;
      }
      if (isList(value)) {
        return value.map((item, index) => copy(item === undefined ? gap : item, `${path}[${index}]`, depth + 1));
      }
      if (isMap(value)) {
        return Object.fromEntries(
          Object.entries(value).map(([key, item]) => [key, copy(item, `${path}.${key}`, depth + 1)]),
        );
      }
      const isData =
        ['string', 'boolean', 'undefined'].includes(typeof value) || value === null || Number.isFinite(value);
      return isData || isToken(value)
        ? value
        : checks.refuse(
            `${path} (${show(value)}) must be plain data: a string, number, boolean, null, list, map or token.`,
          );
    };
    const result = copy(root, rootPath, 0) as DataMap;
    return exceeded ? checks.refuse(`${rootPath} ${exceeded}.`) : result;
  };
}

export const rawData = dataWithin(DEEPEST_DATA);
