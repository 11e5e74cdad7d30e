// EKS checks a configuration against the add-on's schema only at apply, when the cluster is half made.
import { footprintOf } from '../context/footprints';
import { type Checks, misspelling, show } from '../core/checks';
import { type DataMap, isList, isMap, nonEmpty, valueAt } from '../core/data';
import { libraries } from '../core/libraries';
import { isToken } from '../core/tokens';
import { asNesting, warnOfDottedKeys } from '../helm/dotted-keys';
import { checkPodSettings, whyBelowDefaults } from '../kubernetes/pod-settings';
import { MEBIBYTE } from '../kubernetes/quantities';
import { isOlderRelease } from '../kubernetes/version';
import { CORE_DNS, KUBE_PROXY, knownAddon } from './addon-catalog';
import { LATEST } from './addon-version';
import { type AddonSchema, type Field, type SchemaMap, schemaOf } from './schema';

const TYPE_NAMES: Record<string, string> = {
  s: 'a string',
  n: 'a number',
  b: 'true or false',
  l: 'a list',
  m: 'a map',
};

/** In a shorter key, two changed letters make another word. */
const SHORTEST_KEY_WITH_TWO_SLIPS = 7;

/** Words that a program takes, where its add-on's schema takes any string. Source: kube-proxy's reference. */
const CHOICES: Record<string, string[]> = { [`${KUBE_PROXY}/mode`]: ['iptables', 'ipvs', 'nftables'] };

interface Configured {
  readonly version?: string;
  readonly configuration?: DataMap;
}

/** `prop` is where the user wrote the configuration. */
export function checkConfiguration(checks: Checks, prop: string, addon: string, stated: Configured = {}): void {
  const configuration = nonEmpty(stated.configuration);
  const schema = configuration && schemaOf(addon);
  if (schema) {
    new SchemaCheck(checks, addon, schema, stated.version).check(configuration, '', prop);
  } else if (configuration) {
    warnOfDottedKeys(checks, prop, configuration);
  }
  if (configuration) {
    const hasSchema = schema !== undefined;
    checkPodSettings(checks, prop, configuration, { isKnown: hasSchema, hasSchema });
    warnOfLowLimits(checks, prop, addon, configuration);
  }
  if (addon === CORE_DNS) {
    checkCorefile(checks, prop, configuration?.corefile);
  }
}

/** A warning, since the default requests are upstream's, which EKS's build may not share. */
function warnOfLowLimits(checks: Checks, prop: string, addon: string, configuration: DataMap): void {
  if (configuration.resources === undefined || knownAddon(addon)?.podConfigurationKey) {
    return;
  }
  const { requests, onEveryNode: { cpu, memory } = requests } = footprintOf(addon, {});
  const defaults = { resources: { requests: { cpu: `${Math.round(cpu * 1000)}m`, memory: `${memory / MEBIBYTE}Mi` } } };
  const describe = (path: string): string => `${prop}.${path} (${show(valueAt(configuration, path))})`;
  const problem = whyBelowDefaults(configuration, defaults, describe);
  if (problem) {
    checks.warn(problem);
  }
}

