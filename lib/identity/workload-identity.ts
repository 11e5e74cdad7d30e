import type { Construct } from 'constructs';
import type { ICluster } from '../context/cluster';
import { clusterProp, contextOf } from '../context/cluster-base';
import { Checks } from '../core/checks';
import { COMPONENT_FIELDS, Component, type ComponentProps } from '../core/component';
import { readProps, required, struct } from '../core/readers';
import { type Dependency, enforceRules } from '../core/resource';
import type { IRole } from '../iam/role';
import { namespaceName, objectName } from '../kubernetes/metadata';
import { Identity } from './identity';
import { POD_ROLE_FIELDS, type PodRoleOptions, checkPodRole } from './props';

/** Props of `WorkloadIdentity`. */
export interface WorkloadIdentityProps extends ComponentProps, PodRoleOptions {
  /** The cluster that the pods run in. */
  readonly cluster: ICluster;

  /** The service account's namespace. */
  readonly namespace: string;

  /** The service account's name. Your chart or manifest creates it. */
  readonly serviceAccountName: string;
}

const PROPS = struct<WorkloadIdentityProps>({
  ...COMPONENT_FIELDS,
  cluster: clusterProp,
  namespace: required(namespaceName),
  serviceAccountName: required(objectName()),
  ...POD_ROLE_FIELDS,
});

/** Gives the pods of one service account an IAM role. */
export class WorkloadIdentity extends Component {
  /** The role that the pods assume. */
  public readonly role: IRole;

  /** The service account's namespace. */
  public readonly namespace: string;

  /** The service account's name. */
  public readonly serviceAccountName: string;

  /** Put these on the service account. They name the role under IRSA, and come to nothing under Pod Identity. */
  public readonly serviceAccountAnnotations: Record<string, string>;

  private readonly identity: Identity;

  public constructor(scope: Construct, id: string, props: WorkloadIdentityProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const options = readProps(checks, PROPS, props);
    checkPodRole(checks, options);
    checks.done();

    this.identity = new Identity(this, contextOf(options.cluster, this), {
      ...options,
      after: this._after,
    });
    enforceRules(this, checks);
    this.role = this.identity.role;
    this.namespace = options.namespace;
    this.serviceAccountName = options.serviceAccountName;
    this.serviceAccountAnnotations = this.identity.serviceAccountAnnotations;
  }

  /** The trust policy to give the target role, or else a `role` made elsewhere, in its own account. */
  public get trustPolicyJson(): string {
    return this.identity.trustPolicyJson;
  }

  /** @internal */
  public _completion(): Dependency[] {
    return [this.identity, ...super._completion()];
  }
}
