// Every principal keeps the access that it has, and none gains any.
import { CLUSTER_ADMIN_POLICY, canonical } from '../../../access/access';
import { ACCESS_POLICIES } from '../../../access/access-entry';
import type { Declaration, Draft, Reference } from '../draft';
import type { Found, Inventory } from '../inventory';
import { noteLostTags } from './tags';
import { blockOf, nameIn, setOf, undecided } from './values';

const ENTRY = 'aws_eks_access_entry';
const ASSOCIATION = 'aws_eks_access_policy_association';
const NODE_TYPES = ['EC2_LINUX', 'EC2_WINDOWS', 'HYBRID_LINUX'];

interface Principal {
  readonly arn: string;
  readonly entry: Found;
  readonly policies: readonly Found[];
}

/** Those whose entry has been neither imported nor left. */
function principalsOf(inventory: Inventory, draft: Draft): Principal[] {
  const policies = Map.groupBy(undecided(draft, inventory.all(ASSOCIATION)), ({ values }) =>
    canonical(values.principal_arn),
  );
  return undecided(draft, inventory.all(ENTRY)).map((entry) => {
    const arn = entry.values.principal_arn;
    return { arn, entry, policies: policies.get(canonical(arn)) ?? [] };
  });
}

function typeOf({ entry }: Principal): string {
  return entry.values.type || 'STANDARD';
}

function importEntry(draft: Draft, into: Declaration, { arn, entry }: Principal, cluster: Reference): void {
  const which = into === cluster.target ? arn : undefined;
  draft.import(into, entry, `${cluster.target.props.name}:${arn}`, which);
  noteLostTags(draft, entry, cluster);
}

function importPolicy(draft: Draft, into: Declaration, policy: Found, cluster: Reference, which?: string): void {
  const { principal_arn: arn, policy_arn: policyArn } = policy.values;
  draft.import(into, policy, `${cluster.target.props.name}#${arn}#${policyArn}`, which);
}

export function adoptAuthenticationMode(inventory: Inventory, draft: Draft, cluster: Declaration): void {
  const { name } = inventory.cluster.values;
  // States of providers older than access entries have no mode.
  const mode = blockOf(inventory.cluster.values, 'access_config').authentication_mode ?? 'CONFIG_MAP';
  cluster.props.authenticationMode = mode === 'API' ? undefined : 'API_AND_CONFIG_MAP';
  if (mode === 'CONFIG_MAP') {
    draft.note(
      inventory.cluster,
      'Its authentication mode is CONFIG_MAP, and the program states API_AND_CONFIG_MAP, since nodes and administrators get in by access entries. aws-auth goes on working, but the change cannot be undone.',
    );
    draft.step(
      'before',
      'Turn on access entries, or the first apply will. If Terraform holds the cluster, state that mode there too. Then adopt it again.',
      [
        'aws',
        'eks',
        'update-cluster-config',
        '--region',
        inventory.region,
        '--name',
        name,
        '--access-config',
        'authenticationMode=API_AND_CONFIG_MAP',
      ],
    );
  } else if (mode !== 'API') {
    draft.note(
      inventory.cluster,
      'Whoever is listed in the aws-auth ConfigMap keeps that access. The program does not manage it.',
    );
  }
}

/** The deployers are always stated: by default whoever applies would get an entry, which it may have or should not. */
export function adoptAccess(inventory: Inventory, draft: Draft, cluster: Reference): void {
  leaveEntriesOfEks(inventory, draft);
  const people = principalsOf(inventory, draft).filter((each) => typeOf(each) === 'STANDARD');
  const admins = people.filter(({ policies }) => policies.some(isAdminPolicy));
  const creators = admins.filter(({ entry }) => /creator|deploy/i.test(entry.label));
  const deployers = creators.length > 0 ? creators : admins;
  Object.assign(cluster.target.props, {
    deployers: setOf(deployers.map(({ arn }) => arn)) ?? [],
    admins: setOf(admins.filter((each) => !deployers.includes(each)).map(({ arn }) => arn)),
  });
  if (admins.length === 0) {
    draft.note(
      inventory.cluster,
      'No administrator has an access entry among what was found, so deployers is empty and nobody gains access. Helm releases need whoever applies to have it by other means, as the creator does.',
    );
  }
  if (blockOf(inventory.cluster.values, 'access_config').bootstrap_cluster_creator_admin_permissions) {
    draft.note(
      inventory.cluster,
      'EKS made its creator an administrator, and keeps that so. Before you name that principal in deployers or admins, add its entry and policy to imports, or EKS refuses a second one.',
    );
  }
  for (const principal of people) {
    const adminPolicy = principal.policies.find(isAdminPolicy);
    if (adminPolicy) {
      importEntry(draft, cluster.target, principal, cluster);
      importPolicy(draft, cluster.target, adminPolicy, cluster, `${principal.arn} ${CLUSTER_ADMIN_POLICY}`);
    }
    declareGrants(draft, principal, cluster);
  }
  adoptAutoModeEntry(inventory, draft, cluster);
}

