// A NodePool, whether Karpenter or Auto Mode launches its nodes.
import { type Pod, fitsNodes } from '../../context/compute';
import type { ClusterContext } from '../../context/context';
import { type Checks, show } from '../../core/checks';
import { type DataMap, mapValues, merge, nonEmpty } from '../../core/data';
import { deferred } from '../../core/expression';
import { equal, not, onlyIf } from '../../core/logic';
import { knownByTraits } from '../../core/renames';
import { isToken } from '../../core/tokens';
import { type ObjectsOptions, installObjects } from '../../helm/objects';
import type { InstalledRelease } from '../../helm/release';
import type { StringMap } from '../../kubernetes/metadata';
import { type Taint } from '../../kubernetes/taints';
import { checkNodeZones } from '../../network/zone-rules';
import type { MachineOptions } from '../../nodes/node-options';
import { checkStartupTaints } from '../../nodes/node-spec';
import { secondsOf } from './durations';
import { keepMode, keepName } from './edit-rules';
import { claimObject, nameOf } from './installation';
import type { ClassHardware, PoolClass } from './pool-class';
import { checkSatisfiable, defaultRequirements, namesTypes } from './pool-hardware';
import type { PoolProps } from './pool-options';
import { checkPoolTypes } from './pool-types';
import {
  CAPACITY_TYPE,
  INSTANCE_TYPE,
  MOST_REQUIREMENTS,
  type Requirement,
  admitted,
  anyOf,
  checkKey,
  valueFor,
} from './requirements';
import type { Dialect } from './version';

/** A runaway workload should meet a limit before it meets the account's quota. */
const DEFAULT_LIMITS = { cpu: '1000' };

type Options = PoolProps & Pick<MachineOptions, 'architecture' | 'accelerator' | 'capacityReservation'>;

/** What the user asked of a pool. */
export interface PoolRequest<Props extends Options = Options> {
  readonly name: string;
  readonly options: Props;
  readonly labels: StringMap;
  /** The requirements, as they are rendered. */
  readonly stated: Requirement[];
  /** Those and the labels, each of which Karpenter takes as a requirement too, in Karpenter's spelling. */
  readonly asked: Requirement[];
}

export function poolRequest<Props extends Options>(
  checks: Checks,
  dialect: Dialect,
  options: Props,
): PoolRequest<Props> {
  const { instanceTypes, capacityTypes, requirements = [] } = options;
  const labels = mapValues((options.labels ?? {}) as StringMap, (value, key) => {
    checkKey(checks, dialect, 'labels key', key);
    return valueFor(dialect.meant(key))(value, `labels[${show(key)}]`, checks) ?? value;
  });
  const stated = [
    ...(instanceTypes ? [anyOf(INSTANCE_TYPE, instanceTypes)] : []),
    ...(capacityTypes ? [anyOf(CAPACITY_TYPE, capacityTypes)] : []),
    ...(requirements as Requirement[]),
  ];
  const asked = asMeant(dialect, [...stated, ...Object.entries(labels).map(([key, value]) => anyOf(key, [value]))]);
  return { name: nameOf(checks.scope, options.name), options, labels, stated, asked };
}

function asMeant(dialect: Dialect, requirements: Requirement[]): Requirement[] {
  return requirements.map((each) => (isToken(each) ? each : { ...each, key: dialect.meant(each.key) }));
}

/** What differs between the kinds of pool. */
export interface PoolPlacement extends Pick<ObjectsOptions, 'stage' | 'after' | 'checks'> {
  /** For a pool that states none. */
  readonly expireAfter: string;
  /** How long the class's removal waits for the nodes of a pool that has no `terminationGracePeriod`. */
  readonly drainSeconds: number;
}

export interface InstalledPool {
  readonly release: InstalledRelease;
  /** `spec.limits` as it is rendered: every value a string, which may be a token. Absent if there are none. */
  readonly limits?: StringMap;
  /** Further limits, which may be filled in until synth. */
  readonly addedLimits: StringMap;
  readonly graceSeconds?: number;
  /** Whether the pool's nodes could run a pod. */
  readonly takes: (pod: Pod) => boolean;
}

