// The one way to install a controller. Each kind adds only its props, its policy and its values.
import type { Pod } from '../context/compute';
import type { ClusterContext } from '../context/context';
import { type Tenant, whyUnhosted } from '../context/hosts';
import { hasWayToPublicImages } from '../context/public-images';
import { lodge } from '../context/room';
import type { ClusterState } from '../context/state';
import { type Checks, show, validate } from '../core/checks';
import { claim } from '../core/claims';
import type { Component } from '../core/component';
import { type DataMap, isMap, merge, nonEmpty, valueAt, withValueAt } from '../core/data';
import { existenceOf } from '../core/existence';
import { deferred, hcl } from '../core/expression';
import { isToken } from '../core/tokens';
import { Identity, type ServiceAccount } from '../identity/identity';
import { checkPodSettings, whyBelowDefaults } from '../kubernetes/pod-settings';
import { type HelmChart, chartNameOf, chartOr, isTestedBy, shipped } from './chart';
import { checkWaiting } from './hosting';
import type { ControllerProps } from './props';
import { type InstalledRelease, type ReleaseOptions, claimRelease, installRelease } from './release';
import { checkSizeAtPlan } from './release-size';
import { readMerged } from './sensitive-values';
import { type ValuesSchema, readChartValues, refuseRoleAnnotation } from './values';

/** Dotted paths in a chart's values. */
export interface ValuesPaths {
  readonly serviceAccount?: string;
  /** Of the image's repository. False leaves the image to the values. */
  readonly image?: string | false;
  /** The parent of `podAnnotations`, `podLabels`, `nodeSelector` and `tolerations`. */
  readonly pod?: string;
}

/** The paths with their defaults. `pod` ends in a dot unless it is the top. */
export function pathsOf(stated: ValuesPaths = {}): Required<ValuesPaths> {
  const { serviceAccount = 'serviceAccount', image = 'image.repository', pod = '' } = stated;
  return { serviceAccount, image, pod: pod && `${pod}.` };
}

export interface ControllerKind {
  /** For messages, such as "the load balancer controller". */
  readonly title: string;
  /** Of the release, and by default of the service account. */
  readonly name: string;
  /** The tested chart. Absent for one of the user's. */
  readonly chart?: HelmChart;
  /** Where there is room for only one of this kind. */
  readonly onePer?: 'cluster' | 'stack';
  /** The pod that the chart and our values give, before the user's. */
  readonly pod?: Omit<Pod, 'namespace'>;
  readonly schema?: ValuesSchema;
  readonly paths?: ValuesPaths;
  /** What to do about another release of its name, if not to keep one of them. */
  readonly nameRemedy?: string;
  /** Whether `pod` is only a guess, so that it gets a warning where the cluster has nodes and none suits it. */
  readonly isPodGuessed?: boolean;
  /** What a message asks for where the public image is out of reach. */
  readonly imageProp?: string;
  /** Checks the user's raw values further, and returns them as the chart must get them. */
  read?(checks: Checks, values: DataMap): DataMap;
}

export interface Installation extends Partial<Omit<ReleaseOptions, 'values'>> {
  readonly id?: string;
  /** Our values, under the user's. Called at synth. */
  readonly values?: () => DataMap;
  /** What the check for nodes is to assume otherwise. Called at synth. */
  readonly tenant?: () => Partial<Tenant>;
}

/** A controller whose props are checked. Call `bind` for its role, and then `install`. */
export class Controller {
  public readonly namespace: string;
  public readonly serviceAccountName: string;
  public readonly chart: HelmChart;
  /** The user's values. */
  public readonly values: DataMap;
  public readonly pod: Pod;
  private readonly scope: Component;
  private readonly paths: Required<ValuesPaths>;

  /** Throws the problems that the checks hold, so make the construct's own checks first. */
  public constructor(
    private readonly checks: Checks,
    private readonly context: ClusterContext,
    private readonly props: ControllerProps,
    private readonly kind: ControllerKind,
  ) {
    this.scope = checks.scope as Component;
    this.paths = pathsOf(kind.paths);
    this.namespace = props.namespace ?? 'kube-system';
    this.serviceAccountName = props.serviceAccountName ?? kind.name;
    this.values = readMerged(checks, props, (its, raw) => this.read(its, raw));
    checkWaiting(checks, props);
    if (kind.onePer) {
      const [within, where] =
        kind.onePer === 'stack' ? [context.scope, ' in this stack'] : [context.state.construct, ''];
      claim(
        checks,
        within,
        kind.title,
        (holder) => `cluster already has ${kind.title} ${holder}${where}, and two would fight. Keep one.`,
      );
    }
    checks.done();
    claimRelease(checks, context, this.namespace, kind.name, kind.nameRemedy ?? 'Keep one.');
    checks.done();
    this.pod = this.podTolerating(kind.pod?.tolerations);
    this.chart = shipped(this.scope, chartOr(kind.chart ?? {}, props.chart));
  }