function isAdminPolicy({ values }: Found): boolean {
  return nameIn(values.policy_arn) === CLUSTER_ADMIN_POLICY && blockOf(values, 'access_scope').type === 'cluster';
}

/** One `AccessEntry` for each policy that the cluster's props do not give. The first has the groups and the name. */
function declareGrants(draft: Draft, principal: Principal, cluster: Reference): void {
  const { arn, entry, policies } = principal;
  const kubernetesGroups = setOf(entry.values.kubernetes_groups);
  const givesNothing = policies.length === 0 && !kubernetesGroups;
  const isNamed = entry.values.user_name && ![arn, defaultUsername(arn)].includes(entry.values.user_name);
  const username = isNamed || givesNothing ? entry.values.user_name || defaultUsername(arn) : undefined;
  const others = policies.filter((policy) => !isAdminPolicy(policy));
  const grants = others.length === 0 && (kubernetesGroups ?? username) ? [undefined] : others;
  grants.forEach((policy, index) => {
    const declaration = draft.add('AccessEntry', `${nameIn(arn)} access`, {
      cluster,
      principalArn: arn,
      ...(policy && policyProps(policy)),
      ...(index === 0 && { kubernetesGroups, username }),
    });
    if (!draft.imported.has(entry)) {
      importEntry(draft, declaration, principal, cluster);
    }
    if (policy) {
      importPolicy(
        draft,
        declaration,
        policy,
        cluster,
        policies.length > 1 ? nameIn(policy.values.policy_arn) : undefined,
      );
    }
  });
}

/** Source: the Amazon EKS user guide, "Create access entries". */
function defaultUsername(arn: string): string {
  return arn.replace(/:iam::(\d+):role\/(.*\/)?(.+)/, ':sts::$1:assumed-role/$3/{{SessionName}}');
}

function policyProps({ values }: Found): object {
  const policyName = nameIn(values.policy_arn);
  const namespaces = setOf(blockOf(values, 'access_scope').namespaces);
  const access = Object.entries(ACCESS_POLICIES).find(([, each]) => each === policyName)?.[0];
  // For the whole cluster, `admin` means the cluster's administrator.
  return access && (access !== 'admin' || namespaces) ? { access, namespaces } : { policyName, namespaces };
}

/** EKS makes these, and deletes them with what they are for. */
function leaveEntriesOfEks(inventory: Inventory, draft: Draft): void {
  const compute = blockOf(inventory.cluster.values, 'compute_config');
  const roles = [
    ...inventory.all('aws_eks_fargate_profile').map(({ values }) => values.pod_execution_role_arn),
    ...inventory.all('aws_eks_capability').map(({ values }) => values.role_arn),
    compute.node_pools?.length && compute.node_role_arn,
  ];
  const served = new Set(roles.filter(Boolean).map(canonical));
  for (const { arn, entry, policies } of principalsOf(inventory, draft)) {
    if (served.has(canonical(arn)) || arn.includes(':role/aws-service-role/')) {
      leaveToEks(draft, [entry, ...policies]);
    }
  }
}

function leaveToEks(draft: Draft, all: Found[]): void {
  undecided(draft, all).forEach((found) => draft.leave(found, 'EKS looks after this access itself.'));
}

/** With no built-in pools, the entry of Auto Mode's nodes is the cluster's. */
function adoptAutoModeEntry(inventory: Inventory, draft: Draft, cluster: Reference): void {
  const { nodeRole } = (cluster.target.props.autoMode ?? {}) as { nodeRole?: { arn: string } };
  const principal = principalsOf(inventory, draft).find(({ arn }) => arn === nodeRole?.arn);
  if (principal) {
    importEntry(draft, cluster.target, principal, cluster);
    const policy = principal.policies.find(({ values }) => nameIn(values.policy_arn) === 'AmazonEKSAutoNodePolicy');
    if (policy) {
      importPolicy(draft, cluster.target, policy, cluster, 'AmazonEKSAutoNodePolicy');
    }
  }
}

/** The entries of nodes that no group or pool of the program has taken, and policies whose entry was not found. */
export function adoptRemainingAccess(inventory: Inventory, draft: Draft, cluster: Reference): void {
  const managed = new Set(
    inventory.all('aws_eks_node_group').map(({ values }) => canonical(values.node_role_arn ?? '')),
  );
  for (const principal of principalsOf(inventory, draft)) {
    const { arn, entry, policies } = principal;
    const nodeType = typeOf(principal);
    if (managed.has(canonical(arn)) || nodeType === 'FARGATE_LINUX') {
      leaveToEks(draft, [entry, ...policies]);
    } else if (NODE_TYPES.includes(nodeType)) {
      const props = { cluster, principalArn: arn, nodeType };
      importEntry(draft, draft.add('AccessEntry', `${nameIn(arn)} access`, props), principal, cluster);
    } else {
      draft.leave(entry, `An AccessEntry cannot have the type ${nodeType}. Nodes with this role need it.`);
    }
  }
  for (const policy of undecided(draft, inventory.all(ASSOCIATION))) {
    draft.leave(policy, 'The program does not hold the access entry that this policy is on.');
  }
}
