import { discoveryTags, ownershipTagKey } from '../../../nodes/autoscaler-tags';
import { GPU_LABELS } from '../../../nodes/group-spec';
import { hardwareOfType } from '../../../nodes/instance-types';
import type { ManagedNodeGroupProps } from '../../../nodes/managed-props';
import { ANYONE } from '../../../nodes/no-template';
import { managedPace } from '../../../nodes/pace';
import type { Found, Values } from '../inventory';
import { acceleratorProp, osOfAmiType, systemOf } from './images';
import {
  type Adoption,
  type OldGroup,
  type Props,
  sizeProps,
  subnetsProp,
  tagsProp,
  unless,
  withoutSuffix,
} from './old-group';
import { contentOf, findTemplate, imageProps, machineProps, osOfOwnImage } from './templates';
import { merged, registrationInUserData, systemInUserData } from './user-data';

const EFFECTS: Values = { NO_SCHEDULE: 'NoSchedule', PREFER_NO_SCHEDULE: 'PreferNoSchedule', NO_EXECUTE: 'NoExecute' };
const ACTIONS: Values = { Replace: 'replace', Reboot: 'reboot', NoAction: 'no-action' };

export function readManagedGroup(adoption: Adoption, found: Found): OldGroup {
  const { inventory } = adoption;
  const { values } = found;
  const { node_group_name: name, cluster_name: clusterName, ami_type: amiType, status } = values;
  const [sizes] = values.scaling_config;
  const reference: Values | undefined = values.launch_template?.[0];
  const template = reference && findTemplate(inventory, reference.id, reference.name);
  const content = contentOf(template);
  const hasImage = amiType === 'CUSTOM';
  const system = hasImage ? systemInUserData(content.user_data) : systemOf(amiType);
  const isLatest = `${content.latest_version}` === reference?.version;
  const hasInstanceType = !unless(values.instance_types) || (isLatest && !!content.instance_type);
  const instanceTypes =
    unless<string[]>(values.instance_types) ?? (content.instance_type ? [content.instance_type] : undefined);
  const machine = reference ? machineProps(content, system) : settingsWithoutTemplate(values, system === 'windows');
  const isBlock = values.capacity_type === 'CAPACITY_BLOCK';
  const isBehind = !hasImage && !!values.version && values.version !== inventory.cluster.values.version;
  const registration = { labels: values.labels ?? {}, taints: (values.taint ?? []).map(taintOf) };
  const onNodes = merged(registrationInUserData(content.user_data), registration);
  // Written to the Auto Scaling group, these would take the place of those that EKS keeps there.
  const keptByEks = [ownershipTagKey(clusterName), ...Object.keys(discoveryTags(clusterName))];
  const tags = Object.entries<string>(values.tags ?? {});
  const dropped = tags.filter(([key]) => keptByEks.includes(key)).map(([key]) => key);
  const accelerator = instanceTypes && acceleratorProp(instanceTypes, amiType);
  const [gpuLabel] = Object.keys(GPU_LABELS);
  const hasGpus = (accelerator ?? hardwareOfType(instanceTypes?.[0] ?? '').accelerator) === 'nvidia';
  const gainsGpuLabel = hasGpus && !registration.labels[gpuLabel];
  return {
    found,
    type: 'ManagedNodeGroup',
    name,
    title: withoutSuffix(name),
    importId: `${clusterName}:${name}`,
    template,
    roleArn: values.node_role_arn,
    isWindows: system === 'windows',
    instanceTypes,
    dismissal: /^(CREATE_FAILED|DELET)/.test(status ?? '') ? `Its status is ${status}. Delete it.` : undefined,
    obstacle: obstacleOf(values, machine),
    common: {
      instanceTypes,
      accelerator,
      capacityType: values.capacity_type === 'SPOT' ? 'spot' : undefined,
      ...sizeProps(sizes.min_size, sizes.max_size, sizes.desired_size),
      subnetIds: subnetsProp(adoption, values.subnet_ids),
      ...paceProps(values.update_config?.[0], sizes.max_size),
      forceUpdate: unless(values.force_update_version),
      ...repairProps(values.node_repair_config?.[0]),
      tags: tagsProp(
        adoption,
        tags.filter(([key]) => !dropped.includes(key)),
      ),
    },
    asItIs: {
      os: hasImage ? osOfOwnImage(system) : osOfAmiType(amiType),
      holdVersion: unless(isBehind),
      ...(reference
        ? {
            launchTemplate: {
              id: reference.id,
              version: Number(reference.version),
              hasImage: unless(hasImage),
              hasInstanceType: unless(hasInstanceType),
            },
            capacityReservation: isBlock ? machine.capacityReservation : undefined,
          }
        : { createLaunchTemplate: false, ...machine }),
      labels: unless(registration.labels),
      taints: unless(registration.taints),
    },
    notes: [
      gainsGpuLabel &&
        `Its nodes gain the label ${gpuLabel} in place, by which cluster-autoscaler waits for their GPUs.`,
      isBehind && `Its nodes stay at Kubernetes ${values.version}. Remove holdVersion to bring them to the cluster's.`,
      values.update_config?.[0]?.update_strategy === 'MINIMAL' &&
        'The update strategy MINIMAL has no prop, so later updates may launch new nodes first.',
      dropped.length > 0 &&
        `The group loses the tags ${dropped.join(', ')}. EKS keeps them on its Auto Scaling group, where they count.`,
    ].filter((note) => note !== false),
    asSuccessor: {
      ...(hasImage ? imageProps(content) : { os: osOfAmiType(amiType) }),
      ...machine,
      labels: unless(onNodes.labels),
      taints: unless(onNodes.taints),
    },
  };
}

