// Passes inherited tags on to a group's Auto Scaling group, instances, volumes and interfaces.
import type { AutoscalingGroup, AutoscalingGroupTag } from '@cdktf/provider-aws/lib/autoscaling-group';
import type { AutoscalingGroupTagA } from '@cdktf/provider-aws/lib/autoscaling-group-tag';
import type { LaunchTemplate, LaunchTemplateTagSpecifications } from '@cdktf/provider-aws/lib/launch-template';
import type { IResolvable } from 'cdktf';
import type { Tags } from '../core/aws';
import { validate } from '../core/checks';
import { isList, isMap } from '../core/data';
import { asKeys, source } from '../core/expression';
import { InheritedTags, tooManyTags } from '../core/inherited-tags';
import { childId } from '../core/names';
import type { GroupInternals } from './group';

/** EKS and Auto Scaling tag a managed group and its instances with up to this many of their own. */
export const TAGS_THAT_EKS_ADDS = 6;

/** EKS, the autoscaler and its policy tell by these whose a group is. */
export const OWNERSHIP_TAG = /^(kubernetes\.io\/cluster\/|k8s\.io\/cluster-autoscaler\/|eks:)/;

export function passOnTags(group: GroupInternals): void {
  const { construct, context, node } = group.spec;
  const template = group.launchTemplate;
  const inherited = template
    ? new InheritedTags(context.aws, template)
    : InheritedTags.at(construct, context.aws, node.tags);
  let count = 0;
  inherited.whenTagged(() => {
    if (inherited.beside([], OWNERSHIP_TAG)) {
      const onGroup = group.managed ? tagManaged(group, inherited) : tagSelfManaged(group, inherited);
      const onInstances = template ? tagLaunched(template.element, inherited) : 0;
      count = Math.max(onGroup, onInstances) + (group.managed ? TAGS_THAT_EKS_ADDS : 0);
    }
  });
  validate(construct, () => tooManyTags(count));
}

/** Each of these returns how many tags synth can count. */
function tagLaunched(template: LaunchTemplate, inherited: InheritedTags): number {
  const stated = template.tagSpecificationsInput;
  if (!isList(stated)) {
    return 0;
  }
  const blocks = (stated as LaunchTemplateTagSpecifications[]).map(({ resourceType, tags = {} }) => ({
    resourceType,
    tags: isMap(tags) ? (inherited.joined(tags, OWNERSHIP_TAG) as Tags) : tags,
  }));
  template.putTagSpecifications(blocks);
  return Math.max(0, ...blocks.map(({ tags }) => (isMap(tags) ? Object.keys(tags).length : 0)));
}

function tagSelfManaged({ resource }: GroupInternals, inherited: InheritedTags): number {
  const group = resource.element as unknown as AutoscalingGroup;
  if (!isList(group.tagInput)) {
    return 0;
  }
  const blocks = new Map((group.tagInput as AutoscalingGroupTag[]).map((block) => [block.key, block]));
  const { byKey = {}, unknown } = inherited.beside([...blocks.keys()], OWNERSHIP_TAG) ?? {};
  Object.entries(byKey).forEach(([key, value]) => blocks.set(key, { key, value, propagateAtLaunch: true }));
  group.putTag([...blocks.values()]);
  if (unknown) {
    const content = { key: source('tag.key'), value: source('tag.value'), propagate_at_launch: true };
    group.addOverride('dynamic.tag', { for_each: asKeys(unknown), content });
  }
  return blocks.size;
}

/** Under the ids that the group's own tags have, so that moving a tag between the two plans nothing here. */
function tagManaged(group: GroupInternals, inherited: InheritedTags): number {
  const { construct } = group.spec;
  const tagOf = (key: string): AutoscalingGroupTagA | undefined =>
    construct.node.tryFindChild(childId('Tag', key)) as AutoscalingGroupTagA | undefined;
  const keys = (): string[] =>
    construct.node.children.flatMap((child) => (child as Partial<AutoscalingGroupTagA>).tagInput?.key ?? []);
  const { byKey = {}, unknown } = inherited.beside(keys(), OWNERSHIP_TAG) ?? {};
  for (const [key, value] of Object.entries(byKey)) {
    const existing = tagOf(key);
    if (existing) {
      existing.tag.value = value;
    } else {
      tagAutoScalingGroup(group, key, value);
    }
  }
  if (unknown && !construct.node.tryFindChild('Tags')) {
    tagAutoScalingGroup(group, source('each.key').text, source('each.value').text, unknown);
  }
  return keys().length;
}

/** Tags the Auto Scaling group behind a managed group. Its instances get their tags from the launch template. */
export function tagAutoScalingGroup(
  { spec, managed }: GroupInternals,
  key: string,
  value: string,
  forEach?: IResolvable,
): void {
  const autoscalingGroupName = managed?.text('resources[0].autoscaling_groups[0].name') as string;
  spec.context.aws.resource<typeof AutoscalingGroupTagA>(
    spec.construct,
    forEach ? 'Tags' : childId('Tag', key),
    'aws_autoscaling_group_tag',
    { autoscalingGroupName, tag: { key, value, propagateAtLaunch: false } },
    // A group that is being replaced keeps its tags until its successor stands.
    { forEach, createBeforeDestroy: spec.name ? undefined : true },
  );
}
