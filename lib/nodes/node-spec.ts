import type { ClusterContext } from '../context/context';
import { noteWayToPublicImages } from '../context/public-images';
import type { Tags } from '../core/aws';
import { type Checks, show } from '../core/checks';
import { nonEmpty } from '../core/data';
import { estimateBytes } from '../core/encode';
import { atMost, lengthOf, union } from '../core/logic';
import { warnOfSecurityGroups } from '../core/quotas';
import { isToken } from '../core/tokens';
import type { StringMap } from '../kubernetes/metadata';
import { taints as readTaints } from '../kubernetes/taints';
import type { Boot, Joiner, OsFamily } from '../os/family';
import { type KubeletSource, sourceOfProp } from '../os/kubelet-rules';
import type { KubeletSettings } from '../os/kubelet-settings';
import { OperatingSystem } from '../os/operating-system';
import { warnOfClusterDns } from './cluster-dns';
import { resolveProxy } from './no-proxy';
import { type ImageChoice, isOwnImage } from './node-image';
import type { NodeOptions } from './node-options';
import { openSsh, sshKeyOf } from './ssh';
import { addSessionEndpoints } from './systems-manager';
import { type Volume, resolveVolumes } from './volumes';

/** Node options, checked and with every default filled in. The three kinds of capacity only render it. */
export interface NodeSpec extends Pick<
  NodeOptions,
  | 'role'
  | 'createAccessEntry'
  | 'placementGroup'
  | 'capacityReservation'
  | 'efaInterfaces'
  | 'sshKeyName'
  | 'systemsManager'
> {
  readonly os: OsFamily;
  readonly image: ImageChoice;
  readonly imageRevision?: string;
  readonly boot: Boot;
  readonly volumes: readonly Volume[];
  readonly metadataHopLimit: number;
  readonly subnetIds: string[];
  /** The cluster's security group and the user's. */
  readonly securityGroupIds: string[];
  /** The cluster's tags and the nodes' own. */
  readonly tags: Tags;
}

/** What the kind of capacity adds to the user's options. */
export interface NodeExtras {
  /** The user's labels win. */
  readonly labels?: StringMap;
  /** Applies where the cluster has prefix delegation. */
  readonly maxPodsWithPrefixes?: () => number | undefined;
  readonly usesWarmPool?: boolean;
}

export const USER_DATA_LIMIT_BYTES = 16_384;

/** About what the cluster's endpoint and certificate, and any part that EKS or Karpenter adds, come to. */
const JOIN_DATA_BYTES = 2048;

/** Resolves options that `NODE_FIELDS` has read. Throws if the operating system's options cannot be read at all. */
export function resolveNodeSpec(
  checks: Checks,
  context: ClusterContext,
  options: NodeOptions,
  extras: NodeExtras = {},
): NodeSpec {
  const { aws, facts, state } = context;
  const os = (options.os ?? OperatingSystem.amazonLinux2023())._family(checks);
  if (!os) {
    throw checks.error();
  }
  const image = options.image?._choice(checks, os, facts.version) ?? { kind: 'held' };
  const boot: Boot = {
    cluster: facts,
    isIpv6: state.isIpv6,
    labels: { ...extras.labels, ...(options.labels as StringMap) },
    taints: options.taints ?? [],
    startupTaints: options.startupTaints ?? [],
    kubelet: withEvictionDefaults(os, options.kubelet),
    // Pods of an IPv6 cluster always get their addresses from a prefix.
    defaultMaxPods: facts.hasPrefixDelegation || state.isIpv6 === true ? extras.maxPodsWithPrefixes?.() : undefined,
    instanceStoreRaid: options.instanceStoreRaid ?? false,
    usesEfa: options.efaInterfaces !== undefined,
    usesWarmPool: extras.usesWarmPool ?? false,
    hasCustomImage: isOwnImage(image),
    proxy: options.proxy && resolveProxy(context, options.proxy, options),
    registryMirrors: nonEmpty(options.registryMirrors),
    sshKey: options.sshKeyName ? sshKeyOf(checks.scope, context, options.sshKeyName) : undefined,
    usesSystemsManager: options.systemsManager ?? false,
  };
  os.check(checks, boot);
  warnOfClusterDns(checks, context, kubeletSources({ boot, os }));
  checkImage(checks, options, image);
  checkStartupTaints(checks, boot);
  const everyNodesGroup = baseGroupId(context);
  warnOfSecurityGroups(checks, everyNodesGroup, options.securityGroupIds);
  const subnetIds = options.subnetIds ?? facts.subnetIds;
  if (boot.usesSystemsManager) {
    addSessionEndpoints(subnetIds);
  }
  if (boot.proxy ?? boot.registryMirrors) {
    noteWayToPublicImages(state);
  }
  const ourGroups = [
    everyNodesGroup,
    ...openSsh(checks, context, { os, sources: options.sshFrom ?? [], tags: options.tags }),
  ];
  return {
    ...options,
    os,
    image,
    imageRevision: options.imageRevision as string | undefined,
    boot,
    volumes: resolveVolumes(checks, os, options, boot.hasCustomImage),
    metadataHopLimit: options.metadataHopLimit ?? 1,
    subnetIds,
    securityGroupIds: options.securityGroupIds ? union(ourGroups, options.securityGroupIds) : ourGroups,
    tags: aws.tags(options.tags),
  };
}

