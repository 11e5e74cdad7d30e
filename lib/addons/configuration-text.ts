// The provider compares a configuration as text, and any difference updates the add-on over what was edited by hand.
import type { Checks } from '../core/checks';
import { type DataMap, isMap } from '../core/data';
import { libraries } from '../core/libraries';
import { refined, text } from '../core/readers';
import { isToken } from '../core/tokens';

interface Configured {
  readonly configuration?: DataMap;
  readonly configurationText?: string;
}

/** The map that a text of JSON or YAML holds, or undefined if it holds something else. */
export function parsedConfiguration(source: string): DataMap | undefined {
  try {
    const [data, ...more] = libraries.yaml().loadAll(source, { json: true });
    return more.length === 0 && isMap(data ?? {}) ? ((data ?? {}) as DataMap) : undefined;
  } catch {
    return undefined;
  }
}

export const configurationText = refined(
  text({ pattern: /^/, clean: (source) => source, trustTokens: true }),
  (source, path, checks) =>
    source === '' || isToken(source) || parsedConfiguration(source)
      ? source
      : checks.refuse(`${path} must be one map in JSON or YAML. Correct it, or state configuration instead.`),
);

/** The configuration as data, however it was stated. */
export function configurationOf({ configuration, configurationText: source }: Configured = {}): DataMap | undefined {
  return configuration ?? (source && !isToken(source) ? parsedConfiguration(source) : undefined);
}

/** `rivals` are the props that would add to the text. */
export function checkTextStandsAlone(checks: Checks, prefix: string, options: Configured, rivals: string[] = []): void {
  const stated = ['configuration', ...rivals].filter((prop) => (options as DataMap)[prop] !== undefined);
  if (options.configurationText !== undefined && stated.length > 0) {
    checks.refuse(
      `${prefix}configurationText is sent as it is, so ${stated.join(' and ')} would have no effect. Move what it holds to configuration, and remove it.`,
    );
  }
}
