// The Nodes that would have joined a cluster.
import type * as eks from '@aws-sdk/client-eks';
import { createHash } from 'node:crypto';
import type { Capacity } from '../e2e/kubelets';
import type { ClusterRecord, GroupRecord, Region } from './model';
import { bootOf, type Taint } from './node-boot';
import { allocatable, defaultMaxPods, type Hardware, hardwareOf } from './node-room';
import { elements } from './protocol';

const COMPUTE_TYPE = 'eks.amazonaws.com/compute-type';
const EFFECTS = { NO_SCHEDULE: 'NoSchedule', NO_EXECUTE: 'NoExecute', PREFER_NO_SCHEDULE: 'PreferNoSchedule' };

/** AWS sizes these nodes to their pods, so they always have room. */
const AMPLE = { pods: '110', cpu: '16', memory: '120Gi' };

export function capacityOf(cluster: () => ClusterRecord, region: Region): Capacity {
  return {
    async nodes() {
      const record = cluster();
      const groups = [...region.groups.values()].filter(({ tags }) =>
        tags.has(`kubernetes.io/cluster/${record.cluster.name}`),
      );
      const launched = await Promise.all(groups.map((group) => groupNodes(group, record, region)));
      return [...launched.flat(), ...record.poolNodes, ...(await autoModeNodes(record, region))];
    },
    fargateNodeFor: (pod) => fargateNode(pod, cluster()),
  };
}

function node(name: string, labels: object, taints: Taint[], room: object): object {
  const own = { 'kubernetes.io/os': 'linux', 'kubernetes.io/arch': 'amd64', 'kubernetes.io/hostname': name };
  return {
    metadata: { name, labels: { ...own, ...labels } },
    spec: { taints },
    status: { capacity: room, allocatable: room, conditions: [{ type: 'Ready', status: 'True' }] },
  };
}

/** Instances are of the group's first type and present template, and take its zones in turn. */
async function groupNodes({ settings, size }: GroupRecord, record: ClusterRecord, region: Region): Promise<object[]> {
  if (size.desiredSize === 0) return [];
  const managed = [...record.nodegroups.values()].find(({ scalingConfig }) => scalingConfig === size);
  const mixed = settings.MixedInstancesPolicy?.LaunchTemplate;
  const own = settings.LaunchTemplate ?? mixed?.LaunchTemplateSpecification;
  const { id, version } = managed?.launchTemplate ?? { id: own?.LaunchTemplateId, version: own?.Version };
  const template = id
    ? await ec2(region, 'DescribeLaunchTemplateVersions', { LaunchTemplateId: id, 'LaunchTemplateVersion.1': version })
    : '';
  const userData = Buffer.from(elements(template, 'userData')[0] ?? '', 'base64').toString();
  const type =
    managed?.instanceTypes?.[0] ??
    mixed?.Overrides?.[0].InstanceType ??
    elements(template, 'instanceType')[0] ??
    't3.medium';
  const [boot, hardware] = [bootOf(userData), await hardwareOf(type, region)];
  const isWindows = userData.startsWith('<powershell>') || managed?.amiType?.startsWith('WINDOWS');
  const isCapped = managed !== undefined && managed.amiType !== 'CUSTOM';
  const maxPods = boot.maxPods ?? defaultMaxPods(hardware, { isCapped, hasPrefixes: hasPrefixes(record) });
  const room = allocatable(hardware, boot, maxPods, isWindows ? [] : [...record.addons.keys()]);
  const labels = {
    'kubernetes.io/os': isWindows ? 'windows' : 'linux',
    ...typeLabels(type, hardware),
    ...(managed && managedLabels(managed)),
    ...boot.labels,
  };
  const stated = (managed?.taints ?? []).map(({ key, value, effect }) => ({
    key: key!,
    value,
    effect: EFFECTS[effect!],
  }));
  const taints = new Map([...boot.taints, ...stated].map((taint) => [`${taint.key}:${taint.effect}`, taint]));
  const places = await placesOf(managed?.subnets ?? settings.VPCZoneIdentifier.split(','), region);
  // New names for a new template or release, as the nodes are then replaced.
  const launch = createHash('sha256').update(
    [settings.AutoScalingGroupName, id, version, managed?.releaseVersion].join(),
  );
  const prefix = `${type.replace('.', '-')}-${launch.digest('hex').slice(0, 8)}`;
  return Array.from({ length: size.desiredSize }, (_, index) =>
    node(`${prefix}-${index}`, { ...labels, ...places[index % places.length] }, [...taints.values()], room),
  );
}

function managedLabels({ nodegroupName, capacityType, labels }: eks.Nodegroup): object {
  return { 'eks.amazonaws.com/nodegroup': nodegroupName, 'eks.amazonaws.com/capacityType': capacityType, ...labels };
}