/** Every place where the kubelet's settings are stated: the prop, and then the system's raw options. */
export function kubeletSources({ boot, os }: Pick<NodeSpec, 'boot' | 'os'>): KubeletSource[] {
  return [sourceOfProp(boot.kubelet), ...(os.rawKubelet?.() ?? [])];
}

/**
 * Whether EKS can choose a managed group's image and join its nodes with no option lost. Start-up taints stay out of
 * its API, from where an update would put them on running nodes, and the kubelet takes only one list of taints.
 */
export function canEksJoin({ image, os, boot }: NodeSpec): boolean {
  return image.kind === 'held' && boot.startupTaints.length === 0 && !os.propLostWith('eks', boot);
}

/** The nodes' user data, refused if it cannot fit. */
export function userDataOf(checks: Checks, { os, boot }: NodeSpec, joiner: Joiner): string | undefined {
  const userData = os.userData(joiner, boot);
  const reserve = joiner !== 'self' || isToken(boot.cluster.certificateAuthority) ? JOIN_DATA_BYTES : 0;
  const size = estimateBytes(userData ?? '') + reserve;
  if (size > USER_DATA_LIMIT_BYTES) {
    checks.refuse(
      `os makes about ${size} bytes of user data with what joins the node, over EC2's limit of ${USER_DATA_LIMIT_BYTES} (16 KB). Shorten its scripts or settings, or have a script download the rest.`,
    );
  }
  return userData;
}

export function checkSingleZone(checks: Checks, { efaInterfaces, capacityReservation, subnetIds }: NodeSpec): void {
  if (efaInterfaces || capacityReservation?.capacityBlock) {
    const prop = efaInterfaces ? 'efaInterfaces' : 'capacityReservation.capacityBlock';
    checks.require(
      atMost(lengthOf(subnetIds), 1),
      () => `${prop} works within one zone. State subnetIds with a single subnet.`,
    );
  }
}

function withEvictionDefaults({ evictionDefaults }: OsFamily, kubelet: KubeletSettings = {}): KubeletSettings {
  const { evictionHard } = kubelet;
  return nonEmpty(evictionHard) ? { ...kubelet, evictionHard: { ...evictionDefaults, ...evictionHard } } : kubelet;
}

export function checkStartupTaints(
  checks: Checks,
  { taints, startupTaints }: Pick<Boot, 'taints' | 'startupTaints'>,
): void {
  if (startupTaints.length > 0) {
    readTaints([...taints, ...startupTaints], 'taints with startupTaints', checks);
  }
}

function checkImage(checks: Checks, { os, imageRevision }: NodeOptions, image: ImageChoice): void {
  if (isOwnImage(image) && !os) {
    checks.refuse(
      'image is your own, so os must say how it joins the cluster. Add it, such as os: OperatingSystem.amazonLinux2023().',
    );
  }
  if (image.kind !== 'held' && imageRevision !== undefined) {
    checks.refuse(
      `imageRevision (${show(imageRevision)}) renews a held image, so it has no effect beside image. Remove one or the other.`,
    );
  }
}

/** The security group that all of a cluster's nodes have. */
export function baseGroupId({ facts }: ClusterContext): string {
  return facts.nodeSecurityGroupId ?? facts.securityGroupId;
}
