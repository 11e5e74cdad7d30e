// Facts about cluster-autoscaler and its chart. Source: kubernetes/autoscaler, its tags, FAQ.md and charts/.
import { words } from '../../core/data';
import type { HelmChart } from '../../helm/chart';
import type { ValuesSchema } from '../../helm/values';

/** The chart's RBAC only grows, so the newest chart serves every image. */
export const CHART: HelmChart = {
  name: 'cluster-autoscaler',
  repository: 'https://kubernetes.github.io/autoscaler',
  version: '9.59.0',
};

/** A published image for each Kubernetes version. */
export const IMAGE_TAGS: Record<string, string> = {
  '1.30': 'v1.30.7',
  '1.31': 'v1.31.5',
  '1.32': 'v1.32.7',
  '1.33': 'v1.33.6',
  '1.34': 'v1.34.5',
  '1.35': 'v1.35.2',
  '1.36': 'v1.36.1',
  '1.37': 'v1.37.0',
};

/** From each Kubernetes minor, the oldest chart whose RBAC serves its image. */
export const OLDEST_CHARTS = [
  { minor: 32, chart: '9.46.3' },
  { minor: 35, chart: '9.54.0' },
];

const FROM_CLUSTER = 'It comes from the cluster.';
const FROM_IDENTITY = 'The autoscaler gets its credentials from its role.';

export const VALUES: ValuesSchema = {
  keys: {
    '': words(`global
  additionalLabels affinity autoDiscovery autoscalingGroups autoscalingGroupsnamePrefix awsAccessKeyID awsRegion
  awsSecretAccessKey azureClientID azureClientSecret azureEnableForceDelete azureEnableVMSSEtag
  azureResourceGroup azureSubscriptionID azureTenantID azureUseManagedIdentityExtension
  azureUseWorkloadIdentityExtension azureUserAssignedIdentityID azureVMType civoApiKey civoApiUrl civoClusterID
  civoRegion cloudConfigPath cloudProvider clusterAPICloudConfigPath clusterAPIConfigMapsNamespace
  clusterAPIKubeconfigSecret clusterAPIMode clusterAPIWorkloadKubeconfigPath containerSecurityContext customArgs
  deployment dnsConfig dnsPolicy envFromConfigMap envFromSecret expanderPriorities extraArgs extraEnv
  extraEnvConfigMaps extraEnvSecrets extraObjects extraVolumeMounts extraVolumeSecrets extraVolumes
  fullnameOverride hostNetwork image initContainers kubeTargetVersionOverride kwokConfigMapName
  magnumCABundlePath magnumClusterName nameOverride nodeSelector podAnnotations podDisruptionBudget podLabels
  priorityClassName priorityConfigMapAnnotations prometheusRule rbac replicaCount resources revisionHistoryLimit
  secretKeyRefNameOverride securityContext service serviceMonitor tolerations topologySpreadConstraints
  updateStrategy vpa`),
    autoDiscovery: words('clusterName namespace tags roles labels'),
    deployment: words('annotations selector'),
    image: words('repository tag pullPolicy pullSecrets'),
    podDisruptionBudget: words('annotations selector maxUnavailable minAvailable'),
    rbac: words('create pspEnabled clusterScoped annotations serviceAccount additionalRules'),
    'rbac.serviceAccount': words('annotations create name automountServiceAccountToken'),
  },
  owned: {
    'autoDiscovery.clusterName': FROM_CLUSTER,
    awsRegion: FROM_CLUSTER,
    cloudProvider: FROM_CLUSTER,
    'extraEnv.AWS_REGION': FROM_CLUSTER,
    awsAccessKeyID: FROM_IDENTITY,
    awsSecretAccessKey: FROM_IDENTITY,
    'image.tag': 'Use the prop imageTag.',
  },
  labelMaps: ['deployment.selector', 'service.selector', 'podDisruptionBudget.selector', 'serviceMonitor.selector'],
};

