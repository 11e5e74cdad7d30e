replicas: 2
dnsPolicy: ClusterFirst
serviceAccount: {}
settings: { clusterName: '' }
controller:
  env: []
  image:
    repository: public.ecr.aws/karpenter/controller
    # Trap: the digest stays when the tag or the repository changes.
    digest: sha256:0000000000000000000000000000000000000000000000000000000000000000
priorityClassName: system-cluster-critical
# Trap: Helm's wait ends with a replica missing.
strategy: { rollingUpdate: { maxUnavailable: 1 } }
nodeSelector: { kubernetes.io/os: linux }
tolerations: [{ key: CriticalAddonsOnly, operator: Exists }]
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms: [{ matchExpressions: [{ key: karpenter.sh/nodepool, operator: DoesNotExist }] }]
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: kubernetes.io/hostname }]
# Trap: a zone counts even if all its nodes are tainted.
topologySpreadConstraints: [{ topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule }]
