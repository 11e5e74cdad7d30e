import type { Release } from '@cdktf/provider-helm/lib/release';
import type { Construct } from 'constructs';
import type { ICluster } from '../../context/cluster';
import { contextOf } from '../../context/cluster-base';
import type { ClusterContext } from '../../context/context';
import { Checks } from '../../core/checks';
import { COMPONENT_FIELDS, Component, type ComponentProps } from '../../core/component';
import { nonEmpty, valueAt } from '../../core/data';
import { derivedName } from '../../core/names';
import { flag, readProps, struct } from '../../core/readers';
import { knownByTraits } from '../../core/renames';
import { Associations } from '../../identity/associations';
import { namespaceName } from '../../kubernetes/metadata';
import { checkWaiting, warnIfUnhosted } from '../hosting';
import { ownChart } from '../own-chart';
import { RELEASE_FIELDS } from '../props';
import {
  type InstalledRelease,
  LONGEST_RELEASE_NAME,
  type ReleaseOptions,
  installRelease,
  keepInPlace,
} from '../release';
import { checkSizeAtPlan } from '../release-size';
import { CustomOrder } from './custom-order';
import { holdObjects } from './holdings';
import { hasPods, isA, isAwaitedWorkload, isBuiltIn, isFoundation } from './kinds';
import { type Manifest, manifestsFromData, manifestsFromYaml, titleOf, withPolicy } from './manifest';

/** Props of `KubernetesObjects`. */
export interface KubernetesObjectsProps extends ComponentProps {
  /** The cluster to install into. */
  readonly cluster: ICluster;

  /**
   * Objects as data. Text arrives as written, and tokens resolve.
   * @default - only those of `yaml`
   */
  readonly objects?: Record<string, unknown>[];

  /**
   * The text of one or more YAML documents, as `kubectl apply` takes them.
   * @default - only `objects`
   */
  readonly yaml?: string;

  /**
   * The namespace of the objects that state none. It is created if it is missing.
   * @default 'default'
   */
  readonly namespace?: string;

  /**
   * Whether objects that state no `helm.sh/resource-policy` are taken over if they exist, and are never deleted.
   * @default false, which keeps only namespaces and CRDs
   */
  readonly keep?: boolean;

  /**
   * Whether the apply waits until pods, volume claims and load balancers are ready, and rolls back if they never are.
   * A release with a kept object is never rolled back.
   * @default true
   */
  readonly wait?: boolean;

  /**
   * How long an install, upgrade or removal may take.
   * @default 600
   */
  readonly timeoutSeconds?: number;
}

interface Options extends Omit<KubernetesObjectsProps, 'objects' | 'yaml'> {
  readonly objects?: Manifest[];
  readonly yaml?: Manifest[];
}

const PROPS = struct<Options>({
  ...COMPONENT_FIELDS,
  cluster: RELEASE_FIELDS.cluster,
  objects: manifestsFromData,
  yaml: manifestsFromYaml,
  namespace: namespaceName,
  keep: flag,
  wait: RELEASE_FIELDS.wait,
  timeoutSeconds: RELEASE_FIELDS.timeoutSeconds,
});

const FOUNDATIONS_SUFFIX = '-foundations';

/** Installs Kubernetes objects from data or YAML. A plan needs neither the cluster nor their CRDs. */
export class KubernetesObjects extends Component {
  /** The provider's own object for the Helm release that holds all but the namespaces and CRDs. */
  public readonly release: Release;

