import type { IResolvable } from 'cdktf';
import { awsId, tags } from '../core/aws-readers';
import {
  type Fields,
  choice,
  flag,
  integer,
  literal,
  required,
  scalar,
  stringList,
  struct,
  text,
} from '../core/readers';
import { type IRole, roleReference } from '../iam/role';
import { kubeletLabels } from '../kubernetes/metadata';
import { type Taint, taints } from '../kubernetes/taints';
import { kubeletSettings } from '../os/kubelet';
import type { KubeletSettings } from '../os/kubelet-settings';
import { type OperatingSystem, operatingSystem } from '../os/operating-system';
import { type ProxyOptions, proxyOptions } from '../os/proxy';
import { registryMirrors } from '../os/registry-mirrors';
import { type NodeImage, nodeImage } from './node-image';
import { sshFrom, sshKeyName } from './ssh';
import { type ExtraVolume, type VolumeOptions, extraVolumes, volumeOptions, volumeSize } from './volumes';

/** Reserved capacity that nodes launch into. */
export interface CapacityReservation {
  /** The reservation's id. */
  readonly id: string;

  /**
   * Whether it is a Capacity Block for machine learning.
   * @default false
   */
  readonly capacityBlock?: boolean;
}

/** What machine a node is: the options that a Karpenter node class also takes. */
export interface MachineOptions {
  /**
   * The operating system.
   * @default OperatingSystem.amazonLinux2023()
   */
  readonly os?: OperatingSystem;

  /**
   * The machine image.
   * @default - AWS's recommended one for the hardware, then held
   */
  readonly image?: NodeImage;

  /**
   * Any value. Change it to move a held image to the newest one, once: this is how nodes are patched.
   * @default - none
   */
  readonly imageRevision?: string | number;

  /**
   * The processor's architecture. State it for instance types that are tokens, or newer than this library.
   * @default - that of the instance types
   */
  readonly architecture?: 'x86_64' | 'arm64';

  /**
   * The accelerator whose drivers the image has.
   * @default - that of the instance types
   */
  readonly accelerator?: 'none' | 'nvidia' | 'neuron';

  /**
   * How many network hops an answer of the instance metadata service travels. With 2, pods can use the node's role.
   * @default 1
   */
  readonly metadataHopLimit?: number;

  /**
   * The size of the volume that holds images and pods' data.
   * @default - 20, and 50 on Windows
   */
  readonly diskSizeGiB?: number;

  /**
   * The type, speed and key of that volume.
   * @default - encrypted gp3
   */
  readonly disk?: VolumeOptions;

  /**
   * Further volumes.
   * @default - none
   */
  readonly extraVolumes?: ExtraVolume[];

  /**
   * Whether images and pods' data go on the instance's own NVMe disks, as RAID 0.
   * @default false
   */
  readonly instanceStoreRaid?: boolean;

  /**
   * Settings of the kubelet.
   * @default - the image's
   */
  readonly kubelet?: KubeletSettings;

  /**
   * The nodes' role: a `NodeRole`, or a role made elsewhere.
   * @default - one role for all nodes of this kind
   */
  readonly role?: IRole;

  /**
   * Whether a `role` made elsewhere gets the access entry that nodes need. Set false if it has one already.
   * @default true
   */
  readonly createAccessEntry?: boolean;

  /**
   * The subnets to launch in.
   * @default - the cluster's
   */
  readonly subnetIds?: string[];

  /**
   * Security groups besides the one that every node has: the cluster's, or its `nodeSecurityGroupId`.
   * @default - none
   */
  readonly securityGroupIds?: string[];

  /**
   * The name of an EC2 key pair that can log in. It opens no port: see `sshFrom`.
   * @default - none
   */
  readonly sshKeyName?: string;

  /**
   * The ranges, security groups and prefix lists that may reach port 22, or 3389 on Windows.
   * @default - none, but for the cluster's own nodes and pods
   */
  readonly sshFrom?: string[];

  /**
   * Whether Systems Manager can open sessions. The role gets its policy, and a `Network` with endpoints one more.
   * @default - only if the nodes' role has the policy
   */
  readonly systemsManager?: boolean;

  /**
   * An HTTP proxy for containerd, the kubelet, the SSM agent and boot scripts. Not on Windows.
   * @default - none
   */
  readonly proxy?: ProxyOptions;

  /**
   * By registry, such as `docker.io` or `*`, the URL of a mirror that is tried first. Not on Windows.
   * @default - none
   */
  readonly registryMirrors?: Record<string, string>;

  /**
   * The name of a placement group to launch in.
   * @default - none
   */
  readonly placementGroup?: string;

  /**
   * Reserved capacity to launch into.
   * @default - any open reservation that matches
   */
  readonly capacityReservation?: CapacityReservation;

  /**
   * How many Elastic Fabric Adapters a node gets, one on each network card. They need a single subnet.
   * @default - none
   */
  readonly efaInterfaces?: number;

  /**
   * Tags on top of the cluster's. They reach the instances, their volumes and their interfaces.
   * @default - none
   */
  readonly tags?: Record<string, string>;
}

/** One description of a node, for managed groups, self-managed groups and Karpenter pools. */
export interface NodeOptions extends MachineOptions {
  /**
   * The nodes' Kubernetes labels. Values come out as strings.
   * @default - none
   */
  readonly labels?: Record<string, string | number | boolean | IResolvable>;

  /**
   * The nodes' taints.
   * @default - none
   */
  readonly taints?: Taint[];

  /**
   * Taints of a new node that something on it removes once it is ready. Pods need not tolerate them.
   * @default - none
   */
  readonly startupTaints?: Taint[];
}

export const MACHINE_FIELDS: Fields<MachineOptions> = {
  os: operatingSystem,
  image: nodeImage,
  imageRevision: scalar,
  architecture: choice(['x86_64', 'arm64'], { amd64: 'x86_64', aarch64: 'arm64' }),
  accelerator: choice(['none', 'nvidia', 'neuron']),
  metadataHopLimit: integer(1, 64),
  diskSizeGiB: volumeSize,
  disk: volumeOptions,
  extraVolumes,
  instanceStoreRaid: flag,
  kubelet: kubeletSettings,
  role: roleReference,
  createAccessEntry: flag,
  subnetIds: stringList(awsId('subnet'), { min: 1 }),
  securityGroupIds: stringList(awsId('sg'), { max: 15 }),
  sshKeyName,
  sshFrom,
  systemsManager: flag,
  proxy: proxyOptions,
  registryMirrors,
  placementGroup: text({ maxLength: 255, trustTokens: true }),
  capacityReservation: struct<CapacityReservation>({ id: required(awsId('cr')), capacityBlock: flag }),
  efaInterfaces: literal(integer(1, 32)),
  tags,
};

export const NODE_FIELDS: Fields<NodeOptions> = {
  ...MACHINE_FIELDS,
  labels: kubeletLabels,
  taints,
  startupTaints: taints,
};
