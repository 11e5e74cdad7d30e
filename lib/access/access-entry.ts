import type { Construct } from 'constructs';
import type { ICluster } from '../context/cluster';
import { clusterProp, contextOf } from '../context/cluster-base';
import { Checks, misspelling, show } from '../core/checks';
import { COMPONENT_FIELDS, Component, type ComponentProps } from '../core/component';
import { choice, listOf, literal, readProps, refined, required, struct, text } from '../core/readers';
import { type Dependency, enforceRules } from '../core/resource';
import { CLUSTER_ADMIN_POLICY, claimEntry, grantAccess, principalArn } from './access';

/** Props of `AccessEntry`. State at least one of `access`, `policyName` and `kubernetesGroups`. */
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
}

const POLICIES = { admin: 'AmazonEKSAdminPolicy', edit: 'AmazonEKSEditPolicy', view: 'AmazonEKSViewPolicy' };
const COMMON_POLICIES = [...Object.values(POLICIES), CLUSTER_ADMIN_POLICY, 'AmazonEKSAdminViewPolicy'];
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

const PROPS = struct<AccessEntryProps>({
  ...COMPONENT_FIELDS,
  cluster: clusterProp,
  principalArn: required(principalArn),
  access: choice(['admin', 'edit', 'view']),
  policyName: accessPolicyName,
  namespaces: listOf(
    text({ pattern: /^[a-z0-9]([-a-z0-9]*[a-z0-9*])?$/, expected: 'a namespace, which may end in *', maxLength: 63 }),
    { min: 1 },
  ),
  kubernetesGroups: listOf(
    refined(text({ maxLength: 253 }), (group, path, checks) =>
      /^(system|eks|aws|amazon|iam):/.test(group)
        ? checks.refuse(
            `${path} (${show(group)}) has a prefix that EKS reserves. For an administrator, use access: 'admin'.`,
          )
        : group,
    ),
  ),
});

/** Lets an IAM principal use the Kubernetes API. A principal has one entry, however often it is named. */
export class AccessEntry extends Component {
  private readonly grant: Dependency;

  public constructor(scope: Construct, id: string, props: AccessEntryProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const { cluster, access, namespaces, kubernetesGroups, ...rest } = readProps(checks, PROPS, props);
    const policyName =
      access === 'admin' && !namespaces ? CLUSTER_ADMIN_POLICY : access ? POLICIES[access] : rest.policyName;
    if (access && rest.policyName) {
      checks.refuse(
        `access (${show(access)}) and policyName (${show(rest.policyName)}) both choose a policy. For both, declare two entries.`,
      );
    }
    // By what was stated, since a prop that is refused has its own message.
    const hasPolicy = (props.access ?? props.policyName ?? undefined) !== undefined;
    if (!hasPolicy && (namespaces || (props.kubernetesGroups ?? []).length === 0)) {
      checks.refuse(
        namespaces
          ? "namespaces limits a policy, and there is none. Add access, such as 'view'."
          : "grants nothing. Add access, such as 'view', or kubernetesGroups.",
      );
    }
    const context = contextOf(cluster, this);
    claimEntry(checks, context, 'principalArn', rest.principalArn, 'STANDARD');
    checks.done();

    this.grant = grantAccess(context, rest.principalArn, {
      policyName,
      namespaces,
      kubernetesGroups,
      after: this._after,
    });
    enforceRules(this, checks);
  }

  /** @internal */
  public _completion(): Dependency[] {
    return [this.grant];
  }
}
