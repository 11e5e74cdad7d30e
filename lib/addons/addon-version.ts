import { type Checks, show } from '../core/checks';
import { atMost } from '../core/logic';
import { text } from '../core/readers';
import { minorOf } from '../kubernetes/version';
import { KUBE_PROXY } from './addon-catalog';

export const LATEST = 'latest';

export const addonVersion = text({
  pattern: /^(latest|v\d+\.\d+\.\d+-[A-Za-z][\w-]*\.\d+[\w.-]*)$/,
  expected:
    'a version that `aws eks describe-addon-versions` lists, such as v1.11.4-eksbuild.2, or "latest", or left out for the default',
  maxLength: 64,
  clean: (version) =>
    version
      .trim()
      .toLowerCase()
      .replace(/^(?=\d)/, 'v'),
});

export function checkAddonVersion(
  checks: Checks,
  prop: string,
  name: string,
  version: string | undefined,
  clusterVersion: string,
): void {
  if (name === KUBE_PROXY && version && version !== LATEST) {
    checks.require(
      atMost(minorOf(version), minorOf(clusterVersion)),
      () =>
        `${prop} (${show(version)}) is newer than the cluster's version (${show(clusterVersion)}). Leave it out, or upgrade the cluster first.`,
    );
  }
}
