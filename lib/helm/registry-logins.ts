// Helm's client forgets every other login when it logs in (pkg/registry/client.go of 3.18, LoginOptBasicAuth), so
// each login needs a provider of its own. The first has the cluster's, and the others copies of it.
import type { DataAwsEcrAuthorizationToken } from '@cdktf/provider-aws/lib/data-aws-ecr-authorization-token';
import { HelmProvider } from '@cdktf/provider-helm/lib/provider';
import { Construct } from 'constructs';
import type { ClusterContext } from '../context/context';
import { type DataMap, isList, mapDefined, sortedBy } from '../core/data';
import { type Expression, asWritten, deferred, hcl, resolved } from '../core/expression';
import type { Resource } from '../core/resource';
import { shared } from '../core/shared';
import { ECR, HOST_URL } from './registry-hosts';

/** The start of a region's name that tells its partition. It is empty for the commercial one. */
const PARTITION = /^(?:cn-|us-gov-|eusc-|[a-z]+-iso[a-z]?-)?/;

export interface Login {
  /** What `HOST_URL` matches. */
  readonly url: string;
  /** Absent for a registry that may be ECR. */
  readonly username?: string;
  readonly password?: string;
}

/** A provider with another's settings, but for its logins. */
class ProviderCopy extends HelmProvider {
  public constructor(
    scope: Construct,
    number: number,
    private readonly original: HelmProvider,
  ) {
    super(scope, `Helm${number}`, { alias: `${original.alias ?? 'helm'}-login-${number}` });
  }

  public toTerraform(): object {
    const own = super.toTerraform();
    const [settings] = this.original.toTerraform().provider.helm as DataMap[];
    const [{ alias, registries }] = own.provider.helm as DataMap[];
    return { ...own, provider: { helm: [{ ...settings, alias, registries }] } };
  }
}

/** The logins of the charts that one Helm provider was to pull. */
export class RegistryLogins extends Construct {
  private readonly logins = new Map<string, Login>();
  private readonly providers: HelmProvider[] = [];
  private tokens?: Expression;

  public static of(context: ClusterContext): RegistryLogins {
    return shared(context.helmProvider, 'Logins', (id) => new RegistryLogins(context, id));
  }

  private constructor(
    private readonly context: ClusterContext,
    id: string,
  ) {
    super(context.helmProvider, id);
    this.addProvider(context.helmProvider);
  }

  public add(puller: Resource, login: Login): void {
    const key = resolved(this, [login.url, login.username, login.password].join('\n'));
    if (!this.logins.has(key)) {
      this.logins.set(key, login);
      // One more than is in use: Terraform needs it to remove the releases of a login that the program has lost.
      this.addProvider(new ProviderCopy(this, this.providers.length + 1, this.context.helmProvider));
    }
    if (login.username === undefined) {
      this.tokens ??= this.lookUpTokens();
    }
    puller.element.addOverride(
      'provider',
      deferred(() => {
        const { alias } = this.providers[this.seats.indexOf(this.logins.get(key))];
        return alias ? `helm.${alias}` : 'helm';
      }),
    );
  }

  /** The login of each provider. Where the user has set some on the cluster's, that one is left to them. */
  private get seats(): (Login | undefined)[] {
    const ours = sortedBy(this.logins, ([key]) => key).map(([, login]) => login);
    return this.usersLogins === undefined ? ours : [undefined, ...ours];
  }

  private get usersLogins(): unknown {
    const { registries = [] } = this.context.helmProvider;
    if (!isList(registries)) {
      return registries;
    }
    return registries.length > 0 ? registries.map((each) => mapDefined(each as object, asWritten)) : undefined;
  }

  private usersLoginsTo(url: unknown): Expression {
    return hcl`[for each in ${deferred(() => this.usersLogins ?? [])} : each if regex(${HOST_URL.source}, each.url) == ${url}]`;
  }

  private addProvider(provider: HelmProvider): void {
    const index = this.providers.push(provider) - 1;
    provider.addOverride(
      'registries',
      deferred(() => {
        const login = this.seats[index];
        return login ? this.registriesFor(login) : index === 0 ? this.usersLogins : undefined;
      }),
    );
  }

  private registriesFor(login: Login): Expression {
    if (login.username !== undefined) {
      return hcl`[for each in [${login}] : each if each.url != ""]`;
    }
    const ours = hcl`[for url, token in ${this.tokens} : {url = url, username = token.user_name, password = token.password} if url == ${login.url}]`;
    return hcl`concat(${ours}, ${this.usersLoginsTo(login.url)})`;
  }

  /** An identity gets no token in another partition. There Helm is left with the logins of its machine. */
  private lookUpTokens(): Expression {
    const { aws } = this.context;
    const regionOf = (url: Expression): Expression => hcl`regex(${ECR.source}, ${url})[0]`;
    const partitionOf = (region: unknown): Expression => hcl`regex(${PARTITION.source}, ${region})`;
    const url = hcl`url`;
    const isDue = hcl`try(${partitionOf(regionOf(url))} == ${partitionOf(aws.region)}, false) && length(${this.usersLoginsTo(url)}) == 0`;
    const urls = deferred(() => this.seats.flatMap((each) => (each && each.username === undefined ? [each.url] : [])));
    return aws
      .resource<typeof DataAwsEcrAuthorizationToken>(
        this,
        'Ecr',
        'data.aws_ecr_authorization_token',
        { region: regionOf(hcl`each.key`).text },
        { forEach: hcl`toset([for url in ${urls} : url if ${isDue}])` },
      )
      .attribute('');
  }
}
