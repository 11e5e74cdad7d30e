import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { AWS_CDK, AWS_CDK_UNCHECKED, BLUEPRINTS, HAND_TUNED, HAND_WRITTEN, LIBRARY, sized } from '../apps';
import { ROOT, compare, runOnce } from '../measure';
import { judged, table } from '../report';

const SIZES = [
  { stacks: 1, groups: 3 },
  { stacks: 1, groups: 30 },
  { stacks: 20, groups: 10 },
  { stacks: 100, groups: 10 },
];

const APPS = [LIBRARY, HAND_WRITTEN, HAND_TUNED, AWS_CDK, AWS_CDK_UNCHECKED, BLUEPRINTS];

const RATIOS = [
  { peer: HAND_WRITTEN, of: 'seconds', limit: 1.25 },
  { peer: HAND_WRITTEN, of: 'peakMiB', limit: undefined },
  { peer: AWS_CDK, of: 'seconds', limit: 0.5 },
  { peer: BLUEPRINTS, of: 'seconds', limit: 0.5 },
  { peer: AWS_CDK_UNCHECKED, of: 'seconds', limit: undefined },
  { peer: HAND_TUNED, of: 'seconds', limit: undefined },
] as const;

export function synth(): string {
  // Each peer has a folder of its own, because Blueprints demands an older AWS CDK.
  const peers = ['aws-cdk', 'blueprints'].map((peer) => join('bench/peers', peer));
  execFileSync(process.execPath, ['scripts/install.mjs', ...peers], { cwd: ROOT });
  APPS.forEach((app) => runOnce(sized(app, SIZES[0])));
  const results = SIZES.map((size) =>
    compare(
      APPS.map((app) => sized(app, size)),
      { rounds: 9, seconds: 7 },
    ),
  );

  const titles = SIZES.map(({ stacks, groups }) => `W(${stacks},${groups})`);
  const costs = APPS.map(({ name }, index) => [
    name,
    ...results
      .map((atSize) => atSize[index])
      .map(({ seconds, peakMiB, runs }) => `${seconds.toFixed(2)} / ${peakMiB.toFixed(0)} (${runs})`),
  ]);
  const ratios = RATIOS.map(({ peer, of, limit }) => [
    `${peer.name}: ${of === 'seconds' ? 'time' : 'memory'}`,
    limit ?? 'none',
    ...results.map((atSize) => judged(atSize[0][of] / atSize[APPS.indexOf(peer)][of], limit)),
  ]);
  return [
    table(['CPU seconds / peak MiB (runs)', ...titles], costs),
    table(['cdktf-eks divided by', 'Target', ...titles], ratios),
  ].join('\n\n');
}