function hasPrefixes({ cluster, addons }: ClusterRecord): boolean {
  const { env } = JSON.parse(addons.get('vpc-cni')?.configurationValues || '{}');
  return cluster.kubernetesNetworkConfig?.ipFamily === 'ipv6' || env?.ENABLE_PREFIX_DELEGATION === 'true';
}

/** Stands in for Karpenter, which does not run: a node of a stated type, with the labels and taints of the stored pool. */
export async function launchForPool(record: ClusterRecord, region: Region, pool: string, type: string): Promise<void> {
  const { metadata, spec } = (await record.kubernetes.get('nodepool', pool)).spec.template;
  const hardware = await hardwareOf(type, region);
  const [place] = await placesOf(record.cluster.resourcesVpcConfig!.subnetIds!, region);
  const own = { 'karpenter.sh/nodepool': pool, 'karpenter.k8s.aws/instance-gpu-manufacturer': hardware.gpuMaker };
  const labels = { ...typeLabels(type, hardware), ...place, ...metadata?.labels, ...own };
  const room = allocatable(hardware, bootOf(''), defaultMaxPods(hardware, {}), [...record.addons.keys()]);
  record.poolNodes.push(node(`${pool}-${record.poolNodes.length}`, labels, spec.taints ?? [], room));
}

function typeLabels(type: string, { architecture }: Hardware): object {
  return { 'node.kubernetes.io/instance-type': type, 'kubernetes.io/arch': architecture };
}

/** Stands in for each built-in pool with a node in every zone. */
async function autoModeNodes({ cluster }: ClusterRecord, region: Region): Promise<object[]> {
  if (!cluster.computeConfig?.enabled) return [];
  const places = await placesOf(cluster.resourcesVpcConfig!.subnetIds!, region);
  return (cluster.computeConfig.nodePools ?? []).flatMap((pool) => {
    const labels = { [COMPUTE_TYPE]: 'auto', 'karpenter.sh/nodepool': pool };
    const taints = pool === 'system' ? [{ key: 'CriticalAddonsOnly', effect: 'NoSchedule' }] : [];
    return places.map((place, index) => node(`auto-${pool}-${index}`, { ...labels, ...place }, taints, AMPLE));
  });
}

/** Stands in for Fargate's own scheduler, which takes a pod that a profile selects and that needs nothing of a host. */
function fargateNode({ metadata, spec }: any, { fargateProfiles }: ClusterRecord): object | undefined {
  const like = (pattern: string, text?: string) =>
    text !== undefined && new RegExp(`^${pattern.replace(/[.*?]/g, (sign) => WILDCARDS[sign])}$`).test(text);
  const selects = ({ namespace, labels = {} }: eks.FargateProfileSelector) =>
    like(namespace!, metadata.namespace) &&
    Object.entries(labels).every(([key, value]) => like(value, metadata.labels?.[key]));
  const needsHost =
    spec.hostNetwork ||
    metadata.ownerReferences?.[0].kind === 'DaemonSet' ||
    spec.volumes?.some(({ hostPath }: any) => hostPath) ||
    spec.containers.some(({ securityContext }: any) => securityContext?.privileged);
  if (needsHost || ![...fargateProfiles.values()].some(({ selectors }) => selectors!.some(selects))) return undefined;
  const taint = { key: COMPUTE_TYPE, value: 'fargate', effect: 'NoSchedule' };
  return node(`fargate-${metadata.uid}`, { [COMPUTE_TYPE]: 'fargate' }, [taint], { ...AMPLE, pods: '1' });
}

const WILDCARDS: Record<string, string> = { '.': '\\.', '*': '.*', '?': '.' };

/** The labels of each zone. A placeholder names its zone: `subnet-0aaa…` is in zone a. */
async function placesOf(subnetIds: string[], region: Region): Promise<object[]> {
  const zoneOf = async (id: string) => {
    const xml = await ec2(region, 'DescribeSubnets', { 'Filter.1.Name': 'subnet-id', 'Filter.1.Value.1': id });
    return elements(xml, 'availabilityZone')[0] ?? region.region + id['subnet-0'.length];
  };
  return [...new Set(await Promise.all(subnetIds.map(zoneOf)))]
    .sort()
    .map((zone) => ({ 'topology.kubernetes.io/region': region.region, 'topology.kubernetes.io/zone': zone }));
}

/** Asks once, as neither a subnet's zone nor a version of a template can change. */
function ec2({ account, region }: Region, action: string, input: Record<string, string>): Promise<string> {
  return account.once(JSON.stringify([region, action, input]), () => account.moto.query('ec2', region, action, input));
}
