// Source: the CreateCapability reference.
import { accessPolicyName } from '../access/access-entry';
import type { ICluster } from '../context/cluster';
import { clusterProp } from '../context/cluster-base';
import { arn, awsId, eksName, tags } from '../core/aws-readers';
import { COMPONENT_FIELDS, type ComponentProps } from '../core/component';
import { choice, listOf, required, stringList, struct, text } from '../core/readers';
import { type PolicyStatement, policyStatement } from '../iam/policy';
import { type IRole, managedPolicyArns, roleReference } from '../iam/role';
import { PERMISSION_FIELDS, type PermissionOptions } from '../iam/role-permissions';

/** Users and groups of IAM Identity Center, by their ids. */
export interface IdentityCenterMembers {
  /**
   * The users' ids.
   * @default - none
   */
  readonly userIds?: string[];

  /**
   * The groups' ids.
   * @default - none
   */
  readonly groupIds?: string[];
}

/** Options of the Argo CD capability. */
export interface ArgoCdOptions {
  /** The ARN of the IAM Identity Center instance that users sign in with. It cannot change later. */
  readonly identityCenterArn: string;

  /**
   * That instance's region. It cannot change later.
   * @default - the cluster's
   */
  readonly identityCenterRegion?: string;

  /**
   * The namespace of Argo CD's applications and projects. It cannot change later.
   * @default 'argocd'
   */
  readonly namespace?: string;

  /**
   * Who administers Argo CD.
   * @default - nobody
   */
  readonly admins?: IdentityCenterMembers;

  /**
   * Who edits applications.
   * @default - nobody
   */
  readonly editors?: IdentityCenterMembers;

  /**
   * Who views applications.
   * @default - nobody
   */
  readonly viewers?: IdentityCenterMembers;

  /**
   * The VPC endpoints through which alone Argo CD's server can be reached.
   * @default - it can be reached from the internet
   */
  readonly vpcEndpointIds?: string[];
}

/** Props of `Capability`. */
export interface CapabilityProps extends ComponentProps, PermissionOptions {
  /** The cluster that gains the capability. */
  readonly cluster: ICluster;

  /** AWS Controllers for Kubernetes, Argo CD or kro. It cannot change later. */
  readonly type: 'ack' | 'argocd' | 'kro';

  /**
   * The capability's name. It cannot change later.
   * @default - the type
   */
  readonly name?: string;

  /**
   * Argo CD's settings, which that type needs.
   * @default - none
   */
  readonly argoCd?: ArgoCdOptions;

  /**
   * EKS's access policies for the whole cluster, such as `AmazonEKSClusterAdminPolicy`, for what kro or Argo CD creates.
   * @default - only what EKS grants: the capability's own kinds of object
   */
  readonly accessPolicyNames?: string[];

  /**
   * What the capability may do in AWS.
   * @default - nothing
   */
  readonly statements?: PolicyStatement[];

  /**
   * Managed policies for its role.
   * @default - none
   */
  readonly managedPolicyArns?: string[];

  /**
   * A role made elsewhere, which trusts `capabilities.eks.amazonaws.com`.
   * @default - a role is made
   */
  readonly role?: IRole;

  /**
   * Tags on top of the cluster's.
   * @default - none
   */
  readonly tags?: Record<string, string>;
}

const memberIds = listOf(
  text({
    pattern: /^[0-9a-fA-F]{8}([0-9a-fA-F]{2})?(-[0-9a-zA-Z]+){4,5}$/,
    expected: 'an id as `aws identitystore list-users` or `list-groups` prints it, not a name',
    trustTokens: true,
  }),
);

const members = struct<IdentityCenterMembers>({ userIds: memberIds, groupIds: memberIds });

export const CAPABILITY_PROPS = struct<CapabilityProps>({
  ...COMPONENT_FIELDS,
  ...PERMISSION_FIELDS,
  cluster: clusterProp,
  type: required(choice(['ack', 'argocd', 'kro'])),
  name: eksName,
  argoCd: struct<ArgoCdOptions>({
    identityCenterArn: required(arn('sso', 'instance/')),
    identityCenterRegion: text({ pattern: /^[a-z]+(-[a-z]+)+-\d+$/, expected: 'a region such as eu-west-1' }),
    namespace: text({ pattern: /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/, expected: 'a namespace', maxLength: 63 }),
    admins: members,
    editors: members,
    viewers: members,
    vpcEndpointIds: stringList(awsId('vpce'), { min: 1 }),
  }),
  accessPolicyNames: listOf(accessPolicyName),
  statements: listOf(policyStatement),
  managedPolicyArns,
  role: roleReference,
  tags,
});
