import type { Construct } from 'constructs';
import type { ICluster } from '../context/cluster';
import { clusterProp, contextOf } from '../context/cluster-base';
import type { ClusterContext } from '../context/context';
import { Checks, misspelling, show } from '../core/checks';
import { COMPONENT_FIELDS, Component, type ComponentProps } from '../core/component';
import { resolved } from '../core/expression';
import { choice, listOf, literal, readProps, refined, required, struct, text } from '../core/readers';
import { type Dependency, enforceRules } from '../core/resource';
import { shared } from '../core/shared';
import { isToken } from '../core/tokens';
import {
  CLUSTER_ADMIN_POLICY,
  type EntryType,
  claimEntry,
  entryForNodes,
  keyOf,
  grantAccess,
  principalArn,
} from './access';

/** Props of `AccessEntry`. State at least one of `access`, `policyName`, `kubernetesGroups`, `username` and `nodeType`. */
export interface AccessEntryProps extends ComponentProps {
  /** The cluster to give access to. */
  readonly cluster: ICluster;

  /** The ARN of an IAM role or user. A role keeps its path, such as that of IAM Identity Center. */
  readonly principalArn: string;

  /**
   * What the principal may do.
   * @default - nothing, but for `policyName` and `kubernetesGroups`
   */
  readonly access?: 'admin' | 'edit' | 'view';

  /**
   * Another of EKS's access policies, such as `AmazonEKSAdminViewPolicy`, in place of `access`.
   * @default - the policy for `access`
   */
  readonly policyName?: string;

  /**
   * The namespaces that the access is limited to. A name may end in `*`.
   * @default - the whole cluster
   */
  readonly namespaces?: string[];

  /**
   * Kubernetes groups that the principal joins, for your own RBAC bindings.
   * @default - none
   */
  readonly kubernetesGroups?: string[];

  /**
   * The principal's name in Kubernetes, for RBAC bindings and audit logs. That of a role may hold `{{SessionName}}`.
   * @default - EKS derives one from the ARN, and an entry that has one keeps it
   */
  readonly username?: string;

  /**
   * Makes it the entry of a role of nodes that are launched elsewhere. Such an entry takes no other setting.
   * @default - an entry for people and programs
   */
  readonly nodeType?: 'EC2_LINUX' | 'EC2_WINDOWS' | 'HYBRID_LINUX';
}

export const ACCESS_POLICIES = {
  admin: 'AmazonEKSAdminPolicy',
  edit: 'AmazonEKSEditPolicy',
  view: 'AmazonEKSViewPolicy',
};
const COMMON_POLICIES = [...Object.values(ACCESS_POLICIES), CLUSTER_ADMIN_POLICY, 'AmazonEKSAdminViewPolicy'];
const IAM_POLICY = /^((Administrator|PowerUser|ReadOnly|ViewOnly)Access|AmazonEKS(Cluster|Service|WorkerNode)Policy)$/;

export const accessPolicyName = refined(
  literal(text({ pattern: /^\w+$/, expected: 'a name such as AmazonEKSAdminViewPolicy', maxLength: 128 })),
  (name, path, checks) => {
    if (IAM_POLICY.test(name)) {
      return checks.refuse(
        `${path} (${show(name)}) is a policy of IAM, not an access policy of EKS. Use access: 'admin', 'edit' or 'view'.`,
      );
    }
    const meant = misspelling(name, COMMON_POLICIES);
    return meant ? checks.refuse(`${path} (${show(name)}) is not a policy. Did you mean "${meant}"?`) : name;
  },
);

const subjectName = refined(text({ maxLength: 253 }), (name, path, checks) =>
  /^(system|eks|aws|amazon|iam):/.test(name)
    ? checks.refuse(
        `${path} (${show(name)}) has a prefix that EKS reserves. For an administrator, use access: 'admin'.`,
      )
    : name,
);

