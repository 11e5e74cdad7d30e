// What the parts of a node group know of it.
import type { EksNodeGroup } from '@cdktf/provider-aws/lib/eks-node-group';
import type { LaunchTemplate } from '@cdktf/provider-aws/lib/launch-template';
import type { Construct } from 'constructs';
import type { ClusterContext } from '../context/context';
import type { Resource } from '../core/resource';
import type { Hardware, ImageVariant } from '../os/family';
import type { NodeSpec } from './node-spec';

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
  readonly instanceTypes: string[];
  readonly hardware: Hardware;
  /** Absent for an image of the user's. */
  readonly variant?: ImageVariant;
  readonly sizes: GroupSizes;
  readonly isSpot: boolean;
  readonly createsKeyGrants: boolean;
  /** Exactly one of the two. A prefix lets a replacement be created before the old group goes. */
  readonly name?: string;
  readonly namePrefix?: string;
}

/** What a schedule or another construct may know of a group. */
export interface GroupInternals {
  readonly kind: 'managed' | 'self-managed';
  readonly spec: GroupSpec;
  readonly resource: Resource;
  /** The same, if the group is a managed one. */
  readonly managed?: Resource<typeof EksNodeGroup>;
  readonly launchTemplate: Resource<typeof LaunchTemplate>;
}
