// EKS takes only a list of types, and a node must be of a type that its image and our checks know. So for both kinds of
// group the table gives the types that fit, and the first plan keeps those that the region offers.
import type { DataAwsEc2InstanceTypeOfferings } from '@cdktf/provider-aws/lib/data-aws-ec2-instance-type-offerings';
import type { Construct } from 'constructs';
import type { ClusterContext } from '../context/context';
import { type Checks, show } from '../core/checks';
import { sortedBy } from '../core/data';
import { hcl, source } from '../core/expression';
import { held } from '../core/held';
import { type Reader, choice, integer, listOf, literal, refined, required, struct, text } from '../core/readers';
import type { Hardware } from '../os/family';
import { type InstanceFacts, knownFamilies, typesOfFamily } from './instance-facts';
import { type TypeNeed, isMetBy, shortfall } from './type-needs';

/** What a group's instance types must have. The group's `architecture` and `accelerator` apply too. */
export interface InstanceRequirements {
  /** The fewest vCPUs. */
  readonly minCpus: number;

  /** The least memory. */
  readonly minMemoryGiB: number;

  /**
   * The most vCPUs.
   * @default - no limit; the smallest types that fit are taken
   */
  readonly maxCpus?: number;

  /**
   * The most memory.
   * @default - no limit
   */
  readonly maxMemoryGiB?: number;

  /**
   * The fewest GPUs or Neuron devices, for a group with an `accelerator`.
   * @default 1
   */
  readonly minAccelerators?: number;

  /**
   * The families to choose from, such as `m7i`. A `*` stands for any text.
   * @default - c*, m* and r*; with an `accelerator`, all that have it
   */
  readonly families?: string[];

  /**
   * Families to leave out, in the same form.
   * @default - none
   */
  readonly excludedFamilies?: string[];

  /**
   * The oldest generation, which is the number in a family's name.
   * @default - any that runs on Nitro
   */
  readonly minGeneration?: number;

  /**
   * The maker of the processor, for x86_64 types without an accelerator.
   * @default - either
   */
  readonly cpuManufacturer?: 'intel' | 'amd';
}

/** What requirements come to at synth. */
export interface TypeChoice {
  /** Changes when the types are to be chosen afresh. It is in users' state, so the order of its fields must stay. */
  readonly question: string;
  /** The types that fit, in order of preference. */
  readonly types: InstanceFacts[];
  /** Those that meet the requirements, but not the group's other options. */
  readonly unfit: string[];
}

const USUAL_FAMILIES = ['c*', 'm*', 'r*'];

export const DISK_NEED: TypeNeed = {
  least: 1,
  figureOf: ({ hasDisks }) => Number(hasDisks),
  ask: 'instanceStoreRaid needs disks',
  lack: () => 'has none',
  remedy: 'Admit a family with a "d", such as m6id.',
};

const memory: Reader<number> = literal((value, path, checks) =>
  typeof value === 'number' && value >= 0 && value <= 65_536
    ? value
    : checks.refuse(`${path} (${show(value)}) must be a number of GiB from 0 to 65536.`),
);

const familyPattern = literal(
  text({
    pattern: /^\*?[a-z0-9-]*(\*[a-z0-9-]*){0,2}$/,
    expected: 'a family without a size, such as m7i or m*',
    maxLength: 32,
    clean: (name) => name.trim().toLowerCase().replace(/\.\*$/, ''),
  }),
);

function family(ifUnknown: 'refuse' | 'warn', remedy: string): Reader<string> {
  return refined(familyPattern, (pattern, path, checks) => {
    if (knownFamilies().some(isAmong([pattern]))) {
      return pattern;
    }
    checks[ifUnknown](`${path} (${show(pattern)}) matches no family in the table of cdktf-eks. ${remedy}`);
    return ifUnknown === 'warn' ? pattern : undefined;
  });
}

export const instanceRequirements = struct<InstanceRequirements>({
  minCpus: required(literal(integer(1, 4096))),
  minMemoryGiB: required(memory),
  maxCpus: literal(integer(1, 4096)),
  maxMemoryGiB: memory,
  minAccelerators: literal(integer(1, 64)),
  families: listOf(family('refuse', "Correct it, or list a newer family's types in instanceTypes."), {
    min: 1,
    max: 200,
  }),
  excludedFamilies: listOf(family('warn', 'Correct it, unless it is a newer one, which is never chosen.'), {
    max: 200,
  }),
  minGeneration: literal(integer(1, 99)),
  cpuManufacturer: choice(['intel', 'amd']),
});

function isAmong(patterns: string[]): (family: string) => boolean {
  const pattern = new RegExp(`^(${patterns.join('|').replaceAll('*', '.*')})$`);
  return (name) => pattern.test(name);
}

/** EC2 names a family by its series, its generation and letters for its options, of which `a` first is AMD. */
function partsOf(name: string): { generation: number; options: string } {
  const [, generation = '0', options = ''] = /^[a-z]+(\d+)([^.]*)/.exec(name) ?? [];
  return { generation: Number(generation), options };
}

