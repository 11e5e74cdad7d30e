// EKS refuses a number or a boolean where a schema wants a string, as in the CNI's `env`.
import { type DataMap, isList, isMap, mapLeaves, mapValues, valueAt, withValueAt } from '../core/data';
import { hcl } from '../core/expression';
import { stringOf } from '../core/logic';
import { isToken } from '../core/tokens';
import { knownAddon } from './addon-catalog';
import { type AddonSchema, schemaOf } from './schema';

/** The configuration, with a string wherever the add-on takes nothing else. */
export function inSchemaTypes(addon: string, configuration: DataMap): DataMap {
  const known = knownAddon(addon);
  if (!known || Object.keys(configuration).length === 0) {
    return configuration;
  }
  const prefix = known.podConfigurationKey ? `${known.podConfigurationKey}.` : '';
  const maps = [
    ...['podAnnotations', 'podLabels', 'nodeSelector'].map((key) => prefix + key),
    ...(known.stringMaps ?? []),
  ];
  const typed = withStrings(configuration, '', schemaOf(addon), maps) as DataMap;
  return maps.reduce((result, path) => {
    const map = valueAt(result, path);
    return map === undefined ? result : withValueAt(result, path, mapOfStrings(map));
  }, typed);
}

function mapOfStrings(map: unknown): unknown {
  return isToken(map) ? hcl`{for name, item in ${map} : name => tostring(item)}` : mapLeaves(map, asString);
}

function asString(leaf: unknown): unknown {
  return leaf === null || leaf === undefined ? leaf : stringOf(leaf);
}

/** `skipped` are the dotted paths of maps that are converted whole. */
function withStrings(value: unknown, path: string, schema: AddonSchema | undefined, skipped: string[]): unknown {
  const fields = schema?.maps.get(path)?.fields;
  if (!fields || skipped.includes(path.slice(1).replaceAll('/', '.'))) {
    return value;
  }
  if (isList(value)) {
    return value.map((item) => withStrings(item, path, schema, skipped));
  }
  const convert = (item: unknown, key: string): unknown =>
    fields.get(key)?.types === 's' ? mapLeaves(item, asString) : withStrings(item, `${path}/${key}`, schema, skipped);
  return isMap(value) ? mapValues(value, convert) : value;
}
