// The provider's `defaultTags` and a tagging aspect reach only what Terraform makes. These pass them on to the rest.
import type { IamInstanceProfile } from '@cdktf/provider-aws/lib/iam-instance-profile';
import { Aspects, type IResolvable, Token } from 'cdktf';
import type { Construct } from 'constructs';
import type { Aws, Tags } from './aws';
import { isMap } from './data';
import { asWritten, hcl, source } from './expression';
import { behindLocal } from './locals';
import { stringOf } from './logic';
import { defaultTagsOf } from './place';
import { Resource } from './resource';
import { MOST_TAGS } from './tag-rules';
import { fragmentsOf, isToken } from './tokens';
import { VOLATILE_KEY, holdsVolatileTag, looksVolatile } from './volatile-tags';

/** The tags that something inherits: by key, and whole maps whose keys only Terraform knows. */
export interface Inheritance {
  readonly byKey: Tags;
  readonly unknown?: IResolvable;
}

const NOTHING = /$^/;

/** What a resource is tagged with beyond its own tags. */
export class InheritedTags {
  /** For a construct with no resource that takes tags. Aspects find one that writes nothing. */
  public static at(scope: Construct, aws: Aws, tags: Tags = aws.tags()): InheritedTags {
    const options = { provider: aws.settings.provider, exists: () => false };
    const config = { tags };
    return new InheritedTags(
      aws,
      new Resource<typeof IamInstanceProfile>(scope, 'Tagged', 'aws_iam_instance_profile', config, options),
    );
  }

  private readonly own: Tags;

  public constructor(
    private readonly aws: Aws,
    private readonly carrier: Resource,
  ) {
    this.own = { ...this.carried };
  }

  private get carried(): Tags | undefined {
    return (this.carrier.element as { tagsInput?: Tags }).tagsInput;
  }

  /** Calls back at synth, once the aspects from above have seen the resource. */
  public whenTagged(visit: () => void): void {
    Aspects.of(this.carrier.element).add({ visit });
  }

  /**
   * What is inherited beside the keys that are `taken`, if anything. An aspect that changed one of the resource's own
   * tags changes it here too. Call it at synth.
   */
  public beside(taken: readonly string[], reserved = NOTHING): Inheritance | undefined {
    const { carried, own } = this;
    const { stack, settings } = this.aws;
    const layers = [defaultTagsOf(this.aws), carried].map((layer) => behindLocal(stack, layer));
    const volatile = settings.volatileTagKeys ?? [];
    const isFree = (key: string): boolean => !volatile.includes(key) && !reserved.test(key);
    const byKey = layers
      .flatMap((layer) => (isMap(layer) ? Object.entries(layer) : []))
      .filter(([key, value]) => value !== undefined && value !== null && isFree(key))
      .filter(([key, value]) =>
        Object.hasOwn(own, key) ? value !== own[key] && value === carried?.[key] : !taken.includes(key),
      )
      .map(([key, value]) => [key, textOf(value)])
      .filter(([key, value]) => !looksVolatile(stack, key, value));
    const tokens = layers.filter((layer) => isToken(layer) && (volatile.length > 0 || !holdsVolatileTag(stack, layer)));
    if (byKey.length + tokens.length === 0) {
      return undefined;
    }
    const key = source('key');
    const skipped = [...taken, ...volatile, ...byKey.map(([each]) => each)];
    const all = hcl`merge(${tokens}...)`;
    const isSteady = hcl`!can(regex(${VOLATILE_KEY.source}, lower(${key})))`;
    const admitted = hcl`!contains(${skipped}, ${key}) && !can(regex(${reserved.source}, ${key})) && ${isSteady}`;
    // Keys first, since a volatile value is not known at plan.
    const wanted = hcl`{for key, value in ${all} : key => value if ${admitted}}`;
    return {
      byKey: Object.fromEntries(byKey) as Tags,
      unknown:
        tokens.length > 0 ? hcl`{for key, value in ${wanted} : key => tostring(value) if value != null}` : undefined,
    };
  }

  /** The tags with the inherited ones, as a map or a token. Call it at synth. */
  public joined(tags: Tags | undefined, reserved?: RegExp): Tags | IResolvable | undefined {
    const inherited = this.beside(Object.keys(tags ?? {}), reserved);
    return inherited ? together(tags, inherited) : tags;
  }
}

/** The value as the provider would read it, which also takes a number, an untyped token and a hand-written `${...}`. */
function textOf(value: unknown): string {
  return typeof value === 'string'
    ? fragmentsOf(value)
        .map((part) => Token.asString(asWritten(part)))
        .join('')
    : stringOf(value);
}

export function together(tags: Tags | undefined, { byKey, unknown }: Inheritance): Tags | IResolvable {
  const stated = { ...tags, ...byKey };
  return unknown ? hcl`merge(${unknown}, ${stated})` : stated;
}

/** The problem, if inherited tags have made too many. */
export function tooManyTags(count: number): string | false {
  return (
    count > MOST_TAGS &&
    `tags come to ${count} with the provider's defaultTags and those of aspects, over AWS's limit of ${MOST_TAGS}. Remove ${count - MOST_TAGS}, or name them in the cluster's volatileTagKeys.`
  );
}
