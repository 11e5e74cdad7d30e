// An OCI registry is logged in to by a provider, never by a release: a release would plan each new token, and at an
// upgrade it logs in with the password of its last apply.
import type { ReleaseConfig } from '@cdktf/provider-helm/lib/release';
import type { ClusterContext } from '../context/context';
import { type Condition, hcl } from '../core/expression';
import { matches, not, onlyIf } from '../core/logic';
import type { Resource } from '../core/resource';
import { fragmentsOf, isToken } from '../core/tokens';
import type { HelmChart } from './chart';
import { ECR, HOST_URL } from './registry-hosts';
import { RegistryLogins } from './registry-logins';

function locationOf({ repository, name = '' }: HelmChart): string {
  return repository ?? name;
}

function isRegistry(location: string): Condition {
  const [start] = fragmentsOf(location);
  return typeof start === 'string' && start.includes('://')
    ? start.startsWith('oci://')
    : matches(location, /^oci:\/\//);
}

/** The scheme and host, which are known at synth if only the path has tokens. */
function hostUrlOf(location: string): string {
  const start = /^([^/]*\/\/)?[^/]*/.exec(location)?.[0] as string;
  return isToken(start) ? hcl`regex(${HOST_URL.source}, ${start})`.text : start;
}

/** A release's arguments for a repository that is no registry. */
export function repositoryCredentials(chart: HelmChart): Partial<ReleaseConfig> {
  if (chart.username === undefined) {
    return {};
  }
  const isDue = not(isRegistry(locationOf(chart)));
  return {
    repositoryUsername: onlyIf(isDue, hcl`sensitive(${chart.username})`.text),
    repositoryPassword: onlyIf(isDue, hcl`sensitive(${chart.password})`.text),
  };
}

/** Gives what pulls a chart a provider that is logged in to its registry, if it may be in a private one. */
export function logInToRegistry(context: ClusterContext, puller: Resource, chart: HelmChart): void {
  const location = locationOf(chart);
  if (isRegistry(location) === false) {
    return;
  }
  const { username, password } = chart;
  const url = hostUrlOf(location);
  if (username !== undefined || matches(url, ECR) !== false) {
    RegistryLogins.of(context).add(puller, { url, username, password });
  }
}
