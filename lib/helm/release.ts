import type { Release } from '@cdktf/provider-helm/lib/release';
import type { Construct } from 'constructs';
import type { ClusterContext } from '../context/context';
import { joinOrder } from '../context/order';
import { whyTokenCannotFollow } from '../context/token-command';
import { Checks, show, validate } from '../core/checks';
import type { DataMap } from '../core/data';
import { type Condition, deferred, resolved } from '../core/expression';
import type { Place } from '../core/ordering';
import { type Dependency, Resource } from '../core/resource';
import { AccessCheck } from './access-check';
import type { HelmChart } from './chart';
import { isCrdChart, settleFailure } from './failure';
import { chartsOf } from './installed-charts';
import { watchForPending } from './pending-watch';
import { logInToRegistry, repositoryCredentials } from './private-charts';
import { checkReleaseSize } from './release-size';
import { documentsOf, metadataMask } from './sensitive-values';

/** Helm's limit for a release's name. */
export const LONGEST_RELEASE_NAME = 53;

const BUILT_IN_NAMESPACES = ['default', 'kube-system'];

export type InstalledRelease = Resource<typeof Release>;

export interface ReleaseOptions extends Place {
  readonly name: string;
  readonly namespace: string;
  /** A path must be one that Terraform can read: see `shipped`. */
  readonly chart: HelmChart;
  /** Data, which may hold tokens and deferred values. */
  readonly values?: unknown;
  /** Its paths tell which of `values` no plan may print. */
  readonly secrets?: DataMap;
  /** A document under `values`, which no plan may print. */
  readonly sensitiveValuesYaml?: string;
  /** The chart's name, from `chartNameOf`. Absent for the charts that only serve others, such as this package's own. */
  readonly chartName?: string;
  readonly wait?: boolean;
  /** State false for objects that may have been there before, and whose loss would do harm. */
  readonly rollBack?: boolean;
  readonly timeoutSeconds?: number;
  readonly createNamespace?: boolean;
  readonly skipCrds?: boolean;
  readonly takeOwnership?: boolean;
  readonly dependsOn?: readonly (Dependency | undefined)[];
  readonly exists?: () => Condition;
  readonly checks?: Checks;
}

/** Refuses a second release of one name in one namespace, which would fail at apply. */
export function claimRelease(
  checks: Checks,
  { state }: ClusterContext,
  namespace: string,
  name: string,
  remedy: string,
): void {
  const release = resolved(checks.scope, `${namespace}/${name}`);
  state.claim(
    checks,
    `release ${release}`,
    (holder) => `The release ${show(release)} is also installed by ${holder}. ${remedy}`,
  );
}

/** Creates a `helm_release` in its place in the cluster's order. */
export function installRelease(
  scope: Construct,
  id: string,
  context: ClusterContext,
  options: ReleaseOptions,
): InstalledRelease {
  const {
    chart,
    namespace,
    values,
    secrets,
    chartName,
    sensitiveValuesYaml,
    wait = true,
    rollBack = !isCrdChart(chartName),
  } = options;
  const release = new Resource<typeof Release>(
    scope,
    id,
    'helm_release',
    {
      name: options.name,
      namespace,
      createNamespace: options.createNamespace ?? !BUILT_IN_NAMESPACES.includes(namespace),
      chart: chart.path ?? (chart.name as string),
      repository: chart.repository,
      version: chart.version,
      ...repositoryCredentials(chart),
      // Documents, never `set`, which splits at commas and guesses types.
      values: documentsOf(values, secrets, sensitiveValuesYaml),
      skipCrds: options.skipCrds,
      takeOwnership: options.takeOwnership,
      wait,
      // The only limit: the provider never passes the deadline of its own `timeouts` to Helm.
      timeout: options.timeoutSeconds ?? 600,
      maxHistory: 10,
    },
    {
      provider: context.helmProvider,
      dependsOn: [context.adminAccess, ...(options.dependsOn ?? [])],
      // With no version, the provider would plan an upgrade for every chart that is published.
      ignoreChanges: chart.path || chart.version ? [] : ['version'],
      exists: options.exists,
      checks: options.checks,
    },
  );
  // `atomic` forces a wait.
  settleFailure(scope, release.element, wait && rollBack);
  // An override, because the binding has no such argument.
  release.element.addOverride('metadata', metadataMask(values, secrets, sensitiveValuesYaml));
  logInToRegistry(context, release, chart);
  AccessCheck.of(context).cover(release, namespace);
  context.shared('ReleaseStatus', (watchId) => watchForPending(context, watchId));
  context.releases.push(release);
  joinOrder(scope, context, release, options);
  checkReleaseSize(release, new Checks(scope), values, chartName === undefined);
  if (chartName !== undefined) {
    const providesCni = options.stage === 'networking';
    chartsOf(context.state).push({
      construct: scope,
      release,
      releaseName: options.name,
      chartName,
      values,
      providesCni,
    });
  }
  context.shared('HelmAuthentication', () => validate(context.scope, () => authenticationProblem(context)));
  return release;
}

/** Refuses at plan a change that has Helm uninstall the release. `harm` follows those words. */
export function keepInPlace(release: InstalledRelease, prop: 'name' | 'namespace', harm: string, remedy: string): void {
  release.keep(
    prop,
    (was, now) =>
      `${prop} cannot change from ${show(was)} to ${show(now)}: Helm would uninstall ${harm}. Set it back. ${remedy}, apply with -replace=${deferred(() => release.address)}.`,
  );
}

function authenticationProblem(context: ClusterContext): string | undefined {
  const reason = context.isHelmProviderOurs ? whyTokenCannotFollow(context.aws) : undefined;
  return (
    reason &&
    `The AWS provider ${reason}, which \`aws eks get-token\` cannot do, so Helm would be locked out. Describe that identity in an AWS profile and set the provider's profile, or give the cluster a helmProvider.`
  );
}
