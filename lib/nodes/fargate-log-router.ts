// Source: the Amazon EKS user guide, "Start AWS Fargate logging for your cluster".
import { arn } from '../core/aws-readers';
import type { Aws } from '../core/aws';
import { type Checks, show } from '../core/checks';
import { estimateBytes } from '../core/encode';
import { logRetentionDays } from '../core/log-retention';
import { type Reader, flag, listOf, refined, struct, text } from '../core/readers';
import { fragmentsOf, isToken } from '../core/tokens';
import { POLICY } from '../helm/manifests/manifest';
import { type PolicyStatement, checkInlinePolicy, policyStatement } from '../iam/policy';

/** Options of Fargate's log router, which is Fluent Bit. They hold for the whole cluster. */
export interface FargateLoggingOptions {
  /**
   * How long the logs are kept: one of CloudWatch's periods, or 0 for ever.
   * @default 90
   */
  readonly retentionDays?: number;

  /**
   * Your KMS key for the logs. Its policy must admit CloudWatch Logs.
   * @default - CloudWatch encrypts with a key of its own
   */
  readonly kmsKeyArn?: string;

  /**
   * A log group made elsewhere, in the cluster's account and region.
   * @default - `/aws/eks/NAME/fargate` is made, and deleted with its logs when no profile has `logging`
   */
  readonly logGroupName?: string;

  /**
   * Fluent Bit's `[FILTER]` sections, which follow those that add each pod's name and labels.
   * @default - none
   */
  readonly filters?: string;

  /**
   * Fluent Bit's `[PARSER]` sections, for your filters.
   * @default - none
   */
  readonly parsers?: string;

  /**
   * Fluent Bit's `[OUTPUT]` sections, in place of CloudWatch Logs.
   * @default - CloudWatch Logs
   */
  readonly outputs?: string;

  /**
   * What the pod execution role may do for your `outputs`.
   * @default - nothing
   */
  readonly statements?: PolicyStatement[];
}

const NAMESPACE = 'aws-observability';
const CONFIG_MAP = 'aws-logging';
export const LOG_ROUTER_TITLES = [`Namespace ${NAMESPACE}`, `ConfigMap ${NAMESPACE}/${CONFIG_MAP}`];
const MOST_CHARACTERS = 5300;

/** Fargate wants one indent throughout a file, so users' sections get that of ours. */
function indented(input: string): string {
  const lines = input.split(/\r?\n/).map((line) => line.trim());
  return lines.map((line) => (line === '' ? '' : line.startsWith('[') ? `${line}\n` : `    ${line}\n`)).join('');
}

function sections(kind: string): Reader<string> {
  return refined(text(), (value, path, checks) => {
    const written = fragmentsOf(value).filter((part) => typeof part === 'string');
    if (written.some((part) => part.includes('${'))) {
      return checks.refuse(`${path} (${show(value)}) holds \${...}, and Fargate allows no variable. Write its value.`);
    }
    const headings = written.join('').match(/^\s*\[\w+\]/gm) ?? [];
    if (headings.length === 0 && isToken(value)) {
      return `${value}\n`;
    }
    return headings.length > 0 && headings.every((each) => each.trim().toUpperCase() === `[${kind}]`)
      ? indented(value)
      : checks.refuse(`${path} (${show(value)}) must be [${kind}] sections of Fluent Bit, and no others.`);
  });
}

const options = refined(
  struct<FargateLoggingOptions>({
    retentionDays: logRetentionDays,
    kmsKeyArn: arn('kms', 'key/'),
    logGroupName: text({ pattern: /^[\w./#-]+$/, expected: "a log group's name", maxLength: 512, trustTokens: true }),
    filters: sections('FILTER'),
    parsers: sections('PARSER'),
    outputs: sections('OUTPUT'),
    statements: listOf(policyStatement),
  }),
  checkOptions,
);

export const fargateLogging: Reader<boolean | FargateLoggingOptions> = (value, path, checks) =>
  typeof value === 'object' ? options(value, path, checks) : flag(value, path, checks);

function checkOptions(read: FargateLoggingOptions, path: string, checks: Checks): FargateLoggingOptions {
  const destination = (['outputs', 'logGroupName'] as const).find((name) => read[name] !== undefined);
  for (const name of ['retentionDays', 'kmsKeyArn', 'logGroupName'] as const) {
    if (destination && name !== destination && read[name] !== undefined) {
      checks.refuse(`${path}.${name} has no effect beside ${path}.${destination}. Remove one of them.`);
    }
  }
  checkInlinePolicy(checks, read.statements);
  const size = estimateBytes(Object.values(files(read, '')).join(''));
  if (size > MOST_CHARACTERS) {
    checks.refuse(`${path} comes to ${size} characters, and Fargate takes ${MOST_CHARACTERS}. Shorten its sections.`);
  }
  return read;
}

function section(kind: string, settings: Record<string, string>): string {
  return indented([`[${kind}]`, ...Object.entries(settings).map((setting) => setting.join(' '))].join('\n'));
}

function files(
  { filters = '', parsers = '', outputs }: FargateLoggingOptions,
  cloudWatch: string,
): Record<string, string> {
  const ownFilters = [
    section('FILTER', { Name: 'parser', Match: 'kube.*', Key_Name: 'log', Parser: 'containerd', Reserve_Data: 'On' }),
    // With no limit on the buffer a large pod keeps its labels, and the cache spares the API server.
    section('FILTER', {
      Name: 'kubernetes',
      Match: 'kube.*',
      Merge_Log: 'On',
      Keep_Log: 'Off',
      Buffer_Size: '0',
      Kube_Meta_Cache_TTL: '300s',
    }),
  ];
  const ownParser = section('PARSER', {
    Name: 'containerd',
    Format: 'regex',
    Regex: '^(?<time>\\S+) (?<stream>stdout|stderr) (?<logtag>\\S+) ?(?<log>.*)$',
    Time_Key: 'time',
    Time_Format: '%Y-%m-%dT%H:%M:%S.%L%z',
  });
  return {
    'filters.conf': ownFilters.join('') + filters,
    'parsers.conf': ownParser + parsers,
    'output.conf': outputs ?? cloudWatch,
  };
}

/** The namespace and the ConfigMap, whose names and label Fargate fixes. */
export function logRouterObjects(aws: Aws, settings: FargateLoggingOptions, logGroupName: string): object[] {
  const cloudWatch = section('OUTPUT', {
    Name: 'cloudwatch_logs',
    Match: '*',
    region: aws.region,
    // Fluent Bit does not know the domain of every partition.
    endpoint: `logs.${aws.region}.${aws.dnsSuffix}`,
    log_group_name: logGroupName,
    log_stream_prefix: 'fargate-',
    auto_create_group: 'false',
  });
  return [
    {
      apiVersion: 'v1',
      kind: 'Namespace',
      // Kept, since deleting a namespace takes whatever else is in it, and hangs while any API of the cluster is down.
      metadata: { name: NAMESPACE, labels: { [NAMESPACE]: 'enabled' }, annotations: { [POLICY]: 'keep' } },
    },
    {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: CONFIG_MAP, namespace: NAMESPACE },
      data: files(settings, cloudWatch),
    },
  ];
}
