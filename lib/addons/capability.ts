// Source: the Amazon EKS user guide, "EKS Capabilities" and "Amazon EKS capability IAM role".
import type { EksCapability, EksCapabilityConfigurationArgoCd } from '@cdktf/provider-aws/lib/eks-capability';
import type { Construct } from 'constructs';
import { associatePolicyWith, claimEntry, requireAccessEntries } from '../access/access';
import { contextOf } from '../context/cluster-base';
import type { ClusterContext } from '../context/context';
import { Checks, show } from '../core/checks';
import { Component } from '../core/component';
import { readProps } from '../core/readers';
import { type Resource, createData } from '../core/resource';
import { SETTLE } from '../core/settle';
import { checkInlinePolicy, trustService } from '../iam/policy';
import { type IRole, Role, refuseChangesToBroughtRole } from '../iam/role';
import { statementsWithPermissions } from '../iam/role-permissions';
import { checkTrust } from '../iam/trust';
import { granteeIn } from '../identity/grantee';
import { GRANTING_PROPS } from '../identity/props';
import { type ArgoCdOptions, CAPABILITY_PROPS, type CapabilityProps } from './capability-props';

const ARGO_CD = 'configuration[0].argo_cd[0]';

/** ACK, Argo CD or kro, which EKS runs outside the cluster. It needs no node, and comes before your releases. */
export class Capability extends Component {
  /** The capability's ARN. */
  public readonly arn: string;

  /** The role that it acts as. Give it an `AccessEntry` on other clusters that Argo CD deploys to. */
  public readonly role: IRole;

  /** The URL of Argo CD's server. Absent for other types. */
  public readonly serverUrl?: string;

  /** The provider's own object, for settings that have no prop here. */
  public readonly resource: EksCapability;

  public constructor(scope: Construct, id: string, props: CapabilityProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const options = readProps(checks, CAPABILITY_PROPS, props);
    const { type, argoCd, accessPolicyNames = [] } = options;
    const context = contextOf(options.cluster, this);
    checkCapability(checks, context, options, props);
    checks.done();

    const { aws, facts, roster, adminAccess } = context;
    const { role, isReady } = options.role
      ? { role: options.role, isReady: undefined }
      : this.createRole(checks, context, options);
    claimEntry(checks, context, 'role', role.arn, 'MADE_BY_EKS');
    checks.done();
    // Releases stand on it as on their access, and it needs no node. It is deleted last, as roles are: otherwise
    // deleting it with a release, in an apply that updates the cluster, would be a cycle.
    const isFirst = this._after.length === 0;
    const createBeforeDestroy = isFirst || undefined;
    const capability = aws.resource<typeof EksCapability>(
      this,
      'Resource',
      'aws_eks_capability',
      {
        clusterName: facts.nameOnceCreated,
        capabilityName: options.name ?? type,
        type: type.toUpperCase(),
        roleArn: role.arn,
        // The only value that EKS takes.
        deletePropagationPolicy: 'RETAIN',
        configuration: argoCd && [{ argoCd: [argoCdBlock(argoCd)] }],
        tags: options.tags,
      },
      { checks, createBeforeDestroy, dependsOn: [isReady] },
    );
    refuseReplacement(capability, options);
    // The role is read from the capability, since EKS makes its access entry with that.
    const grants = [...new Set(accessPolicyNames)].map((name) =>
      associatePolicyWith(this, context, capability.text('role_arn'), name, { createBeforeDestroy }),
    );
    for (const part of [capability, ...grants]) {
      if (isFirst) {
        adminAccess.add(part as Resource);
      } else {
        roster.join(part as Resource, { stage: 'addons', after: this._after });
      }
    }
    this.arn = capability.text('arn');
    this.role = role;
    this.serverUrl = argoCd && capability.text(`${ARGO_CD}.server_url`);
    this.resource = capability.element;
  }

