import type { ICluster } from '../context/cluster';
import { clusterProp } from '../context/cluster-base';
import { COMPONENT_FIELDS, type ComponentProps } from '../core/component';
import { type Fields, choice, flag, integer, literal, required, stringList, text } from '../core/readers';
import { instanceType } from './instance-types';
import { NODE_FIELDS, type NodeOptions } from './node-options';

/** Props that managed and self-managed groups share. */
export interface NodeGroupProps extends NodeOptions, ComponentProps {
  /** The cluster that the nodes join. */
  readonly cluster: ICluster;

  /** Instance types of one architecture and accelerator, in order of preference. They choose the image. */
  readonly instanceTypes: string[];

  /** The fewest nodes. */
  readonly minSize: number;

  /** The most nodes. */
  readonly maxSize: number;

  /**
   * The size that a new group starts at. After that Terraform leaves its size alone, within the range.
   * @default - minSize
   */
  readonly initialSize?: number;

  /**
   * A size that Terraform holds the group at. Not for a group that an autoscaler resizes.
   * @default - Terraform leaves the size alone
   */
  readonly desiredSize?: number;

  /**
   * How the instances are bought.
   * @default 'on-demand'
   */
  readonly capacityType?: 'on-demand' | 'spot';

  /**
   * A fixed name. It cannot change, and edits that would replace the group are refused.
   * @default - derived from the construct's path, with a unique suffix
   */
  readonly name?: string;

  /**
   * How many nodes an update may take out of service at once. For managed groups only.
   * @default - 1, or 10% of a group whose maxSize is over 10
   */
  readonly maxUnavailable?: number;

  /**
   * The same as a share of the group, in place of `maxUnavailable`.
   * @default - as for maxUnavailable; a self-managed group launches each replacement first, or 10 in a reservation
   */
  readonly maxUnavailablePercentage?: number;

  /**
   * Whether EKS replaces nodes that stay unhealthy. For managed groups only.
   * @default false
   */
  readonly nodeRepair?: boolean;

  /**
   * Whether Auto Scaling gets a grant on the volumes' `kmsKeyArn`. Set false if the key's policy admits its role.
   * @default true
   */
  readonly createKeyGrant?: boolean;
}

export const groupSize = integer(0, 100_000);

export function groupFields(mostInstanceTypes: number): Fields<NodeGroupProps> {
  return {
    ...COMPONENT_FIELDS,
    cluster: clusterProp,
    instanceTypes: required(stringList(instanceType, { min: 1, max: mostInstanceTypes })),
    minSize: required(groupSize),
    maxSize: required(integer(1, 100_000)),
    initialSize: groupSize,
    desiredSize: groupSize,
    capacityType: choice(['on-demand', 'spot']),
    name: literal(
      text({
        pattern: /^[A-Za-z0-9][\w-]*$/,
        expected: 'letters, digits, - and _, starting with a letter or digit',
        maxLength: 63,
      }),
    ),
    maxUnavailable: integer(1, 100),
    maxUnavailablePercentage: integer(1, 100),
    nodeRepair: flag,
    createKeyGrant: flag,
    ...NODE_FIELDS,
  };
}
