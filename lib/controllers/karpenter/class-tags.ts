import type { Construct } from 'constructs';
import type { Aws, Tags } from '../../core/aws';
import { validate } from '../../core/checks';
import { type DataMap, isMap } from '../../core/data';
import { deferred } from '../../core/expression';
import { InheritedTags, tooManyTags } from '../../core/inherited-tags';
import { KARPENTERS_TAG, TAGS_THAT_KARPENTER_ADDS } from './class-object';

/** The spec of a node class, whose `tags` also hold the provider's `defaultTags` and those of aspects. */
export function withInheritedTags(scope: Construct, aws: Aws, spec: DataMap, reserved = KARPENTERS_TAG): DataMap {
  const own = spec.tags as Tags | undefined;
  if (own !== undefined && !isMap(own)) {
    return spec;
  }
  const inherited = InheritedTags.at(scope, aws, own ?? {});
  const tags = (): unknown => inherited.joined(own, reserved);
  validate(scope, () => {
    const all = tags();
    return all !== own && isMap(all) && tooManyTags(Object.keys(all).length + TAGS_THAT_KARPENTER_ADDS);
  });
  return { ...spec, tags: deferred(tags) };
}
