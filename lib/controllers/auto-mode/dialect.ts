// Where Auto Mode's pools differ from Karpenter's.
// Source: the Amazon EKS user guide, "Create a Node Pool for EKS Auto Mode", and its pages on instances and reservations.
import { type Checks, misspelling } from '../../core/checks';
import { words } from '../../core/data';
import type { TypeNeed } from '../../nodes/type-needs';
import { AWS } from '../karpenter/requirements';
import { Dialect } from '../karpenter/version';

export const EKS = 'eks.amazonaws.com/';
export const COMPUTE_TYPE = `${EKS}compute-type`;

const LABELS = `compute-type instance-hypervisor instance-encryption-in-transit-supported instance-category
  instance-generation instance-family instance-size instance-cpu instance-cpu-manufacturer instance-memory
  instance-ebs-bandwidth instance-network-bandwidth instance-gpu-name instance-gpu-manufacturer instance-gpu-count
  instance-gpu-memory instance-local-nvme capacity-reservation-id capacity-reservation-type
  capacity-reservation-interruptible`;

/** AWS names no release. This one brought `replicas`, the newest field of a NodePool that the guide shows. */
const NEWEST_DOCUMENTED = '1.8.0';

/** AWS upgrades Auto Mode on its own, so what its guide does not show gets a warning and no refusal. */
export class AutoModeDialect extends Dialect {
  public constructor() {
    super(NEWEST_DOCUMENTED);
  }

  public spelt(key: string): string {
    return key.startsWith(AWS) ? EKS + key.slice(AWS.length) : key;
  }

  public meant(key: string): string {
    return key.startsWith(EKS) ? AWS + key.slice(EKS.length) : key;
  }

  public checkOwnKey(checks: Checks, shown: string, key: string): boolean {
    const labels = words(LABELS).map((name) => EKS + name);
    if (key.startsWith(AWS)) {
      const remedy = labels.includes(this.spelt(key)) ? `Write "${this.spelt(key)}".` : `Use a label of ${EKS}.`;
      checks.refuse(`${shown} is a label of Karpenter's nodes, which Auto Mode's lack. ${remedy}`);
    } else if (key === 'node.kubernetes.io/windows-build') {
      checks.refuse(`${shown} is for Windows, and Auto Mode runs only Linux. Use a node group.`);
    } else if (!key.startsWith(EKS)) {
      return false;
    } else if (!labels.includes(key)) {
      const meant = misspelling(key, labels);
      checks[meant ? 'refuse' : 'warn'](
        `${shown} is not one of Auto Mode's labels that cdktf-eks knows. ${meant ? `Did you mean "${meant}"?` : 'Unless it is a newer one, the apply fails or no node launches.'}`,
      );
    }
    return true;
  }

  public require(checks: Checks, minor: number, what: string): void {
    if (minor > this.minor) {
      checks.warn(`${what} came with Karpenter 1.${minor}, and Auto Mode may not have it yet. Then the apply fails.`);
    }
  }
}

export const SIZE_NEED: TypeNeed = {
  least: 1,
  figureOf: ({ name, vcpu }) => Number(vcpu > 1 && !/\.(nano|micro|small)$/.test(name)),
  ask: 'Auto Mode launches no type with one vCPU, and no nano, micro or small one, and the pool admits no other',
  lack: () => 'is too small',
  remedy: 'Choose larger instanceTypes.',
  isKnownToKarpenter: true,
};
