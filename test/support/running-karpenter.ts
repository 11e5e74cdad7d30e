// Karpenter as the submodule of terraform-aws-eks and its example install it, in plain resources.
import { ACCOUNT } from './regions';

/** Refers to an attribute of a resource: with an expression in a configuration, and with its value in a state. */
export type Refer = (address: string, value: string) => string;

const roleArn = (name: string) => `arn:aws:iam::${ACCOUNT}:role/${name}`;
const trust = (Service: string, Action: string[]) =>
  JSON.stringify({ Version: '2012-10-17', Statement: [{ Effect: 'Allow', Principal: { Service }, Action }] });

export const KARPENTER_CHART = { repository: 'oci://public.ecr.aws/karpenter', chart: 'karpenter' };
export const QUEUE_ARN = `arn:aws:sqs:eu-west-1:${ACCOUNT}:Karpenter-shop`;

/** By type and name. */
export function karpenterResources(refer: Refer): Record<string, Record<string, any>> {
  const cluster_name = refer('aws_eks_cluster.this.name', 'shop');
  const nodes = refer('aws_iam_role.nodes.arn', roleArn('nodes'));
  const queue = refer('aws_sqs_queue.this.arn', QUEUE_ARN);
  const attached = (policy: string) => ({
    role: refer('aws_iam_role.nodes.name', 'nodes'),
    policy_arn: `arn:aws:iam::aws:policy/${policy}`,
  });
  const policy = (Statement: object) => JSON.stringify({ Version: '2012-10-17', Statement: [Statement] });
  const settings = `  clusterName: shop\n  interruptionQueue: ${refer('aws_sqs_queue.this.name', 'Karpenter-shop')}\n`;
  return {
    aws_iam_role: {
      nodes: { name: 'nodes', assume_role_policy: trust('ec2.amazonaws.com', ['sts:AssumeRole']) },
      controller: {
        name: 'controller',
        assume_role_policy: trust('pods.eks.amazonaws.com', ['sts:AssumeRole', 'sts:TagSession']),
      },
    },
    aws_iam_policy: {
      controller: { name: 'controller', policy: policy({ Effect: 'Allow', Action: 'iam:PassRole', Resource: nodes }) },
    },
    aws_iam_role_policy_attachment: {
      worker: attached('AmazonEKSWorkerNodePolicy'),
      images: attached('AmazonEC2ContainerRegistryPullOnly'),
      controller: {
        role: refer('aws_iam_role.controller.name', 'controller'),
        policy_arn: refer('aws_iam_policy.controller.arn', `arn:aws:iam::${ACCOUNT}:policy/controller`),
      },
    },
    aws_eks_access_entry: { nodes: { cluster_name, principal_arn: nodes, type: 'EC2_LINUX' } },
    aws_eks_addon: { agent: { cluster_name, addon_name: 'eks-pod-identity-agent' } },
    aws_eks_pod_identity_association: {
      controller: {
        cluster_name,
        namespace: 'kube-system',
        service_account: 'karpenter',
        role_arn: refer('aws_iam_role.controller.arn', roleArn('controller')),
      },
    },
    aws_sqs_queue: { this: { name: 'Karpenter-shop', message_retention_seconds: 300, sqs_managed_sse_enabled: true } },
    aws_sqs_queue_policy: {
      this: {
        queue_url: refer('aws_sqs_queue.this.url', 'https://queue.example.com'),
        policy: policy({
          Effect: 'Allow',
          Principal: { Service: ['events.amazonaws.com', 'sqs.amazonaws.com'] },
          Action: 'sqs:SendMessage',
          Resource: queue,
        }),
      },
    },
    aws_cloudwatch_event_rule: {
      health: {
        name_prefix: 'KarpenterHealthEvent-',
        event_pattern: JSON.stringify({ 'detail-type': ['AWS Health Event'], source: ['aws.health'] }),
      },
    },
    aws_cloudwatch_event_target: {
      health: {
        rule: refer('aws_cloudwatch_event_rule.health.name', 'KarpenterHealthEvent-1'),
        target_id: 'KarpenterInterruptionQueueTarget',
        arn: queue,
      },
    },
    helm_release: {
      karpenter: {
        name: 'karpenter',
        namespace: 'kube-system',
        ...KARPENTER_CHART,
        version: '1.14.1',
        wait: false,
        values: [`dnsPolicy: Default\nsettings:\n${settings}`],
      },
    },
  };
}

const DISCOVERY = [{ tags: { 'karpenter.sh/discovery': 'shop' } }];

export const NODE_CLASS = {
  apiVersion: 'karpenter.k8s.aws/v1',
  kind: 'EC2NodeClass',
  metadata: { name: 'default' },
  spec: {
    amiSelectorTerms: [{ alias: 'al2023@latest' }],
    role: 'nodes',
    subnetSelectorTerms: DISCOVERY,
    securityGroupSelectorTerms: DISCOVERY,
    userData: '#!/bin/bash\necho "${HOME}" {{ .Values }}  \n',
  },
};

export function nodePool(name: string) {
  const nodeClassRef = { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'default' };
  const requirements = [{ key: 'karpenter.k8s.aws/instance-generation', operator: 'Gt', values: ['2'] }];
  const spec = { template: { spec: { nodeClassRef, requirements } }, limits: { cpu: 1000 } };
  return { apiVersion: 'karpenter.sh/v1', kind: 'NodePool', metadata: { name }, spec };
}

/** A resource as `terraform show -json` prints it. */
export function inState(type: string, name: string, values: object, sensitive_values = {}) {
  return { address: `${type}.${name}`, mode: 'managed', type, name, values, sensitive_values };
}

/** The class as a `kubectl_manifest`, and a pool as a `kubernetes_manifest`. */
export const MANIFESTS = [
  inState(
    'kubectl_manifest',
    'class',
    { yaml_body: JSON.stringify(NODE_CLASS), yaml_body_parsed: JSON.stringify(NODE_CLASS) },
    { yaml_body: true },
  ),
  inState('kubernetes_manifest', 'pool', { manifest: nodePool('default') }),
];
