// The charts of a cluster, in every stack, for rules that ask whether something is installed, and when.
import type { Construct } from 'constructs';
import type { ClusterState } from '../context/state';
import type { Resource } from '../core/resource';
import { shared } from '../core/shared';

export interface InstalledChart {
  readonly construct: Construct;
  readonly release: Resource;
  readonly releaseName: string;
  /** Without its location and version. */
  readonly chartName: string;
  /** Data, which may be deferred. */
  readonly values: unknown;
  readonly providesCni: boolean;
}

/** Ask it at synth, when all are declared. */
export function chartsOf({ construct }: ClusterState): InstalledChart[] {
  return shared(construct, 'installed charts', () => []);
}

/** Those whose release or chart is named so. */
export function chartsNamed(state: ClusterState, name: RegExp): InstalledChart[] {
  return chartsOf(state).filter(({ releaseName, chartName }) => name.test(releaseName) || name.test(chartName));
}
