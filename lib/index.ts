import './core/check-environment';

export { AccessEntry, type AccessEntryProps } from './access/access-entry';
export { OidcIdentityProvider, type OidcIdentityProviderProps } from './access/oidc-identity-provider';
export { Addon, type AddonProps } from './addons/addon';
export { Capability } from './addons/capability';
export type { ArgoCdOptions, CapabilityProps, IdentityCenterMembers } from './addons/capability-props';
export type { PodNetworkOptions } from './addons/cni-settings';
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
export type { KubeconfigOptions, KubernetesProviderSettings } from './context/client-settings';
export type { ICluster } from './context/cluster';
export { ClusterBase } from './context/cluster-base';
export type { AutoModeDiskOptions, AutoModeMachineOptions } from './controllers/auto-mode/class-options';
export { AutoModeNodeClass, type AutoModeNodeClassProps } from './controllers/auto-mode/node-class';
export { AutoModeNodePool } from './controllers/auto-mode/node-pool';
export type { AutoModeNodePoolProps } from './controllers/auto-mode/pool-props';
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
export type { PoolOptions } from './controllers/karpenter/pool-options';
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
export { KubernetesObjects, type KubernetesObjectsProps } from './helm/manifests/kubernetes-objects';
export type { ControllerProps, ReleaseProps } from './helm/props';
export type { BucketAccess } from './iam/permissions/buckets';
export type { HostedZoneAccess } from './iam/permissions/dns';
export type { KedaAccess } from './iam/permissions/keda';
export { Permissions } from './iam/permissions/permissions';
export type { RepositoryAccess } from './iam/permissions/repositories';
export type { ExternalSecretsAccess, SecretAccess } from './iam/permissions/secrets';
export type { FluentBitAccess, OpenTelemetryAccess } from './iam/permissions/telemetry';
export type { VeleroAccess } from './iam/permissions/velero';
export type { PolicyStatement } from './iam/policy';
export type { IRole, RoleReference } from './iam/role';
export type { PermissionOptions } from './iam/role-permissions';
export type { IdentityOptions, PodRoleOptions } from './identity/props';
export { WorkloadIdentity, type WorkloadIdentityProps } from './identity/workload-identity';
export type { Taint } from './kubernetes/taints';
export { Network } from './network/network';
export type { NetworkProps } from './network/props';
export type { FargateLoggingOptions } from './nodes/fargate-log-router';
export { FargateProfile, type FargateProfileProps, type FargateSelector } from './nodes/fargate-profile';
export type { GroupTimeouts, NodeGroupProps } from './nodes/group-props';
export { HybridNodeRole, type HybridNodeRoleProps } from './nodes/hybrid-node-role';
export type { InstanceRequirements } from './nodes/instance-requirements';
export type { CpuOptions, InstanceSettings } from './nodes/instance-settings';
export { ManagedNodeGroup } from './nodes/managed-node-group';
export type { ManagedNodeGroupProps, NodeRepairOverride, NodeRepairSettings } from './nodes/managed-props';
export { NodeGroup } from './nodes/node-group';
export { NodeImage } from './nodes/node-image';
export type { CapacityReservation, MachineOptions, NodeOptions } from './nodes/node-options';
export { NodeRole, type NodeRoleProps } from './nodes/node-role';
export type { LaunchTemplateReference } from './nodes/own-template-props';
export type { RolesAnywhereOptions } from './nodes/roles-anywhere';
export { SelfManagedNodeGroup } from './nodes/self-managed-node-group';
export type { SelfManagedNodeGroupProps, WarmPool } from './nodes/self-managed-props';
export { NodeTerminationHandler, type NodeTerminationHandlerProps } from './nodes/termination-handler';
export type { ExtraVolume, VolumeOptions } from './nodes/volumes';
export type { AmazonLinux2Options } from './os/amazon-linux-2';
export type { AmazonLinux2023Options } from './os/amazon-linux-2023';
export type { BottlerocketOptions } from './os/bottlerocket';
export type { KubeletSettings } from './os/kubelet-settings';
export { OperatingSystem } from './os/operating-system';
export type { ProxyOptions } from './os/proxy';
export type { WindowsOptions } from './os/windows';
export type { DowntimePeriod, TurndownProps, TurndownTarget, UptimeWindow } from './turndown/props';
export { Turndown } from './turndown/turndown';
