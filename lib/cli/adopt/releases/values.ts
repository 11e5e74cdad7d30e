// A release's values, merged as the provider merges them. Source: hashicorp/terraform-provider-helm, 2.17 and 3.1.
import { isDeepStrictEqual } from 'node:util';
import { type DataMap, merge, nonEmpty } from '../../../core/data';
import type { Found, Values } from '../inventory';
import { mapInYaml } from './documents';
import { WITHHELD } from './secrets';
import { pathOf, withAssignments, withValue } from './set-values';

/** Helm's record of the release, which version 2 of the provider keeps in a list. */
export function metadataOf({ values }: Found): Values {
  return [values.metadata].flat()[0] ?? {};
}

export function versionOf(found: Found): string {
  return metadataOf(found).version ?? found.values.version ?? '';
}

/** With `WITHHELD` for each sensitive value. Undefined if the configuration's are not all of those that run. */
export function valuesOf(found: Found): DataMap | undefined {
  const { reuse_values: reuses, set_wo_revision: writeOnly } = found.values;
  const configured = writeOnly > 0 ? undefined : configuredValues(found);
  // Only compared: the record has lost the marks on its secrets. It differs after a `helm upgrade` by hand.
  const running = nonEmpty(mapInYaml(metadataOf(found).values ?? ''));
  return (running ? isDeepStrictEqual(configured, running) : !reuses) ? configured : undefined;
}

function configuredValues({ values, secrets }: Found): DataMap | undefined {
  if (secrets.some((path) => /^(values|set(_list)?(\[\d+\](\.name)?)?$)/.test(path))) {
    return undefined;
  }
  const documents = ((values.values ?? []) as (string | null)[]).map((text) => mapInYaml(text ?? ''));
  let result = documents.includes(undefined) ? undefined : merge(...documents);
  for (const block of ['set', 'set_list', 'set_sensitive']) {
    for (const [index, entry] of ((values[block] ?? []) as Values[]).entries()) {
      const isWithheld =
        block === 'set_sensitive' || secrets.some((path) => path.startsWith(`${block}[${index}].value`));
      // A variable is a string, which a list is not.
      result &&= isWithheld && block === 'set_list' ? undefined : withEntry(result, entry, isWithheld);
    }
  }
  return result;
}

function withEntry(values: DataMap, { name, value, type }: Values, isWithheld: boolean): DataMap | undefined {
  if (typeof name !== 'string' || (isWithheld && type === 'literal')) {
    return undefined;
  }
  if (isWithheld) {
    return withValue(values, pathOf(name), WITHHELD) as DataMap;
  }
  if (type === 'literal') {
    const document = mapInYaml(`${name}: ${value}`);
    return document && { ...values, ...document };
  }
  const text = Array.isArray(value) ? `{${value.filter((item) => item !== null)}}` : (value ?? '');
  return withAssignments(values, `${name}=${text}`, type === 'string');
}
