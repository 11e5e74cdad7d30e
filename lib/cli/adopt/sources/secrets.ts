// Takes what a state marks as sensitive out of a resource, before anything else can read it.
import type { Found, Values } from '../inventory';

type Cleared = Pick<Found, 'values' | 'secrets'>;

function isEmpty(value: unknown): boolean {
  return value === null || value === '' || (typeof value === 'object' && Object.keys(value).length === 0);
}

/** The marks have the value's shape, with `true` where it is sensitive. In a list, null holds a secret's place. */
function without(value: unknown, marks: unknown, path: string, secrets: string[]): unknown {
  if (marks === true && !isEmpty(value)) {
    secrets.push(path);
    return undefined;
  }
  if (typeof marks !== 'object' || isEmpty(marks) || typeof value !== 'object' || value === null) {
    return value;
  }
  const markOf = (key: string | number): unknown => (marks as Values)[key];
  if (Array.isArray(value)) {
    return value.map((item, index) => without(item, markOf(index), `${path}[${index}]`, secrets) ?? null);
  }
  return Object.fromEntries(
    Object.entries(value)
      .map(([key, item]) => [key, without(item, markOf(key), path ? `${path}.${key}` : key, secrets)] as const)
      .filter(([, item]) => item !== undefined),
  );
}

function clearRelease(original: Values, { values, secrets }: Cleared): Cleared {
  const cleared = { ...values };
  // Version 2 of the provider marks the whole set, but which values the user must supply again is no secret.
  if (Array.isArray(original.set_sensitive)) {
    cleared.set_sensitive = (original.set_sensitive as Values[]).map(({ name, type }) => ({ name, type }));
  }
  // The provider copies the values into what it computes, and Terraform's marks do not follow them there.
  if (secrets.some((path) => /^(values|set)/.test(path))) {
    const clear = (metadata: Values): Values => ({ ...metadata, values: undefined, notes: undefined });
    cleared.metadata &&= Array.isArray(cleared.metadata) ? cleared.metadata.map(clear) : clear(cleared.metadata);
    delete cleared.manifest;
    delete cleared.resources;
  }
  return { values: cleared, secrets };
}

export function withoutSecrets(type: string, original: Values, marks: unknown): Cleared {
  const secrets: string[] = [];
  const cleared = { values: (without(original, marks, '', secrets) ?? {}) as Values, secrets };
  return type === 'helm_release' ? clearRelease(original, cleared) : cleared;
}
