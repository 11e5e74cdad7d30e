import * as eks from 'cdktf-eks';
import { roleNamed } from '../clusters';
import type { Subject } from '../edits/subject';
import type { Sample } from '../everything';
import { SUBNET_IDS } from '../stack';

export const identityCenterArn = 'arn:aws:sso:::instance/ssoins-0123456789abcdef';
export const MEMBER_ID = '08017340-8041-7093-3ffa-0123456789ab';
export const OIDC = { issuerUrl: 'https://login.example.com', clientId: 'kubernetes' };

/** Samples of constructs, as in everything.ts. */
export const EVERYTHING: Record<string, Sample> = {
  OnPremises: {
    type: eks.HybridNodeRole,
    props: ({ cluster, text }) => ({ cluster, tags: { note: text } }),
  },
  GitOps: {
    type: eks.Capability,
    props: ({ cluster, text }) => ({
      cluster,
      type: 'argocd',
      argoCd: {
        identityCenterArn: `arn:${cluster.arn.split(':')[1]}:sso:::instance/ssoins-0123`,
        admins: { groupIds: [MEMBER_ID] },
      },
      accessPolicyNames: ['AmazonEKSEditPolicy'],
      tags: { note: text },
    }),
  },
  SignIn: {
    type: eks.OidcIdentityProvider,
    props: ({ cluster, text }) => ({ cluster, ...OIDC, usernamePrefix: text, tags: { note: text } }),
  },
};

const tags = { tags: { team: 'a' } };
const statements = { statements: [{ actions: ['s3:ListAllMyBuckets'], resources: ['*'] }] };
const managedPolicyArns = { managedPolicyArns: ['arn:aws:iam::aws:policy/ReadOnlyAccess'] };
const GRANTS = {
  statements,
  managedPolicyArns,
  permissions: { permissions: [eks.Permissions.s3Read({ buckets: ['reports'] })] },
  policyJson: { policyJson: '{"Version":"2012-10-17","Statement":{"Effect":"Deny","Action":"*","Resource":"*"}}' },
};
const argoCd = { identityCenterArn, identityCenterRegion: 'eu-west-1' };
const declaring =
  (type: new (...call: any[]) => unknown): Subject['declare'] =>
  (...call) =>
    new type(...call);

/** Edits by construct, as in edits/samples.ts. */
export const SUBJECTS: Record<string, Subject> = {
  Cluster: {
    declare: declaring(eks.Cluster),
    props: () => ({ name: 'prod', version: '1.36', subnetIds: SUBNET_IDS }),
    samples: {
      controlPlaneSubnetIds: { controlPlaneSubnetIds: ['subnet-0ccccccccccccccc3', 'subnet-0ddddddddddddddd4'] },
      controlPlaneTier: { controlPlaneTier: 'tier-xl' },
      authenticationMode: { authenticationMode: 'API_AND_CONFIG_MAP' },
    },
  },
  AccessEntry: {
    declare: declaring(eks.AccessEntry),
    props: ({ cluster, id }) => ({ cluster, principalArn: roleNamed(id).arn }),
    samples: {
      username: [{ username: 'ann' }, { username: 'bea' }],
      nodeType: [{ nodeType: 'EC2_LINUX' }, { nodeType: 'EC2_WINDOWS' }],
    },
  },
  FargateProfile: {
    declare: declaring(eks.FargateProfile),
    props: ({ cluster }) => ({ cluster, selectors: [{ namespace: 'jobs' }] }),
    samples: { logging: [{ logging: true }, { logging: { retentionDays: 7 } }] },
  },
  HybridNodeRole: {
    declare: declaring(eks.HybridNodeRole),
    props: ({ cluster }) => ({ cluster }),
    samples: {
      ...GRANTS,
      tags,
      name: { name: 'hybrid' },
      rolesAnywhere: {
        rolesAnywhere: { trustAnchorArn: 'arn:aws:rolesanywhere:eu-west-1:123456789012:trust-anchor/1' },
      },
    },
  },
  Capability: {
    declare: declaring(eks.Capability),
    props: ({ cluster }) => ({ cluster, type: 'argocd', argoCd }),
    samples: {
      ...GRANTS,
      tags,
      // A role that is brought takes none of the other edits of its plan.
      role: ({ role }) => ({
        role: role(),
        ...Object.fromEntries(Object.keys(GRANTS).map((prop) => [prop, undefined])),
      }),
      accessPolicyNames: { accessPolicyNames: ['AmazonEKSEditPolicy'] },
      argoCd: { argoCd: { ...argoCd, admins: { groupIds: [MEMBER_ID] } } },
      type: { type: 'kro', argoCd: undefined },
      name: { name: 'other' },
      'argoCd.namespace': { argoCd: { ...argoCd, namespace: 'other' } },
      'argoCd.identityCenterArn': { argoCd: { ...argoCd, identityCenterArn: `${identityCenterArn}0` } },
      'argoCd.identityCenterRegion': { argoCd: { ...argoCd, identityCenterRegion: 'us-east-1' } },
    },
  },
  OidcIdentityProvider: {
    declare: declaring(eks.OidcIdentityProvider),
    props: ({ cluster }) => ({ cluster, ...OIDC, groupsClaim: 'groups', groupsPrefix: 'oidc:' }),
    samples: {
      tags,
      issuerUrl: { issuerUrl: 'https://sso.example.com' },
      clientId: { clientId: 'other' },
      name: { name: 'other' },
      usernameClaim: { usernameClaim: 'email' },
      usernamePrefix: { usernamePrefix: 'oidc:' },
      groupsClaim: { groupsClaim: 'teams' },
      groupsPrefix: { groupsPrefix: 'sso:' },
      requiredClaims: { requiredClaims: { hd: 'example.com' } },
    },
  },
};
