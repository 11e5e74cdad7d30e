// The raw `spec` of an EC2NodeClass. Source of the rules: its CRD in aws/karpenter-provider-aws, at each release's tag.
import { arn, awsId } from '../../core/aws-readers';
import { type Checks, show } from '../../core/checks';
import { type DataMap, mapValues, words } from '../../core/data';
import {
  type Reader,
  choice,
  condition,
  flag,
  count,
  listOf,
  literal,
  mapOf,
  refined,
  required,
  scalar,
  text,
} from '../../core/readers';
import { known } from '../../core/tokens';
import { GIBIBYTE, amountOf } from '../../kubernetes/quantities';
import { USER_DATA_LIMIT_BYTES } from '../../nodes/node-spec';
import { type VolumeFigures, checkVolume } from '../../nodes/volumes';
import type { Dialect } from './version';

export const MOST_TERMS = 30;

/** Fields that a prop sets in full, and that others must agree with. */
const PROP_FOR_FIELD = {
  role: 'role',
  instanceProfile: 'instanceProfile',
  tags: 'tags',
  instanceStorePolicy: 'instanceStoreRaid',
};

const KUBELET_FIELDS_WITH_A_PROP = `clusterDNS cpuCFSQuota evictionHard evictionMaxPodGracePeriod evictionSoft
  evictionSoftGracePeriod imageGCHighThresholdPercent imageGCLowThresholdPercent kubeReserved maxPods systemReserved`;

export function strictId(prefix: string): Reader<string> {
  const pattern = new RegExp(`^${prefix}-[0-9a-z]+$`);
  return text({ pattern, expected: `an id such as ${prefix}-0abc`, maxLength: 64, trustTokens: true });
}

export function useProp(prop: string): Reader<never> {
  return (value, path, checks) => checks.refuse(`${path} (${show(value)}) cannot be set here. Use the prop ${prop}.`);
}

/** A map with a rule across its fields. `expected` completes "must ...". */
function where<T>(reader: Reader<T>, holds: (value: T) => boolean, expected: string): Reader<T> {
  return refined(reader, (value, path, checks) => (holds(value) ? value : checks.refuse(`${path} must ${expected}.`)));
}

export const selectorTags = where(
  mapOf(text(), refined(scalar, text()), 20),
  (map) => Object.keys(map).length > 0,
  'not be empty',
);

/** Terms that each have one of `selecting`, and in which a field of `alone` has no company. */
export function terms(term: Reader<DataMap>, selecting: string[], alone: string[]): Reader<DataMap[]> {
  const selects = where(term, (read) => selecting.some((key) => key in read), `have one of ${selecting.join(', ')}`);
  const isUnmixed = (read: DataMap): boolean => Object.keys(read).length === 1 || !alone.some((key) => key in read);
  return listOf(where(selects, isUnmixed, `have nothing beside ${alone.join(' or ')}`), { min: 1, max: MOST_TERMS });
}

const alias = literal(
  text({
    pattern: /^((al2|al2023)@(latest|v\d{8})|bottlerocket@(latest|v\d+\.\d+\.\d+)|windows20(19|22|25)@latest)$/,
    expected: 'an alias such as al2023@v20260724, bottlerocket@v1.50.0 or windows2022@latest',
    maxLength: 30,
  }),
);

function selectors(dialect: Dialect): Record<string, Reader<unknown>> {
  const tags = selectorTags;
  const image = { alias, id: awsId('ami'), name: text(), owner: text(), ssmParameter: dialect.since(4, text()), tags };
  const reservation = {
    id: strictId('cr'),
    instanceMatchCriteria: dialect.since(8, choice(['open', 'targeted'])),
    ownerID: text({ pattern: /^\d{12}$/, expected: "an account's id" }),
    tags,
  };
  return {
    amiSelectorTerms: where(
      terms(dialect.map(image), ['alias', 'id', 'name', 'ssmParameter', 'tags'], ['alias', 'id']),
      (list) => list.length === 1 || !list.some((term) => 'alias' in term),
      'have no other term beside an alias',
    ),
    subnetSelectorTerms: terms(dialect.map({ id: awsId('subnet'), tags }), ['id', 'tags'], ['id']),
    securityGroupSelectorTerms: terms(
      dialect.map({ id: awsId('sg'), name: text(), tags }),
      ['id', 'name', 'tags'],
      ['id', 'name'],
    ),
    capacityReservationSelectorTerms: dialect.since(
      3,
      terms(dialect.map(reservation), ['id', 'instanceMatchCriteria', 'tags'], ['id']),
    ),
    placementGroupSelector: dialect.since(
      11,
      where(
        dialect.map({ id: strictId('pg'), name: text() }),
        (read) => 'id' in read !== 'name' in read,
        'have either id or name',
      ),
    ),
  };
}

/** The most of each unit that the CRD takes. Its pattern for `Ti` skips some numbers. */
const LARGEST_SIZES: Record<string, number> = { Gi: 59_000, G: 64_000, Ti: 58, T: 64 };
export const LARGEST_VOLUME_GIB = LARGEST_SIZES.Gi;

const volumeSize = where(
  text({ pattern: /^[1-9]\d*[GT]i?$/, expected: 'a size such as 20Gi' }),
  (size) => {
    const [, amount = '0', unit = 'G'] = /^(\d+)(\D+)$/.exec(known(size) ?? '') ?? [];
    return Number(amount) <= LARGEST_SIZES[unit] && !/^[1-4][89]Ti$/.test(size);
  },
  `be at most ${LARGEST_VOLUME_GIB}Gi, and is safest written in Gi`,
);

