// Raw kubelet settings. The kubelet stops at a flag that it does not know, and drops such a field in silence.
import { type Checks, misspelling, show } from '../core/checks';
import { type DataMap, isMap, words } from '../core/data';
import { not } from '../core/logic';
import { isToken } from '../core/tokens';
import { isAtLeast } from '../kubernetes/version';
import type { Boot } from './family';
import { NAMES, settingsNamedBy } from './kubelet';
import { GO_DURATION, type KubeletSource } from './kubelet-rules';
import type { KubeletSettings } from './kubelet-settings';
import { CONFIG_FIELDS, DROPPED_IN, FLAGS, FORMER_FLAGS } from './kubelet-table';

const isText = (value: unknown): boolean => typeof value === 'string' || isToken(value);

const TYPES: Record<keyof typeof CONFIG_FIELDS, [test: (value: unknown) => boolean, expected: string]> = {
  boolean: [(value) => typeof value === 'boolean', 'true or false, without quotes'],
  integer: [Number.isInteger, 'a whole number, without quotes'],
  number: [Number.isFinite, 'a number, without quotes'],
  duration: [(value) => typeof value === 'string' && GO_DURATION.test(value), 'a duration such as "1m30s"'],
  string: [isText, 'a string'],
  list: [Array.isArray, 'a list'],
  strings: [(value) => isMap(value) && Object.values(value).every((each) => isText(each ?? '')), 'a map of strings'],
  map: [isMap, 'a map'],
};

/** Refuses a misspelt name. Any other that a table lacks may be newer than it, and gets a warning. */
export function checkName(checks: Checks, stated: string, name: string, known: string[], otherwise: string): void {
  const meant = known.includes(name) ? name : misspelling(name, known);
  if (!meant) {
    checks.warn(`${stated} is not in the table of cdktf-eks. Check that the nodes' version has it, or ${otherwise}.`);
  } else if (meant !== name) {
    checks.refuse(`${stated} is misspelt, so ${otherwise}. Did you mean "${meant}"?`);
  }
}

function statedFields(config: unknown): [string, unknown][] {
  return Object.entries(isMap(config) ? config : {}).filter(([, value]) => (value ?? undefined) !== undefined);
}

export function sourceOfConfig(path: string, config: unknown): KubeletSource {
  return {
    settings: settingsNamedBy(Object.fromEntries(statedFields(config)), ({ config: name }) => name),
    limitsPodsPerCore: isMap(config) && Boolean(config.podsPerCore),
    pathOf: (setting) => `${path}.${NAMES[setting].config}`,
  };
}

/** Checks the fields of a KubeletConfiguration. */
export function readKubeletConfig(checks: Checks, path: string, config: unknown): KubeletSource {
  if (!isMap(config) && config !== undefined && !isToken(config)) {
    checks.refuse(`${path} (${show(config)}) must be a map of the kubelet's settings.`);
  }
  const fields = statedFields(config);
  const typeOf = new Map(
    (fields.length > 0 ? Object.entries(CONFIG_FIELDS) : []).flatMap(([type, names]) =>
      words(names).map((name) => [name, TYPES[type as keyof typeof TYPES]]),
    ),
  );
  for (const [name, value] of fields) {
    checkName(checks, `${path} key (${show(name)})`, name, [...typeOf.keys()], 'the kubelet would ignore it');
    const [isRight, expected] = typeOf.get(name) ?? [];
    checks.require(
      !isRight || isToken(value) || isRight(value),
      () => `${path}.${name} (${show(value)}) must be ${expected}, or the kubelet would not start.`,
    );
  }
  return sourceOfConfig(path, config);
}

/** Checks a line of flags. None may override a prop, or register labels or taints that autoscalers do not know of. */
export function readKubeletFlags(checks: Checks, path: string, line: string, boot: Boot): KubeletSource {
  const { flags, strays } = flagsIn(line);
  for (const word of strays) {
    checks.refuse(`${path} has ${show(word)} where the kubelet expects a flag. Write it as --name=value.`);
  }
  const props = Object.keys(boot.kubelet) as (keyof KubeletSettings)[];
  const stated = props.map((key) => [NAMES[key].flag, `kubelet.${key}`]);
  for (const [name, prop] of [['node-labels', 'labels'], ['register-with-taints', 'taints'], ...stated]) {
    checks.require(
      !flags.has(name),
      () => `${path} sets --${name}, which comes from the prop ${prop}. State it there only.`,
    );
  }
  for (const name of flags.keys()) {
    const minor = Object.hasOwn(DROPPED_IN, name) ? DROPPED_IN[name] : undefined;
    const isGone = minor ? isAtLeast(boot.cluster.version, minor) : words(FORMER_FLAGS).includes(name);
    checks.require(
      not(isGone),
      () => `${path} sets --${name}, which the kubelet no longer has and stops at. Remove it.`,
    );
    if (isGone === false) {
      checkName(checks, `${path} flag (--${name})`, name, words(FLAGS), 'the kubelet would not start');
    }
  }
  return sourceOfFlags(path, line);
}

export function sourceOfFlags(path: string, line: string): KubeletSource {
  const { flags } = flagsIn(line);
  const values = [...flags].map(([name, value]) => [
    name,
    /^eviction-(hard|soft)|-reserved$/.test(name) ? pairsIn(value) : value,
  ]);
  return {
    settings: settingsNamedBy(Object.fromEntries(values), ({ flag }) => flag),
    replacesMaps: true,
    limitsPodsPerCore: flags.has('pods-per-core'),
    pathOf: (setting) => `${path} --${NAMES[setting].flag}`,
  };
}

/** Each flag's value, by its name, and the words that belong to no flag. */
function flagsIn(line: string): { flags: Map<string, string>; strays: string[] } {
  const strays: string[] = [];
  const flags = new Map<string, string>();
  let open: string | undefined;
  for (const word of line.match(/(?:[^\s"']|"[^"]*"|'[^']*')+/g) ?? []) {
    const [, typed, value] = /^["']?(?:--|-(?=v\b))([\w-]+)(?:=(.*))?$/s.exec(word) ?? [];
    // The kubelet takes `_` for `-`.
    const name = typed?.replaceAll('_', '-');
    if (name ?? open) {
      flags.set(name ?? open, (name ? (value ?? '') : word).replace(/^["']|["']$/g, ''));
    } else if (!isToken(word)) {
      strays.push(word);
    }
    open = value === undefined ? name : undefined;
  }
  return { flags, strays };
}

/** Left as it is if a token may hold whole pairs. */
function pairsIn(value: string): DataMap | string {
  const pairs = value
    .split(',')
    .filter(Boolean)
    .map((pair) => pair.split(/[=<]/).map((part) => part.trim()));
  return pairs.some(([key]) => isToken(key)) ? value : Object.fromEntries(pairs.map(([key, item = '']) => [key, item]));
}
