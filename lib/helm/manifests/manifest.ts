// Users' Kubernetes objects, checked and made ready for Helm.
import { type Checks, show } from '../../core/checks';
import {
  type DataMap,
  isList,
  isMap,
  mapDefined,
  mapLeaves,
  nonEmpty,
  valueAt,
  withValueAt,
  words,
} from '../../core/data';
import { resolved } from '../../core/expression';
import { stringOf } from '../../core/logic';
import { type Reader, dataWithin, fieldsOf, listOf, literal, refined, required, text } from '../../core/readers';
import { isToken, tokenOf } from '../../core/tokens';
import { namespaceName } from '../../kubernetes/metadata';
import { type Position, yamlDocuments } from './documents';
import { type Kind, isA, isBuiltIn, isClusterWide, isFoundation } from './kinds';

const MOST_OBJECTS = 1000;
const MOST_CHARACTERS = 4_000_000;
/** The schemas in CRDs nest far deeper than any settings. */
const DEEPEST = 64;

/** The provider reads its own JSON of the values as YAML, which allows none of these. */
const UNPRINTABLE = /[\u007f-\u0084\u0086-\u009f\ufffe\uffff]/;

export const POLICY = 'helm.sh/resource-policy';

/** What `kubectl get` prints, and the server refuses or ignores in a new object. */
const SERVERS_METADATA = 'creationTimestamp generation managedFields resourceVersion selfLink uid';
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

export interface Manifest extends Kind {
  /** For messages: `objects[2]` or `yaml line 14`. */
  readonly place: string;
  readonly name: string;
  /** As the object states it. */
  readonly namespace?: string;
  /** Whether Helm takes it over if it is there, and never deletes it. Until `withPolicy`, only what it states. */
  readonly isKept?: boolean;
  readonly body: DataMap;
}

interface Source {
  readonly data: unknown;
  readonly place: string;
  readonly position?: Position;
}

const anything: Reader<unknown> = (value) => value;

export const manifestsFromData = refined(listOf(anything), (objects, path, checks) =>
  readAll(
    checks,
    path,
    objects.map((data, index) => ({ data, place: `${path}[${index}]` })),
  ),
);

export const manifestsFromYaml = refined(yamlDocuments, (documents, path, checks) => {
  if (documents.length === 0) {
    checks.warn(`${path} holds no object, only comments and empty documents.`);
  }
  return readAll(
    checks,
    path,
    documents.map(({ data, position }) => ({ data, position, place: `${path} line ${position.line}` })),
  );
});

function readAll(checks: Checks, path: string, sources: Source[]): Manifest[] | undefined {
  const manifests: Manifest[] = [];
  const pending = sources.toReversed();
  let [count, characters] = [0, 0];
  // The limits also end a list that holds itself, and aliases that multiply.
  for (let source = pending.pop(); source; source = pending.pop()) {
    if (count + pending.length > 2 * MOST_OBJECTS || manifests.length >= MOST_OBJECTS || characters > MOST_CHARACTERS) {
      return checks.refuse(`${path} has more than ${MOST_OBJECTS} objects or ${MOST_CHARACTERS} characters. Split it.`);
    }
    count += 1;
    const { data, place } = source;
    const items = itemsOf(path, source);
    if (items) {
      items.toReversed().forEach((item) => pending.push(item));
    } else if (!isMap(data)) {
      const remedy = isList(data) ? 'Give its items one by one, or as those of a List' : 'For a file, give its content';
      checks.refuse(
        `${place} must be a Kubernetes object, with apiVersion, kind and metadata known at synth. ${remedy}.`,
      );
    } else {
      const body = dataWithin(DEEPEST)(data, place, checks);
      if (!body) {
        return undefined;
      }
      mapLeaves(body, (leaf) => (characters += typeof leaf === 'string' ? leaf.length + 1 : 1));
      manifests.push(...[readManifest(checks, place, body) ?? []].flat());
    }
  }
  return manifests;
}

