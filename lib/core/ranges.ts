// Address ranges. Patterns mean the same in RE2, so that a plan can judge a variable by them.
import { type Condition, hcl } from './expression';
import { libraries } from './libraries';
import { isToken } from './tokens';

const RFC_1918 =
  '10\\..*/([89]|[1-3]\\d)|172\\.(1[6-9]|2\\d|3[01])\\..*/(1[2-9]|[23]\\d)|192\\.168\\..*/(1[6-9]|[23]\\d)';
const CARRIER_GRADE = '100\\.(6[4-9]|[7-9]\\d|1[01]\\d|12[0-7])\\..*/[1-3]\\d';

/** Wholly within 10.0.0.0/8, 172.16.0.0/12 or 192.168.0.0/16. */
export const PRIVATE_RANGE = new RegExp(`^(${RFC_1918})$`);

/** The same, or within 100.64.0.0/10. */
export const PRIVATE_OR_SHARED_RANGE = new RegExp(`^(${RFC_1918}|${CARRIER_GRADE})$`);

/** Wholly within 0.0.0.0/8, or among the loopback, link-local or multicast addresses. */
export const RESERVED_RANGE = /^((0|127|169\.254|22[4-9]|23\d)\..*\/([89]|[1-3]\d))$/;

/** Whether two IPv4 ranges share no address. */
export function areApart(left: string, right: string): Condition {
  return isToken(left) || isToken(right)
    ? hcl`try(${startsOutside(left, right)} && ${startsOutside(right, left)}, true)`
    : !holdsStartOf(left, right) && !holdsStartOf(right, left);
}

function startsOutside(inner: string, outer: string): Condition {
  const widened = `${hcl`cidrhost(${inner}, 0)`}/${hcl`split("/", ${outer})[1]`}`;
  return hcl`(cidrhost(${widened}, 0) != cidrhost(${outer}, 0))`;
}

/** Whether a range holds an address, or the first one of another range. */
export function holdsStartOf(outer: string, inner: string): boolean {
  const familyOf = (range: string): 'ipv4' | 'ipv6' => (range.includes(':') ? 'ipv6' : 'ipv4');
  const [address, prefixLength] = outer.split('/');
  const block = new (libraries.net().BlockList)();
  block.addSubnet(address, Number(prefixLength), familyOf(outer));
  return block.check(inner.split('/')[0], familyOf(inner));
}

/** The range as it is written with its first address, if it is written with another. Node has no such arithmetic. */
export function withFirstAddress(range: string): string | undefined {
  const [address, prefixLength] = range.split('/');
  const isV6 = address.includes(':');
  const bits = isV6 ? 16 : 8;
  const groups = isV6 ? ipv6Groups(address) : address.split('.').map(Number);
  const masked = groups.map((group, index) => {
    const hostBits = Math.min(Math.max((index + 1) * bits - Number(prefixLength), 0), bits);
    return (group >> hostBits) << hostBits;
  });
  if (masked.every((group, index) => group === groups[index])) {
    return undefined;
  }
  const first = isV6
    ? new (libraries.net().SocketAddress)({
        address: masked.map((group) => group.toString(16)).join(':'),
        family: 'ipv6',
      }).address
    : masked.join('.');
  return `${first}/${prefixLength}`;
}

function ipv6Groups(address: string): number[] {
  const [before, after = []] = address.split('::').map((half) => half.split(':').filter(Boolean));
  const zeros = new Array<string>(8 - before.length - after.length).fill('0');
  return [...before, ...zeros, ...after].map((group) => parseInt(group, 16));
}
