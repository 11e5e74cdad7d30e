import type { Release } from '@cdktf/provider-helm/lib/release';
import { Construct } from 'constructs';
import { contextOf } from '../../context/cluster-base';
import type { ClusterContext } from '../../context/context';
import type { Tenant } from '../../context/hosts';
import { Checks, show, validate } from '../../core/checks';
import { Component } from '../../core/component';
import type { DataMap } from '../../core/data';
import { deferred } from '../../core/expression';
import { equal, not, replaced } from '../../core/logic';
import { readProps } from '../../core/readers';
import { asPart } from '../../core/renames';
import type { Dependency, Resource } from '../../core/resource';
import { type HelmChart, chartOr, shipped } from '../../helm/chart';
import { Controller } from '../../helm/controller';
import { succeedHelmRelease } from '../../helm/helm-release';
import { claimRelease, installRelease } from '../../helm/release';
import { policyJson, statementJson } from '../../iam/policy';
import type { IRole } from '../../iam/role';
import { useNodeRole } from '../../nodes/use-node-role';
import { KarpenterControllerRole } from './controller-role';
import { refuseDowngrade } from './downgrade';
import { type Installation, grantsIn } from './installation';
import { KarpenterInterruptionQueue, type IQueue } from './interruption-queue';
import { type KarpenterProps, PROPS } from './props';
import { KIND, RELEASE_NAME, ourValues, readValues, whyGateBlocks } from './values';
import { DEFAULT_VERSION, Dialect, checkSuitsCluster } from './version';

const REPOSITORY = 'oci://public.ecr.aws/karpenter';
const CRD_RELEASE_NAME = 'karpenter-crd';

/** Karpenter's controller with its CRDs, its role, its nodes' role and its interruption queue. Add a `KarpenterNodePool`. */
export class Karpenter extends Component {
  /** The release of Karpenter that is installed. */
  public readonly version: string;

  /** The controller's role. */
  public readonly role: KarpenterControllerRole;

  /** The role of Linux nodes whose pool or class states none. */
  public readonly nodeRole: IRole;

  /** The interruption queue, unless handling is off. */
  public readonly interruptionQueue?: IQueue;

  /** All that the controller must be allowed, with what this stack's pools add. Give it to a `role` made elsewhere. */
  public readonly policyJson: string;

  /** The provider's own object for the controller's release, for settings that have no prop here. */
  public readonly release: Release;

  /** @internal */
  public readonly _installation: Installation;

  public constructor(scope: Construct, id: string, props: KarpenterProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const options = readProps(checks, PROPS, props);
    const { cluster, tags, version = DEFAULT_VERSION } = options;
    const context = contextOf(cluster, this);
    const dialect = new Dialect(version);
    checkOptions(checks, context, options);
    const controller = new Controller(checks, context, options, {
      ...KIND,
      chart: { name: RELEASE_NAME, repository: REPOSITORY, version },
      read: (its, values) => readValues(its, context, dialect, values),
    });
    claimRelease(checks, context, 'kube-system', CRD_RELEASE_NAME, 'Keep one.');

    const request = { role: options.nodeRole, createAccessEntry: options.createAccessEntry, prop: 'nodeRole' };
    const nodes = useNodeRole(checks, context, { kind: 'Karpenter', isWindows: false, ...request });
    const queue = this.queueFor(options);
    const stated = { ...controller.serviceAccount, cluster, version, tags, nodeRole: nodes.role };
    const role = asPart(
      new KarpenterControllerRole(this, 'Controller', { ...stated, interruptionQueueArn: queue?.arn }),
    );
    const crds = this.installCrds(context, options);
    refuseDowngrade(this, dialect, crds);
    const release = controller.install(role._identity, {
      values: () => ourValues(context, this._installation, controller.values, options, queue?.name),
      skipCrds: true,
      rollBack: options.rollBack ?? !options.takeOver,
      dependsOn: [crds, ...nodes.dependencies, ...(queue instanceof KarpenterInterruptionQueue ? queue._delivery : [])],
      tenant: () => tenantOf(controller.values),
    });
    if (options.takeOver) {
      succeedHelmRelease(this, release);
    }
    this._installation = {
      construct: this,
      cluster,
      dialect,
      release,
      pod: controller.pod,
      nodeRole: nodes.role,
      ownRoleName: role._identity.ownRole?.name,
      isIsolated: options.isolatedVpc ?? context.state.isIsolated,
      staticPools: [],
    };
    validate(this, () => whyGateBlocks(this._installation, controller.values));
    const grants = grantsIn(context, this._installation);
    this.policyJson = policyJson(deferred(() => [...role._statements, ...grants.statements()].map(statementJson)));
    this.version = version;
    this.role = role;
    this.nodeRole = nodes.role;
    this.interruptionQueue = queue;
    this.release = release.element;
  }

