import type { TerraformProvider } from 'cdktf';
import { ARN_KINDS } from '../core/arn-kinds';
import { type ArnKind, arnOf } from '../core/arns';
import { ipv4Cidr, tags } from '../core/aws-readers';
import { type Checks, show } from '../core/checks';
import { COMPONENT_FIELDS, type ComponentProps } from '../core/component';
import { matches, not } from '../core/logic';
import { RESERVED_RANGE } from '../core/ranges';
import { choice, flag, integer, listOf, literal, readProps, struct, text } from '../core/readers';
import { providerOfThisStack } from '../core/stack-provider';

/** Props of `Network`. */
export interface NetworkProps extends ComponentProps {
  /**
   * The VPC's IPv4 range, from /16 to /22. It cannot change later.
   * @default '10.0.0.0/16'
   */
  readonly cidr?: string;

  /**
   * Two or three. A third can be added later.
   * @default 2, or as many as `zones` names
   */
  readonly zoneCount?: number;

  /**
   * Two or three zones by name. A zone's place in the list decides its ranges, so add to the end only.
   * @default - the region's first zones that EKS serves, looked up once and held
   */
  readonly zones?: string[];

  /**
   * How private subnets reach the internet. One gateway costs least; one in each zone survives the loss of a zone.
   * @default 'single', or 'none' with `externalEgress`
   */
  readonly natGateways?: 'single' | 'per-zone' | 'none';

  /**
   * States that you route the private subnets to the internet yourself, such as through a transit gateway.
   * @default false
   */
  readonly externalEgress?: boolean;

  /**
   * Whether there are public subnets and an internet gateway.
   * @default - true unless `natGateways` is 'none'
   */
  readonly publicSubnets?: boolean;

  /**
   * Whether instances in the public subnets get public addresses, which nodes there need.
   * @default false
   */
  readonly assignPublicIps?: boolean;

  /**
   * Whether the VPC and its subnets also have IPv6 ranges, which an IPv6 cluster needs.
   * @default false
   */
  readonly dualStack?: boolean;

  /**
   * Whether to add the interface endpoints that nodes, add-ons and controllers use. Each is billed by zone and hour.
   * @default - true if the private subnets have no way to the internet
   */
  readonly endpoints?: boolean;

  /**
   * Further services to add interface endpoints for, such as `secretsmanager`.
   * @default - none
   */
  readonly extraEndpoints?: string[];

  /**
   * An S3 bucket, or a folder in one, that receives the VPC's flow logs.
   * @default - no flow logs
   */
  readonly flowLogBucketArn?: string;

  /**
   * Tags for every resource.
   * @default - none
   */
  readonly tags?: Record<string, string>;

  /**
   * Further tags for the private subnets.
   * @default - only the one by which internal load balancers find them
   */
  readonly privateSubnetTags?: Record<string, string>;

  /**
   * Further tags for the public subnets.
   * @default - only the one by which public load balancers find them
   */
  readonly publicSubnetTags?: Record<string, string>;

  /**
   * The AWS provider of every resource.
   * @default - the stack's provider that has no alias
   */
  readonly provider?: TerraformProvider;
}

const lowerCase = (name: string): string => name.trim().toLowerCase();

/** Source: `LogDestination` in the CreateFlowLogs reference. */
const FLOW_LOG_BUCKET: ArnKind = {
  ...ARN_KINDS['s3 '],
  mistakes: [
    [/\*/, 'has a wildcard. Name the bucket, or a folder in it.'],
    [/\/AWSLogs(\/|$)/, 'names the folder AWSLogs, which AWS reserves and adds itself. Leave it out.'],
  ],
};

const PROPS = struct<NetworkProps>({
  ...COMPONENT_FIELDS,
  cidr: ipv4Cidr,
  zoneCount: literal(integer(2, 3)),
  zones: listOf(
    text({ pattern: /^[a-z]+(-[a-z]+)+-\d+[a-z]$/, expected: "a zone's name such as eu-west-1a", clean: lowerCase }),
    { min: 2, max: 3 },
  ),
  natGateways: choice(['single', 'per-zone', 'none']),
  externalEgress: flag,
  publicSubnets: flag,
  assignPublicIps: flag,
  dualStack: flag,
  endpoints: flag,
  extraEndpoints: listOf(
    literal(
      text({
        pattern: /^(?!.*amazonaws)[a-z0-9][a-z0-9.-]*$/,
        expected: "the end of a service's name, after the region, such as secretsmanager",
        maxLength: 64,
        clean: lowerCase,
      }),
    ),
    { max: 40 },
  ),
  flowLogBucketArn: arnOf(FLOW_LOG_BUCKET),
  tags,
  privateSubnetTags: tags,
  publicSubnetTags: tags,
  provider: providerOfThisStack('aws'),
});

type Defaulted = 'cidr' | 'zoneCount' | 'natGateways' | 'publicSubnets' | 'dualStack' | 'endpoints';

/** The props, checked and with their defaults. */
export type NetworkSpec = NetworkProps & Required<Pick<NetworkProps, Defaulted>> & { readonly hasEgress: boolean };

export function readNetworkProps(checks: Checks, props: NetworkProps): NetworkSpec {
  const stated = readProps(checks, PROPS, props);
  const { natGateways = stated.externalEgress ? 'none' : 'single' } = stated;
  const hasEgress = natGateways !== 'none' || stated.externalEgress === true;
  const spec = {
    cidr: '10.0.0.0/16',
    zoneCount: stated.zones?.length ?? 2,
    publicSubnets: natGateways !== 'none',
    dualStack: false,
    endpoints: !hasEgress,
    ...stated,
    natGateways,
    hasEgress,
  };
  checkRange(checks, spec.cidr);
  checkZones(checks, spec);
  if (natGateways !== 'none' && spec.externalEgress) {
    checks.refuse(`externalEgress (true) and natGateways (${show(natGateways)}) both route to the internet. Keep one.`);
  }
  if (natGateways !== 'none' && !spec.publicSubnets) {
    checks.refuse(`publicSubnets (false) leaves natGateways (${show(natGateways)}) no subnet. Set it to 'none'.`);
  }
  for (const prop of ['assignPublicIps', 'publicSubnetTags'] as const) {
    checks.require(
      spec.publicSubnets || !spec[prop],
      () => `${prop} has no effect without public subnets. Set publicSubnets to true, or remove it.`,
    );
  }
  return spec;
}

function checkRange(checks: Checks, cidr: string): void {
  // Past /22, a public subnet would be too small for a few load balancers.
  checks.require(matches(cidr, /\/(1[6-9]|2[0-2])$/), () => `cidr (${show(cidr)}) must be from /16 to /22.`);
  checks.require(
    not(matches(cidr, RESERVED_RANGE)),
    () =>
      `cidr (${show(cidr)}) is in 0.0.0.0/8, 127.0.0.0/8, 169.254.0.0/16 or 224.0.0.0/4, where no VPC can be. Use a private range, such as 10.0.0.0/16.`,
  );
}

function checkZones(checks: Checks, { zones, zoneCount }: NetworkSpec): void {
  if (zones && zones.length !== zoneCount) {
    checks.refuse(`zoneCount (${zoneCount}) differs from the ${zones.length} names in zones. Remove it.`);
  }
  if (zones && new Set(zones).size < zones.length) {
    checks.refuse(`zones (${zones.join(', ')}) names a zone twice. Name different ones.`);
  }
}