function obstacleOf(values: Values, { capacityReservation }: Props): string | undefined {
  if (values.ami_type !== 'CUSTOM' && !systemOf(values.ami_type)) {
    return `The library does not know its AMI type, ${values.ami_type}.`;
  }
  if (values.capacity_type === 'CAPACITY_BLOCK' && !(capacityReservation as Props | undefined)?.capacityBlock) {
    return 'Its Capacity Block is named in a launch template that was not found.';
  }
  return unless(values.warm_pool_config) && 'A managed group has no prop for its warm pool.';
}

function taintOf({ key, value, effect }: Values): Props {
  return { key, value: unless(value), effect: EFFECTS[effect] };
}

function settingsWithoutTemplate({ disk_size: size, remote_access: access }: Values, isWindows: boolean): Props {
  const sshKeyName = unless(access?.[0]?.ec2_ssh_key);
  return {
    diskSizeGiB: unless(size, isWindows ? 50 : 20),
    sshKeyName,
    sshFrom: sshKeyName && (unless(access[0].source_security_group_ids) ?? [ANYONE]),
  };
}

function paceProps(config: Values = {}, maxSize: number): Props {
  const { amount, isShare } = managedPace({ maxSize } as ManagedNodeGroupProps);
  return config.max_unavailable_percentage
    ? { maxUnavailablePercentage: unless(config.max_unavailable_percentage, isShare && amount) }
    : { maxUnavailable: unless(config.max_unavailable || 1, !isShare && amount) };
}

function repairProps(config?: Values): Props {
  if (!config?.enabled) {
    return {};
  }
  const settings = {
    maxUnhealthy: unless(config.max_unhealthy_node_threshold_count),
    maxUnhealthyPercentage: unless(config.max_unhealthy_node_threshold_percentage),
    maxParallel: unless(config.max_parallel_nodes_repaired_count),
    maxParallelPercentage: unless(config.max_parallel_nodes_repaired_percentage),
    overrides: unless<Values[]>(config.node_repair_config_overrides)?.map((each) => ({
      condition: each.node_monitoring_condition,
      reason: each.node_unhealthy_reason,
      waitMinutes: each.min_repair_wait_time_mins,
      action: ACTIONS[each.repair_action],
    })),
  };
  return Object.values(settings).some(Boolean) ? { nodeRepairSettings: settings } : { nodeRepair: true };
}
