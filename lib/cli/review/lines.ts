// Folds a review into a line for each construct, worst first, and one that sums them up.
import { sortedBy } from '../../core/data';
import { type Finding, Gravity, findingOf } from './finding';
import type { Action, Change, Failure } from './plan';
import { type Review, harmsOf } from './review';
import { titleOf } from './titles';
import { counted, listed, quoted } from './wording';

const OTHERS = 'Other resources';

/** Room for the longest of our own refusals. */
const LONGEST_MESSAGE = 1000;

/** More of a construct's resources than this are counted, and not named. Only a deleted one keeps its title. */
const MOST_NAMES = 3;

const ACTIONS: Action[] = ['delete', 'replace', 'forget', 'update', 'create'];

interface Clause {
  readonly text: string;
  readonly gravity: Gravity;
  readonly nodes?: number;
}

const worstFirst = (left: Clause, right: Clause): number =>
  right.gravity - left.gravity || Math.sign((right.nodes ?? 0) - (left.nodes ?? 0)) || 0;

export function linesOf(review: Review): string[] {
  const { isErrored, failures } = review.plan;
  const { refusals = [], warnings = [] } = Object.groupBy(failures, (each) =>
    each.isWarning ? 'warnings' : 'refusals',
  );
  const unexplained = isErrored && refusals.length === 0 ? ['Terraform failed. Its own output says why.'] : [];
  return [...unexplained, ...failureLines(refusals), ...changeLines(review), ...failureLines(warnings)];
}

function failureLines(failures: Failure[]): string[] {
  const lines = failures.map(({ address, message, isWarning }) => {
    // Our own messages start with the construct's path.
    const [start = '', path = address] = /^\[(.+?)\] /.exec(message) ?? [];
    const text = message.slice(start.length).replace(/\s+/g, ' ');
    return `${quoted(path)}: ${isWarning ? 'warning' : 'refused'}: ${quoted(text, LONGEST_MESSAGE)}`;
  });
  return [...new Set(lines)];
}

function changeLines({ owners, changes, findings }: Review): string[] {
  const headOf = ({ change, text }: Finding): string => {
    const path = owners.pathOf(change) ?? (text ? change.address : undefined);
    return path === undefined ? OTHERS : quoted(path);
  };
  const told = new Map(findings.map((finding) => [finding.change, finding]));
  const bookings = changes
    .filter((each) => each.isImported || each.isMoved)
    .map((each) => told.get(each) ?? findingOf(each));
  const booked = Map.groupBy(bookings, headOf);
  const found = Map.groupBy(findings, headOf);
  const lines = sortedBy(new Set([...found.keys(), ...booked.keys()]), (head) => head).flatMap((head) => {
    const name = head === OTHERS ? byAddress : byKind;
    const clauses = [...clausesOf(found.get(head) ?? [], name), ...bookingClauses(booked.get(head) ?? [], name)];
    const texts = clauses.sort(worstFirst).map(({ text }) => text);
    return clauses.length > 0 ? { ...clauses[0], text: `${head}: ${few(texts).join('; ')}` } : [];
  });
  return lines.sort(worstFirst).map(({ text }) => text);
}

function few(clauses: string[]): string[] {
  const most = 10;
  return clauses.length > most ? [...clauses.slice(0, most), `and ${clauses.length - most} more, none worse`] : clauses;
}

/** Names some resources. `isBeside` says whether the line has told of another with the same action. */
type Naming = (changes: Change[], isBeside?: boolean) => string;

function clausesOf(findings: Finding[], name: Naming): Clause[] {
  const told = findings.filter((finding): finding is Finding & Clause => Boolean(finding.text));
  const plain = ACTIONS.flatMap((action) => {
    const all = findings.filter(({ change, text }) => change.action === action && text === undefined);
    const isBeside = action !== 'update' && told.some(({ change }) => change.action === action);
    const things = name(
      all.map(({ change }) => change),
      isBeside,
    );
    const text = action === 'forget' ? `forgets ${things}, without deleting` : `${action}s ${things}`;
    return all.length > 0 ? { text, gravity: all.reduce((worst, each) => Math.max(worst, each.gravity), 0) } : [];
  });
  return [...told, ...plain];
}

function bookingClauses(findings: Finding[], name: Naming): Clause[] {
  const changes = findings.map(({ change }) => change);
  const [imported, moved] = [changes.filter((each) => each.isImported), changes.filter((each) => each.isMoved)];
  const texts = [
    ...(imported.length > 0 ? [`imports ${name(imported)}`] : []),
    ...(moved.length > 0 ? [`moves ${counted(moved.length, 'resource')} within the state`] : []),
  ];
  return texts.map((text) => ({ text, gravity: Gravity.StateOnly }));
}

function byAddress(changes: Change[]): string {
  return listed(changes.map(({ address }) => quoted(address)));
}

/** By their titles, and the rest by their types or their number. */
function byKind(changes: Change[], isBeside = false): string {
  const isCrowd = changes.length > MOST_NAMES && changes.every(({ action }) => action !== 'delete');
  const titles = isCrowd ? [] : changes.flatMap((change) => titleOf(change) ?? []);
  const rest = changes.filter((change) => isCrowd || !titleOf(change));
  const types = [...Map.groupBy(rest, ({ type }) => type)];
  const others =
    types.length > MOST_NAMES || (isBeside && types.length > 0)
      ? [counted(rest.length, isBeside || titles.length > 0 ? 'more resource' : 'resource')]
      : types.map(([type, all]) => `${all.length} ${quoted(type)}`);
  return listed([...titles, ...others]);
}

export function summaryOf(review: Review): string {
  const { plan, changes } = review;
  if (plan.isErrored) {
    return 'The plan failed and cannot be applied. It stopped early, so this is not all that the program would do.';
  }
  const counts = [
    ...ACTIONS.map((action) => [action, changes.filter((each) => each.action === action).length] as const),
    ['import', changes.filter(({ isImported }) => isImported).length] as const,
    ['move', changes.filter(({ isMoved }) => isMoved).length] as const,
  ].filter(([, count]) => count > 0);
  const parts = counts.map(([verb, count], index) => `${verb}s ${index === 0 ? counted(count, 'resource') : count}`);
  const isDestroy = !plan.isPartial && changes.length > 0 && plan.changes.every(({ action }) => action === 'delete');
  const rolls = harmsOf(review).includes('roll');
  const sentences = [
    isDestroy
      ? `The plan destroys everything in it: ${counted(changes.length, 'resource')}.`
      : `The plan ${listed(parts) || (rolls ? 'changes no resource' : 'changes nothing')}.`,
    rolls ? 'It drains or ends nodes.' : parts.length > 0 && 'Every node keeps running.',
    plan.isPartial && 'It is incomplete, as with -target: a later plan may do more.',
  ];
  return sentences.filter(Boolean).join(' ');
}
