// Where the props of a machine show: in a group's launch template, or in a node class.
import { type Cause, type Sides, type Signs, changedProps, likeliest } from './causes';
import type { Change } from './plan';
import { at, ifKnown, isObject, itemsOf, textOf } from './values';

/** One side of a change to a launch template or a class. */
export interface Machine {
  /** The template's arguments, or the class's `spec`. */
  readonly settings: unknown;
  /** For each image that is held, the parameter that named it and the `imageRevision`. */
  readonly held: unknown[];
  /** Only `sshFrom` gives a construct a security group of its own. */
  readonly hasSecurityGroup: boolean;
}

/** `related` has all resources of the construct. */
export function machinesOf(settings: Sides, related: Change[]): Sides<Machine> {
  const side = (name: keyof Sides): Machine => ({
    settings: settings[name],
    held: related
      .map((change) => change.type === 'terraform_data' && at(change[name], 'triggers_replace'))
      .filter((question) => textOf(at(question, '0')).startsWith('/aws/service/')),
    hasSecurityGroup: related.some((change) => change.type === 'aws_security_group' && change[name]),
  });
  return { before: side('before'), after: side('after') };
}

function matches(pattern: RegExp): (text: unknown) => unknown {
  return (text) => ifKnown(text, () => [...new Set(textOf(text).match(pattern))].sort());
}

/** Of an AMI type, or of the parameters that name images. */
export const IMAGE_NAME: Signs = {
  os: matches(/bottlerocket|windows[a-z_-]*\d+|core|full|fips|al2(023)?|amazon-linux-2(023)?/gi),
  architecture: matches(/arm_?64|x86_64/gi),
  accelerator: matches(/nvidia|neuron|gpu/gi),
};

