// `helm --set image.tag=1` nests, but the key `image.tag` in a document is one key, which a chart ignores in silence.
import { type Checks, show } from '../core/checks';
import { type DataMap, isMap, words } from '../core/data';

/** What `--set` takes: `image.tag`, `hosts[0]`, or `podAnnotations.example\.com/team`. */
const PATH = /^[A-Za-z_][\w-]*((\.[\w-]+|\[\d+\])+$|\.[\w.-]+\\\.)/;

const FILE_NAME = /\.(ini|ya?ml|json|toml|conf|cfg|config|cnf|xml|properties|txt|tm?pl|sh|py|lua|hcl|crt|pem)$/;

/** Maps whose keys are the user's own, or those of the program that the chart runs. */
const FREE_MAP =
  /annotations|label|selector|conf|param|propert|setting|option|env|data|file|arg|flag|sysctl|secret|limits|requests|overrides|notifiers|^(cm|ini|rbac)$/i;

/** Keys that charts have, by Helm's conventions. Below the top, only a path with one of them is suspect. */
const CHART_KEYS = words(`enabled create image tag repository pullPolicy replicas replicaCount resources
  service serviceAccount ingress persistence annotations podAnnotations podLabels nodeSelector tolerations`);

/** Warns of each key that looks meant as a path. A chart may read such a key, so none is refused. */
export function warnOfDottedKeys(checks: Checks, path: string, values: DataMap, isTop = true): void {
  for (const [key, value] of Object.entries(values)) {
    const isPath = value !== undefined && PATH.test(key) && !FILE_NAME.test(key);
    if (isPath && (isTop || key.split(/[.[]/).some((part) => CHART_KEYS.includes(part)))) {
      checks.warn(
        `${path} has the key ${show(key)}, which arrives as one key and not as a path. Unless the chart reads that very key, write ${asNesting(key)}.`,
      );
    } else if (isMap(value) && !key.includes('.') && !FREE_MAP.test(key)) {
      warnOfDottedKeys(checks, `${path}.${key}`, value, false);
    }
  }
}

/** How to write a path as nested maps and lists, for a message. */
export function asNesting(path: string): string {
  const steps = path.match(/\[\d+\]|(\\\.|[^.[])+/g) ?? [];
  const keyOf = (step: string): string => (/^\w+$/.test(step) ? step : `'${step.replaceAll('\\.', '.')}'`);
  return steps.reduceRight(
    (inner, step) => (step.startsWith('[') ? `[${inner}]` : `{ ${keyOf(step)}: ${inner} }`),
    '...',
  );
}
