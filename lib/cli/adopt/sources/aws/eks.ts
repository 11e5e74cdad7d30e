// What EKS knows of a cluster.
import type { Values } from '../../inventory';
import { type AwsCli, eachOf } from './cli';
import { type Described, described, noBlocks, spelt } from './spelling';

export function clusterOf(cluster: Values): Described {
  const { resources_vpc_config: vpc, logging, remote_network_config: remote = [], ...values } = spelt(cluster);
  const logs: Values[] = logging?.[0].cluster_logging ?? [];
  return described(
    'aws_eks_cluster',
    cluster.name,
    {
      ...noBlocks('compute_config', 'control_plane_scaling_config', 'encryption_config', 'outpost_config'),
      ...noBlocks('storage_config', 'upgrade_policy', 'zonal_shift_config'),
      access_config: [{ authentication_mode: 'CONFIG_MAP' }],
      deletion_protection: false,
      ...values,
      enabled_cluster_log_types: logs.flatMap(({ enabled, types }) => (enabled ? types : [])),
      remote_network_config: remote.map((each: Values) => ({
        ...noBlocks('remote_node_networks', 'remote_pod_networks'),
        ...each,
      })),
      vpc_config: [{ security_group_ids: [], ...vpc[0] }],
    },
    cluster.tags,
  );
}

async function accessEntries(aws: AwsCli, clusterName: string): Promise<Described[]> {
  const { accessEntries: principals } = await aws.read('eks list-access-entries', { clusterName });
  return eachOf<string, Described>(principals, async (principalArn) => {
    const [{ accessEntry }, { associatedAccessPolicies: policies = [] }] = await Promise.all([
      aws.read('eks describe-access-entry', { clusterName, principalArn }),
      aws.read('eks list-associated-access-policies', { clusterName, principalArn }),
    ]);
    const { username, ...values } = spelt(accessEntry);
    const entry = { kubernetes_groups: [], ...values, user_name: username };
    return [
      described('aws_eks_access_entry', `${clusterName}:${principalArn}`, entry, accessEntry.tags),
      ...(policies as Values[]).map(({ policyArn, accessScope }) =>
        described('aws_eks_access_policy_association', `${clusterName}#${principalArn}#${policyArn}`, {
          ...spelt({ clusterName, principalArn, policyArn, accessScope: { namespaces: [], ...accessScope } }),
        }),
      ),
    ];
  });
}

/** An add-on holds its own associations, which the provider does not manage apart from it. */
async function addonsAndAssociations(aws: AwsCli, clusterName: string): Promise<Described[]> {
  const [addons, associations] = await Promise.all([
    aws
      .read('eks list-addons', { clusterName })
      .then(({ addons }) => eachOf(addons, (addonName) => aws.read('eks describe-addon', { clusterName, addonName }))),
    aws.read('eks list-pod-identity-associations', { clusterName }).then(({ associations }) =>
      eachOf<Values, Values>(associations, async ({ associationId }) => {
        return (await aws.read('eks describe-pod-identity-association', { clusterName, associationId })).association;
      }),
    ),
  ]);
  const byOwner = Map.groupBy(associations, ({ ownerArn }) => ownerArn || undefined);
  return [
    ...addons.map(({ addon }) => {
      const { addon_arn: arn, pod_identity_associations: _, ...values } = spelt(addon);
      const held = byOwner.get(arn)?.map(({ roleArn, serviceAccount }) => spelt({ roleArn, serviceAccount }));
      const empty = { configuration_values: '', service_account_role_arn: '', namespace_config: [] };
      const all = { ...empty, ...values, arn, pod_identity_association: held ?? [] };
      return described('aws_eks_addon', `${clusterName}:${addon.addonName}`, all, addon.tags);
    }),
    ...(byOwner.get(undefined) ?? []).map((each) => ({
      ...described('aws_eks_pod_identity_association', each.associationId, spelt(each), each.tags),
      label: `${each.namespace}/${each.serviceAccount}`,
    })),
  ];
}

