// The seam between nodes and operating systems. No code outside this folder asks which system it has.
import type { Checks } from '../core/checks';
import type { Condition } from '../core/expression';
import type { StringMap } from '../kubernetes/metadata';
import type { Taint } from '../kubernetes/taints';
import type { KubeletSource } from './kubelet-rules';
import type { KubeletSettings } from './kubelet-settings';
import type { NodeProxy } from './proxy';

export interface Hardware {
  readonly architecture: 'x86_64' | 'arm64';
  readonly accelerator: 'none' | 'nvidia' | 'neuron';
}

/** What pods can request only through a device plugin. */
export type Device = 'nvidia' | 'neuron' | 'efa';

export interface ClusterDetails {
  readonly name: string;
  readonly version: string;
  readonly endpoint: string;
  readonly certificateAuthority: string;
  readonly serviceCidr: string;
  readonly ipFamily: string;
}

/** What a node is to become at its first boot. */
export interface Boot {
  readonly cluster: ClusterDetails;
  readonly isIpv6: Condition;
  readonly labels: StringMap;
  /** Those that stay. */
  readonly taints: readonly Taint[];
  readonly startupTaints: readonly Taint[];
  readonly kubelet: KubeletSettings;
  /** Ours, so it gives way to any setting of the user's. */
  readonly defaultMaxPods?: number;
  readonly instanceStoreRaid: boolean;
  readonly usesEfa: boolean;
  readonly usesWarmPool: boolean;
  readonly hasCustomImage: boolean;
  readonly proxy?: NodeProxy;
  readonly registryMirrors?: StringMap;
  readonly sshKey?: { readonly name: string; publicKey(): string };
  readonly usesSystemsManager: boolean;
  /** Whether EKS gets the user data first, whoever joins the node. */
  readonly isManaged?: boolean;
}

/**
 * Who joins the node to the cluster. EKS adds the cluster's details, labels and taints to our user data.
 * Karpenter adds those, the kubelet's settings and the instance store as well.
 */
export type Joiner = 'self' | 'eks' | 'karpenter';

/** One of the images that AWS publishes for a system. */
export interface ImageVariant {
  readonly amiType: string;
  /** The SSM parameter with the id of the newest image, or of one release. */
  parameter(release?: string): string;
}

export interface OsFamily {
  readonly name: string;
  readonly isWindows: boolean;
  readonly karpenterAmiFamily: string;
  /** The volume that holds images and pods' data. */
  readonly dataVolume: { readonly deviceName: string; readonly defaultSizeGiB: number; readonly leastSizeGiB: number };
  /** The root volume, where that is another one. */
  readonly systemVolume?: { readonly deviceName: string; readonly sizeGiB: number };

  /** The device plugins that run on the system, and that its images do not bring. */
  readonly installablePlugins: readonly Device[];
  /** The image's thresholds, where a stated `evictionHard` would switch off those that it leaves out. */
  readonly evictionDefaults?: StringMap;
  /** What pods select or request on these nodes, and cluster-autoscaler does not expect of an empty group. */
  readonly nodeTraits?: { readonly labels: StringMap; readonly resources: StringMap };

  /** The instance families that the system does not run on, but for some types of them. `reason` completes "a1.large ...". */
  readonly unfitTypes?: { readonly families: string[]; readonly except?: string[]; readonly reason: string };

  /** The kubelet's settings among the system's raw options. Later ones win. */
  rawKubelet?(): KubeletSource[];
  /** Undefined if AWS publishes no image for the hardware. */
  variant(hardware: Hardware, version: string): ImageVariant | undefined;
  /** A release's name as `ImageVariant.parameter` takes it. */
  readRelease(checks: Checks, name: string, version: string): string | undefined;
  /** Refuses by name whatever would not reach the node. */
  check(checks: Checks, boot: Boot): void;
  /** Refuses what a release of the image does not take yet, or warns of it if the release is not known. */
  checkRelease?(checks: Checks, boot: Boot, release?: string): void;
  /** The most pods that a reservation of so much memory covers, on a system that sets some aside for each pod that could come. */
  podsWithin?(memoryMiB: number, boot: Boot): number | undefined;
  /** The prop that would be lost if someone else joined the node, if there is one. */
  propLostWith(joiner: Exclude<Joiner, 'self'>, boot: Boot): string | undefined;
  /** Undefined if there is nothing to add to the joiner's own. */
  userData(joiner: Joiner, boot: Boot): string | undefined;
}