/** The smallest first, since cluster-autoscaler pictures a group by its first type. Then the plainest and newest. */
function rank({ name, acceleratorCount, vcpu, memoryMiB }: InstanceFacts): string {
  const { generation, options } = partsOf(name);
  const figures = [acceleratorCount, vcpu, memoryMiB, options.replace(/^[agi]/, '').length, 99 - generation];
  return `${figures.map((figure) => `${Math.round(figure)}`.padStart(9, '0')).join('')}${name}`;
}

/** The table's types that meet the requirements. Throws if there is none. */
export function typesMeeting(checks: Checks, wanted: InstanceRequirements, hardware: Hardware): InstanceFacts[] {
  const { maxCpus = Infinity, maxMemoryGiB = Infinity, minGeneration = 0, cpuManufacturer, minAccelerators } = wanted;
  const isPlain = hardware.accelerator === 'none';
  checks.require(
    !isPlain || minAccelerators === undefined,
    () =>
      `instanceRequirements.minAccelerators (${minAccelerators}) needs the group's accelerator. State it as 'nvidia' or 'neuron'.`,
  );
  checks.require(
    !cpuManufacturer || (isPlain && hardware.architecture === 'x86_64'),
    () =>
      `instanceRequirements.cpuManufacturer (${show(cpuManufacturer)}) is for x86_64 types without an accelerator. Remove it, and narrow the types by families.`,
  );
  const meets = (type: InstanceFacts): boolean => {
    const { generation, options } = partsOf(type.name);
    return (
      type.isNitro &&
      !type.name.includes('.metal') &&
      type.architecture === hardware.architecture &&
      type.accelerator === hardware.accelerator &&
      (isPlain ? type.acceleratorCount === 0 : type.acceleratorCount >= (minAccelerators ?? 1)) &&
      type.vcpu >= wanted.minCpus &&
      type.vcpu <= maxCpus &&
      type.memoryMiB >= wanted.minMemoryGiB * 1024 &&
      type.memoryMiB <= maxMemoryGiB * 1024 &&
      generation >= minGeneration &&
      (!cpuManufacturer || options.startsWith('a') === (cpuManufacturer === 'amd'))
    );
  };
  const { families = isPlain ? USUAL_FAMILIES : ['*'], excludedFamilies = [] } = wanted;
  const [isChosen, isExcluded] = [families, excludedFamilies].map(isAmong);
  const among = (names: string[]): InstanceFacts[] => sortedBy(names.flatMap(typesOfFamily).filter(meets), rank);
  const types = among(knownFamilies().filter((name) => isChosen(name) && !isExcluded(name)));
  if (types.length === 0) {
    const [other] = among(knownFamilies().filter((name) => !isExcluded(name)));
    const remedy = other ? `${other.name} would do: add its family to families.` : 'Widen the limits.';
    checks.refuse(
      `instanceRequirements (${JSON.stringify(wanted)}) is met by no ${hardware.architecture} type with accelerator ${hardware.accelerator} in the families ${families.join(', ')}. ${remedy}`,
    );
    throw checks.error();
  }
  return types;
}

/** Passes over the types that cannot serve the group's other options. Throws if none can. */
export function chooseTypes(checks: Checks, met: InstanceFacts[], needs: TypeNeed[], asked: unknown[]): TypeChoice {
  let types = met;
  const unfit: string[] = [];
  for (const need of needs) {
    const short = new Set(types.filter((type) => isMetBy(need, type) === false));
    if (short.size < types.length) {
      types = types.filter((type) => !short.has(type));
      unfit.push(...(need.isDoubtful ? [] : [...short].map(({ name }) => name)));
    } else if (!need.isDoubtful) {
      checks.refuse(`instanceRequirements leaves no type. ${shortfall(need, types)}`);
      throw checks.error();
    }
  }
  return { question: JSON.stringify(asked), types, unfit };
}

/** The first types that the region offers, held so that neither a new offering nor a newer table replaces nodes. */
export function holdTypes(scope: Construct, context: ClusterContext, choice: TypeChoice, most: number): string[] {
  const offered = context.shared('RegionOfferings', (id) =>
    context.aws
      .resource<typeof DataAwsEc2InstanceTypeOfferings>(context.scope, id, 'data.aws_ec2_instance_type_offerings', {})
      .attribute('instance_types'),
  );
  const names = choice.types.map(({ name }) => name);
  const available = hcl`[for type in ${names} : type if contains(${offered}, type)]`;
  const answer = hcl`join(",", try(chunklist(${available}, ${most})[0], []))`.text;
  const record = held(scope, 'InstanceTypes', [choice.question], answer);
  record.ensure(
    source('self.input != ""'),
    `instanceRequirements is met only by types that this region does not offer, such as ${names[0]}. Widen it.`,
  );
  if (choice.unfit.length > 0) {
    const unfit = hcl`setintersection(split(",", self.input), ${choice.unfit})`;
    record.ensure(
      hcl`(length(${unfit}) == 0)`,
      `instanceRequirements chose ${hcl`join(", ", ${unfit})`}, which cannot serve the group's present options. Change any requirement, such as excludedFamilies, to have the types chosen afresh.`,
    );
  }
  return hcl`split(",", ${record.text('input')})`.list;
}
