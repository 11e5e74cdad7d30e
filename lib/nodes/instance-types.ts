import { type Checks, nearest, show } from '../core/checks';
import type { Condition } from '../core/expression';
import { allMatch, and } from '../core/logic';
import { text } from '../core/readers';
import { holdsToken, isToken } from '../core/tokens';
import type { Hardware } from '../os/family';
import { type InstanceFacts, instanceFacts, knownFamilies, podsByPrefixes, typesOfFamily } from './instance-facts';

// EC2's naming rules, for tokens and for types that are newer than the table.
const WELL_FORMED =
  /^([a-z]+\d+[a-z]*(-[a-z0-9]+)?|u-\d+tb\d)\.(nano|micro|small|medium|large|([1-9]\d*)?xlarge|metal(-\d+xl)?)$/;
const ARM = /^(a1\.|[a-z]+\d+g|p\d+e-gb)/;
const NVIDIA = /^(gr?|p)\d+([b-z][a-z]*)?[.-]/;
const NEURON = /^(inf|trn)\d/;
const EBS_ONLY = /^([at]\d+|[cmr]([4-9]|\d\d+)|x8|hpc[6-8]|inf[12]|g5g)[a-ce-z-]*\./;
const XEN = /^(c[134]|d2|f1|h1|i[23]|m[1-4]|p3|r[34]|t[12]|x1e?)\./;

const OLDEST_GROWING_GENERATION = 7;

function typesOf(family: string): string[] {
  return typesOfFamily(family).map(({ name }) => name);
}

export const instanceType = text({ maxLength: 64, trustTokens: true, clean: (type) => type.trim().toLowerCase() });

/** The hardware that the user stated. It vouches for types that are newer than the table. */
export interface StatedHardware {
  readonly architecture?: Hardware['architecture'];
  readonly accelerator?: Hardware['accelerator'];
}

/** Whether a family that the table lacks can be a new one. AWS adds none to old generations, so `t3g` is a slip. */
function isNewFamily(family: string): boolean {
  const seriesOf = (name: string): string | undefined => /^[a-z]+/.exec(name)?.[0];
  const generationOf = (name: string): number => Number(/\d+/.exec(name)?.[0]);
  const series = knownFamilies().filter((each) => seriesOf(each) === seriesOf(family));
  const newest = Math.max(...series.map(generationOf));
  return series.length > 0 && generationOf(family) >= Math.min(newest, OLDEST_GROWING_GENERATION);
}

/** Refuses a misspelt type. Returns whether it can be used. */
export function checkInstanceType(checks: Checks, type: string, isVouchedFor: boolean): boolean {
  const [family] = type.split('.');
  const siblings = typesOf(family);
  if (isToken(type) || siblings.includes(type)) {
    return true;
  }
  if (type.startsWith('mac')) {
    checks.refuse(`instanceTypes (${show(type)}) is a Mac, for which EKS has no image. Choose another.`);
  } else if (WELL_FORMED.test(type) && (isVouchedFor || (siblings.length === 0 && isNewFamily(family)))) {
    checks.warn(
      `instanceTypes (${show(type)}) is not in the table of cdktf-eks, so its hardware is read from its name. Check that the region offers it.`,
    );
    return true;
  } else {
    const meant = nearest(type, siblings.length > 0 ? siblings : knownFamilies().flatMap(typesOf));
    const ifNew = WELL_FORMED.test(type) ? ' If it is a new type, state its architecture too.' : '';
    checks.refuse(`instanceTypes (${show(type)}) is not an instance type. Did you mean "${meant}"?${ifNew}`);
  }
  return false;
}

export function hardwareOfType(type: string): Hardware {
  return (
    instanceFacts(type) ?? {
      architecture: ARM.test(type) ? 'arm64' : 'x86_64',
      accelerator: NVIDIA.test(type) ? 'nvidia' : NEURON.test(type) ? 'neuron' : 'none',
    }
  );
}

/** The one kind of hardware that all the types have, since they share one image. */
export function commonHardware(checks: Checks, types: string[], stated: StatedHardware): Hardware {
  const literals = (isToken(types) ? [] : types).filter(
    (type) => !isToken(type) && checkInstanceType(checks, type, stated.architecture !== undefined),
  );
  const first = literals.length > 0 ? hardwareOfType(literals[0]) : undefined;
  const hardware: Hardware = {
    architecture: stated.architecture ?? first?.architecture ?? 'x86_64',
    accelerator: stated.accelerator ?? first?.accelerator ?? 'none',
  };
  for (const aspect of ['architecture', 'accelerator'] as const) {
    const listed = (): string => literals.map((type) => `${type} is ${hardwareOfType(type)[aspect]}`).join(', ');
    // Stating an accelerator is how to run, say, GPU types on the plain image.
    const isOverridden = aspect === 'accelerator' && stated.accelerator !== undefined;
    if (!isOverridden && literals.some((type) => hardwareOfType(type)[aspect] !== hardware[aspect])) {
      checks.refuse(
        stated[aspect]
          ? `${aspect} (${show(stated[aspect])}) is not that of instanceTypes: ${listed()}. Remove it, or choose other types.`
          : `instanceTypes mixes ${aspect}s, which one image cannot serve: ${listed()}. Use one group for each.`,
      );
    }
  }
  if (holdsToken(types)) {
    const hasAccelerator = and(
      allMatch(types, NVIDIA, hardware.accelerator === 'nvidia'),
      allMatch(types, NEURON, hardware.accelerator === 'neuron'),
    );
    checks.require(
      and(
        allMatch(types, WELL_FORMED),
        allMatch(types, ARM, hardware.architecture === 'arm64'),
        stated.accelerator !== undefined || hasAccelerator,
      ),
      () =>
        `instanceTypes (a token) must all be types of architecture ${hardware.architecture} and accelerator ${hardware.accelerator}. State architecture and accelerator to match.`,
    );
  }
  return hardware;
}

/** Whether every type passes a test: by the table where it has the type, and otherwise by its name. */
function areAll(types: string[], test: (facts: InstanceFacts) => boolean, names: RegExp, wanted: boolean): Condition {
  return holdsToken(types)
    ? allMatch(types, names, wanted)
    : types.every((type) => {
        const facts = instanceFacts(type);
        return facts ? test(facts) : names.test(type) === wanted;
      });
}

export function areAllNitro(types: string[]): Condition {
  return areAll(types, ({ isNitro }) => isNitro, XEN, false);
}

/** Whether it is certain that none of the types has disks of its own. */
export function areAllEbsOnly(types: string[]): Condition {
  return areAll(types, ({ hasDisks }) => !hasDisks, EBS_ONLY, true);
}

/** The most pods that every one of the types takes with prefix delegation, if they all support it. */
export function maxPodsWithPrefixes(types: string[]): number | undefined {
  if (areAllNitro(types) === false) {
    return undefined;
  }
  const limitOf = (type: string): number => {
    const facts = instanceFacts(type);
    return facts ? podsByPrefixes(facts) : /\.(metal|([89]|\d\d+)xlarge)/.test(type) ? 250 : 110;
  };
  return Math.min(...types.map(limitOf));
}
