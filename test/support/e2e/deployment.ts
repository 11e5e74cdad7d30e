import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import type { Account } from '../aws/account';
import { ACCESS_KEY } from '../aws/identity';
import type { Outcome } from '../run';
import { State } from '../state';
import { errorsIn, eventsOf, type Source, Workspace, type WorkspaceOptions } from '../workspace';
import { useLocalCharts } from './charts';
import { type Listener, loopbackOnly } from './daemon';
import { ProviderRelay, RunningProvider } from './running-provider';
import { serveState } from './state-server';
import { lastEvents } from './workloads';

export interface DeploymentOptions extends WorkspaceOptions {
  readonly variables?: Record<string, unknown>;
}

/** What a plan would do to one resource. */
export interface Change {
  readonly address: string;
  readonly type: string;
  /** As in Terraform's JSON plan: `['create', 'delete']` replaces, making the new one first. */
  readonly actions: string[];
  /** Of an update or a replacement, only the attributes that differ. */
  readonly before: any;
  readonly after: any;
}

/** What an apply did to one resource. `started` and `finished` are positions in the run, for comparing. */
export interface Step {
  readonly address: string;
  readonly type: string;
  readonly action: 'create' | 'update' | 'delete';
  readonly started: number;
  readonly finished: number;
}

/** One Terraform state, worked on by the real providers against a mock account. */
export class Deployment {
  /** The values of the stack's variables, which a test may change between runs. */
  readonly variables: Record<string, unknown>;
  /** More of Terraform's environment, which a test may set between runs. */
  readonly env: NodeJS.ProcessEnv = {};
  /** What `terraform show -json` made of the last `plan`. Undefined if that failed or had no change. */
  lastPlan?: any;
  private readonly workspace: Workspace;
  private backend?: Listener;
  private provider?: RunningProvider;
  private relay?: ProviderRelay;
  private configuration: any;

  constructor(
    private readonly account: Account,
    options: DeploymentOptions,
    /** The state file of each stack in the account, by the name that cdktf gives it. */
    protected readonly stateFiles = new Map<string, string>(),
  ) {
    this.variables = { ...options.variables };
    this.workspace = new Workspace(options);
  }

  /** The changes that a stack plans, or with no stack the last one given. Throws Terraform's errors. */
  async plan(source?: Source): Promise<Change[]> {
    this.lastPlan = undefined;
    const events = await this.run(['plan', '-out=plan'], source);
    if (!events.some(({ type }) => type === 'planned_change')) return [];
    this.lastPlan = JSON.parse((await this.call(['show', '-json', 'plan'])).stdout);
    return this.lastPlan.resource_changes
      .filter(({ mode, change }: any) => mode === 'managed' && change.actions[0] !== 'no-op')
      .map(({ address, type, change }: any) => ({ address, type, actions: change.actions, ...differences(change) }));
  }

  /** Plans and applies a stack, or with no stack the last one given. Throws Terraform's errors. */
  async apply(source?: Source): Promise<Step[]> {
    return stepsIn(await this.run(['apply', '-auto-approve'], source));
  }

  /** Applies the very changes that `plan` last returned. */
  async applyPlan(): Promise<Step[]> {
    return stepsIn(await this.run(['apply', 'plan']));
  }

  async destroy(): Promise<Step[]> {
    return stepsIn(await this.run(['destroy', '-auto-approve']));
  }

  /** Runs any command, and returns what a user would read. Throws that if it fails. */
  async print([command, ...args]: string[], source?: Source): Promise<string> {
    const { code, stdout, stderr } = await this.call([...command.split(' '), '-no-color', ...args], source);
    if (code !== 0) throw new Error(`${command} failed\n${stderr}`);
    return stdout + stderr;
  }

  /** The state after the last apply or destroy. */
  get state(): State {
    const { resources, outputs } = JSON.parse(readFileSync(this.stateFile, 'utf8'));
    const instances = resources.flatMap(({ mode, type, name, instances }: any) =>
      instances.map(({ index_key: key, attributes }: any) => ({
        address: `${mode === 'data' ? 'data.' : ''}${type}.${name}${key === undefined ? '' : `[${JSON.stringify(key)}]`}`,
        values: attributes,
      })),
    );
    return new State({ outputs, root_module: { resources: instances } });
  }

  /** The environment in which a program reaches the mock account, and nothing else. */
  get awsEnvironment(): NodeJS.ProcessEnv {
    return {
      PATH: [join(__dirname, 'bin'), dirname(process.execPath)].join(delimiter),
      ...loopbackOnly(this.account.endpoint),
      AWS_ENDPOINT_URL: this.account.endpoint,
      AWS_REGION: this.account.home,
      AWS_ACCESS_KEY_ID: ACCESS_KEY,
      AWS_SECRET_ACCESS_KEY: 'unused',
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_MAX_ATTEMPTS: '3',
      // Many of these run at once, so further threads would only compete.
      GOMAXPROCS: '1',
    };
  }

