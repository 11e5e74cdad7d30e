import type { EksCluster } from '@cdktf/provider-aws/lib/eks-cluster';
import type { VpcSecurityGroupIngressRule } from '@cdktf/provider-aws/lib/vpc-security-group-ingress-rule';
import type { Construct } from 'constructs';
import { volumeKeyStatements } from '../addons/addon-catalog';
import type { LiveCluster } from '../context/live-cluster';
import type { Aws } from '../core/aws';
import type { Checks } from '../core/checks';
import { hcl, resolved } from '../core/expression';
import { childId } from '../core/names';
import type { Dependency, Resource } from '../core/resource';
import { shared } from '../core/shared';
import { trustService } from '../iam/policy';
import { Role, type IRole } from '../iam/role';
import { checkTrust } from '../iam/trust';
import { AUTO_MODE_CLUSTER_POLICIES, type AutoMode, resolveAutoMode } from './auto-mode';
import { type ClusterProps, LOG_TYPES } from './cluster-props';
import { createLogGroup } from './log-group';
import { subnetsOfControlPlane } from './own-subnets';

export type ClusterResource = Resource<typeof EksCluster>;

export interface ControlPlane {
  readonly resource: ClusterResource;
  readonly role: IRole;
  /** Absent if the role was brought. */
  readonly ownRole?: Role;
  readonly autoMode?: AutoMode;
  /** The rules that let other networks reach the private endpoint. */
  readonly ingressRules: Resource[];
}

export function createControlPlane(
  live: LiveCluster,
  props: ClusterProps,
  checks: Checks,
  after: Dependency[],
): ControlPlane {
  const { cluster: scope, aws, name } = live;
  const { hybridNodes, kmsKeyArn, publicAccess = true, ipFamily = 'ipv4' } = props;
  const autoMode = resolveAutoMode(scope, aws, props);
  checkTrust(checks, 'role', props.role, 'eks');
  checkTrust(checks, 'hybridNodes.role', hybridNodes?.role, ['ssm', 'rolesanywhere']);
  checkTrust(checks, 'autoMode.nodeRole', autoMode?.nodeRole, 'ec2');
  const role = props.role ?? clusterRole(scope, aws, kmsKeyArn, autoMode);
  const ownRole = role instanceof Role && !props.role ? role : undefined;
  const nodeRole = autoMode?.nodePools.length ? autoMode.nodeRole : undefined;
  const logGroup = createLogGroup(live, props);
  if (props.deployers?.length === 0 && !props.admins?.length) {
    checks.require(
      hcl`(length(${live.found}) > 0)`,
      () => 'deployers is empty, which would leave a new cluster with no administrator. Name one, or leave it out.',
    );
  }
  // EKS wants Auto Mode's three switches equal. Partitions without Auto Mode must not be sent them at all.
  const autoModeSwitch = props.autoMode === undefined ? undefined : { enabled: autoMode !== undefined };
  const everywhere = ipFamily === 'ipv6' ? ['0.0.0.0/0', '::/0'] : ['0.0.0.0/0'];
  const resource = aws.resource<typeof EksCluster>(
    scope,
    'Resource',
    'aws_eks_cluster',
    {
      name,
      version: props.version,
      roleArn: role.arn,
      accessConfig: {
        authenticationMode: props.authenticationMode ?? 'API',
        bootstrapClusterCreatorAdminPermissions: false,
      },
      bootstrapSelfManagedAddons: false,
      vpcConfig: {
        subnetIds: subnetsOfControlPlane(checks, live, props),
        securityGroupIds: props.securityGroupIds,
        endpointPrivateAccess: props.privateAccess ?? true,
        endpointPublicAccess: publicAccess,
        publicAccessCidrs: publicAccess ? (props.publicAccessCidrs ?? everywhere) : undefined,
      },
      kubernetesNetworkConfig: { ipFamily, serviceIpv4Cidr: props.serviceCidr, elasticLoadBalancing: autoModeSwitch },
      computeConfig: autoModeSwitch && {
        ...autoModeSwitch,
        nodePools: nodeRole && autoMode?.nodePools,
        nodeRoleArn: nodeRole?.arn,
      },
      storageConfig: autoModeSwitch && { blockStorage: autoModeSwitch },
      encryptionConfig: kmsKeyArn ? { resources: ['secrets'], provider: { keyArn: kmsKeyArn } } : undefined,
      enabledClusterLogTypes: [...new Set(props.logTypes ?? LOG_TYPES)],
      upgradePolicy: { supportType: (props.supportPolicy ?? 'extended').toUpperCase() },
      controlPlaneScalingConfig: props.controlPlaneTier && { tier: props.controlPlaneTier },
      deletionProtection: props.deletionProtection ?? false,
      zonalShiftConfig: props.zonalShift === undefined ? undefined : { enabled: props.zonalShift },
      remoteNetworkConfig: hybridNodes && {
        remoteNodeNetworks: { cidrs: hybridNodes.nodeCidrs },
        remotePodNetworks: hybridNodes.podCidrs && { cidrs: hybridNodes.podCidrs },
      },
      tags: props.controlPlaneTags,
    },
    {
      checks,
      dependsOn: [ownRole, logGroup, nodeRole instanceof Role ? nodeRole : undefined, ...after],
      // These count only at creation, yet a change of either would replace the cluster.
      ignoreChanges: ['access_config[0].bootstrap_cluster_creator_admin_permissions', 'bootstrap_self_managed_addons'],
    },
  );
  const hybridRanges = [...(hybridNodes?.nodeCidrs ?? []), ...(hybridNodes?.podCidrs ?? [])];
  const apiRanges = [
    ...(props.privateAccessCidrs ?? []),
    ...(hybridNodes?.allowApiTraffic === false ? [] : hybridRanges),
  ];
  const ingressRules = admit(scope, aws, resource, 'Api', apiRanges);
  admit(scope, aws, resource, 'Hybrid', hybridNodes?.allowAllTraffic ? hybridRanges : []);
  return { resource, role, ownRole, autoMode, ingressRules };
}

