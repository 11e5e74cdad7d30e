// A group on the user's launch template. Source of EKS's rules: its user guide, "Customize managed nodes with launch templates".
import type { DataAwsLaunchTemplate } from '@cdktf/provider-aws/lib/data-aws-launch-template';
import { lowersDensity } from '../addons/cni-settings';
import { Checks, show } from '../core/checks';
import { words } from '../core/data';
import { type Condition, hcl, resolved, source } from '../core/expression';
import { atMost, equal, lengthOf, not, or } from '../core/logic';
import type { GroupInternals, GroupSpec, TemplateVersion } from './group';
import type { NodeGroupProps } from './group-props';
import { INSTANCE_SETTING_FIELDS } from './instance-settings';
import { ANOTHER_GROUP, keepSetting } from './kept-settings';
import { NODE_FIELDS } from './node-options';
import type { NodeSpec } from './node-spec';
import type { LaunchTemplateReference } from './own-template-props';

type Kind = GroupInternals['kind'];

/** The node options that have a way to the nodes other than the template. Any other is refused. */
const OUTSIDE_TEMPLATE = 'os architecture accelerator role createAccessEntry subnetIds tags';
export const GIVEN_TO_EKS = 'labels taints';

/** Refuses the props that only a template of ours could carry, but for those in `alsoUsable`. */
export function refuseTemplateProps(
  checks: Checks,
  props: NodeGroupProps,
  { os, boot }: NodeSpec,
  alsoUsable: string,
  why: string,
): void {
  const usable = words(`${OUTSIDE_TEMPLATE} ${alsoUsable}`);
  for (const prop of [...Object.keys({ ...NODE_FIELDS, ...INSTANCE_SETTING_FIELDS }), 'instanceProfileArn']) {
    if (prop in props && !usable.includes(prop)) {
      checks.refuse(`${prop} (${show(props[prop as keyof NodeGroupProps])}) would have no effect ${why}`);
    }
  }
  checks.done();
  const bare = { ...boot, defaultMaxPods: undefined };
  if (props.os && (os.propLostWith('eks', bare) || os.userData('eks', bare) !== undefined)) {
    checks.refuse(`A script or setting of os (${os.name}) would have no effect ${why}`);
  }
}

export function checkOwnTemplate(checks: Checks, kind: Kind, props: NodeGroupProps, node: NodeSpec): void {
  const { id, hasImage, hasInstanceType } = props.launchTemplate as LaunchTemplateReference;
  // EKS must be told of a Capacity Block too.
  const block = hasInstanceType && props.capacityReservation?.capacityBlock ? 'capacityReservation' : '';
  refuseTemplateProps(
    checks,
    props,
    node,
    kind === 'managed' ? `${GIVEN_TO_EKS} ${block}` : '',
    `beside launchTemplate (${show(id)}). Set it in that template instead.`,
  );
  checks.require(
    !hasInstanceType || (props.instanceTypes !== undefined && atMost(lengthOf(props.instanceTypes), 1)),
    () => 'launchTemplate.hasInstanceType (true) leaves the group one type. State just that one in instanceTypes.',
  );
  if (kind === 'self-managed') {
    checks.require(
      props.role !== undefined,
      () => `launchTemplate (${show(id)}) needs role, the one in its instance profile, for the access entry. State it.`,
    );
    checks.require(
      hasImage !== false,
      () => 'launchTemplate.hasImage (false) leaves a self-managed group no image. Name one in the template.',
    );
  } else if (hasImage && words(GIVEN_TO_EKS).some((prop) => prop in props)) {
    checks.warn(
      'launchTemplate.hasImage (true) keeps EKS from writing user data. Have yours give the kubelet the same labels and taints.',
    );
  }
}

/** Has the plan hold the template to the group. The provider can read only the latest version, so an older one passes. */
export function useOwnTemplate(kind: Kind, spec: GroupSpec, template: LaunchTemplateReference): TemplateVersion {
  const { construct, context, instanceTypes } = spec;
  const { id, hasImage = kind === 'self-managed', hasInstanceType = false } = template;
  const version = template.version as string;
  const found = context.aws.resource<typeof DataAwsLaunchTemplate>(
    construct,
    'OwnTemplate',
    'data.aws_launch_template',
    {
      id,
    },
  );
  if (context.facts.cni && lowersDensity(context.facts.cni)) {
    new Checks(construct).warn(
      `launchTemplate (${show(id)}) must set the kubelet's maxPods itself: the VPC CNI's settings leave nodes fewer addresses than usual.`,
    );
  }
  const isUnread = not(equal(source('self.latest_version').text, version));
  const ensure = (condition: Condition, problem: string): void =>
    found.ensure(or(isUnread, condition), `launchTemplate (${show(id)}) ${problem}`);
  const has = (attribute: string, isWanted: boolean): Condition =>
    hcl`(try(length(${source(`self.${attribute}`)}) > 0, false) == ${isWanted})`;
  const type = source('self.instance_type').text;
  if (hasInstanceType) {
    ensure(
      hcl`contains(${instanceTypes}, ${type})`,
      `has the instance type "${type}". State that in instanceTypes, or if it is empty, remove hasInstanceType.`,
    );
  }
  if (kind === 'self-managed') {
    ensure(has('image_id', true), 'names no image, which a self-managed group needs. Add one.');
    ensure(has('iam_instance_profile', true), 'has no instance profile, so no node could join. Add that of role.');
    return { id, version };
  }
  ensure(has('image_id', hasImage), `names ${hasImage ? 'no' : 'an'} image. Set hasImage: ${!hasImage}.`);
  ensure(has('iam_instance_profile', false), 'has an instance profile, which EKS refuses. Remove it, and state role.');
  if (!hasInstanceType) {
    ensure(has('instance_type', false), `names the instance type ${type}. Set hasInstanceType: true.`);
  }
  keepSetting(construct, {
    prop: 'launchTemplate.hasImage',
    of: resolved(construct, id),
    value: `${hasImage}`,
    consequence: `EKS cannot update a group between its own image and yours. Use a new template. Or: ${ANOTHER_GROUP}`,
  });
  return { id, version };
}
