// The provider's `defaultTags` and a tagging aspect reach only what Terraform makes. These pass them on to the rest.
import type { IamInstanceProfile } from '@cdktf/provider-aws/lib/iam-instance-profile';
import { Aspects, type IResolvable } from 'cdktf';
import type { Construct } from 'constructs';
import type { Aws, Tags } from './aws';
import { Checks, show } from './checks';
import { isMap, mapValues } from './data';
import { asWritten, hcl, resolved, source } from './expression';
import { defaultTagsOf } from './place';
import { Resource } from './resource';
import { MOST_TAGS } from './tag-rules';
import { isToken } from './tokens';

/** The tags that something inherits: by key, and whole maps whose keys only Terraform knows. */
export interface Inheritance {
  readonly byKey: Tags;
  readonly unknown?: IResolvable;
}

const NOTHING = /$^/;

/** A commit, a time of day, or a function of Terraform's that answers anew at each run. */
const CHANGES_WITH_EACH_DEPLOY = /^[0-9a-f]{40}$|^\d{4}-\d\d-\d\d[T ]\d\d:\d\d|\$\{.*(timestamp|uuid)\(\)/;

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
    const layers = [defaultTagsOf(this.aws), carried];
    const volatile = this.aws.settings.volatileTagKeys ?? [];
    const isFree = (key: string): boolean => !volatile.includes(key) && !reserved.test(key);
    const byKey = layers
      .flatMap((layer) => (isMap(layer) ? Object.entries(layer as Tags) : []))
      .filter(([key, value]) => typeof value === 'string' && isFree(key))
      .filter(([key, value]) =>
        Object.hasOwn(own, key) ? value !== own[key] && value === carried?.[key] : !taken.includes(key),
      )
      .filter(([key, value]) => !this.looksVolatile(key, value));
    const tokens = layers.filter(isToken);
    if (byKey.length + tokens.length === 0) {
      return undefined;
    }
    const key = source('key');
    const skipped = [...taken, ...volatile, ...byKey.map(([each]) => each)];
    const all = hcl`merge(${tokens}...)`;
    const admitted = hcl`value != null && !contains(${skipped}, ${key}) && !can(regex(${reserved.source}, ${key}))`;
    return {
      byKey: mapValues(Object.fromEntries(byKey), (value) => String(asWritten(value))),
      unknown: tokens.length > 0 ? hcl`{for key, value in ${all} : key => tostring(value) if ${admitted}}` : undefined,
    };
  }

  /** Such a tag would roll every node at every deploy. */
  private looksVolatile(key: string, value: string): boolean {
    const { stack } = this.aws;
    const isVolatile = CHANGES_WITH_EACH_DEPLOY.test(resolved(stack, value));
    if (isVolatile) {
      new Checks(stack).warnOnce(
        `The tag ${show(key)} looks as if it changes with each deploy, which would roll the nodes, so it stays off nodes, volumes and load balancers. Name it in the cluster's volatileTagKeys, or put it in its tags if they should have it.`,
      );
    }
    return isVolatile;
  }

  /** The tags with the inherited ones, as a map or a token. Call it at synth. */
  public joined(tags: Tags | undefined, reserved?: RegExp): Tags | IResolvable | undefined {
    const inherited = this.beside(Object.keys(tags ?? {}), reserved);
    return inherited ? together(tags, inherited) : tags;
  }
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
