import { type ClusterRecord, type EksOperation, find } from './model';
import { refuseIf } from './protocol';

const listing = (path: string, list: (record: ClusterRecord) => object): EksOperation => [
  `GET /clusters/{clusterName}/${path}`,
  ({ clusterName }, { clusters }) => list(find(clusters, clusterName)),
];

/** What a cluster holds, for those who did not make it. */
export const LIST_OPERATIONS = {
  ListAccessEntries: listing('access-entries', ({ cluster, accessEntries }) => {
    const message = "The cluster's authentication mode must be set to one of [API, API_AND_CONFIG_MAP]";
    refuseIf(cluster.accessConfig!.authenticationMode === 'CONFIG_MAP', 'InvalidRequestException', message);
    return { accessEntries: [...accessEntries.keys()] };
  }),
  ListAddons: listing('addons', ({ addons }) => ({ addons: [...addons.keys()] })),
  ListCapabilities: listing('capabilities', ({ capabilities }) => ({ capabilities: [...capabilities.values()] })),
  ListFargateProfiles: listing('fargate-profiles', ({ fargateProfiles }) => ({
    fargateProfileNames: [...fargateProfiles.keys()],
  })),
  ListIdentityProviderConfigs: listing('identity-provider-configs', ({ identityProviders }) => ({
    identityProviderConfigs: [...identityProviders.keys()].map((name) => ({ type: 'oidc', name })),
  })),
  ListPodIdentityAssociations: listing('pod-identity-associations', ({ associations }) => ({
    associations: [...associations.values()],
  })),
};
