import { type IResolvable, Token, Tokenization } from 'cdktf';

/** How a string token, or a number token pasted into a string, looks until cdktf resolves it. */
const PASTED_TOKEN = /(\$\{TfToken\[[\w:.-]+\]\}|-8\.\d+e\+298)/;

/** A piece of a string: text, or the token that was pasted there. */
export type Fragment = string | IResolvable;

/** Splits a string into its text and its tokens. Empty text is left out. */
export function fragmentsOf(text: string): Fragment[] {
  return text
    .split(PASTED_TOKEN)
    .map((piece, index) => (index % 2 === 0 ? piece : (pastedToken(piece) ?? piece)))
    .filter((fragment) => fragment !== '');
}

/** The part of a text that synth knows. */
export function withoutTokens(text: string): string {
  return isToken(text)
    ? fragmentsOf(text)
        .filter((part) => typeof part === 'string')
        .join('')
    : text;
}

// cdktf's look-up is slow, and the same few tokens occur all over a stack.
const pastedTokens = new Map<string, IResolvable | undefined>();

function pastedToken(piece: string): IResolvable | undefined {
  return pastedTokens.getOrInsertComputed(piece, () =>
    piece.startsWith('-') ? Tokenization.reverseNumber(Number(piece)) : Tokenization.reverseString(piece).firstToken,
  );
}

/** The token that a value stands for as a whole, in any of cdktf's encodings. */
export function tokenOf(value: unknown): IResolvable | undefined {
  if (typeof value === 'string') {
    const isOneToken = value.startsWith('${TfToken[') && value.indexOf('}') === value.length - 1;
    return isOneToken ? pastedToken(value) : undefined;
  }
  if (typeof value === 'number') {
    return value < -1e280 ? Tokenization.reverseNumber(value) : undefined;
  }
  if (typeof value !== 'object' || value === null) {
    return undefined;
  }
  if (Array.isArray(value)) {
    return value.length === 1 ? listTokenOf(value) : undefined;
  }
  if (Tokenization.isResolvable(value)) {
    return value as IResolvable;
  }
  // Only the first key counts, and this is quicker than a list of all.
  for (const key in value) {
    return key.startsWith('&{TfToken[') ? Tokenization.reverseMap({ ...value }) : undefined;
  }
  return undefined;
}

function listTokenOf(list: unknown[]): IResolvable | undefined {
  const [item] = list;
  if (typeof item === 'number') {
    return item < -1e280 ? Tokenization.reverseNumberList([item]) : undefined;
  }
  return typeof item === 'string' && item.startsWith('#{TfToken[') ? Tokenization.reverseList([item]) : undefined;
}

/** Whether Terraform, not synth, decides this value. A list or map that merely holds tokens is not one. */
export function isToken(value: unknown): boolean {
  if (typeof value === 'string') {
    return PASTED_TOKEN.test(value) && fragmentsOf(value).some((fragment) => typeof fragment !== 'string');
  }
  return tokenOf(value) !== undefined;
}

/** Whether a value is a token, or holds one at any depth. */
export function holdsToken(value: unknown): boolean {
  if (isToken(value)) {
    return true;
  }
  return (
    typeof value === 'object' &&
    value !== null &&
    Object.entries(value).some(([key, item]) => isToken(key) || holdsToken(item))
  );
}

/** The value if synth knows it, and undefined if it is a token. */
export function known<T>(value: T): T | undefined {
  return isToken(value) ? undefined : value;
}

/** Encodes a token in the same JavaScript type as `sample`. */
export function encodedLike<T>(sample: T, token: IResolvable): T {
  if (typeof sample === 'string') {
    return Token.asString(token) as T;
  }
  if (typeof sample === 'number') {
    return Token.asNumber(token) as T;
  }
  return (Array.isArray(sample) ? Token.asList(token) : token) as T;
}

type Stated = IResolvable & { statedValue?: string };

/** Records what a token of ours will turn out to be. It is a token only so that whatever holds it waits for a resource. */
export function willBe(token: string, value: string): string {
  (tokenOf(token) as Stated).statedValue = value;
  return token;
}

/** The text with such tokens replaced by their values. */
export function withStatedValues(text: string): string {
  const parts = fragmentsOf(text).map((part) => (typeof part === 'string' ? part : (part as Stated).statedValue));
  return parts.includes(undefined) ? text : parts.join('');
}
