export type { AutoModeDiskOptions, AutoModeMachineOptions } from '../controllers/auto-mode/class-options';
export { AutoModeNodeClass, type AutoModeNodeClassProps } from '../controllers/auto-mode/node-class';
export { AutoModeNodePool } from '../controllers/auto-mode/node-pool';
export type { AutoModeNodePoolProps } from '../controllers/auto-mode/pool-props';
export type { PoolOptions } from '../controllers/karpenter/pool-options';
