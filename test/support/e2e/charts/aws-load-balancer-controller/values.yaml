replicaCount: 2
serviceAccount: {}
image: { repository: public.ecr.aws/eks/aws-load-balancer-controller }
priorityClassName: system-cluster-critical
