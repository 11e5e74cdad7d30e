// Which service account of an add-on gets a role, and a warning for one that needs a role and has none.
import type { EksAddon } from '@cdktf/provider-aws/lib/eks-addon';
import type { EksPodIdentityAssociation } from '@cdktf/provider-aws/lib/eks-pod-identity-association';
import type { IamRolePolicyAttachment } from '@cdktf/provider-aws/lib/iam-role-policy-attachment';
import { TerraformResource } from 'cdktf';
import type { ClusterContext } from '../context/context';
import { ROLE } from '../core/arn-kinds';
import { arnOf } from '../core/arns';
import { type Checks, misspelling, show, validate } from '../core/checks';
import { type DataMap, isMap, nonEmpty, valueAt } from '../core/data';
import { isUsersElement } from '../core/depends-on';
import { literal, mapOf } from '../core/readers';
import { isToken } from '../core/tokens';
import type { ServiceAccount } from '../identity/identity';
import { GRANTING_PROPS } from '../identity/props';
import { objectName } from '../kubernetes/metadata';
import { type Account, knownAddon } from './addon-catalog';

/** The props that shape an add-on's role. */
export const ROLE_PROPS = [
  'namespace',
  'identity',
  ...GRANTING_PROPS,
  'roleName',
  'permissionsBoundary',
  'role',
  'targetRoleArn',
  'sessionTags',
] as const;

const FACTORIES = new Map([
  ['external-dns', 'externalDns({ hostedZoneIds })'],
  ['fluent-bit', 'fluentBit({ logGroups })'],
]);

interface Request extends Partial<ServiceAccount> {
  readonly name: string;
  readonly configuration?: DataMap;
  readonly hasOwnRole?: boolean;
  readonly podIdentityRoles?: Record<string, string>;
}

export const podIdentityRoles = mapOf(literal(objectName()), arnOf(ROLE));

/** `subject` is the prop that says so, in the user's terms. */
export function checkWithoutRole(checks: Checks, subject: string, options: Omit<Request, 'name'> = {}): void {
  const stated = ([...ROLE_PROPS, 'serviceAccountName', 'podIdentityRoles'] as const).filter((prop) => options[prop]);
  if (stated.length > 0) {
    checks.refuse(
      `${subject} (false) leaves the pods the nodes' role, so ${stated.join(' and ')} would have no effect. Remove one or the other.`,
    );
  }
}

/** The service account that gets a role, if any does, with the props of that role. */
export function bindingOf(request: Request): ServiceAccount | undefined {
  const account = accountOf(request);
  const props = Object.fromEntries(ROLE_PROPS.map((prop) => [prop, request[prop]]));
  return account && { ...props, tags: request.tags, ...account };
}

function accountOf(request: Request): ServiceAccount | undefined {
  const { account, namespace: home } = knownAddon(request.name) ?? {};
  const { serviceAccountName, namespace } = request;
  const isAskedFor = !serviceAccountName && ROLE_PROPS.some((prop) => request[prop] !== undefined);
  const isBoundOtherwise =
    request.hasOwnRole === false || Object.hasOwn(request.podIdentityRoles ?? {}, account?.name ?? '');
  if (account && ((account.isAlwaysBound && !isBoundOtherwise) || isAskedFor)) {
    return {
      namespace: namespace ?? home ?? 'kube-system',
      serviceAccountName: serviceAccountName ?? account.name,
      awsPolicies: account.awsPolicies,
      isDaemonSet: account.isOfDaemonSet,
    };
  }
  // Who names the account gets no policy but those that they state.
  return serviceAccountName ? { namespace: namespace ?? 'kube-system', serviceAccountName } : undefined;
}

