autoDiscovery:
  tags: ['k8s.io/cluster-autoscaler/enabled', 'k8s.io/cluster-autoscaler/{{ .Values.autoDiscovery.clusterName }}']
awsRegion: ''
cloudProvider: aws
image: { repository: registry.k8s.io/autoscaling/cluster-autoscaler, tag: v1.35.0 }
extraArgs: { logtostderr: true, stderrthreshold: info, v: 4 }
replicaCount: 1
deployment: {}
service: {}
rbac: { serviceAccount: {} }
priorityClassName: system-cluster-critical
