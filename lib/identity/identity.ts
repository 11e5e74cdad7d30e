import type { EksPodIdentityAssociation } from '@cdktf/provider-aws/lib/eks-pod-identity-association';
import { Construct } from 'constructs';
import type { ClusterContext } from '../context/context';
import type { CredentialsDemand } from '../context/state';
import { placeRule } from '../core/arns';
import type { Aws } from '../core/aws';
import { Checks, type Rule, show, validate } from '../core/checks';
import { existenceOf } from '../core/existence';
import { type Condition, deferred, resolved, source } from '../core/expression';
import { and, equal, not, onlyIf, replaced } from '../core/logic';
import type { Dependency, Resource } from '../core/resource';
import { SETTLE } from '../core/settle';
import { policyJson, trustService } from '../iam/policy';
import { Role, type IRole } from '../iam/role';
import { statementsWithPermissions } from '../iam/role-permissions';
import { checkTrust } from '../iam/trust';
import type { StringMap } from '../kubernetes/metadata';
import { Associations } from './associations';
import { granteeIn } from './grantee';
import { type PodRoleOptions, podIdentityPropOf } from './props';

export const POD_IDENTITY_AGENT = 'eks-pod-identity-agent';

/** The audience is a constant in every partition, not an endpoint. */
export const IRSA_AUDIENCE = 'sts.amazonaws.com';

/** Pod Identity passes its session tags along with each role that it assumes. */
const ASSUME_WITH_TAGS = ['sts:AssumeRole', 'sts:TagSession'];

export interface ServiceAccount extends PodRoleOptions {
  readonly namespace: string;
  readonly serviceAccountName: string;
  /** The pods' labels, by which Fargate profiles select. Absent if they are not ours to know. */
  readonly podLabels?: Record<string, unknown>;
  /** Fargate runs no DaemonSets. */
  readonly isDaemonSet?: boolean;
  readonly awsPolicies?: readonly string[];
  /** For an identity that stands alone, and so may serve any release: what its role and association wait for. */
  readonly after?: readonly Dependency[];
}

/**
 * A role bound to one service account. Pod Identity or IRSA is chosen at synth, when the provider and all Fargate
 * profiles are declared, or at plan if the region is not stated.
 */
export class Identity extends Construct implements Dependency, CredentialsDemand {
  public readonly role: IRole;
  /** Absent if the role was brought. */
  public readonly ownRole?: Role;
  /** The role's ARN under IRSA, and left out otherwise. */
  public readonly irsaRoleArn: string;
  private readonly association: Resource;

  public constructor(
    scope: Construct,
    private readonly context: ClusterContext,
    private readonly options: ServiceAccount,
  ) {
    super(scope, 'Identity');
    const { aws, facts, state } = context;
    const { namespace, serviceAccountName, tags, after, targetRoleArn, sessionTags } = options;
    const checks = new Checks(scope);
    const account = resolved(this, `${namespace}/${serviceAccountName}`);
    state.claim(
      checks,
      `service account ${account}`,
      (holder) =>
        `The service account ${show(account)} already has the role of ${holder}, and can have one only. Choose another serviceAccountName.`,
    );
    checks.done();
    const statements = statementsWithPermissions(checks, granteeIn(this, context), options);
    checkTrust(checks, 'role', options.role, 'pods');
    state.credentials.push(this);

    this.role =
      options.role ??
      (this.ownRole = new Role(this, 'Role', aws, {
        ...options,
        name: options.roleName,
        policyArns: options.managedPolicyArns,
        statements,
        dependsOn: after,
        trust: deferred(() => this.trust(facts.oidc?.providerArn)),
        trustee: 'pods',
        checks,
      }));
    if (targetRoleArn) {
      this.ownRole?.addPolicy('TargetRole', [{ actions: ASSUME_WITH_TAGS, resources: [targetRoleArn] }]);
    }
    this.irsaRoleArn = deferred(() => onlyIf(this.usesIrsa(aws), this.role.arn)).text;
    this.association = aws.resource<typeof EksPodIdentityAssociation>(
      this,
      'Association',
      'aws_eks_pod_identity_association',
      {
        clusterName: facts.nameOnceCreated,
        namespace,
        serviceAccount: serviceAccountName,
        roleArn: this.role.arn,
        targetRoleArn,
        disableSessionTags: sessionTags === false || undefined,
        tags,
      },
      // A pod that starts before its association has reached the webhook gets no credentials until it is restarted.
      { exists: () => this.usesPodIdentity(aws), provisioners: [SETTLE], dependsOn: after },
    );
    if (after) {
      Associations.in(context, namespace).add(this.association, after);
    }
    this.association.require(() => this.partitionRule());
    keepTargetRole(this.association as Resource<typeof EksPodIdentityAssociation>);
    if (options.role) {
      this.association.require(() => this.accountRule(checks));
    }
    validate(scope, () => existenceOf(this) !== false && this.problem());
  }

  /** What the service account must carry. Empty under Pod Identity. */
  public get serviceAccountAnnotations(): StringMap {
    return { 'eks.amazonaws.com/role-arn': this.irsaRoleArn };
  }

  /** Pods read their credentials' settings at start, so this restarts them when the way or the role changes. */
  public get podAnnotations(): StringMap {
    return { 'cdktf-eks/irsa-role-arn': this.irsaRoleArn };
  }

