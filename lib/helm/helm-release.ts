import { basename } from 'node:path';
import type { Release } from '@cdktf/provider-helm/lib/release';
import { TerraformStack } from 'cdktf';
import { Construct } from 'constructs';
import { contextOf } from '../context/cluster-base';
import type { ClusterContext } from '../context/context';
import { Checks } from '../core/checks';
import { Component } from '../core/component';
import { merge } from '../core/data';
import { formerLogicalId } from '../core/origin';
import { type Fields, flag, readProps, required, struct } from '../core/readers';
import { knownByTraits } from '../core/renames';
import type { Stage } from '../core/stages';
import { Associations } from '../identity/associations';
import { nameFromId, namespaceName, objectName } from '../kubernetes/metadata';
import { checkPodSettings } from '../kubernetes/pod-settings';
import { type HelmChart, chartNameOf, checkChartIsComplete, helmChart, shipped } from './chart';
import { isCrdChart } from './failure';
import { checkWaiting, warnIfUnhosted } from './hosting';
import { RELEASE_FIELDS, type ReleaseProps } from './props';
import {
  type InstalledRelease,
  LONGEST_RELEASE_NAME,
  type ReleaseOptions,
  claimRelease,
  installRelease,
  keepInPlace,
} from './release';
import { checkSizeAtPlan } from './release-size';
import { secretDocument } from './sensitive-values';

/** Props of `HelmRelease`. */
export interface HelmReleaseProps extends ReleaseProps {
  /** Where the chart comes from. */
  readonly chart: HelmChart;

  /**
   * The release's name.
   * @default - the construct's id in lower case with dashes
   */
  readonly name?: string;

  /**
   * The namespace to install into.
   * @default 'default'
   */
  readonly namespace?: string;

  /**
   * Whether to create the namespace if it is missing.
   * @default true
   */
  readonly createNamespace?: boolean;

  /**
   * Whether this chart is the cluster's CNI, and so is installed before the first node.
   * @default false
   */
  readonly providesCni?: boolean;

  /**
   * A whole YAML document of values, best from a sensitive variable. No plan prints it. `values` is merged over it.
   * @default - none
   */
  readonly sensitiveValuesYaml?: string;
}

export const HELM_RELEASE_FIELDS: Fields<HelmReleaseProps> = {
  ...RELEASE_FIELDS,
  chart: required(helmChart),
  name: objectName(LONGEST_RELEASE_NAME),
  namespace: namespaceName,
  createNamespace: flag,
  providesCni: flag,
  sensitiveValuesYaml: secretDocument,
};

const PROPS = struct(HELM_RELEASE_FIELDS);

/** Installs a Helm chart once the cluster is ready for workloads, and removes it while the cluster still is. */
export class HelmRelease extends Component {
  /** The provider's own object for the release, for settings that have no prop here. */
  public readonly release: Release;

  public constructor(scope: Construct, id: string, props: HelmReleaseProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const options = readProps(checks, PROPS, props);
    const context = contextOf(options.cluster, this);
    const settings = usersRelease(checks, context, options, 'workloads');
    checkWaiting(checks, { ...options, wait: settings.wait });
    checkPodSettings(checks, 'values', options.values ?? {}, { isKnown: false });
    checks.done();
    claimRelease(checks, context, settings.namespace, settings.name, 'Give one of them another name.');
    checks.done();

    const chartName = chartNameOf(options.chart);
    const release = installRelease(this, 'Resource', context, {
      ...settings,
      chart: shipped(this, options.chart),
      chartName,
      values: options.sensitiveValues ? merge(options.values, options.sensitiveValues) : options.values,
      secrets: options.sensitiveValues,
      after: this._after,
      checks,
    });
    guardUsersRelease(context, release, settings.namespace);
    checkSizeAtPlan(release, options);
    if (settings.wait && !isCrdChart(chartName)) {
      warnIfUnhosted(checks, context, release, settings.namespace);
    }
    this.release = release.element;
  }
}

/** Checks the props of a release of the user's own chart, and fills in their defaults. */
export function usersRelease(
  checks: Checks,
  context: ClusterContext,
  props: HelmReleaseProps,
  stage: Stage,
): Omit<ReleaseOptions, 'chart' | 'values'> {
  const { name = nameFromId(checks.scope, LONGEST_RELEASE_NAME), namespace = 'default', providesCni = false } = props;
  const { chart, createNamespace, timeoutSeconds, rollBack, sensitiveValuesYaml, wait = !providesCni } = props;
  checkChartIsComplete(checks, chart);
  if (providesCni) {
    takeOverCni(checks, context, props);
  }
  knownByTraits(checks.scope, 'release', props.name, namespace, chart.name ?? basename(chart.path ?? ''));
  const place = providesCni ? { stage: 'networking' as const } : { stage, movesUp: { needsNodes: wait } };
  return { name, namespace, createNamespace, timeoutSeconds, wait, rollBack, sensitiveValuesYaml, ...place };
}

/** Such a release may hold data, and its pods may use any identity of their namespace. */
export function guardUsersRelease(context: ClusterContext, release: InstalledRelease, namespace: string): void {
  Associations.in(context, namespace).holdBack(release);
  for (const prop of ['name', 'namespace'] as const) {
    const remedy = 'To move, add a second HelmRelease and later delete this one; or, if it holds no data';
    keepInPlace(release, prop, 'the release, and delete its volumes', remedy);
  }
}

/** Moves to a construct's release that of a `HelmRelease` which stood in its place. */
export function succeedHelmRelease(scope: Construct, release: InstalledRelease): void {
  const former = new Construct(scope, 'Resource');
  const id = formerLogicalId(former) ?? TerraformStack.of(scope).getLogicalId(former.node);
  release.element.moveFromId(`helm_release.${id}`);
}

function takeOverCni(checks: Checks, { state }: ClusterContext, { wait }: HelmReleaseProps): void {
  if (wait && !state.facts.isExisting) {
    checks.refuse('wait (true) would never end with providesCni, since the nodes come after this release. Remove it.');
  }
  if (state.holderOf('add-on vpc-cni')?.node.scope === state.construct) {
    checks.warn(
      "providesCni: this chart runs beside the VPC CNI. To replace that, set the cluster's coreAddons.vpcCni.enabled to false.",
    );
  }
}
