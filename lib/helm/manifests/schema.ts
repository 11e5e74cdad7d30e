import type { Schema } from 'js-yaml';
import { libraries } from '../../core/libraries';

/** YAML 1.1 as sigs.k8s.io/yaml has it: `0644` is octal and `yes` is true, but dates and `22:22` are text. */
export function kubectlSchema(): Schema {
  const { CORE_SCHEMA, boolYaml11Tag, intCoreTag, intYaml11Tag, mergeTag } = libraries.yaml();
  const resolve: typeof intCoreTag.resolve = (source, ...rest) => {
    const value = source.includes(':') ? undefined : intYaml11Tag.resolve(source, ...rest);
    return typeof value === 'number' ? value : intCoreTag.resolve(source, ...rest);
  };
  return CORE_SCHEMA.withTags(boolYaml11Tag, mergeTag, { ...intCoreTag, resolve });
}
