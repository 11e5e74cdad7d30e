import type { HelmProvider } from '@cdktf/provider-helm/lib/provider';
import type { ITerraformDependable } from 'cdktf';
import type { Construct, IConstruct } from 'constructs';
import type { KubeconfigOptions, KubernetesProviderSettings } from './client-settings';

/** An EKS cluster, made here or elsewhere. In a `dependsOn` list it means "ready for workloads". */
export interface ICluster extends IConstruct, ITerraformDependable {
  /** The cluster's name. */
  readonly name: string;

  /** The cluster's ARN. */
  readonly arn: string;

  /** The Kubernetes minor version, as stated. */
  readonly version: string;

  /** The URL of the API server. */
  readonly endpoint: string;

  /** The API server's certificate authority, in base64. */
  readonly certificateAuthority: string;

  /** The range that services get their addresses from. */
  readonly serviceCidr: string;

  /** `ipv4` or `ipv6`. */
  readonly ipFamily: string;

  /** The security group that EKS made for the cluster. Every node has it. */
  readonly securityGroupId: string;

  /** The cluster's subnets, which nodes use unless they state their own. */
  readonly subnetIds: string[];

  /** The cluster's VPC. */
  readonly vpcId: string;

  /** The URL of the cluster's OIDC issuer. */
  readonly oidcIssuerUrl: string;

  /** The ARN of the IAM OIDC provider, for IRSA roles of your own. Reading it makes sure that the provider exists. */
  readonly oidcProviderArn: string;

  /** The Helm provider for this cluster, in the cluster's stack. */
  readonly helmProvider: HelmProvider;

  /** A kubeconfig that signs in as the AWS provider does, by its profile and role. It never holds the provider's keys. */
  readonly kubeconfig: string;

  /** A kubeconfig that signs in as whoever uses it, or with the stated profile or role. */
  kubeconfigFor(options?: KubeconfigOptions): string;

  /** The settings for a Kubernetes provider of your own in the scope's stack. It signs in as Helm's does. */
  kubernetesProviderSettings(scope: Construct): KubernetesProviderSettings;

  /** The Helm provider for this cluster in another stack. */
  helmProviderIn(scope: Construct): HelmProvider;

  /** A dependency on this cluster being ready for workloads, counting what the scope's stack adds to it. */
  readyIn(scope: Construct): ITerraformDependable;
}
