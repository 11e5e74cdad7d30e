// For maintainers: writes lib/addons/schema-table.ts from a folder of NAME/VERSION.json files, each of which holds the
// `configurationSchema` that `aws eks describe-addon-configuration` gives. Give it every version of each add-on.
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { format, resolveConfig } from 'prettier';

const TABLE = join(import.meta.dirname, '../lib/addons/schema-table.ts');

const HEAD = `// Written by scripts/addon-schemas.mjs from EKS's DescribeAddonConfiguration. schema.ts reads it.

/**
 * For each add-on its newest version, and then all that any version takes. Each map is \`/path: key key=types=words;\`,
 * and \`*\` among its keys lets in any other. The types are string, number, boolean, list and map, by their initials.
 */`;

const INITIALS = { string: 's', integer: 'n', number: 'n', boolean: 'b', array: 'l', object: 'm', null: '' };
const DEEPEST = 8;

const byNumbers = new Intl.Collator('en', { numeric: true }).compare;

function followed(node, root) {
  const steps = node?.$ref?.split('/').slice(1);
  return steps
    ? followed(
        steps.reduce((parent, step) => parent?.[step], root),
        root,
      )
    : (node ?? {});
}

/** What any of these versions of one value allows. Each is `[node, root]`. */
function describe(key, versions) {
  const nodes = versions.map(([node]) => node);
  const types = nodes.every(({ type }) => type) ? nodes.flatMap(({ type }) => type).map((each) => INITIALS[each]) : [];
  const isChoice = nodes.every((node) =>
    node.enum?.every((word) => typeof word === 'string' && /^[\w.-]+$/.test(word)),
  );
  const words = isChoice ? [...new Set(nodes.flatMap((node) => node.enum))] : [];
  return [key, [...new Set(types)].sort().join(''), words.join('|')].join('=').replace(/=+$/, '');
}

function mapsUnder(path, versions, depth = 0) {
  // The items of a list share its path.
  const maps = versions.map(([node, root]) => [node.items ? followed(node.items, root) : node, root]);
  const keys = [...new Set(maps.flatMap(([map]) => Object.keys(map.properties ?? {})))].sort();
  const isOpen = maps.some(([map]) => map.additionalProperties !== false || map.patternProperties);
  if (depth > DEEPEST || (keys.length === 0 && (isOpen || path))) {
    return [];
  }
  const versionsOf = (key) =>
    maps.flatMap(([{ properties = {} }, root]) => (key in properties ? [[followed(properties[key], root), root]] : []));
  const entries = [...keys.map((key) => describe(key, versionsOf(key))), ...(isOpen ? ['*'] : [])];
  return [
    `${path || '/'}: ${entries.join(' ')};`.replace(/(.{1,110})( |$)/g, '$1\n      ').trimEnd(),
    ...keys.flatMap((key) => mapsUnder(`${path}/${key}`, versionsOf(key), depth + 1)),
  ];
}

const [folder] = process.argv.slice(2);
const rows = readdirSync(folder).map((name) => {
  const files = readdirSync(join(folder, name)).sort(byNumbers);
  // A version that takes no configuration has a sentence in place of a schema.
  const texts = files
    .map((file) => readFileSync(join(folder, name, file), 'utf8'))
    .filter((text) => /^\s*\{/.test(text));
  const versions = texts.map((text) => JSON.parse(text)).map((root) => [followed(root, root), root]);
  return `'${name}': \`${basename(files.at(-1), '.json')};\n    ${mapsUnder('', versions).join('\n    ')}\`,`;
});
const source = `${HEAD}\nexport const SCHEMA_TABLE: Record<string, string> = {\n${rows.join('\n')}\n};\n`;
writeFileSync(TABLE, await format(source, { ...(await resolveConfig(TABLE)), filepath: TABLE }));
