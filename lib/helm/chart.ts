import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { TerraformAsset } from 'cdktf';
import type { Construct } from 'constructs';
import { type Checks, show } from '../core/checks';
import { formerLogicalId } from '../core/origin';
import { type Reader, refined, struct, text } from '../core/readers';
import { isToken } from '../core/tokens';
import { isOlderRelease } from '../kubernetes/version';
import { DiscreetChecks } from './discreet-checks';

/** Where a chart comes from: a repository, or a path. For a chart that has a default, state only what differs. */
export interface HelmChart {
  /**
   * The chart's name in its repository, or its whole URL.
   * @default - none, for a chart at a `path`
   */
  readonly name?: string;

  /**
   * An `https://` or `oci://` repository.
   * @default - none, for a chart at a `path`
   */
  readonly repository?: string;

  /**
   * The chart's exact version, such as `1.19.1`.
   * @default - the newest at the first apply, then held
   */
  readonly version?: string;

  /**
   * A chart's folder or archive on the machine that runs synth, relative to the working directory.
   * It is copied into the output.
   * @default - the chart comes from its repository
   */
  readonly path?: string;

  /**
   * The user name for a private repository. No plan prints it. ECR needs none.
   * @default - anonymous, or for ECR the AWS provider's identity
   */
  readonly username?: string;

  /**
   * That user's password or token, best from a sensitive variable. No plan prints it.
   * @default - none
   */
  readonly password?: string;
}

/** An archive is a gzip file, and so begins with these. */
const GZIP_START = [0x1f, 0x8b];

function isChartAt(path: string): boolean {
  return statSync(path).isFile()
    ? Buffer.from(GZIP_START).equals(readFileSync(path).subarray(0, GZIP_START.length))
    : existsSync(join(path, 'Chart.yaml'));
}

const chartPath = refined(text({ maxLength: 4096, trustTokens: true }), (path, prop, checks) => {
  const isChart = isToken(path) || (existsSync(path) && isChartAt(path));
  return isChart
    ? path
    : checks.refuse(
        `${prop} (${show(path)}) is neither a chart archive nor a folder with a Chart.yaml. A relative path starts at the working directory.`,
      );
});

/** Addresses that people copy from a browser or a chart's page, which serve no index of charts. */
const NO_REPOSITORY: [RegExp, string][] = [
  [/\/index\.yaml$/i, "is the repository's index. Leave out /index.yaml"],
  [/^https?:\/\/\d{12}\.dkr[.-]ecr/i, 'is an ECR registry. Begin it with oci://'],
  [/\.tgz$/i, "is a chart's archive. Make it the chart's name, with no repository"],
  [
    /^https?:\/\/(www\.)?(artifacthub\.io\/packages\/|github\.com\/[^/]+\/[^/]+(\/(tree|blob)\/|$))/i,
    'is a web page. Use the URL that the chart gives for `helm repo add`, or check it out and use path',
  ],
];

const repositoryUrl = text({
  pattern: /^[a-z][a-z0-9+]*:\/\/\S+$/,
  expected: 'a URL such as https://... or oci://...',
  maxLength: 2048,
  trustTokens: true,
  clean: (url) =>
    url
      .trim()
      .replace(/\/$/, '')
      .replace(/^\w+:/, (scheme) => scheme.toLowerCase()),
});

const repository = refined(repositoryUrl, (url, path, checks) => {
  const problem = NO_REPOSITORY.find(([pattern]) => pattern.test(url))?.[1];
  return problem ? checks.refuse(`${path} (${show(url)}) ${problem}.`) : url;
});

/** Helm would find a chart for a range, but the provider fails a plan whose chart has another version than the stated. */
const version = refined(text({ maxLength: 128 }), (stated, path, checks) =>
  isToken(stated) || /^v?\d+(\.\d+){0,2}([-+_][\w.+-]+)?$/.test(stated)
    ? stated
    : checks.refuse(
        `${path} (${show(stated)}) must be an exact version, such as 1.19.1, and no range or tag. State one, or leave it out.`,
      ),
);

/** As typed, but for the line break that ends a file. No message shows it. */
const credential: Reader<string> = (input, path, checks) =>
  text({ clean: (typed) => typed.replace(/\r?\n$/, '') })(input, path, new DiscreetChecks(checks));

const chartFields = struct<HelmChart>({
  name: text({ pattern: /^\S+$/, expected: "a chart's name", maxLength: 512 }),
  repository,
  version,
  path: chartPath,
  username: credential,
  password: credential,
});

