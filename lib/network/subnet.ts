import type { Route, RouteConfig } from '@cdktf/provider-aws/lib/route';
import type { RouteTable } from '@cdktf/provider-aws/lib/route-table';
import type { RouteTableAssociation } from '@cdktf/provider-aws/lib/route-table-association';
import type { Subnet as AwsSubnet } from '@cdktf/provider-aws/lib/subnet';
import { Construct } from 'constructs';
import { hcl } from '../core/expression';
import type { Resource } from '../core/resource';
import { type SubnetFacts, describeSubnet } from '../core/subnets';
import type { Vpc } from './vpc';
import type { Zone } from './zones';

/** Each private subnet has a quarter of the VPC, for its pods. The public ones have a sixteenth, in the last quarter. */
const KINDS = {
  Private: { bits: 2, first: 0, role: 'kubernetes.io/role/internal-elb' },
  Public: { bits: 4, first: 12, role: 'kubernetes.io/role/elb' },
};

type RouteTarget = Omit<RouteConfig, 'routeTableId'>;

/** A subnet with a route table of its own. */
export class Subnet extends Construct {
  /** Read from the association, which is made last: whatever holds this id waits for the subnet's way out. */
  public readonly id: string;
  public readonly idBeforeRouting: string;
  public readonly routeTableId: string;
  private readonly association: Resource<typeof RouteTableAssociation>;

  public constructor(
    private readonly vpc: Vpc,
    kind: keyof typeof KINDS,
    public readonly zone: Zone,
  ) {
    super(vpc.scope, kind + zone.key);
    const { aws, spec } = vpc;
    const { bits, first, role } = KINDS[kind];
    const isPublic = kind === 'Public';
    const number = first + zone.index;
    const name = vpc.named(`${kind.toLowerCase()}-${zone.name}`);
    const ipv6 = {
      ipv6CidrBlock: hcl`cidrsubnet(${vpc.resource.text('ipv6_cidr_block')}, 8, ${number})`.text,
      assignIpv6AddressOnCreation: true,
    };
    const subnet = aws.resource<typeof AwsSubnet>(this, 'Resource', 'aws_subnet', {
      vpcId: vpc.id,
      availabilityZone: zone.name,
      cidrBlock: hcl`cidrsubnet(${spec.cidr}, ${bits}, ${number})`.text,
      ...(spec.dualStack ? ipv6 : {}),
      mapPublicIpOnLaunch: isPublic && spec.assignPublicIps === true,
      tags: { ...name, [role]: '1', ...(isPublic ? spec.publicSubnetTags : spec.privateSubnetTags) },
    });
    subnet.keep(
      'availability_zone',
      (was, now) =>
        `zones[${zone.index}] ("${now}") was "${was}", and a subnet cannot move. State zones with "${was}" in that place, and add new ones at the end.`,
    );
    this.idBeforeRouting = subnet.text('id');
    this.routeTableId = aws
      .resource<typeof RouteTable>(this, 'RouteTable', 'aws_route_table', { vpcId: vpc.id, tags: name })
      .text('id');
    this.association = aws.resource<typeof RouteTableAssociation>(this, 'Association', 'aws_route_table_association', {
      subnetId: this.idBeforeRouting,
      routeTableId: this.routeTableId,
    });
    this.id = this.association.text('subnet_id');
    describeSubnet(this.association.attribute('subnet_id'), {
      network: vpc.scope,
      aws,
      vpcId: vpc.id,
      vpcCidr: spec.cidr,
      zone: zone.key,
      zoneName: zone.name,
      isPublic,
      isDualStack: spec.dualStack,
      reach: this.reach(isPublic),
    });
  }

  public routeIpv4(target: RouteTarget): void {
    this.route('Ipv4', { destinationCidrBlock: '0.0.0.0/0', ...target });
  }

  public routeIpv6(target: RouteTarget): void {
    this.route('Ipv6', { destinationIpv6CidrBlock: '::/0', ...target });
  }

  /** Makes the subnet's users wait for these too. */
  public waitFor(...resources: Resource[]): void {
    this.association.dependOn(...resources);
  }

  private route(id: string, route: RouteTarget): void {
    this.waitFor(
      this.vpc.aws.resource<typeof Route>(this, id, 'aws_route', { routeTableId: this.routeTableId, ...route }),
    );
  }

  private reach(isPublic: boolean): SubnetFacts['reach'] {
    const { assignPublicIps, hasEgress, endpoints } = this.vpc.spec;
    if (isPublic ? assignPublicIps : hasEgress) {
      return 'internet';
    }
    return endpoints && !isPublic ? 'endpoints' : 'nothing';
  }
}
