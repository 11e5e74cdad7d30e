import type { EgressOnlyInternetGateway } from '@cdktf/provider-aws/lib/egress-only-internet-gateway';
import type { Eip } from '@cdktf/provider-aws/lib/eip';
import type { InternetGateway } from '@cdktf/provider-aws/lib/internet-gateway';
import type { NatGateway } from '@cdktf/provider-aws/lib/nat-gateway';
import type { Vpc as VpcBinding } from '@cdktf/provider-aws/lib/vpc';
import type { Construct } from 'constructs';
import { Aws } from '../core/aws';
import { Checks } from '../core/checks';
import { Component } from '../core/component';
import { knownByTraits } from '../core/renames';
import type { Resource } from '../core/resource';
import { createEndpoints } from './endpoints';
import { createGuestSubnet } from './guest-subnet';
import { type NetworkProps, readNetworkProps } from './props';
import { Subnet } from './subnet';
import { Vpc } from './vpc';
import { type Zone, chooseLocalZones, chooseZones } from './zones';

/** A VPC for EKS. Whatever is given one of its subnets waits for that subnet's routes, NAT gateway and endpoints. */
export class Network extends Component {
  /** The VPC's id. */
  public readonly vpcId: string;

  /** The VPC's IPv4 range. */
  public readonly cidr: string;

  /** The zones' names, in the order of the lists of subnets. */
  public readonly zones: string[];

  /** One subnet in each zone, for the cluster, its nodes and internal load balancers. */
  public readonly privateSubnetIds: string[];

  /** One subnet in each zone, for public load balancers. Empty without public subnets. */
  public readonly publicSubnetIds: string[];

  /** One subnet in each zone and Local Zone, for `coreAddons.vpcCni.podSubnetIds`. Empty without `podCidr`. */
  public readonly podSubnetIds: string[];

  /** One private subnet in each of `localZones`, for the `subnetIds` of nodes. */
  public readonly localZoneSubnetIds: string[];

  /** The private subnets' route tables, for routes of your own. */
  public readonly privateRouteTableIds: string[];

  /** The addresses that the private subnets' traffic leaves from. */
  public readonly natPublicIps: string[];

  /** The provider's own object for the VPC, for settings that have no prop here. */
  public readonly resource: VpcBinding;

  public constructor(scope: Construct, id: string, props: NetworkProps = {}) {
    super(scope, id, props);
    const checks = new Checks(this);
    const spec = readNetworkProps(checks, props);
    checks.done();

    knownByTraits(this, 'network', spec.cidr);
    const aws = new Aws(this, spec);
    const zones = chooseZones(this, aws, spec, checks);
    const localZones = chooseLocalZones(this, aws, spec, checks);
    const vpc = new Vpc(this, aws, spec, checks);
    const privateSubnets = zones.map((zone) => new Subnet(vpc, 'Private', zone));
    const publicSubnets = spec.publicSubnets ? createPublicSubnets(vpc, zones) : [];
    const addresses = spec.natGateways === 'none' ? [] : routeThroughNat(vpc, privateSubnets, publicSubnets);
    const endpoints = createEndpoints(vpc, privateSubnets);
    privateSubnets.forEach((subnet) => subnet.waitFor(...endpoints));

    vpc.resource.dependOn(...this._after);
    this.resource = vpc.resource.element;
    this.vpcId = vpc.id;
    this.cidr = spec.cidr;
    this.zones = zones.map(({ name }) => name);
    this.privateSubnetIds = privateSubnets.map((subnet) => subnet.id);
    this.publicSubnetIds = publicSubnets.map((subnet) => subnet.id);
    // A Local Zone has no NAT gateway or endpoints, and uses those of the first zone.
    const guest = (kind: 'Pods' | 'Private', zone: Zone): string =>
      createGuestSubnet(vpc, kind, zone, privateSubnets[zone.prop === 'zones' ? zone.index : 0]);
    this.podSubnetIds = spec.podCidr ? [...zones, ...localZones].map((zone) => guest('Pods', zone)) : [];
    this.localZoneSubnetIds = localZones.map((zone) => guest('Private', zone));
    this.privateRouteTableIds = privateSubnets.map(({ routeTableId }) => routeTableId);
    this.natPublicIps = addresses.map((address) => address.text('public_ip'));
  }
}

function createPublicSubnets(vpc: Vpc, zones: Zone[]): Subnet[] {
  const gatewayId = vpc.aws
    .resource<typeof InternetGateway>(vpc.scope, 'InternetGateway', 'aws_internet_gateway', {
      vpcId: vpc.id,
      tags: vpc.named(),
    })
    .text('id');
  return zones.map((zone) => {
    const subnet = new Subnet(vpc, 'Public', zone);
    subnet.routeIpv4({ gatewayId });
    if (vpc.spec.dualStack) {
      subnet.routeIpv6({ gatewayId });
    }
    return subnet;
  });
}

/** Gives the private subnets their way out, and returns the gateways' addresses. */
function routeThroughNat(vpc: Vpc, privateSubnets: Subnet[], publicSubnets: Subnet[]): Resource<typeof Eip>[] {
  const { aws, spec } = vpc;
  const hosts = spec.natGateways === 'single' ? publicSubnets.slice(0, 1) : publicSubnets;
  const gateways = hosts.map((host) => {
    const tags = vpc.named(host.zone.name);
    const address = aws.resource<typeof Eip>(host, 'NatAddress', 'aws_eip', { domain: 'vpc', tags });
    const config = { allocationId: address.text('allocation_id'), subnetId: host.id, tags };
    return { address, id: aws.resource<typeof NatGateway>(host, 'Nat', 'aws_nat_gateway', config).text('id') };
  });
  privateSubnets.forEach((subnet, index) => subnet.routeIpv4({ natGatewayId: (gateways[index] ?? gateways[0]).id }));
  if (spec.dualStack) {
    const gateway = aws.resource<typeof EgressOnlyInternetGateway>(
      vpc.scope,
      'EgressOnlyGateway',
      'aws_egress_only_internet_gateway',
      { vpcId: vpc.id, tags: vpc.named() },
    );
    privateSubnets.forEach((subnet) => subnet.routeIpv6({ egressOnlyGatewayId: gateway.text('id') }));
  }
  return gateways.map(({ address }) => address);
}
