// Containers' resources and pods' tolerations, wherever they lie in a chart's values or an add-on's configuration.
import { type Checks, show } from '../core/checks';
import { type DataMap, isList, isMap, merge, valueAt } from '../core/data';
import { isToken } from '../core/tokens';
import { MEBIBYTE, amountOf } from './quantities';

/** Source: the grammar of `Quantity` in Kubernetes' API reference. */
const QUANTITY = /^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+|[numkMGTPE]|[KMGTPE]i)?$/;

const EXAMPLES = { cpu: '250m or 2', memory: '512Mi or 2Gi', 'ephemeral-storage': '512Mi or 2Gi' };

const EFFECTS = ['NoSchedule', 'PreferNoSchedule', 'NoExecute'];

/** Where a known chart describes its main pods. What lies elsewhere may belong to a part that is turned off. */
const MAIN_POD = /^((controller|node|manager)\.)?(resources|tolerations)$/;

type Report = (problem: string) => void;

export interface Certainty {
  /** Whether the chart is known to hand these to Kubernetes as they are. If not, a problem is only a warning. */
  readonly isKnown: boolean;
  /** Whether a schema has been held against the types already. */
  readonly hasSchema?: boolean;
}

export function checkPodSettings(checks: Checks, prop: string, settings: DataMap, certainty: Certainty): void {
  const warn: Report = (problem) => checks.warn(problem);
  for (const [path, value] of podSettingsIn(settings)) {
    const report: Report = certainty.isKnown && MAIN_POD.test(path) ? (problem) => checks.refuse(problem) : warn;
    const at = `${prop}.${path}`;
    if (path.endsWith('resources')) {
      checkResources(at, value, report, warn);
    } else if (isList(value)) {
      value.forEach((toleration, index) => checkToleration(`${at}[${index}]`, toleration, report));
    } else if (isMap(value) && !certainty.hasSchema) {
      // Some charts take a map of tolerations by name.
      const keys = Object.keys(value);
      if (keys.some((key) => certainty.isKnown || ['key', 'operator', 'effect'].includes(key))) {
        report(`${at} (an object) must be a list. Put each toleration in square brackets: [{ key: ... }].`);
      }
    }
  }
}

/** Why a stated limit is too low for a request that was left at its default, if one is. */
export function whyBelowDefaults(
  settings: DataMap,
  defaults: DataMap,
  describe: (path: string) => string,
): string | undefined {
  const all = merge(defaults, settings);
  for (const [path] of podSettingsIn(defaults)) {
    for (const resource of Object.keys(EXAMPLES)) {
      const [requestPath, limitPath] = [`${path}.requests.${resource}`, `${path}.limits.${resource}`];
      const request = valueAt(all, requestPath);
      if (valueAt(settings, requestPath) === undefined && exceeds(request, valueAt(settings, limitPath))) {
        return `${describe(limitPath)} is below the default request, ${String(request)}, which Kubernetes refuses. Raise it, or state a lower ${requestPath}.`;
      }
    }
  }
  return undefined;
}

/** Each `resources` and `tolerations`, with its path. */
function podSettingsIn(data: unknown, path = ''): [string, unknown][] {
  if (isList(data)) {
    return data.flatMap((item, index) => podSettingsIn(item, `${path}[${index}]`));
  }
  return Object.entries(isMap(data) ? data : {}).flatMap(([key, value]): [string, unknown][] => {
    const at = path ? `${path}.${key}` : key;
    return key === 'resources' || key === 'tolerations' ? [[at, value]] : podSettingsIn(value, at);
  });
}

function checkResources(path: string, resources: unknown, report: Report, warn: Report): void {
  for (const [resource, examples] of Object.entries(EXAMPLES)) {
    const stated = (kind: string): unknown => valueAt(resources, `${kind}.${resource}`);
    const named = (kind: string): string => `${path}.${kind}.${resource} (${show(stated(kind))})`;
    for (const kind of ['requests', 'limits']) {
      const quantity = literalOf(stated(kind));
      const amount = amountOf(quantity);
      if (quantity && !QUANTITY.test(quantity)) {
        report(`${named(kind)} is not a quantity of Kubernetes. Write it like ${examples}.`);
      } else if (resource === 'memory' && amount && amount < MEBIBYTE) {
        // No container starts under such a limit, but such a request only reserves nothing.
        (kind === 'limits' ? report : warn)(
          `${named(kind)} is less than a mebibyte: a bare number counts bytes, and m thousandths of one. Write it like ${examples}.`,
        );
      }
    }
    if (exceeds(stated('requests'), stated('limits'))) {
      report(
        `${named('requests')} is above its limit, which Kubernetes refuses. Lower it, or raise limits.${resource}.`,
      );
    }
  }
}

function checkToleration(path: string, toleration: unknown, report: Report): void {
  const [effect, operator, value] = ['effect', 'operator', 'value'].map((key) => literalOf(valueAt(toleration, key)));
  if (effect && !EFFECTS.includes(effect)) {
    report(`${path}.effect (${show(effect)}) must be one of ${EFFECTS.join(', ')}.`);
  }
  if (operator === 'Exists' && value) {
    report(`${path}.value (${show(value)}) cannot go with the operator Exists. Remove one of them.`);
  }
}

function exceeds(request: unknown, limit: unknown): boolean {
  return (amountOf(literalOf(request)) ?? 0) > (amountOf(literalOf(limit)) ?? Infinity);
}

/** A scalar as text, unless Terraform or the chart's templates will make something else of it. */
function literalOf(value: unknown): string | undefined {
  const isScalar = (typeof value === 'string' || typeof value === 'number') && !isToken(value);
  return isScalar && !String(value).includes('{{') ? String(value).trim() : undefined;
}
