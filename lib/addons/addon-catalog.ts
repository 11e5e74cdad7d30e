// What the add-ons of AWS and the community need. Sources: the Amazon EKS user guide ("AWS add-ons", "Community add-ons",
// "Amazon SageMaker add-ons"), and EKS's DescribeAddonVersions and DescribeAddonConfiguration of August 2026.
import type { Pod } from '../context/compute';
import type { Aws } from '../core/aws';
import { type DataMap, valueAt } from '../core/data';
import type { PolicyStatement } from '../iam/policy';
import { POD_IDENTITY_AGENT } from '../identity/identity';
import { ANY_TAINT } from '../helm/hosting';
import { CRITICAL_ADDONS } from '../kubernetes/taints';

export const VPC_CNI = 'vpc-cni';
export const KUBE_PROXY = 'kube-proxy';
export const CORE_DNS = 'coredns';
export const EBS_DRIVER = 'aws-ebs-csi-driver';
export const S3_DRIVER = 'aws-mountpoint-s3-csi-driver';

/** Where the EBS driver's configuration keeps the tags of its volumes. */
export const VOLUME_TAGS = 'controller.extraVolumeTags';

export const CNI_POLICY = 'AmazonEKS_CNI_Policy';

export const COMPUTE_TITLES = {
  ec2: 'node groups and Karpenter pools',
  auto: 'Auto Mode',
  fargate: 'Fargate',
  hybrid: 'hybrid nodes',
  hyperpod: 'SageMaker HyperPod',
};

export type ComputeType = keyof typeof COMPUTE_TITLES;

/** A service account that needs AWS permissions. */
export interface Account {
  readonly name: string;
  /** The policies that AWS documents for it, unless they reach too far. */
  readonly awsPolicies?: readonly string[];
  /**
   * Whether it has a role unasked. Never set this on an add-on that users already run: our association would clash
   * with one that they have made, and take the place of the nodes' role.
   */
  readonly isAlwaysBound?: boolean;
  /** For any other: completes "needs AWS permissions to ...". */
  readonly purpose?: string;
  /** Absent if it needs them in any configuration. */
  readonly neededIf?: (configuration: DataMap) => boolean;
  /** Where the configuration keeps its annotations. */
  readonly annotationsPath?: string;
  /** Whether it is a DaemonSet's, and not that of the add-on's `pod`. */
  readonly isOfDaemonSet?: boolean;
}

export interface KnownAddon {
  /** Nodes are not ready without it, so it must not wait for them. */
  readonly isBeforeNodes?: boolean;
  /** The pod of its Deployment, which must find a node. Absent if it has only a DaemonSet, or runs on HyperPod. */
  readonly pod?: Pod;
  /** Where its configuration keeps that pod's `tolerations` and `nodeSelector`, if not at the top. */
  readonly podConfigurationKey?: string;
  readonly namespace?: string;
  /** The one that an `Addon`'s props give a role to. */
  readonly account?: Account;
  readonly otherAccounts?: readonly Account[];
  /** The compute types that it works on. Absent if it works on all that this library makes. */
  readonly runsOn?: string;
  /** The add-ons that must be there first. */
  readonly needs?: readonly string[];
  readonly requiredKeys?: readonly string[];
  /** Whether its chart, installed beside it, would claim the same objects. */
  readonly isOnePerCluster?: boolean;
  /** Paths of maps whose values it wants as strings, besides its pods' labels, annotations and selector. */
  readonly stringMaps?: readonly string[];
}

function systemPod(labels: Record<string, string>, tolerations: object[] = [CRITICAL_ADDONS]): Pod {
  return { namespace: 'kube-system', labels, tolerations };
}

/** A Deployment in a namespace of its own. Where its schema gives no tolerations, we assume the best. */
function deployedIn(namespace: string, tolerations: object[] = ANY_TAINT): KnownAddon {
  return { namespace, pod: { namespace, tolerations } };
}

/** One of the collectors that ADOT starts if its configuration has that key. */
function collector(key: string, name: string, purpose: string, awsPolicies: string[]): Account {
  const neededIf = (configuration: DataMap): boolean => valueAt(configuration, `collector.${key}`) !== undefined;
  return { name, purpose, awsPolicies, neededIf, annotationsPath: `collector.${key}.serviceAccount.annotations` };
}

const CERT_MANAGER = 'cert-manager';
const FSX_DRIVER = 'aws-fsx-csi-driver';
const METRICS_SERVER = 'metrics-server';
const STORAGE_TOLERATIONS = [CRITICAL_ADDONS, { effect: 'NoExecute', operator: 'Exists' }];
const AWS_OUTPUT = /^\s*name\s+(cloudwatch|s3|kinesis|firehose)/im;

