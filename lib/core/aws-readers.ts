// Readers for AWS's own kinds of value.
import { TerraformProvider } from 'cdktf';
import { ARN_KINDS, plainKind } from './arn-kinds';
import { arnOf } from './arns';
import { type Checks, show } from './checks';
import { hcl } from './expression';
import { libraries } from './libraries';
import { withFirstAddress } from './ranges';
import { type Reader, mapOf, objectThat, refined, scalar, text } from './readers';
import { LONGEST_TAG_KEY, LONGEST_TAG_VALUE, MOST_TAGS, isLonger } from './tag-rules';
import { isToken } from './tokens';

export { MOST_TAGS };

/** An id such as `subnet-0abc`. */
export function awsId(prefix: string): Reader<string> {
  return text({
    pattern: new RegExp(`^${prefix}-[0-9a-z][\\w-]*$`),
    expected: `an id that starts with "${prefix}-", in lower case`,
    maxLength: 64,
    trustTokens: true,
  });
}

/** An ARN of a service, where the provider can use it. `resource` is how its last field starts, such as `policy/`. */
export function arn(service: string, resource = ''): Reader<string> {
  return arnOf(ARN_KINDS[`${service} ${resource}`] ?? plainKind(service, resource));
}

const OCTET = '(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)';
const IPV4_CIDR = `(${OCTET}\\.){3}${OCTET}/(3[0-2]|[12]?\\d)`;

/** AWS and the provider take a range only by its first address. */
function atFirstAddress(range: string, path: string, checks: Checks): string | undefined {
  const problem = (): string => `${path} (${show(range)}) must start at the first address of its range`;
  if (isToken(range)) {
    // IPv6 has many spellings.
    const isFirst = hcl`try(strcontains(${range}, ":") || cidrsubnet(${range}, 0, 0) == ${range}, true)`;
    checks.require(isFirst, () => `${problem()}, as 10.0.0.0/16 does.`);
    return range;
  }
  const [address] = range.split('/');
  if (address.includes(':') && !libraries.net().isIPv6(address)) {
    return checks.refuse(`${path} (${show(range)}) must be an address range, such as 2001:db8::/32.`);
  }
  const meant = withFirstAddress(range);
  return meant ? checks.refuse(`${problem()}. Did you mean "${meant}"?`) : range;
}

export const ipv4Cidr = refined(
  text({ pattern: new RegExp(`^${IPV4_CIDR}$`), expected: 'an IPv4 range such as 10.0.0.0/16' }),
  atFirstAddress,
);

export const cidr = refined(
  text({
    pattern: new RegExp(`^(${IPV4_CIDR}|[0-9a-fA-F]*:[0-9a-fA-F:]+/(12[0-8]|1[01]\\d|[1-9]?\\d))$`),
    expected: 'an address range with its prefix length, such as 203.0.113.4/32',
  }),
  atFirstAddress,
);

const tagKey = refined(text({ maxLength: LONGEST_TAG_KEY }), (key, path, checks) =>
  /^aws:/i.test(key) ? checks.refuse(`${path} (${show(key)}) starts with "aws:", which AWS reserves. Rename it.`) : key,
);

const tagValue = refined(scalar, (value, path, checks) =>
  isToken(value) || !isLonger(value, LONGEST_TAG_VALUE)
    ? value
    : checks.refuse(`${path} (${show(value)}) is over AWS's limit of ${LONGEST_TAG_VALUE} characters. Shorten it.`),
);

/** What every service asks of tags. The rest depends on where they go, and is in `tag-rules.ts`. */
export const tags = mapOf(tagKey, tagValue, MOST_TAGS);

/** A provider construct of one type, such as `aws`. */
export function provider(type: string): Reader<TerraformProvider> {
  return objectThat(
    (value) => TerraformProvider.isTerraformProvider(value) && value.terraformResourceType === type,
    `a construct of the "${type}" provider`,
  );
}

/** Of a cluster, and of most that EKS holds for one. */
export const eksName = text({
  pattern: /^[A-Za-z0-9][\w-]*$/,
  expected: 'letters, digits, - and _, starting with a letter or digit',
  maxLength: 100,
});
