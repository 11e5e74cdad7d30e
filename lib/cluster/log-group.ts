import type { CloudwatchLogGroup } from '@cdktf/provider-aws/lib/cloudwatch-log-group';
import type { DataAwsCloudwatchLogGroups } from '@cdktf/provider-aws/lib/data-aws-cloudwatch-log-groups';
import type { LiveCluster } from '../context/live-cluster';
import { Blocks } from '../core/blocks';
import { asKeys, hcl, source } from '../core/expression';
import { isImportedBy } from '../core/imports';
import type { Resource } from '../core/resource';
import type { ClusterProps } from './cluster-props';

/** Left to EKS, the group would have no retention and would outlive the cluster. */
export function createLogGroup(live: LiveCluster, props: ClusterProps): Resource {
  const { aws, cluster } = live;
  const name = `/aws/eks/${live.name}/cluster`;
  const group = aws.resource<typeof CloudwatchLogGroup>(
    cluster,
    'Logs',
    'aws_cloudwatch_log_group',
    {
      name,
      retentionInDays: props.logRetentionDays ?? 90,
      kmsKeyId: props.logKmsKeyArn,
    },
    { exists: () => props.createLogGroup ?? true },
  );
  if (props.createLogGroup === false) {
    new Blocks(live, 'ForgottenLogs', 'removed', () => [{ from: group.address, lifecycle: { destroy: false } }]);
    return group;
  }
  // With a last line after a destroy, EKS makes the group again. That of a running cluster is not ours to take.
  if (live.isNameKnown) {
    const config = { logGroupNamePrefix: name };
    const names = aws
      .resource<typeof DataAwsCloudwatchLogGroups>(live, 'LogGroups', 'data.aws_cloudwatch_log_groups', config)
      .attribute('log_group_names');
    const leftOver = hcl`toset([for each in ${names} : each if each == ${name} && length(${live.candidates}) == 0])`;
    new Blocks(live, 'LeftOverLogs', 'import', () =>
      // Terraform takes one import for a resource, so ours gives way to the user's.
      group.element.toMetadata().imports || isImportedBy(cluster, group)
        ? []
        : [{ for_each: asKeys(leftOver), to: group.address, id: source('each.key') }],
    );
  }
  return group;
}