export const CORE_DNS_POD = systemPod({ 'k8s-app': 'kube-dns', 'eks.amazonaws.com/component': 'coredns' });

export const KNOWN_ADDONS: Record<string, KnownAddon> = {
  [VPC_CNI]: {
    isBeforeNodes: true,
    account: { name: 'aws-node', isAlwaysBound: true, isOfDaemonSet: true },
    stringMaps: ['env', 'init.env'],
  },
  [KUBE_PROXY]: { isBeforeNodes: true },
  [POD_IDENTITY_AGENT]: { isBeforeNodes: true },
  [CORE_DNS]: { pod: CORE_DNS_POD },

  [EBS_DRIVER]: {
    pod: systemPod({ app: 'ebs-csi-controller' }, STORAGE_TOLERATIONS),
    podConfigurationKey: 'controller',
    account: {
      name: 'ebs-csi-controller-sa',
      isAlwaysBound: true,
      awsPolicies: ['service-role/AmazonEBSCSIDriverPolicy'],
    },
    runsOn: 'ec2',
    isOnePerCluster: true,
    stringMaps: [VOLUME_TAGS],
  },
  'aws-efs-csi-driver': {
    pod: systemPod({ app: 'efs-csi-controller' }),
    podConfigurationKey: 'controller',
    account: {
      name: 'efs-csi-controller-sa',
      isAlwaysBound: true,
      awsPolicies: ['service-role/AmazonEFSCSIDriverPolicy'],
    },
    runsOn: 'ec2 auto',
    isOnePerCluster: true,
  },
  [S3_DRIVER]: {
    pod: systemPod({ app: 's3-csi-controller' }, []),
    podConfigurationKey: 'controller',
    account: { name: 's3-csi-driver-sa', isAlwaysBound: true, isOfDaemonSet: true },
    runsOn: 'ec2 auto',
    isOnePerCluster: true,
  },
  [FSX_DRIVER]: {
    pod: systemPod({ app: 'fsx-csi-controller' }, STORAGE_TOLERATIONS),
    podConfigurationKey: 'controller',
    account: { name: 'fsx-csi-controller-sa', purpose: 'create file systems', awsPolicies: ['AmazonFSxFullAccess'] },
    runsOn: 'ec2 auto hybrid',
    isOnePerCluster: true,
  },
  'aws-ec2-local-instance-store-csi-driver': { runsOn: 'ec2' },
  'snapshot-controller': { pod: systemPod({ app: 'snapshot-controller' }), isOnePerCluster: true },

  'amazon-cloudwatch-observability': {
    ...deployedIn('amazon-cloudwatch', []),
    podConfigurationKey: 'manager',
    account: {
      name: 'cloudwatch-agent',
      isAlwaysBound: true,
      isOfDaemonSet: true,
      awsPolicies: ['CloudWatchAgentServerPolicy', 'AWSXrayWriteOnlyAccess'],
    },
    runsOn: 'ec2 auto hybrid',
    isOnePerCluster: true,
  },
  adot: {
    ...deployedIn('opentelemetry-operator-system'),
    otherAccounts: [
      collector('prometheusMetrics', 'adot-col-prom-metrics', 'send metrics', [
        'AmazonPrometheusRemoteWriteAccess',
        'CloudWatchAgentServerPolicy',
      ]),
      collector('otlpIngest', 'adot-col-otlp-ingest', 'send traces', ['AWSXrayWriteOnlyAccess']),
      collector('containerLogs', 'adot-col-container-logs', 'send logs', ['CloudWatchAgentServerPolicy']),
    ],
    needs: [CERT_MANAGER],
  },
  'aws-network-flow-monitoring-agent': {
    namespace: 'amazon-network-flow-monitor',
    account: {
      name: 'aws-network-flow-monitor-agent-service-account',
      purpose: 'publish its reports',
      awsPolicies: ['CloudWatchNetworkFlowMonitorAgentPublishPolicy'],
      isOfDaemonSet: true,
    },
    runsOn: 'ec2 auto',
  },
  'fluent-bit': {
    namespace: 'fluent-bit',
    account: {
      name: 'fluent-bit',
      purpose: 'send logs to its outputs',
      neededIf: (configuration) => AWS_OUTPUT.test(String(valueAt(configuration, 'config.outputs'))),
      isOfDaemonSet: true,
    },
    runsOn: 'ec2 auto',
  },
  [METRICS_SERVER]: { pod: systemPod({ 'app.kubernetes.io/name': 'metrics-server' }), isOnePerCluster: true },
  'kube-state-metrics': deployedIn('kube-state-metrics', [CRITICAL_ADDONS]),
  'prometheus-node-exporter': { namespace: 'prometheus-node-exporter', runsOn: 'ec2 auto hybrid' },
  'sriov-network-metrics-exporter': { namespace: 'monitoring', runsOn: 'ec2' },
  'eks-node-monitoring-agent': { runsOn: 'ec2 hybrid' },

  'aws-guardduty-agent': { namespace: 'amazon-guardduty', runsOn: 'ec2 auto' },
  // It reads secrets with the role of the pod that mounts them.
  'aws-secrets-store-csi-driver-provider': { namespace: 'aws-secrets-manager', runsOn: 'ec2 auto hybrid' },
  [CERT_MANAGER]: { ...deployedIn(CERT_MANAGER), isOnePerCluster: true },
  'aws-privateca-connector-for-kubernetes': {
    ...deployedIn('aws-privateca-issuer', [CRITICAL_ADDONS]),
    account: {
      name: 'aws-privateca-issuer',
      purpose: 'issue certificates',
      awsPolicies: ['AWSPrivateCAConnectorForKubernetesPolicy'],
    },
    needs: [CERT_MANAGER],
  },
  'external-dns': {
    ...deployedIn('external-dns', [CRITICAL_ADDONS]),
    // AWS suggests AmazonRoute53FullAccess, which could delete any zone of the account.
    account: { name: 'external-dns', purpose: 'list hosted zones and change their records' },
  },

  'amazon-sagemaker-hyperpod-taskgovernance': { namespace: 'kueue-system', runsOn: 'hyperpod' },
  'amazon-sagemaker-hyperpod-observability': {
    namespace: 'hyperpod-observability',
    account: {
      name: 'hyperpod-observability-operator-otel-collector',
      purpose: 'send metrics and logs',
      awsPolicies: ['AmazonPrometheusRemoteWriteAccess', 'CloudWatchAgentServerPolicy'],
    },
    runsOn: 'hyperpod',
    requiredKeys: ['ampWorkspace'],
  },
  'amazon-sagemaker-hyperpod-training-operator': {
    namespace: 'aws-hyperpod',
    account: {
      name: 'hp-training-operator-controller-manager',
      purpose: "read the state of HyperPod's nodes",
      awsPolicies: ['AmazonSageMakerHyperPodTrainingOperatorAccess'],
    },
    runsOn: 'hyperpod',
    needs: [CERT_MANAGER],
  },
  // It takes its roles in its configuration.
  'amazon-sagemaker-hyperpod-inference': {
    namespace: 'hyperpod-inference-system',
    runsOn: 'hyperpod',
    needs: [CERT_MANAGER, METRICS_SERVER, S3_DRIVER, FSX_DRIVER],
    requiredKeys: ['executionRoleArn', 'tlsCertificateS3Bucket'],
  },
  'amazon-sagemaker-spaces': { namespace: 'jupyter-k8s-system', runsOn: 'ec2 hyperpod' },
};