async function nodeGroups(aws: AwsCli, clusterName: string): Promise<Described[]> {
  const { nodegroups } = await aws.read('eks list-nodegroups', { clusterName });
  return eachOf<string, Described>(nodegroups, async (nodegroupName) => {
    const { nodegroup } = await aws.read('eks describe-nodegroup', { clusterName, nodegroupName });
    const { nodegroup_arn: arn, nodegroup_name: name, node_role: role, subnets, taints, ...rest } = spelt(nodegroup);
    const values = {
      ...noBlocks('instance_types', 'launch_template', 'node_repair_config', 'update_config'),
      disk_size: 0,
      labels: {},
      ...rest,
      arn,
      node_group_name: name,
      node_role_arn: role,
      subnet_ids: subnets,
      taint: (taints ?? []).map((taint: Values) => ({ value: '', ...taint })),
      remote_access: (rest.remote_access ?? []).map((each: Values) => ({
        ec2_ssh_key: each.ec2_ssh_key,
        source_security_group_ids: each.source_security_groups ?? [],
      })),
      resources: (rest.resources ?? []).map((each: Values) => ({
        autoscaling_groups: each.auto_scaling_groups ?? [],
        remote_access_security_group_id: each.remote_access_security_group ?? '',
      })),
    };
    return described('aws_eks_node_group', `${clusterName}:${name}`, values, nodegroup.tags);
  });
}

async function fargateProfiles(aws: AwsCli, clusterName: string): Promise<Described[]> {
  const { fargateProfileNames } = await aws.read('eks list-fargate-profiles', { clusterName });
  return eachOf<string, Described>(fargateProfileNames, async (fargateProfileName) => {
    const { fargateProfile } = await aws.read('eks describe-fargate-profile', { clusterName, fargateProfileName });
    const { fargate_profile_arn: arn, subnets, selectors, ...rest } = spelt(fargateProfile);
    const selector = selectors.map((each: Values) => ({ labels: {}, ...each }));
    const values = { ...rest, arn, subnet_ids: subnets, selector };
    return described('aws_eks_fargate_profile', `${clusterName}:${fargateProfileName}`, values, fargateProfile.tags);
  });
}

async function identityProviders(aws: AwsCli, clusterName: string): Promise<Described[]> {
  const { identityProviderConfigs } = await aws.read('eks list-identity-provider-configs', { clusterName });
  return eachOf<Values, Described>(identityProviderConfigs, async (identityProviderConfig) => {
    const answer = await aws.read('eks describe-identity-provider-config', { clusterName, identityProviderConfig });
    const {
      identityProviderConfigArn: arn,
      clusterName: _,
      status,
      tags,
      ...oidc
    } = answer.identityProviderConfig.oidc;
    const id = `${clusterName}:${identityProviderConfig.name}`;
    return described('aws_eks_identity_provider_config', id, spelt({ arn, clusterName, status, oidc }), tags);
  });
}

async function capabilities(aws: AwsCli, clusterName: string): Promise<Described[]> {
  // Some regions, and a CLI from before November 2025, know of none.
  const absentIf = /invalid choice|UnknownOperation|Unable to determine service\/operation name/i;
  const listed = await aws.read('eks list-capabilities', { clusterName }, { absentIf });
  return eachOf<Values, Described>(listed.capabilities, async ({ capabilityName }) => {
    const { capability } = await aws.read('eks describe-capability', { clusterName, capabilityName });
    const values: Values = { configuration: [], ...spelt(capability) };
    for (const argo of values.configuration[0]?.argo_cd ?? []) {
      const mappings: Values[] = argo.rbac_role_mappings ?? [];
      argo.rbac_role_mapping = mappings.map(({ role, identities }) => ({ role, identity: identities }));
    }
    return described('aws_eks_capability', `${clusterName},${capabilityName}`, values, capability.tags);
  });
}

export function partsOf(aws: AwsCli, { values }: Described): Promise<Described[]> {
  const hasEntries = values.access_config[0].authentication_mode !== 'CONFIG_MAP';
  const readers = [nodeGroups, addonsAndAssociations, fargateProfiles, identityProviders, capabilities];
  return eachOf(hasEntries ? [accessEntries, ...readers] : readers, (read) => read(aws, values.name));
}

export async function logGroupOf(aws: AwsCli, clusterName: string): Promise<Described[]> {
  const name = `/aws/eks/${clusterName}/cluster`;
  const { logGroups = [] } = await aws.read('logs describe-log-groups', { logGroupNamePrefix: name });
  const matches = (logGroups as Values[]).filter(({ logGroupName }) => logGroupName === name);
  return eachOf(matches, async (group) => {
    const arn = String(group.arn).replace(/:\*$/, '');
    const { tags } = await aws.read('logs list-tags-for-resource', { resourceArn: arn });
    const values = { retention_in_days: 0, kms_key_id: '', ...spelt(group), name, arn };
    return described('aws_cloudwatch_log_group', name, values, tags);
  });
}
