// Keeps secrets among a release's values out of plans.
import type { Checks } from '../core/checks';
import { type DataMap, isList, isMap, mapDefined, merge, nonEmpty } from '../core/data';
import { yaml } from '../core/encode';
import { current, deferred, hcl } from '../core/expression';
import { type Reader, rawData, refined, text } from '../core/readers';
import { fragmentsOf, tokenOf } from '../core/tokens';
import { DiscreetChecks } from './discreet-checks';
import { warnOfDottedKeys } from './dotted-keys';

export interface RawValues {
  readonly values?: DataMap;
  readonly sensitiveValues?: DataMap;
}

const chartValues = refined(rawData, (values, path, checks) => {
  warnOfDottedKeys(checks, path, values);
  return values;
});

export const VALUES_FIELDS: Record<keyof RawValues, Reader<DataMap>> = {
  values: chartValues,
  sensitiveValues: (value, path, checks) => chartValues(value, path, new DiscreetChecks(checks)),
};

export const secretDocument: Reader<string> = (value, path, checks) =>
  text({ clean: (document) => document, trustTokens: true })(value, path, new DiscreetChecks(checks));

/** Reads `sensitiveValues` merged over `values`, so that a refusal names the prop at fault and prints no secret. */
export function readMerged<T>(checks: Checks, props: RawValues, read: (checks: Checks, values: DataMap) => T): T {
  const plain = read(checks, props.values ?? {});
  if (!props.sensitiveValues) {
    return plain;
  }
  checks.done();
  return read(new DiscreetChecks(checks), merge(props.values, props.sensitiveValues));
}

/** A release's `values`. What lies at the paths of `secrets` is a document of its own, so the rest stays readable. */
export function documentsOf(values: unknown, secrets?: DataMap, secretYaml?: string): string[] | undefined {
  if (secretYaml !== undefined) {
    return [hcl`sensitive(${secretYaml})`.text, ...(documentsOf(values, secrets) ?? [])];
  }
  if (!nonEmpty(secrets)) {
    return values === undefined ? undefined : [yaml(values)];
  }
  const document = (isSecret: boolean): string => yaml(deferred(() => partOf(values, secrets, isSecret) ?? {}));
  return [document(false), hcl`sensitive(${document(true)})`.text];
}

function partOf(input: unknown, secrets: unknown, isSecret: boolean): unknown {
  const data = current(input);
  if (isMap(data) && isMap(secrets) && nonEmpty(data)) {
    const secretsAt = (key: string): unknown => (Object.hasOwn(secrets, key) ? secrets[key] : undefined);
    return nonEmpty(mapDefined(data, (item, key) => partOf(item, secretsAt(key), isSecret)));
  }
  return (secrets !== undefined) === isSecret ? data : undefined;
}

/**
 * What to write as a release's `metadata`, in which the provider repeats all values, and the chart's notes, in clear.
 * It is always null, the only value that a computed attribute takes, but Terraform copies its sensitivity to the
 * attribute. It is sensitive only if a value is, so that other releases' metadata can still be an output.
 */
export function metadataMask(values: unknown, secrets?: DataMap, secretYaml?: string): string {
  return deferred(() => {
    if (nonEmpty(secrets) || secretYaml !== undefined) {
      return hcl`sensitive(null)`;
    }
    const tokens = [...new Set(tokensIn(values))];
    // This function's result is as sensitive as any of its arguments, and is known even while they are not.
    return tokens.length > 0 ? hcl`coalescelist([null], ${tokens.map((token) => hcl`${token}`)})[0]` : undefined;
  }).text;
}

function tokensIn(input: unknown): unknown[] {
  const data = current(input);
  if (typeof data === 'string') {
    return fragmentsOf(data).filter((part) => typeof part !== 'string');
  }
  if (isList(data) || isMap(data)) {
    return (isList(data) ? data : Object.entries(data).flat()).flatMap(tokensIn);
  }
  return tokenOf(data) ? [tokenOf(data)] : [];
}
