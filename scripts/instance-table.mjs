// For maintainers: writes lib/nodes/instance-table.ts from files that hold the output of `aws ec2 describe-instance-types`.
// No region has every type, so give it one file for each of several.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';

const TABLE = join(import.meta.dirname, '../lib/nodes/instance-table.ts');

const HEAD = `// Written by scripts/instance-table.mjs from EC2's DescribeInstanceTypes. instance-facts.ts reads it.

/**
 * For each family, the traits of all its sizes, and then each size:
 * its name, vCPUs, GiB of memory, interfaces, addresses on each interface, and further traits.
 */`;

function acceleratorOf({ NeuronInfo, GpuInfo, InferenceAcceleratorInfo }) {
  const [device] = NeuronInfo?.NeuronDevices ?? GpuInfo?.Gpus ?? InferenceAcceleratorInfo?.Accelerators ?? [];
  return device && `${NeuronInfo ? 'neuron' : device.Manufacturer.toLowerCase()}=${device.Count}`;
}

function traitsOf(type) {
  const efa = type.NetworkInfo.EfaInfo?.MaximumEfaInterfaces;
  return [
    type.ProcessorInfo.SupportedArchitectures.includes('arm64') && 'arm',
    type.Hypervisor === 'xen' && 'xen',
    type.InstanceStorageSupported && 'disks',
    !type.SupportedUsageClasses.includes('spot') && 'nospot',
    acceleratorOf(type),
    efa && `efa=${efa}`,
  ].filter(Boolean);
}

function figuresOf({ InstanceType, VCpuInfo, MemoryInfo, NetworkInfo }) {
  const card = NetworkInfo.NetworkCards.find((each) => each.NetworkCardIndex === NetworkInfo.DefaultNetworkCardIndex);
  return [
    InstanceType.split('.')[1].replace(/(?<=\d)xlarge$/, 'x'),
    VCpuInfo.DefaultVCpus,
    MemoryInfo.SizeInMiB / 1024,
    card.MaximumNetworkInterfaces,
    NetworkInfo.Ipv4AddressesPerInterface,
  ];
}

function rowOf(types) {
  const common = traitsOf(types[0]).filter((trait) => types.every((type) => traitsOf(type).includes(trait)));
  const sizes = types
    .toSorted(
      (a, b) => a.VCpuInfo.DefaultVCpus - b.VCpuInfo.DefaultVCpus || a.MemoryInfo.SizeInMiB - b.MemoryInfo.SizeInMiB,
    )
    .map((type) => [...figuresOf(type), ...traitsOf(type).filter((trait) => !common.includes(trait))]);
  return [common, ...sizes].map((words) => words.join(' ')).join('|');
}

const files = process.argv.slice(2);
if (files.length === 0) {
  console.error('Usage: node scripts/instance-table.mjs FILE...');
  process.exit(2);
}
const described = files.flatMap((file) => JSON.parse(readFileSync(file, 'utf8')).InstanceTypes);
const types = [...new Map(described.map((type) => [type.InstanceType, type])).values()]
  .filter(({ InstanceType }) => !InstanceType.startsWith('mac'))
  .toSorted((a, b) => (a.InstanceType < b.InstanceType ? -1 : 1));
const families = Map.groupBy(types, ({ InstanceType }) => InstanceType.split('.')[0]);
const rows = Object.fromEntries([...families].map(([family, members]) => [family, rowOf(members)]));
const source = `${HEAD}\nexport const FAMILIES: Record<string, string> = ${JSON.stringify(rows, undefined, 2)};\n`;
writeFileSync(TABLE, await format(source, { ...(await resolveConfig(TABLE)), filepath: TABLE }));
