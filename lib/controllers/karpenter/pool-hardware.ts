// Keeps a pool's instance types and its class's images in step: each is derived from, or checked against, the other.
import { type Checks, show } from '../../core/checks';
import type { Condition } from '../../core/expression';
import { not, onlyIf, or } from '../../core/logic';
import { holdsToken, isToken } from '../../core/tokens';
import {
  type StatedHardware,
  areAllNitro,
  checkInstanceType,
  commonHardware,
  hardwareOfType,
} from '../../nodes/instance-types';
import type { Hardware } from '../../os/family';
import type { InstalledClass } from './class-install';
import type { Architecture, ClassHardware, PoolClass } from './pool-class';
import {
  ARCHITECTURE,
  AWS,
  CAPACITY_TYPE,
  INSTANCE_TYPE,
  type Requirement,
  SYSTEM,
  admitted,
  anyOf,
} from './requirements';

type Accelerator = Hardware['accelerator'];

const FAMILY = `${AWS}instance-family`;
const CATEGORY = `${AWS}instance-category`;
const GENERATION = `${AWS}instance-generation`;
const LABEL_OF: Record<Architecture, string> = { x86_64: 'amd64', arm64: 'arm64' };
const ARCHITECTURES = Object.keys(LABEL_OF) as Architecture[];

/** What keeps a pool to the instance types that an image has drivers for. */
const GUARDS: Record<Accelerator, Requirement[]> = {
  none: [
    { key: `${AWS}instance-gpu-count`, operator: 'DoesNotExist' },
    { key: `${AWS}instance-accelerator-count`, operator: 'DoesNotExist' },
  ],
  nvidia: [{ key: `${AWS}instance-gpu-manufacturer`, operator: 'In', values: ['nvidia'] }],
  neuron: [{ key: `${AWS}instance-accelerator-manufacturer`, operator: 'In', values: ['aws'] }],
};

function distinct<T>(items: T[]): T[] {
  return [...new Set(items)];
}

/** The hardware of the instance types or families that a pool names. */
function namedHardware(stated: Requirement[]): Hardware[] | undefined {
  const types = admitted(stated, INSTANCE_TYPE) ?? admitted(stated, FAMILY)?.map((family) => `${family}.`);
  return types?.map(hardwareOfType);
}

/** Empty if the pool leaves that open. */
function acceleratorsAskedFor(stated: Requirement[]): Accelerator[] {
  const asksFor = (kind: string): boolean =>
    stated.some(({ key, operator }) => key.startsWith(`${AWS}instance-${kind}-`) && !/Not|^Lt/.test(operator));
  const named = namedHardware(stated);
  if (!named && asksFor('gpu')) {
    return admitted(stated, GUARDS.nvidia[0].key, ['nvidia'])?.length ? ['nvidia'] : ['none'];
  }
  if (!named && asksFor('accelerator')) {
    return ['neuron'];
  }
  const hardware = named ?? admitted(stated, CATEGORY)?.map((category) => hardwareOfType(`${category}1.`)) ?? [];
  return distinct(hardware.map(({ accelerator }) => accelerator));
}

/** Undefined if the pool leaves them open. */
function architecturesAskedFor(stated: Requirement[]): Architecture[] | undefined {
  const makers = admitted(stated, `${AWS}instance-cpu-manufacturer`);
  const named =
    namedHardware(stated)?.map(({ architecture }) => architecture) ??
    makers?.map((maker) => (maker === 'aws' ? 'arm64' : 'x86_64'));
  // Requirements that leave no type at all have a refusal of their own.
  if (named?.length === 0) {
    return undefined;
  }
  const labels = admitted(stated, ARCHITECTURE, Object.values(LABEL_OF)) ?? [];
  return named || stated.some(({ key }) => key === ARCHITECTURE)
    ? ARCHITECTURES.filter((each) => labels.includes(LABEL_OF[each]) && (named?.includes(each) ?? true))
    : undefined;
}

export interface HardwareOptions extends StatedHardware {
  readonly instanceTypes?: string[];
  /** Whether Karpenter picks the image for each instance type itself, so that any mix will do. */
  readonly hasAlias: boolean;
}

/**
 * The hardware that a pool launches. `stated` is all that the user asked of its nodes, its labels included.
 * With a shared class, that class's hardware fills what the pool leaves open.
 */
export function poolHardware(
  checks: Checks,
  stated: Requirement[],
  options: HardwareOptions,
  shared?: ClassHardware,
): ClassHardware {
  const { architecture, instanceTypes = [] } = options;
  const drivers = options.accelerator ?? (shared?.accelerator === 'none' ? undefined : shared?.accelerator);
  const ofTokens = holdsToken(instanceTypes)
    ? commonHardware(checks, instanceTypes, { architecture, accelerator: drivers })
    : undefined;
  for (const type of ofTokens ? [] : (admitted(stated, INSTANCE_TYPE) ?? [])) {
    checkInstanceType(checks, type, architecture !== undefined);
  }
  const asked = architecturesAskedFor(stated);
  if (asked && (asked.length === 0 || (architecture && asked.join() !== architecture))) {
    checks.refuse(
      `${architecture ? `architecture (${show(architecture)}), ` : ''}instanceTypes and requirements disagree on the architecture: they admit ${asked?.join(' and ') || 'none'}. Make them agree.`,
    );
    // The default requirements follow from the architecture, so further checks would blame what the user never wrote.
    throw checks.error();
  }
  const accelerators = acceleratorsAskedFor(stated);
  // An image with drivers also boots on plain types, and a stated "none" is how to run GPU types without drivers.
  const isServed =
    options.hasAlias || drivers === 'none' || accelerators.every((each) => ['none', drivers].includes(each));
  checks.require(
    isServed || (accelerators.length === 1 && !options.accelerator),
    () =>
      `instanceTypes or requirements need images for ${distinct([...accelerators, ...(drivers ? [drivers] : [])]).join(' and ')} as accelerator, and a class has one. Use one pool for each.`,
  );
  const only = architecture ?? ofTokens?.architecture;
  const needed = accelerators.find((each) => each !== 'none') ?? accelerators[0];
  return {
    architectures: only ? [only] : (asked ?? [shared?.architectures[0] ?? 'x86_64']),
    accelerator: options.accelerator ?? needed ?? ofTokens?.accelerator ?? drivers ?? 'none',
  };
}

