import { hcl } from '../core/expression';

export const MEBIBYTE = 2 ** 20;
export const GIBIBYTE = 2 ** 30;

const PREFIXES = 'KMGTPE';

/** A quantity such as `250m` or `1.5Gi`, in cores or bytes. Undefined for anything else, such as a token or a share. */
export function amountOf(quantity: unknown): number | undefined {
  const [, digits, prefix, binary] = /^(\d+(?:\.\d+)?)(?:([mkKMGTPE])(i)?)?$/.exec(String(quantity)) ?? [];
  if (digits === undefined) {
    return undefined;
  }
  const power = prefix === undefined ? 0 : PREFIXES.indexOf(prefix.toUpperCase()) + 1;
  return prefix === 'm' ? Number(digits) / 1000 : Number(digits) * (binary ? 1024 : 1000) ** power;
}

/** The same for a token, as Terraform works it out. Anything but a quantity counts as none. */
export function amountAtPlan(quantity: string): number {
  const units = ['', 'm', 'k', ...[...PREFIXES].flatMap((prefix) => [prefix, `${prefix}i`])];
  const factors = Object.fromEntries(units.map((unit) => [unit, amountOf(`1${unit}`)]));
  return hcl`try(regex("^[0-9.]+", ${quantity}) * ${factors}[replace(${quantity}, "/^[0-9.]+/", "")], 0)`.number;
}