  /** @internal */
  protected get _forParts(): Dependency[] {
    return [];
  }

  private queueFor({ cluster, tags, interruptionHandling = true, ...options }: KarpenterProps): IQueue | undefined {
    return interruptionHandling
      ? (options.interruptionQueue ?? asPart(new KarpenterInterruptionQueue(this, 'Interruptions', { cluster, tags })))
      : undefined;
  }

  /** Helm never upgrades the CRDs inside the controller's chart, so they are a release of their own. */
  private installCrds(context: ClusterContext, options: KarpenterProps): Resource {
    const scope = new Construct(this, 'Crds');
    // Of an existing cluster, only the plan knows this.
    const checks = new Checks(this);
    checks.require(
      not(context.facts.hasAutoMode),
      () =>
        'cluster has autoMode, whose own Karpenter holds the same CRDs, so their install would fail. Use an AutoModeNodePool, or turn it off.',
    );
    checks.done();
    return installRelease(scope, 'Release', context, {
      name: CRD_RELEASE_NAME,
      // Not the controller's: a move to another namespace would delete the CRDs, and every node with them.
      namespace: 'kube-system',
      chart: shipped(scope, chartOr(crdChartBeside(options), options.crdChart)),
      stage: 'controllers',
      after: this._after,
      timeoutSeconds: options.timeoutSeconds,
      takeOwnership: options.takeOver || undefined,
      rollBack: false,
      checks,
    });
  }
}

function crdChartBeside({ chart = {}, version = DEFAULT_VERSION }: KarpenterProps): HelmChart {
  const { name = RELEASE_NAME, repository = REPOSITORY } = chart;
  return { ...chart, path: undefined, name: replaced(name, /karpenter$/, CRD_RELEASE_NAME), repository, version };
}

function checkOptions(checks: Checks, { facts }: ClusterContext, options: KarpenterProps): void {
  const { chart, crdChart, namespace = 'kube-system', version = DEFAULT_VERSION } = options;
  checkSuitsCluster(checks, options.version, facts.version);
  for (const [prop, stated] of Object.entries({ chart: chart?.version, crdChart: crdChart?.version })) {
    checks.require(
      stated === undefined || equal(stated, version),
      () => `${prop}.version (${show(stated)}) must be that of the other chart and the policy. Use the prop version.`,
    );
  }
  checks.require(
    crdChart !== undefined || !chart?.name || chart.name.endsWith(RELEASE_NAME),
    () => `chart.name (${show(chart?.name)}) does not tell where the chart of the CRDs is. State crdChart too.`,
  );
  checks.require(
    options.interruptionHandling !== false || !options.interruptionQueue,
    () => 'interruptionQueue would have no effect with interruptionHandling (false). Keep one.',
  );
  if ((chart?.path === undefined) !== (crdChart?.path === undefined)) {
    checks.warn(`Only one of chart and crdChart is a path. Check that it holds version ${version}, as the other does.`);
  }
  if (equal(namespace, 'kube-system') === false) {
    checks.warn(
      `namespace (${show(namespace)}) has a low priority at the API server, so a busy cluster may starve Karpenter. Use kube-system, or add FlowSchemas.`,
    );
  }
}

function tenantOf(raw: DataMap): Partial<Tenant> {
  const replicas = (raw.replicas as number | undefined) ?? 1;
  // The chart's own affinity keeps replicas apart.
  const nodesNeeded = raw.affinity === undefined ? replicas : Math.min(replicas, 1);
  const title = `Karpenter${nodesNeeded > 1 ? ` with values.replicas (${replicas})` : ''}, which never runs on its own nodes,`;
  return { title, nodesNeeded, mayUsePools: false };
}