  /** The trust policy that a role made elsewhere needs: the target role if there is one, and otherwise the pods' own. */
  public get trustPolicyJson(): string {
    if (this.options.targetRoleArn) {
      return policyJson([{ Effect: 'Allow', Principal: { AWS: this.role.arn }, Action: ASSUME_WITH_TAGS }]);
    }
    // A role can trust only an OIDC provider of its own account.
    const providers = replaced(this.role.arn, /:role\/.*/, ':oidc-provider/');
    return policyJson(deferred(() => this.trust(providers + this.context.facts.oidc?.issuerHostAndPath)));
  }

  public usesIrsa(aws: Aws): Condition {
    return and(existenceOf(this), this.choosesIrsa(aws));
  }

  public usesPodIdentity(aws: Aws): Condition {
    return and(existenceOf(this), not(this.choosesIrsa(aws)));
  }

  public addresses(): string[] {
    const { aws, facts, home } = this.context;
    const waitsForOidc = this.context === home && this.usesIrsa(aws) !== false;
    const oidcProvider = waitsForOidc ? facts.oidc?.provider : undefined;
    return [this.ownRole, this.association, oidcProvider].flatMap((part) => part?.addresses() ?? []);
  }

  private choosesIrsa(aws: Aws): Condition {
    if (this.options.identity) {
      return this.options.identity === 'irsa';
    }
    if (podIdentityPropOf(this.options)) {
      return false;
    }
    if (!this.hasAgent() || this.isOnFargate(this.options.podLabels)) {
      return true;
    }
    // With no OIDC provider to fall back on, a partition without Pod Identity fails the plan instead.
    return this.context.facts.oidc !== undefined && aws.lacksPodIdentity;
  }

  private hasAgent(): boolean {
    return this.context.facts.hasPodIdentityAgent || this.context.state.hasAddon(POD_IDENTITY_AGENT);
  }

  private isOnFargate(labels: ServiceAccount['podLabels']): boolean {
    return (
      !this.options.isDaemonSet && this.context.state.compute.isOnFargate({ namespace: this.options.namespace, labels })
    );
  }

  private trust(oidcProviderArn: string | undefined): unknown[] {
    const { aws, facts } = this.context;
    const issuer = facts.oidc?.issuerHostAndPath;
    const subject = `system:serviceaccount:${this.options.namespace}:${this.options.serviceAccountName}`;
    return [
      onlyIf(this.usesPodIdentity(aws), trustService('pods.eks.amazonaws.com', ASSUME_WITH_TAGS)),
      onlyIf(this.usesIrsa(aws), {
        Effect: 'Allow',
        Principal: { Federated: oidcProviderArn },
        Action: ['sts:AssumeRoleWithWebIdentity'],
        Condition: { StringEquals: { [`${issuer}:aud`]: IRSA_AUDIENCE, [`${issuer}:sub`]: subject } },
      }),
    ];
  }

  /** For messages: the prop that asks for Pod Identity. */
  private get subject(): string {
    const prop = podIdentityPropOf(this.options);
    return `identity ("pod-identity"${prop ? `, which ${prop} needs` : ''})`;
  }

  private partitionRule(): Rule {
    const { aws, facts } = this.context;
    const remedy = facts.oidc
      ? "Use identity: 'irsa'."
      : "Give the cluster its oidcProviderArn, and use identity: 'irsa'.";
    return {
      condition: this.choosesIrsa(aws) !== false || not(aws.lacksPodIdentity),
      message: `${this.subject} does not exist in the region ${aws.statedRegion ?? aws.region}. ${remedy}`,
    };
  }

  private accountRule(checks: Checks): Rule {
    const rule = placeRule(checks, 'account', this.role.arn, false);
    return {
      // The association is made only under Pod Identity.
      condition: rule?.condition ?? true,
      message: `role (${show(this.role.arn)}) is in another account than the cluster, which Pod Identity refuses. Pass its ARN as targetRoleArn, or use identity: 'irsa'.`,
    };
  }

  private problem(): string | undefined {
    const { aws, facts } = this.context;
    if (this.choosesIrsa(aws) !== false) {
      return facts.oidc
        ? undefined
        : 'identity ("irsa") needs the OIDC provider of the cluster. Pass oidcProviderArn to Cluster.fromAttributes.';
    }
    if (!this.hasAgent()) {
      return `${this.subject} needs the add-on ${POD_IDENTITY_AGENT}, which the cluster lacks. Add it, or use identity: 'irsa'.`;
    }
    if (this.isOnFargate(this.options.podLabels ?? {})) {
      return `${this.subject} does not work on Fargate, where a profile runs the namespace ${show(this.options.namespace)}. Use identity: 'irsa'.`;
    }
    return undefined;
  }
}

/** The provider sends nothing for a target that is removed, so pods would go on assuming a role that they no longer may. */
function keepTargetRole(association: Resource<typeof EksPodIdentityAssociation>): void {
  const was = source('join("", compact([self.target_role_arn]))').text;
  association.keepUnlessStated(
    'target_role_arn',
    equal(was, ''),
    `targetRoleArn (none) was "${was}", which the AWS provider cannot take away. Restore it. Or run \`aws eks update-pod-identity-association --cluster-name ${source('self.cluster_name')} --association-id ${source('self.association_id')} --target-role-arn ''\`, apply, and restart the pods.`,
  );
}
