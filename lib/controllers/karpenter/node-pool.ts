import { Construct } from 'constructs';
import { type Pod, fitsNodes } from '../../context/compute';
import type { ClusterContext } from '../../context/context';
import { Checks, show } from '../../core/checks';
import { Component } from '../../core/component';
import { type DataMap, mapValues, merge, nonEmpty } from '../../core/data';
import { deferred } from '../../core/expression';
import { equal, not, onlyIf } from '../../core/logic';
import { readProps } from '../../core/readers';
import { knownByTraits } from '../../core/renames';
import type { Resource } from '../../core/resource';
import { sameInEveryCopy } from '../../core/shared';
import { isToken } from '../../core/tokens';
import { installObjects } from '../../helm/objects';
import type { StringMap } from '../../kubernetes/metadata';
import { type Taint, taints as readTaints } from '../../kubernetes/taints';
import { checkNodeZones } from '../../network/zone-rules';
import { MACHINE_FIELDS } from '../../nodes/node-options';
import { type InstalledClass, type PlannedClass, aliasIn, planClass } from './class-install';
import { DestroyDeadline } from './destroy-deadline';
import { secondsOf } from './durations';
import { keepMode, keepName, refuseBlockedMove } from './edit-rules';
import { type Installation, claimObject, contextAfter, grantsIn, installationIn, nameOf } from './installation';
import { type PoolNodes, servePoolDevices } from './pool-devices';
import { checkClassServes, checkSatisfiable, defaultRequirements, namesTypes, poolHardware } from './pool-hardware';
import { type KarpenterNodePoolProps, poolProps } from './pool-props';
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

/** A runaway workload should meet a limit before it meets the account's quota. */
const DEFAULT_LIMITS = { cpu: '1000' };

/** How long the deletion of a class waits for the nodes of a pool that has no `terminationGracePeriod`. */
const UNBOUNDED_DRAIN_SECONDS = 3600;

/** What a schedule may know of a pool. */
export interface PoolInternals {
  readonly context: ClusterContext;
  /** The name of the NodePool. */
  readonly name: string;
  /** `spec.limits` as it is rendered: every value a string, which may be a token. Absent if there are none. */
  readonly limits?: StringMap;
  /** Further limits, which a schedule may fill in until synth. */
  readonly addedLimits: StringMap;
  readonly taints: readonly Taint[];
  /** `spec.replicas` of a static pool, which may be a token. */
  readonly replicas?: number;
  readonly release: Resource;
  readonly controller: { readonly construct: Construct; readonly pod: Pod };
}

/** Nodes that Karpenter launches for pods that do not fit, and removes when they are no longer needed. */
export class KarpenterNodePool extends Component {
  /** The name of the NodePool, which its nodes have as the label `karpenter.sh/nodepool`. */
  public readonly name: string;

  /** The name of the pool's EC2NodeClass. */
  public readonly nodeClassName: string;

  /** @internal */
  public readonly _pool: PoolInternals;

  public constructor(scope: Construct, id: string, props: KarpenterNodePoolProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const installation = installationIn(checks, props);
    const options = readProps(checks, poolProps(installation.dialect), props);
    const { replicas, taints = [], terminationGracePeriod } = options;
    const context = contextAfter(this, installation, options.nodeClass);
    const name = nameOf(this, options.name);
    const labels = readLabels(checks, installation, options);
    const nodes = planNodes(checks, context, installation, { ...options, name, labels });
    const { nodeClass, own, requirements } = nodes;
    checks.done();
    const releaseName = claimObject(checks, context, 'NodePool', name);
    checks.done();

    const { instanceTypes, capacityTypes, architecture, accelerator } = options;
    knownByTraits(
      this,
      'pool',
      options.name,
      instanceTypes,
      capacityTypes,
      architecture,
      accelerator,
      options.requirements,
      labels,
      taints,
    );
    // cdktf leaves the id `Default` out of addresses, so these ids are ones that no sibling of the pool would have.
    own?.install(new Construct(this, 'OwnNodeClass'), this._after);
    const graceSeconds = terminationGracePeriod === undefined ? undefined : secondsOf(terminationGracePeriod);
    nodeClass.gracePeriodsSeconds.push(graceSeconds ?? UNBOUNDED_DRAIN_SECONDS);
    const limits = nonEmpty((options.limits as StringMap) ?? (replicas === undefined ? DEFAULT_LIMITS : undefined));
    const addedLimits: StringMap = {};
    const spec = merge(options.spec, poolSpec({ ...options, labels }, requirements, nodeClass.name), {
      limits: deferred(() => nonEmpty({ ...limits, ...addedLimits })),
    });
    const release = installObjects(this, 'NodePool', context, {
      name: releaseName,
      objects: [{ apiVersion: 'karpenter.sh/v1', kind: 'NodePool', metadata: { name }, spec }],
      stage: 'nodePools',
      after: [installation.release, ...this._after],
      // The release of its own class has them.
      checks: own ? undefined : checks,
    });
    DestroyDeadline.of(context).add({ construct: this, name, graceSeconds }, release);
    keepName(release, 'NodePool', name);
    keepMode(this, replicas);
    refuseBlockedMove(this, context, grantsIn(context, installation), nodeClass);
    const { isWindows, subnetIds } = nodeClass;
    const requirementKeys = [CAPACITY_TYPE, ...(options.requirements ?? []).map(({ key }) => key)];
    const nodeLabels = { ...labels, 'karpenter.sh/nodepool': name };
    const growsFor = (pod: Pod): boolean => !isWindows && fitsNodes(pod, nodeLabels, taints, requirementKeys);
    context.state.compute.add({
      construct: this,
      kind: 'pool',
      resource: release,
      isWindows,
      subnetIds,
      nodesFor: () => 0,
      growsFor,
    });
    servePoolDevices(this, context, nodes);
    if (replicas !== undefined) {
      installation.staticPools.push(this);
    }
    this.name = name;
    this.nodeClassName = nodeClass.name;
    this._pool = { context, name, limits, addedLimits, taints, replicas, release, controller: installation };
  }
}

