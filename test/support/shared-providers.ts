// `validate` and mocks never configure a provider, so one process of each version serves a whole run, aliases and all.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type ProviderAddress, ProviderRelay, RunningProvider } from './e2e/running-provider';
import type { Outcome } from './run';
import { providersOf, type Workspace } from './workspace';

/** How Jest's workers learn of the providers that the run's setup started, by version. */
const ADDRESSES = 'CDKTF_EKS_SHARED_PROVIDERS';

const isAws = ({ name }: { name: string }): boolean => name === 'aws';

/** Starts the providers, which end with this process. */
export async function shareProviders(): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), 'cdktf-eks-providers-'));
  const started = (['providers', 'newer-providers'] as const).map(async (set) => {
    const { version, folder } = providersOf(set).find(isAws)!;
    const provider = new RunningProvider(folder, home, { GOMAXPROCS: '1' });
    const address = await provider.address;
    provider.detach();
    return [version, address];
  });
  process.once('exit', () => rmSync(home, { recursive: true, force: true }));
  process.env[ADDRESSES] = JSON.stringify(Object.fromEntries(await Promise.all(started)));
}

/** Runs a command on the shared provider. Without one, or for a module, whose types are not in the JSON, it starts its own. */
export async function onSharedProvider(workspace: Workspace, json: any, args: string[]): Promise<Outcome> {
  const { version } = workspace.providers.find(isAws)!;
  const address: ProviderAddress | undefined = JSON.parse(process.env[ADDRESSES] ?? '{}')[version];
  if (!address || json.module) return workspace.terraform(args);
  const relay = new ProviderRelay(address, workspace.folder);
  try {
    return await workspace.terraform(args, { GOMAXPROCS: '1', ...(await relay.attach(JSON.stringify(json))) });
  } finally {
    relay.stop();
  }
}
