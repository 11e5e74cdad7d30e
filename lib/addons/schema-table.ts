// Written by scripts/addon-schemas.mjs from EKS's DescribeAddonConfiguration. schema.ts reads it.

/**
 * For each add-on its newest version, and then all that any version takes. Each map is `/path: key key=types=words;`,
 * and `*` among its keys lets in any other. The types are string, number, boolean, list and map, by their initials.
 */
export const SCHEMA_TABLE: Record<string, string> = {
  adot: `v0.156.0-eksbuild.1;
    /: admissionWebhooks=m affinity=m collector=m extraObjects=l kubeRBACProxy=m manager=m minReadySeconds=n
      nodeSelector=m replicaCount=n tolerations=l;
    /admissionWebhooks: namespaceSelector=m objectSelector=m;
    /collector: amp=m cloudwatch=m containerLogs=m mode=s=deployment|daemonset|statefulset|sidecar otlpIngest=m
      prometheusMetrics=m replicas=n resources=m serviceAccount=m xray=m;
    /collector/amp: enabled=b *;
    /collector/cloudwatch: enabled=b;
    /collector/containerLogs: exporters=m pipelines=m resources=m serviceAccount=m;
    /collector/containerLogs/exporters: awscloudwatchlogs=m;
    /collector/containerLogs/exporters/awscloudwatchlogs: log_group_name=s log_stream_name=s;
    /collector/containerLogs/pipelines: logs=m;
    /collector/containerLogs/pipelines/logs: cloudwatchLogs=m;
    /collector/containerLogs/pipelines/logs/cloudwatchLogs: enabled=b;
    /collector/containerLogs/resources: limits=m requests=m;
    /collector/containerLogs/resources/limits: cpu=s memory=s;
    /collector/containerLogs/resources/requests: cpu=s memory=s;
    /collector/containerLogs/serviceAccount: annotations=m;
    /collector/otlpIngest: pipelines=m resources=m serviceAccount=m;
    /collector/otlpIngest/pipelines: traces=m;
    /collector/otlpIngest/pipelines/traces: xray=m;
    /collector/otlpIngest/pipelines/traces/xray: enabled=b;
    /collector/otlpIngest/resources: limits=m requests=m;
    /collector/otlpIngest/resources/limits: cpu=s memory=s;
    /collector/otlpIngest/resources/requests: cpu=s memory=s;
    /collector/otlpIngest/serviceAccount: annotations=m;
    /collector/prometheusMetrics: exporters=m pipelines=m resources=m serviceAccount=m;
    /collector/prometheusMetrics/exporters: prometheusremotewrite=m;
    /collector/prometheusMetrics/exporters/prometheusremotewrite: endpoint=s;
    /collector/prometheusMetrics/pipelines: metrics=m;
    /collector/prometheusMetrics/pipelines/metrics: amp=m emf=m;
    /collector/prometheusMetrics/pipelines/metrics/amp: enabled=b;
    /collector/prometheusMetrics/pipelines/metrics/emf: enabled=b;
    /collector/prometheusMetrics/resources: limits=m requests=m;
    /collector/prometheusMetrics/resources/limits: cpu=s memory=s;
    /collector/prometheusMetrics/resources/requests: cpu=s memory=s;
    /collector/prometheusMetrics/serviceAccount: annotations=m;
    /collector/resources: limits=m requests=m;
    /collector/resources/limits: cpu=s memory=s;
    /collector/resources/requests: cpu=s memory=s;
    /collector/serviceAccount: annotations=m create=b name=s *;
    /collector/xray: enabled=b;
    /kubeRBACProxy: resources=m *;
    /kubeRBACProxy/resources: limits=m requests=m;
    /kubeRBACProxy/resources/limits: cpu=s memory=s;
    /kubeRBACProxy/resources/requests: cpu=s memory=s;
    /manager: env=m resources=m;
    /manager/resources: limits=m requests=m;
    /manager/resources/limits: cpu=s memory=s;
    /manager/resources/requests: cpu=s memory=s;`,
  'amazon-cloudwatch-observability': `v6.5.0-eksbuild.1;
    /: admissionWebhooks=m agent=m agents=l applicationSignals=m containerInsights=m containerLogs=m
      dcgmExporter=m kubeStateMetrics=m manager=m neuronMonitor=m nodeExporter=m otelContainerInsights=m
      tolerations=l;
    /admissionWebhooks: agents=m autoGenerateCert=m certManager=m create=b failurePolicy=s=Ignore|Fail
      instrumentations=m namespaceSelector=m namespaces=m pods=m workloads=m;
    /admissionWebhooks/agents: create=b failurePolicy=s=Ignore|Fail namespaceSelector=m;
    /admissionWebhooks/autoGenerateCert: enabled=b expiryDays=n;
    /admissionWebhooks/certManager: enabled=b;
    /admissionWebhooks/instrumentations: create=b failurePolicy=s=Ignore|Fail namespaceSelector=m;
    /admissionWebhooks/namespaces: create=b failurePolicy=s=Ignore|Fail namespaceSelector=m;
    /admissionWebhooks/pods: create=b failurePolicy=s=Ignore|Fail namespaceSelector=m;
    /admissionWebhooks/workloads: create=b failurePolicy=s=Ignore|Fail namespaceSelector=m;
    /agent: affinity=m autoGenerateCert=m certManager=m config=ms env=l mode=s=daemonset|deployment|statefulset
      name=s nodeSelector=m otelConfig=ms priorityClassName=s prometheus=m replicas=n resources=m tolerations=l
      updateStrategy=m;
    /agent/autoGenerateCert: enabled=b expiryDays=n;
    /agent/certManager: enabled=b;
    /agent/prometheus: config=ms targetAllocator=m;
    /agent/prometheus/targetAllocator: enabled=b prometheusCR=m;
    /agent/prometheus/targetAllocator/prometheusCR: enabled=b;
    /agents: affinity=m autoGenerateCert=m certManager=m config=ms env=l mode=s=daemonset|deployment|statefulset
      name=s nodeSelector=m otelConfig=ms priorityClassName=s prometheus=m replicas=n resources=m tolerations=l
      updateStrategy=m;
    /agents/autoGenerateCert: enabled=b expiryDays=n;
    /agents/certManager: enabled=b;
    /agents/prometheus: config=ms targetAllocator=m;
    /agents/prometheus/targetAllocator: enabled=b prometheusCR=m;
    /agents/prometheus/targetAllocator/prometheusCR: enabled=b;
    /applicationSignals: enabled=b;
    /containerInsights: enabled=b;
    /containerLogs: enabled=b fluentBit=m;
    /containerLogs/fluentBit: affinity=m config=m nodeSelector=m priorityClassName=s resources=m tolerations=l
      updateStrategy=m;
    /containerLogs/fluentBit/config: customParsers=s extraFiles=m service=s;
    /containerLogs/fluentBit/config/extraFiles: application-log.conf=s dataplane-log.conf=s host-log.conf=s *;
    /dcgmExporter: affinity=m enabled=b nodeSelector=m resources=m tolerations=l;
    /kubeStateMetrics: enabled=b nodeSelector=m resources=m tolerations=l;
    /manager: affinity=m applicationSignals=m autoAnnotateAutoInstrumentation=m autoInstrumentationConfiguration=m
      nodeSelector=m resources=m tolerations=l;
    /manager/applicationSignals: autoMonitor=m;
    /manager/applicationSignals/autoMonitor: customSelector=m exclude=m languages=l monitorAllServices=b
      restartPods=b;
    /manager/applicationSignals/autoMonitor/customSelector: dotnet=m java=m nodejs=m python=m;
    /manager/applicationSignals/autoMonitor/customSelector/dotnet: daemonsets=l deployments=l namespaces=l
      statefulsets=l;
    /manager/applicationSignals/autoMonitor/customSelector/java: daemonsets=l deployments=l namespaces=l
      statefulsets=l;
    /manager/applicationSignals/autoMonitor/customSelector/nodejs: daemonsets=l deployments=l namespaces=l
      statefulsets=l;
    /manager/applicationSignals/autoMonitor/customSelector/python: daemonsets=l deployments=l namespaces=l
      statefulsets=l;
    /manager/applicationSignals/autoMonitor/exclude: dotnet=m java=m nodejs=m python=m;
    /manager/applicationSignals/autoMonitor/exclude/dotnet: daemonsets=l deployments=l namespaces=l
      statefulsets=l;
    /manager/applicationSignals/autoMonitor/exclude/java: daemonsets=l deployments=l namespaces=l statefulsets=l;
    /manager/applicationSignals/autoMonitor/exclude/nodejs: daemonsets=l deployments=l namespaces=l
      statefulsets=l;
    /manager/applicationSignals/autoMonitor/exclude/python: daemonsets=l deployments=l namespaces=l
      statefulsets=l;
    /manager/autoAnnotateAutoInstrumentation: dotnet=m java=m nodejs=m python=m;
    /manager/autoAnnotateAutoInstrumentation/dotnet: daemonsets=l deployments=l namespaces=l statefulsets=l;
    /manager/autoAnnotateAutoInstrumentation/java: daemonsets=l deployments=l namespaces=l statefulsets=l;
    /manager/autoAnnotateAutoInstrumentation/nodejs: daemonsets=l deployments=l namespaces=l statefulsets=l;
    /manager/autoAnnotateAutoInstrumentation/python: daemonsets=l deployments=l namespaces=l statefulsets=l;
    /manager/autoInstrumentationConfiguration: dotnet=m java=m python=m;
    /manager/autoInstrumentationConfiguration/dotnet: runtime_metrics=m;
    /manager/autoInstrumentationConfiguration/dotnet/runtime_metrics: enabled=b;
    /manager/autoInstrumentationConfiguration/java: runtime_metrics=m;
    /manager/autoInstrumentationConfiguration/java/runtime_metrics: enabled=b;
    /manager/autoInstrumentationConfiguration/python: runtime_metrics=m;
    /manager/autoInstrumentationConfiguration/python/runtime_metrics: enabled=b;
    /neuronMonitor: affinity=m enabled=b nodeSelector=m resources=m tolerations=l;
    /nodeExporter: enabled=b nodeSelector=m resources=m tolerations=l;
    /otelContainerInsights: cloudwatchLogsEndpoint=s cloudwatchMetricsEndpoint=s clusterScraperAgent=s enabled=b
      logs=m metricResolution=s targetAgent=s;
    /otelContainerInsights/logs: enabled=b;`,
  'amazon-sagemaker-hyperpod-inference': `v1.5.0-eksbuild.1;
    /: alb=m enableCustomServiceAccounts=b executionRoleArn=s hyperpodClusterArn=s
      jumpstartGatedModelDownloadRoleArn=s keda=m tlsCertificateS3Bucket=s;
    /alb: affinity=m enabled=b nodeSelector=m podAnnotations=m podDisruptionBudget=m podLabels=m resources=m
      serviceAccount=m tolerations=l topologySpreadConstraints=l *;
    /alb/serviceAccount: create=b roleArn=s *;
    /keda: affinity=m auth=m enabled=b nodeSelector=m podAnnotations=m podDisruptionBudget=m podLabels=m
      resources=m tolerations=l topologySpreadConstraints=l *;
    /keda/auth: aws=m *;
    /keda/auth/aws: irsa=m *;
    /keda/auth/aws/irsa: enabled=b roleArn=s *;`,
  'amazon-sagemaker-hyperpod-observability': `v1.0.10-eksbuild.3;
    /: amgWorkspace=m ampWorkspace=m customServiceScrapeTargets=l metricsProvider=m *;
    /amgWorkspace: arn=s workspaceName=s *;
    /ampWorkspace: arn=s prometheusEndpoint=s *;
    /customServiceScrapeTargets: metricsPath=s scrapeInterval=n target=s *;
    /metricsProvider: acceleratedComputeMetrics=m clusterMetrics=m inferenceMetrics=m logging=m networkMetrics=m
      nodeMetrics=m rayMetrics=m scalingMetrics=m taskGovernanceMetrics=m trainingMetrics=m *;
    /metricsProvider/acceleratedComputeMetrics: level=s=BASIC|ADVANCED|DISABLED scrapeInterval=n *;
    /metricsProvider/clusterMetrics: level=s=BASIC|ADVANCED|DISABLED scrapeInterval=n *;
    /metricsProvider/inferenceMetrics: level=s=BASIC|ADVANCED|DISABLED scrapeInterval=n *;
    /metricsProvider/logging: enabled=b *;
    /metricsProvider/networkMetrics: level=s=BASIC|ADVANCED|DISABLED scrapeInterval=n *;
    /metricsProvider/nodeMetrics: level=s=BASIC|ADVANCED|DISABLED scrapeInterval=n *;
    /metricsProvider/rayMetrics: level=s=BASIC|ADVANCED|DISABLED scrapeInterval=n *;
    /metricsProvider/scalingMetrics: level=s=BASIC|ADVANCED|DISABLED scrapeInterval=n *;
    /metricsProvider/taskGovernanceMetrics: level=s=BASIC|ADVANCED|DISABLED scrapeInterval=n *;
    /metricsProvider/trainingMetrics: level=s=BASIC|ADVANCED|DISABLED scrapeInterval=n *;`,
  'amazon-sagemaker-hyperpod-taskgovernance': `v1.5.0-eksbuild.1;
    /: ;`,
  'amazon-sagemaker-hyperpod-training-operator': `v1.3.0-eksbuild.1;
    /: hpTrainingControllerManager=m podLabels=m *;
    /hpTrainingControllerManager: manager=m *;
    /hpTrainingControllerManager/manager: nodeSelector=m resources=m *;
    /hpTrainingControllerManager/manager/resources: limits=m requests=m *;
    /hpTrainingControllerManager/manager/resources/limits: cpu=s memory=s *;
    /hpTrainingControllerManager/manager/resources/requests: cpu=s memory=s *;`,
  'amazon-sagemaker-spaces': `v0.2.0-eksbuild.1;
    /: jupyter-k8s=m jupyter-k8s-aws-hyperpod=m;
    /jupyter-k8s: controllerManager=m workspacePodWatching=m;
    /jupyter-k8s/controllerManager: affinity=m container=m nodeSelector=m pod=m podDisruptionBudget=m
      tolerations=l topologySpreadConstraints=l;
    /jupyter-k8s/controllerManager/container: resources=m;
    /jupyter-k8s/controllerManager/container/resources: limits=m requests=m;
    /jupyter-k8s/controllerManager/pod: annotations=m labels=m;
    /jupyter-k8s/controllerManager/podDisruptionBudget: enabled=b maxUnavailable minAvailable;
    /jupyter-k8s/controllerManager/topologySpreadConstraints: labelSelector=m maxSkew=n topologyKey=s
      whenUnsatisfiable=s=DoNotSchedule|ScheduleAnyway;
    /jupyter-k8s/controllerManager/topologySpreadConstraints/labelSelector: matchExpressions=l matchLabels=m;
    /jupyter-k8s/controllerManager/topologySpreadConstraints/labelSelector/matchExpressions: key=s
      operator=s=In|NotIn|Exists|DoesNotExist values=l;
    /jupyter-k8s/workspacePodWatching: enable=b;
    /jupyter-k8s-aws-hyperpod: clusterWebUI=m directSSH=m rayIntegration=m remoteAccess=m;
    /jupyter-k8s-aws-hyperpod/clusterWebUI: alb=m auth=m awsCertificateArn=s domain=s enabled=b externalDns=m
      traefik=m *;
    /jupyter-k8s-aws-hyperpod/clusterWebUI/alb: annotations=m scheme=s=internet-facing|internal sslPolicy=s;
    /jupyter-k8s-aws-hyperpod/clusterWebUI/auth: kmsKeyId=s;
    /jupyter-k8s-aws-hyperpod/clusterWebUI/externalDns: enabled=b;
    /jupyter-k8s-aws-hyperpod/clusterWebUI/traefik: shouldInstall=b;
    /jupyter-k8s-aws-hyperpod/directSSH: domain=s enabled=b port=n;
    /jupyter-k8s-aws-hyperpod/rayIntegration: devShmSizeLimit=s enabled=b objectStoreMemory=s sidecar=m;
    /jupyter-k8s-aws-hyperpod/rayIntegration/sidecar: resources=m runAsGroup=n runAsUser=n;
    /jupyter-k8s-aws-hyperpod/remoteAccess: enabled=b ssmDocumentName=s ssmManagedNodeRole=s;`,
  'aws-ebs-csi-driver': `v1.64.0-eksbuild.1;
    /: a1CompatibilityDaemonSet=b additionalDaemonSets=m controller=m customLabels=m debugLogs=b
      defaultStorageClass=m fips=b node=m nodeAllocatableUpdatePeriodSeconds=n proxy=m sidecars=m;
    /controller: additionalArgs=l affinity=m batching=b defaultFsType=s deploymentAnnotations=m dnsConfig=m
      enableMetrics=b enableNodeLocalVolumes=b enablePrometheusAnnotations=b env=l envFrom=l extraVolumeTags=m
      logLevel=n loggingFormat=s=text|json nodeSelector=m otelTracing=m podAnnotations=m podDisruptionBudget=m
      podLabels=m priorityClassName=s replicaCount=n resources=m revisionHistoryLimit=n sdkDebugLog=b
      serviceAccount=m serviceMonitor=m tolerations=l topologySpreadConstraints=l volumeModificationFeature=m
      volumeMounts=l volumes=l;
    /controller/otelTracing: otelExporterEndpoint=s otelServiceName=s;
    /controller/podDisruptionBudget: enabled=b maxUnavailable=ns minAvailable=ns unhealthyPodEvictionPolicy=ms;
    /controller/serviceAccount: annotations=m automountServiceAccountToken=b;
    /controller/serviceMonitor: forceEnable=b;
    /controller/volumeModificationFeature: enabled=b;
    /defaultStorageClass: enabled=b;
    /node: additionalArgs=l affinity=m daemonSetAnnotations=m dnsConfig=m enableLinux=b enableMetrics=b
      enablePrometheusAnnotations=b enableWindows=b env=l envFrom=l hostNetwork=b kubeletPath=s legacyXFS=b
      logLevel=n loggingFormat=s=text|json metadataSources=s nodeSelector=m otelTracing=m podAnnotations=m
      podLabels=m priorityClassName=s reservedVolumeAttachments=n resources=m revisionHistoryLimit=n selinux=b
      serviceAccount=m serviceMonitor=m terminationGracePeriodSeconds=n tolerateAllTaints=b tolerations=l
      volumeAttachLimit=n;
    /node/otelTracing: otelExporterEndpoint=s otelServiceName=s;
    /node/serviceAccount: annotations=m automountServiceAccountToken=b disableMutation=b;
    /node/serviceMonitor: forceEnable=b labels=m;
    /proxy: http_proxy=s no_proxy=s;
    /sidecars: attacher=m livenessProbe=m nodeDriverRegistrar=m provisioner=m resizer=m snapshotter=m
      volumemodifier=m;
    /sidecars/attacher: additionalArgs=l env=l logLevel=n resources=m;
    /sidecars/livenessProbe: additionalArgs=l resources=m;
    /sidecars/nodeDriverRegistrar: additionalArgs=l env=l healthPort=n logLevel=n resources=m;
    /sidecars/provisioner: additionalArgs=l env=l logLevel=n resources=m;
    /sidecars/resizer: additionalArgs=l env=l logLevel=n resources=m;
    /sidecars/snapshotter: additionalArgs=l env=l forceEnable=b logLevel=n resources=m;
    /sidecars/volumemodifier: additionalArgs=l env=l logLevel=n resources=m volumeMounts=l;`,
  'aws-ec2-local-instance-store-csi-driver': `v1.0.5-eksbuild.1;
    /: affinity=m driver=m metrics=m nodeSelector=m podAnnotations=m podLabels=m priorityClassName=s resources=m
      storageClass=m tolerations=l;
    /driver: deviceModel=s devicePattern=s disableNodeLabeling=b;
    /metrics: enabled=b;
    /resources: limits=m requests=m;
    /resources/limits: memory=s *;
    /resources/requests: cpu=s memory=s *;
    /storageClass: create=b name=s reclaimPolicy=s=Delete|Retain;`,
  'aws-efs-csi-driver': `v3.4.1-eksbuild.1;
    /: controller=m debugLogs=b deleteAccessPointRootDir=b node=m replicaCount=n sidecars=m useFIPS=b;
    /controller: adaptiveRetryMode=b affinity=m containerSecurityContext=m deleteAccessPointRootDir=b
      enableMetrics=b enablePrometheusAnnotations=b env=l livenessProbe=m logLevel=n nodeSelector=m podAnnotations=m
      podDisruptionBudget=m podLabels=m priorityClassName=s readinessProbe=m replicaCount=n resources=m
      rollingUpdate=m serviceAccount=m serviceMonitor=m startupProbe=m timeout=ns tolerations=l
      topologySpreadConstraints=l updateStrategy=m volumeMounts=l volumes=l workerThreads=n;
    /controller/podDisruptionBudget: enabled=b maxUnavailable minAvailable
      unhealthyPodEvictionPolicy=s=IfHealthyBudget|AlwaysAllow;
    /controller/serviceAccount: annotations=m;
    /controller/serviceMonitor: enabled=b;
    /node: debugLogs=b efsCloudWatchLogEnabled=b efsUtilsConfOverrides=s env=l forceUnmountAfterTimeout=b
      kubeletPath=s livenessProbe=m logLevel=n maxInflightMountCalls=n maxInflightMountCallsOptIn=b nodeSelector=m
      podAnnotations=m podLabels=m priorityClassName=s readinessProbe=m resources=m rollingUpdate=m
      s3filesCloudWatchLogEnabled=b s3filesCloudWatchMetricsEnabled=b s3filesUtilsConfOverrides=s serviceAccount=m
      startupProbe=m tolerations=l unmountTimeout=s updateStrategy=m volMetricsOptIn=b volumeAttachLimit=n
      volumeAttachLimitOptIn=b volumeMounts=l volumes=l;
    /node/serviceAccount: annotations=m;
    /sidecars: csiProvisioner=m livenessProbe=m nodeDriverRegistrar=m;
    /sidecars/csiProvisioner: resources=m;
    /sidecars/livenessProbe: resources=m;
    /sidecars/nodeDriverRegistrar: resources=m;`,
  'aws-fsx-csi-driver': `v1.10.0-eksbuild.1;
    /: controller=m csidriver=m node=m;
    /controller: affinity=m logLevel=n loggingFormat=s=text|json mode=s nodeSelector=m podAnnotations=m
      podDisruptionBudget=m podLabels=m replicaCount=n resources=m tolerations=l topologySpreadConstraints=l;
    /controller/podDisruptionBudget: enabled=b unhealthyPodEvictionPolicy=s;
    /csidriver: fsGroupPolicy=s;
    /node: affinity=m logLevel=n loggingFormat=s=text|json mode=s nodeSelector=m podAnnotations=m podLabels=m
      resources=m tolerations=l;`,
  'aws-guardduty-agent': `v1.16.0-eksbuild.2;
    /: dnsPolicy=s=ClusterFirstWithHostNet|ClusterFirst|Default
      priorityClassName=s=aws-guardduty-agent.priorityclass|aws-guardduty-agent.priorityclass-high|system-cluster-critical|system-node-critical
      resources=m startupProbe=m;
    /resources: disableCpuLimits=b limits=m requests=m;
    /resources/limits: cpu=s memory=s;
    /resources/requests: cpu=s memory=s;
    /startupProbe: exec=m failureThreshold=n initialDelaySeconds=n periodSeconds=n successThreshold=n
      timeoutSeconds=n;
    /startupProbe/exec: command=l;`,
  'aws-mountpoint-s3-csi-driver': `v2.7.0-eksbuild.1;
    /: controller=m mountpointPod=m node=m;
    /controller: nodeSelector=m podLabels=m resources=m tolerations=l;
    /mountpointPod: podLabels=m;
    /node: defaultTolerations=b kubeletPath=s nodeSelector=m podInfoOnMountCompat=m podLabels=m
      tolerateAllTaints=b tolerations=l;
    /node/podInfoOnMountCompat: enable=b;`,
  'aws-network-flow-monitoring-agent': `v1.1.6-eksbuild.1;
    /: additionalLabels=m affinity=m caCerts=m env=m podAnnotations=m podLabels=m priorityClassName=s resources=m
      rmemMax=n tolerations=l;
    /caCerts: enabled=b fileName=s mountPath=s secretKey=s secretName=s;
    /env: CUSTOM_INGESTION_ENDPOINT=s OPEN_METRICS=s=on|off OPEN_METRICS_ADDRESS=s OPEN_METRICS_PORT=n
      RUST_LOG=s=off|trace|debug|info|warn|error;
    /resources: limits=m requests=m;
    /resources/limits: cpu=s memory=s;
    /resources/requests: cpu=s memory=s;`,
  'aws-privateca-connector-for-kubernetes': `v1.9.1-eksbuild.1;
    /: affinity=m approverRole=m extraContainers=l nodeSelector=m podAnnotations=m podDisruptionBudget=m
      podLabels=m priorityClassName=s replicaCount=n resources=m tolerations=l topologySpreadConstraints=l;
    /approverRole: enabled=b namespace=s serviceAccountName=s;
    /resources: limits=m requests=m;
    /resources/limits: cpu=s memory=s;
    /resources/requests: cpu=s memory=s;`,
  'aws-secrets-store-csi-driver-provider': `v3.1.2-eksbuild.1;
    /: affinity=m awsRegion=s dnsConfig=m driverWritesSecrets=b nodeSelector=m podAnnotations=m podLabels=m port=n
      priorityClassName=s resources=m secrets-store-csi-driver=m tolerations=l useFipsEndpoint=b;
    /resources: limits=m requests=m resources=m *;
    /resources/limits: cpu=s memory=s;
    /resources/requests: cpu=s memory=s;
    /resources/resources: limits=m requests=m;
    /resources/resources/limits: cpu=s memory=s;
    /resources/resources/requests: cpu=s memory=s;
    /secrets-store-csi-driver: enableSecretRotation=b priorityClassName=s rotationPollInterval=s syncSecret=m *;
    /secrets-store-csi-driver/syncSecret: enabled=b *;`,
  'cert-manager': `v1.21.1-eksbuild.1;
    /: affinity=m approveSignerNames=l cainjector=m config=m disableAutoApproval=b dns01RecursiveNameservers=s
      dns01RecursiveNameserversOnly=b enableCertificateOwnerRef=b extraArgs=l extraEnv=l global=m hostAliases=l
      maxConcurrentChallenges=n nodeSelector=m podAnnotations=m podDisruptionBudget=m podLabels=m prometheus=m
      replicaCount=n resources=m tolerations=l topologySpreadConstraints=l volumeMounts=l volumes=l webhook=m;
    /cainjector: affinity=m config=m enabled=b extraArgs=l extraEnv=l nodeSelector=m podAnnotations=m
      podDisruptionBudget=m podLabels=m replicaCount=n resources=m tolerations=l topologySpreadConstraints=l
      volumes=l;
    /cainjector/podDisruptionBudget: enabled=b maxUnavailable minAvailable;
    /global: priorityClassName=s *;
    /podDisruptionBudget: enabled=b maxUnavailable minAvailable;
    /prometheus: enabled=b podmonitor=m servicemonitor=m;
    /prometheus/podmonitor: enabled=b prometheusInstance=s;
    /prometheus/servicemonitor: enabled=b prometheusInstance=s;
    /webhook: affinity=m config=m extraArgs=l extraEnv=l hostNetwork=b networkPolicy=m nodeSelector=m
      podAnnotations=m podDisruptionBudget=m podLabels=m replicaCount=n resources=m securePort=n tolerations=l
      topologySpreadConstraints=l volumeMounts=l volumes=l;
    /webhook/networkPolicy: egress=l enabled=b ingress=l;
    /webhook/podDisruptionBudget: enabled=b maxUnavailable minAvailable;`,
  coredns: `v1.14.3-eksbuild.14;
    /: affinity=m annotationTopologyMode=s=Disabled|Auto autoScaling=m computeType=s corefile=s nodeSelector=m
      podAnnotations=m podDisruptionBudget=m podLabels=m replicaCount=n resources=m tolerations=l
      topologySpreadConstraints=l trafficDistribution=s=PreferSameNode|PreferSameZone|PreferClose;
    /autoScaling: enabled=b maxReplicas=n minReplicas=n;
    /podDisruptionBudget: enabled=b maxUnavailable minAvailable *;
    /resources: limits=m requests=m;
    /resources/limits: cpu=s memory=s;
    /resources/requests: cpu=s memory=s;`,
  'eks-node-monitoring-agent': `v1.7.0-eksbuild.1;
    /: dcgmAgent=m extraObjects=l global=m monitoringAgent=m nodeAgent=m;
    /dcgmAgent: affinity=m nodeSelector=m podAnnotations=m podLabels=m priorityClassName=s resizePolicy=l
      resources=m tolerations=l;
    /dcgmAgent/resizePolicy: resourceName=s=cpu|memory restartPolicy=s=NotRequired|RestartContainer;
    /dcgmAgent/resources: limits=m requests=m;
    /dcgmAgent/resources/limits: cpu=s memory=s;
    /dcgmAgent/resources/requests: cpu=s memory=s;
    /global: podAnnotations=m podLabels=m;
    /monitoringAgent: additionalArgs=l resources=m tolerations=l;
    /monitoringAgent/resources: limits=m requests=m;
    /monitoringAgent/resources/limits: cpu=s memory=s;
    /monitoringAgent/resources/requests: cpu=s memory=s;
    /nodeAgent: additionalArgs=l affinity=m monitors=m nodeSelector=m podAnnotations=m podLabels=m
      priorityClassName=s probePort=n resizePolicy=l resources=m tolerations=l;
    /nodeAgent/monitors: kernel-monitor=m networking=m neuron=m nvidia=m runtime=m storage-monitor=m;
    /nodeAgent/monitors/kernel-monitor: enabled=b;
    /nodeAgent/monitors/networking: allowedIPTablesChains=l enabled=b excludedInterfaceNameRegexps=l;
    /nodeAgent/monitors/neuron: enabled=b;
    /nodeAgent/monitors/nvidia: enabled=b;
    /nodeAgent/monitors/runtime: enabled=b;
    /nodeAgent/monitors/storage-monitor: enabled=b;
    /nodeAgent/resizePolicy: resourceName=s=cpu|memory restartPolicy=s=NotRequired|RestartContainer;
    /nodeAgent/resources: limits=m requests=m;
    /nodeAgent/resources/limits: cpu=s memory=s;
    /nodeAgent/resources/requests: cpu=s memory=s;`,
  'eks-pod-identity-agent': `v1.4.0-eksbuild.1;
    /: affinity=m agent=m daemonsets=m fullnameOverride=s image=m imagePullSecrets=l init=m nameOverride=s
      nodeSelector=m podAnnotations=m podLabels=m priorityClassName=s resources=m tolerations=l updateStrategy=m;
    /agent: additionalArgs=m;
    /daemonsets: hybrid=m hybrid-bottlerocket=m;
    /daemonsets/hybrid: create=b;
    /daemonsets/hybrid-bottlerocket: create=b;
    /image: pullPolicy=s;
    /init: additionalArgs=m create=b;
    /resources: limits=m requests=m;
    /resources/limits: cpu=s memory=s;
    /resources/requests: cpu=s memory=s;`,
  'external-dns': `v0.21.0-eksbuild.8;
    /: affinity=m domainFilters=l env=l excludeDomains=l extraArgs=l extraVolumeMounts=l extraVolumes=l interval=s
      labelFilter=s logFormat=s=text|json logLevel=s=panic|debug|info|warning|error|fatal managedRecordTypes=l
      namespaced=b nodeSelector=m podAnnotations=m podLabels=m policy=s=sync|upsert-only priorityClassName=s
      registry=s=txt|aws-sd|dynamodb|noop resources=m service=m serviceMonitor=m sources=l tolerations=l
      topologySpreadConstraints=l triggerLoopOnEvent=b txtOwnerId=s txtPrefix=s txtSuffix=s;
    /resources: limits=m requests=m *;
    /resources/limits: cpu=s memory=s *;
    /resources/requests: cpu=s memory=s *;
    /service: ipFamilies=l ipFamilyPolicy=s port=n *;
    /serviceMonitor: enabled=b *;`,
  'fluent-bit': `v5.1.0-eksbuild.1;
    /: affinity=m annotations=m autoscaling=m config=m dnsPolicy=s env=l extraPorts=l extraVolumeMounts=l
      extraVolumes=l hostNetwork=b ingress=m kind=s=Deployment|DaemonSet labels=m logLevel=s luaScripts=m
      metricsPort=n networkPolicy=m nodeSelector=m podAnnotations=m podDisruptionBudget=m podLabels=m
      priorityClassName=s prometheusRule=m rbac=m replicaCount=n resources=m service=m serviceMonitor=m
      tolerations=l topologySpreadConstraints=l;
    /autoscaling: behavior=m customRules=l enabled=b maxReplicas=n minReplicas=n targetCPUUtilizationPercentage=n
      vpa=m *;
    /autoscaling/vpa: annotations=m controlledResources=l controlledValues enabled=b maxAllowed=m minAllowed=m
      updatePolicy=m *;
    /autoscaling/vpa/updatePolicy: updateMode=s *;
    /config: customParsers=s extraFiles=m filters=s inputs=s outputs=s service=s upstream=m *;
    /ingress: annotations=m enabled=b extraHosts=l hosts=l ingressClassName=s tls=l *;
    /networkPolicy: enabled=b *;
    /podDisruptionBudget: annotations enabled=b maxUnavailable;
    /prometheusRule: enabled=b *;
    /rbac: eventsAccess=b nodeAccess=b *;
    /resources: limits=m requests=m;
    /resources/limits: memory=s;
    /resources/requests: cpu=s memory=s;
    /service: annotations=m externalIPs=l internalTrafficPolicy labels=m loadBalancerClass loadBalancerIP
      loadBalancerSourceRanges=l port=n type=s *;
    /serviceMonitor: additionalEndpoints=l enabled=b *;`,
  'kube-proxy': `v1.36.0-eksbuild.15;
    /: conntrack=m ipvs=m mode=s podAnnotations=m podLabels=m resources=m;
    /conntrack: tcpBeLiberal=b;
    /ipvs: scheduler=s;
    /resources: limits=m requests=m;
    /resources/limits: cpu=s memory=s;
    /resources/requests: cpu=s memory=s;`,
  'kube-state-metrics': `v2.19.1-eksbuild.5;
    /: affinity=m collectors=l extraArgs=l extraVolumeMounts=l extraVolumes=l kubeRBACProxy=m metricAllowlist=l
      metricAnnotationsAllowList=l metricDenylist=l metricLabelsAllowlist=l namespaces=l namespacesDenylist=l
      networkPolicy=m nodeSelector=m podAnnotations=m podDisruptionBudget=m podLabels=m priorityClassName=s
      prometheus=m replicas=n resources=m selectorOverride=m tolerations=l topologySpreadConstraints=l;
    /kubeRBACProxy: enabled=b extraArgs=l extraVolumeMounts=l resources=m;
    /kubeRBACProxy/resources: limits=m requests=m;
    /kubeRBACProxy/resources/limits: cpu=s memory=s;
    /kubeRBACProxy/resources/requests: cpu=s memory=s;
    /podDisruptionBudget: maxUnavailable minAvailable;
    /prometheus: monitor=m scrapeconfig=m;
    /prometheus/monitor: enabled=b *;
    /prometheus/scrapeconfig: enabled=b *;
    /resources: limits=m requests=m;
    /resources/limits: cpu=s memory=s;
    /resources/requests: cpu=s memory=s;`,
  'metrics-server': `v0.9.0-eksbuild.6;
    /: addonResizer=m affinity=m containerPort=n hostNetwork=m nodeSelector=m podAnnotations=m
      podDisruptionBudget=m podLabels=m priorityClassName=s replicas=n resources=m tolerations=l
      topologySpreadConstraints=l;
    /addonResizer: enabled=b resources=m;
    /addonResizer/resources: limits=m requests=m;
    /addonResizer/resources/limits: cpu=s memory=s;
    /addonResizer/resources/requests: cpu=s memory=s;
    /hostNetwork: enabled=b;
    /podDisruptionBudget: enabled=b maxUnavailable minAvailable;
    /resources: limits=m requests=m;
    /resources/limits: cpu=s memory=s;
    /resources/requests: cpu=s memory=s;`,
  'prometheus-node-exporter': `v1.12.1-eksbuild.3;
    /: affinity=m extraArgs=l extraVolumeMounts=l extraVolumes=l kubeRBACProxy=m networkPolicy=m nodeSelector=m
      podAnnotations=m podLabels=m priorityClassName=s prometheus=m resources=m tolerations=l;
    /kubeRBACProxy: enabled=b extraArgs=l extraVolumeMounts=l resources=m;
    /kubeRBACProxy/resources: limits=m requests=m;
    /kubeRBACProxy/resources/limits: cpu=s memory=s;
    /kubeRBACProxy/resources/requests: cpu=s memory=s;
    /prometheus: monitor=m podMonitor=m *;
    /prometheus/monitor: enabled=b *;
    /prometheus/podMonitor: enabled=b *;
    /resources: limits=m requests=m;
    /resources/limits: cpu=s memory=s;
    /resources/requests: cpu=s memory=s;`,
  'snapshot-controller': `v8.6.0-eksbuild.5;
    /: additionalArgs=l affinity=m logLevel=n nodeSelector=m podAnnotations=m podDisruptionBudget=m podLabels=m
      priorityClassName=s resources=m tolerations=l topologySpreadConstraints=l;
    /podDisruptionBudget: enabled=b maxUnavailable minAvailable;`,
  'sriov-network-metrics-exporter': `v1.2.0-eksbuild.9;
    /: affinity=m args=l hostPaths=m nodeSelector=m podAnnotations=m podLabels=m resources=m service=m
      tolerations=l;
    /hostPaths: cpucheckpoint=s kubecgroup=s kubeletsocket=s sysbuspcidevices=s sysclassnet=s sysdevices=s;
    /service: port=n targetPort=n;`,
  'vpc-cni': `v1.23.0-eksbuild.1;
    /: affinity=m branchENICooldown=n cri=m enableNetworkPolicy=s enableWindowsIpam=s
      enableWindowsPrefixDelegation=s eniConfig=m env=m extraEnv=l extraVolumeMounts=l extraVolumes=l init=m
      livenessProbeTimeoutSeconds=n minimumWindowsIPTarget=n nodeAgent=m podAnnotations=m podLabels=m
      readinessProbeTimeoutSeconds=n resources=m tolerations=l warmWindowsIPTarget=n warmWindowsPrefixTarget=n;
    /cri: hostPath=m;
    /cri/hostPath: path=s;
    /eniConfig: create=b region=s subnets=m;
    /env: ADDITIONAL_ENI_TAGS=s ANNOTATE_POD_IP=s AWS_EC2_ENDPOINT=s AWS_EXTERNAL_SERVICE_CIDRS=s
      AWS_MANAGE_ENIS_NON_SCHEDULABLE=s AWS_VPC_CNI_NODE_PORT_SUPPORT=s AWS_VPC_ENI_MTU=s
      AWS_VPC_K8S_CNI_CONFIGURE_RPFILTER=s AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG=s AWS_VPC_K8S_CNI_EXCLUDE_SNAT_CIDRS=s
      AWS_VPC_K8S_CNI_EXTERNALSNAT=s AWS_VPC_K8S_CNI_LOGLEVEL=s AWS_VPC_K8S_CNI_LOG_FILE=s
      AWS_VPC_K8S_CNI_RANDOMIZESNAT=s AWS_VPC_K8S_CNI_VETHPREFIX=s AWS_VPC_K8S_PLUGIN_LOG_FILE=s
      AWS_VPC_K8S_PLUGIN_LOG_LEVEL=s CLUSTER_ENDPOINT=s DISABLE_INTROSPECTION=s DISABLE_LEAKED_ENI_CLEANUP=s
      DISABLE_METRICS=s DISABLE_NETWORK_RESOURCE_PROVISIONING=s DISABLE_POD_V6=s ENABLE_BANDWIDTH_PLUGIN=s
      ENABLE_IMDS_ONLY_MODE=s ENABLE_MULTI_NIC=s=true|false ENABLE_NFTABLES=s ENABLE_POD_ENI=s
      ENABLE_PREFIX_DELEGATION=s ENABLE_SUBNET_DISCOVERY=s ENABLE_V4_EGRESS=s ENABLE_V6_EGRESS=s
      ENI_CONFIG_ANNOTATION_DEF=s ENI_CONFIG_LABEL_DEF=s INTROSPECTION_BIND_ADDRESS=s IP_COOLDOWN_PERIOD=s MAX_ENI=s
      MINIMUM_IP_TARGET=s NETWORK_POLICY_ENFORCING_MODE=s=standard|strict POD_MTU=s
      POD_SECURITY_GROUP_ENFORCING_MODE=s WARM_ENI_TARGET=s WARM_IP_TARGET=s WARM_PREFIX_TARGET=s;
    /init: env=m image=m resources=m;
    /init/env: DISABLE_TCP_EARLY_DEMUX=s ENABLE_V6_EGRESS=s;
    /init/image: pullPolicy=s;
    /init/resources: limits=m requests=m;
    /init/resources/limits: cpu=s memory=s;
    /init/resources/requests: cpu=s memory=s;
    /nodeAgent: conntrackCacheCleanupPeriod=n conntrackCacheTableSize=n enableCloudWatchLogs=s
      enablePolicyEventLogs=s enabled=b healthProbeBindAddr=s image=m logLevel=s=info|debug|warn|error
      metricsBindAddr=s networkPolicyAgentLogFileLocation=s resources=m;
    /nodeAgent/image: pullPolicy=s;
    /nodeAgent/resources: limits=m requests=m;
    /nodeAgent/resources/limits: cpu=s memory=s;
    /nodeAgent/resources/requests: cpu=s memory=s;
    /resources: limits=m requests=m;
    /resources/limits: cpu=s memory=s;
    /resources/requests: cpu=s memory=s;`,
};