const PROPS = struct<AccessEntryProps>({
  ...COMPONENT_FIELDS,
  cluster: clusterProp,
  principalArn: required(principalArn),
  access: choice(['admin', 'edit', 'view']),
  policyName: accessPolicyName,
  namespaces: listOf(
    text({ pattern: /^([a-z0-9][-a-z0-9]*)?[a-z0-9*]$/, expected: 'a namespace, which may end in *', maxLength: 63 }),
    { min: 1 },
  ),
  kubernetesGroups: listOf(subjectName),
  username: refined(subjectName, (name, path, checks) =>
    /^[^:]*\{\{SessionName(Raw)?\}\}/.test(name) && !isToken(name)
      ? checks.refuse(`${path} (${show(name)}) needs a colon before the session's name, as in "admin:{{SessionName}}".`)
      : name,
  ),
  nodeType: choice(['EC2_LINUX', 'EC2_WINDOWS', 'HYBRID_LINUX']),
});

/** Lets an IAM principal use the Kubernetes API. A principal has one entry, however often it is named. */
export class AccessEntry extends Component {
  private readonly grant: Dependency;

  public constructor(scope: Construct, id: string, props: AccessEntryProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const options = readProps(checks, PROPS, props);
    const context = contextOf(options.cluster, this);
    this.grant = options.nodeType
      ? this.admitNodes(checks, context, options, options.nodeType)
      : this.admit(checks, context, options, props);
    enforceRules(this, checks);
  }

  /** @internal */
  public _completion(): Dependency[] {
    return [this.grant];
  }

  private admitNodes(checks: Checks, context: ClusterContext, options: AccessEntryProps, type: EntryType): Dependency {
    const { principalArn: arn } = options;
    for (const prop of ['access', 'policyName', 'namespaces', 'kubernetesGroups', 'username'] as const) {
      if (options[prop] !== undefined) {
        checks.refuse(`${prop} cannot be given to nodes, whose access EKS decides. Remove it, or nodeType.`);
      }
    }
    checks.require(
      isToken(arn) || arn.includes(':role/'),
      () => `principalArn (${show(arn)}) must be a role, since nodeType is stated.`,
    );
    claimEntry(checks, context, 'principalArn', arn, type);
    checks.done();
    const entry = entryForNodes(context, arn, type);
    entry.dependOn(...this._after);
    entry.keep(
      'type',
      (was, now) =>
        `nodeType ("${now}") of ${this.node.path} was "${was}", and running nodes would lose their access. Restore it, and give other nodes another role.`,
    );
    return entry;
  }

  private admit(
    checks: Checks,
    context: ClusterContext,
    options: AccessEntryProps,
    props: AccessEntryProps,
  ): Dependency {
    const { access, namespaces, kubernetesGroups, username, ...rest } = options;
    const policyName =
      access === 'admin' && !namespaces ? CLUSTER_ADMIN_POLICY : access ? ACCESS_POLICIES[access] : rest.policyName;
    if (access && rest.policyName) {
      checks.refuse(
        `access (${show(access)}) and policyName (${show(rest.policyName)}) both choose a policy. For both, declare two entries.`,
      );
    }
    // By what was stated, since a prop that is refused has its own message.
    const hasPolicy = (props.access ?? props.policyName ?? undefined) !== undefined;
    if (
      !hasPolicy &&
      (namespaces || ((props.kubernetesGroups ?? []).length === 0 && !props.username && !props.nodeType))
    ) {
      checks.refuse(
        namespaces
          ? "namespaces limits a policy, and there is none. Add access, such as 'view'."
          : "grants nothing. Add access, such as 'view', or kubernetesGroups.",
      );
    }
    if (username) {
      const key = `username of ${keyOf(context, rest.principalArn)}`;
      const first = shared(context.state.construct, key, () => ({ username, path: this.node.path }));
      checks.require(
        resolved(this, first.username) === resolved(this, username),
        () =>
          `username (${show(username)}) is ${show(first.username)} in ${first.path}, and a principal has one. Keep one.`,
      );
    }
    claimEntry(checks, context, 'principalArn', rest.principalArn, 'STANDARD');
    checks.done();

    return grantAccess(context, rest.principalArn, {
      policyName,
      namespaces,
      kubernetesGroups,
      username,
      after: this._after,
    });
  }
}
