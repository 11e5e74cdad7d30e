import type { EksNodeGroupTimeouts } from '@cdktf/provider-aws/lib/eks-node-group';
import { hcl } from '../core/expression';
import { atMost } from '../core/logic';
import { isToken } from '../core/tokens';
import type { NodeGroupProps } from './group-props';

/** How many of a group's nodes may be out of service at once. */
export interface Pace {
  readonly amount: number;
  /** Whether the amount is a percentage of the group. */
  readonly isShare: boolean;
}

export const DEFAULT_SHARE = 10;

/** About how long a node takes from launch to running pods. A refresh waits this long before it takes the next. */
export const NODE_WARMUP_SECONDS = 180;

/** EKS gives a node's pods 15 minutes to leave, and its replacement needs some to join. */
const MINUTES_PER_ROUND = 20;

/** For the nodes that EKS adds before the first round and removes after the last. One round makes the provider's 60. */
const MINUTES_BESIDES = 40;

/** EKS takes no more nodes at once, whatever the share comes to. */
export const MOST_AT_ONCE = 100;

export function managedPace({ maxUnavailable, maxUnavailablePercentage, maxSize }: NodeGroupProps): Pace {
  const isSmall = atMost(maxSize, 100 / DEFAULT_SHARE) === true;
  return maxUnavailablePercentage === undefined && (maxUnavailable !== undefined || isSmall)
    ? { amount: maxUnavailable ?? 1, isShare: false }
    : { amount: maxUnavailablePercentage ?? DEFAULT_SHARE, isShare: true };
}

/** A stated timeout as the provider takes it. */
export function duration(minutes?: number): string | undefined {
  return minutes === undefined ? undefined : `${minutes}m`;
}

export function managedTimeouts(pace: Pace, { timeouts = {}, maxSize }: NodeGroupProps): EksNodeGroupTimeouts {
  return {
    create: duration(timeouts.createMinutes),
    update: duration(timeouts.updateMinutes) ?? updateTimeout(pace, maxSize),
    delete: duration(timeouts.deleteMinutes),
  };
}

/** Long enough for the slowest roll that succeeds. A share may be rounded down, which at worst doubles the rounds. */
function updateTimeout({ amount, isShare }: Pace, maxSize: number): string {
  if (isToken(amount) || isToken(maxSize)) {
    const rounds = isShare
      ? hcl`max(min(${maxSize}, 200 / ${amount}), ${maxSize} / ${MOST_AT_ONCE})`
      : hcl`${maxSize} / ${amount}`;
    return hcl`format("%dm", ${MINUTES_BESIDES} + ${MINUTES_PER_ROUND} * ceil(${rounds}))`.text;
  }
  const rounds = isShare ? Math.max(Math.min(maxSize, 200 / amount), maxSize / MOST_AT_ONCE) : maxSize / amount;
  return `${MINUTES_BESIDES + MINUTES_PER_ROUND * Math.ceil(rounds)}m`;
}
