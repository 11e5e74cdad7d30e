import type { TerraformProvider } from 'cdktf';
import { ARN_KINDS } from '../core/arn-kinds';
import { type ArnKind, arnOf } from '../core/arns';
import { ipv4Cidr, tags } from '../core/aws-readers';
import { type Checks, show } from '../core/checks';
import { COMPONENT_FIELDS, type ComponentProps } from '../core/component';
import { choice, flag, integer, listOf, literal, readProps, struct, text } from '../core/readers';
import { providerOfThisStack } from '../core/stack-provider';
import { MOST_ZONES, ZONES_IN_RANGE } from './layout';
import { checkRanges, checkSpareRange } from './range-rules';

/** Props of `Network`. */
export interface NetworkProps extends ComponentProps {
  /**
   * The VPC's IPv4 range, from /16 to /22. It cannot change later.
   * @default '10.0.0.0/16'
   */
  readonly cidr?: string;

  /**
   * A further range for pods, such as 100.64.0.0/16, from /16 to /22. It is split into `podSubnetIds`.
   * @default - no subnets for pods
   */
  readonly podCidr?: string;

  /**
   * A further range for the zones past the third and for Local Zones, from /16 to /22. It is split as `cidr` is.
   * @default - they share the last sixteenth of `cidr`
   */
  readonly secondaryCidr?: string;

  /**
   * From two to six. More can be added later.
   * @default 2, or as many as `zones` names
   */
  readonly zoneCount?: number;

  /**
   * From two to six zones by name. A zone's place in the list decides its ranges, so add to the end only.
   * @default - the region's first zones that EKS serves, looked up once and held
   */
  readonly zones?: string[];

  /**
   * Up to three Local Zones that the account has opted in to, for `localZoneSubnetIds`. Add to the end only.
   * @default - none
   */
  readonly localZones?: string[];

  /**
   * What new instances, and so nodes, are named after: their address or their id. To go back, state 'ip-name'.
   * @default - EC2's, which is 'ip-name'
   */
  readonly hostnameType?: 'ip-name' | 'resource-name';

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
   * Further tags for the pods' subnets.
   * @default - none
   */
  readonly podSubnetTags?: Record<string, string>;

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
  podCidr: ipv4Cidr,
  secondaryCidr: ipv4Cidr,
  zoneCount: literal(integer(2, MOST_ZONES)),
  zones: listOf(
    text({ pattern: /^[a-z]+(-[a-z]+)+-\d+[a-z]$/, expected: "a zone's name such as eu-west-1a", clean: lowerCase }),
    { min: 2, max: MOST_ZONES },
  ),
  localZones: listOf(
    text({
      pattern: /^[a-z]+(-[a-z]+)+-\d+-[a-z]+-\d+[a-z]$/,
      expected: "a Local Zone's name such as us-west-2-lax-1a",
      clean: lowerCase,
    }),
    { max: ZONES_IN_RANGE },
  ),
  hostnameType: choice(['ip-name', 'resource-name']),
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
  podSubnetTags: tags,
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
  checkRanges(checks, spec);
  checkSpareRange(checks, spec, spec.zoneCount, spec.localZones?.length ?? 0);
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
  checks.require(
    spec.podCidr !== undefined || !spec.podSubnetTags,
    () => 'podSubnetTags has no effect without podCidr. State that, or remove it.',
  );
  return spec;
}

function checkZones(checks: Checks, { zones, zoneCount, localZones }: NetworkSpec): void {
  if (zones && zones.length !== zoneCount) {
    checks.refuse(`zoneCount (${zoneCount}) differs from the ${zones.length} names in zones. Remove it.`);
  }
  for (const [prop, names] of Object.entries({ zones, localZones })) {
    if (names && new Set(names).size < names.length) {
      checks.refuse(`${prop} (${names.join(', ')}) names a zone twice. Name different ones.`);
    }
  }
}
