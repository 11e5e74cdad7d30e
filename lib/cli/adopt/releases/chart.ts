// Where a release's chart comes from.
import { posix } from 'node:path';
import { ECR, HOST_URL } from '../../../helm/registry-hosts';
import type { Draft } from '../draft';
import type { Found } from '../inventory';
import { type Secrets, holdsSecret } from './secrets';
import { versionOf } from './values';

const URL = /^\w+:\/\//;

/** Helm reads `a/b` as a folder if there is one, and otherwise as a chart of a repository that was added as `a`. */
const FOLDER = /^(\.|\/|[A-Za-z]:[\\/]|(charts?|helm|modules)(\/|$))|\/.*\/|\.tgz$/;

function folderOf({ values }: Found): string | undefined {
  const path = posix.join(values.repository ?? '', values.chart);
  const isFolder = FOLDER.test(values.repository || values.chart) || !path.includes('/');
  return isFolder && !URL.test(values.repository || values.chart) ? path : undefined;
}

/** Why a program could not say where the chart is, if it could not. */
export function whyChartIsUnknown(found: Found): string | false {
  const { repository, chart } = found.values;
  if (found.secrets.includes('repository') || holdsSecret(`${repository} ${chart}`)) {
    return "Its chart's address is sensitive or holds a password. Declare a HelmRelease with chart.username and chart.password.";
  }
  return (
    !URL.test(repository || chart) &&
    folderOf(found) === undefined &&
    "Its chart's repository is known only by the name that `helm repo add` gave it. State its URL, apply, and adopt again."
  );
}

export function chartOf(draft: Draft, found: Found, secrets: Secrets): Record<string, unknown> {
  const { repository, chart, repository_username: username } = found.values;
  const version = versionOf(found) || undefined;
  const path = folderOf(found);
  if (path !== undefined) {
    draft.note(
      found,
      `Its chart is local. Put version ${version}, with its dependencies, at ${path} as seen from where synth runs, or change chart.path.`,
    );
    return { path };
  }
  const host = HOST_URL.exec(repository || chart)?.[0] as string;
  // ECR's tokens last for hours. The library gets its own, and ECR Public needs none.
  const needsLogin =
    found.secrets.includes('repository_password') && !ECR.test(host) && host !== 'oci://public.ecr.aws';
  return {
    name: chart,
    repository: URL.test(chart) ? undefined : repository,
    version,
    ...(needsLogin && {
      username:
        username && !holdsSecret(username)
          ? username
          : secrets.variable('repository username', "the user name for the chart's repository"),
      password: secrets.variable('repository password', "the password for the chart's repository"),
    }),
  };
}
