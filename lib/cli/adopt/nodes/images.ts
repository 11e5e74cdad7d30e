// The props that come to an AMI type. Source of the types: the EKS API reference, CreateNodegroup.
import { hardwareOfType } from '../../../nodes/instance-types';
import type { Hardware } from '../../../os/family';
import { Call } from '../draft';
import { type Props, unless } from './old-group';

export type System = 'amazonLinux2023' | 'amazonLinux2' | 'bottlerocket' | 'windows';

const SYSTEMS: [RegExp, System][] = [
  [/^AL2023_(x86_64|ARM_64)_(STANDARD|NVIDIA|NEURON)$/, 'amazonLinux2023'],
  [/^AL2_(x86_64(_GPU)?|ARM_64)$/, 'amazonLinux2'],
  [/^BOTTLEROCKET_(x86_64|ARM_64)(_NVIDIA)?(_FIPS)?$/, 'bottlerocket'],
  [/^WINDOWS_(CORE|FULL)_\d{4}_x86_64$/, 'windows'],
];

export function systemOf(amiType: string): System | undefined {
  return SYSTEMS.find(([pattern]) => pattern.test(amiType))?.[1];
}

export function osProp(system: System, options?: Props): Call {
  return new Call('OperatingSystem', system, options);
}

export function osOfAmiType(amiType: string): Call | undefined {
  const system = systemOf(amiType);
  const [, edition, year] = amiType.toLowerCase().split('_');
  const options =
    system === 'windows'
      ? { version: unless(year, '2022'), edition: unless(edition, 'core') }
      : { fips: unless(amiType.endsWith('_FIPS')) };
  return system && system !== 'amazonLinux2023'
    ? osProp(system, Object.values(options).some(Boolean) ? options : undefined)
    : undefined;
}

/** Stated only where the types would choose another image, or do not agree on one. */
export function acceleratorProp(types: string[], amiType = ''): Hardware['accelerator'] | undefined {
  const ofTypes = [...new Set(types.map((type) => hardwareOfType(type).accelerator))];
  const accelerator = acceleratorOf(amiType, ofTypes);
  return ofTypes.length === 1 && ofTypes[0] === accelerator ? undefined : accelerator;
}

function acceleratorOf(amiType: string, ofTypes: Hardware['accelerator'][]): Hardware['accelerator'] {
  const agreed = ofTypes.length === 1 ? ofTypes[0] : 'none';
  const system = systemOf(amiType);
  if (!system) {
    return agreed;
  }
  // Amazon Linux 2 has one image for both accelerators, and Bottlerocket's plain one has the Neuron driver.
  const isNeuron = agreed === 'neuron' && (amiType.endsWith('_GPU') || system === 'bottlerocket');
  if (amiType.includes('_NVIDIA')) {
    return 'nvidia';
  }
  return isNeuron || amiType.endsWith('_NEURON') ? 'neuron' : amiType.endsWith('_GPU') ? 'nvidia' : 'none';
}
