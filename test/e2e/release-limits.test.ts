// What synth refuses in a release is what the real Helm, its provider and Kubernetes refuse.
import { Fn } from 'cdktf';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { workingCluster } from '../support/clusters';
import { noise } from '../support/noise';
import { configMap, releaseOf } from '../support/releases';
import { expectRefusal, scenario } from '../support/sandbox';
import { synth } from '../support/stack';

const folder = mkdtempSync(join(tmpdir(), 'cdktf-eks-values-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** `unchecked` values get past our checks, by the provider's own object. */
function stackWith(values: Record<string, unknown>, unchecked?: object) {
  const { stack, cluster } = workingCluster({ version: '1.34' });
  const { release } = releaseOf(stack, 'App', cluster, [], { values });
  if (unchecked) release.values = [JSON.stringify(unchecked)];
  return { stack, release };
}

scenario(
  'a release is refused at the size that Helm cannot store, and for a range of versions',
  {},
  async (sandbox) => {
    const ranged = stackWith({});
    ranged.release.version = '^1.0.0';
    await expectRefusal(sandbox, ranged.stack, 'Planned version is different');

    await sandbox.apply(stackWith({ unprinted: noise(1_025_000) }).stack);
    const tooLarge = { unprinted: noise(1_070_000) };
    expect(() => synth(stackWith(tooLarge).stack)).toThrow('values take at least');
    await expect(sandbox.apply(stackWith({}, tooLarge).stack)).rejects.toThrow(/Too\s+long/);

    const printed = (length: number) => ({ objects: [configMap('large', { text: noise(length) })] });
    await sandbox.apply(stackWith(printed(505_000)).stack);
    await expect(sandbox.apply(stackWith(printed(535_000)).stack)).rejects.toThrow(/Too\s+long/);

    const file = join(folder, 'large.txt');
    writeFileSync(file, noise(1_200_000));
    await expectRefusal(sandbox, stackWith({ unprinted: Fn.file(file) }).stack, 'values take too many bytes');
  },
);
