import type { RouteTableAssociation } from '@cdktf/provider-aws/lib/route-table-association';
import type { Subnet as AwsSubnet } from '@cdktf/provider-aws/lib/subnet';
import { Construct } from 'constructs';
import { describeSubnet } from '../core/subnets';
import { podRangeOf, rangeOf } from './layout';
import { type Subnet, hostnames, keepPlace } from './subnet';
import type { Vpc } from './vpc';
import type { Zone } from './zones';

/**
 * Creates a subnet for pods, or for nodes in a Local Zone, and returns its id. It shares the route table of a private
 * subnet, and so the user's routes too. It has no tag for load balancers.
 */
export function createGuestSubnet(vpc: Vpc, kind: 'Pods' | 'Private', zone: Zone, host: Subnet): string {
  const { aws, spec } = vpc;
  const scope = new Construct(vpc.scope, kind + zone.key);
  const podCidr = kind === 'Pods' ? spec.podCidr : undefined;
  const name = vpc.named(`${kind.toLowerCase()}-${zone.name}`);
  const subnet = aws.resource<typeof AwsSubnet>(
    scope,
    'Resource',
    'aws_subnet',
    {
      vpcId: vpc.id,
      availabilityZone: zone.name,
      ...(podCidr
        ? { cidrBlock: podRangeOf(podCidr, zone.place), tags: { ...name, ...spec.podSubnetTags } }
        : { cidrBlock: rangeOf(spec, 'Private', zone.place), tags: name, ...hostnames(spec) }),
    },
    { dependsOn: [vpc.associations[podCidr ? 'podCidr' : 'secondaryCidr']] },
  );
  keepPlace(subnet, zone, !podCidr);
  const association = aws.resource<typeof RouteTableAssociation>(
    scope,
    'Association',
    'aws_route_table_association',
    { subnetId: subnet.text('id'), routeTableId: host.routeTableId },
    { dependsOn: [host.association] },
  );
  describeSubnet(association.attribute('subnet_id'), {
    ...host.facts,
    zone: zone.key,
    zoneName: zone.name,
    isDualStack: false,
  });
  return association.text('subnet_id');
}
