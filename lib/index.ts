export { AccessEntry, type AccessEntryProps } from './access/access-entry';
export { Addon, type AddonProps } from './addons/addon';
export type {
  CoreAddonOptions,
  CoreAddons,
  CoreDnsAutoScaling,
  CoreDnsOptions,
  VpcCniOptions,
} from './addons/core-addon-props';
export { Cluster } from './cluster/cluster';
export type { AutoModeOptions, ClusterProps, HybridNodeOptions } from './cluster/cluster-props';
export type { ClusterAttributes, ClusterLookupProps } from './cluster/existing-cluster';
export type { CommonClusterProps } from './cluster/shared-props';
export type { ICluster } from './context/cluster';
export { ClusterBase } from './context/cluster-base';
export { ClusterAutoscaler } from './controllers/autoscaler/cluster-autoscaler';
export type { ClusterAutoscalerProps } from './controllers/autoscaler/props';
export { KarpenterControllerRole, type KarpenterControllerRoleProps } from './controllers/karpenter/controller-role';
export type { Disruption, DisruptionBudget } from './controllers/karpenter/disruption';
export {
  KarpenterInterruptionQueue,
  type KarpenterInterruptionQueueProps,
  type IQueue,
  type QueueReference,
} from './controllers/karpenter/interruption-queue';
export { Karpenter } from './controllers/karpenter/karpenter';
export { KarpenterNodeClass, type KarpenterNodeClassProps } from './controllers/karpenter/node-class';
export { KarpenterNodePool } from './controllers/karpenter/node-pool';
export type { KarpenterNodePoolProps } from './controllers/karpenter/pool-props';
export type { KarpenterProps } from './controllers/karpenter/props';
export type { NodeRequirement } from './controllers/karpenter/requirements';
export {
  LoadBalancerController,
  type LoadBalancerControllerProps,
} from './controllers/load-balancer/load-balancer-controller';
export { Component, type ComponentProps } from './core/component';
export type { HelmChart } from './helm/chart';
export { HelmController, type HelmControllerProps } from './helm/helm-controller';
export { HelmRelease, type HelmReleaseProps } from './helm/helm-release';
export type { ControllerProps, ReleaseProps } from './helm/props';
export type { PolicyStatement } from './iam/policy';
export type { IRole, RoleReference } from './iam/role';
export type { IdentityOptions, PodRoleOptions } from './identity/props';
export { WorkloadIdentity, type WorkloadIdentityProps } from './identity/workload-identity';
export type { Taint } from './kubernetes/taints';
export { Network } from './network/network';
export type { NetworkProps } from './network/props';
export { FargateProfile, type FargateProfileProps, type FargateSelector } from './nodes/fargate-profile';
export type { NodeGroupProps } from './nodes/group-props';
export { ManagedNodeGroup, type ManagedNodeGroupProps } from './nodes/managed-node-group';
export { NodeGroup } from './nodes/node-group';
export { NodeImage } from './nodes/node-image';
export type { CapacityReservation, MachineOptions, NodeOptions } from './nodes/node-options';
export { NodeRole, type NodeRoleProps } from './nodes/node-role';
export { SelfManagedNodeGroup } from './nodes/self-managed-node-group';
export type { SelfManagedNodeGroupProps, WarmPool } from './nodes/self-managed-props';
export { NodeTerminationHandler, type NodeTerminationHandlerProps } from './nodes/termination-handler';
export type { ExtraVolume, VolumeOptions } from './nodes/volumes';
export type { AmazonLinux2Options } from './os/amazon-linux-2';
export type { AmazonLinux2023Options } from './os/amazon-linux-2023';
export type { BottlerocketOptions } from './os/bottlerocket';
export type { KubeletSettings } from './os/kubelet-settings';
export { OperatingSystem } from './os/operating-system';
export type { WindowsOptions } from './os/windows';
export type { DowntimePeriod, TurndownProps, TurndownTarget, UptimeWindow } from './turndown/props';
export { Turndown } from './turndown/turndown';
export * from './areas/objects';
export * from './areas/permissions';
export * from './areas/fencing';
export * from './areas/groups';
export * from './areas/podnet';
export * from './areas/automode';
export * from './areas/cluster';