/** Flags that the chart writes from values of ours, each with the remedy. */
export const OWNED_FLAGS: Record<string, string> = {
  'cloud-provider': FROM_CLUSTER,
  namespace: 'Use the prop namespace.',
};

/** The flags of the images above that apply on AWS. */
export const FLAGS = words(`
  address allowed-scheduler-names alsologtostderr async-node-groups aws-use-static-instance-list
  balance-similar-node-groups balancing-ignore-label balancing-label blocking-system-pod-distruption-timeout
  bypassed-scheduler-names capacity-buffer-controller-enabled capacity-buffer-pod-dry-run-enabled
  capacity-buffer-pod-injection-enabled capacity-quotas-enabled check-capacity-batch-processing
  check-capacity-processor-instance check-capacity-provisioning-request-batch-timebox
  check-capacity-provisioning-request-max-batch-size cloud-config cloud-provider cluster-name
  cluster-snapshot-parallelism cordon-node-before-terminating cores-total daemonset-eviction-for-empty-nodes
  daemonset-eviction-for-occupied-nodes debugging-snapshot-enabled drain-priority-config
  dynamic-node-delete-delay-after-taint-enabled emit-per-nodegroup-metrics enable-csi-node-aware-scheduling
  enable-dynamic-resource-allocation enable-proactive-scaleup enable-provisioning-requests
  enforce-node-group-min-size estimator expander expendable-pods-priority-cutoff fastpath-binpacking-enabled
  feature-gates force-delete-failed-nodes force-delete-unregistered-nodes force-ds frequent-loops-enabled gpu-total
  grpc-expander-cert grpc-expander-url ignore-daemonsets-utilization ignore-mirror-pods-utilization ignore-taint
  initial-node-group-backoff-duration kube-api-content-type kube-client-burst kube-client-qps kubeconfig leader-elect
  leader-elect-lease-duration leader-elect-renew-deadline leader-elect-resource-lock leader-elect-resource-name
  leader-elect-resource-namespace leader-elect-retry-period logging-format logtostderr
  max-allocatable-difference-ratio max-autoprovisioned-node-group-count max-binpacking-time max-bulk-soft-taint-count
  max-bulk-soft-taint-time max-drain-parallelism max-empty-bulk-delete max-failing-time max-free-difference-ratio
  max-graceful-termination-sec max-inactivity max-node-group-backoff-duration max-node-provision-time
  max-node-skip-eval-time-tracker-enabled max-node-startup-time max-nodegroup-binpacking-duration
  max-nodes-per-scaleup max-nodes-total max-pod-eviction-time max-scale-down-parallelism max-total-unready-percentage
  memory-difference-ratio memory-total min-replica-count namespace new-pod-scale-up-delay
  node-autoprovisioning-enabled node-delete-delay-after-taint node-deletion-batcher-interval
  node-deletion-candidate-ttl node-deletion-delay-timeout node-group-auto-discovery node-group-backoff-reset-timeout
  node-info-cache-expire-time node-removal-latency-tracking-enabled nodes ok-total-unready-count parallel-scale-up
  pod-injection-limit predicate-parallelism profiling provisioning-request-initial-backoff-time
  provisioning-request-max-backoff-cache-size provisioning-request-max-backoff-time record-duplicated-events
  scale-down-candidates-pool-min-count scale-down-candidates-pool-ratio scale-down-delay-after-add
  scale-down-delay-after-delete scale-down-delay-after-failure scale-down-delay-type-local scale-down-enabled
  scale-down-gpu-utilization-threshold scale-down-non-empty-candidates-count scale-down-simulation-timeout
  scale-down-unneeded-time scale-down-unready-enabled scale-down-unready-time scale-down-utilization-threshold
  scale-from-unschedulable scale-up-from-zero scan-interval scheduler-config-file
  skip-nodes-with-custom-controller-pods skip-nodes-with-local-storage skip-nodes-with-system-pods startup-taint
  startup-taint-prefix status-config-map-name status-taint stderrthreshold unremovable-node-recheck-timeout
  user-agent v vmodule write-status-configmap`);
