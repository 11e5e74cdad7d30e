// Helm installs a chart's crds/ folder once and never upgrades it.
import type { DataHelmTemplate } from '@cdktf/provider-helm/lib/data-helm-template';
import type { Release } from '@cdktf/provider-helm/lib/release';
import { Construct } from 'constructs';
import type { ClusterContext } from '../context/context';
import type { DataMap } from '../core/data';
import { yaml } from '../core/encode';
import { asWritten, deferred } from '../core/expression';
import { Resource } from '../core/resource';
import type { HelmChart } from './chart';
import { ownChart } from './own-chart';
import { logInToRegistry } from './private-charts';
import { type ReleaseOptions, installRelease } from './release';

/** What users may set on the provider's own object so that it can fetch the chart. */
const REPOSITORY_SETTINGS = [
  'repositoryUsername',
  'repositoryPassword',
  'repositoryCaFile',
  'repositoryCertFile',
  'repositoryKeyFile',
  'passCredentials',
] as const;

export interface ChartCrdsOptions extends Pick<ReleaseOptions, 'name' | 'stage' | 'after' | 'timeoutSeconds'> {
  /** The chart that holds the CRDs. */
  readonly chart: HelmChart;
  /** The least with which that chart renders. */
  readonly placeholders: DataMap;
  /** That chart's own release. Called at synth. */
  readonly owner: () => Release;
}

/** A release that keeps a chart's CRDs at the chart's version. It adopts those that are there, and deletes none. */
export function installChartCrds(parent: Construct, context: ClusterContext, options: ChartCrdsOptions): Resource {
  const { chart, placeholders, owner, ...release } = options;
  const scope = new Construct(parent, 'Crds');
  const exists = (): boolean => owner().skipCrdsInput !== true;
  const settings = REPOSITORY_SETTINGS.map((key) => {
    const setting = deferred(() => asWritten(owner()[`${key}Input`]));
    // jsii holds each argument to its declared type.
    return [key, key === 'passCredentials' ? setting : setting.text];
  });
  const template = new Resource<typeof DataHelmTemplate>(
    scope,
    'Chart',
    'data.helm_template',
    {
      name: options.name,
      chart: chart.path ?? (chart.name as string),
      repository: chart.repository,
      version: chart.version,
      values: [yaml(placeholders)],
      ...Object.fromEntries(settings),
    },
    { provider: context.helmProvider, exists },
  );
  logInToRegistry(context, template, chart);
  const values = { files: template.attribute('crds') };
  return installRelease(scope, 'Release', context, {
    ...release,
    namespace: 'kube-system',
    chart: { path: ownChart(context.aws.stack, 'crds') },
    values,
    // No secret, but thousands of lines that would bury the rest of a plan.
    secrets: values,
    takeOwnership: true,
    exists,
  });
}
