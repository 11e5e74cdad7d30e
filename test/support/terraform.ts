import { mockValues } from './mock-values';
import { placeOf } from './regions';
import type { Outcome } from './run';
import { onSharedProvider } from './shared-providers';
import { State } from './state';
import { errorsIn, eventsOf, type Source, Workspace, type WorkspaceOptions } from './workspace';

export { ACCOUNT, ALL_REGIONS, MAIN_REGIONS, placeOf } from './regions';
export type { State } from './state';

export interface RenderOptions {
  /** The region of the default AWS provider; an aliased one keeps a region that it states. Default: the stated one. */
  readonly region?: string;
  readonly variables?: Record<string, unknown>;
  /** Attributes that AWS answers with, by type or address: `{ 'data.aws_ami': { architecture: 'arm64' } }`. */
  readonly mocks?: Record<string, object>;
}

/** What became of one case: its state, or the errors that stopped it. */
export interface Attempt {
  readonly state?: State;
  readonly errors: string[];
}

async function inWorkspace<T>(options: WorkspaceOptions, use: (workspace: Workspace) => Promise<T>): Promise<T> {
  const workspace = new Workspace(options);
  try {
    return await use(workspace);
  } finally {
    workspace.remove();
  }
}

const initialized = new Set<string>();

/** `init` hashes each provider, so stacks that ask for the same ones share a success. A module must be linked, though. */
async function initOnce(workspace: Workspace, json: any): Promise<Pick<Outcome, 'code' | 'stderr'>> {
  const types = [json.resource, json.data, json.ephemeral].flatMap((blocks) => Object.keys(blocks ?? {}));
  const names = new Set([...Object.keys(json.provider ?? {}), ...types.map((type) => type.split('_')[0])]);
  const key = JSON.stringify([json.terraform, [...names].sort()]);
  if (initialized.has(key) && !json.module) return { code: 0, stderr: '' };
  const outcome = await workspace.init();
  if (outcome.code === 0) initialized.add(key);
  return outcome;
}

/** The errors and warnings of `terraform init` and `validate`: none for a sound stack. */
export function validate(source: Source, providers: WorkspaceOptions['providers'] = 'providers'): Promise<string[]> {
  return inWorkspace({ providers }, async (workspace) => {
    const json = workspace.load(source);
    if (providers === 'providers') {
      const { code, stderr } = await initOnce(workspace, json);
      if (code !== 0) return [stderr];
    }
    const { diagnostics } = JSON.parse((await onSharedProvider(workspace, json, ['validate', '-json'])).stdout);
    return diagnostics
      .filter(({ summary }: any) => !summary.startsWith('Provider development overrides'))
      .map(({ summary, address, detail }: any) => [summary, address, detail].filter(Boolean).join(': '));
  });
}

/** Applies a stack on mock providers, and returns every attribute as real Terraform renders it. */
export async function render(source: Source, options: RenderOptions = {}): Promise<State> {
  return (await renderEach(source, [options]))[0];
}

/** Renders several cases, such as regions, in one run of Terraform: far quicker than one run each. */
export async function renderEach(source: Source, cases: RenderOptions[]): Promise<State[]> {
  return (await attemptEach(source, cases)).map(({ state, errors }, index) => {
    if (errors.length > 0) throw new Error(`Terraform refused ${JSON.stringify(cases[index])}:\n${errors.join('\n')}`);
    return state!;
  });
}

/** The errors, such as failed preconditions, with which Terraform refuses a stack. Empty when it does not. */
export async function refusals(source: Source, options: RenderOptions = {}): Promise<string[]> {
  return (await attemptEach(source, [options]))[0].errors;
}

/** Tries several cases in one run of Terraform. One that fails does not stop the others. */
export function attemptEach(source: Source, cases: RenderOptions[]): Promise<Attempt[]> {
  return inWorkspace({}, async (workspace) => {
    const json = workspace.load(source);
    const files = cases.map((_, index) => `case-${index}.tftest.json`);
    cases.forEach((each, index) => workspace.write(files[index], testFile(json, each)));
    const outcome = await onSharedProvider(workspace, json, ['test', '-json', '-verbose']);
    const events = eventsOf(outcome);
    return files.map((file) => {
      const own = events.filter((event) => [file, undefined].includes(event['@testfile']));
      const errors = errorsIn(own.map(({ diagnostic }) => diagnostic));
      const values = own.find(({ type }) => type === 'test_state')?.test_state;
      if (!values && errors.length === 0) throw new Error(`Terraform rendered nothing:\n${outcome.stderr}`);
      return { errors, state: errors.length === 0 ? new State(values) : undefined };
    });
  });
}

/** The outputs of a stack that needs no provider, in a tenth of a second. Throws Terraform's errors. */
export function evaluate(source: Source, variables: Record<string, unknown> = {}): Promise<Record<string, any>> {
  return inWorkspace({}, async (workspace) => {
    const { provider, terraform, ...json } = workspace.load(source);
    workspace.write('cdk.tf.json', json);
    workspace.write('terraform.tfvars.json', variables);
    const applied = await workspace.terraform(['apply', '-auto-approve', '-json']);
    if (applied.code !== 0) throw new Error(errorsIn(eventsOf(applied).map(({ diagnostic }) => diagnostic)).join('\n'));
    return new State({ outputs: JSON.parse((await workspace.terraform(['output', '-json'])).stdout) }).outputs;
  });
}

function testFile(json: any, options: RenderOptions): object {
  const providers = Object.entries<any[]>(json.provider ?? {});
  // A test file's strings are templates. This form carries any value untouched.
  const literal = (value: unknown) =>
    `\${jsondecode(base64decode("${Buffer.from(JSON.stringify(value)).toString('base64')}"))}`;
  const variables = Object.entries(options.variables ?? {}).map(([name, value]) => [name, literal(value)]);
  return {
    mock_provider: Object.fromEntries(
      providers.map(([name, blocks]) => [name, blocks.map(({ alias }) => ({ alias }))]),
    ),
    override_resource: overrides(json, json.resource, '', options),
    override_data: overrides(json, json.data, 'data.', options),
    run: { render: { variables: Object.fromEntries(variables) } },
  };
}

function overrides(json: any, blocks: any, prefix: string, options: RenderOptions): object[] {
  const mocked = Object.keys(blocks ?? {}).filter((type) => type.startsWith('aws_') || options.mocks?.[prefix + type]);
  return mocked.flatMap((type) =>
    Object.entries<any>(blocks[type]).map(([id, config]) => {
      const target = `${prefix}${type}.${id}`;
      const defaults = mockValues(prefix + type, id, config, placeOf(regionOf(json, config.provider, options)));
      return { target, values: { ...defaults, ...options.mocks?.[prefix + type], ...options.mocks?.[target] } };
    }),
  );
}

function regionOf(json: any, provider: string | undefined, options: RenderOptions): string {
  const alias = provider?.split('.')[1];
  const written = json.provider?.aws?.find((block: any) => block.alias === alias)?.region;
  const stated = written?.includes('${') ? undefined : written;
  return (alias ? (stated ?? options.region) : (options.region ?? stated)) ?? 'eu-west-1';
}
