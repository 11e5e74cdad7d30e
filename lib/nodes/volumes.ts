import { arn } from '../core/aws-readers';
import { type Checks, show } from '../core/checks';
import { hcl } from '../core/expression';
import { and, atMost } from '../core/logic';
import { type Fields, choice, integer, listOf, literal, required, struct, text } from '../core/readers';
import { isToken } from '../core/tokens';
import type { OsFamily } from '../os/family';

/** Settings of an EBS volume. Every volume is encrypted, and deleted with its node. */
export interface VolumeOptions {
  /**
   * The volume's type.
   * @default 'gp3'
   */
  readonly type?: 'gp3' | 'gp2' | 'io1' | 'io2';

  /**
   * Operations a second. `io1` and `io2` need it, and `gp2` does not take it.
   * @default - 3000 for gp3
   */
  readonly iops?: number;

  /**
   * Throughput, for `gp3` only.
   * @default 125
   */
  readonly throughputMiBps?: number;

  /**
   * Your KMS key. Node groups get a grant on it, and Karpenter's role may use it.
   * @default - the account's default key for EBS; for an extra volume, the key of `disk`
   */
  readonly kmsKeyArn?: string;
}

/** A further volume. It is attached, but not formatted or mounted. */
export interface ExtraVolume extends VolumeOptions {
  /** The device's name, such as `/dev/xvdf`. */
  readonly deviceName: string;

  /** The volume's size. */
  readonly sizeGiB: number;
}

/** A volume with its defaults filled in. */
export interface Volume extends ExtraVolume {
  readonly type: NonNullable<VolumeOptions['type']>;
  /** `system` is a root volume that holds only the operating system, and `data` holds images and pods' data. */
  readonly purpose: 'system' | 'data' | 'extra';
  readonly isRoot: boolean;
}

/** Source: the Amazon EBS user guide, "Volume types". Up to `least` IOPS are allowed at any size. */
const IOPS_LIMITS = {
  gp3: { least: 3000, most: 80_000, perGiB: 500 },
  io1: { least: 100, most: 64_000, perGiB: 50 },
  io2: { least: 100, most: 256_000, perGiB: 1000 },
};

/** In GiB. Source: EC2's API reference, LaunchTemplateEbsBlockDeviceRequest. Karpenter's raw fields take the last three. */
const SIZE_LIMITS = {
  gp3: [1, 65_536],
  gp2: [1, 16_384],
  io1: [4, 16_384],
  io2: [4, 65_536],
  st1: [125, 16_384],
  sc1: [125, 16_384],
  standard: [1, 1024],
};

export const volumeSize = integer(1, 65_536);

const VOLUME_FIELDS: Fields<VolumeOptions> = {
  type: choice(['gp3', 'gp2', 'io1', 'io2']),
  iops: integer(100, 256_000),
  throughputMiBps: integer(125, 2000),
  kmsKeyArn: arn('kms', 'key/'),
};

export const volumeOptions = struct(VOLUME_FIELDS);

export const extraVolumes = listOf(
  struct<ExtraVolume>({
    ...VOLUME_FIELDS,
    deviceName: required(
      literal(text({ pattern: /^(\/dev\/)?(xvd|sd)[a-z]{1,2}\d{0,2}$/, expected: 'a device such as /dev/xvdf' })),
    ),
    sizeGiB: required(volumeSize),
  }),
  { max: 24 },
);

export interface VolumeProps {
  readonly diskSizeGiB?: number;
  readonly disk?: VolumeOptions;
  readonly extraVolumes?: ExtraVolume[];
}

