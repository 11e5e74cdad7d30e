// A state marks only the secrets that its author did. These rules find the likely others, and err towards hiding.
import { type DataMap, isList, isMap, mapDefined, nonEmpty } from '../../../core/data';
import { Draft, type Reference } from '../draft';
import type { Found } from '../inventory';
import type { Path } from './set-values';

/** Stands for a value that the state marks as sensitive. */
export const WITHHELD = Symbol('withheld');

/** The last words of a name whose value is a secret. */
const SECRET_NAME =
  /(^| )(\w*pass(word|wd|phrase)|pass|pwd|\w*secret|\w*token|credentials?|creds|auth|authorization|bearer|dsn|salt|cookie|licen[cs]e|htpasswd|dockerconfigjson|(api|app|access|account|secret|private|licen[cs]e|encryption|signing|master|shared|client|tls|ssh|auth|routing|integration|service|fernet|write) ?key|connection string|webhook ur[il])s?( (base64|b64|hash|value|json|pem|\d+))?$/;

/** A name that says where a secret is kept. */
const POINTER = /(^| )(existing|external|pull) /;

/** The last words of a map or a list that holds only secrets. */
const SECRET_GROUP =
  /(^| )(secrets?|credentials|passwords|tokens|(api|secret) keys|secret (env|data|files)|env render secret|string data|secure json data)$/;

/** In such a group, keys that describe an entry. */
const DESCRIPTION = /(^| )(name|namespace|type|kind|path|provider)$/;

const SECRET_TEXTS = [
  /PRIVATE KEY( BLOCK)?-----/,
  /:\/\/[^\s/:@]*:[^\s/@]+@/,
  /\b(A[KS]IA[A-Z0-9]{16}|(gh[pousr]_|github_pat_|glpat-|xox[a-z]-|[sr]k_live_|hvs\.|AIza)[\w-]{10}|eyJ[\w-]{8,4096}\.eyJ)/,
  /hooks\.slack\.com\/|\.webhook\.office\.com\/|discord(app)?\.com\/api\/webhooks\//,
  /\b(Bearer|Basic) [\w+/.=-]{16}/,
  // In a script, a flag or a file of settings. What starts with $ or { is filled in elsewhere.
  /(passw(or)?d|secret|token|(api|access|secret|licen[cs]e)[-_]?key)["']?[ \t]{0,20}[:=][ \t]{0,20}["']?(?!true\b|false\b)[^\s"'${]/i,
  /--(password|token|secret|api-key) +["']?[^\s"'${-]/,
];

/** Names whose values look random and are public. */
const PUBLIC_NAME =
  /(^| )(tag|digest|sha|sha256|checksum|hash|revision|commit|id|arn|name|role|profile|queue|bundle|cert|certificate|crt|ca|path|repository|image)s?$/;

function wordsOf(name: unknown): string {
  return String(name)
    .replace(/([a-z0-9])([A-Z])/g, '$1 $2')
    .replace(/[^A-Za-z0-9]+/g, ' ')
    .trim()
    .toLowerCase();
}

function looksRandom(text: string): boolean {
  const isMixed =
    /^[\w+/=-]{20,}$/.test(text) && (text.match(/[a-z][A-Z0-9]|\d[A-Za-z]/g)?.length ?? 0) > text.length / 6;
  return /^[0-9a-f]{32,}$/i.test(text) || (isMixed && /[A-Z]/.test(text) && /\d/.test(text));
}

export function holdsSecret(text: string): boolean {
  return SECRET_TEXTS.some((pattern) => pattern.test(text));
}

function isSecret(value: unknown, name: string, isInGroup: boolean): boolean {
  if (typeof value !== 'string' || /^(true|false|)$/.test(value)) {
    return value === WITHHELD || (typeof value === 'number' && /pass(word|wd)?$/.test(name) && SECRET_NAME.test(name));
  }
  const isNamed = !POINTER.test(name) && (SECRET_NAME.test(name) || (isInGroup && !DESCRIPTION.test(name)));
  return isNamed || holdsSecret(value) || (looksRandom(value) && !PUBLIC_NAME.test(name));
}

/** The secrets of one resource, each of which becomes a sensitive variable. */
export class Secrets {
  private readonly variables = new Set<unknown>();

  public constructor(
    private readonly draft: Draft,
    private readonly found: Found,
    private readonly prefix: string,
  ) {}

  /** Declares a variable. `meaning` tells the user what to give it. */
  public variable(name: string, meaning: string): Reference {
    const { id, reference } = this.draft.add(
      'TerraformVariable',
      `${this.prefix} ${name}`,
      { type: 'string', sensitive: true },
      { module: 'cdktf' },
    );
    this.draft.note(this.found, `Set TF_VAR_${id} to ${meaning}. The program does not hold it.`);
    const value = reference.member('stringValue');
    this.variables.add(value);
    return value;
  }

  /** A copy of data with a variable in place of each secret. */
  public replaced(data: unknown, path: Path = [], name = '', isInGroup = false): unknown {
    const opensGroup = isInGroup || (SECRET_GROUP.test(name) && !POINTER.test(name));
    if (isList(data)) {
      // As in a container's `args`, a flag names what follows it.
      const isFlag = (item: unknown): boolean => typeof item === 'string' && /^-[\w-]+$/.test(item);
      const nameAt = (index: number): string =>
        isFlag(data[index - 1]) && !isFlag(data[index]) ? wordsOf(data[index - 1]) : name;
      return data.map((item, index) => this.replaced(item, [...path, index], nameAt(index), opensGroup));
    }
    if (isMap(data)) {
      return mapDefined(data, (item, key) => {
        // As in a container's `env`.
        const its = wordsOf(key === 'value' ? (typeof data.name === 'string' ? data.name : name) : key);
        const isContent = key === 'data' && data.kind === 'Secret';
        return this.replaced(item, [...path, key], its, opensGroup || isContent);
      });
    }
    if (!isSecret(data, name, isInGroup)) {
      return data;
    }
    const place = path
      .map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`))
      .join('')
      .slice(1);
    const why = data === WITHHELD ? 'is sensitive' : 'looks like a secret';
    return this.variable(place, `the present value of ${place}, which ${why}`);
  }

  /** Of data from `replaced`, the part with variables or the part without. Lists replace, so each goes whole. */
  public partOf(data: DataMap, isSensitive: boolean): DataMap | undefined {
    return nonEmpty(
      mapDefined(data, (item) => {
        if (isMap(item) && nonEmpty(item)) {
          return this.partOf(item, isSensitive);
        }
        return this.holdsVariable(item) === isSensitive ? item : undefined;
      }),
    );
  }

  private holdsVariable(data: unknown): boolean {
    return isList(data) || isMap(data)
      ? Object.values(data).some((item) => this.holdsVariable(item))
      : this.variables.has(data);
  }
}

/** For data in which no variable can take a secret's place. */
export function hasSecretIn(found: Found, data: unknown): boolean {
  const scratch = new Draft();
  new Secrets(scratch, found, '').replaced(data);
  return scratch.declarations.length > 0;
}
