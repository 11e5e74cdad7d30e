// What Amazon Linux 2 and 2023 share. Source: the Amazon EKS user guide, "Retrieve recommended AMI IDs".
import { type Checks, show } from '../core/checks';
import { equal, replaced } from '../core/logic';
import { text } from '../core/readers';
import { known } from '../core/tokens';
import type { Boot, Hardware, Joiner, OsFamily } from './family';
import { mirrorsScript } from './registry-mirrors';
import type { Part } from './scripts';
import { sshKeyParts } from './ssh-key';

export const AMAZON_LINUX_VOLUME: OsFamily['dataVolume'] = {
  deviceName: '/dev/xvda',
  defaultSizeGiB: 20,
  leastSizeGiB: 20,
};

const releaseName = text({
  pattern: /^(amazon-eks-[\w-]*\d\.\d+-v|v?\d\.\d+\.\d+-|v)?\d{8}$/,
  expected: 'an Amazon Linux release such as v20260724',
  clean: (name) => name.trim().toLowerCase(),
});

/** Takes a date, EKS's release version (`1.36.2-20260724`) or an AMI's name, and gives `v20260724`. */
export function readAmazonLinuxRelease(checks: Checks, input: string, version: string): string | undefined {
  const name = releaseName(input, 'image', checks);
  const minor = /\b1\.\d+/.exec(known(name) ?? '')?.[0];
  checks.require(
    !minor || equal(minor, version),
    () =>
      `image (${show(input)}) is for Kubernetes ${minor}, but the cluster's version is ${show(version)}. Pin a release of that version.`,
  );
  return name && `v${replaced(name, /^.*[-v]/, '')}`;
}

export function amazonLinuxParameter(version: string, folder: string, releasePrefix: string, release?: string): string {
  const name = release ? `${releasePrefix}-${version}-${release}` : 'recommended';
  return `/aws/service/eks/optimized-ami/${version}/${folder}/${name}/image_id`;
}

/** What our props have scripts do. These come before the user's, whose failure then locks nobody out. */
export function setUpParts(joiner: Joiner, boot: Boot): Part[] {
  return [...sshKeyParts(joiner, boot), ...(boot.registryMirrors ? [mirrorsScript(boot.registryMirrors)] : [])];
}

/** The architecture as EKS's AMI types spell it. */
export function amiTypeArchitecture({ architecture }: Hardware): string {
  return architecture === 'arm64' ? 'ARM_64' : 'x86_64';
}
