// The room on a node. Sources: awslabs/amazon-eks-ami, nodeadm/internal/kubelet; EKS's guide, on maxPods.
import type { Region } from './model';
import type { NodeBoot } from './node-boot';
import { elements } from './protocol';

/** As DescribeInstanceTypes gives it, and not as the library's own table does. */
export interface Hardware {
  readonly architecture: 'amd64' | 'arm64';
  readonly cores: number;
  readonly memoryMiB: number;
  readonly gpuMaker?: string;
  readonly interfaces: number;
  readonly addressesPerInterface: number;
}

/** The share of a type's memory that the kubelet sees. Source: Karpenter's default of vmMemoryOverheadPercent. */
const VISIBLE_MEMORY = 0.925;

/** The millicores that are reserved of each core. Any further one gives 2.5. */
const RESERVED_OF_CORE = [60, 10, 5, 5];

/** The millicores that the pod of an add-on's DaemonSet asks for. Sources: the VPC CNI's and EKS's manifests. */
const ADDON_DAEMONS: Record<string, number> = { 'vpc-cni': 50, 'kube-proxy': 100, 'eks-pod-identity-agent': 0 };

const UNITS: Record<string, number> = { m: 1e-3, k: 1e3, M: 1e6, G: 1e9, Ki: 2 ** 10, Mi: 2 ** 20, Gi: 2 ** 30 };

export async function hardwareOf(type: string, { account, region }: Region): Promise<Hardware> {
  const xml = await account.once(`type ${type}`, () =>
    account.moto.query('ec2', region, 'DescribeInstanceTypes', { 'InstanceType.1': type }),
  );
  const figure = (name: string, within = xml) => Number(elements(within, name)[0]);
  return {
    architecture: elements(xml, 'supportedArchitectures')[0].includes('arm64') ? 'arm64' : 'amd64',
    cores: figure('defaultVCpus'),
    memoryMiB: figure('sizeInMiB', elements(xml, 'memoryInfo')[0]),
    gpuMaker: elements(elements(xml, 'gpuInfo').join(), 'manufacturer')[0]?.toLowerCase(),
    interfaces: figure('maximumNetworkInterfaces'),
    addressesPerInterface: figure('ipv4AddressesPerInterface'),
  };
}

/** One pod for each address, and two on the host's network. EKS caps that for the groups whose image it chooses. */
export function defaultMaxPods(hardware: Hardware, { isCapped = false, hasPrefixes = false }): number {
  const addresses = hardware.interfaces * (hardware.addressesPerInterface - 1);
  if (!isCapped) return addresses + 2;
  return Math.min(addresses * (hasPrefixes ? 16 : 1) + 2, hardware.cores > 30 ? 250 : 110);
}

/** What is left to pods, less what the DaemonSets of these add-ons take. */
export function allocatable({ cores, memoryMiB }: Hardware, boot: NodeBoot, maxPods: number, addons: string[]): object {
  const daemons = addons.filter((name) => name in ADDON_DAEMONS).map((name) => ADDON_DAEMONS[name]);
  const reservedCpu = sum(Array.from({ length: cores }, (_, core) => RESERVED_OF_CORE[core] ?? 2.5));
  const cpu = [boot.kubeReserved.cpu ?? `${reservedCpu}m`, boot.systemReserved.cpu, `${sum(daemons)}m`];
  const memory = [
    boot.kubeReserved.memory ?? `${11 * maxPods + 255}Mi`,
    boot.systemReserved.memory,
    boot.evictionHard['memory.available'] ?? '100Mi',
  ];
  const left = (total: number, taken: unknown[]) => Math.max(0, total - sum(taken.map((each) => amount(each, total))));
  return {
    pods: `${Math.max(0, maxPods - daemons.length)}`,
    cpu: `${Math.round(left(cores, cpu) * 1000)}m`,
    memory: `${Math.floor(left(memoryMiB * VISIBLE_MEMORY * UNITS.Mi, memory))}`,
  };
}

const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);

function amount(quantity: unknown = 0, total: number): number {
  const [, digits, unit] = /^([\d.]+)(.*)$/.exec(String(quantity))!;
  return Number(digits) * (unit === '%' ? total / 100 : unit ? UNITS[unit] : 1);
}
