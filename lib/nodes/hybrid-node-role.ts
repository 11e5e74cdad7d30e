// Source: the Amazon EKS user guide, "Prepare credentials for hybrid nodes".
import type { Construct } from 'constructs';
import { claimEntry, createEntry } from '../access/access';
import type { ICluster } from '../context/cluster';
import { clusterProp, contextOf } from '../context/cluster-base';
import type { ClusterContext } from '../context/context';
import type { Aws } from '../core/aws';
import { tags } from '../core/aws-readers';
import { Checks } from '../core/checks';
import { COMPONENT_FIELDS, Component, type ComponentProps } from '../core/component';
import { listOf, readProps, struct } from '../core/readers';
import { knownByTraits } from '../core/renames';
import { type PolicyStatement, checkInlinePolicy, policyStatement, trustService } from '../iam/policy';
import { type IRole, Role, managedPolicyArns, roleName } from '../iam/role';
import { PERMISSION_FIELDS, type PermissionOptions, statementsWithPermissions } from '../iam/role-permissions';
import { recordTrust } from '../iam/trust';
import { granteeIn } from '../identity/grantee';
import { keepSetting, recordSettingsAfter } from './kept-settings';
import { SYSTEMS_MANAGER_POLICY } from './node-role';
import {
  type RolesAnywhereOptions,
  STRANDED,
  createProfile,
  keptSourceOf,
  rolesAnywhere,
  trustAnchorArnOf,
  trustCertificates,
} from './roles-anywhere';

/** Props of `HybridNodeRole`. */
export interface HybridNodeRoleProps extends ComponentProps, PermissionOptions {
  /** The cluster that the nodes join. It needs `hybridNodes`. */
  readonly cluster: ICluster;

  /**
   * Gives nodes their credentials for a certificate, through IAM Roles Anywhere. It cannot change later.
   * @default - they get them through an activation of Systems Manager
   */
  readonly rolesAnywhere?: RolesAnywhereOptions;

  /**
   * The role's name. It cannot change later.
   * @default - derived from the construct's path, with a unique suffix
   */
  readonly name?: string;

  /**
   * Managed policies besides those that every hybrid node needs.
   * @default - none
   */
  readonly managedPolicyArns?: string[];

  /**
   * What else the nodes may do. For pods, use a `WorkloadIdentity`.
   * @default - nothing
   */
  readonly statements?: PolicyStatement[];

  /**
   * Tags on top of the cluster's.
   * @default - none
   */
  readonly tags?: Record<string, string>;
}

const PROPS = struct<HybridNodeRoleProps>({
  ...COMPONENT_FIELDS,
  ...PERMISSION_FIELDS,
  cluster: clusterProp,
  rolesAnywhere,
  name: roleName,
  managedPolicyArns,
  statements: listOf(policyStatement),
  tags,
});

const CLUSTER_TAG = 'EKSClusterARN';

/** The IAM role of nodes outside AWS, with its access entry. */
export class HybridNodeRole extends Component implements IRole {
  /** The role's ARN. */
  public readonly arn: string;

  /** The role's name, which an activation takes. */
  public readonly name: string;

  /** The tags for an activation. Without them `nodeadm uninstall` cannot deregister its node. */
  public readonly activationTags: Record<string, string>;

  /** The trust anchor for the nodes' `nodeadm` configuration. Absent without `rolesAnywhere`. */
  public readonly trustAnchorArn?: string;

  /** The profile for the nodes' `nodeadm` configuration. Absent without `rolesAnywhere`. */
  public readonly profileArn?: string;

  public constructor(scope: Construct, id: string, props: HybridNodeRoleProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const options = readProps(checks, PROPS, props);
    const context = contextOf(options.cluster, this);
    checkInlinePolicy(checks, options.statements);
    if (context.facts.hasHybridNodes === false) {
      checks.warn(
        `cluster (${options.cluster.node.path}) admits no node from outside AWS. Give it hybridNodes, with their nodeCidrs.`,
      );
    }
    checks.done();

    const { aws } = context;
    knownByTraits(this, 'hybrid node role', options.name);
    keepSetting(this, { prop: 'name', value: options.name ?? '', consequence: STRANDED });
    keepSetting(this, {
      prop: 'rolesAnywhere',
      value: keptSourceOf(this, options.rolesAnywhere),
      consequence: STRANDED,
    });
    const anchorArn = options.rolesAnywhere && trustAnchorArnOf(this, aws, options.rolesAnywhere, options.tags);
    const role = new Role(this, 'Role', aws, {
      ...options,
      trust: anchorArn ? trustCertificates(anchorArn) : trustActivations(aws),
      awsPolicies: ['AmazonEC2ContainerRegistryPullOnly', ...(anchorArn ? [] : [SYSTEMS_MANAGER_POLICY])],
      statements: statementsWithPermissions(checks, granteeIn(this, context), options),
      policyArns: options.managedPolicyArns,
      dependsOn: this._after,
      checks,
    });
    role.addPolicy('HybridNode', [...joining(context), ...(anchorArn ? [] : leaving(context))]);
    recordTrust(this, role.resource, anchorArn ? 'rolesanywhere' : 'ssm');
    recordSettingsAfter(this, role.resource);
    claimEntry(checks, context, 'role', role.arn, 'HYBRID_LINUX');
    createEntry(this, 'AccessEntry', context, { principalArn: role.arn, type: 'HYBRID_LINUX' });
    this.arn = role.arn;
    this.name = role.name;
    this.activationTags = { [CLUSTER_TAG]: context.clusterArn };
    this.trustAnchorArn = anchorArn;
    this.profileArn = anchorArn && createProfile(this, aws, role, options.tags);
  }
}

function trustActivations(aws: Aws): object[] {
  const conditions = {
    StringEquals: { 'aws:SourceAccount': aws.account },
    ArnLike: { 'aws:SourceArn': aws.arn('ssm', '*') },
  };
  return [trustService('ssm.amazonaws.com', ['sts:AssumeRole'], conditions)];
}

/** What `nodeadm init` and the Pod Identity agent call. */
function joining({ clusterArn }: ClusterContext): PolicyStatement[] {
  const actions = ['eks:DescribeCluster', 'eks:ListAccessEntries', 'eks-auth:AssumeRoleForPodIdentity'];
  return [{ actions, resources: [clusterArn] }];
}

/** What `nodeadm uninstall` calls. */
function leaving({ aws, clusterArn }: ClusterContext): PolicyStatement[] {
  return [
    { actions: ['ssm:DescribeInstanceInformation'], resources: ['*'] },
    {
      actions: ['ssm:DeregisterManagedInstance'],
      resources: [aws.arn('ssm', 'managed-instance/*')],
      conditions: { StringEquals: { [`ssm:resourceTag/${CLUSTER_TAG}`]: clusterArn } },
    },
  ];
}
