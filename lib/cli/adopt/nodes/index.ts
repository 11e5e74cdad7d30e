// Imports each node group that can stay as it is, and puts a new one beside any other.
import { GPU_LABELS } from '../../../nodes/group-spec';
import { ownershipTagKey } from '../../../nodes/autoscaler-tags';
import { hardwareOfType } from '../../../nodes/instance-types';
import type { Draft, Reference } from '../draft';
import type { Inventory, Values } from '../inventory';
import { readManagedGroup } from './managed';
import type { Adoption, OldGroup, Props } from './old-group';
import { roleAsItIs, roleProps } from './roles';
import { chooseNodeSecurityGroup } from './security-groups';
import { profileOf, readSelfManagedGroup, tagsOfGroup } from './self-managed';
import { addDrainSteps, essentialsOf, successorProps } from './successor';
import { contentOf, machineProps, securityGroupsOf } from './templates';
import { refusalOf } from './trial';

export function adoptNodes(inventory: Inventory, draft: Draft, cluster: Reference): void {
  const adoption = { inventory, draft, cluster };
  const all = findGroups(adoption);
  chooseNodeSecurityGroup(adoption, all);
  all.forEach((group) => leaveParts(adoption, group));
  const groups = all.filter((group) => {
    const reason = dismissalOf(inventory, group);
    if (reason) {
      draft.leave(group.found, reason);
    }
    return !reason;
  });
  const byRole = Map.groupBy(groups, ({ roleArn }) => roleArn);
  for (const group of groups) {
    const { roleArn } = group;
    adoptGroup(adoption, group, roleArn ? roleProps(adoption, roleArn, group, byRole.get(roleArn)) : {});
  }
  groups.forEach((group) => keepDevicePlugins(adoption, group));
}

function findGroups(adoption: Adoption): OldGroup[] {
  const { inventory, draft } = adoption;
  const { name } = inventory.cluster.values;
  const scalers = inventory.all('aws_autoscaling_group').filter((each) => tagsOfGroup(each).has(ownershipTagKey(name)));
  const { managed = [], own = [] } = Object.groupBy(scalers, (each) =>
    tagsOfGroup(each).has('eks:nodegroup-name') ? 'managed' : 'own',
  );
  managed.forEach((found) => draft.leave(found, 'EKS keeps it for a managed group.'));
  return [
    ...inventory.where('aws_eks_node_group', 'cluster_name', name).map((found) => readManagedGroup(adoption, found)),
    ...own.map((found) => readSelfManagedGroup(adoption, found)),
  ];
}

/** Why the program can neither hold the group nor have one like it. */
function dismissalOf(inventory: Inventory, group: OldGroup): string | undefined {
  if (group.dismissal || !group.instanceTypes) {
    return group.dismissal ?? 'It lists no instance type, nor does a launch template that was found.';
  }
  const refusal = refusalOf(inventory, group.type, essentialsOf(group));
  return refusal && `The library refuses such a group: ${refusal}`;
}

function adoptGroup(adoption: Adoption, group: OldGroup, role: Props): void {
  const { inventory, draft, cluster } = adoption;
  const { found, type, title, name } = group;
  const { tags, ...settings } = { name, ...group.common, ...group.asItIs } as Props;
  const refusal = group.obstacle
    ? undefined
    : refusalOf(inventory, type, { ...settings, tags, ...roleAsItIs(group.roleArn, group) });
  const obstacle = group.obstacle ?? (refusal && `The library cannot hold it as it is: ${refusal}`);
  if (obstacle) {
    const props = { cluster, ...role, ...successorProps(adoption, group) };
    const { id } = draft.add(type, title, props, { comment: `Takes the place of ${name}, which is drained by hand.` });
    draft.leave(found, `${obstacle} The group ${id} is made beside it.`);
    addDrainSteps(adoption, group, id);
    return;
  }
  draft.import(draft.add(type, title, { cluster, name, ...role, ...settings, tags }), found, group.importId);
  group.notes.forEach((note) => draft.note(found, note));
  const [label] = Object.keys(GPU_LABELS);
  const hasGpus =
    (settings.accelerator ?? hardwareOfType((group.instanceTypes as string[])[0]).accelerator) === 'nvidia';
  if (type === 'ManagedNodeGroup' && hasGpus && !(settings.labels as Props | undefined)?.[label]) {
    draft.note(found, `Its nodes gain the label ${label} in place, by which cluster-autoscaler waits for their GPUs.`);
  }
}

/** Says of what belongs to a group that it is still needed. */
function leaveParts({ inventory, draft }: Adoption, { template, found }: OldGroup): void {
  const scaler = found.values.resources?.[0]?.autoscaling_groups?.[0]?.name ?? found.values.name;
  const ofScaler = [
    'aws_autoscaling_group_tag',
    'aws_autoscaling_lifecycle_hook',
    'aws_autoscaling_schedule',
    'aws_autoscaling_policy',
    'aws_autoscaling_attachment',
  ];
  for (const part of ofScaler.flatMap((type) => inventory.where(type, 'autoscaling_group_name', scaler))) {
    draft.leave(part, 'It stays on its Auto Scaling group.');
  }
  if (!template) {
    return;
  }
  draft.leave(
    template,
    'Nodes launch from it as it is: a new version would roll them, and user data may hold secrets.',
  );
  const named = [
    profileOf(inventory, template),
    ...securityGroupsOf(template).flatMap((id) => inventory.where('aws_security_group', 'id', id)),
    ...inventory.where('aws_placement_group', 'name', contentOf(template).placement?.[0]?.group_name),
  ];
  for (const part of named) {
    if (part && !draft.left.has(part) && !draft.imported.has(part)) {
      draft.leave(part, "A node group's launch template names it, so keep it.");
    }
  }
}

/** Nodes with devices have plugins already, and a second one would fight the first. */
function keepDevicePlugins({ draft, cluster }: Adoption, { found, template, instanceTypes = [] }: OldGroup): void {
  const props: Values = cluster.target.props;
  const hasDevices =
    instanceTypes.some((type) => hardwareOfType(type).accelerator !== 'none') ||
    machineProps(contentOf(template)).efaInterfaces !== undefined;
  if (hasDevices && props.devicePlugins !== false) {
    props.devicePlugins = false;
    draft.note(found, 'The cluster has devicePlugins: false, so that the plugins that run now stay the only ones.');
  }
}
