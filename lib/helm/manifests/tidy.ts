// YAML as people save it, and kubectl takes it, made fit for a strict parser. Lines keep their numbers.
import { libraries } from '../../core/libraries';

/** Each repair parses its document again. Past this many characters, the parser's own message stands. */
const MOST_REPARSED = 30_000_000;

/** Without the BOM of each file that was joined, and the indentation of a template literal. */
export function tidied(text: string): string {
  const lines = text.split(/\r\n?|\n/).map((line) => line.replace(/^\ufeff/, ''));
  const indent = lines.reduce((least, line) => {
    const start = line.search(/[^ \t]/);
    return start < 0 ? least : Math.min(least, start);
  }, Infinity);
  return lines.map((line) => line.slice(indent)).join('\n');
}

/** Where the parser met a line inside brackets or quotes that is indented no deeper than their key, if that is the error. */
export function shallowLineIn(error: unknown): number | undefined {
  const isThat = error instanceof libraries.yaml().YAMLException && error.reason === 'deficient indentation';
  return isThat ? error.mark?.line : undefined;
}

/** Indents such lines, as that of a closing `]`. Their spaces mean nothing. */
export function reindented(text: string): string {
  let reparsed = 0;
  const repaired = (document: string): string => {
    const lines = document.split('\n');
    for (; reparsed < MOST_REPARSED; reparsed += document.length) {
      try {
        libraries.yaml().parseEvents(lines.join('\n'), {});
        break;
      } catch (error) {
        const index = shallowLineIn(error);
        if (!index || !lines[index]) {
          break;
        }
        const depth = Math.max(...[lines[index - 1], lines[index]].map((line) => line.search(/[^ -]|$/))) + 1;
        lines[index] = ' '.repeat(depth) + lines[index].replace(/^[ \t]+/, '');
      }
    }
    return lines.join('\n');
  };
  return text
    .split(/^(?=---\s)/m)
    .map(repaired)
    .join('');
}
