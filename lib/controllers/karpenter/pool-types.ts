// Holds the instance types that a pool admits to its class's needs and to its own limits.
import { type Checks, show } from '../../core/checks';
import { atMost } from '../../core/logic';
import { holdsToken, known } from '../../core/tokens';
import { MEBIBYTE, amountOf } from '../../kubernetes/quantities';
import { type InstanceFacts, instanceFacts, knownFamilies, typesOfFamily } from '../../nodes/instance-facts';
import { SPOT_NEED, type TypeNeed, isMetBy, requireOfEvery, shortfall } from '../../nodes/type-needs';
import type { PoolClass } from './pool-class';
import { ARCHITECTURE, AWS, CAPACITY_TYPE, INSTANCE_TYPE, type Requirement, admitted } from './requirements';
import type { Dialect } from './version';

/** Karpenter counts a node's memory less what the machine keeps, by default 7.5%. Some clusters set more. */
const LEAST_SHARE_OF_MEMORY = 0.9;

const FAMILY = `${AWS}instance-family`;
const GPU_MAKER = `${AWS}instance-gpu-manufacturer`;
const ACCELERATOR_MAKER = `${AWS}instance-accelerator-manufacturer`;

/** The least that a node of a type counts against each limit. */
const USE_OF: Record<string, (type: InstanceFacts) => number> = {
  cpu: ({ vcpu }) => vcpu,
  memory: ({ memoryMiB }) => memoryMiB * MEBIBYTE * LEAST_SHARE_OF_MEMORY,
  nodes: () => 1,
  'nvidia.com/gpu': ({ accelerator, acceleratorCount }) => (accelerator === 'nvidia' ? acceleratorCount : 0),
  'aws.amazon.com/neuron': ({ accelerator, acceleratorCount }) => (accelerator === 'neuron' ? acceleratorCount : 0),
};

interface PoolBounds {
  readonly limits?: Record<string, string | number>;
  readonly replicas?: number;
}

/** `requirements` are all of the pool's, with its labels and our defaults. */
export function checkPoolTypes(
  checks: Checks,
  requirements: Requirement[],
  { typeNeeds: needs, dialect }: PoolClass,
  bounds: PoolBounds,
): void {
  checkReplicas(checks, bounds);
  const listed = requirements.find(({ key, operator }) => key === INSTANCE_TYPE && operator === 'In')?.values;
  if (listed && holdsToken(listed)) {
    needs.filter((need) => !need.isKnownToKarpenter).forEach((need) => requireOfEvery(checks, need, listed));
    return;
  }
  // A type that the table lacks, which has had its warning, may be the one that serves.
  if (listed?.some((type) => !instanceFacts(type))) {
    return;
  }
  if (typesAdmittedBy(requirements).next().done) {
    reportNoType(checks, requirements, listed);
    return;
  }
  const isSpotOnly = admitted(requirements, CAPACITY_TYPE)?.join() === 'spot';
  for (const need of isSpotOnly ? [...needs, { ...SPOT_NEED, isKnownToKarpenter: true }] : needs) {
    checkNeed(checks, need, requirements, listed !== undefined);
  }
  checkLimits(checks, requirements, bounds);
  warnOfMinValues(checks, requirements, dialect);
}

/** Lazily, since the first that serves is usually enough. A requirement that the table cannot judge admits all. */
function* typesAdmittedBy(requirements: Requirement[], families = knownFamilies()): Generator<InstanceFacts> {
  const judged = requirements.filter(({ key, operator }) => operator === 'In' || !key.endsWith('-manufacturer'));
  const byKey = Map.groupBy(judged, ({ key }) => key);
  const admits = (labels: Record<string, string | number | undefined>): boolean =>
    Object.entries(labels).every(
      ([key, value]) =>
        value === undefined || !byKey.has(key) || admitted(byKey.get(key) ?? [], key, [String(value)])?.length === 1,
    );
  for (const family of families) {
    if (admits(labelsOfFamily(family))) {
      yield* typesOfFamily(family).filter((type) => admits(labelsOf(type)));
    }
  }
}

function labelsOfFamily(family: string): Record<string, string | undefined> {
  const [, category, generation] = /^([a-z]+)(?:-\d+tb)?(\d+)/.exec(family) ?? [];
  return { [FAMILY]: family, [`${AWS}instance-category`]: category, [`${AWS}instance-generation`]: generation };
}

function labelsOf(type: InstanceFacts): Record<string, string | number | undefined> {
  const hasOtherMaker = type.accelerator === 'none' && type.acceleratorCount > 0;
  return {
    [INSTANCE_TYPE]: type.name,
    [ARCHITECTURE]: type.architecture === 'arm64' ? 'arm64' : 'amd64',
    [`${AWS}instance-size`]: type.name.split('.')[1],
    [`${AWS}instance-hypervisor`]: type.isNitro ? undefined : 'xen',
    [`${AWS}instance-cpu`]: type.vcpu,
    [`${AWS}instance-memory`]: type.memoryMiB,
    [GPU_MAKER]: hasOtherMaker ? undefined : type.accelerator === 'nvidia' ? 'nvidia' : '',
    [ACCELERATOR_MAKER]: hasOtherMaker ? undefined : type.accelerator === 'neuron' ? 'aws' : '',
  };
}

