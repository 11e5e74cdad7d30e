export type { GroupTimeouts } from '../nodes/group-props';
export type { InstanceRequirements } from '../nodes/instance-requirements';
export type { CpuOptions, InstanceSettings } from '../nodes/instance-settings';
export type { NodeRepairOverride, NodeRepairSettings } from '../nodes/managed-props';
export type { LaunchTemplateReference } from '../nodes/own-template-props';
