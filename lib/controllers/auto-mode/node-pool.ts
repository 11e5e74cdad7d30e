import { Construct } from 'constructs';
import { contextOf } from '../../context/cluster-base';
import type { ClusterContext } from '../../context/context';
import { Checks, show } from '../../core/checks';
import { Component } from '../../core/component';
import { hcl } from '../../core/expression';
import { readProps } from '../../core/readers';
import { sameInEveryCopy } from '../../core/shared';
import { isToken, known } from '../../core/tokens';
import { amountOf } from '../../kubernetes/quantities';
import type { Taint } from '../../kubernetes/taints';
import { secondsOf } from '../karpenter/durations';
import { type PoolRequest, planPool, poolRequest, refuseBesideClass } from '../karpenter/pool';
import { poolHardware } from '../karpenter/pool-hardware';
import { type Requirement, SYSTEM, admitted, anyOf } from '../karpenter/requirements';
import { type AutoModeClass, planClass } from './class-install';
import { machineFields } from './class-options';
import { checkBuiltInName, requireAutoMode } from './cluster-rules';
import { AutoModeDialect, COMPUTE_TYPE, EKS } from './dialect';
import { type AutoModeNodePoolProps, poolProps } from './pool-props';

// Source: the Amazon EKS user guide, "Create a Node Pool for EKS Auto Mode". Its CRD holds the sum to the last one.
const DEFAULT_LIFE = '336h';
const DEFAULT_GRACE = '24h';
const LONGEST_LIFE = '504h';

/** Nodes that EKS Auto Mode launches for pods that do not fit, and removes when they are no longer needed. */
export class AutoModeNodePool extends Component {
  /** The name of the NodePool, which its nodes have as the label `karpenter.sh/nodepool`. */
  public readonly name: string;

  /** The name of the pool's NodeClass. */
  public readonly nodeClassName: string;

  /** @internal */
  public readonly _pool: { readonly taints: readonly Taint[]; readonly replicas?: number };

  public constructor(scope: Construct, id: string, props: AutoModeNodePoolProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const dialect = new AutoModeDialect();
    const options = readProps(checks, poolProps(dialect), props);
    const { replicas, taints = [], nodeClassSpec: raw } = options;
    const context = contextOf(options.cluster, this);
    const request = poolRequest(checks, dialect, { ...options, requirements: withAccelerator(options) });
    const { name } = request;
    requireAutoMode(checks, context);
    checkPool(checks, context, request);
    const hardware = poolHardware(checks, request.asked, { ...options, hasAlias: true });
    const shared = sharedClass(checks, context, options);
    const own = shared
      ? undefined
      : planClass(checks, context, { name, dialect, options, raw, rawProp: 'nodeClassSpec' });
    const nodeClass = (shared ?? own) as AutoModeClass;
    const pool = planPool(checks, context, request, nodeClass, hardware);

    own?.install(new Construct(this, 'OwnNodeClass'), this._after);
    const {
      release,
      limits = {},
      takes,
    } = pool.install({
      // Its controller comes with the cluster, so it can host the add-ons as a group does.
      stage: 'compute',
      after: this._after,
      // The release of its own class has them.
      checks: own ? undefined : checks,
      expireAfter: DEFAULT_LIFE,
      drainSeconds: secondsOf(DEFAULT_GRACE),
    });
    const isClosed = ['cpu', 'memory', 'nodes', 'pods'].some((resource) => amountOf(limits[resource]) === 0);
    const nodes = isClosed ? 0 : (known(replicas) ?? Infinity);
    context.state.compute.add({
      construct: this,
      kind: 'autoMode',
      resource: release,
      subnetIds: nodeClass.subnetIds,
      nodesFor: (pod) => (takes(pod) ? nodes : 0),
    });
    this.name = name;
    this.nodeClassName = nodeClass.name;
    this._pool = { taints, replicas };
  }
}

sameInEveryCopy('AutoModeNodePool', AutoModeNodePool);

/** Auto Mode has no label for Neuron devices, so their categories stand for one. */
function withAccelerator({ accelerator, requirements }: AutoModeNodePoolProps): AutoModeNodePoolProps['requirements'] {
  const guard: Requirement =
    accelerator === 'nvidia'
      ? anyOf(`${EKS}instance-gpu-manufacturer`, ['nvidia'])
      : anyOf(`${EKS}instance-category`, ['inf', 'trn']);
  return accelerator ? [...(requirements ?? []), guard] : requirements;
}

function sharedClass(
  checks: Checks,
  context: ClusterContext,
  options: AutoModeNodePoolProps,
): AutoModeClass | undefined {
  if (!options.nodeClass) {
    return undefined;
  }
  const nodeClass = options.nodeClass._class;
  const { state, aws } = nodeClass.context;
  checks.require(
    state === context.state,
    () => `nodeClass (${show(nodeClass.name)}) belongs to ${state.construct.node.path}. Make a class for this cluster.`,
  );
  refuseBesideClass(checks, options, [...Object.keys(machineFields()), 'nodeClassSpec'], nodeClass);
  if (aws.stack !== context.aws.stack) {
    context.aws.stack.addDependency(aws.stack);
  }
  return nodeClass;
}

function checkPool(checks: Checks, context: ClusterContext, { name, options, stated, labels }: PoolRequest): void {
  checkBuiltInName(checks, context, 'NodePool', name);
  const asked = [...stated, ...Object.entries(labels).map(([key, value]) => anyOf(key, [value]))];
  for (const [key, value] of Object.entries({ [SYSTEM]: 'linux', [COMPUTE_TYPE]: 'auto' })) {
    checks.require(
      admitted(asked, key, [value])?.length === 1,
      () =>
        `labels or requirements rule out ${key}=${value}, which every node of Auto Mode has. Remove that, or use a node group.`,
    );
  }
  const { expireAfter = DEFAULT_LIFE, terminationGracePeriod: grace = DEFAULT_GRACE } = options;
  const left = secondsOf(LONGEST_LIFE) - secondsOf(grace);
  const start = '2000-01-01T00:00:00Z';
  checks.require(
    isToken(expireAfter)
      ? hcl`try(timecmp(timeadd(${start}, ${expireAfter}), timeadd(${start}, ${`${left}s`})) <= 0, false)`
      : expireAfter !== 'Never' && secondsOf(expireAfter) <= left,
    () =>
      `expireAfter (${show(expireAfter)}) and terminationGracePeriod (${show(grace)}) come to more than the 21 days (${LONGEST_LIFE}) that Auto Mode lets a node live. Shorten one.`,
  );
}
