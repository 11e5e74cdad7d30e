// Sources: internal/aws and the AWS exporters of open-telemetry/opentelemetry-collector-contrib, and the outputs
// cloudwatch_logs, s3, kinesis_firehose and kinesis_streams of fluent/fluent-bit.
import type { Aws } from '../../core/aws';
import { flag } from '../../core/readers';
import type { PolicyStatement } from '../policy';
import { UPLOAD_WITH_KEY } from './buckets';
import { allow, allowKeys, grantReader } from './grant';
import { BUCKETS, DELIVERY_STREAMS, LOG_GROUPS, STREAMS, WORKSPACES, keyArns } from './targets';

/** Where the OpenTelemetry collector may send. State at least one. */
export interface OpenTelemetryAccess {
  /**
   * Whether it may send traces to X-Ray, and read the sampling rules.
   * @default false
   */
  readonly traces?: boolean;

  /**
   * Log groups, by name or ARN, for logs and for CloudWatch metrics in the embedded format. It may create them.
   * @default - none
   */
  readonly logGroups?: string[];

  /**
   * Workspaces of Managed Service for Prometheus, by id or ARN.
   * @default - none
   */
  readonly prometheusWorkspaces?: string[];
}

/** Where Fluent Bit may send. State at least one. */
export interface FluentBitAccess {
  /**
   * Log groups, by name or ARN, such as `/eks/prod/*`. It may create them and set their retention.
   * @default - none
   */
  readonly logGroups?: string[];

  /**
   * S3 buckets, by name or ARN.
   * @default - none
   */
  readonly buckets?: string[];

  /**
   * Firehose streams, by name or ARN.
   * @default - none
   */
  readonly deliveryStreams?: string[];

  /**
   * Kinesis data streams, by name or ARN.
   * @default - none
   */
  readonly streams?: string[];

  /**
   * Your own KMS keys that encrypt those buckets and data streams.
   * @default - none, which does for AWS's keys
   */
  readonly kmsKeyArns?: string[];
}

/** AWS gives a group's ARN both with and without `:*`, which also covers its streams. */
function logStatements(aws: Aws, groups: string[] | undefined, onGroups: string): (PolicyStatement | undefined)[] {
  return [
    allow('logs', onGroups, LOG_GROUPS.arns(aws, groups)),
    allow('logs', `${onGroups} CreateLogStream PutLogEvents`, LOG_GROUPS.arns(aws, groups, ':*')),
  ];
}

export const openTelemetry = grantReader<OpenTelemetryAccess>(
  { traces: flag, logGroups: LOG_GROUPS.read, prometheusWorkspaces: WORKSPACES.read },
  ({ traces, logGroups, prometheusWorkspaces }, { aws }) => [
    traces && allow('xray', 'PutTraceSegments PutTelemetryRecords GetSamplingRules GetSamplingTargets', ['*']),
    ...logStatements(aws, logGroups, 'CreateLogGroup PutRetentionPolicy TagResource'),
    allow('aps', 'RemoteWrite', WORKSPACES.arns(aws, prometheusWorkspaces)),
  ],
  ['traces', 'logGroups', 'prometheusWorkspaces'],
);

export const fluentBit = grantReader<FluentBitAccess>(
  {
    logGroups: LOG_GROUPS.read,
    buckets: BUCKETS.read,
    deliveryStreams: DELIVERY_STREAMS.read,
    streams: STREAMS.read,
    kmsKeyArns: keyArns,
  },
  (access, { aws }) => [
    ...logStatements(aws, access.logGroups, 'CreateLogGroup PutRetentionPolicy'),
    allow('s3', 'PutObject AbortMultipartUpload', BUCKETS.arns(aws, access.buckets, '/*')),
    allow('firehose', 'PutRecordBatch', DELIVERY_STREAMS.arns(aws, access.deliveryStreams)),
    allow('kinesis', 'PutRecords', STREAMS.arns(aws, access.streams)),
    allowKeys(UPLOAD_WITH_KEY, access.kmsKeyArns, ['s3', 'kinesis']),
  ],
  ['logGroups', 'buckets', 'deliveryStreams', 'streams'],
);
