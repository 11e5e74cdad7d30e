import { linesOf, summaryOf } from './lines';
import type { Review } from './review';
import { counted, unquoted } from './wording';

/** A comment on GitHub holds 65,536 characters. This leaves room for what a workflow adds. */
const MOST_BYTES = 60_000;

/** The summary comes last, where a terminal leaves the eye. */
export function asText(review: Review): string {
  const lines = linesOf(review).map((line) => unquoted(line));
  return [...lines, ...(lines.length > 0 ? [''] : []), summaryOf(review)].join('\n');
}

export function asMarkdown(review: Review): string {
  const items = linesOf(review).map((line) => `- ${unquoted(line, codeSpan)}`);
  let bytes = 0;
  const fitting = items.filter((item) => (bytes += Buffer.byteLength(item) + 1) <= MOST_BYTES);
  const left = items.length - fitting.length;
  return [
    `**${summaryOf(review)}**`,
    ...(items.length > 0 ? [''] : []),
    ...fitting,
    ...(left > 0 ? [`- And ${counted(left, 'more line')}, none worse. Without \`--markdown\`, all are printed.`] : []),
  ].join('\n');
}

/** Backslashes would not do: GitHub finds mentions, links and emoji after it has removed them, but never in code. */
function codeSpan(text: string): string {
  const fence = '`'.repeat(1 + Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length)));
  const padding = /^[` ]|[` ]$|^$/.test(text) ? ' ' : '';
  return fence + padding + text + padding + fence;
}
