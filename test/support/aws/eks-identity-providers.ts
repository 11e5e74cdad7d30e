import type * as eks from '@aws-sdk/client-eks';
import { type EksOperation, find, IN_USE, type Region, UPDATED } from './model';
import { refuseIf } from './protocol';

function associate({ clusterName, oidc, tags }: eks.AssociateIdentityProviderConfigRequest, region: Region) {
  const { identityProviders } = find(region.clusters, clusterName);
  refuseIf(identityProviders.size > 0, IN_USE, 'The cluster already has an OIDC identity provider');
  const name = oidc!.identityProviderConfigName!;
  const identityProviderConfigArn = region.arn('eks', `identityproviderconfig/${clusterName}/oidc/${name}`);
  identityProviders.set(name, { ...oidc, clusterName, identityProviderConfigArn, tags, status: 'ACTIVE' });
  return UPDATED;
}

const CONFIGS = 'POST /clusters/{clusterName}/identity-provider-configs';

export const IDENTITY_PROVIDER_OPERATIONS = {
  AssociateIdentityProviderConfig: [`${CONFIGS}/associate`, associate],
  DescribeIdentityProviderConfig: [
    `${CONFIGS}/describe`,
    ({ clusterName, identityProviderConfig: { name } }, { clusters }) => ({
      identityProviderConfig: { oidc: find(find(clusters, clusterName).identityProviders, name) },
    }),
  ],
  DisassociateIdentityProviderConfig: [
    `${CONFIGS}/disassociate`,
    ({ clusterName, identityProviderConfig: { name } }, { clusters }) =>
      void find(clusters, clusterName).identityProviders.delete(name),
  ],
} satisfies Record<string, EksOperation>;
