// What the parts of a node group know of it.
import type { EksNodeGroup } from '@cdktf/provider-aws/lib/eks-node-group';
import type { LaunchTemplate } from '@cdktf/provider-aws/lib/launch-template';
import type { Construct } from 'constructs';
import type { ClusterContext } from '../context/context';
import type { Resource } from '../core/resource';
import type { Hardware, ImageVariant } from '../os/family';
import type { TypeChoice } from './instance-requirements';
import type { InstanceSettings } from './instance-settings';
import type { NodeSpec } from './node-spec';
import type { LaunchTemplateReference } from './own-template-props';

export interface GroupSizes {
  readonly min: number;
  readonly max: number;
  /** The size of a new group. */
  readonly start: number;
  /** Whether Terraform holds the group at `start`. */
  readonly isOwned: boolean;
}

/** A group's props, checked and with every default filled in. */
export interface GroupSpec {
  readonly construct: Construct;
  readonly context: ClusterContext;
  readonly node: NodeSpec;
  /** With requirements, every type that could be chosen. */
  readonly instanceTypes: string[];
  readonly typeChoice?: TypeChoice;
  readonly settings: InstanceSettings;
  /** Those that the user stated. */
  readonly furtherSecurityGroupIds?: string[];
  readonly ownTemplate?: LaunchTemplateReference;
  readonly hardware: Hardware;
  /** Absent for an image of the user's. */
  readonly variant?: ImageVariant;
  readonly sizes: GroupSizes;
  readonly isSpot: boolean;
  readonly isHiddenFromAutoscaler?: boolean;
  readonly createsKeyGrants: boolean;
  /** Exactly one of the two. A prefix lets a replacement be created before the old group goes. */
  readonly name?: string;
  readonly namePrefix?: string;
}

/** The launch template that a group boots. */
export interface TemplateVersion {
  readonly id: string;
  /** A number: an alias would replace no node. */
  readonly version: string;
  /** Absent for one of the user's. */
  readonly resource?: Resource<typeof LaunchTemplate>;
}

/** What a schedule or another construct may know of a group. */
export interface GroupInternals {
  readonly kind: 'managed' | 'self-managed';
  readonly spec: GroupSpec;
  readonly resource: Resource;
  /** The same, if the group is a managed one. */
  readonly managed?: Resource<typeof EksNodeGroup>;
  /** Absent beside one of the user's, and for a group that has none. */
  readonly launchTemplate?: Resource<typeof LaunchTemplate>;
}
