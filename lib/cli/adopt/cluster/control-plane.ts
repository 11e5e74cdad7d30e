// The settings of `aws_eks_cluster` and its log group. What is left out is the library's default, or cannot change.
import { AUTO_MODE_POOLS, type ClusterProps, LOG_TYPES } from '../../../cluster/cluster-props';
import { words } from '../../../core/data';
import { PRIVATE_RANGE } from '../../../core/ranges';
import { IRSA_AUDIENCE } from '../../../identity/identity';
import type { Declaration, Draft } from '../draft';
import type { Inventory, Values } from '../inventory';
import { leaveKey, leaveRole, leaveSecurityGroup } from './referred';
import { noteLostTags } from './tags';
import { blockOf, isSameSet, roleOf, setOf, unlessDefault, undecided } from './values';

type Props = Partial<ClusterProps>;

/** The provider that the bindings pin would refuse it. */
const NEWEST_TIER = 'tier-8xl';

/** Settings that older providers do not record. Turned on by other means, they would be reset. */
const LATER_SETTINGS = words(
  'compute_config deletion_protection remote_network_config upgrade_policy zonal_shift_config',
);

function hasAutoMode({ cluster }: Inventory): boolean {
  return blockOf(cluster.values, 'compute_config').enabled === true;
}

/** Auto Mode's nodes have the core add-ons built in, and any others need them. */
export function hasOnlyAutoModeNodes(inventory: Inventory): boolean {
  const hasGroups = ['aws_eks_node_group', 'aws_autoscaling_group'].some((type) => inventory.all(type).length > 0);
  return (
    hasAutoMode(inventory) && !hasGroups && !hybridOptions(blockOf(inventory.cluster.values, 'remote_network_config'))
  );
}

export function controlPlaneProps(inventory: Inventory, draft: Draft): Props {
  const { values } = inventory.cluster;
  const vpc = blockOf(values, 'vpc_config');
  const ipFamily = unlessDefault(blockOf(values, 'kubernetes_network_config').ip_family, 'ipv4');
  const kmsKeyArn = blockOf(blockOf(values, 'encryption_config'), 'provider').key_arn;
  const { tier } = blockOf(values, 'control_plane_scaling_config');
  noteUnstated(inventory, draft);
  leaveRole(inventory, draft, values.role_arn, 'the control plane');
  if (kmsKeyArn) {
    leaveKey(inventory, draft, kmsKeyArn, "the cluster's data");
  }
  for (const id of [...(vpc.security_group_ids ?? []), vpc.cluster_security_group_id].filter(Boolean)) {
    leaveSecurityGroup(inventory, draft, id);
  }
  return {
    name: values.name,
    version: values.version,
    ...subnetProps(inventory),
    securityGroupIds: setOf(vpc.security_group_ids),
    role: roleOf(values.role_arn),
    ...roleRules(inventory),
    ipFamily,
    serviceCidr: serviceCidrOf(values),
    ...endpointProps(vpc, ipFamily),
    kmsKeyArn,
    logTypes: isSameSet(values.enabled_cluster_log_types, LOG_TYPES)
      ? undefined
      : ((setOf(values.enabled_cluster_log_types) ?? []) as Props['logTypes']),
    supportPolicy: unlessDefault(blockOf(values, 'upgrade_policy').support_type?.toLowerCase(), 'extended'),
    controlPlaneTier: unlessDefault(tier, 'standard', NEWEST_TIER),
    deletionProtection: values.deletion_protection || undefined,
    zonalShift: blockOf(values, 'zonal_shift_config').enabled || undefined,
    hybridNodes: hybridOptions(blockOf(values, 'remote_network_config')),
    autoMode: hasAutoMode(inventory) ? autoModeOptions(inventory, draft) : undefined,
  };
}

function noteUnstated({ cluster }: Inventory, draft: Draft): void {
  const { values } = cluster;
  const vpc = blockOf(values, 'vpc_config');
  const ranges = setOf(vpc.public_access_cidrs);
  const unrecorded = LATER_SETTINGS.filter((name) => !(name in values));
  const notes = [
    unrecorded.length > 0 &&
      `The state's provider is too old to record ${unrecorded.join(', ')}, so the program has the default. If the plan shows a change there, state the running setting.`,
    vpc.endpoint_public_access === false &&
      ranges?.includes('0.0.0.0/0') === false &&
      `Its public endpoint is off, and was limited to ${ranges.join(', ')}. If you turn it on, state those as publicAccessCidrs.`,
    blockOf(values, 'control_plane_scaling_config').tier === NEWEST_TIER &&
      `It keeps the tier ${NEWEST_TIER}, which the program can state only on a newer AWS provider.`,
    values.force_update_version && 'Its upgrades were forced past the readiness checks of EKS, and will no longer be.',
  ];
  notes.filter(Boolean).forEach((note) => draft.note(cluster, note));
}

/** An account that asked these of the control plane's role is likely to ask them of every new one. */
function roleRules(inventory: Inventory): Props {
  const [role] = inventory.where('aws_iam_role', 'arn', inventory.cluster.values.role_arn);
  return {
    iamPath: unlessDefault(role?.values.path, '/', '/service-role/'),
    permissionsBoundary: unlessDefault(role?.values.permissions_boundary),
  };
}

/** Left out where EKS chose it, or where the provider would refuse it. The cluster keeps it either way. */
function serviceCidrOf(values: Values): string | undefined {
  const range = blockOf(values, 'kubernetes_network_config').service_ipv4_cidr ?? '';
  return PRIVATE_RANGE.test(range) ? unlessDefault(range, '10.100.0.0/16', '172.20.0.0/16') : undefined;
}

