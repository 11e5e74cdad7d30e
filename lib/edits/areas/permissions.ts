import type { Section } from '../effects';

export const SECTIONS: readonly Section[] = [
  {
    title: "A pod's role",
    constructs: ['WorkloadIdentity', 'Addon', 'HelmController'],
    rows: [
      ['permissions policyJson permissionsBoundary', 'in place'],
      ['sessionTags', 'in place', 'Restart your pods.'],
      [
        'targetRoleArn',
        'in place',
        "Restart your pods. The AWS provider cannot take one away: run `aws eks update-pod-identity-association` with `--target-role-arn ''` first.",
      ],
    ],
  },
  { title: "A NodeRole's permissions", constructs: ['NodeRole'], rows: [['permissions policyJson', 'in place']] },
];
