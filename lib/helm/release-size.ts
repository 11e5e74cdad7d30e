// Helm keeps a revision in one Secret: the chart, the values and the rendered objects, as JSON, gzipped, in base64.
// Sources: helm/helm, pkg/storage/driver/util.go; MaxSecretSize in k8s.io/api, core/v1.
import { type Checks, validate } from '../core/checks';
import { isList, isMap, mapDefined } from '../core/data';
import { current, source } from '../core/expression';
import { libraries } from '../core/libraries';
import type { Resource } from '../core/resource';
import { holdsToken, isToken } from '../core/tokens';
import type { RawValues } from './sensitive-values';

const SECRET_BYTES = 1_048_576;

/** Go's gzip and Node's differ a little, and a release that might fit is not refused. */
const TOLERANCE = 1.02;

/** The plan measures YAML, which packs less well than Helm's JSON. */
const TOLERANCE_AT_PLAN = 1.1;

/** Less JSON than this fits even twice and uncompressed, beside a small chart. */
const ALWAYS_FITS = 350_000;

const LIMIT = `Helm keeps a release in a Secret of at most ${SECRET_BYTES}`;
const REMEDY = 'Move large content to an image, a volume or S3, or split the release.';

/**
 * Refuses values that Helm could not store. Our own charts print all their values, which are so stored twice. Another
 * chart may, which gets a warning.
 */
export function checkReleaseSize(release: Resource, checks: Checks, values: unknown, isOwnChart: boolean): void {
  validate(checks.scope, () => {
    const json = release.exists() === false ? '' : (JSON.stringify(knownPart(values)) ?? '');
    if (Buffer.byteLength(json) < ALWAYS_FITS) {
      return false;
    }
    const twice = storedBytes(json + JSON.stringify(json));
    const least = isOwnChart ? twice : storedBytes(json);
    if (least > SECRET_BYTES * TOLERANCE) {
      return isOwnChart
        ? `Its Kubernetes objects take about ${least} bytes once compressed and encoded, and ${LIMIT}. Shorten its scripts, settings and other long text.`
        : `values take at least ${least} bytes once compressed and encoded, and ${LIMIT}. ${REMEDY}`;
    }
    const subject = isOwnChart
      ? 'Its Kubernetes objects take'
      : 'values, if the chart prints them in its objects, take';
    return (
      twice * TOLERANCE > SECRET_BYTES &&
      void checks.warnOnce(`${subject} about ${twice} bytes once compressed and encoded, and ${LIMIT}. ${REMEDY}`)
    );
  });
}

/** The same at plan, for the user's values that only Terraform knows, such as a file's content. */
export function checkSizeAtPlan(release: Resource, { values, sensitiveValues }: RawValues): void {
  if (holdsToken([values, sensitiveValues])) {
    release.ensure(
      source(`(length(base64gzip(join("", self.values))) <= ${Math.round(SECRET_BYTES * TOLERANCE_AT_PLAN)})`),
      `values take too many bytes once compressed and encoded: ${LIMIT}. ${REMEDY}`,
    );
  }
}

/** The data without what only Terraform knows. Text keeps its tokens' markers, which pack to next to nothing. */
function knownPart(input: unknown): unknown {
  const data = current(input);
  if (isList(data)) {
    return data.map(knownPart);
  }
  return isMap(data) ? mapDefined(data, knownPart) : typeof data === 'object' && isToken(data) ? undefined : data;
}

function storedBytes(json: string): number {
  return Math.ceil(libraries.zlib().gzipSync(json, { level: 9 }).length / 3) * 4;
}
