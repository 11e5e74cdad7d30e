// Karpenter's releases. Source: aws/karpenter-provider-aws, its tags and its page "Compatibility".
import { type Checks, misspelling, show } from '../../core/checks';
import { type DataMap, isMap } from '../../core/data';
import { not } from '../../core/logic';
import { type Reader, literal, rawData, refined, struct, text } from '../../core/readers';
import { isAtLeast, isOlderRelease, minorOf } from '../../kubernetes/version';

/** The newest release whose charts, CRDs and policy this folder follows. */
export const DEFAULT_VERSION = '1.14.1';

/** From each Kubernetes minor, the oldest Karpenter that supports it. */
const OLDEST_VERSIONS = { 37: '1.15.0', 36: '1.13.0', 35: '1.9.0', 34: '1.6.0', 33: '1.5.0', 32: '1.2.0', 31: '1.0.5' };

const VERSION_THAT_UPSTREAM_WARNS_OF = '1.8.4';

export const karpenterVersion = literal(
  text({
    pattern: /^1\.(0|[1-9]\d{0,2})\.(0|[1-9]\d{0,2})$/,
    expected: `a release of Karpenter 1 with its patch, such as "${DEFAULT_VERSION}"`,
    clean: (version) => version.trim().replace(/^v/i, ''),
  }),
);

/** Refuses a Karpenter that does not support the cluster. A version past the table is never guessed. */
export function checkSuitsCluster(checks: Checks, stated: string | undefined, clusterVersion: string): void {
  const version = stated ?? DEFAULT_VERSION;
  const outgrown = Object.entries(OLDEST_VERSIONS).filter(([, oldest]) => isOlderRelease(version, oldest));
  const [firstMinor, firstNeed] = outgrown[0] ?? [];
  const need = outgrown.filter(([minor]) => isAtLeast(clusterVersion, Number(minor)) === true).pop()?.[1] ?? firstNeed;
  checks.require(
    !firstMinor || not(isAtLeast(clusterVersion, Number(firstMinor))),
    () =>
      `version (${stated ? show(stated) : `by default "${version}"`}) does not support Kubernetes ${show(clusterVersion)}. State a published Karpenter release of ${need} or later.`,
  );
  if (version === VERSION_THAT_UPSTREAM_WARNS_OF) {
    checks.warn(`version (${show(version)}) has a regression in scheduling. Use a later release.`);
  }
}

/** What one release of Karpenter takes. Kubernetes and Helm drop what it does not know in silence, so we refuse it. */
export class Dialect {
  public readonly minor: number;

  public constructor(public readonly version: string) {
    this.minor = minorOf(version);
  }

  /** Whether the release may have fields that we do not know. */
  public get isPastTable(): boolean {
    return this.minor > minorOf(DEFAULT_VERSION);
  }

  /** A label as these nodes spell it, from Karpenter's spelling, in which the rules of pools are written. */
  public spelt(key: string): string {
    return key;
  }

  /** The reverse of `spelt`. */
  public meant(key: string): string {
    return key;
  }

  /** Checks a label on which the dialect differs from Karpenter, and returns whether it is one. */
  public checkOwnKey?(checks: Checks, shown: string, key: string): boolean;

  /** Refuses something that came with a later release. */
  public require(checks: Checks, minor: number, what: string): void {
    checks.require(
      this.minor >= minor,
      () => `${what} needs Karpenter 1.${minor} or later, not ${this.version}. Raise its version, or leave this out.`,
    );
  }

  /** A reader for a field that came with a release. */
  public since<T>(minor: number, reader: Reader<T>): Reader<T> {
    return refined(reader, (value, path, checks) => {
      this.require(checks, minor, `${path} (${show(value)})`);
      return value;
    });
  }

  /** One of upstream's maps. Past the table, a key that resembles no known one is passed on as it is. */
  public map(fields: Record<string, Reader<unknown>>): Reader<DataMap> {
    const strict = struct<DataMap>(fields as never);
    if (!this.isPastTable) {
      return strict;
    }
    const names = Object.keys(fields);
    const isNew = ([key]: [string, unknown]): boolean => !names.includes(key) && !misspelling(key, names);
    return (value, path, checks) => {
      if (!isMap(value)) {
        return strict(value, path, checks);
      }
      const entries = Object.entries(value);
      const read = strict(Object.fromEntries(entries.filter((entry) => !isNew(entry))), path, checks);
      return read && { ...rawData(Object.fromEntries(entries.filter(isNew)), path, checks), ...read };
    };
  }
}
