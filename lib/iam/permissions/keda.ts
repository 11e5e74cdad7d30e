// Source: pkg/scalers/aws_*.go of kedacore/keda.
import { flag } from '../../core/readers';
import { allow, grantReader } from './grant';
import { QUEUES, STREAMS, TABLES, WORKSPACES } from './targets';

/** What KEDA may measure. State at least one. */
export interface KedaAccess {
  /**
   * SQS queues, by name or ARN.
   * @default - none
   */
  readonly queues?: string[];

  /**
   * Kinesis data streams, by name or ARN.
   * @default - none
   */
  readonly streams?: string[];

  /**
   * DynamoDB tables, by name or ARN, with their indexes and streams. KEDA may query their items.
   * @default - none
   */
  readonly tables?: string[];

  /**
   * Workspaces of Managed Service for Prometheus, by id or ARN.
   * @default - none
   */
  readonly prometheusWorkspaces?: string[];

  /**
   * Whether it may read CloudWatch metrics, all of the account's.
   * @default false
   */
  readonly cloudWatchMetrics?: boolean;
}

export const keda = grantReader<KedaAccess>(
  {
    queues: QUEUES.read,
    streams: STREAMS.read,
    tables: TABLES.read,
    prometheusWorkspaces: WORKSPACES.read,
    cloudWatchMetrics: flag,
  },
  (access, { aws }) => [
    allow('sqs', 'GetQueueAttributes', QUEUES.arns(aws, access.queues)),
    allow('kinesis', 'DescribeStreamSummary', STREAMS.arns(aws, access.streams)),
    allow('dynamodb', 'DescribeTable Query', TABLES.arns(aws, access.tables)),
    allow('dynamodb', 'DescribeStream Query', TABLES.arns(aws, access.tables, '/*')),
    allow('aps', 'QueryMetrics', WORKSPACES.arns(aws, access.prometheusWorkspaces)),
    access.cloudWatchMetrics && allow('cloudwatch', 'GetMetricData', ['*']),
  ],
  ['queues', 'streams', 'tables', 'prometheusWorkspaces', 'cloudWatchMetrics'],
);
