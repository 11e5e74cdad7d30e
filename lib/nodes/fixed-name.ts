// Two groups of one name cannot exist, so Terraform would delete the old one, with all of its nodes, first.
import { LiveCluster } from '../context/live-cluster';
import { type Expression, hcl, source } from '../core/expression';
import { held } from '../core/held';
import { createData } from '../core/resource';
import { holdsToken } from '../core/tokens';
import type { IRole } from '../iam/role';
import type { GroupInternals, GroupSpec } from './group-spec';
import { ANOTHER_GROUP, keepSetting } from './kept-settings';
import { liveGroups } from './live-groups';

const SETTINGS_WITHOUT_TEMPLATE: Record<string, [read: string]> = {
  diskSizeGiB: ['tostring(group.disk_size)'],
  sshKeyName: ['join("", group.remote_access[*].ec2_ssh_key)'],
  sshFrom: ['try(join(", ", sort(group.remote_access[0].source_security_group_ids)), "")'],
};

function message({ name }: GroupSpec, prop: string, was: Expression, now: unknown): string {
  return `${prop} (${now}) was ${was}. That replaces the group, and with a fixed name ("${name}") all of its nodes would go first. ${ANOTHER_GROUP}`;
}

/** Refuses at plan what would replace a managed group of a fixed name. Values set on the provider's object count. */
export function refuseReplacement(
  { spec, resource, launchTemplate }: GroupInternals,
  role: IRole,
  eksJoins: boolean,
): void {
  if (!spec.name) {
    return;
  }
  const { ownTemplate } = spec;
  const hasNoTemplate = !launchTemplate && !ownTemplate;
  // A group that never came up has no nodes to lose.
  const live = hcl`[for group in ${liveGroups(spec.context, 'managed').of(spec)} : group if group.status != "CREATE_FAILED"]`;
  // The provider leaves what is not stated to the apply.
  const settings: Record<string, [read: string, planned?: string] | undefined> = {
    instanceTypes:
      spec.node.capacityReservation?.capacityBlock || spec.ownTemplate?.hasInstanceType
        ? undefined
        : ['join(", ", group.instance_types)'],
    capacityType: ['group.capacity_type'],
    subnetIds: ['join(", ", sort(group.subnet_ids))'],
    role: ['group.node_role_arn'],
    'launchTemplate.id': spec.ownTemplate && ['join("", group.launch_template[*].id)'],
    ...(hasNoTemplate && SETTINGS_WITHOUT_TEMPLATE),
    'The image type of os, image and instanceTypes': ['group.ami_type', eksJoins ? undefined : '"CUSTOM"'],
  };
  for (const [prop, setting] of Object.entries(settings)) {
    if (setting) {
      const [read, planned = read.replace('group.', 'self.')] = setting;
      const values = hcl`[for group in ${live} : ${source(read)}]`;
      resource.ensure(
        hcl`alltrue([for value in ${values} : value == ${source(planned)}])`,
        message(spec, prop, hcl`join("", ${values})`, source(planned)),
      );
    }
  }
  const { subnetIds } = spec.node;
  // The id of a new template of ours is not known at plan, so a return to one is told by a record.
  keepSetting(spec.construct, {
    prop: 'launchTemplate',
    of: spec.name,
    value: ownTemplate
      ? `your own, ${ownTemplate.hasInstanceType ? 'with' : 'without'} a type`
      : hasNoTemplate
        ? 'none'
        : '',
    consequence: `with a fixed name all of the group's nodes would go first. ${ANOTHER_GROUP}`,
  });
  refuseUnknown(spec, 'launchTemplate', live, ownTemplate?.id ?? '');
  refuseUnknown(spec, 'role', live, role.arn);
  refuseUnknown(spec, 'subnetIds', live, subnetIds);
  refuseUnknown(spec, 'instanceTypes', live, spec.instanceTypes);
}

/** The same for a self-managed group, which only other credentials replace. */
export function keepRole(spec: GroupSpec, credentials: string): void {
  const first = held(spec.construct, 'FirstCredentials', [], credentials);
  const was = source('self.input');
  first.ensure(hcl`(${was} == ${credentials})`, message(spec, 'role or instanceProfileArn', was, credentials));
  refuseUnknown(spec, 'role', liveGroups(spec.context, 'self-managed').of(spec), credentials);
}

/**
 * A condition on a value that only the apply knows would wait until then, when the group is gone. A `count` cannot
 * wait. It fails with Terraform's words and its own address, so the id holds the remedy.
 */
function refuseUnknown(
  { construct, context }: GroupSpec,
  prop: string,
  live: Expression,
  value: string | string[],
): void {
  if (holdsToken(value) && LiveCluster.of(context).isNameKnown) {
    const id = `${prop}-of-a-group-with-a-fixed-name-cannot-change-to-a-new-resource-restore-it`;
    const exists = (): Expression => hcl`anytrue([for group in ${live} : sha1(jsonencode(${value})) == ""])`;
    createData(construct, id, {}, { exists });
  }
}
