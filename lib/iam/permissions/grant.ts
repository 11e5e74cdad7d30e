import type { Aws } from '../../core/aws';
import { isMap } from '../../core/data';
import { type Fields, type Reader, refined, struct } from '../../core/readers';
import type { PolicyStatement } from '../policy';

/** Where the role that gets some permissions is. */
export interface Grantee {
  readonly aws: Aws;
  readonly clusterName: string;
  /** A function, since it may need a look-up. */
  vpcId(): string;
}

export type Grant = (grantee: Grantee) => PolicyStatement[];

/** Reads a program's options into its grant. `oneOf` are the options of which it needs at least one. */
export function grantReader<Options>(
  fields: Fields<Options>,
  statements: (options: Options, grantee: Grantee) => (PolicyStatement | false | undefined)[],
  oneOf: readonly (keyof Options & string)[] = [],
): Reader<Grant> {
  const read = struct(fields);
  const isNone = ([name, value]: [string, unknown]): boolean =>
    Array.isArray(value) && value.length === 0 && !fields[name as keyof Options]?.isRequired;
  return (given, path, checks) => {
    const input = isMap(given) ? Object.fromEntries(Object.entries(given).filter((entry) => !isNone(entry))) : given;
    const isEmpty = oneOf.length > 0 && !oneOf.some((name) => (input as Options)[name]);
    return refined<Options, Grant>(read, (options) =>
      isEmpty
        ? checks.refuse(`${path} would allow nothing. State one of ${oneOf.join(', ')}.`)
        : (grantee) => statements(options, grantee).filter((each) => each !== false && each !== undefined),
    )(input, path, checks);
  };
}

/** Allows some actions of a service, with spaces between them. With no resources there is no statement. */
export function allow(
  service: string,
  actions: string,
  resources: string[] | undefined,
  conditions?: Record<string, unknown>,
): PolicyStatement | undefined {
  return resources && { actions: actions.split(/\s+/).map((name) => `${service}:${name}`), resources, conditions };
}

/** Lets a service use keys for the role, which cannot use them by itself. The pattern fits every partition. */
export function allowKeys(actions: string, keyArns: string[] | undefined, via: string[]): PolicyStatement | undefined {
  return allow('kms', actions, keyArns, { StringLike: { 'kms:ViaService': via.map((service) => `${service}.*`) } });
}
