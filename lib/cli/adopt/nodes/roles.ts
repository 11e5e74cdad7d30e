// A role becomes a NodeRole where that changes nothing of what it may do. Any other is used as it is.
import { EC2_PRINCIPAL, EC2_PRINCIPAL_IN_CHINA } from '../../../core/aws';
import { canonical } from '../../../access/access';
import { CNI_POLICY } from '../../../addons/addon-catalog';
import { NODE_POLICIES, SYSTEMS_MANAGER_POLICY, entryType } from '../../../nodes/node-role';
import { whyHidden } from '../cluster/secrets';
import { ownTags } from '../cluster/tags';
import { nameIn, roleOf } from '../cluster/values';
import type { Declaration } from '../draft';
import type { Found, Values } from '../inventory';
import { statementsOf } from '../releases/policies';
import { type Adoption, type Props, unless, withoutSuffix } from './old-group';

/** An account's default quota. */
const MOST_POLICIES = 10;

const [WORKER_POLICY, PULL_POLICY] = NODE_POLICIES;

/** A group or a pool whose nodes have a role. */
export interface RoleUser {
  /** That of its construct. */
  readonly type: string;
  readonly title: string;
  readonly isWindows?: boolean;
}

/** The props by which nodes use a role that the program does not manage, and whose access stays as it is. */
export function roleAsItIs(arn: string | undefined, { type, isWindows }: RoleUser): Props {
  const isEntryOurs = type !== 'ManagedNodeGroup' || isWindows;
  return arn ? { role: roleOf(arn), createAccessEntry: isEntryOurs ? false : undefined } : {};
}

/** The props by which one of a role's users has it. The first call imports or leaves the role, for all of them. */
export function roleProps(adoption: Adoption, arn: string, user: RoleUser, users: RoleUser[] = [user]): Props {
  const isDeclared = ({ type, props }: Declaration): boolean => type === 'NodeRole' && props.name === nameIn(arn);
  const role = adoption.draft.declarations.find(isDeclared) ?? adoptRole(adoption, arn, users);
  return role ? { role: role.reference } : roleAsItIs(arn, user);
}

/** With its policies and its access entry. Returns nothing if they are left. */
function adoptRole(adoption: Adoption, arn: string, groups: RoleUser[]): Declaration | undefined {
  const { inventory, draft, cluster } = adoption;
  const name = nameIn(arn);
  const [role] = inventory.where('aws_iam_role', 'name', name);
  const attachments = inventory.where('aws_iam_role_policy_attachment', 'role', name);
  const inline = inventory.where('aws_iam_role_policy', 'role', name);
  const entry = inventory
    .all('aws_eks_access_entry')
    .find(({ values }) => canonical(values.principal_arn) === canonical(arn));
  const obstacle = role
    ? whyHidden(role, ...attachments) || obstacleOf(adoption, role, attachments, inline, groups)
    : 'it was not found';
  if (obstacle) {
    [role, ...attachments, ...inline, entry]
      .filter((found) => found !== undefined && !draft.imported.has(found))
      .forEach((found) =>
        draft.leave(found as Found, `The nodes' role ${name} is used as it is, since ${obstacle}. Do not delete it.`),
      );
    return undefined;
  }

  const { isWindows = false } = groups[0];
  const isEntryEkss = !isWindows && !entry?.owner && groups.every(({ type }) => type === 'ManagedNodeGroup');
  const ownEntry = entry?.values.type === entryType(isWindows) && !isEntryEkss ? entry : undefined;
  const policies = new Map(attachments.map((each) => [each.values.policy_arn as string, each]));
  const ofAws = (policy: string): string => `arn:${inventory.partition}:iam::aws:policy/${policy}`;
  const isIpv6 = inventory.cluster.values.kubernetes_network_config?.[0]?.ip_family === 'ipv6';
  const cniPolicy = !isIpv6 && policies.has(ofAws(CNI_POLICY));
  const implied = [...NODE_POLICIES, SYSTEMS_MANAGER_POLICY, ...(cniPolicy ? [CNI_POLICY] : [])].map(ofAws);
  const declaration = draft.add('NodeRole', groups.length === 1 ? `${groups[0].title} role` : withoutSuffix(name), {
    cluster,
    name,
    windows: unless(isWindows),
    cniPolicy: cniPolicy === (cluster.target.props.cniHasOwnRole === false) ? undefined : cniPolicy,
    systemsManager: unless(policies.has(ofAws(SYSTEMS_MANAGER_POLICY))),
    managedPolicyArns: unless([...policies.keys()].filter((policy) => !implied.includes(policy))),
    createAccessEntry: ownEntry ? undefined : false,
    tags: ownTags(role, cluster),
  });
  draft.import(declaration, role, name);
  attachments.forEach((each) => draft.leave(each, 'Another resource attaches the same policy, and is imported.'));
  for (const [policy, attachment] of policies) {
    draft.left.delete(attachment);
    draft.import(declaration, attachment, `${name}/${policy}`, nameIn(policy));
  }
  if (ownEntry) {
    draft.import(declaration, ownEntry, `${inventory.cluster.values.name}:${ownEntry.values.principal_arn}`);
  } else if (entry) {
    const reason = isEntryEkss
      ? 'EKS keeps the access entry of a managed group.'
      : "It is not of the nodes' usual type.";
    draft.leave(entry, reason);
  }
  if (!policies.has(ofAws(PULL_POLICY))) {
    draft.note(role, `It gains the policy ${PULL_POLICY}, which every NodeRole has.`);
  }
  if (role.values.description) {
    draft.note(role, 'It loses its description.');
  }
  return declaration;
}

