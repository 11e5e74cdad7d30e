import { warnAtPlan } from '../core/blocks';
import { type Checks, show } from '../core/checks';
import { type Condition, hcl } from '../core/expression';
import { and, atMost, not } from '../core/logic';
import { text } from '../core/readers';
import { isToken } from '../core/tokens';

/** The minors of Kubernetes 1 that EKS supports. Source: the Amazon EKS user guide's release calendar. */
const OLDEST_SUPPORTED_MINOR = 32;
export const OLDEST_MINOR_IN_STANDARD_SUPPORT = 35;
const NEWEST_KNOWN_MINOR = 37;

export const kubernetesVersion = text({
  pattern: /^1\.[1-9]\d$/,
  expected: 'a Kubernetes minor version in quotes, such as "1.36"; EKS chooses the patch',
  clean: (version) => version.trim().replace(/^v/i, ''),
});

/** The number after the dot, as a token if the version is one. */
export function minorOf(version: string): number {
  return isToken(version) ? hcl`tonumber(split(".", ${version})[1])`.number : Number(version.split('.')[1]);
}

export function isAtLeast(version: string, minor: number): Condition {
  return atMost(minor, minorOf(version));
}

/** Compares releases such as 1.9.0 and 1.13.0. `localeCompare` would too, but takes 7 ms to load its tables. */
export function isOlderRelease(release: string, than: string): boolean {
  const others = than.split('.').map(Number);
  const differences = release.split('.').map((part, index) => Number(part) - others[index]);
  return (differences.find((difference) => difference !== 0) ?? 0) < 0;
}

/** Warns of a version outside the table. Neither case is refused, since the table ages. */
export function warnIfUnsupported(checks: Checks, version: string): void {
  if (isAtLeast(version, OLDEST_SUPPORTED_MINOR) === false) {
    checks.warn(
      `version (${show(version)}) is retired: EKS supports 1.${OLDEST_SUPPORTED_MINOR} and later, and creates no older cluster. Use a later one.`,
    );
  } else if (isAtLeast(version, NEWEST_KNOWN_MINOR + 1) === true) {
    checks.warn(
      `version (${show(version)}) is newer than 1.${NEWEST_KNOWN_MINOR}, the newest that cdktf-eks knows. Check that EKS offers it.`,
    );
  }
}

/** Source of the prices: Amazon EKS pricing. The table decides and not the date, so that synth is repeatable. */
export function warnOfExtendedSupport(checks: Checks, version: string): void {
  const isExtended = and(
    isAtLeast(version, OLDEST_SUPPORTED_MINOR),
    not(isAtLeast(version, OLDEST_MINOR_IN_STANDARD_SUPPORT)),
  );
  const problem = `is past standard support, so the control plane costs $0.60 an hour and not $0.10: about $365 more a month. Upgrade to 1.${OLDEST_MINOR_IN_STANDARD_SUPPORT} or later, or state supportPolicy: 'extended' to accept that.`;
  if (isExtended === true) {
    checks.warn(`version (${show(version)}) ${problem}`);
  } else if (isExtended !== false) {
    warnAtPlan(checks.scope, 'StandardSupport', hcl`!${isExtended}`, checks.located(`version ${problem}`), () => true);
  }
}