/** Permissions may come from the nodes' role, or from an association that synth cannot see, so these are warnings. */
export function checkPermissions(checks: Checks, context: ClusterContext, request: Request, addon: EksAddon): void {
  const { account, otherAccounts = [], namespace = 'kube-system' } = knownAddon(request.name) ?? {};
  const binding = bindingOf(request);
  const accounts = [...(account ? [account] : []), ...otherAccounts];
  if (binding && knownAddon(request.name)) {
    checkBinding(checks, request, binding, accounts);
  }
  const isNeeded = ({ name, isAlwaysBound, neededIf }: Account): boolean =>
    request.hasOwnRole !== false &&
    !isAlwaysBound &&
    name !== binding?.serviceAccountName &&
    (neededIf?.(request.configuration ?? {}) ?? true);
  for (const each of accounts.filter(isNeeded)) {
    const { name, purpose, awsPolicies } = each;
    const remedy =
      each !== account
        ? `Add a WorkloadIdentity for it with ${awsPolicies?.join(' or ')}, and name that in dependsOn.`
        : awsPolicies
          ? `State identity: 'pod-identity' for a role with ${awsPolicies.join(' and ')}, or your own role.`
          : `State ${waysToGrant(request.name)}, managedPolicyArns or role.`;
    const warning = `name (${show(request.name)}) needs AWS permissions to ${purpose}, and its service account ${namespace}/${name} has none here. ${remedy}`;
    const isSupplied = (): boolean =>
      context.state.holderOf(`service account ${namespace}/${name}`) !== undefined ||
      hasRoleOfItsOwn(addon, request.configuration, each) ||
      isSuppliedElsewhere(context, each);
    validate(checks.scope, () => !isSupplied() && void checks.warnOnce(warning));
  }
}

/** A role that is bound to an account which no pod has, or that has no policy, is as good as none. */
function checkBinding(checks: Checks, request: Request, binding: ServiceAccount, accounts: Account[]): void {
  const { name } = request;
  const { namespace, serviceAccountName, awsPolicies } = binding;
  const home = knownAddon(name)?.namespace ?? 'kube-system';
  if (namespace !== home && !isToken(namespace)) {
    checks.warn(`namespace (${show(namespace)}) is not where ${name} runs, so its pods get no role. State "${home}".`);
  }
  const names = accounts.map((each) => each.name);
  // Some add-ons let their configuration rename the account.
  const isItsOwn =
    names.includes(serviceAccountName) ||
    isToken(serviceAccountName) ||
    [request.configuration, valueAt(request.configuration, knownAddon(name)?.podConfigurationKey ?? '')].some(
      (settings) => valueAt(settings, 'serviceAccount.name') === serviceAccountName,
    );
  const meant = !isItsOwn && (misspelling(serviceAccountName, names) ?? knownAddon(name)?.account?.name);
  if (meant) {
    checks.warn(
      `serviceAccountName (${show(serviceAccountName)}) is not that of ${name}, whose own gets no role here. Did you mean "${meant}"?`,
    );
  }
  const account = accounts.find((each) => each.name === serviceAccountName && !each.isAlwaysBound);
  if (account && !awsPolicies && !hasPermissions(request)) {
    checks.warn(
      `name (${show(name)}) needs AWS permissions to ${account.purpose}, and its role has none. State ${waysToGrant(name)} or managedPolicyArns.`,
    );
  }
}

/** Whether the props give the add-on's pods any permissions, or a role that may have some. */
export function hasPermissions(request: Request): boolean {
  return (
    request.hasOwnRole === false ||
    Boolean(request.role ?? request.targetRoleArn ?? nonEmpty(request.podIdentityRoles)) ||
    GRANTING_PROPS.some((prop) => request[prop]?.length)
  );
}

function waysToGrant(name: string): string {
  const known = FACTORIES.get(name);
  return `${known ? `permissions: [Permissions.${known}], ` : ''}statements`;
}

/** Through the provider's own object, or an annotation in the configuration. */
function hasRoleOfItsOwn(addon: EksAddon, configuration: DataMap | undefined, { annotationsPath }: Account): boolean {
  const annotations = annotationsPath && valueAt(configuration, annotationsPath);
  const roleArn = addon.serviceAccountRoleArnInput;
  return (
    addon.podIdentityAssociationInput !== undefined ||
    roleArn !== undefined ||
    (isMap(annotations) ? 'eks.amazonaws.com/role-arn' in annotations : isToken(annotations))
  );
}

/** By a plain association, or by a role that has AWS's policy and may be the nodes'. */
function isSuppliedElsewhere({ inEveryStack }: ClusterContext, { name, awsPolicies = [] }: Account): boolean {
  const resources = inEveryStack.flatMap(({ aws }) => aws.stack.node.findAll());
  return resources.filter(TerraformResource.isTerraformResource).some((resource) => {
    switch (resource.terraformResourceType) {
      case 'aws_eks_pod_identity_association':
        return isUsersElement(resource) && (resource as EksPodIdentityAssociation).serviceAccountInput === name;
      case 'aws_iam_role_policy_attachment':
        return awsPolicies.some((each) => (resource as IamRolePolicyAttachment).policyArnInput?.endsWith(`/${each}`));
      default:
        return false;
    }
  });
}