/** Completes "since". */
function obstacleOf(
  { inventory, cluster, draft }: Adoption,
  role: Found,
  attachments: Found[],
  inline: Found[],
  groups: RoleUser[],
): string | undefined {
  const { values } = role;
  const { iamPath = '/', permissionsBoundary } = cluster.target.props;
  const policies = [...new Set<string>(attachments.map((each) => each.values.policy_arn))].map(nameIn);
  const obstacles = [
    draft.imported.has(role) && 'another construct imports it',
    inventory.rolesOfOtherClusters.has(values.arn) && 'another cluster uses it',
    !trustsOnlyEc2(values.assume_role_policy) && 'it trusts more than EC2',
    (inline.length > 0 || values.inline_policy?.some((each: Values) => each.name)) && 'it has inline policies',
    (values.path || '/') !== iamPath && "its path is not the cluster's iamPath",
    unless(values.permissions_boundary) !== permissionsBoundary && "its permissions boundary is not the cluster's",
    unless(values.max_session_duration, 3600) && 'it has a session duration of its own',
    !policies.includes(WORKER_POLICY) && `no attachment of ${WORKER_POLICY} was found`,
    new Set([...policies, PULL_POLICY]).size > MOST_POLICIES && 'it has no room for another policy',
    new Set(policies).size < policies.length && 'two of its policies have one name',
    new Set(groups.map(({ isWindows = false }) => isWindows)).size > 1 && 'it serves both Linux and Windows',
  ];
  return obstacles.find(Boolean) || undefined;
}

function trustsOnlyEc2(policy?: string): boolean {
  const statements = statementsOf(policy);
  const isOnly = (values: unknown, ...allowed: string[]): boolean =>
    [values].flat().every((each) => allowed.includes(each as string));
  return (
    statements.length > 0 &&
    statements.every(
      ({ Effect, Action, Principal = {}, Condition }) =>
        Effect === 'Allow' &&
        !unless(Condition) &&
        isOnly(Action, 'sts:AssumeRole') &&
        isOnly(Object.keys(Principal), 'Service') &&
        isOnly(Principal.Service, EC2_PRINCIPAL, EC2_PRINCIPAL_IN_CHINA),
    )
  );
}
