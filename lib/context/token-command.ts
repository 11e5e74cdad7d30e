// Every client signs in through `aws eks get-token`, whose token cannot expire in a long apply.
import type { AwsProviderAssumeRole, AwsProviderAssumeRoleWithWebIdentity } from '@cdktf/provider-aws/lib/provider';
import type { Aws } from '../core/aws';
import { type DataMap, isList } from '../core/data';
import { asWritten, deferred, hcl } from '../core/expression';

export type Caller = Pick<Aws, 'providerConstruct' | 'region'>;

/** Whom the command signs in as. Each is asked at synth, since the provider may be declared last. */
export interface SignIn {
  profile(): unknown;
  roleArn(): unknown;
}

export interface TokenCommand {
  readonly apiVersion: string;
  readonly command: string;
  readonly args: string[];
}

/** By default as the AWS provider's identity, for which it also needs `credentialsEnvironment`. */
export function tokenCommand(aws: Caller, clusterName: string, signIn = providerSignIn(aws)): TokenCommand {
  const option = (name: string, value: () => unknown): string[] => [
    deferred(() => (value() ? name : undefined)).text,
    deferred(() => value() || undefined).text,
  ];
  return {
    apiVersion: 'client.authentication.k8s.io/v1beta1',
    command: 'aws',
    args: [
      ...['eks', 'get-token', '--cluster-name', clusterName, '--region', aws.region, '--output', 'json'],
      ...option('--profile', signIn.profile),
      ...option('--role-arn', signIn.roleArn),
    ],
  };
}

function providerSignIn(aws: Caller): SignIn {
  return {
    profile: () => asWritten(aws.providerConstruct?.profile),
    roleArn: () => asWritten(assumedRoles(aws)?.[0]?.roleArn),
  };
}

/** Why `aws eks get-token` cannot become the AWS provider's identity, if it cannot. */
export function whyTokenCannotFollow(aws: Caller): string | undefined {
  const roles = assumedRoles(aws);
  if (!roles) {
    return 'takes assumeRole from a token';
  }
  if (roles.length > 1) {
    return 'assumes a chain of roles';
  }
  if (roles[0]?.externalId) {
    return 'assumes a role with an externalId';
  }
  return webIdentity(aws)?.webIdentityToken ? 'has an inline webIdentityToken' : undefined;
}

function assumedRoles(aws: Caller): AwsProviderAssumeRole[] | undefined {
  const roles = aws.providerConstruct?.assumeRole ?? [];
  return isList(roles) ? (roles as AwsProviderAssumeRole[]) : undefined;
}

function webIdentity(aws: Caller): AwsProviderAssumeRoleWithWebIdentity | undefined {
  const settings = aws.providerConstruct?.assumeRoleWithWebIdentity;
  return isList(settings) ? (settings[0] as AwsProviderAssumeRoleWithWebIdentity) : undefined;
}

/** For a provider's block, which no plan prints. Call it at synth. */
export function credentialsEnvironment(aws: Caller): DataMap {
  const provider = aws.providerConstruct;
  return {
    AWS_ACCESS_KEY_ID: asWritten(provider?.accessKey),
    AWS_SECRET_ACCESS_KEY: asWritten(provider?.secretKey),
    // A token left in the caller's environment would not belong to the provider's keys.
    AWS_SESSION_TOKEN: provider?.accessKey && asWritten(provider.token ?? ''),
    ...environmentWithoutKeys(aws, (file) => hcl`pathexpand(${file})`),
  };
}

/** By default the CLI expands a `~` itself, so the result is the same on every machine. Call it at synth. */
export function environmentWithoutKeys(aws: Caller, expand = (file: unknown): unknown => file): DataMap {
  const provider = aws.providerConstruct;
  const lastOf = (files?: string[]): unknown => (files?.length ? expand(hcl`reverse(${files})[0]`) : undefined);
  return {
    AWS_CONFIG_FILE: lastOf(provider?.sharedConfigFiles),
    AWS_SHARED_CREDENTIALS_FILE: lastOf(provider?.sharedCredentialsFiles),
    AWS_ROLE_ARN: asWritten(webIdentity(aws)?.roleArn),
    AWS_WEB_IDENTITY_TOKEN_FILE: asWritten(webIdentity(aws)?.webIdentityTokenFile),
  };
}
