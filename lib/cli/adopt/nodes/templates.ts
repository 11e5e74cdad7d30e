// Launch templates stay as they are: a new version would roll the nodes, and user data may hold secrets.
import { Call } from '../draft';
import type { Found, Inventory, Values } from '../inventory';
import { type System, osProp } from './images';
import { type Props, unless } from './old-group';
import { systemInUserData } from './user-data';

const DATA_DEVICES: Partial<Record<System, string>> = { bottlerocket: '/dev/xvdb', windows: '/dev/sda1' };

export function findTemplate(inventory: Inventory, id?: string, name?: string): Found | undefined {
  return inventory.all('aws_launch_template').find(({ values }) => (id ? values.id === id : values.name === name));
}

/** What a template says, or a launch configuration in a template's words. */
export function contentOf(template?: Found): Values {
  const values = template?.values ?? {};
  if (template?.type !== 'aws_launch_configuration') {
    return values;
  }
  const disks: Values[] = [...(values.root_block_device ?? []), ...(values.ebs_block_device ?? [])];
  return {
    ...values,
    user_data: values.user_data_base64,
    vpc_security_group_ids: values.security_groups,
    iam_instance_profile: [{ name: values.iam_instance_profile, arn: values.iam_instance_profile }],
    block_device_mappings: disks.map((ebs) => ({ device_name: ebs.device_name ?? '/dev/xvda', ebs: [ebs] })),
  };
}

export function profileOf(inventory: Inventory, template?: Found): Found | undefined {
  const { arn, name } = contentOf(template).iam_instance_profile?.[0] ?? {};
  return inventory
    .all('aws_iam_instance_profile')
    .find(({ values }) => (arn && values.arn === arn) || (name && values.name === name));
}

export function securityGroupsOf(template?: Found): string[] {
  const { vpc_security_group_ids: ids, network_interfaces: interfaces } = contentOf(template);
  return [
    ...new Set<string>([...(ids ?? []), ...(interfaces ?? []).flatMap((each: Values) => each.security_groups ?? [])]),
  ];
}

/** For a group that stays on its own image. The library needs to know only the systems that it treats apart. */
export function osOfOwnImage(system?: System): Call | undefined {
  return system === 'windows' || system === 'bottlerocket' ? osProp(system) : undefined;
}

/** The template's image, if its user data shows how that joins a cluster. */
export function imageProps({ image_id: id, user_data: userData }: Values): Props {
  const system = systemInUserData(userData);
  const parameter = /^resolve:ssm:(.+)/.exec(id ?? '')?.[1];
  const image = id ? new Call('NodeImage', parameter ? 'fromParameter' : 'custom', parameter ?? id) : undefined;
  return system ? { os: osProp(system), image } : {};
}

/** The props that give a template of ours the same disks and settings. */
export function machineProps(content: Values, system?: System): Props {
  const volumes: Values[] = (content.block_device_mappings ?? []).filter(({ ebs }: Values) => ebs?.[0]);
  const data = volumes.find(({ device_name: name }) => name === ((system && DATA_DEVICES[system]) ?? '/dev/xvda'));
  const isSystem = ({ device_name: name }: Values): boolean => system === 'bottlerocket' && name === '/dev/xvda';
  const root = data ?? volumes.find(({ device_name: name }) => name === '/dev/sda1');
  const disk = root && volumeProps(root.ebs[0]);
  const metadata = content.metadata_options?.[0] ?? {};
  const reservation = content.capacity_reservation_specification?.[0]?.capacity_reservation_target?.[0];
  const isBlock = content.instance_market_options?.[0]?.market_type === 'capacity-block';
  const interfaces: Values[] = content.network_interfaces ?? [];
  return {
    diskSizeGiB: unless(root?.ebs[0].volume_size),
    disk: disk && Object.values(disk).some(Boolean) ? disk : undefined,
    extraVolumes: unless(
      volumes
        .filter((each) => each !== root && !isSystem(each))
        .map(({ device_name: deviceName, ebs: [ebs] }) => ({
          deviceName,
          sizeGiB: ebs.volume_size,
          ...volumeProps(ebs),
        })),
    ),
    metadataHopLimit: unless(metadata.http_put_response_hop_limit, 1),
    allowImdsV1: unless(metadata.http_tokens === 'optional'),
    detailedMonitoring: unless(content.monitoring?.[0]?.enabled),
    sshKeyName: unless(content.key_name),
    placementGroup: unless(content.placement?.[0]?.group_name),
    efaInterfaces: unless(interfaces.filter((each) => each.interface_type?.startsWith('efa')).length),
    capacityReservation: unless(reservation?.capacity_reservation_id) && {
      id: reservation.capacity_reservation_id,
      capacityBlock: unless(isBlock),
    },
  };
}

function volumeProps(ebs: Values): Props {
  const type = unless(ebs.volume_type, 'gp3');
  return {
    type,
    iops: type === 'gp2' ? undefined : unless(ebs.iops, type ? undefined : 3000),
    throughputMiBps: unless(ebs.throughput, 125),
    kmsKeyArn: unless(ebs.kms_key_id),
  };
}
