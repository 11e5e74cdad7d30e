// Sentences that keep users' text apart from ours, so that each form of output can treat it as text.
import { printable } from '../printable';

/** A control character, which `printable` lets into no quoted text. */
const QUOTE = '\0';

const MOST_ITEMS = 8;

let lists: Intl.ListFormat | undefined;

/** Marks text that comes from the plan. */
export function quoted(text: string, longest = 300): string {
  const cut = text.length > longest ? `${text.slice(0, longest).toWellFormed()}…` : text;
  return QUOTE + printable(cut) + QUOTE;
}

/** The sentence with each quoted text converted. */
export function unquoted(sentence: string, convert: (text: string) => string = (text) => text): string {
  return sentence
    .split(QUOTE)
    .map((part, index) => (index % 2 === 1 ? convert(part) : part))
    .join('');
}

/** `a, b and c`. Of many, the first few. */
export function listed(items: string[]): string {
  const shown = items.length > MOST_ITEMS ? items.slice(0, MOST_ITEMS - 1) : items;
  const rest = items.length > shown.length ? [`${items.length - shown.length} more`] : [];
  return (lists ??= new Intl.ListFormat('en-GB')).format([...shown, ...rest]);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** The parts that there are, with commas between them. */
export function sentence(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(', ');
}
