import type { LaunchTemplateConfig } from '@cdktf/provider-aws/lib/launch-template';
import { type Checks, show } from '../core/checks';
import { allMatch, atMost, lengthOf } from '../core/logic';
import { type Fields, choice, flag, integer, literal, required, struct } from '../core/readers';
import { instanceFacts } from './instance-facts';
import type { TypeNeed } from './type-needs';

/** How much of its processor an instance uses. */
export interface CpuOptions {
  /** How many cores. */
  readonly coreCount: number;

  /** With 1, multithreading is off. */
  readonly threadsPerCore: number;
}

/** Settings of a group's instances that only EC2 acts on. */
export interface InstanceSettings {
  /**
   * Whether CloudWatch gets the instances' metrics each minute, at a charge, and not every five.
   * @default false
   */
  readonly detailedMonitoring?: boolean;

  /**
   * Whether burstable types are throttled or billed once their credits are spent.
   * @default - the account's default for the family
   */
  readonly cpuCredits?: 'standard' | 'unlimited';

  /**
   * Fewer cores or threads than the type has. For a group of one type.
   * @default - all of them
   */
  readonly cpuOptions?: CpuOptions;

  /**
   * Whether the instances can run Nitro Enclaves.
   * @default false
   */
  readonly enclaves?: boolean;

  /**
   * Whether the instance metadata service also answers without a token, for old software. Every pod can then use the node's role.
   * @default false
   */
  readonly allowImdsV1?: boolean;
}

export const INSTANCE_SETTING_FIELDS: Fields<InstanceSettings> = {
  detailedMonitoring: flag,
  cpuCredits: choice(['standard', 'unlimited']),
  cpuOptions: struct<CpuOptions>({
    coreCount: required(literal(integer(1, 1024))),
    threadsPerCore: required(literal(integer(1, 2))),
  }),
  enclaves: flag,
  allowImdsV1: flag,
};

const BURSTABLE = /^t\d/;

export const ENCLAVE_NEED: TypeNeed = {
  least: 1,
  figureOf: ({ name, isNitro, vcpu }) => Number(isNitro && vcpu > 1 && !BURSTABLE.test(name)),
  ask: 'enclaves (true) needs a Nitro type that is not burstable and has a vCPU to spare',
  lack: () => 'is not one',
  remedy: 'Choose a type such as m7i.xlarge.',
};

export function checkInstanceSettings(
  checks: Checks,
  { cpuCredits, cpuOptions }: InstanceSettings,
  types: string[],
): void {
  checks.require(
    !cpuCredits || allMatch(types, BURSTABLE),
    () => `cpuCredits (${show(cpuCredits)}) is for burstable types, such as t3.large. Remove it, or have only those.`,
  );
  if (cpuOptions) {
    const { coreCount, threadsPerCore } = cpuOptions;
    const { vcpu = Infinity } = instanceFacts(types[0]) ?? {};
    checks.require(
      atMost(lengthOf(types), 1),
      () => `cpuOptions (${coreCount} cores) is valid for one type at a time. State one in instanceTypes.`,
    );
    checks.require(
      coreCount * threadsPerCore <= vcpu,
      () =>
        `cpuOptions (${coreCount} cores of ${threadsPerCore} threads) is more than the ${vcpu} vCPUs of ${types[0]}. Lower it.`,
    );
  }
}

export function templateSettings(settings: InstanceSettings): LaunchTemplateConfig {
  const { detailedMonitoring, cpuCredits, cpuOptions, enclaves } = settings;
  return {
    monitoring: detailedMonitoring ? { enabled: true } : undefined,
    creditSpecification: cpuCredits && { cpuCredits },
    cpuOptions,
    enclaveOptions: enclaves ? { enabled: true } : undefined,
  };
}
