import type { Section } from '../effects';

export const SECTIONS: readonly Section[] = [
  {
    title: 'Cluster',
    constructs: ['Cluster'],
    rows: [
      ['controlPlaneSubnetIds', 'in place', "Within the control plane's zones. Gaining or losing a zone is refused."],
      ['controlPlaneTier', 'in place', 'Leaving it out keeps the tier. To stop paying for one, state `standard`.'],
      ['authenticationMode', 'refused', 'But for a stated `API` after `API_AND_CONFIG_MAP`, which is in place.'],
    ],
  },
  {
    title: 'AccessEntry',
    constructs: ['AccessEntry'],
    rows: [
      ['username', 'in place', 'Leaving it out keeps the name.'],
      ['nodeType', 'refused', 'To add or remove it, delete the entry in one apply and declare it in the next.'],
    ],
  },
  {
    title: 'FargateProfile',
    constructs: ['FargateProfile'],
    rows: [
      [
        'logging',
        'in place',
        'For pods that start afterwards. Turning it off, or stating another destination, deletes our log group with its logs.',
      ],
    ],
  },
  {
    title: 'HybridNodeRole',
    constructs: ['HybridNodeRole'],
    rows: [
      ['statements permissions policyJson managedPolicyArns tags', 'in place'],
      ['name', 'refused'],
      ['rolesAnywhere', 'refused', 'But for an authority that has first been changed with the AWS CLI.'],
    ],
  },
  {
    title: 'Capability',
    constructs: ['Capability'],
    rows: [
      ['statements permissions policyJson managedPolicyArns accessPolicyNames tags argoCd', 'in place'],
      ['role', 'in place', 'The new role is granted `accessPolicyNames` before the old one loses them.'],
      ['type name argoCd.namespace argoCd.identityCenterArn argoCd.identityCenterRegion', 'refused'],
    ],
  },
  {
    title: 'OidcIdentityProvider',
    constructs: ['OidcIdentityProvider'],
    rows: [
      ['tags', 'in place'],
      [
        'issuerUrl clientId name usernameClaim usernamePrefix groupsClaim groupsPrefix requiredClaims',
        'old before new',
        'Its users cannot sign in meanwhile, which takes many minutes. IAM principals can.',
      ],
    ],
  },
];