  /** Rewrites the state's JSON, as to make a recorded time older. */
  editState(edit: (text: string) => string): void {
    writeFileSync(this.stateFile, edit(JSON.stringify(JSON.parse(readFileSync(this.stateFile, 'utf8')), null, 1)));
  }

  remove(): void {
    void this.backend?.close();
    this.relay?.stop();
    this.provider?.stop();
    this.workspace.remove();
  }

  private get stateFile(): string {
    return join(this.workspace.folder, 'state.json');
  }

  private load(source: Source): void {
    const json = (this.configuration = this.workspace.load(source));
    useLocalCharts(json, this.workspace.folder);
    this.stateFiles.set(`terraform.${json['//']?.metadata.stackName}.tfstate`, this.stateFile);
    for (const { config } of Object.values<any>(json.data?.terraform_remote_state ?? {})) {
      config.path = this.stateFiles.get(basename(config.path));
    }
    this.workspace.write('cdk.tf.json', json);
  }

  private async call(args: string[], source?: Source): Promise<Outcome> {
    this.backend ??= await serveState(this.workspace, this.stateFile);
    if (source) this.load(source);
    this.workspace.write('terraform.tfvars.json', this.variables);
    return this.workspace.terraform(args, { ...this.awsEnvironment, ...(await this.attachProvider()), ...this.env });
  }

  private async attachProvider(): Promise<NodeJS.ProcessEnv> {
    if (this.configuration.provider?.aws?.length !== 1) return {};
    const { folder } = this.workspace.providers.find(({ name }) => name === 'aws')!;
    this.provider ??= new RunningProvider(folder, this.workspace.folder, this.awsEnvironment);
    const address = await this.provider.address;
    this.relay ??= new ProviderRelay(address, this.workspace.folder);
    const state = existsSync(this.stateFile) ? readFileSync(this.stateFile, 'utf8') : '';
    return this.relay.attach(JSON.stringify(this.configuration) + state);
  }

  private async run([command, ...args]: string[], source?: Source): Promise<any[]> {
    // The provider's waits are sleeps, so many at once cost nothing.
    const outcome = await this.call([command, '-json', '-parallelism=30', ...args], source);
    const events = eventsOf(outcome);
    if (outcome.code !== 0) {
      const errors = [`${command} failed`, ...errorsIn(events.map(({ diagnostic }) => diagnostic)), outcome.stderr];
      const isLate = errors.some((error) => error.includes('deadline exceeded'));
      const reasons = isLate ? await Promise.all(this.account.clustersInUse.map(lastEvents)) : [];
      throw new Error([...errors, ...reasons.flat()].join('\n'));
    }
    return events;
  }
}

function differences({ before, after }: any): Pick<Change, 'before' | 'after'> {
  if (!before || !after) return { before, after };
  const keys = Object.keys(before).filter((key) => JSON.stringify(before[key]) !== JSON.stringify(after[key]));
  const pick = (values: any) => Object.fromEntries(keys.map((key) => [key, values[key]]));
  return { before: pick(before), after: pick(after) };
}

function stepsIn(events: any[]): Step[] {
  return events.flatMap(({ type, hook }, started) => {
    if (type !== 'apply_start' || hook.action === 'read') return [];
    const finished = events.findIndex(
      (later, index) =>
        index > started &&
        later.type === 'apply_complete' &&
        later.hook.resource.addr === hook.resource.addr &&
        later.hook.action === hook.action,
    );
    return [{ address: hook.resource.addr, type: hook.resource.resource_type, action: hook.action, started, finished }];
  });
}

/** Throws unless each stage had finished before the next began. A stage matches text like `create aws_eks_addon.Dns`. */
export function expectOrder(steps: Step[], ...stages: RegExp[]): void {
  const label = ({ action, address }: Step) => `${action} ${address}`;
  const groups = stages.map((stage) => steps.filter((step) => stage.test(label(step))));
  groups.forEach((group, index) => {
    if (group.length === 0) throw new Error(`No step matches ${stages[index]}:\n${steps.map(label).join('\n')}`);
    for (const earlier of groups[index - 1] ?? []) {
      const early = group.find(({ started }) => started < earlier.finished);
      if (early) throw new Error(`"${label(early)}" began before "${label(earlier)}" had finished`);
    }
  });
}
