// Self-managed groups, and what the groups of either kind launch their nodes from.
import type { Values } from '../../inventory';
import { type AwsCli, eachOf } from './cli';
import { type Described, described, isReserved, noBlocks, spelt } from './spelling';

/** Those of Linux's and of Windows' images for EKS. */
const ROOT_DEVICES = ['/dev/xvda', '/dev/sda1'];

function templateBlocks(blocks: Values[] = []): Values[] {
  return blocks.map(({ launch_template_id: id, launch_template_name: name, version }) => ({ id, name, version }));
}

function groupOf(group: Values): Described {
  const { Instances: _, Tags: tags = [], ...settings } = group;
  const { auto_scaling_group_name: name, auto_scaling_group_arn: arn, ...rest } = spelt(settings);
  const values = {
    ...rest,
    name,
    arn,
    launch_configuration: rest.launch_configuration_name ?? '',
    launch_template: templateBlocks(rest.launch_template),
    load_balancers: rest.load_balancer_names ?? [],
    target_group_arns: rest.target_group_arns ?? [],
    mixed_instances_policy: (rest.mixed_instances_policy ?? []).map((policy: Values) => ({
      ...policy,
      launch_template: policy.launch_template.map(({ overrides = [], ...template }: Values) => ({
        ...template,
        override: overrides,
      })),
    })),
    protect_from_scale_in: rest.new_instances_protected_from_scale_in ?? false,
    enabled_metrics: (rest.enabled_metrics ?? []).map(({ metric }: Values) => metric),
    suspended_processes: (rest.suspended_processes ?? []).map(({ process_name: process }: Values) => process),
    vpc_zone_identifier: String(rest.vpc_zone_identifier ?? '').match(/[^, ]+/g) ?? [],
    warm_pool: rest.warm_pool_configuration ?? [],
    tag: (tags as Values[])
      .filter(({ Key }) => !isReserved(Key))
      .map(({ Key, Value, PropagateAtLaunch }) => spelt({ Key, Value, PropagateAtLaunch })),
  };
  return described('aws_autoscaling_group', name, values, tags);
}

/** Those that carry the cluster's tag. Managed node groups' own are among them. */
export async function autoScalingGroupsOf(aws: AwsCli, clusterName: string): Promise<Described[]> {
  const Filters = [{ Name: 'tag-key', Values: [`kubernetes.io/cluster/${clusterName}`] }];
  const { AutoScalingGroups = [] } = await aws.read('autoscaling describe-auto-scaling-groups', { Filters });
  return (AutoScalingGroups as Values[]).map(groupOf);
}

/** Each with the data of the version that a group runs, which need not be the latest. */
export function launchTemplatesOf(aws: AwsCli, groups: readonly Described[]): Promise<Described[]> {
  const used = groups.flatMap(({ values }): Values[] => [
    ...values.launch_template,
    ...templateBlocks(values.mixed_instances_policy?.[0]?.launch_template[0].launch_template_specification),
  ]);
  return eachOf(new Map(used.map((each) => [each.id ?? each.name, each])).values(), async ({ id, name, version }) => {
    // A managed group runs on a copy, and outlives the deletion of its template.
    const options = { absentIf: /InvalidLaunchTemplate\w*\.\w*NotFound/ };
    const which = id ? { LaunchTemplateIds: [id] } : { LaunchTemplateNames: [name] };
    const [template] = (await aws.read('ec2 describe-launch-templates', which, options)).LaunchTemplates ?? [];
    if (!template) {
      return [];
    }
    const wanted = { LaunchTemplateId: template.LaunchTemplateId, Versions: [version ?? '$Default'] };
    const { LaunchTemplateVersions: [one] = [] } = await aws.read(
      'ec2 describe-launch-template-versions',
      wanted,
      options,
    );
    const {
      security_group_ids: ids = [],
      network_interfaces: cards = [],
      ...data
    } = spelt(one?.LaunchTemplateData ?? {});
    const values = {
      ...noBlocks('block_device_mappings', 'capacity_reservation_specification', 'iam_instance_profile'),
      ...noBlocks('instance_market_options', 'metadata_options', 'monitoring', 'placement', 'tag_specifications'),
      ...{ image_id: '', instance_type: '', key_name: '', user_data: '' },
      ...data,
      name: template.LaunchTemplateName,
      default_version: template.DefaultVersionNumber,
      latest_version: template.LatestVersionNumber,
      network_interfaces: cards.map(({ groups = [], ...card }: Values) => ({ ...card, security_groups: groups })),
      vpc_security_group_ids: ids,
    };
    return described('aws_launch_template', template.LaunchTemplateId, values, template.Tags);
  });
}

