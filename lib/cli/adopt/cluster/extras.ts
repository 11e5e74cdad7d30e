// What EKS runs beside the control plane: capabilities, and sign-in by OpenID Connect.
import type { ArgoCdOptions, IdentityCenterMembers } from '../../../addons/capability-props';
import { nonEmpty } from '../../../core/data';
import type { Draft, Reference } from '../draft';
import type { Inventory, Values } from '../inventory';
import { leaveRole } from './referred';
import { ownTags } from './tags';
import { blockOf, nameIn, roleOf, setOf, unlessDefault, undecided } from './values';

export function adoptIdentityProviders(inventory: Inventory, draft: Draft, cluster: Reference): void {
  for (const provider of undecided(draft, inventory.all('aws_eks_identity_provider_config'))) {
    const oidc = blockOf(provider.values, 'oidc');
    const name = oidc.identity_provider_config_name;
    if (oidc.groups_prefix && !oidc.groups_claim) {
      draft.leave(
        provider,
        'It has a prefix but no claim for groups, which the library refuses and EKS cannot change.',
      );
      continue;
    }
    const declaration = draft.add('OidcIdentityProvider', `${name} sign in`, {
      cluster,
      name,
      issuerUrl: oidc.issuer_url,
      clientId: oidc.client_id,
      usernameClaim: unlessDefault(oidc.username_claim),
      usernamePrefix: unlessDefault(oidc.username_prefix),
      groupsClaim: unlessDefault(oidc.groups_claim),
      groupsPrefix: unlessDefault(oidc.groups_prefix),
      requiredClaims: nonEmpty(oidc.required_claims ?? {}),
      tags: ownTags(provider, cluster),
    });
    draft.import(declaration, provider, `${cluster.target.props.name}:${name}`);
  }
}

export function adoptCapabilities(inventory: Inventory, draft: Draft, cluster: Reference): void {
  for (const capability of undecided(draft, inventory.all('aws_eks_capability'))) {
    const { capability_name: name, role_arn: arn } = capability.values;
    const type = capability.values.type.toLowerCase();
    // The role's other policies are those that EKS gives each capability.
    const grants = undecided(draft, inventory.where('aws_eks_access_policy_association', 'principal_arn', arn)).filter(
      (grant) => isGivenByUser(grant.values),
    );
    const names = grants.map(({ values }) => nameIn(values.policy_arn));
    const declaration = draft.add('Capability', `${name} capability`, {
      cluster,
      type,
      name: unlessDefault(name, type),
      role: roleOf(arn),
      argoCd:
        type === 'argocd'
          ? argoCdOptions(inventory, blockOf(blockOf(capability.values, 'configuration'), 'argo_cd'))
          : undefined,
      accessPolicyNames: setOf(names),
      tags: ownTags(capability, cluster),
    });
    const clusterName = cluster.target.props.name;
    draft.import(declaration, capability, `${clusterName},${name}`);
    grants.forEach((grant, index) =>
      draft.import(declaration, grant, `${clusterName}#${arn}#${grant.values.policy_arn}`, names[index]),
    );
    leaveRole(inventory, draft, arn, `the capability ${name}`);
  }
}

function isGivenByUser(grant: Values): boolean {
  return blockOf(grant, 'access_scope').type === 'cluster' && !/\/AmazonEKS(ACK|ArgoCD|KRO)/.test(grant.policy_arn);
}

function argoCdOptions({ region }: Inventory, argoCd: Values): ArgoCdOptions {
  const members = (role: string): IdentityCenterMembers | undefined => {
    const mappings: Values[] = (argoCd.rbac_role_mapping ?? []).filter((each: Values) => each.role === role);
    const ids = (type: string): string[] | undefined =>
      setOf(mappings.flatMap(({ identity }) => identity).flatMap((each) => (each.type === type ? each.id : [])));
    return nonEmpty({ userIds: ids('SSO_USER'), groupIds: ids('SSO_GROUP') });
  };
  const center = blockOf(argoCd, 'aws_idc');
  return {
    identityCenterArn: center.idc_instance_arn,
    identityCenterRegion: unlessDefault(center.idc_region, region),
    namespace: unlessDefault(argoCd.namespace, 'argocd'),
    admins: members('ADMIN'),
    editors: members('EDITOR'),
    viewers: members('VIEWER'),
    vpcEndpointIds: setOf(blockOf(argoCd, 'network_access').vpce_ids),
  };
}
