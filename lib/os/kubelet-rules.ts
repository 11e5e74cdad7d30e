// The rules that the kubelet's settings obey, however they are given: as the prop, as raw settings or as flags.
// Source: kubernetes/kubernetes, pkg/kubelet/eviction/helpers.go.
import { type Checks, show } from '../core/checks';
import { type DataMap, isMap, merge } from '../core/data';
import { matches, not } from '../core/logic';
import { isToken } from '../core/tokens';
import type { KubeletSettings } from './kubelet-settings';

/** Settings from one place, by their names in the prop `kubelet`. */
export interface KubeletSource {
  readonly settings: DataMap;
  /** Whether a map takes the place of an earlier source's, as a flag's does. Otherwise they merge. */
  readonly replacesMaps?: boolean;
  /** Whether it states `podsPerCore`, which wins where it is below `maxPods`. */
  readonly limitsPodsPerCore?: boolean;
  /** Where the user wrote one of them. */
  pathOf(setting: keyof KubeletSettings): string;
}

export interface Entry {
  readonly key: string;
  readonly value: string;
  /** The place and the value, as a message begins. */
  readonly stated: string;
}

const NUMBER = '(\\d+(\\.\\d*)?|\\.\\d+)';
const UNIT = '([KMGTPE]i|[kMGTPE]|[eE]\\+?\\d+)';
const SHARE = '(100(\\.0*)?|\\d?\\d(\\.\\d*)?)%';
/** Under a million, a bare number is a slip for megabytes or percent. And `m` is a thousandth of a byte. */
const BYTES = `0|\\d{7,}|${NUMBER}${UNIT}`;
const COUNT = `\\d+|${NUMBER}${UNIT}`;
export const GO_DURATION = new RegExp(`^(0|(${NUMBER}(ns|us|µs|ms|s|m|h))+)$`);

type Rule = readonly [pattern: string, expected: string];

const RESERVED_BYTES: Rule = [BYTES, 'a size with its unit, such as 500Mi'];
const RESERVATIONS: Record<string, Rule> = {
  cpu: [`${NUMBER}m|\\d?\\d(\\.\\d*)?|\\.\\d+`, 'thousandths of a core such as 250m, or a few whole cores'],
  memory: RESERVED_BYTES,
  'ephemeral-storage': RESERVED_BYTES,
  pid: [COUNT, 'a whole number of processes'],
};

const FREE_BYTES: Rule = [`${BYTES}|${SHARE}`, 'a size with its unit such as 500Mi, or a share such as 5%'];
const FREE_COUNT: Rule = [`${COUNT}|${SHARE}`, 'a whole number, or a share such as 5%'];
const THRESHOLDS: Record<string, Rule> = {
  'memory.available': FREE_BYTES,
  'allocatableMemory.available': FREE_BYTES,
  'nodefs.available': FREE_BYTES,
  'imagefs.available': FREE_BYTES,
  'containerfs.available': FREE_BYTES,
  'nodefs.inodesFree': FREE_COUNT,
  'imagefs.inodesFree': FREE_COUNT,
  'containerfs.inodesFree': FREE_COUNT,
  'pid.available': FREE_COUNT,
};

/** The entries of some settings that are maps. */
export function entriesOf(sources: KubeletSource[], ...names: (keyof KubeletSettings)[]): Entry[] {
  return sources.flatMap(({ settings, pathOf }) =>
    names.flatMap((name) =>
      Object.entries(isMap(settings[name]) ? settings[name] : {})
        .filter(([, value]) => ['string', 'number'].includes(typeof value))
        .map(([key, value]) => ({ key, value: `${value}`, stated: `${pathOf(name)}[${show(key)}] (${show(value)})` })),
    ),
  );
}

export function sourceOfProp(kubelet: KubeletSettings): KubeletSource {
  return { settings: { ...kubelet }, pathOf: (setting) => `kubelet.${setting}` };
}

/** The source that decides on a setting, or on one key of a setting that is a map. */
export function decidingSource(
  sources: KubeletSource[],
  name: keyof KubeletSettings,
  key?: string,
): KubeletSource | undefined {
  return sources.findLast(({ settings: { [name]: value }, replacesMaps }) =>
    key !== undefined && isMap(value) && !replacesMaps ? value[key] !== undefined : value !== undefined,
  );
}

/** A threshold is what must stay free, and is easily taken for what may be used. 100% turns one off. */
function warnOfHighShare(checks: Checks, { value, stated }: Entry): void {
  const share = Number(/^([\d.]+)%$/.exec(value)?.[1]);
  if (share > 50 && share < 100) {
    checks.warn(
      `${stated} evicts pods as soon as less than that is free. To evict at ${value} used, write ${Number((100 - share).toFixed(2))}%.`,
    );
  }
}

function checkEntry(checks: Checks, rules: Record<string, Rule>, { key, value, stated }: Entry): void {
  if (!Object.hasOwn(rules, key)) {
    checks.refuse(`${stated} would stop the kubelet, which knows only ${Object.keys(rules).join(', ')}. Use one.`);
    return;
  }
  const [pattern, expected] = rules[key];
  checks.require(matches(value, new RegExp(`^(${pattern})$`)), () => `${stated} must be ${expected}.`);
}

/** Refuses what would stop the kubelet, or cannot be what was meant. */
export function checkKubelet(checks: Checks, kubelet: KubeletSettings, raw: KubeletSource[]): void {
  const all = [sourceOfProp(kubelet), ...raw];
  entriesOf(all, 'kubeReserved', 'systemReserved').forEach((entry) => checkEntry(checks, RESERVATIONS, entry));
  for (const entry of entriesOf(all, 'evictionHard', 'evictionSoft')) {
    checkEntry(checks, THRESHOLDS, entry);
    warnOfHighShare(checks, entry);
    checks.require(
      not(matches(entry.value, /^[0.]+[A-Za-z]*$/)),
      () => `${entry.stated} would stop the kubelet. To turn a threshold off, write 0%.`,
    );
  }
  for (const { value, stated } of entriesOf(raw, 'evictionSoftGracePeriod')) {
    checks.require(matches(value, GO_DURATION), () => `${stated} must be a duration such as 1m30s.`);
  }
  if (raw.some(({ settings }) => Object.keys(settings).length > 0)) {
    checkAgreement(checks, raw, merge(...all.map(({ settings }) => settings)));
  }
}

/** The prop has been held to these rules by itself. */
function checkAgreement(checks: Checks, raw: KubeletSource[], merged: DataMap): void {
  const { evictionSoftGracePeriod: periods = {}, imageGcHighThresholdPercent, imageGcLowThresholdPercent } = merged;
  for (const { key, value, stated } of entriesOf(raw, 'evictionSoft')) {
    checks.require(
      !isMap(periods) || key in periods || isToken(value) || /^(0|100)%$/.test(value),
      () => `${stated} has no grace period, so the kubelet would not start. Add one for ${show(key)}.`,
    );
  }
  const [high, low] = [imageGcHighThresholdPercent ?? 85, imageGcLowThresholdPercent ?? 80];
  const names = ['imageGcHighThresholdPercent', 'imageGcLowThresholdPercent'] as const;
  const [path] = raw.flatMap(({ settings, pathOf }) => names.filter((name) => name in settings).map(pathOf));
  checks.require(
    !path || isToken(high) || isToken(low) || (Number(low) < Number(high) && Number(high) <= 100),
    () =>
      `${path} leaves the thresholds for removing images at ${low} and ${high} percent. State both, the low below the high.`,
  );
}
