// The real kubelet reads its flags and configuration, and then stops at a kubeconfig that does not exist.
import { spawnSync } from 'node:child_process';
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { program } from './tools';

const NOBODY = { uid: 65534, gid: 65534 };
const verdicts = new Map<string, string[]>();

function runKubelet(config: object, flags: string[]): string {
  const folder = mkdtempSync(join(tmpdir(), 'cdktf-eks-'));
  try {
    chmodSync(folder, 0o777);
    const document = { apiVersion: 'kubelet.config.k8s.io/v1beta1', kind: 'KubeletConfiguration', ...config };
    writeFileSync(join(folder, 'config'), JSON.stringify(document));
    // These come last, so that no flag under test can point it at a cloud or a cluster.
    const paths = ['config', 'kubeconfig', 'root-dir', 'cert-dir'].map((name) => `--${name}=${join(folder, name)}`);
    const args = [...flags, ...paths, '--bootstrap-kubeconfig=', '--cloud-provider='];
    // Started from its own folder, since the other user may not be allowed into those above it.
    const { stdout, stderr, error } = spawnSync('./kubelet', args, {
      cwd: dirname(program('kubelet')),
      env: {},
      encoding: 'utf8',
      timeout: 120_000,
      ...(process.getuid?.() === 0 && NOBODY),
    });
    if (error) throw error;
    return stdout + stderr;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Why the kubelet would not start, and each field that it would drop. It parses quantities only after this point. */
export function kubeletObjections(config: object = {}, flags: string[] = []): string[] {
  const key = JSON.stringify([config, flags]);
  if (!verdicts.has(key)) {
    const log = runKubelet(config, flags);
    const dropped = new Set(Array.from(log.matchAll(/unknown field \\?"([\w.]+)/g), ([, name]) => `drops ${name}`));
    const hasPassed = /invalid kubeconfig: stat \S+: no such file/.test(log);
    verdicts.set(key, [...dropped, ...(hasPassed ? [] : [log.slice(Math.max(0, log.indexOf('command failed')))])]);
  }
  return verdicts.get(key)!;
}
