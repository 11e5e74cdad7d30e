import type { Route, RouteConfig } from '@cdktf/provider-aws/lib/route';
import type { RouteTable } from '@cdktf/provider-aws/lib/route-table';
import type { RouteTableAssociation } from '@cdktf/provider-aws/lib/route-table-association';
import type { Subnet as AwsSubnet, SubnetConfig } from '@cdktf/provider-aws/lib/subnet';
import { Construct } from 'constructs';
import { hcl } from '../core/expression';
import type { Resource } from '../core/resource';
import { type SubnetFacts, describeSubnet } from '../core/subnets';
import { type SubnetKind, ZONES_IN_RANGE, numberOf, rangeOf } from './layout';
import type { NetworkSpec } from './props';
import type { Vpc } from './vpc';
import type { Zone } from './zones';

const ROLES = { Private: 'kubernetes.io/role/internal-elb', Public: 'kubernetes.io/role/elb' };

type RouteTarget = Omit<RouteConfig, 'routeTableId'>;

/** A subnet with a route table of its own. */
export class Subnet extends Construct {
  /** Read from the association, which is made last: whatever holds this id waits for the subnet's way out. */
  public readonly id: string;
  public readonly idBeforeRouting: string;
  public readonly routeTableId: string;
  public readonly facts: SubnetFacts;
  public readonly association: Resource<typeof RouteTableAssociation>;

  public constructor(
    private readonly vpc: Vpc,
    kind: SubnetKind,
    public readonly zone: Zone,
  ) {
    super(vpc.scope, kind + zone.key);
    const { aws, spec } = vpc;
    const isPublic = kind === 'Public';
    const isInSpareRange = zone.place >= ZONES_IN_RANGE;
    const name = vpc.named(`${kind.toLowerCase()}-${zone.name}`);
    const ipv6 = {
      ipv6CidrBlock: hcl`cidrsubnet(${vpc.resource.text('ipv6_cidr_block')}, 8, ${numberOf(kind, zone.place)})`.text,
      assignIpv6AddressOnCreation: true,
    };
    const subnet = aws.resource<typeof AwsSubnet>(
      this,
      'Resource',
      'aws_subnet',
      {
        vpcId: vpc.id,
        availabilityZone: zone.name,
        cidrBlock: rangeOf(spec, kind, zone.place),
        ...hostnames(spec),
        ...(spec.dualStack ? ipv6 : {}),
        mapPublicIpOnLaunch: isPublic && spec.assignPublicIps === true,
        tags: { ...name, [ROLES[kind]]: '1', ...(isPublic ? spec.publicSubnetTags : spec.privateSubnetTags) },
      },
      { dependsOn: [isInSpareRange ? vpc.associations.secondaryCidr : undefined] },
    );
    keepPlace(subnet, zone, isInSpareRange);
    this.idBeforeRouting = subnet.text('id');
    this.routeTableId = aws
      .resource<typeof RouteTable>(this, 'RouteTable', 'aws_route_table', { vpcId: vpc.id, tags: name })
      .text('id');
    this.association = aws.resource<typeof RouteTableAssociation>(this, 'Association', 'aws_route_table_association', {
      subnetId: this.idBeforeRouting,
      routeTableId: this.routeTableId,
    });
    this.id = this.association.text('subnet_id');
    this.facts = {
      network: vpc.scope,
      aws,
      vpcId: vpc.id,
      vpcCidr: spec.cidr,
      zone: zone.key,
      zoneName: zone.name,
      isPublic,
      isDualStack: spec.dualStack,
      reach: this.reach(isPublic),
    };
    describeSubnet(this.association.attribute('subnet_id'), this.facts);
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

/** A node's name must resolve, since the control plane reaches its kubelet by it. */
export function hostnames({ hostnameType }: NetworkSpec): Partial<SubnetConfig> {
  return {
    privateDnsHostnameTypeOnLaunch: hostnameType,
    enableResourceNameDnsARecordOnLaunch: hostnameType === 'resource-name' || undefined,
  };
}

/** Refuses the edits that would replace a subnet. The VPC itself keeps each of its ranges. */
export function keepPlace(subnet: Resource<typeof AwsSubnet>, { prop, index }: Zone, isInSpareRange: boolean): void {
  subnet.keep(
    'availability_zone',
    (was, now) =>
      `${prop}[${index}] ("${now}") was "${was}", and a subnet cannot move. State ${prop} with "${was}" in that place, and add new ones at the end.`,
  );
  if (isInSpareRange) {
    subnet.keep(
      'cidr_block',
      (was, now) =>
        `secondaryCidr would move this subnet from ${was} to ${now}, which would replace it. Restore it, or first remove the zones past the third and the Local Zones.`,
    );
  }
}