/** The items of a `List`, or of a list of one kind such as `ConfigMapList`, whose items need not repeat it. */
function itemsOf(path: string, { data, place, position }: Source): Source[] | undefined {
  const { apiVersion, kind, items } = isMap(data) ? data : ({} as DataMap);
  const isOne =
    kind === 'List' ? isList(items ?? []) : typeof kind === 'string' && kind.endsWith('List') && isList(items);
  if (!isOne) {
    return undefined;
  }
  const type = kind === 'List' ? {} : { apiVersion, kind: (kind as string).slice(0, -'List'.length) };
  return ((items ?? []) as unknown[]).map((item, index) => {
    const its = position?.items?.[index];
    return {
      data: isMap(item) ? { ...type, ...item } : item,
      place: its ? `${path} line ${its.line}` : `${place}.items[${index}]`,
      position: its,
    };
  });
}

interface Header {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string; readonly namespace?: string };
}

const HEADER = fieldsOf<Header>({
  apiVersion: required(literal(text({ pattern: /^([a-z0-9.-]+\/)?[a-z0-9]+$/, expected: 'such as v1 or apps/v1' }))),
  kind: required(literal(text({ pattern: /^[A-Za-z][A-Za-z0-9-]*$/, expected: 'such as ConfigMap' }))),
  metadata: required(
    fieldsOf<Header['metadata']>({
      name: required(text({ pattern: /^[^/%]+$/, expected: 'a name with no / or %', trustTokens: true })),
      namespace: (value, path, checks) => (value === '' ? undefined : namespaceName(value, path, checks)),
    }),
  ),
});

function readManifest(checks: Checks, place: string, input: DataMap): Manifest | undefined {
  const missing = words('apiVersion kind metadata.name').filter((path) => (valueAt(input, path) ?? '') === '');
  if (missing.length > 0) {
    return checks.refuse(`${place} is an object with no ${missing.join(' and no ')}. State it.`);
  }
  const header = HEADER(input, place, checks);
  if (!header) {
    return undefined;
  }
  const { apiVersion, kind, metadata } = header;
  const type = { kind, group: apiVersion.replace(/\/?[^/]*$/, '') };
  if (isBuiltIn(type) && !/^[A-Z].*[a-z]/.test(kind)) {
    return checks.refuse(
      `${place}.kind (${show(kind)}) must be spelt as Kubernetes does, such as ConfigMap or Secret.`,
    );
  }
  checkStrings(checks, place, type, input);
  checkLeaves(checks, place, type, input);
  const stated = withTokensAsText(type, input);
  const annotations = valueAt(stated, 'metadata.annotations');
  const own = isMap(annotations) ? annotations : {};
  if (own['helm.sh/hook'] !== undefined) {
    checks.warn(`${place} has the annotation helm.sh/hook, so Helm runs it as a hook and does not track it.`);
  }
  const policy = own[POLICY] ?? undefined;
  if (policy !== undefined && policy !== 'keep' && policy !== 'delete') {
    return checks.refuse(`${place} has the annotation ${POLICY} (${show(policy)}), which must be keep or delete.`);
  }
  const omitted = words(SERVERS_METADATA);
  const body = withValueAt({ ...stated, apiVersion, kind }, 'metadata', {
    ...mapDefined(stated.metadata as DataMap, (value, key) => (omitted.includes(key) ? undefined : value)),
    ...metadata,
    // Helm knows no value but `keep`, and does not uninstall an object that has another.
    annotations: isToken(annotations)
      ? annotations
      : nonEmpty({ ...own, [LAST_APPLIED]: undefined, [POLICY]: undefined }),
  });
  return { ...type, ...metadata, place, isKept: policy && policy === 'keep', body };
}

