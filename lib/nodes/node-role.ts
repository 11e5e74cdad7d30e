import type { Construct } from 'constructs';
import { type EntryType, claimEntry, createEntry } from '../access/access';
import { grantCniPermissions } from '../addons/addon-install';
import type { ICluster } from '../context/cluster';
import { clusterProp, contextOf } from '../context/cluster-base';
import type { ClusterState } from '../context/state';
import { tags } from '../core/aws-readers';
import { Checks } from '../core/checks';
import { COMPONENT_FIELDS, Component, type ComponentProps } from '../core/component';
import { flag, listOf, readProps, struct, text } from '../core/readers';
import { knownByTraits } from '../core/renames';
import type { Resource } from '../core/resource';
import { sameInEveryCopy } from '../core/shared';
import { isToken } from '../core/tokens';
import { type PolicyStatement, checkInlinePolicy, policyStatement, trustService } from '../iam/policy';
import { Role, type IRole, managedPolicyArns, roleName } from '../iam/role';
import { PERMISSION_FIELDS, type PermissionOptions, statementsWithPermissions } from '../iam/role-permissions';
import { recordTrust } from '../iam/trust';
import { granteeIn } from '../identity/grantee';
import { keepSetting, recordSettingsAfter } from './kept-settings';

/** Props of `NodeRole`. */
export interface NodeRoleProps extends ComponentProps, PermissionOptions {
  /** The cluster that the nodes join. */
  readonly cluster: ICluster;

  /**
   * The role's name.
   * @default - derived from the construct's path, with a unique suffix
   */
  readonly name?: string;

  /**
   * Managed policies besides those that every node needs.
   * @default - none
   */
  readonly managedPolicyArns?: string[];

  /**
   * What else the nodes may do. For pods, use a `WorkloadIdentity`.
   * @default - nothing
   */
  readonly statements?: PolicyStatement[];

  /**
   * Whether Systems Manager can reach the nodes, for shell sessions.
   * @default false
   */
  readonly systemsManager?: boolean;

  /**
   * Whether the role carries the CNI's permissions.
   * @default - false where the CNI is known to have its own role, and true on other existing clusters
   */
  readonly cniPolicy?: boolean;

  /**
   * Whether the role is for Windows nodes, whose access entry differs.
   * @default false
   */
  readonly windows?: boolean;

  /**
   * Whether to make the access entry that lets the nodes join.
   * @default true
   */
  readonly createAccessEntry?: boolean;

  /**
   * The service that may assume the role.
   * @default - EC2's principal in the partition
   */
  readonly servicePrincipal?: string;

  /**
   * Tags on top of the cluster's.
   * @default - none
   */
  readonly tags?: Record<string, string>;
}

const PROPS = struct<NodeRoleProps>({
  ...COMPONENT_FIELDS,
  ...PERMISSION_FIELDS,
  cluster: clusterProp,
  name: roleName,
  managedPolicyArns,
  statements: listOf(policyStatement),
  systemsManager: flag,
  cniPolicy: flag,
  windows: flag,
  createAccessEntry: flag,
  servicePrincipal: text({
    pattern: /^[a-z0-9-]+(\.[a-z0-9-]+)+$/,
    expected: 'a service principal such as ec2.amazonaws.com',
    maxLength: 128,
  }),
  tags,
});

export const NODE_POLICIES = ['AmazonEKSWorkerNodePolicy', 'AmazonEC2ContainerRegistryPullOnly'];

export const SYSTEMS_MANAGER_POLICY = 'AmazonSSMManagedInstanceCore';

export const CUT_OFF =
  'running nodes would lose their access to the cluster. Restore it, give the nodes another role, and delete this one once they have been replaced.';

export interface NodeRoleParts {
  readonly state: ClusterState;
  readonly role: Role;
  readonly isWindows: boolean;
  readonly hasSystemsManager?: boolean;
  readonly entry?: Resource;
}

/** An IAM role for nodes, with its access entry. Any groups and pools of one platform can share it. */
export class NodeRole extends Component implements IRole {
  /** The role's ARN. */
  public readonly arn: string;

  /** The role's name. */
  public readonly name: string;

  /** @internal */
  public readonly _parts: NodeRoleParts;

  public constructor(scope: Construct, id: string, props: NodeRoleProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const options = readProps(checks, PROPS, props);
    checkInlinePolicy(checks, options.statements);
    checks.done();

    knownByTraits(this, 'node role', options.name, options.windows);
    const context = contextOf(options.cluster, this);
    const {
      cniPolicy = context.facts.nodesNeedCniPolicy,
      windows: isWindows = false,
      createAccessEntry = true,
    } = options;
    keepSetting(this, { prop: 'name', value: options.name ?? '', consequence: CUT_OFF });
    keepSetting(this, { prop: 'windows', value: `${isWindows}`, consequence: CUT_OFF });
    keepSetting(this, {
      prop: 'createAccessEntry',
      value: `${createAccessEntry}`,
      isSafe: createAccessEntry,
      consequence: CUT_OFF,
    });
    const role = new Role(this, 'Role', context.aws, {
      ...options,
      statements: statementsWithPermissions(checks, granteeIn(this, context), options),
      trust: [trustService(options.servicePrincipal ?? context.aws.ec2Principal)],
      awsPolicies: [...NODE_POLICIES, ...(options.systemsManager ? [SYSTEMS_MANAGER_POLICY] : [])],
      policyArns: options.managedPolicyArns,
      dependsOn: this._after,
      checks,
    });
    if (!isToken(options.servicePrincipal)) {
      recordTrust(this, role.resource, options.servicePrincipal ?? 'ec2');
    }
    recordSettingsAfter(this, role.resource);
    if (cniPolicy) {
      grantCniPermissions(role, context);
    }
    const type = entryType(isWindows);
    const entry = createAccessEntry
      ? createEntry(this, 'AccessEntry', context, { principalArn: role.arn, type })
      : undefined;
    if (entry) {
      claimEntry(checks, context, 'role', role.arn, type);
    }
    this.arn = role.arn;
    this.name = role.name;
    this._parts = { state: context.state, role, isWindows, hasSystemsManager: options.systemsManager, entry };
  }
}

sameInEveryCopy('NodeRole', NodeRole);

export function entryType(isWindows: boolean): EntryType {
  return isWindows ? 'EC2_WINDOWS' : 'EC2_LINUX';
}
