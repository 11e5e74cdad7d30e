// Tags by which cluster-autoscaler finds a group and pictures its nodes while it has none.
// Source: kubernetes/autoscaler, cluster-autoscaler/cloudprovider/aws.
import type { Tags } from '../core/aws';
import { MOST_TAGS } from '../core/aws-readers';
import { type Checks, show } from '../core/checks';
import { atMost } from '../core/logic';
import type { StringMap } from '../kubernetes/metadata';
import { type Taint, valueAndEffect } from '../kubernetes/taints';
import type { GroupSizes, GroupSpec } from './group';
import { instanceFacts } from './instance-facts';

export const NODE_TEMPLATE = 'k8s.io/cluster-autoscaler/node-template';
const LONGEST_TAG_KEY = 128;

export { ownershipTagKey } from '../iam/permissions/autoscaler';

export function discoveryTags(clusterName: string): Tags {
  return { 'k8s.io/cluster-autoscaler/enabled': 'true', [`k8s.io/cluster-autoscaler/${clusterName}`]: 'owned' };
}

export function resourceTagKey(name: string): string {
  return `${NODE_TEMPLATE}/resources/${name}`;
}

/** The resources that the autoscaler cannot tell from an instance type. It pictures a group by its first type. */
export function resourceTags({ node, hardware, instanceTypes }: GroupSpec): Tags {
  const { volumes, boot, os, efaInterfaces } = node;
  const disk = volumes.find(({ purpose }) => purpose === 'data');
  const resources = {
    'ephemeral-storage': boot.instanceStoreRaid ? undefined : `${disk?.sizeGiB}Gi`,
    'aws.amazon.com/neuron':
      hardware.accelerator === 'neuron' ? instanceFacts(instanceTypes[0])?.acceleratorCount || 1 : undefined,
    'vpc.amazonaws.com/efa': efaInterfaces,
    ...os.nodeTraits?.resources,
  };
  return Object.fromEntries(
    Object.entries(resources)
      .filter(([, amount]) => amount !== undefined)
      .map(([name, amount]) => [resourceTagKey(name), String(amount)]),
  );
}

/** Describes labels and taints. While a group has a node, the autoscaler copies that one instead. */
export function nodeTemplateTags(checks: Checks, sizes: GroupSizes, labels: StringMap, taints: readonly Taint[]): Tags {
  const tags: Tags = {};
  const add = (prop: string, kind: string, key: string, value: string): void => {
    const tagKey = `${NODE_TEMPLATE}/${kind}/${key}`;
    if (tagKey.length <= LONGEST_TAG_KEY) {
      tags[tagKey] = value;
    } else {
      checks.require(
        atMost(1, sizes.min),
        () =>
          `${prop} key (${show(key)}) is too long for the tag that lets the group scale from zero. Shorten it by ${tagKey.length - LONGEST_TAG_KEY}, or raise minSize.`,
      );
    }
  };
  Object.entries(labels).forEach(([key, value]) => add('labels', 'label', key, value));
  // A key has one tag, so of two effects the one that keeps pods away is written last.
  const isSoft = (taint: Taint): boolean => taint.effect === 'PreferNoSchedule';
  [...taints.filter(isSoft), ...taints.filter((taint) => !isSoft(taint))].forEach((taint) =>
    add('taints', 'taint', taint.key, valueAndEffect(taint)),
  );
  return tags;
}

/** `reserved` is how many tags AWS or we add besides. */
export function checkTagCount(checks: Checks, tags: Tags, reserved: number): void {
  const count = Object.keys(tags).length + reserved;
  if (count > MOST_TAGS) {
    checks.refuse(
      `tags, with those for the cluster, labels and taints, come to ${count}, over AWS's limit of ${MOST_TAGS}. Remove ${count - MOST_TAGS} tags or labels.`,
    );
  }
}
