import { AwsProvider } from '@cdktf/provider-aws/lib/provider';
import { FargateProfile, LoadBalancerController, Network, SelfManagedNodeGroup } from 'cdktf-eks';
import { clusterIn, nodesIn } from '../support/clusters';
import { all, dependenciesOf, newStack, one, synth } from '../support/stack';

function build(networkProps: object = {}, clusterProps: object = {}) {
  const stack = newStack();
  const network = new Network(stack, 'Network', networkProps);
  return { stack, network, cluster: clusterIn(stack, { subnetIds: network.privateSubnetIds, ...clusterProps }) };
}

it.each<[object, RegExp]>([
  [{ cidr: '10.0.0.0/8' }, /cidr \("10.0.0.0\/8"\) must be from \/16 to \/22/],
  [{ cidr: '10.0.0.0/24' }, /must be from \/16 to \/22/],
  [{ cidr: '10.0.1.0/16' }, /must start at the first address/],
  [{ zoneCount: 1 }, /zoneCount \(1\) must be a whole number from 2 to 6/],
  [{ zoneCount: 3, zones: ['eu-west-1a', 'eu-west-1b'] }, /zoneCount \(3\) differs/],
  [{ zones: ['eu-west-1a', 'EU-WEST-1A '] }, /names a zone twice/],
  [{ zones: ['euw1-az1', 'euw1-az2'] }, /a zone's name such as/],
  [{ zones: ['us-east-1a', 'us-east-1b'] }, /not in the provider's region, eu-west-1/],
  [{ natGateways: 'single', externalEgress: true }, /both route to the internet/],
  [{ publicSubnets: false }, /leaves natGateways \("single"\) no subnet/],
  [{ natGateways: 'none', assignPublicIps: true }, /assignPublicIps has no effect/],
  [{ extraEndpoints: ['com.amazonaws.eu-west-1.kms'] }, /the end of a service's name/],
])('refuses a network with %j', (props, message) => {
  expect(() => synth(build(props).stack)).toThrow(message);
});

it.each<[object, object, RegExp]>([
  [{ natGateways: 'none' }, { privateAccess: false }, /privateAccess \(false\) leaves only the public endpoint/],
  [{}, { ipFamily: 'ipv6' }, /Set dualStack to true on prod\/Network/],
  [{}, { serviceCidr: '10.0.128.0/20' }, /serviceCidr \("10.0.128.0\/20"\) overlaps the range of prod\/Network/],
  [{ cidr: '10.1.0.0/16' }, { serviceCidr: '10.0.0.0/12' }, /serviceCidr .* overlaps/],
  [{}, { hybridNodes: { nodeCidrs: ['10.0.5.0/24'] } }, /hybridNodes.nodeCidrs .* overlaps/],
])('refuses, on a network with %j, a cluster with %j', (networkProps, clusterProps, message) => {
  expect(() => build(networkProps, clusterProps)).toThrow(message);
});

it('refuses a cluster in one zone, in two networks or in another region than its network', () => {
  const { stack, network } = build();
  const other = new Network(stack, 'Other');
  const [first] = network.privateSubnetIds;
  expect(() => clusterIn(stack, { subnetIds: [first, network.publicSubnetIds[0]] }, 'A')).toThrow(/all in one zone/);
  expect(() => clusterIn(stack, { subnetIds: [first, other.privateSubnetIds[1]] }, 'B')).toThrow(/one network/);
  const provider = new AwsProvider(stack, 'Us', { alias: 'us', region: 'us-east-2' });
  clusterIn(stack, { subnetIds: network.privateSubnetIds, provider }, 'C');
  expect(() => synth(stack)).toThrow(/subnetIds are in eu-west-1, with prod\/Network, but the cluster is in us-east-2/);
});

describe('compute that could never join', () => {
  it('is refused on Fargate in public subnets', () => {
    const { stack, network, cluster } = build({ assignPublicIps: true });
    const selectors = [{ namespace: 'jobs' }];
    new FargateProfile(stack, 'Jobs', { cluster, selectors, subnetIds: network.publicSubnetIds });
    expect(() => synth(stack)).toThrow(/subnetIds of prod\/Jobs include a public subnet .* Fargate refuses/);
  });

  it('is refused in public subnets unless they assign addresses', () => {
    const withPublicNodes = (assignPublicIps: boolean) => {
      const { stack, network, cluster } = build({ assignPublicIps });
      const size = { instanceTypes: ['m7g.large'], minSize: 2, maxSize: 2 };
      new SelfManagedNodeGroup(stack, 'Edge', { cluster, ...size, subnetIds: network.publicSubnetIds });
      return synth(stack);
    };
    expect(() => withPublicNodes(false)).toThrow(/prod\/Edge include a public subnet.*assignPublicIps/);
    expect(all(withPublicNodes(true), 'aws_autoscaling_group')).toHaveLength(1);
  });

  it('is refused with neither NAT nor endpoints, unless the user routes it', () => {
    const withNodes = (props: object) => {
      const { stack, cluster } = build(props);
      nodesIn(stack, cluster);
      return synth(stack);
    };
    expect(() => withNodes({ natGateways: 'none', endpoints: false })).toThrow(/could pull no image/);
    expect(all(withNodes({ externalEgress: true }), 'aws_nat_gateway')).toEqual([]);
  });

  it('is refused under Auto Mode too', () => {
    const { stack } = build({ natGateways: 'none', endpoints: false }, { autoMode: true });
    expect(() => synth(stack)).toThrow(/could pull no image/);
  });

  it('is refused in another network than the cluster', () => {
    const { stack, cluster } = build();
    nodesIn(stack, cluster, { subnetIds: new Network(stack, 'Other').privateSubnetIds });
    expect(() => synth(stack)).toThrow(/are in prod\/Other, but the cluster is in prod\/Network/);
  });

  it('is refused in isolated subnets of a cluster with only a public endpoint', () => {
    const stack = newStack();
    const network = new Network(stack, 'Network', { natGateways: 'none', publicSubnets: true, assignPublicIps: true });
    const cluster = clusterIn(stack, { subnetIds: network.publicSubnetIds, privateAccess: false });
    nodesIn(stack, cluster, { subnetIds: network.privateSubnetIds });
    expect(() => synth(stack)).toThrow(/no way to the public endpoint/);
  });
});

it.each<[object, number]>([
  [{ natGateways: 'per-zone', zoneCount: 3, dualStack: true, extraEndpoints: ['kms'] }, 19],
  [{ natGateways: 'none' }, 13],
])('nodes wait for every route, gateway and endpoint of a network with %j', (props, count) => {
  const { stack, cluster } = build(props);
  nodesIn(stack, cluster);
  const json = synth(stack);
  const types = [
    'aws_route',
    'aws_nat_gateway',
    'aws_internet_gateway',
    'aws_vpc_endpoint',
    'aws_vpc_security_group_ingress_rule',
  ];
  const waysOut = types.flatMap((type) => all(json, type)).map(({ address }) => address);
  expect(waysOut).toHaveLength(count);
  expect([...dependenciesOf(json, one(json, 'aws_eks_node_group').address)]).toEqual(expect.arrayContaining(waysOut));
});

it('refuses a load balancer controller whose image an isolated cluster could not pull', () => {
  const { stack, cluster } = build({ natGateways: 'none' });
  new LoadBalancerController(stack, 'Balancers', { cluster });
  expect(() => synth(stack)).toThrow(/imageRepository is needed/);
});

it('a third zone adds resources and changes none but the lists of all subnets', () => {
  const [two, three] = [2, 3].map((zoneCount) => synth(build({ zoneCount, natGateways: 'per-zone' }).stack));
  for (const type of ['aws_subnet', 'aws_route', 'aws_nat_gateway', 'aws_route_table_association']) {
    expect(all(three, type)).toEqual(expect.arrayContaining(all(two, type)));
    expect(all(three, type).length).toBe(all(two, type).length * 1.5);
  }
});
