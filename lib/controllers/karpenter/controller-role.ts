import type { Construct } from 'constructs';
import type { ICluster } from '../../context/cluster';
import { clusterProp, contextOf } from '../../context/cluster-base';
import { arn, tags } from '../../core/aws-readers';
import { Checks } from '../../core/checks';
import { COMPONENT_FIELDS, Component, type ComponentProps } from '../../core/component';
import { rawData, readProps, required, struct } from '../../core/readers';
import { knownByTraits } from '../../core/renames';
import { type Dependency, enforceRules } from '../../core/resource';
import { type PolicyStatement, policyJson, statementJson } from '../../iam/policy';
import { type IRole, refuseChangesToBroughtRole, roleName, roleReference } from '../../iam/role';
import { checkTrust } from '../../iam/trust';
import { Identity } from '../../identity/identity';
import { IDENTITY_FIELDS, type IdentityOptions } from '../../identity/props';
import { namespaceName, objectName } from '../../kubernetes/metadata';
import { minorOf } from '../../kubernetes/version';
import { controllerStatements } from './policy';
import { DEFAULT_VERSION, karpenterVersion } from './version';

/** Props of `KarpenterControllerRole`. */
export interface KarpenterControllerRoleProps extends ComponentProps, IdentityOptions {
  /** The cluster that Karpenter runs in. */
  readonly cluster: ICluster;

  /** The role that Karpenter gives its nodes. */
  readonly nodeRole: IRole;

  /**
   * The queue that Karpenter reads interruptions from.
   * @default - the role may read no queue
   */
  readonly interruptionQueueArn?: string;

  /**
   * The namespace of the controller's service account.
   * @default 'kube-system'
   */
  readonly namespace?: string;

  /**
   * The name of the controller's service account.
   * @default 'karpenter'
   */
  readonly serviceAccountName?: string;

  /**
   * The labels of the controller's pods, by which a Fargate profile may select them.
   * @default - any profile for the namespace counts as selecting them
   */
  readonly podLabels?: Record<string, unknown>;

  /**
   * The release of Karpenter that the policy is for.
   * @default '1.14.1'
   */
  readonly version?: string;

  /**
   * The name of the role that is made.
   * @default - derived from the construct's path, with a unique suffix
   */
  readonly roleName?: string;

  /**
   * Tags on top of the cluster's.
   * @default - none
   */
  readonly tags?: Record<string, string>;
}

const PROPS = struct<KarpenterControllerRoleProps>({
  ...COMPONENT_FIELDS,
  cluster: clusterProp,
  nodeRole: required(roleReference),
  interruptionQueueArn: arn('sqs'),
  ...IDENTITY_FIELDS,
  namespace: namespaceName,
  serviceAccountName: objectName(),
  podLabels: rawData,
  version: karpenterVersion,
  roleName,
  tags,
});

/** The IAM role of Karpenter's controller, bound to its service account. Use it alone if you install the chart yourself. */
export class KarpenterControllerRole extends Component implements IRole {
  /** The role's ARN. */
  public readonly arn: string;

  /** The role's name. */
  public readonly name: string;

  /** The service account's namespace. */
  public readonly namespace: string;

  /** The service account's name. */
  public readonly serviceAccountName: string;

  /** Put these on the service account. They name the role under IRSA, and come to nothing under Pod Identity. */
  public readonly serviceAccountAnnotations: Record<string, string>;

  /** The role's policy. It can be too large for a managed policy, and always fits an inline one. */
  public readonly policyJson: string;

  /** @internal */
  public readonly _identity: Identity;

  /** @internal */
  public readonly _statements: PolicyStatement[];

  public constructor(scope: Construct, id: string, props: KarpenterControllerRoleProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const options = readProps(checks, PROPS, props);
    refuseChangesToBroughtRole(checks, options, ['roleName']);
    checkTrust(checks, 'nodeRole', options.nodeRole, 'ec2', { isRequired: true });
    checks.done();

    const { namespace = 'kube-system', serviceAccountName = 'karpenter', version = DEFAULT_VERSION } = options;
    const context = contextOf(options.cluster, this);
    knownByTraits(this, 'controller role', namespace, serviceAccountName);
    const statements = controllerStatements(
      context,
      minorOf(version),
      options.nodeRole.arn,
      options.interruptionQueueArn,
    );
    this._identity = new Identity(this, context, {
      ...options,
      namespace,
      serviceAccountName,
      statements,
      after: this._after,
    });
    this._statements = statements;
    enforceRules(this, checks);
    this.arn = this._identity.role.arn;
    this.name = this._identity.role.name;
    this.namespace = namespace;
    this.serviceAccountName = serviceAccountName;
    this.serviceAccountAnnotations = this._identity.serviceAccountAnnotations;
    this.policyJson = policyJson(statements.map(statementJson));
  }

  /** @internal */
  public _completion(): Dependency[] {
    return [this._identity];
  }
}
