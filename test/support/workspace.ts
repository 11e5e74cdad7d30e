import { TerraformStack, Testing } from 'cdktf';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Outcome, run } from './run';
import { install, program, type Providers } from './tools';

/** A stack, Terraform JSON, or the folder of a synthesized stack. */
export type Source = TerraformStack | Record<string, any> | string;

export interface Diagnostic {
  readonly severity: 'error' | 'warning';
  readonly summary: string;
  readonly detail: string;
  readonly address?: string;
}

export interface WorkspaceOptions {
  readonly engine?: 'terraform' | 'opentofu';
  /** How long a new grant is given to take effect. Default: not at all, as the mock's do so at once. */
  readonly settleSeconds?: number;
  /** `providers` are the versions that the bindings pin. */
  readonly providers?: Providers;
}

/** Synthesizes a stack as `cdktf synth` does, and returns its JSON. Its assets are copied into `folder`. */
function synthesize(stack: TerraformStack, folder: string): any {
  // The app's own output folder is shared by all tests that run at once.
  stack.node.root.node.children.filter(TerraformStack.isStack).forEach((each) => each.prepareStack());
  const outdir = Testing.fullSynth(stack);
  const json = copied(join(outdir, 'stacks', stack.node.id), folder);
  rmSync(outdir, { recursive: true });
  return json;
}

function copied(synthesized: string, folder: string): any {
  cpSync(synthesized, folder, { recursive: true });
  return JSON.parse(readFileSync(join(folder, 'cdk.tf.json'), 'utf8'));
}

export interface InstalledProvider {
  readonly name: string;
  readonly version: string;
  readonly folder: string;
}

const mirrorOf = (set: Providers = 'providers'): string => join(install(set), 'plugins');

export function providersOf(set?: Providers): InstalledProvider[] {
  const root = join(mirrorOf(set), 'registry.terraform.io/hashicorp');
  return readdirSync(root).map((name) => {
    const [version] = readdirSync(join(root, name));
    const [platform] = readdirSync(join(root, name, version));
    return { name, version, folder: join(root, name, version, platform) };
  });
}

/** A temporary folder in which Terraform runs offline. */
export class Workspace {
  readonly folder = mkdtempSync(join(tmpdir(), 'cdktf-eks-'));
  private readonly removal = new AbortController();

  constructor(private readonly options: WorkspaceOptions = {}) {}

  /** Replaces the configuration, keeping the state, and returns its JSON. */
  load(source: Source): any {
    const json =
      typeof source === 'string'
        ? copied(source, this.folder)
        : TerraformStack.isStack(source)
          ? synthesize(source, this.folder)
          : structuredClone(source);
    // cdktf names one absolute state file for all stacks of the same id.
    delete json.terraform?.backend;
    this.write('cdk.tf.json', json);
    return json;
  }

  write(name: string, json: unknown): void {
    writeFileSync(join(this.folder, name), JSON.stringify(json, null, 1));
  }

  /** The installed version and folder of each provider. */
  get providers(): InstalledProvider[] {
    return providersOf(this.options.providers);
  }

  /** Links the providers as `terraform init` does for users, which holds them to the stated versions. */
  init(): Promise<Outcome> {
    return this.afterInit(['init', '-no-color']);
  }

  /** Runs a command as users do, on the providers that `init` linked. */
  afterInit(args: string[], env?: NodeJS.ProcessEnv): Promise<Outcome> {
    return this.call(args, `filesystem_mirror { path = ${JSON.stringify(this.mirror)} }`, env);
  }

  /** Runs a command. Providers are named outright, or each command would first hash the 1.2 GB of AWS's. */
  terraform(args: string[], env?: NodeJS.ProcessEnv): Promise<Outcome> {
    const lines = this.providers.map(({ name, folder }) => `"hashicorp/${name}" = ${JSON.stringify(folder)}\n`);
    return this.call(args, `dev_overrides {\n${lines.join('')}}`, env);
  }

  /** Ends a command that still runs, as after a test's timeout, and deletes the folder. */
  remove(): void {
    this.removal.abort();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private get mirror(): string {
    return mirrorOf(this.options.providers);
  }

  private call(args: string[], installation: string, env?: NodeJS.ProcessEnv): Promise<Outcome> {
    const settings = join(this.folder, 'cli.tfrc');
    writeFileSync(settings, `provider_installation {\n${installation}\n}\n`);
    const file = this.options.engine === 'opentofu' ? program('opentofu', 'tofu') : program('terraform');
    return run(file, args, {
      cwd: this.folder,
      signal: this.removal.signal,
      // Nothing is inherited: no credentials, profile, proxy or kubeconfig of whoever runs the tests.
      env: {
        HOME: this.folder,
        TF_CLI_CONFIG_FILE: settings,
        TF_INPUT: '0',
        CHECKPOINT_DISABLE: '1',
        AWS_EC2_METADATA_DISABLED: 'true',
        CDKTF_EKS_SETTLE_SECONDS: `${this.options.settleSeconds ?? 0}`,
        // Loading the AWS provider's schema is mostly garbage collection.
        GOGC: '400',
        // Each start of a provider would first make a key, for a socket that only this user can open.
        TF_DISABLE_PLUGIN_TLS: '1',
        ...env,
      },
    });
  }
}

/** The events of a command run with `-json`. */
export function eventsOf({ stdout }: Outcome): any[] {
  return stdout
    .split('\n')
    .filter((line) => line.startsWith('{'))
    .map((line) => JSON.parse(line));
}

/** Each error as one text that holds its summary, its address and its detail. */
export function errorsIn(diagnostics: (Diagnostic | undefined)[]): string[] {
  return diagnostics
    .filter((each) => each?.severity === 'error')
    .map(({ summary, address, snippet, detail }: any) =>
      [summary, address ?? snippet?.context, detail].filter(Boolean).join(': '),
    );
}
