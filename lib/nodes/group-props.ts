import type { ICluster } from '../context/cluster';
import { clusterProp } from '../context/cluster-base';
import { type Checks, show } from '../core/checks';
import { COMPONENT_FIELDS, type ComponentProps } from '../core/component';
import { isMap, words } from '../core/data';
import { type Fields, choice, flag, integer, literal, required, stringList, struct, text } from '../core/readers';
import { type InstanceRequirements, instanceRequirements } from './instance-requirements';
import { INSTANCE_SETTING_FIELDS, type InstanceSettings } from './instance-settings';
import { instanceType } from './instance-types';
import { NODE_FIELDS, type NodeOptions } from './node-options';
import { type LaunchTemplateReference, launchTemplateReference } from './own-template-props';

/** How long Terraform waits for a group. */
export interface GroupTimeouts {
  /**
   * For its first nodes.
   * @default - 60 for a managed group, and 10 for a self-managed one
   */
  readonly createMinutes?: number;

  /**
   * For an update.
   * @default - for a managed group, as long as its slowest roll could take; 10 for a self-managed one
   */
  readonly updateMinutes?: number;

  /**
   * For its deletion.
   * @default - 60 for a managed group, and 10 for a self-managed one
   */
  readonly deleteMinutes?: number;
}

/** Props that managed and self-managed groups share. */
export interface NodeGroupProps extends NodeOptions, InstanceSettings, ComponentProps {
  /** The cluster that the nodes join. */
  readonly cluster: ICluster;

  /**
   * Instance types of one architecture and accelerator, in order of preference. They choose the image.
   * @default - state `instanceRequirements`
   */
  readonly instanceTypes?: string[];

  /**
   * What the types must have, in place of a list. The first plan chooses them, and they are held until this changes.
   * @default - state `instanceTypes`
   */
  readonly instanceRequirements?: InstanceRequirements;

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

  /**
   * Your own launch template. The props that ours would carry, such as `diskSizeGiB`, are then refused.
   * @default - one is made from the props
   */
  readonly launchTemplate?: LaunchTemplateReference;

  /**
   * How long Terraform waits for the group.
   * @default - as in `GroupTimeouts`
   */
  readonly timeouts?: GroupTimeouts;
}

export const groupSize = integer(0, 100_000);

const minutes = integer(1, 10_080);

/** Says where a prop of the other kind of group belongs, which the refusal of an unknown key cannot. */
export function explainMisplaced(checks: Checks, props: unknown, names: string, remedy: string): void {
  for (const [name, value] of Object.entries(isMap(props) ? props : {})) {
    if (value !== undefined && words(names).includes(name)) {
      checks.refuse(`${name} (${show(value)}) ${remedy}`);
    }
  }
}

export function groupFields(mostInstanceTypes: number): Fields<NodeGroupProps> {
  return {
    ...COMPONENT_FIELDS,
    cluster: clusterProp,
    instanceTypes: stringList(instanceType, { min: 1, max: mostInstanceTypes }),
    instanceRequirements,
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
    launchTemplate: launchTemplateReference,
    timeouts: struct<GroupTimeouts>({ createMinutes: minutes, updateMinutes: minutes, deleteMinutes: minutes }),
    ...INSTANCE_SETTING_FIELDS,
    ...NODE_FIELDS,
  };
}
