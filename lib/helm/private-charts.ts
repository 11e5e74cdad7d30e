// An OCI registry is logged in to by the provider, never by a release: a release would plan each new token, and at an
// upgrade it logs in with the password of its last apply.
import type { DataAwsEcrAuthorizationToken } from '@cdktf/provider-aws/lib/data-aws-ecr-authorization-token';
import type { HelmProvider } from '@cdktf/provider-helm/lib/provider';
import type { ReleaseConfig } from '@cdktf/provider-helm/lib/release';
import { Construct } from 'constructs';
import type { ClusterContext } from '../context/context';
import { isList, mapDefined, sortedBy } from '../core/data';
import { type Condition, type Expression, asWritten, deferred, hcl, resolved } from '../core/expression';
import { and, equal, matches, not, onlyIf, or } from '../core/logic';
import type { Resource } from '../core/resource';
import { shared } from '../core/shared';
import { fragmentsOf, isToken } from '../core/tokens';
import type { HelmChart } from './chart';

/** Captures the region. Source of the names: awslabs/amazon-ecr-credential-helper. Only these hosts get a token. */
const ECR =
  /^oci:\/\/\d{12}\.dkr[.-]ecr(?:-fips)?\.([a-z0-9-]+)\.(?:amazonaws\.(?:com|com\.cn|eu)|on\.aws|on\.amazonwebservices\.com\.cn|c2s\.ic\.gov|sc2s\.sgov\.gov|cloud\.adc-e\.uk|csp\.hci\.ic\.gov)$/;

/** The start of a region's name that tells its partition. It is empty for the commercial one. */
const PARTITION = /^(?:cn-|us-gov-|eusc-|[a-z]+-iso[a-z]?-)?/;

/** Empty for a location that is no registry's. */
const HOST_URL = /^(?:oci:\/\/[^/]*)?/;

interface Login {
  /** `oci://` and a host. With tokens, it may turn out to be no registry's. */
  readonly url: string;
  readonly username: string;
  readonly password: string;
  readonly release: Resource;
}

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
  const written = HOST_URL.exec(location)?.[0];
  return written && !isToken(written) ? written : hcl`regex(${HOST_URL.source}, ${location})`.text;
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

/** Has the provider log in to the chart's registry, if it is in one that is private. */
export function logInToRegistry(context: ClusterContext, release: Resource, chart: HelmChart): void {
  const location = locationOf(chart);
  if (isRegistry(location) === false) {
    return;
  }
  const { username, password } = chart;
  const url = hostUrlOf(location);
  if (username !== undefined && password !== undefined) {
    Registries.of(context).add({ url, username, password, release });
  } else if (matches(url, ECR) !== false) {
    Registries.of(context).addIfEcr(url);
  }
}

/** The logins of one Helm provider, which holds one for each host. */
class Registries extends Construct {
  private readonly stated = new Map<string, Login>();
  private readonly maybeEcr = new Map<string, string>();
  private tokens?: Expression;

  public static of(context: ClusterContext): Registries {
    return context.shared('Registries', (id) => new Registries(context, id));
  }

  private constructor(
    private readonly context: ClusterContext,
    id: string,
  ) {
    super(context.scope, id);
    // A provider of the user's may serve several clusters.
    const { helmProvider } = context;
    const all = shared(helmProvider, 'Registries', (): Registries[] => {
      const lists = (): unknown[] => [
        ...sortedBy(all, ({ node }) => node.path).map((each) => each.logins()),
        ownLogins(helmProvider),
      ];
      // The last login to a host holds, and the user's own come last.
      helmProvider.addOverride(
        'registries',
        deferred(() => hcl`flatten(${lists()})`),
      );
      return [];
    });
    all.push(this);
  }

  public add(login: Login): void {
    const first = this.stated.getOrInsert(resolved(this, login.url), login);
    if (first !== login) {
      const isSame = and(equal(first.username, login.username), equal(first.password, login.password));
      login.release.require(() => ({
        condition: or(not(isRegistry(login.url)), isSame),
        message: `chart has another username or password than ${first.release.element.node.scope?.node.path} for the same registry, and Helm holds one login for each. Give both the same.`,
      }));
    }
  }

  public addIfEcr(url: string): void {
    this.maybeEcr.set(resolved(this, url), url);
    this.tokens ??= this.context.aws
      .resource<typeof DataAwsEcrAuthorizationToken>(
        this,
        'Ecr',
        'data.aws_ecr_authorization_token',
        { region: hcl`regex(${ECR.source}, each.key)[0]`.text },
        { forEach: deferred(() => this.ecrUrls()) },
      )
      .attribute('');
  }

  /** An identity gets no token in another partition. There Helm is left with the logins of its machine. */
  private ecrUrls(): Expression {
    const partitionOf = (region: unknown): Expression => hcl`regex(${PARTITION.source}, ${region})`;
    const its = partitionOf(hcl`regex(${ECR.source}, url)[0]`);
    const urls = inOrder(this.maybeEcr);
    const taken = [
      ...inOrder(this.stated).map(({ url }) => url),
      hcl`[for each in ${ownLogins(this.context.helmProvider)} : regex(${HOST_URL.source}, each.url)]`,
    ];
    return hcl`toset([for url in ${urls} : url if try(${its} == ${partitionOf(this.context.aws.region)}, false) && !contains(flatten(${taken}), url)])`;
  }

  private logins(): unknown[] {
    const stated = inOrder(this.stated).map(
      ({ url, username, password }) => hcl`[for each in [${{ url, username, password }}] : each if ${isRegistry(url)}]`,
    );
    const ecr =
      this.tokens &&
      hcl`[for url, token in ${this.tokens} : {url = url, username = token.user_name, password = token.password}]`;
    return [...stated, ecr];
  }
}

function inOrder<T>(map: Map<string, T>): T[] {
  return sortedBy(map, ([key]) => key).map(([, value]) => value);
}

/** What the user has set on the provider. */
function ownLogins({ registries = [] }: HelmProvider): unknown {
  return isList(registries) ? registries.map((each) => mapDefined(each as object, asWritten)) : registries;
}
