// The roles that a cluster, its nodes and its pods use, with their policies.
import { nameIn } from '../../cluster/values';
import type { Values } from '../../inventory';
import { type AwsCli, eachOf } from './cli';
import { type Described, described } from './spelling';

const OR_ABSENT = { absentIf: /\(NoSuchEntity\)/ };

export async function oidcProviderOf(aws: AwsCli, { values }: Described): Promise<Described[]> {
  const url = values.identity?.[0].oidc?.[0].issuer?.replace('https://', '');
  const [, partition, , , account] = values.arn.split(':');
  const arn = `arn:${partition}:iam::${account}:oidc-provider/${url}`;
  const found =
    url && (await aws.read('iam get-open-id-connect-provider', { OpenIDConnectProviderArn: arn }, OR_ABSENT));
  if (!found?.Url) {
    return [];
  }
  const lists = { client_id_list: found.ClientIDList, thumbprint_list: found.ThumbprintList ?? [] };
  return [described('aws_iam_openid_connect_provider', arn, { arn, url, ...lists }, found.Tags)];
}

/** Nothing leads from a cluster to the roles of its service accounts, so every role's trust is searched. */
export async function namesOfRolesThatTrust(aws: AwsCli, provider: Described): Promise<string[]> {
  const { Roles } = await aws.read('iam list-roles');
  return (Roles as Values[])
    .filter((role) => JSON.stringify(role.AssumeRolePolicyDocument).includes(provider.values.arn))
    .map(({ RoleName }) => RoleName);
}

export function instanceProfilesOf(aws: AwsCli, launchers: readonly Described[]): Promise<Described[]> {
  const names = launchers.flatMap(({ values }) =>
    [values.iam_instance_profile ?? []].flat().map((each) => nameIn(each.arn ?? each.name ?? each)),
  );
  return eachOf(new Set(names), async (name) => {
    const { InstanceProfile: found } = await aws.read(
      'iam get-instance-profile',
      { InstanceProfileName: name },
      OR_ABSENT,
    );
    const values = found && { name, arn: found.Arn, path: found.Path, role: found.Roles[0]?.RoleName ?? '' };
    return found ? described('aws_iam_instance_profile', name, values, found.Tags) : [];
  });
}

async function inlinePoliciesOf(aws: AwsCli, role: string): Promise<Described[]> {
  const { PolicyNames } = await aws.read('iam list-role-policies', { RoleName: role }, OR_ABSENT);
  return eachOf<string, Described>(PolicyNames, async (name) => {
    const { PolicyDocument } = await aws.read('iam get-role-policy', { RoleName: role, PolicyName: name });
    return described('aws_iam_role_policy', `${role}:${name}`, { role, name, policy: JSON.stringify(PolicyDocument) });
  });
}

async function roleOf(aws: AwsCli, name: string): Promise<Described[]> {
  const [{ Role: role }, { AttachedPolicies = [] }, inline] = await Promise.all([
    aws.read('iam get-role', { RoleName: name }, OR_ABSENT),
    aws.read('iam list-attached-role-policies', { RoleName: name }, OR_ABSENT),
    inlinePoliciesOf(aws, name),
  ]);
  if (!role || role.Path.startsWith('/aws-service-role/')) {
    return [];
  }
  const attached = (AttachedPolicies as Values[]).map(({ PolicyArn }): string => PolicyArn);
  const values = {
    name,
    arn: role.Arn,
    path: role.Path,
    description: role.Description ?? '',
    max_session_duration: role.MaxSessionDuration,
    permissions_boundary: role.PermissionsBoundary?.PermissionsBoundaryArn ?? '',
    assume_role_policy: JSON.stringify(role.AssumeRolePolicyDocument),
    inline_policy: inline.map(({ values }) => ({ name: values.name, policy: values.policy })),
    managed_policy_arns: attached,
  };
  return [
    described('aws_iam_role', name, values, role.Tags),
    ...attached.map((arn) =>
      described('aws_iam_role_policy_attachment', `${name}/${arn}`, { role: name, policy_arn: arn }),
    ),
    ...inline,
  ];
}

async function policyOf(aws: AwsCli, arn: string): Promise<Described> {
  const { Policy: found } = await aws.read('iam get-policy', { PolicyArn: arn });
  const { PolicyVersion } = await aws.read('iam get-policy-version', {
    PolicyArn: arn,
    VersionId: found.DefaultVersionId,
  });
  const values = { arn, name: found.PolicyName, path: found.Path, description: found.Description ?? '' };
  return described('aws_iam_policy', arn, { ...values, policy: JSON.stringify(PolicyVersion.Document) }, found.Tags);
}

/** The roles that exist, with their attachments, and those of their policies that are not AWS's own. */
export async function rolesOf(aws: AwsCli, names: Iterable<string>): Promise<Described[]> {
  const roles = await eachOf(new Set(names), (name) => roleOf(aws, name));
  const arns = roles.map(({ values }) => values.policy_arn).filter((arn) => /^arn:[^:]+:iam::\d+:/.test(arn));
  return [...roles, ...(await eachOf(new Set<string>(arns), (arn) => policyOf(aws, arn)))];
}
