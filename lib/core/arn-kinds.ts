// Sources: the Service Authorization Reference for the forms, and each receiving service's API reference for the rest.
import type { ArnKind } from './arns';

const START = '^arn:aws[a-z-]*';
const IAM_NAME = '([!-~]+/)?[\\w+=,.@-]+';

function iam(resource: string, example: string): ArnKind {
  return {
    pattern: new RegExp(`${START}:iam::\\d{12}:${resource}/${IAM_NAME}$`),
    expected: `an ARN like arn:PARTITION:iam::123456789012:${resource}/${example}`,
    within: ['account'],
  };
}

const SESSION = [
  /^arn:[^:]*:sts:/,
  "is a session, which EKS refuses. Use its role's ARN, with its path: aws iam get-role prints it.",
] as const;

/** A role that is passed to a service, which IAM allows within one account only. */
export const ROLE: ArnKind = {
  ...iam('role', 'NAME'),
  mistakes: [SESSION, [/:instance-profile\//, 'is an instance profile. Use the ARN of the role in it.']],
};

/** Who may call Kubernetes. It may be of any account. */
export const PRINCIPAL: ArnKind = {
  pattern: new RegExp(`${START}:iam::\\d{12}:(root|(role|user)/${IAM_NAME})$`),
  expected: 'the ARN of an IAM role or user, such as arn:PARTITION:iam::123456789012:role/admin',
  mistakes: [
    SESSION,
    [/:group\//, 'is an IAM group, and EKS admits only an IAM role or user. Name a role that its members assume.'],
    [/:role\/(aws-service-role\/|AWSServiceRoleFor)/, 'is a service-linked role, which EKS refuses. Use another role.'],
    [
      /:role\/AWSReservedSSO_/,
      'lacks the path of IAM Identity Center, /aws-reserved/sso.amazonaws.com/, which may be followed by a region. Only aws-auth left it out. Use the whole ARN: aws iam get-role --role-name NAME --query Role.Arn prints it.',
    ],
  ],
};

/** The target of an alarm. CloudWatch takes those of its own region only. */
export const ALARM_ACTION: ArnKind = {
  pattern: new RegExp(`${START}:[a-z0-9-]+:[a-z0-9-]*:[^:]*:\\S+$`),
  expected: 'an ARN, such as that of an SNS topic',
  within: ['region'],
};

/** By service, and how the last field starts. */
export const ARN_KINDS: Readonly<Record<string, ArnKind>> = {
  'iam role/': ROLE,
  'iam instance-profile/': {
    ...iam('instance-profile', 'NAME'),
    mistakes: [
      [/:role\//, "is a role. Use its instance profile's ARN: aws iam list-instance-profiles-for-role prints it."],
    ],
  },
  'iam oidc-provider/': { ...iam('oidc-provider', 'oidc.eks.REGION.amazonaws.com/id/ID'), within: [] },
  'iam policy/': {
    ...iam('policy', 'NAME'),
    pattern: new RegExp(`${START}:iam::(\\d{12}|aws):policy/${IAM_NAME}$`),
    mistakes: [
      [
        /:aws:policy\/aws-service-role\//,
        'is only for service-linked roles, and IAM attaches it to no other. Remove it.',
      ],
      [
        /:aws:policy\/(Amazon(EBS|EFS)CSIDriverPolicy|AmazonEC2RoleforSSM)$/,
        'lacks its path. Write policy/service-role/ before the name.',
      ],
      [
        /:aws:(cluster-access-)?policy\/AmazonEKS(ClusterAdmin|Admin|AdminView|Edit|View)Policy$/,
        'is an access policy of EKS, not of IAM. Give its name to an AccessEntry as policyName.',
      ],
    ],
  },
  // A key may be another account's. Policies and grants cannot name one by its alias.
  'kms key/': {
    pattern: new RegExp(`${START}:kms:[a-z0-9-]+:\\d{12}:key/[\\w-]+$`),
    expected: 'an ARN like arn:PARTITION:kms:REGION:123456789012:key/ID',
    within: ['region'],
    mistakes: [[/(^|:)alias\//, "is an alias. Use the key's own ARN: aws kms describe-key --key-id ALIAS prints it."]],
  },
  // Karpenter finds its queue by name, so in its own account and region.
  'sqs ': {
    pattern: new RegExp(`${START}:sqs:[a-z0-9-]+:\\d{12}:[\\w-]{1,80}(\\.fifo)?$`),
    expected: 'an ARN like arn:PARTITION:sqs:REGION:123456789012:NAME',
    within: ['region', 'account'],
  },
  's3 ': {
    pattern: new RegExp(`${START}:s3:(::[\\w.*?-]+(/.*)?|[a-z0-9-]*:\\d{12}:accesspoint/\\S+)$`),
    expected: 'an ARN like arn:PARTITION:s3:::BUCKET, which has no region or account',
  },
};

/** For a kind that the table lacks. */
export function plainKind(service: string, resource: string): ArnKind {
  return {
    pattern: new RegExp(`${START}:${service}:[^:\\s]*:[^:\\s]*:${resource}\\S+$`),
    expected: `an ARN like arn:PARTITION:${service}:...:${resource}NAME`,
  };
}
