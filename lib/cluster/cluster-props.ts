import type { IResolvable } from 'cdktf';
import { principalArn } from '../access/access';
import { type CoreAddons, coreAddons } from '../addons/core-addon-props';
import { arn, awsId, cidr, eksName, ipv4Cidr, tags } from '../core/aws-readers';
import { logRetentionDays } from '../core/log-retention';
import { type Reader, choice, condition, flag, listOf, required, stringList, struct } from '../core/readers';
import { type IRole, roleReference } from '../iam/role';
import { authenticationMode } from './authentication-mode';
import { COMMON_CLUSTER_FIELDS, type CommonClusterProps } from './shared-props';

/** Options of EKS Auto Mode. */
export interface AutoModeOptions {
  /**
   * The built-in node pools. With none, you declare your own.
   * @default ['general-purpose', 'system']
   */
  readonly nodePools?: ('general-purpose' | 'system')[];

  /**
   * A role made elsewhere for the nodes. With built-in pools, it cannot change later.
   * @default - a role is made
   */
  readonly nodeRole?: IRole;

  /**
   * Whether to add an encrypted StorageClass named `auto-gp3` as the cluster's default.
   * @default true
   */
  readonly defaultStorageClass?: boolean;

  /**
   * Your KMS key for that class's volumes. The cluster's role, if made here, may use it.
   * @default - the account's default key for EBS
   */
  readonly storageKmsKeyArn?: string;
}

/** The networks of nodes that run outside AWS. */
export interface HybridNodeOptions {
  /** The nodes' private address ranges. */
  readonly nodeCidrs: string[];

  /**
   * The pods' private address ranges, which webhooks on hybrid nodes need.
   * @default - none
   */
  readonly podCidrs?: string[];

  /**
   * Whether those ranges may reach every port of the nodes and pods in AWS, as calls between pods on both sides need.
   * @default - they reach only the API server
   */
  readonly allowAllTraffic?: boolean;

  /**
   * Whether the cluster's security group lets those ranges reach the API server. Turn it off if your own rules do.
   * @default true
   */
  readonly allowApiTraffic?: boolean;

  /**
   * A role made elsewhere that the nodes assume. It gets an access entry.
   * @default - none; declare a `HybridNodeRole`
   */
  readonly role?: IRole;

  /**
   * States that nodes have joined and have a CNI, so that CoreDNS, add-ons and controllers can count on them.
   * @default false
   */
  readonly joined?: boolean;
}

/** Props of `Cluster`. */
export interface ClusterProps extends CommonClusterProps {
  /** Subnets in at least two zones. A zone that is added later goes to the nodes only. */
  readonly subnetIds: string[];

  /**
   * Other subnets than the nodes' for the control plane's interfaces, in at least two zones. Its zones cannot change later.
   * @default - `subnetIds`
   */
  readonly controlPlaneSubnetIds?: string[];

  /**
   * The control plane's capacity. All but `standard` are reserved, and billed by the hour.
   * @default - `standard` for a new cluster, and a running one keeps its tier
   */
  readonly controlPlaneTier?: 'standard' | 'tier-xl' | 'tier-2xl' | 'tier-4xl' | 'tier-8xl';

  /**
   * Tags for the control plane alone, on top of `tags`.
   * @default - none
   */
  readonly controlPlaneTags?: Record<string, string>;

  /**
   * The cluster's name. It cannot change later.
   * @default - derived from the construct's path
   */
  readonly name?: string;

  /**
   * ARNs of roles and users that administer the cluster.
   * @default - only the deployers
   */
  readonly admins?: string[];

  /**
   * ARNs of the roles and users that plan and apply. They administer the cluster whatever `admins` says.
   * Empty for a running cluster whose deployers get in by other means.
   * @default - the identity that first applies the stack
   */
  readonly deployers?: string[];

  /**
   * Whether EKS also reads the `aws-auth` ConfigMap, besides access entries. A cluster cannot go back from `API`.
   * @default 'API'
   */
  readonly authenticationMode?: 'API' | 'API_AND_CONFIG_MAP';

  /**
   * Whether the API server can be reached from the internet.
   * @default true
   */
  readonly publicAccess?: boolean;

  /**
   * The public address ranges that can reach the public endpoint.
   * @default - all
   */
  readonly publicAccessCidrs?: string[];

  /**
   * States that `publicAccessCidrs` holds the nodes' egress addresses, so that `privateAccess` may be off.
   * @default false
   */
  readonly publicAccessCidrsIncludeNodes?: boolean;

  /**
   * Whether the API server can be reached from inside the VPC.
   * @default true
   */
  readonly privateAccess?: boolean;

  /**
   * IPv4 ranges besides the nodes that can reach the private endpoint, such as that of your CI runners.
   * @default - none
   */
  readonly privateAccessCidrs?: string[];

  /**
   * Up to five further security groups for the control plane.
   * @default - none
   */
  readonly securityGroupIds?: string[];

  /**
   * The security group for nodes, in place of the cluster's own. It must let them reach each other and the control plane.
   * @default - the cluster's
   */
  readonly nodeSecurityGroupId?: string;

  /**
   * The address family of pods and services. It cannot change later.
   * @default 'ipv4'
   */
  readonly ipFamily?: 'ipv4' | 'ipv6';

  /**
   * The IPv4 range for services: private, /12 to /24, and apart from the VPC. It cannot change later.
   * @default - EKS chooses
   */
  readonly serviceCidr?: string;