/** Nothing if a field is refused, so that it is not reported as missing too. */
const wholeChart: Reader<HelmChart> = (input, path, checks) => {
  const chart = chartFields(input, path, checks);
  const isLost = ([key, value]: [string, unknown]): boolean =>
    value !== undefined && value !== null && !Object.hasOwn(chart ?? {}, key);
  return chart && !Object.entries(input as object).some(isLost) ? chart : undefined;
};

export const helmChart = refined(wholeChart, (chart, path, checks) => {
  const { path: location, ...remote } = chart;
  if (location && Object.keys(remote).length > 0) {
    return checks.refuse(
      `${path}.path (${show(location)}) is the whole location, so ${Object.keys(remote).join(' and ')} would have no effect. Keep one or the other.`,
    );
  }
  const { name = '', repository: url = '' } = chart;
  if ((chart.username === undefined) !== (chart.password === undefined)) {
    return checks.refuse(`${path}.username and ${path}.password go together, and Helm ignores one alone. State both.`);
  }
  if (/^\w+:\/\/[^/]*:[^/]*@/.test(url || name)) {
    checks.warn(`${path} has a password in its URL, which plans print. Use ${path}.username and ${path}.password.`);
  }
  // An OCI registry has folders, and an index has none.
  if (url && (isUrl(name) || (name.includes('/') && /^https?:/.test(url)))) {
    const remedy = isUrl(name) ? 'Leave out repository' : `Write "${name.replace(/^.*\//, '')}" alone`;
    return checks.refuse(`${path}.name (${show(name)}) already says where the chart is. ${remedy}.`);
  }
  if (repeatsName(url, name)) {
    checks.warn(
      `${path}.repository (${show(url)}) ends in the chart's name, so Helm would pull ${url}/${name}. Unless the chart is there, leave out the last /${name}.`,
    );
  }
  return chart;
});

/** A registry's first folder is its owner's, who may be named like the chart. Mirrors keep Karpenter's below their own. */
function repeatsName(url: string, name: string): boolean {
  const folders = url.startsWith('oci://') ? url.split('/').slice(3) : [];
  return folders.length > 1 && folders.at(-1) === name && (name !== 'karpenter' || folders.at(-2) === name);
}

function isUrl(name = ''): boolean {
  return name.includes('://');
}

/** A chart's name without its location and version. For a folder, that of the folder. */
export function chartNameOf({ name, path = '' }: HelmChart): string {
  return basename(name ?? path).replace(/(-v?\d.*)?\.tgz$|[:@].*$/, '');
}

export function checkChartIsComplete(checks: Checks, { name, repository, path }: HelmChart): void {
  if (!path && !(name && (repository || isToken(name) || isUrl(name)))) {
    checks.refuse(`chart (${name ? show(name) : 'empty'}) needs a name and a repository, or a path.`);
  }
}

/** A default chart with what the user stated on top. */
export function chartOr(defaults: HelmChart, stated: HelmChart = {}): HelmChart {
  // A password goes only to the repository that it was stated for.
  const isElsewhere = isUrl(stated.name) || (stated.repository ?? defaults.repository) !== defaults.repository;
  const { username, password, ...anonymous } = defaults;
  const chart = stated.path
    ? stated
    : { ...anonymous, ...(username && !isElsewhere && { username, password }), ...stated };
  return isUrl(chart.name) ? { ...chart, repository: undefined } : chart;
}

/** Whether the stated chart is the tested one, at a version that has no value which that lacks. */
export function isTestedBy(tested: HelmChart | undefined, stated: HelmChart = {}): boolean {
  const { name, version = '' } = chartOr(tested ?? {}, stated);
  const release = /^v?(\d+\.\d+\.\d+)$/.exec(version)?.[1];
  return name === tested?.name && release !== undefined && !isOlderRelease(tested?.version ?? '0.0.0', release);
}

/** A new path would plan an upgrade, so the copy stays where it was when its construct moves. */
class ChartAsset extends TerraformAsset {
  public get path(): string {
    const former = formerLogicalId(this);
    return former ? super.path.replace(/(?<=^assets\/)[^/]+/, former) : super.path;
  }
}

/** The chart with a local path turned into a copy in the output, whose path is the same on every machine. */
export function shipped(scope: Construct, chart: HelmChart): HelmChart {
  const isLocal = chart.path && !isToken(chart.path);
  return isLocal ? { path: `./${new ChartAsset(scope, 'Chart', { path: resolve(chart.path) }).path}` } : chart;
}
