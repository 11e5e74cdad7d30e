import { HAS_REAL_CRDS, REAL_CHARTS } from './e2e/charts';
import { startNursery } from './e2e/moto-nursery';
import { install } from './tools';
import { UPSTREAM_FOLDER } from './upstream';

/** Installs the tier's programs before any test's clock starts, and says which charts it runs on. */
export default async function setup(): Promise<void> {
  (['terraform', 'opentofu', 'providers', 'newer-providers', 'moto', 'kubernetes', 'helm', 'python'] as const).forEach(
    install,
  );
  await startNursery();
  const charts = REAL_CHARTS
    ? `upstream's, from ${REAL_CHARTS}`
    : "stand-ins. For upstream's, run `npm run fetch-charts` and set CDKTF_EKS_CHARTS";
  const crds = HAS_REAL_CRDS ? "upstream's" : `stand-ins with NO RULES, as ${UPSTREAM_FOLDER} is missing`;
  process.stderr.write(`\nHelm charts: ${charts}.\nKarpenter's CRDs: ${crds}.\n`);
}
