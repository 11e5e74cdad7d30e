import { Construct } from 'constructs';
import type { Pod } from '../../context/compute';
import type { ClusterContext } from '../../context/context';
import { Checks, show } from '../../core/checks';
import { Component } from '../../core/component';
import { readProps } from '../../core/readers';
import type { Resource } from '../../core/resource';
import { sameInEveryCopy } from '../../core/shared';
import type { StringMap } from '../../kubernetes/metadata';
import type { Taint } from '../../kubernetes/taints';
import { MACHINE_FIELDS } from '../../nodes/node-options';
import { type InstalledClass, type PlannedClass, aliasIn, planClass } from './class-install';
import { DestroyDeadline } from './destroy-deadline';
import { refuseBlockedMove } from './edit-rules';
import { type Installation, contextAfter, grantsIn, installationIn } from './installation';
import { type PoolRequest, planPool, poolRequest, refuseBesideClass } from './pool';
import type { ClassHardware } from './pool-class';
import { servePoolDevices } from './pool-devices';
import { checkClassServes, poolHardware } from './pool-hardware';
import { type KarpenterNodePoolProps, poolProps } from './pool-props';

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
    const context = contextAfter(this, installation, options.nodeClass);
    const request = poolRequest(checks, installation.dialect, options);
    const { name, asked } = request;
    const { nodeClass, own, hardware } = classOf(checks, context, installation, request);
    const pool = planPool(checks, context, request, nodeClass, hardware);

    // cdktf leaves the id `Default` out of addresses, so these ids are ones that no sibling of the pool would have.
    own?.install(new Construct(this, 'OwnNodeClass'), this._after);
    const { release, limits, addedLimits, graceSeconds, takes } = pool.install({
      stage: 'nodePools',
      after: [installation.release, ...this._after],
      // The release of its own class has them.
      checks: own ? undefined : checks,
      expireAfter: '720h',
      drainSeconds: UNBOUNDED_DRAIN_SECONDS,
    });
    DestroyDeadline.of(context).add({ construct: this, name, graceSeconds }, release);
    refuseBlockedMove(this, context, grantsIn(context, installation), nodeClass);
    const { isWindows, subnetIds } = nodeClass;
    context.state.compute.add({
      construct: this,
      kind: 'pool',
      resource: release,
      isWindows,
      subnetIds,
      nodesFor: () => 0,
      growsFor: takes,
    });
    servePoolDevices(this, context, { name, nodeClass, asked, accelerator: hardware.accelerator });
    const { replicas, taints = [] } = options;
    if (replicas !== undefined) {
      installation.staticPools.push(this);
    }
    this.name = name;
    this.nodeClassName = nodeClass.name;
    this._pool = { context, name, limits, addedLimits, taints, replicas, release, controller: installation };
  }
}

sameInEveryCopy('KarpenterNodePool', KarpenterNodePool);

/** The pool's own class, which has yet to be installed, or its shared one. */
function classOf(
  checks: Checks,
  context: ClusterContext,
  installation: Installation,
  request: PoolRequest<KarpenterNodePoolProps>,
): { nodeClass: InstalledClass; own?: PlannedClass; hardware: ClassHardware } {
  const { name, options, asked } = request;
  const { instanceTypes, nodeClassSpec: raw } = options;
  const shared = options.nodeClass?._class;
  const hasAlias = shared?.hasAlias ?? aliasIn(raw) !== undefined;
  const hardware = poolHardware(checks, asked, { ...options, hasAlias }, shared);
  if (shared) {
    checkSharedClass(checks, installation, options, shared);
    checkClassServes(checks, shared, hardware);
    return { nodeClass: shared, hardware };
  }
  const own = planClass(checks, context, installation, {
    name,
    options,
    hardware,
    instanceTypes,
    raw,
    rawProp: 'nodeClassSpec',
  });
  return { nodeClass: own, own, hardware };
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
  refuseBesideClass(checks, options, [...Object.keys(machine), 'instanceProfile', 'nodeClassSpec'], nodeClass);
}
