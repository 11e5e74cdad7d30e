import type { ClusterContext } from '../context/context';
import { controllerTags, inheritingTags } from '../context/controller-tags';
import type { Checks } from '../core/checks';
import { type DataMap, valueAt, withValueAt } from '../core/data';
import type { InheritedTags } from '../core/inherited-tags';
import { VOLUME_TAGS } from './addon-catalog';

const PROP = `configuration.${VOLUME_TAGS}`;

/** The EBS driver's configuration, with the cluster's tags for its volumes. */
export function withVolumeTags(checks: Checks, context: ClusterContext, configuration?: DataMap): DataMap | undefined {
  const stated = valueAt(configuration, VOLUME_TAGS);
  const tags = controllerTags(checks, context, PROP, stated);
  return tags || stated ? withValueAt(configuration, VOLUME_TAGS, tags) : configuration;
}

/** Returns what adds the inherited tags to that configuration, to be called at synth. */
export function inheritingVolumeTags(
  checks: Checks,
  inherited: InheritedTags,
  stated?: DataMap,
): (all: DataMap) => DataMap {
  const inherit = inheritingTags(checks, inherited, PROP, valueAt(stated, VOLUME_TAGS));
  return (all) => {
    const tags = inherit(valueAt(all, VOLUME_TAGS));
    return tags ? withValueAt(all, VOLUME_TAGS, tags) : all;
  };
}
