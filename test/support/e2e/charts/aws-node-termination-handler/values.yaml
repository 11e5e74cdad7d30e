serviceAccount: {}
managedTag: aws-node-termination-handler/managed
image: { repository: public.ecr.aws/aws-ec2/aws-node-termination-handler, tag: v1.25.6 }
replicas: 1
priorityClassName: system-cluster-critical