function withinEbsLimits(ebs: DataMap, path: string, checks: Checks): DataMap {
  const bytes = amountOf(ebs.volumeSize);
  const sizeGiB = bytes && Math.ceil(bytes / GIBIBYTE);
  const figures = { type: ebs.volumeType, iops: ebs.iops, throughputMiBps: ebs.throughput, sizeGiB } as VolumeFigures;
  const [size, type, iops, throughput] = words('volumeSize volumeType iops throughput').map((key) => `${path}.${key}`);
  // With no type, the image decides.
  if (figures.type) {
    checkVolume(checks, figures, { size, type, iops, throughput });
  }
  return ebs;
}

function blockDevices(dialect: Dialect): Reader<DataMap[]> {
  const ebs = dialect.map({
    deleteOnTermination: condition,
    encrypted: condition,
    iops: count(100, 256_000),
    kmsKeyID: arn('kms', 'key/'),
    snapshotID: awsId('snap'),
    throughput: count(125, 2000),
    volumeInitializationRate: dialect.since(5, count(100, 300)),
    volumeSize,
    volumeType: choice(['standard', 'io1', 'io2', 'gp2', 'sc1', 'st1', 'gp3']),
  });
  const isComplete = (read: DataMap): boolean =>
    'snapshotID' in read || ('volumeSize' in read && !('volumeInitializationRate' in read));
  const device = dialect.map({
    deviceName: required(text()),
    ebs: required(
      where(
        refined(ebs, withinEbsLimits),
        isComplete,
        'have snapshotID, or volumeSize and no volumeInitializationRate',
      ),
    ),
    rootVolume: flag,
  });
  const hasOneRoot = (list: DataMap[]): boolean => list.filter(({ rootVolume }) => rootVolume).length <= 1;
  return where(listOf(device, { max: 50 }), hasOneRoot, 'have at most one rootVolume');
}

function networkInterfaces(dialect: Dialect): Reader<DataMap[]> {
  const index = required(literal(count(0, 1000)));
  const type = required(choice(['interface', 'efa-only']));
  const list = listOf(dialect.map({ networkCardIndex: index, deviceIndex: index, interfaceType: type }), { max: 150 });
  const isPrimary = (each: DataMap): boolean =>
    each.networkCardIndex === 0 && each.deviceIndex === 0 && each.interfaceType === 'interface';
  const areDistinct = (read: DataMap[]): boolean => {
    const slots = read.flatMap(({ networkCardIndex: card, deviceIndex, interfaceType }) => [
      `${card} ${deviceIndex}`,
      ...(interfaceType === 'efa-only' ? [`${card} efa`] : []),
    ]);
    return new Set(slots).size === slots.length;
  };
  return where(
    where(list, (read) => read.length === 0 || read.some(isPrimary), 'have an "interface" as device 0 of card 0'),
    areDistinct,
    'use each device of a card once, and have one "efa-only" on a card at most',
  );
}

/** Reads the raw spec of a class, as one release's CRD has it. */
export function classSpec(dialect: Dialect): Reader<DataMap> {
  const onOrOff = choice(['enabled', 'disabled']);
  const timeouts = dialect.map({
    tcpEstablishedTimeout: count(60, 432_000),
    udpStreamTimeout: count(60, 180),
    udpTimeout: count(30, 60),
  });
  return dialect.map({
    ...mapValues(PROP_FOR_FIELD, useProp),
    ...selectors(dialect),
    amiFamily: (value, path, checks) => (value === 'Custom' ? value : useProp('os')(value, path, checks)),
    associatePublicIPAddress: condition,
    blockDeviceMappings: blockDevices(dialect),
    connectionTracking: dialect.since(
      13,
      where(timeouts, (read) => Object.keys(read).length > 0, 'have a timeout'),
    ),
    context: text(),
    cpuOptions: dialect.since(13, dialect.map({ nestedVirtualization: onOrOff })),
    detailedMonitoring: condition,
    ipPrefixCount: dialect.since(8, count(0, 1000)),
    kubelet: dialect.map({
      ...Object.fromEntries(words(KUBELET_FIELDS_WITH_A_PROP).map((key) => [key, useProp('kubelet')])),
      podsPerCore: count(0, 10_000),
    }),
    metadataOptions: dialect.map({
      httpEndpoint: refined(onOrOff, (value, path, checks) =>
        value === 'enabled'
          ? value
          : checks.refuse(
              `${path} (${show(value)}) keeps nodes from their user data and credentials, so none would join. Remove it: a metadataHopLimit of 1, the default, keeps pods out.`,
            ),
      ),
      httpProtocolIPv6: onOrOff,
      httpPutResponseHopLimit: useProp('metadataHopLimit'),
      httpTokens: choice(['required', 'optional']),
    }),
    networkInterfaces: dialect.since(11, networkInterfaces(dialect)),
    userData: text({ maxLength: USER_DATA_LIMIT_BYTES, trustTokens: true, clean: (data) => data }),
  });
}

/** The props that each raw field would take the place of. */
const REPLACED_PROPS: Record<string, string> = {
  amiSelectorTerms: 'image imageRevision',
  subnetSelectorTerms: 'subnetIds',
  securityGroupSelectorTerms: 'securityGroupIds sshFrom',
  capacityReservationSelectorTerms: 'capacityReservation',
  placementGroupSelector: 'placementGroup',
  blockDeviceMappings: 'diskSizeGiB disk extraVolumes',
  networkInterfaces: 'efaInterfaces',
  amiFamily: 'kubelet instanceStoreRaid',
  userData: 'sshKeyName proxy registryMirrors',
};

export function refuseReplacedProps(checks: Checks, path: string, raw: DataMap, props: object): void {
  for (const [field, names] of Object.entries(REPLACED_PROPS)) {
    for (const name of words(names).filter((each) => field in raw && each in props)) {
      checks.refuse(`${name} would have no effect beside ${path}.${field}. Keep one.`);
    }
  }
}