function reportNoType(checks: Checks, requirements: Requirement[], listed?: string[]): void {
  // Requirements on one key that contradict each other have a refusal of their own.
  if (requirements.some(({ key }) => admitted(requirements, key)?.length === 0)) {
    return;
  }
  const shown = requirements
    .filter(({ key, values }) => values && !holdsToken(values) && (key.includes('/instance-') || key === ARCHITECTURE))
    .map(({ key, operator, values }) => `${key.split('/')[1]} ${operator} [${values}]`)
    .join(', ');
  if (listed) {
    checks.refuse(`instanceTypes and requirements leave no type, so no node would launch: ${shown}. Make them agree.`);
  } else {
    checks.warn(
      `requirements, with the default ones, admit no instance type that cdktf-eks knows: ${shown}. Unless they mean a newer one, no node will launch.`,
    );
  }
}

function checkNeed(checks: Checks, need: TypeNeed, requirements: Requirement[], areListed: boolean): void {
  const fallsShort = (type: InstanceFacts): boolean => isMetBy(need, type) === false;
  if (need.families && !typesAdmittedBy(requirements, need.families).some(fallsShort)) {
    return;
  }
  if (need.isKnownToKarpenter) {
    if (typesAdmittedBy(requirements).every(fallsShort)) {
      const message = shortfall(need, [...typesAdmittedBy(requirements)]);
      checks[need.isDoubtful ? 'warn' : 'refuse'](message);
    }
    return;
  }
  const types = [...typesAdmittedBy(requirements)];
  // Among many types, Karpenter may never choose those that fall short.
  const isDoubtful = need.isDoubtful || !(areListed || types.every(fallsShort));
  requireOfEvery(
    checks,
    { ...need, isDoubtful },
    types.map(({ name }) => name),
  );
}

/** Only a warning, since Karpenter can be set to give way on `minValues`. */
function warnOfMinValues(checks: Checks, requirements: Requirement[], dialect: Dialect): void {
  for (const { key, minValues } of requirements.filter((each) => known(each.minValues))) {
    const values = admitted(requirements, key) ?? valuesAmongNamedTypes(requirements, key);
    if (values && values.length < Number(minValues)) {
      checks.warn(
        `requirements ask for minValues (${minValues}) of ${dialect.spelt(key)}, and the pool has ${values.length}: ${values.join(', ')}. No node will launch unless Karpenter's minValuesPolicy is BestEffort. Lower it, or admit more.`,
      );
    }
  }
}

/** Undefined where the pool leaves its types open, or the table lacks the label. */
function valuesAmongNamedTypes(requirements: Requirement[], key: string): unknown[] | undefined {
  const areKnown =
    admitted(requirements, INSTANCE_TYPE) ??
    admitted(requirements, FAMILY)?.every((each) => typesOfFamily(each).length > 0);
  if (!areKnown) {
    return undefined;
  }
  const values = new Set(
    typesAdmittedBy(requirements).map(
      (type) => ({ ...labelsOfFamily(type.name.split('.')[0]), ...labelsOf(type) })[key],
    ),
  );
  return values.has(undefined) ? undefined : [...values];
}

/** A limit of 0 is how to close a pool. */
function checkLimits(checks: Checks, requirements: Requirement[], { limits = {} }: PoolBounds): void {
  const stated = Object.keys(USE_OF).filter((resource) => amountOf(limits[resource]));
  const exceededBy = (type: InstanceFacts): string[] =>
    stated.filter((resource) => USE_OF[resource](type) > (amountOf(limits[resource]) as number));
  const hasNewFamily = admitted(requirements, FAMILY)?.some((family) => typesOfFamily(family).length === 0);
  if (hasNewFamily || typesAdmittedBy(requirements).some((type) => exceededBy(type).length === 0)) {
    return;
  }
  const [smallest] = [...typesAdmittedBy(requirements)].sort((a, b) => a.vcpu - b.vcpu || a.memoryMiB - b.memoryMiB);
  const [resource] = exceededBy(smallest);
  const devices = smallest.acceleratorCount > 0 ? `, ${smallest.acceleratorCount} accelerators` : '';
  checks.refuse(
    `limits.${resource} (${show(limits[resource])}) is below one node of the pool's smallest type, so none would launch: ${smallest.name} has ${smallest.vcpu} vCPUs${devices} and ${smallest.memoryMiB / 1024} GiB. Raise it, or set it to 0 to close the pool.`,
  );
}

function checkReplicas(checks: Checks, { limits = {}, replicas }: PoolBounds): void {
  const nodes = amountOf(limits.nodes);
  if (replicas !== undefined && nodes !== undefined) {
    checks.require(
      nodes === 0 || atMost(replicas, nodes),
      () => `limits.nodes (${nodes}) is below replicas (${replicas}), so the pool would never be whole. Raise it.`,
    );
  }
}