export function knownAddon(name: string): KnownAddon | undefined {
  return Object.hasOwn(KNOWN_ADDONS, name) ? KNOWN_ADDONS[name] : undefined;
}

/** What a role needs to create and attach EBS volumes under a customer's key. */
export function volumeKeyStatements(keyArn?: string): PolicyStatement[] {
  if (!keyArn) {
    return [];
  }
  return [
    {
      actions: ['kms:CreateGrant', 'kms:ListGrants', 'kms:RevokeGrant'],
      resources: [keyArn],
      conditions: { Bool: { 'kms:GrantIsForAWSResource': 'true' } },
    },
    {
      actions: ['kms:Encrypt', 'kms:Decrypt', 'kms:ReEncrypt*', 'kms:GenerateDataKey*', 'kms:DescribeKey'],
      resources: [keyArn],
    },
  ];
}

/** What the CNI needs on an IPv6 cluster, which AWS's managed policy does not cover. */
export function ipv6CniStatements(aws: Aws): PolicyStatement[] {
  const reads = ['Instances', 'Tags', 'NetworkInterfaces', 'InstanceTypes', 'Subnets', 'SecurityGroups'].map(
    (noun) => `ec2:Describe${noun}`,
  );
  return [
    { actions: ['ec2:AssignIpv6Addresses', ...reads], resources: ['*'] },
    { actions: ['ec2:CreateTags'], resources: [aws.arn('ec2', 'network-interface/*', { account: '*' })] },
  ];
}