  /**
   * The add-ons that come with the cluster.
   * @default - the VPC CNI, kube-proxy, CoreDNS and the Pod Identity agent
   */
  readonly coreAddons?: CoreAddons;

  /**
   * States that something outside this app installs a CNI, so that `coreAddons.vpcCni` may be off.
   * @default false
   */
  readonly externalCni?: boolean;

  /**
   * Whether the CNI has a role of its own. If not, node roles carry its policy.
   * @default true
   */
  readonly cniHasOwnRole?: boolean;

  /**
   * States that nodes which this app does not declare are running, so that add-ons and controllers can count on them.
   * @default false
   */
  readonly externalNodes?: boolean;

  /**
   * Whether the cluster has an IAM OIDC provider, for IRSA. False leaves it to something else.
   * @default - while something in the app uses IRSA
   */
  readonly createOidcProvider?: boolean;

  /**
   * Your KMS key for the cluster's data. It can be added later, but never changed or removed.
   * @default - EKS encrypts with a key of its own
   */
  readonly kmsKeyArn?: string;

  /**
   * The control plane's logs to send to CloudWatch.
   * @default - all five
   */
  readonly logTypes?: ('api' | 'audit' | 'authenticator' | 'controllerManager' | 'scheduler')[];

  /**
   * Whether the logs' group is made here. False leaves it, and any that was made, to something else.
   * @default true
   */
  readonly createLogGroup?: boolean;

  /**
   * How long the logs are kept: one of CloudWatch's periods, or 0 for ever.
   * @default 90
   */
  readonly logRetentionDays?: number;

  /**
   * Your KMS key for the logs. Its policy must admit CloudWatch Logs.
   * @default - CloudWatch encrypts with a key of its own
   */
  readonly logKmsKeyArn?: string;

  /**
   * When EKS upgrades the cluster by itself: at the end of standard support, or of extended support, which costs more.
   * @default 'extended'
   */
  readonly supportPolicy?: 'standard' | 'extended';

  /**
   * Whether EKS refuses to delete the cluster. It does not protect nodes and releases.
   * @default false
   */
  readonly deletionProtection?: boolean | IResolvable;

  /**
   * Whether Application Recovery Controller may shift traffic away from an impaired zone.
   * @default false
   */
  readonly zonalShift?: boolean | IResolvable;

  /**
   * Lets nodes outside AWS join.
   * @default - no hybrid nodes
   */
  readonly hybridNodes?: HybridNodeOptions;

  /**
   * Lets EKS run nodes, block storage and load balancing. To turn it off again, set it to false.
   * @default - off
   */
  readonly autoMode?: boolean | AutoModeOptions;

  /**
   * A role made elsewhere for the control plane. It cannot change later.
   * @default - a role is made
   */
  readonly role?: IRole;
}

export const LOG_TYPES = ['api', 'audit', 'authenticator', 'controllerManager', 'scheduler'] as const;
export const AUTO_MODE_POOLS = ['general-purpose', 'system'] as const;

const autoModeOptions = struct<AutoModeOptions>({
  nodePools: listOf(choice(AUTO_MODE_POOLS)),
  nodeRole: roleReference,
  defaultStorageClass: flag,
  storageKmsKeyArn: arn('kms', 'key/'),
});

const autoMode: Reader<boolean | AutoModeOptions> = (value, path, checks) =>
  typeof value === 'object' ? autoModeOptions(value, path, checks) : flag(value, path, checks);

export const CLUSTER_PROPS = struct<ClusterProps>({
  ...COMMON_CLUSTER_FIELDS,
  subnetIds: required(stringList(awsId('subnet'), { min: 2 })),
  controlPlaneSubnetIds: stringList(awsId('subnet'), { min: 2 }),
  controlPlaneTier: choice(['standard', 'tier-xl', 'tier-2xl', 'tier-4xl', 'tier-8xl']),
  controlPlaneTags: tags,
  name: eksName,
  authenticationMode,
  admins: listOf(principalArn),
  deployers: listOf(principalArn),
  publicAccess: flag,
  publicAccessCidrs: stringList(cidr, { min: 1, max: 40 }),
  publicAccessCidrsIncludeNodes: flag,
  privateAccess: flag,
  privateAccessCidrs: listOf(ipv4Cidr, { max: 50 }),
  securityGroupIds: stringList(awsId('sg'), { max: 5 }),
  nodeSecurityGroupId: awsId('sg'),
  ipFamily: choice(['ipv4', 'ipv6']),
  serviceCidr: ipv4Cidr,
  coreAddons,
  externalCni: flag,
  cniHasOwnRole: flag,
  externalNodes: flag,
  createOidcProvider: flag,
  kmsKeyArn: arn('kms', 'key/'),
  logTypes: listOf(choice(LOG_TYPES)),
  createLogGroup: flag,
  logRetentionDays,
  logKmsKeyArn: arn('kms', 'key/'),
  supportPolicy: choice(['standard', 'extended']),
  deletionProtection: condition,
  zonalShift: condition,
  hybridNodes: struct<HybridNodeOptions>({
    nodeCidrs: required(listOf(ipv4Cidr, { min: 1, max: 15 })),
    podCidrs: listOf(ipv4Cidr, { min: 1, max: 15 }),
    role: roleReference,
    allowAllTraffic: flag,
    allowApiTraffic: flag,
    joined: flag,
  }),
  autoMode,
  role: roleReference,
});
