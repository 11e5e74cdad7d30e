# Creates the role AWSServiceRoleForAutoScaling. Most accounts have it, and then IAM refuses, which does no harm.
connect
aws iam create-service-linked-role --aws-service-name autoscaling.amazonaws.com >/dev/null 2>&1 || true
