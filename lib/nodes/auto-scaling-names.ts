// Source: the Amazon EC2 Auto Scaling API reference, EnableMetricsCollection and SuspendProcesses.
import { words } from '../core/data';

export const METRICS = words(`GroupMinSize GroupMaxSize GroupDesiredCapacity GroupInServiceInstances
  GroupPendingInstances GroupStandbyInstances GroupTerminatingInstances GroupTotalInstances GroupInServiceCapacity
  GroupPendingCapacity GroupStandbyCapacity GroupTerminatingCapacity GroupTotalCapacity WarmPoolDesiredCapacity
  WarmPoolWarmedCapacity WarmPoolPendingCapacity WarmPoolTerminatingCapacity WarmPoolTotalCapacity WarmPoolMinSize
  GroupAndWarmPoolDesiredCapacity GroupAndWarmPoolTotalCapacity GroupTerminatingRetainedInstances
  GroupTerminatingRetainedCapacity WarmPoolPendingRetainedCapacity WarmPoolTerminatingRetainedCapacity`);

/** Each process, with what stops working here while it is suspended. */
export const PROCESSES: Record<string, string | undefined> = {
  Launch: 'the group gets no new node, and an apply that waits for one times out',
  Terminate: 'the group cannot shrink, be refreshed or be emptied before its deletion',
  InstanceRefresh: 'a new image or launch template replaces no node',
  ScheduledActions: 'a Turndown cannot resize the group',
  AddToLoadBalancer: undefined,
  AlarmNotification: undefined,
  AZRebalance: undefined,
  HealthCheck: undefined,
  ReplaceUnhealthy: undefined,
};
