// A cluster as plain resources, with a setting of its own wherever the library has a default.
import { ACCOUNT } from './regions';

export const roleArn = (name: string) => `arn:aws:iam::${ACCOUNT}:role/${name}`;
export const policyArn = (name: string) => `arn:aws:eks::aws:cluster-access-policy/AmazonEKS${name}Policy`;
export const KEY_ARN = `arn:aws:kms:eu-west-1:${ACCOUNT}:key/0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f`;

const cluster_name = '${aws_eks_cluster.this.name}';
const tags = { team: 'shop' };
const entry = (name: string, more = {}) => ({ cluster_name, principal_arn: roleArn(name), tags, ...more });
const grant = (name: string, policy: string, namespaces?: string[]) => ({
  cluster_name,
  principal_arn: `\${aws_eks_access_entry.${name}.principal_arn}`,
  policy_arn: policyArn(policy),
  access_scope: [{ type: namespaces ? 'namespace' : 'cluster', namespaces }],
});
const addon = (addon_name: string, more = {}) => ({
  cluster_name,
  addon_name,
  tags,
  depends_on: ['aws_eks_fargate_profile.system'],
  ...more,
});

/** By type and name, with blocks as lists, so that they read as a configuration and as a state. */
export function plainResources(subnet_ids: string[]): Record<string, Record<string, any>> {
  return {
    aws_cloudwatch_log_group: { this: { name: '/aws/eks/shop/cluster', retention_in_days: 7, tags } },
    aws_eks_cluster: {
      this: {
        name: 'shop',
        version: '1.35',
        role_arn: roleArn('control-plane'),
        access_config: [
          { authentication_mode: 'API_AND_CONFIG_MAP', bootstrap_cluster_creator_admin_permissions: false },
        ],
        vpc_config: [{ subnet_ids, public_access_cidrs: ['203.0.113.0/24'] }],
        kubernetes_network_config: [{ service_ipv4_cidr: '10.200.0.0/16' }],
        encryption_config: [{ resources: ['secrets'], provider: [{ key_arn: KEY_ARN }] }],
        enabled_cluster_log_types: ['audit'],
        upgrade_policy: [{ support_type: 'STANDARD' }],
        zonal_shift_config: [{ enabled: true }],
        remote_network_config: [{ remote_node_networks: [{ cidrs: ['10.80.0.0/16'] }] }],
        deletion_protection: true,
        tags: { ...tags, note: 'costs $${5}' },
      },
    },
    aws_iam_openid_connect_provider: {
      this: { url: '${aws_eks_cluster.this.identity[0].oidc[0].issuer}', client_id_list: ['sts.amazonaws.com'], tags },
    },
    aws_eks_access_entry: {
      deployer: entry('deployer'),
      ops: entry('sso/ops', { kubernetes_groups: ['ops'], user_name: 'ops:{{SessionName}}' }),
      dev: entry('dev'),
      idle: entry('idle'),
      nodes: entry('nodes', { type: 'HYBRID_LINUX' }),
    },
    aws_eks_access_policy_association: {
      deployer: grant('deployer', 'ClusterAdmin'),
      ops: grant('ops', 'ClusterAdmin'),
      dev_edit: grant('dev', 'Edit', ['web', 'jobs']),
      dev_admin: grant('dev', 'Admin'),
    },
    aws_eks_fargate_profile: {
      system: {
        cluster_name,
        fargate_profile_name: 'system',
        pod_execution_role_arn: roleArn('fargate'),
        subnet_ids,
        selector: [{ namespace: 'kube-system', labels: { 'k8s-app': 'kube-dns' } }, { namespace: 'jobs' }],
        tags,
      },
    },
    aws_eks_addon: {
      cni: addon('vpc-cni', {
        configuration_values: 'env:\n  ENABLE_PREFIX_DELEGATION: "true"\n',
        pod_identity_association: [{ service_account: 'aws-node', role_arn: roleArn('cni') }],
      }),
      dns: addon('coredns'),
      agent: addon('eks-pod-identity-agent'),
      ebs: addon('aws-ebs-csi-driver', { service_account_role_arn: roleArn('ebs') }),
      efs: addon('aws-efs-csi-driver'),
      metrics: addon('metrics-server', { configuration_values: '{"replicas":1}' }),
    },
    aws_eks_pod_identity_association: {
      web: { cluster_name, namespace: 'web', service_account: 'web', role_arn: roleArn('web'), tags },
    },
    aws_eks_identity_provider_config: {
      this: {
        cluster_name,
        oidc: [{ identity_provider_config_name: 'staff', issuer_url: 'https://login.example.com', client_id: 'k8s' }],
        tags,
      },
    },
    aws_eks_capability: {
      this: {
        cluster_name,
        capability_name: 'graphs',
        type: 'KRO',
        role_arn: roleArn('kro'),
        delete_propagation_policy: 'RETAIN',
        tags,
      },
    },
  };
}
