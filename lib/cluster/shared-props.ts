import type { HelmProvider } from '@cdktf/provider-helm/lib/provider';
import type { TerraformProvider } from 'cdktf';
import { arn, tags } from '../core/aws-readers';
import { COMPONENT_FIELDS, type ComponentProps } from '../core/component';
import { type Fields, flag, listOf, literal, required, text } from '../core/readers';
import { providerOfThisStack } from '../core/stack-provider';
import { iamPath } from '../iam/role';
import { kubernetesVersion } from '../kubernetes/version';

/** Props of every cluster, new or existing. They reach all that any construct creates for it. */
export interface CommonClusterProps extends ComponentProps {
  /** The Kubernetes minor version, such as `'1.36'`. */
  readonly version: string;

  /**
   * Tags for every resource, instances and their volumes included.
   * @default - none
   */
  readonly tags?: Record<string, string>;

  /**
   * Keys of the provider's `defaultTags`, or of an aspect's tags, whose values change with each deploy, such as a commit.
   * They stay off nodes, volumes and load balancers, since a changed tag rolls the nodes.
   * @default - none
   */
  readonly volatileTagKeys?: string[];

  /**
   * The ARN of the permissions boundary of every role.
   * @default - none
   */
  readonly permissionsBoundary?: string;

  /**
   * The IAM path of every role and instance profile.
   * @default '/'
   */
  readonly iamPath?: string;

  /**
   * The AWS provider of every resource.
   * @default - the stack's provider that has no alias
   */
  readonly provider?: TerraformProvider;

  /**
   * Your own Helm provider for the cluster's releases.
   * @default - one that runs `aws eks get-token` as the AWS provider's identity
   */
  readonly helmProvider?: HelmProvider;

  /**
   * Whether to install the NVIDIA, Neuron and EFA device plugins on the groups and pools that need them. One that
   * the program installs itself, or the GPU operator, takes the place of ours.
   * @default - true for a `Cluster`, false for an existing one
   */
  readonly devicePlugins?: boolean;
}

export const COMMON_CLUSTER_FIELDS: Fields<CommonClusterProps> = {
  ...COMPONENT_FIELDS,
  version: required(kubernetesVersion),
  tags,
  volatileTagKeys: listOf(literal(text({ maxLength: 128 }))),
  permissionsBoundary: arn('iam', 'policy/'),
  iamPath,
  provider: providerOfThisStack('aws'),
  helmProvider: providerOfThisStack('helm'),
  devicePlugins: flag,
};
