// Fargate reads one ConfigMap for the whole cluster, so what any profile asks for holds for all, in every stack.
import type { CloudwatchLogGroup } from '@cdktf/provider-aws/lib/cloudwatch-log-group';
import { Construct } from 'constructs';
import type { ClusterContext } from '../context/context';
import { type Checks, validate } from '../core/checks';
import { deferred, resolved } from '../core/expression';
import { shared } from '../core/shared';
import { holderOfObject } from '../helm/manifests/holdings';
import { installObjects } from '../helm/objects';
import type { PolicyStatement } from '../iam/policy';
import type { Role } from '../iam/role';
import { type FargateLoggingOptions, LOG_ROUTER_TITLES, logRouterObjects } from './fargate-log-router';

const LOG_ACTIONS = ['logs:CreateLogStream', 'logs:PutLogEvents'];

/** What one profile says of logging. */
export interface LoggingRequest {
  readonly checks: Checks;
  readonly context: ClusterContext;
  readonly logging?: boolean | FargateLoggingOptions;
  /** Absent if the profile brings its role. */
  readonly ownRole?: Role;
}

/** Every profile of the cluster reports here. Nothing is declared until one of them asks for logs. */
export function requestLogging(request: LoggingRequest): void {
  const { home } = request.context;
  const cluster = home.shared('Fargate profiles', (): { waiting: LoggingRequest[]; router?: LogRouter } => ({
    waiting: [],
  }));
  cluster.waiting.push(request);
  if (request.logging) {
    cluster.router ??= new LogRouter(home);
  }
  if (cluster.router) {
    cluster.waiting.splice(0).forEach((each) => cluster.router?.serve(each));
  }
}

class LogRouter extends Construct {
  private settings: FargateLoggingOptions = {};
  private settingsFrom?: Construct;
  private readonly askers: string[] = [];

  public constructor(private readonly home: ClusterContext) {
    super(home.scope, 'FargateLogging');
    const group = home.aws.resource<typeof CloudwatchLogGroup>(
      this,
      'Logs',
      'aws_cloudwatch_log_group',
      {
        name: this.logGroupName,
        retentionInDays: deferred(() => this.settings.retentionDays ?? 90).number,
        kmsKeyId: deferred(() => this.settings.kmsKeyArn).text,
      },
      { exists: () => !this.settings.outputs && !this.settings.logGroupName },
    );
    installObjects(this, 'Release', home, {
      name: 'fargate-logging',
      // Beside the profiles and so before every pod, which reads the ConfigMap only as it starts.
      stage: 'compute',
      objects: deferred(() => logRouterObjects(home.aws, this.settings, this.logGroupName)),
      dependsOn: [group],
    });
    for (const title of LOG_ROUTER_TITLES) {
      validate(this, () => {
        const holder = holderOfObject(home, title);
        return (
          holder && `logging of ${this.askers.toSorted()[0]} makes the ${title}, as does ${holder.node.path}. Keep one.`
        );
      });
    }
  }

  private get logGroupName(): string {
    return this.settings.logGroupName ?? `/aws/eks/${this.home.facts.name}/fargate`;
  }

  public serve({ checks, context, logging, ownRole }: LoggingRequest): void {
    const profile = checks.scope;
    if (logging) {
      this.askers.push(profile.node.path);
    }
    if (typeof logging === 'object' && Object.keys(logging).length > 0) {
      this.adopt(checks, logging);
    }
    if (logging === false) {
      validate(
        profile,
        () =>
          `logging (false) cannot hold: ${this.askers.toSorted()[0]} turns it on, and Fargate has one setting for the whole cluster. Leave it out, and drop these pods' logs with logging.filters.`,
      );
    }
    if (ownRole) {
      shared(ownRole, 'may log', () => ownRole.addPolicy('Logging', () => this.statements(context)));
    } else {
      validate(profile, () => void this.warnOfBroughtRole(checks));
    }
  }

  private adopt(checks: Checks, settings: FargateLoggingOptions): void {
    const textOf = (each: FargateLoggingOptions): string => resolved(this, JSON.stringify(each));
    checks.require(
      !this.settingsFrom || textOf(settings) === textOf(this.settings),
      () =>
        `logging differs from that of ${this.settingsFrom?.node.path}, and Fargate has one setting for the whole cluster. State the options on one profile, and true on the others.`,
    );
    checks.done();
    this.settings = settings;
    this.settingsFrom = checks.scope;
  }

  private statements({ aws }: ClusterContext): PolicyStatement[] {
    const { outputs, statements = [] } = this.settings;
    const group = aws.arn('logs', `log-group:${this.logGroupName}:*`);
    return [...(outputs ? [] : [{ actions: LOG_ACTIONS, resources: [group] }]), ...statements];
  }

  private warnOfBroughtRole(checks: Checks): void {
    const actions = this.statements(this.home).flatMap((statement) => statement.actions ?? []);
    if (actions.length > 0) {
      checks.warnOnce(
        `role was made elsewhere and is not changed, so logging drops these pods' logs unless it allows ${actions.join(', ')}. Allow that there, or leave out role.`,
      );
    }
  }
}
