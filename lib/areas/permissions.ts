export type { BucketAccess } from '../iam/permissions/buckets';
export type { HostedZoneAccess } from '../iam/permissions/dns';
export type { KedaAccess } from '../iam/permissions/keda';
export { Permissions } from '../iam/permissions/permissions';
export type { RepositoryAccess } from '../iam/permissions/repositories';
export type { ExternalSecretsAccess, SecretAccess } from '../iam/permissions/secrets';
export type { FluentBitAccess, OpenTelemetryAccess } from '../iam/permissions/telemetry';
export type { VeleroAccess } from '../iam/permissions/velero';
export type { PermissionOptions } from '../iam/role-permissions';