export function resolveVolumes(checks: Checks, os: OsFamily, props: VolumeProps, hasOwnImage: boolean): Volume[] {
  const { deviceName, defaultSizeGiB, leastSizeGiB } = os.dataVolume;
  const { diskSizeGiB: sizeGiB = defaultSizeGiB, disk = {} } = props;
  const defaults = { type: 'gp3', kmsKeyArn: disk.kmsKeyArn } as const;
  checks.require(
    hasOwnImage || atMost(leastSizeGiB, sizeGiB),
    () =>
      `diskSizeGiB (${sizeGiB}) is below the ${leastSizeGiB} that ${os.name} needs, so no node would launch. Raise it.`,
  );
  const volumes: Volume[] = os.systemVolume
    ? [{ ...defaults, ...os.systemVolume, purpose: 'system', isRoot: true }]
    : [];
  const add = (path: string, volume: Volume): void => {
    const slotOf = ({ deviceName: name }: Volume): string => name.replace(/^(\/dev\/)?(xvd|sd)|\d+$/g, '');
    if (volumes.some((other) => slotOf(other) === slotOf(volume))) {
      checks.refuse(
        `${path}.deviceName (${show(volume.deviceName)}) is taken by another volume of these nodes. Choose a later letter.`,
      );
    }
    const size = volume.purpose === 'data' ? 'diskSizeGiB' : `${path}.sizeGiB`;
    checkVolume(checks, volume, {
      size,
      type: `${path}.type`,
      iops: `${path}.iops`,
      throughput: `${path}.throughputMiBps`,
    });
    volumes.push(volume);
  };
  add('disk', { ...defaults, ...disk, deviceName, sizeGiB, purpose: 'data', isRoot: !os.systemVolume });
  props.extraVolumes?.forEach((volume, index) =>
    add(`extraVolumes[${index}]`, { ...defaults, ...volume, purpose: 'extra', isRoot: false }),
  );
  return volumes;
}

export interface VolumeFigures extends Pick<VolumeOptions, 'iops' | 'throughputMiBps'> {
  readonly type: keyof typeof SIZE_LIMITS;
  /** Absent where a snapshot decides it. */
  readonly sizeGiB?: number;
}

/** Refuses what EBS does not make of the volume's type. `props` names the figures for messages. */
export function checkVolume(
  checks: Checks,
  { type, iops, throughputMiBps, sizeGiB }: VolumeFigures,
  props: Record<'size' | 'type' | 'iops' | 'throughput', string>,
): void {
  const times = (value: number, factor: number): number =>
    isToken(value) ? hcl`(${value} * ${factor})`.number : value * factor;
  const [smallest, largest] = SIZE_LIMITS[type];
  // The reader has held the size to gp3's limits.
  checks.require(
    sizeGiB === undefined || type === 'gp3' || and(atMost(smallest, sizeGiB), atMost(sizeGiB, largest)),
    () => `${props.size} (${sizeGiB}) must be from ${smallest} to ${largest} GiB for ${type}. Change it, or use gp3.`,
  );
  if (iops === undefined) {
    checks.require(!type.startsWith('io'), () => `${props.type} (${show(type)}) needs iops. State them.`);
  } else if (type === 'gp3' || type === 'io1' || type === 'io2') {
    const { least, most, perGiB } = IOPS_LIMITS[type];
    const suitsSize = iops === least || sizeGiB === undefined || atMost(iops, times(sizeGiB, perGiB));
    checks.require(
      and(atMost(least, iops), atMost(iops, most), suitsSize),
      () =>
        `${props.iops} (${iops}) must be from ${least} to ${most} for ${type}, and at most ${perGiB} for each of its ${sizeGiB ?? "snapshot's"} GiB.`,
    );
  } else {
    checks.refuse(`${props.iops} (${iops}) cannot be set for ${type}. Use gp3.`);
  }
  if (throughputMiBps !== undefined) {
    checks.require(
      type === 'gp3' && atMost(times(throughputMiBps, 4), iops ?? IOPS_LIMITS.gp3.least),
      () =>
        `${props.throughput} (${throughputMiBps}) needs the type gp3, with 4 iops for each MiB/s. Change type or iops.`,
    );
  }
}
