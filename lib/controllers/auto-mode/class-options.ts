import { arn, awsId } from '../../core/aws-readers';
import { isMap } from '../../core/data';
import { type Fields, type Reader, choice, count, flag, stringList, struct } from '../../core/readers';
import { type IRole, roleReference } from '../../iam/role';
import { type CapacityReservation, MACHINE_FIELDS } from '../../nodes/node-options';
import type { ProxyOptions } from '../../os/proxy';
import { LARGEST_VOLUME_GIB, MOST_TERMS } from '../karpenter/class-spec';

/** The gp3 volume of an Auto Mode node that holds images and pods' data. It is always encrypted. */
export interface AutoModeDiskOptions {
  /**
   * Operations a second, up to 16,000.
   * @default 3000
   */
  readonly iops?: number;

  /**
   * Throughput, up to 1,000.
   * @default 125
   */
  readonly throughputMiBps?: number;

  /**
   * Your KMS key, which the cluster's role gets to use.
   * @default - a key that AWS manages
   */
  readonly kmsKeyArn?: string;
}

/** What Auto Mode lets you say of its machines. */
export interface AutoModeMachineOptions {
  /**
   * A role made elsewhere for the nodes. It cannot change.
   * @default - the cluster's `autoMode.nodeRole`, or else one role for all pools
   */
  readonly role?: IRole;

  /**
   * Whether `role` gets the access entry that nodes need. Set false if it has one, as that of built-in pools does.
   * @default true
   */
  readonly createAccessEntry?: boolean;

  /**
   * The control plane's role, if it was made elsewhere. It gets inline policies to set the tags and use the disk's key.
   * @default - the role that a `Cluster` made; any other is left alone, with a warning if it needs those policies
   */
  readonly clusterRole?: IRole;

  /**
   * The subnets to launch in.
   * @default - the cluster's
   */
  readonly subnetIds?: string[];

  /**
   * Security groups besides the cluster's, which every node has.
   * @default - none
   */
  readonly securityGroupIds?: string[];

  /**
   * Subnets for pods, one in each zone of the nodes.
   * @default - the nodes'
   */
  readonly podSubnetIds?: string[];

  /**
   * Security groups of all pods on these nodes, besides the cluster's.
   * @default - the nodes'
   */
  readonly podSecurityGroupIds?: string[];

  /**
   * The size of the volume that holds images and pods' data. A type with more NVMe storage than this uses that.
   * @default 80
   */
  readonly diskSizeGiB?: number;

  /**
   * The speed and key of that volume.
   * @default - gp3's base speed
   */
  readonly disk?: AutoModeDiskOptions;

  /**
   * The name of a placement group to launch in.
   * @default - none
   */
  readonly placementGroup?: string;

  /**
   * Reserved capacity to launch into. Once one class has this, no class of the cluster uses open reservations.
   * @default - any open reservation that matches
   */
  readonly capacityReservation?: CapacityReservation;

  /**
   * An HTTPS proxy for containerd and the kubelet.
   * @default - none
   */
  readonly proxy?: ProxyOptions;

  /**
   * Whether pods' traffic that leaves the VPC takes the node's address. With `Disabled` it keeps the pod's.
   * @default 'Random'
   */
  readonly snatPolicy?: 'Random' | 'Disabled';

  /**
   * Whether a new pod's traffic passes until its network policies are in place.
   * @default 'DefaultAllow'
   */
  readonly networkPolicy?: 'DefaultAllow' | 'DefaultDeny';

  /**
   * Whether the decisions of network policies are logged.
   * @default false
   */
  readonly networkPolicyEventLogs?: boolean;

  /**
   * Tags on top of the cluster's, for the instances.
   * @default - none
   */
  readonly tags?: Record<string, string>;
}

/** Source of the limits: the Amazon EKS user guide, "Create a Node Class for Amazon EKS". */
export function machineFields(): Fields<AutoModeMachineOptions> {
  const { role, createAccessEntry, securityGroupIds, placementGroup, capacityReservation, proxy, tags } =
    MACHINE_FIELDS;
  const subnetIds = stringList(awsId('subnet'), { min: 1, max: MOST_TERMS });
  return {
    role,
    createAccessEntry,
    clusterRole: roleReference,
    subnetIds,
    securityGroupIds,
    podSubnetIds: subnetIds,
    podSecurityGroupIds: securityGroupIds,
    diskSizeGiB: count(1, LARGEST_VOLUME_GIB),
    disk: struct<AutoModeDiskOptions>({
      iops: count(3000, 16_000),
      throughputMiBps: count(125, 1000),
      kmsKeyArn: arn('kms', 'key/'),
    }),
    placementGroup,
    capacityReservation,
    proxy,
    snatPolicy: choice(['Random', 'Disabled']),
    networkPolicy: choice(['DefaultAllow', 'DefaultDeny']),
    networkPolicyEventLogs: flag,
    tags,
  };
}

const HINTS: Record<string, string> = {
  architecture: 'belongs on the pool, since a class serves any hardware. Move it there',
  accelerator: 'belongs on the pool, since a class serves any hardware. Move it there',
  instanceStoreRaid: 'is what Auto Mode does by itself where the NVMe disks are larger than diskSizeGiB. Remove it',
  metadataHopLimit: 'is always 1 in Auto Mode. Remove it, and give pods a WorkloadIdentity',
  kubelet: "is no prop in Auto Mode. Put the few settings that it takes in the class's raw advancedCompute.kubelet",
  efaInterfaces: "is no prop in Auto Mode. Put the interfaces in the class's raw advancedNetworking.networkInterfaces",
};

/** Reads props, and says why those of other nodes are not among them. */
export function propsOfAutoMode<Props>(fields: Fields<Props>): Reader<Props> {
  const read = struct(fields);
  return (value, path, checks) => {
    const props = isMap(value) ? value : {};
    const foreign = Object.keys(props).filter(
      (key) => Object.hasOwn(MACHINE_FIELDS, key) && !(key in fields) && props[key] !== undefined,
    );
    for (const key of foreign) {
      checks.refuse(
        `${key} ${HINTS[key] ?? 'cannot be set in Auto Mode, where AWS chooses the image, configures it and lets nobody log in. Remove it, or use a node group'}.`,
      );
    }
    const rest = Object.fromEntries(Object.entries(props).filter(([key]) => !foreign.includes(key)));
    return read(foreign.length > 0 ? rest : value, path, checks);
  };
}
