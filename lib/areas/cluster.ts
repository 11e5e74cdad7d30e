export { OidcIdentityProvider, type OidcIdentityProviderProps } from '../access/oidc-identity-provider';
export { Capability } from '../addons/capability';
export type { ArgoCdOptions, CapabilityProps, IdentityCenterMembers } from '../addons/capability-props';
export type { KubeconfigOptions, KubernetesProviderSettings } from '../context/client-settings';
export type { FargateLoggingOptions } from '../nodes/fargate-log-router';
export { HybridNodeRole, type HybridNodeRoleProps } from '../nodes/hybrid-node-role';
export type { RolesAnywhereOptions } from '../nodes/roles-anywhere';
