// The tags of the volumes of Auto Mode's StorageClass. Source: kubernetes-sigs/aws-ebs-csi-driver, docs/tagging.md.
import { Construct } from 'constructs';
import type { StorageClassExtras } from '../addons/storage';
import type { ClusterContext } from '../context/context';
import type { Tags } from '../core/aws';
import { type DataMap, isMap, nonEmpty, sortedBy } from '../core/data';
import { deferred, hcl } from '../core/expression';
import { InheritedTags } from '../core/inherited-tags';
import { replaced } from '../core/logic';
import { ClusterGrants, ownClusterRole } from './auto-mode-grants';

/** Keys for which the driver makes no volume, and those that it would split at the wrong place. */
const UNUSABLE_KEY = /^(kubernetes\.io|ebs\.csi\.|eks:|CSIVolumeName$)|=/;

/** The driver runs each value as a Go template, in which this prints two braces. */
const BRACES = '{{"{{"}}';

/** Nothing for a role that was made elsewhere: unless it may set the tags, no volume would be made at all. */
export function volumeTagging(home: ClusterContext): StorageClassExtras | undefined {
  const role = ownClusterRole(home);
  if (!role) {
    return undefined;
  }
  const { scope, aws } = home;
  const own = nonEmpty(Object.fromEntries(Object.entries(aws.tags()).filter(([key]) => !UNUSABLE_KEY.test(key))));
  const inherited = InheritedTags.at(new Construct(scope, 'AutoModeVolumes'), aws);
  const tags = (): unknown => inherited.joined(own, UNUSABLE_KEY);
  return {
    dependsOn: [ClusterGrants.of(home, role).allowTags(scope, () => tags() !== undefined)],
    parametersFrom: (parameters) => deferred(() => withTags(parameters, tags())),
  };
}

function withTags(parameters: DataMap, tags: unknown = {}): unknown {
  if (!isMap(tags)) {
    const value = hcl`replace(${tags}[key], "{{", ${BRACES})`;
    return hcl`merge(${parameters}, {for index, key in keys(${tags}) : format("tagSpecification_%d", index + 1) => format("%s=%s", key, ${value})})`;
  }
  const specifications = sortedBy(Object.entries(tags as Tags), ([key]) => key).map(([key, value], index) => [
    `tagSpecification_${index + 1}`,
    `${key}=${replaced(value, /\{\{/, BRACES)}`,
  ]);
  return { ...parameters, ...Object.fromEntries(specifications) };
}
