// Terraform's addresses, such as `module.eks["a.b"].aws_eks_addon.this[0]`. A key can hold any character.

const KEY = /\[(?:\d+|"(?:[^"\\]|\\.)*")\]/g;
const MODULE = /module\.[^.[]+(?:\[(?:\d+|"(?:[^"\\]|\\.)*")\])?\./gy;

/** The block that declares an instance: its address with no keys. */
export function blockOf(address: string): string {
  return address.replace(KEY, '');
}

/** The modules that hold a resource, outermost first. */
export function modulesOf(address: string): string[] {
  return Array.from(address.matchAll(MODULE), (step) => address.slice(0, step.index + step[0].length - 1));
}
