// YAML as kubectl reads it, with the line on which each document starts.
import type { Event } from 'js-yaml';
import { show } from '../../core/checks';
import { isList, isMap, mapDefined } from '../../core/data';
import { unusedMarker } from '../../core/encode';
import { libraries } from '../../core/libraries';
import type { Reader } from '../../core/readers';
import { isToken, tokenOf } from '../../core/tokens';
import { kubectlSchema } from './schema';
import { reindented, shallowLineIn, tidied } from './tidy';

const MOST_CHARACTERS = 4_000_000;

/** Where something starts, and where the `items` of a list do. */
export interface Position {
  readonly line: number;
  readonly items?: Position[];
}

export interface Document {
  readonly data: unknown;
  readonly position: Position;
}

/** The documents of a text that are not empty. No message quotes the text, which may hold secrets. */
export const yamlDocuments: Reader<Document[]> = (input, path, checks) => {
  if (typeof input !== 'number' && tokenOf(input)) {
    return checks.refuse(
      `${path} (a token) must be known at synth. Read a file with readFileSync; tokens may stand in its values.`,
    );
  }
  if (typeof input !== 'string') {
    return checks.refuse(
      `${path} (${show(input)}) must be a string: the text of YAML documents. For data, use objects.`,
    );
  }
  if (input.length > MOST_CHARACTERS) {
    return checks.refuse(`${path} has ${input.length} characters; the limit is ${MOST_CHARACTERS}. Split it.`);
  }
  const { YAMLException, constructFromEvents } = libraries.yaml();
  const [text, restoreTokens] = withoutTokens(tidied(input));
  try {
    const [source, events] = parsed(text);
    const positions = positionsIn(source, events);
    return constructFromEvents(events, { source, schema: kubectlSchema() })
      .map((data, index) => ({ data: restoreTokens(data), position: positions[index] }))
      .filter(({ data }) => data !== null && data !== undefined);
  } catch (error) {
    if (!(error instanceof YAMLException)) {
      throw error;
    }
    const place = error.mark ? `${path} line ${error.mark.line + 1}` : path;
    // What follows a `*` or `!` may be a password that wants quotes.
    const reason = error.reason.replace(/(?<=alias|tag|handle) [!"].*/s, '');
    const remedy = text.includes('\0') ? 'Save the file as UTF-8' : 'Correct it, and quote what is meant as text';
    return checks.refuse(`${place} is not valid YAML: ${reason}. ${remedy}.`);
  }
};

function parsed(source: string): [source: string, events: Event[]] {
  const parse = (text: string): [string, Event[]] => [text, libraries.yaml().parseEvents(text, {})];
  try {
    return parse(source);
  } catch (error) {
    if (shallowLineIn(error) === undefined) {
      throw error;
    }
    return parse(reindented(source));
  }
}

/** A token's brackets would be syntax inside `{ }` and `[ ]`, so a plain word stands for it while the text is parsed. */
function withoutTokens(text: string): [text: string, restore: (data: unknown) => unknown] {
  if (!isToken(text)) {
    return [text, (data) => data];
  }
  const marker = unusedMarker('token', text);
  const tokens: string[] = [];
  const marked = text.replace(/\$\{TfToken\[[\w:.-]+\]\}/g, (token) => `${marker}${tokens.push(token) - 1}-`);
  const pattern = new RegExp(`${marker}(\\d+)-`, 'g');
  const inText = (each: string): string => each.replace(pattern, (_match, index) => tokens[Number(index)]);
  // Aliases share what they name, and must not multiply the work.
  const done = new Map<object, unknown>();
  const restore = (data: unknown): unknown => {
    if (!isList(data) && !isMap(data)) {
      return typeof data === 'string' ? inText(data) : data;
    }
    if (!done.has(data)) {
      done.set(data, data);
      done.set(data, isList(data) ? data.map(restore) : mapDefined(data, restore, inText));
    }
    return done.get(data);
  };
  return [marked, restore];
}

function positionsIn(source: string, events: Event[]): Position[] {
  const { EVENT_ID, YAMLException, getScalarValue } = libraries.yaml();
  let next = 0;
  // Offsets only grow, so each line break is counted once.
  let [line, counted] = [1, 0];
  const lineAt = (offset: number): number => {
    for (; counted < offset; counted += 1) {
      line += Number(source[counted] === '\n');
    }
    return line;
  };
  const read = (): Position & { readonly text?: string } => {
    const event = events[next++];
    if (event.type === EVENT_ID.SCALAR) {
      return { line: lineAt(event.valueStart), text: getScalarValue(source, event) };
    }
    if (event.type === EVENT_ID.ALIAS || event.type === EVENT_ID.POP) {
      return { line: 'anchorStart' in event ? lineAt(event.anchorStart) : line };
    }
    const start = event.type === EVENT_ID.DOCUMENT ? line : lineAt(event.start);
    const children = [];
    while (events[next].type !== EVENT_ID.POP) {
      const child = events[next];
      // The parser's own refusal has no line. Mostly this is a chart's `{{ }}` with no quotes.
      if (event.type === EVENT_ID.MAPPING && children.length % 2 === 0 && child.type === EVENT_ID.MAPPING) {
        YAMLException.throwAt(source, child.start, 'a key must be text');
      }
      children.push(read());
    }
    next += 1;
    if (event.type !== EVENT_ID.MAPPING) {
      return event.type === EVENT_ID.SEQUENCE ? { line: start, items: children } : (children[0] ?? { line: start });
    }
    const key = children.findIndex(({ text }, index) => index % 2 === 0 && text === 'items');
    return { line: start, items: key < 0 ? undefined : children[key + 1].items };
  };
  const documents = [];
  while (next < events.length) {
    documents.push(read());
  }
  return documents;
}