/** Refuses a pool that would launch instances for which its shared class has no image. */
export function checkClassServes(checks: Checks, nodeClass: InstalledClass, hardware: ClassHardware): void {
  const missing = hardware.architectures.find((each) => !nodeClass.architectures.includes(each));
  checks.require(
    !missing,
    () =>
      `nodeClass (${show(nodeClass.name)}) has no image for ${missing}. Change its architecture, or use another class.`,
  );
  checks.require(
    nodeClass.hasAlias || hardware.accelerator === 'none' || hardware.accelerator === nodeClass.accelerator,
    () =>
      `nodeClass (${show(nodeClass.name)}) has no drivers for ${hardware.accelerator}. Use a class with accelerator: '${hardware.accelerator}'.`,
  );
}

export function namesTypes(stated: Requirement[]): boolean {
  return lists(stated, INSTANCE_TYPE) || lists(stated, FAMILY);
}

function lists(stated: Requirement[], key: string): boolean {
  return stated.some((each) => each.key === key && each.operator === 'In');
}

/** Our requirements, for what the user's leave open, as the class's dialect spells them. */
export function defaultRequirements(
  stated: Requirement[],
  { architectures, accelerator }: ClassHardware,
  { dialect, isWindows, hasReservation, isManagedByAws }: PoolClass,
  isIpv6: Condition,
): (Requirement | undefined)[] {
  const has = (key: string): boolean => stated.some((each) => each.key === key);
  const only = (key: string, values: string[]): Requirement[] =>
    admitted(stated, key)?.every((value) => values.includes(value)) ? [] : [anyOf(key, values)];
  const asked = acceleratorsAskedFor(stated);
  const isOpen = !namesTypes(stated) && asked.every((each) => each === accelerator && each !== 'none');
  // A reservation is for one instance type, which may be of any family.
  const isGeneral = isOpen && accelerator === 'none' && !hasReservation;
  const isModern = isGeneral && !has(GENERATION);
  const guards = isManagedByAws ? [] : GUARDS[accelerator];
  const ofOpenTypes = isGeneral && !has(CATEGORY) ? [anyOf(CATEGORY, ['c', 'm', 'r'])] : guards;
  const nitro: Requirement = { key: `${AWS}instance-hypervisor`, operator: 'NotIn', values: ['xen'] };
  const certain = [
    ...(lists(stated, CAPACITY_TYPE) ? [] : [anyOf(CAPACITY_TYPE, defaultCapacityTypes(stated, hasReservation))]),
    ...(isManagedByAws ? [] : only(SYSTEM, [isWindows ? 'windows' : 'linux'])),
    ...only(
      ARCHITECTURE,
      architectures.map((each) => LABEL_OF[each]),
    ),
    ...(isOpen ? ofOpenTypes : []),
    ...(isModern ? [{ key: GENERATION, operator: 'Gt' as const, values: ['4'] }] : []),
  ];
  const spelt = (each: Requirement): Requirement => ({ ...each, key: dialect.spelt(each.key) });
  return [...certain.map(spelt), isModern || lists(stated, INSTANCE_TYPE) ? undefined : onlyIf(isIpv6, spelt(nitro))];
}

function defaultCapacityTypes(stated: Requirement[], hasReservation: boolean): string[] {
  const spot = stated.some(({ key }) => key === CAPACITY_TYPE) ? ['spot'] : [];
  return [...(hasReservation ? ['reserved'] : []), ...spot, 'on-demand'];
}

/** Refuses requirements that no node could meet, or that the class could not serve. */
export function checkSatisfiable(checks: Checks, all: Requirement[], nodeClass: PoolClass, isIpv6: Condition): void {
  for (const key of distinct(all.map((each) => each.key)).filter((each) => admitted(all, each)?.length === 0)) {
    const listed = all.filter((each) => each.key === key).map(({ operator, values = [] }) => `${operator} [${values}]`);
    checks.refuse(
      `No node could have a label ${show(nodeClass.dialect.spelt(key))} that is ${listed.join(' and ')}. Make labels, requirements, instanceTypes${nodeClass.isManagedByAws ? ' and capacityTypes' : ', capacityTypes and os'} agree.`,
    );
  }
  checks.require(
    nodeClass.hasReservation || admitted(all, CAPACITY_TYPE)?.join() !== 'reserved',
    () => 'capacityTypes ("reserved") needs a capacityReservation to launch into. State one, or add another type.',
  );
  const types = all.find(({ key, operator }) => key === INSTANCE_TYPE && operator === 'In')?.values ?? [];
  checks.require(
    or(not(isIpv6), areAllNitro(types)),
    () =>
      `instanceTypes (${isToken(types) ? 'a token' : types}) holds a type from before Nitro, which cannot serve an IPv6 cluster. Remove it.`,
  );
}