/** It replaces EKS's whole file, with the plugin that the pods' readiness probe asks. Old versions have no such probe. */
function checkCorefile(checks: Checks, prop: string, corefile: unknown): void {
  if (typeof corefile === 'string' && corefile && !isToken(corefile) && !/^[^#\n]*\b(ready|import)\b/m.test(corefile)) {
    checks.warn(
      `${prop}.corefile lacks the plugin "ready", so CoreDNS would never be ready. Add it to a server block.`,
    );
  }
}

/** Refuses what no version would take. AWS adds keys with versions, so whatever could be a new one gets a warning. */
class SchemaCheck {
  public constructor(
    private readonly checks: Checks,
    private readonly addon: string,
    private readonly schema: AddonSchema,
    private readonly version?: string,
  ) {}

  /** `path` is the value's in the schema, and `prop` the same in the user's terms. */
  public check(value: unknown, path: string, prop: string): void {
    const map = this.schema.maps.get(path);
    if (map && isList(value)) {
      value.forEach((item, index) => this.check(item, path, `${prop}[${index}]`));
    } else if (map && isMap(value)) {
      for (const [key, item] of Object.entries(value).filter(([name, each]) => each !== undefined && !isToken(name))) {
        const field = map.fields.get(key);
        if (field) {
          const choices = field.choices ?? (item === '' ? undefined : CHOICES[`${this.addon}${path}/${key}`]);
          this.checkValue(item, { ...field, choices }, `${prop}.${key}`);
          this.check(item, `${path}/${key}`, `${prop}.${key}`);
        } else {
          this.checkUnknownKey(key, map, path, prop);
        }
      }
    }
  }

  private checkValue(value: unknown, { types, choices }: Field, prop: string): void {
    if (value === null || isToken(value)) {
      return;
    }
    const type = isList(value) ? 'l' : isMap(value) ? 'm' : (typeof value)[0];
    // We make a string of a number or a boolean where only a string will do.
    const isTaken = types === '' || types.includes(type) || (types === 's' && 'nb'.includes(type));
    if (!isTaken) {
      const isQuoted = typeof value === 'string' && /^(true|false|\d+)$/.test(value) && /[nb]/.test(types);
      const expected = [...types].map((each) => TYPE_NAMES[each]).join(' or ');
      this.refuse(`${prop} (${show(value)}) must be ${expected}${isQuoted ? ', without quotes' : ''}.`);
    } else if (choices && !choices.includes(String(value))) {
      const meant = slipOf(String(value), choices);
      const problem = `${prop} (${show(value)}) is not one of ${choices.join(', ')}.`;
      return meant ? this.refuse(`${problem} Did you mean "${meant}"?`) : this.doubt(problem);
    }
  }

  private checkUnknownKey(key: string, { fields, isOpen }: SchemaMap, path: string, prop: string): void {
    const [head, ...tail] = key.split('.');
    const isPath = tail.length > 0 && /[ml]/.test(fields.get(head)?.types ?? '');
    const meant = slipOf(key, [...fields.keys()]);
    const problem = `${prop} has no key ${show(key)} in ${this.addon}.`;
    const remedy = isPath ? `A dot does not nest: write ${asNesting(key)}.` : meant && `Did you mean "${meant}"?`;
    if (remedy) {
      return isOpen ? this.checks.warn(`${problem} ${remedy}`) : this.refuse(`${problem} ${remedy}`);
    }
    if (!isOpen) {
      this.doubt(`${problem} ${this.hintFor(key, path, [...fields.keys()])}`);
    }
  }

  /** A key that is near no known one may be in the wrong map, or be another chart's word for the same thing. */
  private hintFor(key: string, path: string, keys: string[]): string {
    const stem = key.toLowerCase().replace(/s$/, '');
    const similar = keys.find((each) => stem.length > 3 && each.toLowerCase().startsWith(stem.replace(/count$/, '')));
    const homes = [...this.schema.maps].filter(([at, { fields }]) => at !== path && fields.has(key));
    const places = homes.map(([at]) => `${at}/${key}`.slice(1).replaceAll('/', '.'));
    if (similar || (places.length > 0 && places.length <= 3)) {
      return `Did you mean ${similar ? `"${similar}"` : places.join(' or ')}?`;
    }
    return `\`aws eks describe-addon-configuration\` lists ${keys.length > 0 ? 'the keys' : 'what it takes'}.`;
  }

  private refuse(problem: string): void {
    const way = `If a version after ${this.schema.newestVersion} takes it, state that version.`;
    return this.mayBeNewer() ? this.doubt(problem) : this.checks.refuse(`${problem} ${way}`);
  }

  private doubt(problem: string): void {
    this.checks.warn(`${problem} Unless a version after ${this.schema.newestVersion} takes it, EKS will refuse it.`);
  }

  private mayBeNewer(): boolean {
    const numbers = (version: string): string => version.match(/\d+/g)?.join('.') ?? '';
    const { version } = this;
    return (
      version !== undefined &&
      (isToken(version) || version === LATEST || isOlderRelease(numbers(this.schema.newestVersion), numbers(version)))
    );
  }
}

/** The known word that this one is a slip for. One that differs in a number, as V4 from V6, is a word of its own. */
function slipOf(word: string, known: readonly string[]): string | undefined {
  const bare = (text: string): string => text.toLowerCase().replace(/[-_\s]/g, '');
  const sorted = (text: string): string => [...bare(text)].sort().join('');
  const same = known.find((each) => bare(each) === bare(word));
  const near = same ?? (known.length > 0 ? misspelling(word, known) : undefined);
  const isSlip =
    near !== undefined &&
    near.replace(/\D/g, '') === word.replace(/\D/g, '') &&
    (word.length >= SHORTEST_KEY_WITH_TWO_SLIPS ||
      sorted(near) === sorted(word) ||
      libraries.levenshtein().distance(bare(near), bare(word)) <= 1);
  return isSlip ? near : undefined;
}