  public constructor(scope: Construct, id: string, props: KubernetesObjectsProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const options = readProps(checks, PROPS, props);
    const { objects = [], yaml = [], namespace = 'default', wait = true, timeoutSeconds } = options;
    const context = contextOf(options.cluster, this);
    const manifests = [...objects, ...yaml].flatMap((each) => withPolicy(checks, each, options.keep) ?? []);
    checks.require(
      (props.objects ?? props.yaml ?? undefined) !== undefined,
      () => 'objects or yaml is required. State one, or both.',
    );
    checkWaiting(checks, options);
    checks.done();
    holdObjects(checks, context, manifests, namespace);
    checks.done();
    if (manifests.length > 0) {
      knownByTraits(this, 'objects', manifests.map((each) => titleOf(checks, each, namespace)).sort());
    }

    const name = derivedName(this, LONGEST_RELEASE_NAME - FOUNDATIONS_SUFFIX.length).toLowerCase();
    const { foundations = [], contents = [] } = Object.groupBy(manifests, (each) =>
      isFoundation(each) ? 'foundations' : 'contents',
    );
    // A release of their own, since Helm looks up every kind before it creates anything.
    const base =
      foundations.length > 0 &&
      this.install('Foundations', context, foundations, {
        name: name + FOUNDATIONS_SUFFIX,
        namespace: 'kube-system',
        // Before every chart of the user's, unless that would drag what they wait for ahead of its nodes.
        stage: this._after.length > 0 ? 'afterReady' : 'nodePools',
        movesUp: { needsNodes: false },
        after: this._after,
        timeoutSeconds,
        checks,
      });
    const needsNodes = wait && contents.some(isAwaitedWorkload);
    const release = this.install('Resource', context, contents, {
      name,
      namespace,
      stage: 'workloads',
      movesUp: { needsNodes },
      after: base ? [base, ...this._after] : this._after,
      wait,
      timeoutSeconds,
      checks: base ? undefined : checks,
    });
    const remedy = 'To move, declare another construct and later delete this one; or, if they hold no data';
    keepInPlace(release, 'namespace', 'the objects', remedy);
    if (this._after.length === 0 && contents.some((each) => !isDefined(each, foundations))) {
      CustomOrder.of(context).holdBack(release);
    }
    for (const manifest of contents.filter(hasPods)) {
      const its = manifest.namespace ?? namespace;
      Associations.in(context, its).holdBack(release);
    }
    if (wait) {
      warnOfEndlessWait(checks, context, release, contents, namespace);
    }
    this.release = release.element;
  }

  private install(
    id: string,
    context: ClusterContext,
    manifests: Manifest[],
    options: Omit<ReleaseOptions, 'chart'>,
  ): InstalledRelease {
    const { secrets, objects = [] } = Object.groupBy(manifests, (each) =>
      isA(each, 'Secret') ? 'secrets' : 'objects',
    );
    const takeOwnership = manifests.some(({ isKept }) => isKept) || undefined;
    const keptCustom = manifests.filter((each) => each.isKept && !isBuiltIn(each));
    const hidden = secrets && { secrets: secrets.map(({ body }) => body) };
    const values = {
      objects: objects.map(({ body }) => body),
      // The chart ignores these. They let a plan show which Secrets come and go.
      secretNames: secrets?.map(({ name, namespace }) => (namespace ? `${namespace}/${name}` : name)),
      adoptsOnlyKept: takeOwnership,
      keptCustomKinds: nonEmpty([...new Set(keptCustom.map(({ kind }) => kind))]),
      ...hidden,
    };
    const chart = { path: ownChart(context.aws.stack, 'objects') };
    const release = installRelease(this, id, context, { ...options, chart, values, secrets: hidden, takeOwnership });
    checkSizeAtPlan(release, { values });
    return release;
  }
}

function isDefined(manifest: Manifest, foundations: Manifest[]): boolean {
  return isBuiltIn(manifest) || foundations.some(({ body }) => valueAt(body, 'spec.group') === manifest.group);
}

function warnOfEndlessWait(
  checks: Checks,
  context: ClusterContext,
  release: InstalledRelease,
  contents: Manifest[],
  defaultNamespace: string,
): void {
  const namespaces = new Set(contents.filter(isAwaitedWorkload).map(({ namespace }) => namespace ?? defaultNamespace));
  namespaces.forEach((namespace) => warnIfUnhosted(checks, context, release, namespace));
  const claim = contents.find((each) => isA(each, 'PersistentVolumeClaim') && !valueAt(each.body, 'spec.volumeName'));
  if (claim && namespaces.size === 0) {
    checks.warn(
      `${claim.place} is a volume claim, and the apply waits until it is bound. If its class waits for the first pod, as for EBS, set wait: false.`,
    );
  }
}
