// The Kubernetes objects that a plan shows: those of our own chart, and of the usual providers for manifests.
import { libraries } from '../../core/libraries';
import type { Change } from './plan';
import { UNKNOWN, at, ifKnown, itemsOf, textOf } from './values';
import { quoted } from './wording';

/** An object that exists, and what becomes of it. */
export interface ObjectChange {
  readonly change: Change;
  readonly kind: string;
  readonly name: string;
  readonly before: unknown;
  /** Undefined if it is deleted, even for a moment. It may be `UNKNOWN`. */
  readonly after: unknown;
  /** Whether nothing of it may be printed. */
  readonly isSensitive: boolean;
}

interface Source {
  readonly path: string;
  /** A list, or `UNKNOWN`. */
  objectsIn(value: unknown): unknown;
}

function parsed(document: unknown): unknown {
  try {
    return libraries.yaml().load(textOf(document));
  } catch {
    // The apply fails on it, and the parser's message would quote it.
    return UNKNOWN;
  }
}

/** Most documents are values of other charts, and are not worth parsing. */
const HAS_OBJECTS = /^"?objects"?:/m;

const SOURCES = new Map<string, Source>([
  [
    'helm_release',
    {
      path: 'values.0',
      objectsIn: (document) => (HAS_OBJECTS.test(textOf(document)) ? objectsInValues(parsed(document)) : []),
    },
  ],
  ['kubectl_manifest', { path: 'yaml_body', objectsIn: (body) => ifKnown(parsed(body), (object) => [object]) }],
  ['kubernetes_manifest', { path: 'manifest', objectsIn: (object) => [object] }],
]);

/** Secrets are in a sensitive document of their own, but their names are in this one. */
function objectsInValues(values: unknown): unknown {
  const secrets = itemsOf(at(values, 'secretNames')).map((name) => ({ kind: 'Secret', metadata: { name } }));
  return ifKnown(values, () => [...itemsOf(at(values, 'objects')), ...secrets]);
}

function identityOf(object: unknown): string {
  return ['kind', 'metadata.namespace', 'metadata.name'].map((path) => textOf(at(object, path))).join('/');
}

export function objectChanges(change: Change): ObjectChange[] {
  const source = SOURCES.get(change.type);
  if (!source || !change.before || change.action === 'forget') {
    return [];
  }
  const [was, now] = [change.before, change.after].map((values) => at(values, source.path));
  const olds = source.objectsIn(was);
  const stays = change.action === 'keep' || change.action === 'update';
  const news = !stays ? [] : now === was ? olds : ifKnown(now, source.objectsIn);
  const byIdentity = new Map(itemsOf(news).map((object) => [identityOf(object), object]));
  const isSensitive = change.isSensitive(source.path);
  return itemsOf(olds).map((before) => ({
    change,
    kind: textOf(at(before, 'kind')),
    name: textOf(at(before, 'metadata.name')),
    before,
    after: ifKnown(news, () => byIdentity.get(identityOf(before))),
    isSensitive,
  }));
}

/** Helm leaves such an object in the cluster when its release loses it. */
export function isKept({ change, before }: ObjectChange): boolean {
  const annotations = at(before, 'metadata.annotations') as Record<string, unknown> | undefined;
  return change.type === 'helm_release' && annotations?.['helm.sh/resource-policy'] === 'keep';
}

export function titleOf({ kind, name, isSensitive }: ObjectChange, noun = quoted(kind)): string {
  return isSensitive ? 'a sensitive object' : `the ${noun} ${quoted(name)}`;
}