/** Settles whether an object is kept. `keep` is the default for one that does not say. */
export function withPolicy(checks: Checks, manifest: Manifest, keep?: boolean): Manifest | undefined {
  const { place, body, isKept = keep || isFoundation(manifest) } = manifest;
  if (!isKept) {
    return manifest;
  }
  const annotations = valueAt(body, 'metadata.annotations') as DataMap | undefined;
  return isToken(annotations)
    ? checks.refuse(`${place}.metadata.annotations (a token) must be a map whose keys are known at synth.`)
    : { ...manifest, isKept, body: withValueAt(body, 'metadata.annotations', { ...annotations, [POLICY]: 'keep' }) };
}

/** The paths of the maps whose values Kubernetes takes only as strings. */
function stringMapsOf(type: Kind): string[] {
  const data = isA(type, 'ConfigMap Secret') ? words('data stringData binaryData') : [];
  return ['metadata.labels', 'metadata.annotations', ...data];
}

/** A token keeps its type even in quotes, and may be a number, such as a database's port. */
function withTokensAsText(type: Kind, body: DataMap): DataMap {
  const converted = (value: unknown): unknown => (tokenOf(value) ? stringOf(value) : value);
  return stringMapsOf(type).reduce((result, path) => {
    const map = valueAt(result, path);
    return isMap(map) ? withValueAt(result, path, mapDefined(map, converted)) : result;
  }, body);
}

/** What would not survive the way through Helm's values. */
function checkLeaves(checks: Checks, place: string, type: Kind, body: DataMap): void {
  mapLeaves(body, (leaf) => {
    const [character] = (typeof leaf === 'string' && UNPRINTABLE.exec(leaf)) || [];
    if (character) {
      const code = character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
      checks.refuse(
        `${place} holds U+${code}, on which the Helm provider fails. Mend the text's encoding, or give it as base64, as in a ConfigMap's binaryData.`,
      );
    }
    // The bounds in a CRD's schema are floats anyway.
    if (Number.isInteger(leaf) && !Number.isSafeInteger(leaf) && !isToken(leaf) && !isFoundation(type)) {
      checks.warnOnce(
        `${place} has a whole number past ${Number.MAX_SAFE_INTEGER}, whose last digits Helm loses. If it is an id, put it in quotes.`,
      );
    }
  });
}

/** YAML makes a number of `1.10` and a boolean of `yes`, and by now the text is lost. No value is shown: it may be secret. */
function checkStrings(checks: Checks, place: string, type: Kind, body: DataMap): void {
  for (const path of stringMapsOf(type)) {
    const map = valueAt(body, path) ?? {};
    if (!isMap(map) && !isToken(map)) {
      checks.refuse(`${place}.${path} must be a map of strings.`);
    }
    const isBase64 = path === (type.kind === 'Secret' ? 'data' : 'binaryData');
    for (const [key, value] of Object.entries(isMap(map) ? map : {})) {
      const entry = `${place}.${path}[${show(key)}]`;
      if (value === null || value === undefined || isToken(value)) {
        continue;
      }
      if (typeof value !== 'string') {
        checks.refuse(`${entry} must be a string. Put it in quotes.`);
      } else if (isBase64 && !isEncoded(value.replace(/[\r\n]/g, ''))) {
        checks.refuse(`${entry} must be base64. Put plain text under ${path === 'data' ? 'stringData' : 'data'}.`);
      }
    }
  }
}

function isEncoded(value: string): boolean {
  return value.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(value);
}

/** What tells an object from all others of its cluster, as messages say it. With no namespace, from those of its own. */
export function titleOf({ scope }: Checks, manifest: Manifest, defaultNamespace?: string): string {
  const { kind, group, name, namespace = defaultNamespace } = manifest;
  const place = isClusterWide(manifest) || defaultNamespace === undefined ? '' : `${namespace}/`;
  return resolved(scope, `${kind}${isBuiltIn(manifest) ? '' : `.${group}`} ${place}${name}`);
}
