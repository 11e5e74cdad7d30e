import { install } from './tools';

/** Installs the tier's programs before any test's clock starts. */
export default function setup(): void {
  (['terraform', 'providers', 'newer-providers', 'helm', 'python', 'powershell', 'kubelet', 'moto'] as const).forEach(
    install,
  );
}
