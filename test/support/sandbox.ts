import { Account } from './aws/account';
import { type Change, Deployment, type DeploymentOptions, type Step } from './e2e/deployment';
import type { KubernetesApi } from './e2e/kubernetes';
import { expectPodsToRunAndRoll } from './e2e/workloads';
import './setup-lazy-modules';
import type { Source } from './workspace';

export { chartPath, REAL_CHARTS } from './e2e/charts';
export { type Change, expectOrder, type Step } from './e2e/deployment';

export interface SandboxOptions extends DeploymentOptions {
  /** The region in which the account's helpers look. Default: that of `newStack`. */
  readonly region?: string;
}

/** A Terraform state with a mock AWS account of its own, in which each EKS cluster has a real API server. */
export class Sandbox extends Deployment {
  private readonly others: Deployment[] = [];

  constructor(
    readonly aws: Account,
    options: SandboxOptions,
  ) {
    super(aws, options);
  }

  kubernetes(clusterName: string, region?: string): KubernetesApi {
    return this.aws.cluster(clusterName, region).kubernetes;
  }

  /** Expects every pod of every cluster to find a node, now and when it is replaced. */
  async expectPodsToRun(): Promise<void> {
    await Promise.all(this.aws.clustersInUse.map(expectPodsToRunAndRoll));
  }

  /** A further state in the same account, for a second stack. It can read the outputs of those applied before. */
  newDeployment(options: DeploymentOptions = {}): Deployment {
    this.others.push(new Deployment(this.aws, options, this.stateFiles));
    return this.others.at(-1)!;
  }

  async stop(): Promise<void> {
    [this, ...this.others].forEach((deployment) => deployment.remove());
    await this.aws.stop();
  }
}

/** A sandbox that the tests of a file or `describe` share. It stops after them, also when they fail or time out. */
export function useSandbox(options: SandboxOptions = {}): Sandbox {
  const sandbox = new Sandbox(new Account(options.region ?? 'eu-west-1'), options);
  beforeAll(() => sandbox.aws.start());
  afterAll(() => sandbox.stop());
  return sandbox;
}

/** A test with a sandbox of its own, which runs beside the other scenarios of its file. */
export function scenario(name: string, options: SandboxOptions, test: (sandbox: Sandbox) => Promise<void>): void {
  const sandbox = new Sandbox(new Account(options.region ?? 'eu-west-1'), options);
  afterAll(() => sandbox.stop());
  it.concurrent(name, async () => {
    await sandbox.aws.start();
    await test(sandbox).finally(() => sandbox.stop());
  });
}

/** Each change as a short text, such as `update aws_eks_addon`, sorted. */
export function summary(changes: Change[]): string[] {
  return changes.map(({ actions, type }) => `${actions.join('+')} ${type}`).sort();
}

/** Applies a stack in one run, finds a second plan empty and every pod running, lets the test look, and destroys it leaving nothing. */
export async function expectLifeCycle(
  sandbox: Sandbox,
  source: Source,
  inspect?: () => unknown,
): Promise<{ created: Step[]; destroyed: Step[] }> {
  const created = await sandbox.apply(source);
  expect(await sandbox.plan()).toEqual([]);
  await sandbox.expectPodsToRun();
  await inspect?.();
  const destroyed = await sandbox.destroy();
  expect(await sandbox.aws.leftovers()).toEqual([]);
  return { created, destroyed };
}

/** Expects a plan to fail with errors that hold each of these texts. */
export async function expectRefusal(deployment: Deployment, source: Source, ...texts: string[]): Promise<void> {
  const message = await deployment.plan(source).then(
    (changes) => `No refusal, but: ${changes.map(({ actions, address }) => `${actions} ${address}`).join('\n')}`,
    (error) => error.message,
  );
  texts.forEach((text) => expect(message).toContain(text));
}

/** The changes or steps that delete something real, as texts. */
export function deletions(changes: (Change | Step)[]): string[] {
  const deletes = (each: Change | Step) => ('action' in each ? [each.action] : each.actions).includes('delete');
  return real(changes)
    .filter(deletes)
    .map(({ address }) => address);
}

/** Those that are more than a record in the state. */
export function real<T extends { type: string }>(all: T[]): T[] {
  return all.filter(({ type }) => type !== 'terraform_data');
}
