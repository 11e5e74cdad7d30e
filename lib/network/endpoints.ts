import type { DataAwsVpcEndpointService } from '@cdktf/provider-aws/lib/data-aws-vpc-endpoint-service';
import type { SecurityGroup } from '@cdktf/provider-aws/lib/security-group';
import type { VpcEndpoint, VpcEndpointConfig } from '@cdktf/provider-aws/lib/vpc-endpoint';
import type { VpcSecurityGroupIngressRule } from '@cdktf/provider-aws/lib/vpc-security-group-ingress-rule';
import { Construct, type IConstruct } from 'constructs';
import { words } from '../core/data';
import { existsOnlyIf } from '../core/existence';
import { hcl } from '../core/expression';
import { not, union } from '../core/logic';
import { childId, derivedPrefix, withoutPrefix } from '../core/names';
import type { Resource } from '../core/resource';
import { shared, sharedIfAny } from '../core/shared';
import { furtherRanges } from './layout';
import type { Subnet } from './subnet';
import type { Vpc } from './vpc';

/** Source: the Amazon EKS user guide, "Deploy private clusters", and Karpenter's "Private Clusters". */
const CLUSTER_SERVICES = words('autoscaling ec2 ecr.api ecr.dkr eks eks-auth elasticloadbalancing logs sqs ssm sts');

const ADD_ENDPOINT = 'adds an endpoint';

/** Whether a `Network` has the endpoints that a cluster uses. */
export function hasEndpoints(network: IConstruct): boolean {
  return sharedIfAny(network, ADD_ENDPOINT) !== undefined;
}

/** Gives such a network one more, at the address that `extraEndpoints` would. Its subnets do not wait for it. */
export function requestEndpoint(network: IConstruct, service: string): void {
  sharedIfAny<(service: string) => Resource>(network, ADD_ENDPOINT)?.(service);
}

/** Creates the endpoints of the private subnets, and returns what must exist before they are used. */
export function createEndpoints(vpc: Vpc, subnets: Subnet[]): Resource[] {
  const { aws, spec } = vpc;
  const scope = new Construct(vpc.scope, 'Endpoints');
  // This one is free, and keeps image layers off the NAT gateway. Gateways have the same prefix in every partition.
  const s3 = aws.resource<typeof VpcEndpoint>(scope, 'S3', 'aws_vpc_endpoint', {
    vpcId: vpc.id,
    serviceName: `com.amazonaws.${aws.region}.s3`,
    vpcEndpointType: 'Gateway',
    routeTableIds: subnets.map(({ routeTableId }) => routeTableId),
    tags: vpc.named('s3'),
  });
  const services = new Set([...(spec.endpoints ? CLUSTER_SERVICES : []), ...(spec.extraEndpoints ?? [])]);
  services.delete('s3');
  if (services.size === 0) {
    return [s3];
  }
  const group = aws.resource<typeof SecurityGroup>(scope, 'SecurityGroup', 'aws_security_group', {
    namePrefix: withoutPrefix('sg-', derivedPrefix(scope, 100)),
    description: 'VPC endpoints',
    vpcId: vpc.id,
    tags: vpc.named('endpoints'),
  });
  // The CNI does not translate pods' addresses inside the VPC.
  const ranges = [
    { id: 'Https', range: spec.cidr },
    ...furtherRanges(spec).map(({ prop, range }) => ({ id: `Https-${prop}`, range })),
  ];
  const rules = ranges.map(({ id, range }) =>
    aws.resource<typeof VpcSecurityGroupIngressRule>(scope, id, 'aws_vpc_security_group_ingress_rule', {
      securityGroupId: group.text('id'),
      description: 'HTTPS from the VPC',
      ipProtocol: 'tcp',
      fromPort: 443,
      toPort: 443,
      cidrIpv4: range,
    }),
  );
  const place = {
    subnetIds: subnets.map(({ idBeforeRouting }) => idBeforeRouting),
    securityGroupIds: [group.text('id')],
  };
  const interfaceFor = (service: string): Resource =>
    shared(scope, childId('Service', service), (id) => createInterface(new Construct(scope, id), vpc, service, place));
  if (spec.endpoints) {
    shared(vpc.scope, ADD_ENDPOINT, () => interfaceFor);
  }
  return [s3, ...rules, ...[...services].map(interfaceFor)];
}

function createInterface(scope: Construct, vpc: Vpc, service: string, place: Partial<VpcEndpointConfig>): Resource {
  const { aws } = vpc;
  existsOnlyIf(scope, () => service !== 'eks-auth' || not(aws.lacksPodIdentity));
  // Outside the commercial partition the prefix differs by service: China has cn.com.amazonaws for EC2 and
  // com.amazonaws for CloudWatch Logs. So AWS is asked which of the two it has.
  const prefixes = ['com.amazonaws', hcl`join(".", reverse(split(".", ${aws.dnsSuffix})))`.text];
  const found = aws.resource<typeof DataAwsVpcEndpointService>(scope, 'Name', 'data.aws_vpc_endpoint_service', {
    serviceType: 'Interface',
    filter: [{ name: 'service-name', values: union(prefixes.map((prefix) => `${prefix}.${aws.region}.${service}`)) }],
  });
  return aws.resource<typeof VpcEndpoint>(scope, 'Resource', 'aws_vpc_endpoint', {
    ...place,
    vpcId: vpc.id,
    serviceName: found.text('service_name'),
    vpcEndpointType: 'Interface',
    privateDnsEnabled: true,
    tags: vpc.named(service),
  });
}
