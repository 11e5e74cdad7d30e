import { shareProviders } from './shared-providers';
import { install } from './tools';

/** Installs the tier's programs before any test's clock starts. */
export default async function setup(): Promise<void> {
  (['terraform', 'providers', 'newer-providers', 'helm', 'python', 'powershell', 'kubelet', 'moto'] as const).forEach(
    install,
  );
  await shareProviders();
}