export async function launchConfigurationsOf(aws: AwsCli, groups: readonly Described[]): Promise<Described[]> {
  const names = new Set(groups.map(({ values }) => values.launch_configuration).filter(Boolean));
  return eachOf<string, Described>(names, async (name) => {
    const answer = await aws.read('autoscaling describe-launch-configurations', { LaunchConfigurationNames: [name] });
    return (answer.LaunchConfigurations as Values[]).map((each) => {
      const { user_data: userData, block_device_mappings: mappings = [], ...values } = spelt(each);
      const disks = (mappings as Values[]).flatMap(({ ebs = [], device_name }) =>
        ebs.map((disk: Values) => ({ ...disk, device_name })),
      );
      const { root = [], other = [] } = Object.groupBy(disks, (disk) =>
        ROOT_DEVICES.includes(disk.device_name) ? 'root' : 'other',
      );
      const devices = { root_block_device: root, ebs_block_device: other };
      return described('aws_launch_configuration', name, { ...values, ...devices, name, user_data_base64: userData });
    });
  });
}

function rulesOf(permissions: Values[] = [], self: string): Values[] {
  return permissions.map((rule) => {
    const all = (list: string, key: string): string[] => ((rule[list] ?? []) as Values[]).map((each) => each[key]);
    const groups = all('UserIdGroupPairs', 'GroupId');
    return {
      protocol: rule.IpProtocol,
      from_port: rule.FromPort ?? 0,
      to_port: rule.ToPort ?? 0,
      cidr_blocks: all('IpRanges', 'CidrIp'),
      ipv6_cidr_blocks: all('Ipv6Ranges', 'CidrIpv6'),
      prefix_list_ids: all('PrefixListIds', 'PrefixListId'),
      security_groups: groups.filter((id) => id !== self),
      self: groups.includes(self),
    };
  });
}

/** The control plane's and the nodes', but not the one that EKS makes and deletes with the cluster. */
export async function securityGroupsOf(
  aws: AwsCli,
  cluster: Described,
  launchers: readonly Described[],
): Promise<Described[]> {
  const [vpc] = cluster.values.vpc_config;
  const ids = new Set<string>([
    ...vpc.security_group_ids,
    ...launchers
      .flatMap(({ values }): Values[] => [values, ...(values.network_interfaces ?? [])])
      .flatMap((each) => each.vpc_security_group_ids ?? each.security_groups),
  ]);
  ids.delete(vpc.cluster_security_group_id);
  if (ids.size === 0) {
    return [];
  }
  // A filter passes over a group that has been deleted, where a list of ids would fail.
  const Filters = [{ Name: 'group-id', Values: [...ids] }];
  const { SecurityGroups } = await aws.read('ec2 describe-security-groups', { Filters });
  return (SecurityGroups as Values[]).map(({ GroupId: id, ...group }) => {
    const rules = { ingress: rulesOf(group.IpPermissions, id), egress: rulesOf(group.IpPermissionsEgress, id) };
    const values = { name: group.GroupName, description: group.Description, vpc_id: group.VpcId, ...rules };
    return described('aws_security_group', id, values, group.Tags);
  });
}