/** Holds a pool to its class, and throws all of the construct's problems. Nothing is created until `install`. */
export function planPool(
  checks: Checks,
  context: ClusterContext,
  request: PoolRequest,
  nodeClass: PoolClass,
  hardware: ClassHardware,
): { install(placement: PoolPlacement): InstalledPool } {
  const { name, options, labels, stated, asked } = request;
  const { isIpv6 } = context.state;
  const defaults = defaultRequirements(asked, hardware, nodeClass, isIpv6);
  const all = [
    ...asked,
    ...asMeant(
      nodeClass.dialect,
      defaults.filter((each) => each !== undefined),
    ),
  ];
  const certain = all.filter((each) => !isToken(each));
  checkSatisfiable(checks, certain, nodeClass, isIpv6);
  checkPoolTypes(checks, certain, nodeClass, options);
  checkPool(checks, options, all, nodeClass);
  const zones = admitted(asked, 'topology.kubernetes.io/zone') ?? [];
  checkNodeZones(checks, context.aws, 'requirements on topology.kubernetes.io/zone', zones, nodeClass.subnetIds);
  checks.done();
  const releaseName = claimObject(checks, context, 'NodePool', name);
  checks.done();

  const { scope } = checks;
  const { instanceTypes, capacityTypes, architecture, accelerator, requirements, replicas, taints = [] } = options;
  knownByTraits(
    scope,
    'pool',
    options.name,
    instanceTypes,
    capacityTypes,
    architecture,
    accelerator,
    requirements,
    labels,
    taints,
  );
  const install = ({ expireAfter, drainSeconds, ...place }: PoolPlacement): InstalledPool => {
    const { terminationGracePeriod } = options;
    const graceSeconds = terminationGracePeriod === undefined ? undefined : secondsOf(terminationGracePeriod);
    nodeClass.gracePeriodsSeconds.push(graceSeconds ?? drainSeconds);
    const limits = nonEmpty((options.limits as StringMap) ?? (replicas === undefined ? DEFAULT_LIMITS : undefined));
    const addedLimits: StringMap = {};
    const spec = merge(
      options.spec,
      poolSpec({ expireAfter, ...options, labels }, [...stated, ...defaults], nodeClass.ref),
      {
        limits: deferred(() => nonEmpty({ ...limits, ...addedLimits })),
      },
    );
    const release = installObjects(scope, 'NodePool', context, {
      ...place,
      name: releaseName,
      rollBack: false,
      objects: [{ apiVersion: 'karpenter.sh/v1', kind: 'NodePool', metadata: { name }, spec }],
    });
    keepName(release, 'NodePool', name);
    keepMode(scope, replicas);
    const openKeys = [CAPACITY_TYPE, ...(requirements ?? []).map(({ key }) => key)];
    const ofAws: StringMap = nodeClass.isManagedByAws ? { 'eks.amazonaws.com/compute-type': 'auto' } : {};
    const nodeLabels = { ...labels, ...ofAws, 'karpenter.sh/nodepool': name };
    const takes = (pod: Pod): boolean => !nodeClass.isWindows && fitsNodes(pod, nodeLabels, taints, openKeys);
    return { release, limits, addedLimits, graceSeconds, takes };
  };
  return { install };
}

/** Refuses those of some props that a pool has, since its shared class decides on them. */
export function refuseBesideClass(checks: Checks, options: object, props: string[], { name }: PoolClass): void {
  for (const prop of props.filter((each) => each in options)) {
    checks.refuse(`${prop} would have no effect beside nodeClass (${show(name)}). Set it on that class.`);
  }
}

function checkPool(checks: Checks, options: Options, requirements: Requirement[], nodeClass: PoolClass): void {
  const { replicas, weight, limits = {}, taints = [], startupTaints = [], capacityReservation } = options;
  checks.require(
    requirements.length <= MOST_REQUIREMENTS,
    () =>
      `labels and requirements come to ${requirements.length} with the default ones, and Karpenter takes ${MOST_REQUIREMENTS}. Remove some.`,
  );
  if (replicas !== undefined) {
    checks.require(weight === undefined, () => `weight (${weight}) cannot be set beside replicas. Keep one.`);
    for (const key of Object.keys(limits).filter((each) => each !== 'nodes')) {
      checks.refuse(`limits.${key} cannot be set beside replicas, which takes only limits.nodes. Keep one.`);
    }
  }
  checkStartupTaints(checks, { taints, startupTaints });
  checks.require(
    !capacityReservation || admitted(requirements, CAPACITY_TYPE, ['reserved'])?.length !== 0,
    () =>
      `capacityReservation (${show(capacityReservation?.id)}) would never be used. Add "reserved" to capacityTypes.`,
  );
  checks.require(
    !capacityReservation || nodeClass.isManagedByAws || namesTypes(requirements),
    () =>
      `capacityReservation (${show(capacityReservation?.id)}) is for one instance type, which decides the image. State it in instanceTypes.`,
  );
}

/** The CRD refuses an empty value. */
function taintObjects(taints: Taint[] = []): DataMap[] | undefined {
  return nonEmpty(
    taints.map(({ key, value = '', effect }) => ({ key, value: onlyIf(not(equal(value, '')), value), effect })),
  );
}

function poolSpec(options: PoolProps, requirements: unknown[], nodeClassRef: object): DataMap {
  const { weight, replicas, expireAfter, terminationGracePeriod } = options;
  return {
    template: {
      metadata: nonEmpty({ labels: nonEmpty(options.labels), annotations: nonEmpty(options.annotations) }),
      spec: {
        nodeClassRef,
        requirements,
        taints: taintObjects(options.taints),
        startupTaints: taintObjects(options.startupTaints),
        expireAfter,
        terminationGracePeriod,
      },
    },
    disruption: { consolidationPolicy: 'WhenEmptyOrUnderutilized', consolidateAfter: '1m', ...options.disruption },
    weight,
    replicas,
  };
}
