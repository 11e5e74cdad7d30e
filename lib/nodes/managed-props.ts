import type { EksNodeGroupNodeRepairConfig } from '@cdktf/provider-aws/lib/eks-node-group';
import type { Checks } from '../core/checks';
import { choice, flag, integer, listOf, readProps, required, struct, text } from '../core/readers';
import { type NodeGroupProps, explainMisplaced, groupFields } from './group-props';

/** What EKS does about one kind of fault. */
export interface NodeRepairOverride {
  /** The node condition that the monitoring agent reports, such as `AcceleratedHardwareReady`. */
  readonly condition: string;

  /** The reason that it gives, such as `NvidiaXID13Error`. */
  readonly reason: string;

  /** How long the fault must last. */
  readonly waitMinutes: number;

  /** What is then done to the node. */
  readonly action: 'replace' | 'reboot' | 'no-action';
}

/** Limits and exceptions for the repair of nodes. */
export interface NodeRepairSettings {
  /**
   * With more unhealthy nodes than this, repairs stop.
   * @default - EKS's
   */
  readonly maxUnhealthy?: number;

  /**
   * The same as a share of the group, in place of `maxUnhealthy`.
   * @default - EKS's
   */
  readonly maxUnhealthyPercentage?: number;

  /**
   * How many nodes are repaired at once.
   * @default - EKS's
   */
  readonly maxParallel?: number;

  /**
   * The same as a share of the unhealthy nodes, in place of `maxParallel`.
   * @default - EKS's
   */
  readonly maxParallelPercentage?: number;

  /**
   * Faults that get another action or wait than EKS's.
   * @default - none
   */
  readonly overrides?: NodeRepairOverride[];
}

/** Props of `ManagedNodeGroup`. */
export interface ManagedNodeGroupProps extends NodeGroupProps {
  /**
   * Whether an update ends a node whose pods a disruption budget still holds after 15 minutes. Otherwise it fails.
   * @default false
   */
  readonly forceUpdate?: boolean;

  /**
   * Limits and exceptions for `nodeRepair`, which this turns on.
   * @default - EKS's
   */
  readonly nodeRepairSettings?: NodeRepairSettings;

  /**
   * Whether the nodes stay at their Kubernetes version when the cluster is upgraded. Turn it off to upgrade them.
   * @default false
   */
  readonly holdVersion?: boolean;

  /**
   * Set false for an imported group that has no launch template. Of what one would carry, it takes only `diskSizeGiB`,
   * `sshKeyName` and `sshFrom`.
   * @default - true, unless `launchTemplate` is stated
   */
  readonly createLaunchTemplate?: boolean;
}

export const MOST_MANAGED_TYPES = 20;

const REPAIR_ACTIONS = { replace: 'Replace', reboot: 'Reboot', 'no-action': 'NoAction' };

const reportedWord = text({ pattern: /^\w+$/, expected: 'one word, as the agent reports it', maxLength: 255 });

const MANAGED_PROPS = struct<ManagedNodeGroupProps>({
  ...groupFields(MOST_MANAGED_TYPES),
  forceUpdate: flag,
  holdVersion: flag,
  createLaunchTemplate: flag,
  nodeRepairSettings: struct<NodeRepairSettings>({
    maxUnhealthy: integer(1, 100_000),
    maxUnhealthyPercentage: integer(1, 100),
    maxParallel: integer(1, 100_000),
    maxParallelPercentage: integer(1, 100),
    overrides: listOf(
      struct<NodeRepairOverride>({
        condition: required(reportedWord),
        reason: required(reportedWord),
        waitMinutes: required(integer(1, 10_080)),
        action: required(choice(['replace', 'reboot', 'no-action'], { terminate: 'replace', restart: 'reboot' })),
      }),
    ),
  }),
});

export function readManaged(checks: Checks, props: unknown): ManagedNodeGroupProps {
  const names = 'spotMaxPrice spotAllocationStrategy spotInstancePools targetGroupArns metrics suspendedProcesses';
  explainMisplaced(checks, props, names, 'is a setting that EKS keeps to itself. Use a SelfManagedNodeGroup.');
  return readProps(checks, MANAGED_PROPS, props);
}

export function repairConfig(checks: Checks, props: ManagedNodeGroupProps): EksNodeGroupNodeRepairConfig {
  const { nodeRepairSettings: settings, nodeRepair: enabled = settings !== undefined } = props;
  checks.require(
    enabled || !settings,
    () => 'nodeRepairSettings has no effect when nodeRepair is false. Remove one or the other.',
  );
  for (const prop of ['maxUnhealthy', 'maxParallel'] as const) {
    const [count, share] = [settings?.[prop], settings?.[`${prop}Percentage`]];
    checks.require(
      count === undefined || share === undefined,
      () => `nodeRepairSettings.${prop} (${count}) and ${prop}Percentage (${share}) set the same limit. Keep one.`,
    );
  }
  return {
    enabled,
    maxUnhealthyNodeThresholdCount: settings?.maxUnhealthy,
    maxUnhealthyNodeThresholdPercentage: settings?.maxUnhealthyPercentage,
    maxParallelNodesRepairedCount: settings?.maxParallel,
    maxParallelNodesRepairedPercentage: settings?.maxParallelPercentage,
    nodeRepairConfigOverrides: settings?.overrides?.map(({ condition, reason, waitMinutes, action }) => ({
      nodeMonitoringCondition: condition,
      nodeUnhealthyReason: reason,
      minRepairWaitTimeMins: waitMinutes,
      repairAction: REPAIR_ACTIONS[action],
    })),
  };
}
