import type { IResolvable } from 'cdktf';

/** Whom a kubeconfig signs in as. With neither, it is whoever uses it. */
export interface KubeconfigOptions {
  /**
   * A profile of the AWS CLI.
   * @default - the credentials of whoever uses the kubeconfig
   */
  readonly profile?: string;

  /**
   * The ARN of a role to assume.
   * @default - none
   */
  readonly roleArn?: string;
}

/** The settings of a `KubernetesProvider`, by its own names. */
export interface KubernetesProviderSettings {
  /** The URL of the API server. */
  readonly host: string;

  /** The API server's certificate authority, in PEM. */
  readonly clusterCaCertificate: string;

  /** The provider's `exec` block, which runs `aws eks get-token`. */
  readonly exec: IResolvable;
}
