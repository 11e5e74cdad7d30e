import type { Release } from '@cdktf/provider-helm/lib/release';
import type { Construct } from 'constructs';
import { contextOf } from '../../context/cluster-base';
import type { ClusterContext } from '../../context/context';
import { Checks, show, validate } from '../../core/checks';
import { Component } from '../../core/component';
import { equal, lookUp, not, oneOf } from '../../core/logic';
import { readProps } from '../../core/readers';
import { known } from '../../core/tokens';
import { Controller } from '../../helm/controller';
import { autoscalerStatements } from '../../iam/permissions/autoscaler';
import type { IRole } from '../../iam/role';
import { granteeIn } from '../../identity/grantee';
import { isAtLeast, isOlderRelease, minorOf } from '../../kubernetes/version';
import { type ClusterAutoscalerProps, PROPS } from './props';
import { whyNodesWouldSeemUnready } from './startup-taints';
import { CHART, IMAGE_TAGS, OLDEST_CHARTS, VALUES } from './upstream';
import { RELEASE_NAME, TOLERATIONS, ourValues, secretsOf, usersValues } from './values';

/** What a cluster has at most one of. */
export const AUTOSCALER = 'cluster-autoscaler';

const POD_LABELS = { 'app.kubernetes.io/name': 'aws-cluster-autoscaler', 'app.kubernetes.io/instance': RELEASE_NAME };

/** cluster-autoscaler, with its role. It resizes every managed and self-managed group of the cluster. */
export class ClusterAutoscaler extends Component {
  /** The autoscaler's role. */
  public readonly role: IRole;

  /** The provider's own object for the release, for settings that have no prop here. */
  public readonly release: Release;

  public constructor(scope: Construct, id: string, props: ClusterAutoscalerProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const options = readProps(checks, PROPS, props);
    const context = contextOf(options.cluster, this);
    const tag = imageTag(checks, options, context.facts.version);
    checkChartVersion(checks, options, context.facts.version);
    const controller = new Controller(checks, context, options, {
      title: AUTOSCALER,
      name: RELEASE_NAME,
      chart: CHART,
      onePer: 'cluster',
      pod: { labels: POD_LABELS, tolerations: TOLERATIONS },
      schema: VALUES,
      paths: { serviceAccount: 'rbac.serviceAccount' },
      read: (its, values) => usersValues(its, { ...options, values }),
    });

    const identity = controller.bind({ statements: autoscalerStatements(granteeIn(this, context)) });
    this.role = identity.role;
    this.release = controller.install(identity, {
      values: () => ourValues(context, tag, controller.values),
      secrets: secretsOf(options),
    }).element;
    validate(this, () => whyItWouldFight(context));
    validate(this, () => whyNodesWouldSeemUnready(context.state));
  }
}

/** Tags are looked up or stated, never computed: a made-up one may not exist. */
function imageTag(checks: Checks, { imageTag: stated }: ClusterAutoscalerProps, version: string): string {
  if (stated) {
    checks.require(
      equal(minorOf(stated), minorOf(version)),
      () =>
        `imageTag (${show(stated)}) is not for the cluster's version (${show(version)}). Use a v${version}.x release, or leave it out.`,
    );
    return stated;
  }
  checks.require(
    oneOf(version, Object.keys(IMAGE_TAGS)),
    () =>
      `imageTag is needed for version ${show(version)}, for which cdktf-eks knows no image. State a published v${version}.x release.`,
  );
  return lookUp(IMAGE_TAGS, version, '');
}

function checkChartVersion(checks: Checks, { chart }: ClusterAutoscalerProps, version: string): void {
  // Another name is another chart, with its own versions.
  const stated = /^v?(\d+\.\d+\.\d+)$/.exec(
    (chart?.name ?? CHART.name) === CHART.name ? (known(chart?.version) ?? '') : '',
  )?.[1];
  for (const { minor, chart: oldest } of OLDEST_CHARTS) {
    checks.require(
      !stated || !isOlderRelease(stated, oldest) || not(isAtLeast(version, minor)),
      () =>
        `chart.version (${show(stated)}) lacks permissions that the image for version ${show(version)} needs, so it would never scale. Use ${oldest} or later.`,
    );
  }
}

function whyItWouldFight({ state }: ClusterContext): string | undefined {
  const pinned = state.compute.all.filter(({ pinnedSize }) => pinnedSize !== undefined);
  const groups = pinned.map(({ construct, pinnedSize }) => `desiredSize (${pinnedSize}) of ${construct.node.path}`);
  return pinned.length > 0
    ? `The autoscaler would fight Terraform over ${groups.join(' and ')}. Use initialSize instead, or make minSize and maxSize equal.`
    : undefined;
}
