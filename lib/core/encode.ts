// Documents and quoted text. With no tokens in it a document is plain text; otherwise Terraform encodes it.
import { type DataMap, isList, isMap, mapDefined, mapLeaves } from './data';
import { Deferred, current, hcl, unicodeEscape } from './expression';
import { libraries } from './libraries';
import { replaced } from './logic';
import { sameInEveryCopy } from './shared';
import { fragmentsOf, holdsToken, isToken } from './tokens';

/** Encoded text that can also tell its rough size before Terraform fills in its tokens. */
class Encoded extends Deferred {
  public constructor(
    produce: () => unknown,
    public readonly estimate: () => number,
  ) {
    super(produce);
  }
}

sameInEveryCopy('Encoded', Encoded);

/** The data with every deferred value worked out and every undefined one left out. */
function settled(input: unknown): unknown {
  const data = current(input);
  if (isList(data)) {
    return data.map(settled).filter((item) => item !== undefined);
  }
  return isMap(data) ? mapDefined(data, settled) : data;
}

function document(input: unknown, atSynth: (data: unknown) => string, atPlan: (data: unknown) => unknown): string {
  const encode = (): unknown => {
    const data = settled(input);
    return data === undefined ? undefined : holdsToken(data) ? atPlan(data) : atSynth(data);
  };
  const draft = (): unknown =>
    mapLeaves(settled(input), (leaf) => (typeof leaf === 'string' || !isToken(leaf) ? leaf : ''));
  return new Encoded(encode, () => Buffer.byteLength(atSynth(draft()))).text;
}

export function json(data: unknown): string {
  return document(data, JSON.stringify, (value) => hcl`jsonencode(${value})`);
}

export function yaml(data: unknown): string {
  return document(
    data,
    (value) => libraries.yaml().dump(value, { lineWidth: -1, noRefs: true }),
    (value) => hcl`yamlencode(${value})`,
  );
}

/** Terraform has no TOML encoder, but a JSON scalar or list is also a TOML one. */
export function toml(data: DataMap): string {
  const tokens: string[] = [];
  const marker = unusedMarker('token', JSON.stringify(mapLeaves(data, String)));
  const withMarkers = mapLeaves(settled(data), (leaf) =>
    isToken(leaf) ? marker + (tokens.push(alsoEscaping(json(leaf), '\u007f')) - 1) : leaf,
  );
  return libraries
    .toml()
    .stringify(withMarkers)
    .replace(new RegExp(`"${marker}(\\d+)"`, 'g'), (_match, index) => tokens[Number(index)]);
}

/** JSON that Terraform encodes, with characters escaped that JSON allows and its reader here does not. */
function alsoEscaping(encoded: string, characters: string): string {
  return [...characters].reduce((text, each) => hcl`replace(${text}, ${each}, ${unicodeEscape(each)})`.text, encoded);
}

export function base64(text: string): string {
  const literal = (): string => Buffer.from(text).toString('base64');
  return isToken(text)
    ? new Encoded(
        () => hcl`base64encode(${text})`,
        () => Math.ceil((estimateBytes(text) * 4) / 3),
      ).text
    : literal();
}

/** One word of a POSIX shell command. */
export function shellWord(text: string): string {
  return isToken(text) ? sizedLike(text, `'${replaced(text, /'/, `'"'"'`)}'`) : libraries.shlex().quote(text);
}

/** A PowerShell string, which typographic single quotes would also end. */
export function powerShellString(text: string): string {
  if (isToken(text)) {
    return sizedLike(text, `'${hcl`replace(${text}, ${"/['‘’‚‛]/"}, "$0$0")`}'`);
  }
  return `'${text.replace(/['\u2018-\u201b]/g, '$&$&')}'`;
}

/** Text that Terraform works out, and whose size synth takes to be that of `likeness`. */
export function sizedLike(likeness: string, text: string): string {
  return new Encoded(
    () => text,
    () => estimateBytes(likeness),
  ).text;
}

/** A double-quoted YAML string on one line that Helm's templates, `tpl` included, leave as it is. */
export function yamlString(text: string): string {
  if (isToken(text)) {
    return alsoEscaping(hcl`jsonencode(tostring(${text}))`.text, '{\u007f\u0085');
  }
  // Helm deletes `<no value>` from its output, and YAML allows few control characters.
  return JSON.stringify(text).replace(/[{<\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g, unicodeEscape);
}

/** As `yamlString`, for a chart that prints the double quotes itself. */
export function betweenYamlQuotes(text: string): string {
  return replaced(yamlString(text), /^"|"$/, '');
}

/** Text that Helm's `tpl` prints as it is. With no quotes or spaces, the escape survives being dumped as YAML first. */
export function throughTpl(text: string): string {
  return replaced(text, /\{\{/, '{{`{{`}}');
}

/** A word that does not occur in the text, the same on every run. */
export function unusedMarker(stem: string, text: string): string {
  let attempt = 0;
  while (text.includes(`${stem}-${attempt}-`)) {
    attempt += 1;
  }
  return `${stem}-${attempt}-`;
}

/** The size of a text, counting next to nothing for the values of its tokens. */
export function estimateBytes(text: string): number {
  return fragmentsOf(text).reduce<number>((total, part) => {
    return total + (typeof part === 'string' ? Buffer.byteLength(part) : part instanceof Encoded ? part.estimate() : 0);
  }, 0);
}