sameInEveryCopy('KarpenterNodePool', KarpenterNodePool);

interface PlannedNodes extends PoolNodes {
  /** The class, if it is the pool's own and so has yet to be installed. */
  readonly own?: PlannedClass;
  readonly requirements: (Requirement | undefined)[];
}

/** Works out which instances the pool launches, and the class that serves them. */
function planNodes(
  checks: Checks,
  context: ClusterContext,
  installation: Installation,
  options: KarpenterNodePoolProps & { readonly name: string; readonly labels: StringMap },
): PlannedNodes {
  const { name, labels, instanceTypes, nodeClassSpec: raw } = options;
  const { isIpv6 } = context.state;
  const stated = statedRequirements(options);
  // Karpenter takes each label as a requirement too.
  const asked = [...stated, ...Object.entries(labels as StringMap).map(([key, value]) => anyOf(key, [value]))];
  const shared = options.nodeClass?._class;
  const hasAlias = shared?.hasAlias ?? aliasIn(raw) !== undefined;
  const hardware = poolHardware(checks, asked, { ...options, hasAlias }, shared);
  const request = { name, options, hardware, instanceTypes, raw, rawProp: 'nodeClassSpec' };
  const own = shared ? undefined : planClass(checks, context, installation, request);
  const nodeClass = (shared ?? own) as InstalledClass;
  if (shared) {
    checkSharedClass(checks, installation, options, shared);
    checkClassServes(checks, shared, hardware);
  }
  const defaults = defaultRequirements(asked, hardware, nodeClass, isIpv6);
  const all = [...asked, ...defaults.filter((each) => each !== undefined)];
  const certain = all.filter((each) => !isToken(each));
  checkSatisfiable(checks, certain, nodeClass, isIpv6);
  checkPoolTypes(checks, certain, nodeClass.typeNeeds, options);
  checkPool(checks, options, all);
  const zones = admitted(asked, 'topology.kubernetes.io/zone') ?? [];
  checkNodeZones(checks, context.aws, 'requirements on topology.kubernetes.io/zone', zones, nodeClass.subnetIds);
  return { name, nodeClass, own, asked, accelerator: hardware.accelerator, requirements: [...stated, ...defaults] };
}

function readLabels(checks: Checks, { dialect }: Installation, { labels = {} }: KarpenterNodePoolProps): StringMap {
  return mapValues(labels as StringMap, (value, key) => {
    checkKey(checks, dialect, 'labels key', key);
    return valueFor(key)(value, `labels[${show(key)}]`, checks) ?? value;
  });
}

function statedRequirements({
  instanceTypes,
  capacityTypes,
  requirements = [],
}: KarpenterNodePoolProps): Requirement[] {
  return [
    ...(instanceTypes ? [anyOf(INSTANCE_TYPE, instanceTypes)] : []),
    ...(capacityTypes ? [anyOf(CAPACITY_TYPE, capacityTypes)] : []),
    ...(requirements as Requirement[]),
  ];
}

function checkSharedClass(
  checks: Checks,
  installation: Installation,
  options: KarpenterNodePoolProps,
  nodeClass: InstalledClass,
): void {
  checks.require(
    nodeClass.installation === installation,
    () =>
      `nodeClass (${show(nodeClass.name)}) belongs to ${nodeClass.installation.construct.node.path}. Make a class for this Karpenter.`,
  );
  // The hardware also says which instance types the pool launches.
  const { architecture, accelerator, ...machine } = MACHINE_FIELDS;
  for (const prop of [...Object.keys(machine), 'instanceProfile', 'nodeClassSpec'].filter((each) => each in options)) {
    checks.refuse(`${prop} would have no effect beside nodeClass (${show(nodeClass.name)}). Set it on that class.`);
  }
}

function checkPool(checks: Checks, options: KarpenterNodePoolProps, requirements: Requirement[]): void {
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
  if (startupTaints.length > 0) {
    readTaints([...taints, ...startupTaints], 'taints with startupTaints', checks);
  }
  checks.require(
    !capacityReservation || admitted(requirements, CAPACITY_TYPE, ['reserved'])?.length !== 0,
    () =>
      `capacityReservation (${show(capacityReservation?.id)}) would never be used. Add "reserved" to capacityTypes.`,
  );
  checks.require(
    !capacityReservation || namesTypes(requirements),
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

function poolSpec(options: KarpenterNodePoolProps, requirements: unknown[], nodeClassName: string): DataMap {
  const { weight, replicas, expireAfter = '720h', terminationGracePeriod } = options;
  return {
    template: {
      metadata: nonEmpty({ labels: nonEmpty(options.labels), annotations: nonEmpty(options.annotations) }),
      spec: {
        nodeClassRef: { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: nodeClassName },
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
