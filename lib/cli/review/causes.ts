// Works back from changed values to props. Where a prop shows in a plan is said here; what it does, by the edit table.
import { words } from '../../core/data';
import { type Effect, type Row, worstOf } from '../../edits/effects';
import { rowsOf } from '../../edits/table';
import type { Change } from './plan';
import { at, changedKeys, differs, surelyDiffers, within } from './values';
import { listed, quoted } from './wording';

/** Why something happens. */
export interface Cause {
  readonly text: string;
  /** The props of which one has changed. None, for a setting that has no prop. */
  readonly props: string[];
  /** The worst that the edit table says of them. */
  readonly effect: Effect;
  /** False if only the apply will know whether it changes. */
  readonly isSure: boolean;
}

/**
 * How to read props from one side of a change: by a path, or by a function. A key has the props that cannot be told
 * apart, and those that a construct lacks are passed over. `cluster.` starts a prop of its cluster.
 */
export type Signs<Side = unknown> = Record<string, string | ((side: Side) => unknown)>;

export interface Sides<Side = unknown> {
  readonly before: Side;
  readonly after: Side;
}

const tables = new Map<string, Map<string, Row>>();

function rowOf(construct: string, prop: string): Row | undefined {
  const [owner, name] = prop.startsWith('cluster.') ? ['Cluster', prop.replace('cluster.', '')] : [construct, prop];
  return tables.getOrInsertComputed(owner, rowsOf).get(name);
}

/** The cause that a key of `Signs` stands for, if the construct has any of its props. */
export function causeOf(construct: string, key: string, isSure = true): Cause[] {
  const props = words(key).filter((prop) => rowOf(construct, prop));
  const text = props.map((prop) => prop.replace('cluster.', "the cluster's ")).join(' or ');
  const effect = worstOf(props.map((prop) => (rowOf(construct, prop) as Row)[1]));
  return props.length > 0 ? [{ text, props, effect, isSure }] : [];
}

/** The props of a construct whose signs differ. */
export function changedProps<Side>(construct: string, signs: Signs<Side>, { before, after }: Sides<Side>): Cause[] {
  return Object.entries(signs).flatMap(([key, sign]) => {
    const [was, now] = [before, after].map((side) => (typeof sign === 'string' ? at(side, sign) : sign(side)));
    return differs(was, now) ? causeOf(construct, key, surelyDiffers(was, now)) : [];
  });
}

/** For what no prop explains, as after an escape hatch: a key, in the provider's or the object's spelling. */
export function settingCause(key: string, isSure: boolean): Cause {
  return { text: quoted(key), props: [], effect: 'nothing', isSure };
}

export function changedSettings({ before, after }: Sides, isWanted: (key: string) => boolean = () => true): Cause[] {
  const keys = changedKeys(before, after).filter(isWanted);
  return keys.map((key) => settingCause(key, surelyDiffers(...within(key, before, after))));
}

/** The first list that has a cause that is sure, or else the first that has any. */
export function likeliest(...lists: Cause[][]): Cause[] {
  return lists.find((list) => list.some(({ isSure }) => isSure)) ?? lists.find((list) => list.length > 0) ?? [];
}

/** Those that can have an effect, by the edit table. */
export function ableTo(effect: Effect, causes: Cause[]): Cause[] {
  return causes.filter((cause) => worstOf([cause.effect, effect]) === cause.effect);
}

export function named(causes: Cause[]): string {
  return listed([...new Set(causes.map(({ text }) => text))]);
}

export function because(causes: Cause[]): string | undefined {
  const sure = causes.filter(({ isSure }) => isSure);
  if (sure.length > 0) {
    return `because ${named(sure)} changed`;
  }
  return causes.length > 0 ? `because only the apply will know ${named(causes)}` : undefined;
}

/** Why a resource is replaced, if it is not for a change of its own. */
export function becauseAsked({ reason }: Change): string | undefined {
  if (reason === 'replace_because_tainted') {
    return 'because it is tainted';
  }
  return reason === 'replace_by_request' ? 'because -replace names it' : undefined;
}