function clusterRole(scope: Construct, aws: Aws, kmsKeyArn?: string, autoMode?: AutoMode): Role {
  const keyUse = ['kms:Encrypt', 'kms:Decrypt', 'kms:ListGrants', 'kms:DescribeKey'];
  return new Role(scope, 'Role', aws, {
    trust: [trustService('eks.amazonaws.com', ['sts:AssumeRole', 'sts:TagSession'])],
    trustee: 'eks',
    awsPolicies: ['AmazonEKSClusterPolicy', ...(autoMode ? AUTO_MODE_CLUSTER_POLICIES : [])],
    statements: [
      ...(kmsKeyArn ? [{ actions: keyUse, resources: [kmsKeyArn] }] : []),
      ...volumeKeyStatements(autoMode?.storageKmsKeyArn),
    ],
  });
}

const TRAFFIC = {
  Api: { description: 'Kubernetes API', ipProtocol: 'tcp', fromPort: 443, toPort: 443 },
  Hybrid: { description: 'Hybrid nodes and pods', ipProtocol: '-1' },
};

/** Opens the cluster's security group, which the private endpoint and every node have. */
function admit(
  scope: Construct,
  aws: Aws,
  cluster: ClusterResource,
  traffic: keyof typeof TRAFFIC,
  ranges: string[],
): Resource[] {
  return ranges.map((cidrIpv4) =>
    shared(scope, childId(`${traffic}Ingress`, resolved(scope, cidrIpv4)), (id) =>
      aws.resource<typeof VpcSecurityGroupIngressRule>(scope, id, 'aws_vpc_security_group_ingress_rule', {
        securityGroupId: cluster.text('vpc_config[0].cluster_security_group_id'),
        ...TRAFFIC[traffic],
        cidrIpv4,
      }),
    ),
  );
}
