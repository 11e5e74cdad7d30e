import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { upstreamFile } from '../upstream';

/** The folder of upstream's charts that `npm run fetch-charts` filled, if the environment names one. */
export const REAL_CHARTS = process.env.CDKTF_EKS_CHARTS ? resolve(process.env.CDKTF_EKS_CHARTS) : undefined;

/** Karpenter's own CRDs, with their rules, which the stand-in for its chart installs if it can. */
const REAL_CRDS = upstreamFile('karpenter-crds');

export const HAS_REAL_CRDS = Boolean(REAL_CHARTS ?? REAL_CRDS);

/** The folder of a chart: upstream's when there are real charts, and otherwise our stand-in. */
export function chartPath(name: string): string {
  const path = join(REAL_CHARTS ?? join(__dirname, 'charts'), name);
  if (!existsSync(path)) throw new Error(`Tests reach no chart repository, and there is no chart at ${path}`);
  return path;
}

/** Other projects' charts that an example installs. They share one stand-in, also beside upstream's charts. */
const OPERATORS = ['cert-manager', 'external-dns', 'external-secrets'];

export function copyChart(name: string, target: string): void {
  cpSync(OPERATORS.includes(name) ? join(__dirname, 'charts/operator') : chartPath(name), target, { recursive: true });
  if (name === 'karpenter-crd' && REAL_CRDS && !REAL_CHARTS) {
    cpSync(REAL_CRDS, join(target, 'upstream'), { recursive: true });
  }
}

/** The folder of the repositories that a test serves itself, with `Registry`. */
export const SERVED = 'served';

/** Points each release of a remote chart at a copy in `folder` that bears the version asked for. */
export function useLocalCharts(json: any, folder: string): void {
  if (!JSON.stringify(json).includes(`/${SERVED}"`)) {
    // There is no registry to log in to.
    json.provider?.helm?.forEach((provider: any) => delete provider.registries);
  }
  for (const release of [json.resource?.helm_release, json.data?.helm_template].flatMap((all) =>
    Object.values<any>(all ?? {}),
  )) {
    const isRemote = release.repository ? !release.repository.includes('//127.0.0.1:') : release.chart.includes('://');
    if (!isRemote || release.repository?.endsWith(`/${SERVED}`)) continue;
    const name = release.chart.split('/').at(-1);
    const copy = `./local-charts/${name}-${release.version}`;
    copyChart(name, join(folder, copy));
    if (release.version) {
      const manifest = join(folder, copy, 'Chart.yaml');
      writeFileSync(manifest, readFileSync(manifest, 'utf8').replace(/^version: .*/m, `version: ${release.version}`));
    }
    release.chart = copy;
    delete release.repository;
  }
}
