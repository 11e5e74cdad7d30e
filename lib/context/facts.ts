import type { HelmProvider } from '@cdktf/provider-helm/lib/provider';
import type { Condition } from '../core/expression';
import type { Resource } from '../core/resource';

/** The settings of the VPC CNI that decide on pods' addresses, however they were stated. */
export interface CniFacts {
  readonly hasCustomNetworking: boolean;
  /** Absent if the ENIConfigs of custom networking are not ours. */
  readonly podSubnetIds?: string[];
  readonly hasPodSecurityGroups: boolean;
  /** Also true where only Terraform knows. */
  readonly mayHavePodSecurityGroups: boolean;
  /** The most interfaces that the CNI gives a node. */
  readonly maxInterfaces?: number;
  /** Whether a node may have more addresses than these settings tell. */
  readonly isOpen: boolean;
}

/** What is fixed about a cluster once it is declared. Strings may be tokens. */
export interface ClusterFacts {
  /** As stated, so policies and tags that hold it are known at plan. */
  readonly name: string;
  /** The same name, read from the cluster: a resource that holds it waits for the cluster. */
  readonly nameOnceCreated: string;
  readonly version: string;
  /** The same version, read from the cluster: a resource that holds it waits for an upgrade. */
  readonly versionOnceUpgraded: string;
  readonly endpoint: string;
  readonly certificateAuthority: string;
  readonly serviceCidr: string;
  readonly ipFamily: string;
  readonly securityGroupId: string;
  /** What nodes get in place of `securityGroupId`. */
  readonly nodeSecurityGroupId?: string;
  /** Whether the plan looks for nodes made elsewhere, which ours may be unable to reach. */
  readonly looksForOtherNodes?: boolean;
  readonly subnetIds: string[];
  readonly vpcId?: string;

  /** Synth cannot see what an existing cluster holds, so it assumes the best. */
  readonly isExisting: boolean;
  readonly hasAutoMode: Condition;
  readonly hasHybridNodes?: boolean;
  readonly hasPrefixDelegation: boolean;
  /** Absent if the cluster does not bring the VPC CNI. Of an existing cluster, what its props state. */
  readonly cni?: CniFacts;
  readonly hasPodIdentityAgent: boolean;
  readonly installsDevicePlugins: boolean;
  readonly nodesNeedCniPolicy: boolean;
  readonly acceptsAccessEntries: Condition;

  /** Absent if IRSA cannot be used. */
  readonly oidc?: {
    readonly providerArn: string;
    readonly issuerHostAndPath: string;
    readonly provider?: Resource;
    readonly arnOnceCreated?: string;
  };
  /** The principal that holds the default deployer's entry. Absent if deployers are stated. */
  readonly creatorArn?: string;
  /** Replaced when the choice of deployers changes; entries wait for it. */
  readonly deployersMarker?: Resource;
  readonly helmProvider?: HelmProvider;
}
