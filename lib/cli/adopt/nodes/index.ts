// Imports each node group that can stay as it is, and puts a new one beside any other.
import { ownershipTagKey } from '../../../nodes/autoscaler-tags';
import { hardwareOfType } from '../../../nodes/instance-types';
import { undecided } from '../cluster/values';
import type { Draft, Reference } from '../draft';
import type { Inventory } from '../inventory';
import { readManagedGroup } from './managed';
import type { Adoption, OldGroup, Props } from './old-group';
import { leaveParts } from './parts';
import { roleAsItIs, roleProps } from './roles';
import { chooseNodeSecurityGroup } from './security-groups';
import { readSelfManagedGroup, tagsOfGroup } from './self-managed';
import { addSuccessor, essentialsOf } from './successor';
import { contentOf, machineProps } from './templates';
import { refusalOf } from './trial';

export function adoptNodes(inventory: Inventory, draft: Draft, cluster: Reference): void {
  const adoption = { inventory, draft, cluster };
  const all = findGroups(adoption);
  chooseNodeSecurityGroup(adoption, all);
  const groups = all.map((group) => judged(inventory, group));
  const byRole = Map.groupBy(
    groups.filter(({ dismissal }) => !dismissal),
    ({ roleArn }) => roleArn,
  );
  for (const group of groups) {
    const { found, type, title, roleArn, dismissal, obstacle } = group;
    leaveParts(adoption, group);
    keepDevicePlugins(adoption, group);
    if (dismissal) {
      draft.leave(found, dismissal);
      continue;
    }
    const role = roleArn ? roleProps(adoption, roleArn, group, byRole.get(roleArn)) : {};
    if (obstacle) {
      addSuccessor(adoption, group, role);
    } else {
      draft.import(draft.add(type, title, { cluster, ...importProps(group, role) }), found, group.importId);
      group.notes.forEach((note) => draft.note(found, note));
    }
  }
}

function findGroups(adoption: Adoption): OldGroup[] {
  const { inventory, draft } = adoption;
  const { name } = inventory.cluster.values;
  const scalers = undecided(draft, inventory.all('aws_autoscaling_group')).filter((each) =>
    tagsOfGroup(each).has(ownershipTagKey(name)),
  );
  const { managed = [], own = [] } = Object.groupBy(scalers, (each) =>
    tagsOfGroup(each).has('eks:nodegroup-name') ? 'managed' : 'own',
  );
  managed.forEach((found) => draft.leave(found, 'EKS keeps it for a managed group.'));
  return [
    ...undecided(draft, inventory.where('aws_eks_node_group', 'cluster_name', name)).map((found) =>
      readManagedGroup(adoption, found),
    ),
    ...own.map((found) => readSelfManagedGroup(adoption, found)),
  ];
}

function importProps({ name, common, asItIs }: OldGroup, role: Props): Props {
  const { tags, ...settings } = { ...common, ...asItIs };
  return { name, ...role, ...settings, tags };
}

/** With what the library's own checks have against it. */
function judged(inventory: Inventory, group: OldGroup): OldGroup {
  const { type, dismissal, instanceTypes, roleArn } = group;
  if (dismissal || !instanceTypes) {
    return {
      ...group,
      dismissal: dismissal ?? 'It lists no instance type, nor does a launch template that was found.',
    };
  }
  const refusal = (preface: string, props: Props): string | undefined => {
    const message = refusalOf(inventory, type, props);
    return message && `${preface}: ${message}`;
  };
  const obstacle =
    group.obstacle ?? refusal('The library cannot hold it as it is', importProps(group, roleAsItIs(roleArn, group)));
  return { ...group, obstacle, dismissal: obstacle && refusal('The library has no such group', essentialsOf(group)) };
}

/** Nodes with devices have plugins already, and a second one would fight the first. */
function keepDevicePlugins({ draft, cluster }: Adoption, { found, template, instanceTypes = [] }: OldGroup): void {
  const { props } = cluster.target;
  const hasDevices =
    instanceTypes.some((type) => hardwareOfType(type).accelerator !== 'none') ||
    machineProps(contentOf(template)).efaInterfaces !== undefined;
  if (hasDevices && props.devicePlugins !== false) {
    props.devicePlugins = false;
    draft.note(found, 'The cluster has devicePlugins: false, so that the plugins that run now stay the only ones.');
  }
}