  private createRole(
    checks: Checks,
    context: ClusterContext,
    options: CapabilityProps,
  ): { role: IRole; isReady: Resource } {
    const role = new Role(this, 'Role', context.aws, {
      trust: [trustService('capabilities.eks.amazonaws.com', ['sts:AssumeRole', 'sts:TagSession'])],
      trustee: 'capabilities',
      statements: statementsWithPermissions(checks, granteeIn(this, context), options),
      policyJson: options.policyJson,
      policyArns: options.managedPolicyArns,
      tags: options.tags,
    });
    // EKS refuses a role that IAM has yet to spread, and the provider does not try again.
    const waiting = { dependsOn: [role], provisioners: [SETTLE, SETTLE] };
    return { role, isReady: createData(this, 'RoleReady', { triggersReplace: [role.arn] }, waiting) };
  }
}

/** `stated` has the props that were refused too, each of which has its own message. */
function checkCapability(
  checks: Checks,
  context: ClusterContext,
  options: CapabilityProps,
  stated: CapabilityProps,
): void {
  const { type, argoCd, role, statements = [], accessPolicyNames = [] } = options;
  context.state.claim(
    checks,
    `capability ${type}`,
    (holder) => `type (${show(type)}) is also that of ${holder}, and a cluster has one of each. Keep one of them.`,
  );
  if (type === 'argocd' && !stated.argoCd) {
    checks.refuse('type ("argocd") needs argoCd.identityCenterArn: `aws sso-admin list-instances` prints it.');
  } else if (type !== 'argocd' && argoCd) {
    checks.refuse(`argoCd has no effect with type (${show(type)}). Remove it, or use "argocd".`);
  }
  if (type === 'ack' && !role && !GRANTING_PROPS.some((prop) => options[prop]?.length)) {
    checks.warn('type ("ack") can create nothing in AWS until its role may. Add statements or managedPolicyArns.');
  }
  for (const name of role ? accessPolicyNames : []) {
    context.state.claim(
      checks,
      `policy ${name} of ${role?.arn}`,
      (holder) =>
        `accessPolicyNames (${show(name)}) is also given to this role by ${holder}, and removing one would revoke both. Name it once.`,
    );
  }
  requireAccessEntries(checks, context);
  refuseChangesToBroughtRole(checks, options, [...GRANTING_PROPS]);
  checkTrust(checks, 'role', role, 'capabilities');
  checkInlinePolicy(checks, statements);
}

function argoCdBlock(options: ArgoCdOptions): EksCapabilityConfigurationArgoCd {
  const { admins: ADMIN, editors: EDITOR, viewers: VIEWER, vpcEndpointIds } = options;
  const identities = (type: string, ids: string[] = []): { id: string; type: string }[] =>
    [...new Set(ids)].map((id) => ({ id, type }));
  const mappings = Object.entries({ ADMIN, EDITOR, VIEWER }).map(([role, members]) => ({
    role,
    identity: [...identities('SSO_USER', members?.userIds), ...identities('SSO_GROUP', members?.groupIds)],
  }));
  return {
    namespace: options.namespace ?? 'argocd',
    awsIdc: [{ idcInstanceArn: options.identityCenterArn, idcRegion: options.identityCenterRegion }],
    networkAccess: vpcEndpointIds && [{ vpceIds: vpcEndpointIds }],
    rbacRoleMapping: mappings.filter(({ identity }) => identity.length > 0),
  };
}

function refuseReplacement(capability: Resource<typeof EksCapability>, { name, argoCd }: CapabilityProps): void {
  const message = (prop: string) => (was: string, now: string) =>
    `${prop} ("${now}") was "${was}", and EKS would delete the capability to change it, which leaves its objects unmanaged. Restore it, or delete this Capability and add the other in a later apply.`;
  capability.keep('type', message('type'));
  capability.keep('capability_name', message(name === undefined ? 'name, by default the type,' : 'name'));
  if (argoCd) {
    capability.keep(`${ARGO_CD}.namespace`, message('argoCd.namespace'));
    capability.keep(`${ARGO_CD}.aws_idc[0].idc_instance_arn`, message('argoCd.identityCenterArn'));
    capability.keep(`${ARGO_CD}.aws_idc[0].idc_region`, message('argoCd.identityCenterRegion'));
  }
}