/** New nodes go where the present ones are. */
function subnetProps(inventory: Inventory): Props {
  const own = setOf(blockOf(inventory.cluster.values, 'vpc_config').subnet_ids);
  const lists = [
    ...inventory.all('aws_eks_node_group').map(({ values }) => values.subnet_ids),
    ...inventory.all('aws_autoscaling_group').map(({ values }) => values.vpc_zone_identifier),
    ...inventory.all('aws_eks_fargate_profile').map(({ values }) => values.subnet_ids),
  ];
  // Groups may be in public and in private subnets, so these are one group's and not all of them.
  const widest = setOf(lists.reduce((most, each) => (each?.length > most.length ? each : most), [])) ?? [];
  return widest.length < 2 || isSameSet(widest, own) || hasAutoMode(inventory)
    ? { subnetIds: own }
    : { subnetIds: widest, controlPlaneSubnetIds: own };
}

function endpointProps(vpc: Values, ipFamily?: string): Props {
  if (vpc.endpoint_public_access === false) {
    return { publicAccess: false };
  }
  const ranges = setOf(vpc.public_access_cidrs) ?? ['0.0.0.0/0'];
  const isPrivate = vpc.endpoint_private_access === true;
  return {
    publicAccessCidrs: isSameSet(ranges, ['0.0.0.0/0', ...(ipFamily ? ['::/0'] : [])]) ? undefined : ranges,
    publicAccessCidrsIncludeNodes: (!isPrivate && !ranges.includes('0.0.0.0/0')) || undefined,
    privateAccess: isPrivate ? undefined : false,
  };
}

function hybridOptions(remote: Values): Props['hybridNodes'] {
  const nodeCidrs = setOf(blockOf(remote, 'remote_node_networks').cidrs);
  const podCidrs = setOf(blockOf(remote, 'remote_pod_networks').cidrs);
  return nodeCidrs && { nodeCidrs, podCidrs, allowApiTraffic: false, joined: true };
}

function autoModeOptions(inventory: Inventory, draft: Draft): Props['autoMode'] {
  const { node_pools: pools, node_role_arn: builtIn } = blockOf(inventory.cluster.values, 'compute_config');
  const arn = pools?.length ? builtIn : inventory.where('aws_eks_access_entry', 'type', 'EC2')[0]?.values.principal_arn;
  if (arn) {
    leaveRole(inventory, draft, arn, "Auto Mode's nodes");
  } else {
    draft.note(
      inventory.cluster,
      'The program adds a role for the nodes of your own Auto Mode pools, and its access entry.',
    );
  }
  return {
    nodePools: isSameSet(pools, AUTO_MODE_POOLS) ? undefined : ((setOf(pools) ?? []) as typeof pools),
    nodeRole: arn && roleOf(arn),
    defaultStorageClass: false,
  };
}

/** The group's class and its protection need no prop, since the provider keeps what is not stated. */
export function adoptLogGroup(inventory: Inventory, draft: Draft, cluster: Declaration): void {
  const name = `/aws/eks/${inventory.cluster.values.name}/cluster`;
  const [group] = undecided(draft, inventory.where('aws_cloudwatch_log_group', 'name', name));
  if (!group || group.values.skip_destroy) {
    cluster.props.createLogGroup = false;
    if (group) {
      draft.leave(
        group,
        'The log group is to outlive the cluster (skip_destroy), and one that the program held would not.',
      );
    } else if (inventory.cluster.values.enabled_cluster_log_types?.length) {
      draft.note(
        inventory.cluster,
        `Its log group ${name} is not among what can be imported, so the program leaves that alone.`,
      );
    }
    return;
  }
  const { retention_in_days: days, kms_key_id: keyArn } = group.values;
  Object.assign(cluster.props, { logRetentionDays: unlessDefault(days ?? 0, 90), logKmsKeyArn: unlessDefault(keyArn) });
  draft.import(cluster, group, name);
  noteLostTags(draft, group, cluster.reference);
  if (keyArn) {
    leaveKey(inventory, draft, keyArn, "the cluster's logs");
  }
}

export function adoptOidcProvider(inventory: Inventory, draft: Draft, cluster: Declaration): void {
  const issuer = blockOf(blockOf(inventory.cluster.values, 'identity'), 'oidc').issuer ?? '';
  const provider = inventory
    .all('aws_iam_openid_connect_provider')
    .find(({ values }) => values.arn?.endsWith(`:oidc-provider/${issuer.replace('https://', '')}`));
  if (!provider) {
    // Roles that work under IRSA show that there is one elsewhere, and a second would be refused.
    if (inventory.all('aws_eks_addon').some(({ values }) => values.service_account_role_arn)) {
      cluster.props.createOidcProvider = false;
    }
    return;
  }
  if (draft.left.has(provider)) {
    cluster.props.createOidcProvider = false;
    return;
  }
  const audiences = provider.values.client_id_list;
  cluster.props.createOidcProvider = isSameSet(audiences, [IRSA_AUDIENCE]);
  if (cluster.props.createOidcProvider) {
    draft.import(cluster, provider, provider.values.arn);
    noteLostTags(draft, provider, cluster.reference);
  } else {
    draft.leave(
      provider,
      `The OIDC provider has the audiences ${audiences.join(', ')}, and the program's would have only ${IRSA_AUDIENCE}. IRSA needs it.`,
    );
  }
}