  /** The pod, with these tolerations unless the user's values have others. */
  public podTolerating(defaults: unknown): Pod {
    const [labels, nodeSelector, tolerations = defaults] = ['podLabels', 'nodeSelector', 'tolerations'].map((key) =>
      valueAt(this.values, this.paths.pod + key),
    );
    const ours = this.kind.pod?.labels;
    const all = ours && !isToken(labels) ? { ...ours, ...(labels as DataMap) } : undefined;
    return { namespace: this.namespace, labels: all, nodeSelector, tolerations };
  }

  /** What an identity for this controller is made from. */
  public get serviceAccount(): ServiceAccount {
    const { namespace, serviceAccountName, pod, props } = this;
    return { namespace, serviceAccountName, podLabels: pod.labels, identity: props.identity, role: props.role };
  }

  public bind(permissions: Partial<ServiceAccount>): Identity {
    return new Identity(this.scope, this.context, { ...permissions, ...this.serviceAccount });
  }

  public install(identity: Identity, { id = 'Release', values, tenant, ...options }: Installation): InstalledRelease {
    const { scope, context, props, kind } = this;
    const { wait = props.wait ?? true } = options;
    const release = installRelease(scope, id, context, {
      name: kind.name,
      namespace: this.namespace,
      chart: this.chart,
      chartName: chartNameOf(chartOr(kind.chart ?? {}, props.chart)),
      values: deferred(() => this.withAgreedValues(merge(values?.(), this.values), identity)),
      secrets: props.sensitiveValues,
      stage: 'controllers',
      after: scope._after,
      timeoutSeconds: props.timeoutSeconds,
      rollBack: props.rollBack,
      checks: this.checks,
      ...options,
      wait,
      dependsOn: [identity, ...(options.dependsOn ?? [])],
    });
    checkSizeAtPlan(release, props);
    if (kind.chart?.name) {
      lodge(context, {
        name: kind.chart.name,
        resource: release,
        settings: () => merge(values?.(), this.values),
        tenant: () => (wait ? { pod: this.pod, ...tenant?.() } : undefined),
      });
    }
    if (values && nonEmpty(this.values)) {
      validate(scope, () => existenceOf(scope) !== false && this.whyLimitIsTooLow(values()));
    }
    const title = kind.title.replace(/^the/, 'The');
    validate(scope, () => {
      if (existenceOf(scope) === false) {
        return false;
      }
      const unhosted = wait && whyUnhosted(context, { title, pod: this.pod, resource: release, ...tenant?.() });
      if (unhosted && kind.isPodGuessed && context.state.compute.all.length > 0) {
        return void this.checks.warnOnce(unhosted);
      }
      const imageProp = kind.imageProp ?? 'imageRepository';
      return (this.paths.image && whyImageIsOutOfReach(context.state, imageProp, props.imageRepository)) || unhosted;
    });
    return release;
  }

  private whyLimitIsTooLow(ours: DataMap): string | undefined {
    return whyBelowDefaults(this.values, ours, (path) =>
      valueAt(this.props.sensitiveValues, path) === undefined
        ? `values.${path} (${show(valueAt(this.values, path))})`
        : `sensitiveValues.${path} (hidden)`,
    );
  }

  private read(checks: Checks, raw: DataMap): DataMap {
    const { kind, props, paths } = this;
    const owned = {
      ...kind.schema?.owned,
      [`${paths.serviceAccount}.name`]: 'Use the prop serviceAccountName.',
      ...(paths.image && { [paths.image]: 'Use the prop imageRepository.' }),
    };
    refuseRoleAnnotation(checks, { values: raw }, `values.${paths.serviceAccount}.annotations`);
    const isKnown = isTestedBy(kind.chart, props.chart);
    checkPodSettings(checks, 'values', raw, { isKnown });
    const values = readChartValues(checks, raw, { ...kind.schema, owned }, isKnown);
    return kind.read?.(checks, values) ?? values;
  }

  /** Lays on what must agree with the role and the props. */
  private withAgreedValues(stated: DataMap, identity: Identity): DataMap {
    const { paths, props, context } = this;
    const isOwnPod = paths.pod === '' || !isToken(valueAt(stated, paths.pod.slice(0, -1)));
    const agreed = Object.entries({
      [`${paths.serviceAccount}.name`]: this.serviceAccountName,
      [`${paths.serviceAccount}.annotations`]: identity.serviceAccountAnnotations,
      [`${paths.pod}podAnnotations`]:
        isOwnPod && identity.usesIrsa(context.aws) !== false ? identity.podAnnotations : undefined,
      ...(paths.image && { [paths.image]: props.imageRepository }),
    });
    return agreed.reduce((values, [path, ours]) => {
      const theirs = valueAt(values, path);
      const both = !isMap(ours)
        ? ours
        : isToken(theirs)
          ? hcl`merge(${theirs}, ${ours})`
          : { ...(isMap(theirs) && theirs), ...ours };
      return ours === undefined ? values : withValueAt(values, path, both);
    }, stated);
  }
}

/** Why nodes could not pull an image that is left at its public default, with the remedy, if they could not. */
export function whyImageIsOutOfReach(state: ClusterState, prop: string, stated: string | undefined): string | false {
  return (
    stated === undefined &&
    state.isIsolated &&
    !hasWayToPublicImages(state) &&
    `${prop} is needed, since the cluster's subnets have no way to a public registry. Copy the image to your ECR and name it there.`
  );
}
