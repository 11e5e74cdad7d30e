// Turns a node's spec into an EC2NodeClass.
import { MOST_TAGS } from '../../core/aws-readers';
import { type Checks, show } from '../../core/checks';
import { type DataMap, nonEmpty } from '../../core/data';
import { hcl } from '../../core/expression';
import { atMost, lengthOf, numberOf } from '../../core/logic';
import { isToken } from '../../core/tokens';
import type { ResolvedImage } from '../../nodes/image-lookup';
import type { MachineOptions } from '../../nodes/node-options';
import { type NodeSpec, checkSingleZone } from '../../nodes/node-spec';
import { checkDiskReservation } from '../../nodes/type-needs';
import { kubeletConfiguration } from '../../os/kubelet';
import { LARGEST_VOLUME_GIB, MOST_TERMS, strictId } from './class-spec';
import type { Dialect } from './version';

export const KARPENTERS_TAG =
  /^kubernetes\.io\/cluster|^(eks:eks-cluster-name|karpenter\.sh\/node(pool|claim)|karpenter\.k8s\.aws\/ec2nodeclass)$/;

/** Those five, and `Name`. */
export const TAGS_THAT_KARPENTER_ADDS = 6;

/** The cluster's tags may hold keys that Karpenter sets itself. */
function instanceTags({ tags }: NodeSpec): DataMap {
  return Object.fromEntries(Object.entries(tags).filter(([key]) => !KARPENTERS_TAG.test(key)));
}

/** Refuses by name each node option that Karpenter, or this release of it, cannot carry. */
export function checkMachine(checks: Checks, dialect: Dialect, options: MachineOptions, node: NodeSpec): void {
  const { os, boot, capacityReservation, placementGroup, efaInterfaces } = node;
  const lost = os.propLostWith('karpenter', boot);
  checks.require(
    !lost,
    () =>
      `${lost} would not reach nodes that Karpenter launches. Remove it, ${lost === 'sshKeyName' ? 'and use systemsManager' : 'or use the prop kubelet where it has that setting'}.`,
  );
  for (const key of Object.keys(options.tags ?? {}).filter((each) => KARPENTERS_TAG.test(each))) {
    checks.refuse(`tags key (${show(key)}) is one that Karpenter sets itself. Remove it.`);
  }
  const tagCount = Object.keys(instanceTags(node)).length;
  checks.require(
    tagCount + TAGS_THAT_KARPENTER_ADDS <= MOST_TAGS,
    () =>
      `tags come to ${tagCount} with the cluster's. Karpenter adds ${TAGS_THAT_KARPENTER_ADDS}, and EC2 takes ${MOST_TAGS}. Remove some.`,
  );
  for (const { purpose, deviceName, sizeGiB } of node.volumes) {
    const prop = purpose === 'extra' ? `extraVolumes (${deviceName}): sizeGiB` : 'diskSizeGiB';
    checks.require(
      atMost(sizeGiB, LARGEST_VOLUME_GIB),
      () => `${prop} (${sizeGiB}) is over Karpenter's limit of ${LARGEST_VOLUME_GIB}. Lower it.`,
    );
  }
  checkSingleZone(checks, node);
  checkDiskReservation(checks, node);
  if (capacityReservation) {
    strictId('cr')(capacityReservation.id, 'capacityReservation.id', checks);
    dialect.require(checks, 6, `capacityReservation (${show(capacityReservation.id)})`);
  }
  if (placementGroup) {
    dialect.require(checks, 11, `placementGroup (${show(placementGroup)})`);
  }
  if (efaInterfaces) {
    dialect.require(checks, 11, `efaInterfaces (${efaInterfaces})`);
  }
  if (os.karpenterAmiFamily === 'Windows2025') {
    dialect.require(checks, 9, `os (${os.name})`);
  }
}

export function checkSubnetCount(checks: Checks, { subnetIds }: NodeSpec): void {
  checks.require(
    atMost(lengthOf(subnetIds), MOST_TERMS),
    () => `subnetIds has ${lengthOf(subnetIds)} items, and Karpenter takes ${MOST_TERMS}. State fewer.`,
  );
}

export function byId(ids: string[]): unknown {
  return isToken(ids) ? hcl`[for id in ${ids} : {id = id}]` : ids.map((id) => ({ id }));
}

function blockDeviceMappings({ volumes }: NodeSpec, image?: ResolvedImage): DataMap[] {
  return volumes.map((volume) => ({
    deviceName: (volume.isRoot && image?.rootDeviceName) || volume.deviceName,
    // To Karpenter, the root volume is the one that holds the kubelet's folder.
    rootVolume: volume.purpose === 'data' || undefined,
    ebs: {
      volumeSize: `${volume.sizeGiB}Gi`,
      volumeType: volume.type,
      iops: numberOf(volume.iops),
      throughput: numberOf(volume.throughputMiBps),
      encrypted: true,
      kmsKeyID: volume.kmsKeyArn,
      deleteOnTermination: true,
    },
  }));
}

/** Karpenter's adapters carry no IP traffic, so the first card also has an ordinary interface. */
function networkInterfaces(adapters: number): DataMap[] {
  return [
    { networkCardIndex: 0, deviceIndex: 0, interfaceType: 'interface' },
    ...Array.from({ length: adapters }, (_item, card) => ({
      networkCardIndex: card,
      deviceIndex: card === 0 ? 1 : 0,
      interfaceType: 'efa-only',
    })),
  ];
}

/** The spec of the class, but for its role and its user data. */
export function machineSpec(node: NodeSpec, images: ResolvedImage[]): DataMap {
  const { boot, capacityReservation, placementGroup, efaInterfaces } = node;
  return {
    amiFamily: node.os.karpenterAmiFamily,
    amiSelectorTerms: images.map(({ id }) => ({ id })),
    subnetSelectorTerms: byId(node.subnetIds),
    securityGroupSelectorTerms: byId(node.securityGroupIds),
    capacityReservationSelectorTerms: capacityReservation && [{ id: capacityReservation.id }],
    placementGroupSelector: placementGroup && { name: placementGroup },
    networkInterfaces: efaInterfaces && networkInterfaces(efaInterfaces),
    blockDeviceMappings: blockDeviceMappings(node, images[0]),
    instanceStorePolicy: boot.instanceStoreRaid ? 'RAID0' : undefined,
    kubelet: nonEmpty(kubeletConfiguration({ maxPods: boot.defaultMaxPods, ...boot.kubelet })),
    metadataOptions: {
      httpEndpoint: 'enabled',
      httpTokens: 'required',
      httpPutResponseHopLimit: numberOf(node.metadataHopLimit),
    },
    tags: nonEmpty(instanceTags(node)),
  };
}