const USER_DATA: Signs = {
  labels: matches(/--node-labels=\S*|node-labels\][^[]*/g),
  'taints startupTaints': matches(/--register-with-taints=\S*|node-taints\]\n(.+\n)*/g),
  instanceStoreRaid: matches(/strategy"?: "?RAID0|--local-disks/g),
  proxy: matches(/\b(https|no)[_-]proxy"?( =|:) .*/g),
  registryMirrors: matches(/\[host\.".*|container-registry\.mirrors\]\]\n.*\n.*/g),
  warmPool: matches(/autoscaling\/target-lifecycle-state/g),
};

/** The volume that `diskSizeGiB` sizes, and those after it. Bottlerocket's comes after one for the system. */
function volumesOf(mappings: unknown): unknown {
  return ifKnown(mappings, () => {
    const volumes = itemsOf(mappings);
    const isData = (each: unknown): unknown => at(each, 'rootVolume') ?? at(each, 'ebs.0.volume_size');
    return volumes.slice(Math.max(0, volumes.findIndex(isData)));
  });
}

function without(map: unknown, pattern: RegExp): unknown {
  return isObject(map) ? Object.fromEntries(Object.entries(map).filter(([key]) => !pattern.test(key))) : map;
}

function diskSigns(mappings: string, ebs: string, size: string): Signs {
  const volumes = (settings: unknown): unknown => volumesOf(at(settings, mappings));
  return {
    diskSizeGiB: (settings) => at(volumes(settings), `0.${ebs}.${size}`),
    disk: (settings) => without(at(volumes(settings), `0.${ebs}`), new RegExp(size)),
    extraVolumes: (settings) => ifKnown(volumes(settings), (all) => itemsOf(all).slice(1)),
  };
}

const instanceTags = (template: unknown): unknown => at(template, 'tag_specifications.0.tags');

const TEMPLATE_DISKS = diskSigns('block_device_mappings', 'ebs.0', 'volume_size');

const TEMPLATE: Signs = {
  imageRevision: (template) => at(instanceTags(template), 'cdktf-eks/image-revision'),
  drain: (template) => without(instanceTags(template), /^(?!cdktf-eks\/drained-by\/)/),
  tags: (template) => without(instanceTags(template), /^cdktf-eks\//),
  efaInterfaces: 'network_interfaces.length',
  sshKeyName: 'key_name',
  metadataHopLimit: 'metadata_options.0.http_put_response_hop_limit',
  allowImdsV1: 'metadata_options.0.http_tokens',
  placementGroup: 'placement',
  capacityReservation: 'capacity_reservation_specification',
  detailedMonitoring: 'monitoring',
  cpuCredits: 'credit_specification',
  cpuOptions: 'cpu_options',
  enclaves: 'enclave_options',
  'role instanceProfileArn': 'iam_instance_profile',
};

const CLASS: Signs = {
  ...diskSigns('blockDeviceMappings', 'ebs', 'volumeSize'),
  os: 'amiFamily',
  subnetIds: 'subnetSelectorTerms',
  capacityReservation: 'capacityReservationSelectorTerms',
  placementGroup: 'placementGroupSelector',
  efaInterfaces: 'networkInterfaces',
  instanceStoreRaid: 'instanceStorePolicy',
  kubelet: 'kubelet',
  metadataHopLimit: 'metadataOptions.httpPutResponseHopLimit',
  tags: 'tags',
};

const AUTO_MODE_CLASS: Signs = {
  diskSizeGiB: 'ephemeralStorage.size',
  disk: (spec) => without(at(spec, 'ephemeralStorage'), /^size$/),
  podSubnetIds: 'podSubnetSelectorTerms',
  podSecurityGroupIds: 'podSecurityGroupSelectorTerms',
  proxy: (spec) => without(at(spec, 'advancedNetworking'), /^(?!.*Proxy)/),
  snatPolicy: 'snatPolicy',
  networkPolicy: 'networkPolicy',
  networkPolicyEventLogs: 'networkPolicyEventLogs',
};

function part<Side>({ before, after }: Sides<Side>, read: (side: Side) => unknown): Sides {
  return { before: read(before), after: read(after) };
}

/** An image that is held changes only with the question that it answered. */
function imageCauses(construct: string, machines: Sides<Machine>, path: string): Cause[] {
  if (machines.before.held.length === 0 || machines.after.held.length === 0) {
    const stated = ({ settings, held }: Machine): unknown => (held.length > 0 ? undefined : at(settings, path));
    return changedProps(construct, { image: stated }, machines);
  }
  const parameters = part(machines, ({ held }) => held.map((question) => at(question, '0')).join(' '));
  return [
    ...changedProps(construct, { ...IMAGE_NAME, 'cluster.version': matches(/\b1\.\d+/g) }, parameters),
    ...changedProps(construct, { imageRevision: 'held.0.1' }, machines),
  ];
}

/** Most of user data could come from several props, and then all of them are named. A new image explains it too. */
function userDataCauses(construct: string, texts: Sides, others: string, ofImage: Cause[]): Cause[] {
  const whole = changedProps(construct, { [others]: (text) => text }, texts);
  const isExplained = hasAny(ofImage, 'os', 'image');
  const unexplained = isExplained ? [] : whole.map((cause) => ({ ...cause, text: `its user data (${cause.text})` }));
  return whole[0]?.isSure ? likeliest(changedProps(construct, USER_DATA, texts), unexplained) : unexplained;
}

function securityGroupCauses(construct: string, machines: Sides<Machine>, ...paths: string[]): Cause[] {
  const securityGroupIds = ({ settings }: Machine): unknown => paths.flatMap((path) => at(settings, path) ?? []);
  return likeliest(
    changedProps(construct, { sshFrom: 'hasSecurityGroup' }, machines),
    changedProps(construct, { securityGroupIds }, machines),
  );
}

function hasAny(causes: Cause[], ...wanted: string[]): boolean {
  return causes.some(({ props }) => props.some((prop) => wanted.includes(prop)));
}

export function templateCauses(construct: string, machines: Sides<Machine>): Cause[] {
  const templates = part(machines, ({ settings }) => settings);
  const decoded = (encoded: unknown): string => Buffer.from(textOf(encoded), 'base64').toString();
  const userData = part(templates, (template) => ifKnown(at(template, 'user_data'), decoded));
  const ofImage = imageCauses(construct, machines, 'image_id');
  return [
    ...ofImage,
    // Each system has its own volumes.
    ...(hasAny(ofImage, 'os') ? [] : changedProps(construct, TEMPLATE_DISKS, templates)),
    ...changedProps(construct, TEMPLATE, templates),
    ...securityGroupCauses(construct, machines, 'vpc_security_group_ids', 'network_interfaces.0.security_groups'),
    ...userDataCauses(construct, userData, 'os kubelet', ofImage),
  ];
}

export function classCauses(construct: string, machines: Sides<Machine>): Cause[] {
  const specs = part(machines, ({ settings }) => settings);
  const userData = part(specs, (spec) => at(spec, 'userData'));
  const ofImage = imageCauses(construct, machines, 'amiSelectorTerms');
  return [
    ...ofImage,
    ...changedProps(construct, { ...CLASS, ...(at(specs.before, 'ephemeralStorage') ? AUTO_MODE_CLASS : {}) }, specs),
    ...securityGroupCauses(construct, machines, 'securityGroupSelectorTerms'),
    ...likeliest(
      changedProps(construct, { 'role instanceProfile': 'instanceProfile' }, specs),
      changedProps(construct, { role: 'role' }, specs),
    ),
    ...userDataCauses(construct, userData, 'os sshKeyName', ofImage),
  ];
}
