import type { Section } from '../effects';

export const SECTIONS: readonly Section[] = [
  {
    title: "A pod's role",
    constructs: ['WorkloadIdentity', 'Addon', 'HelmController'],
    rows: [
      ['permissions policyJson permissionsBoundary', 'in place'],
      ['sessionTags', 'in place', 'Restart your pods.'],
      ['targetRoleArn', 'in place', 'Restart your pods. Removing it is refused.'],
    ],
  },
  { title: "A NodeRole's permissions", constructs: ['NodeRole'], rows: [['permissions policyJson', 'in place']] },
];
