import { TerraformVariable } from 'cdktf';
import { Addon, Cluster, Network } from 'cdktf-eks';
import { bootOf } from '../support/aws/node-boot';
import { ATTRIBUTES, clusterIn, nodesIn, textVariable } from '../support/clusters';
import { isAllowed } from '../support/iam';
import { newStack, one, synth } from '../support/stack';
import { ACCOUNT, attemptEach } from '../support/terraform';
import { userDataOf } from '../support/user-data';

it('lays out further zones, Local Zones and pods apart from each other, in China too', async () => {
  const stack = newStack({ region: undefined });
  const zones = ['a', 'b', 'c', 'd'].map((letter) => `cn-north-1${letter}`);
  const local = 'cn-north-1-pkx-1a';
  const props = { podCidr: '100.64.0.0/16', hostnameType: 'resource-name' } as const;
  const network = new Network(stack, 'Network', { ...props, zones, localZones: [local], natGateways: 'none' });
  const configuration = { nodeAgent: { enableCloudWatchLogs: true } };
  const cluster = clusterIn(stack, {
    subnetIds: [...network.privateSubnetIds, ...network.localZoneSubnetIds],
    coreAddons: { vpcCni: { podSubnetIds: network.podSubnetIds, podSecurityGroups: true, configuration } },
  });
  nodesIn(stack, cluster, { instanceTypes: [textVariable(stack, 'type', 'm7g.xlarge')], architecture: 'arm64' });
  const served = (names: string[]) => ({ region: 'cn-north-1', mocks: { 'data.aws_availability_zones': { names } } });
  const [{ state, errors }, closed] = await attemptEach(stack, [served([...zones, local]), served(zones)]);
  expect(errors).toEqual([]);
  expect(closed.errors.join()).toContain(`localZones ("${local}") is not one that the account has opted in to`);

  const rangesOf = (part: string) => state!.all('aws_subnet', part).map((each) => each.cidr_block);
  expect(rangesOf('Private')).toEqual([
    '10.0.0.0/18',
    '10.0.64.0/18',
    '10.0.128.0/18',
    '10.0.240.0/22',
    '10.0.248.0/22',
  ]);
  expect(rangesOf('Pods')).toEqual([
    '100.64.0.0/18',
    '100.64.64.0/18',
    '100.64.128.0/18',
    '100.64.192.0/20',
    '100.64.224.0/20',
  ]);
  expect(state!.one('aws_subnet', 'PrivateLocalA').private_dns_hostname_type_on_launch).toBe('resource-name');
  const controlPlane = state!.one('aws_eks_cluster').vpc_config[0].subnet_ids;
  expect(controlPlane).toHaveLength(4);
  expect(controlPlane).not.toContain(state!.one('aws_subnet', 'PrivateLocalA').id);
  const admitted = state!.all('aws_vpc_security_group_ingress_rule', 'Https').map((each) => each.cidr_ipv4);
  expect(admitted.sort()).toEqual(['10.0.0.0/16', '100.64.0.0/16']);

  const { eniConfig } = JSON.parse(state!.one('aws_eks_addon', 'VpcCni').configuration_values);
  const subnets = Object.fromEntries(
    state!.all('aws_subnet', 'Pods').map((each) => [each.availability_zone, { id: each.id }]),
  );
  expect(eniConfig).toEqual({ create: true, region: 'cn-north-1', subnets });
  expect(state!.one('aws_iam_role_policy_attachment', 'VPCResourceController').policy_arn).toMatch(/^arn:aws-cn:/);
  expect(bootOf(userDataOf(state!.one('aws_launch_template'))).maxPods).toBe(30);
  const stream = (name: string) =>
    `arn:aws-cn:logs:cn-north-1:${ACCOUNT}:log-group:/aws/eks/${name}/cluster:log-stream:agent`;
  const mayLog = (name: string) =>
    isAllowed(state!, state!.one('aws_iam_role', 'VpcCni'), 'logs:PutLogEvents', stream(name));
  expect([await mayLog('prod'), await mayLog('other')]).toEqual([true, false]);
});

it("looks up the zones of an existing cluster's pod subnets", async () => {
  const stack = newStack();
  const podSubnetIds = new TerraformVariable(stack, 'pods', { type: 'list(string)' }).listValue;
  const cluster = Cluster.fromAttributes(stack, 'Cluster', { ...ATTRIBUTES, podSubnetIds });
  nodesIn(stack, cluster);
  new Addon(stack, 'Cni', { cluster, name: 'vpc-cni' });
  const json = synth(stack);
  const zoneOf = (part: string, zone: string) => ({
    [one(json, 'data.aws_subnet', part).address]: { availability_zone: zone },
  });
  const given = (pods: string[], nodeZone: string) => ({
    variables: { pods },
    mocks: { ...zoneOf('PodSubnets', 'eu-west-1a'), ...zoneOf('SubnetZones', nodeZone) },
  });
  const [sound, bare, twice] = await attemptEach(stack, [
    given(['subnet-1'], 'eu-west-1a'),
    given(['subnet-1'], 'eu-west-1b'),
    given(['subnet-1', 'subnet-2'], 'eu-west-1a'),
  ]);
  expect(sound.errors).toEqual([]);
  expect(JSON.parse(sound.state!.one('aws_eks_addon').configuration_values)).toEqual({
    env: { AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG: 'true', ENI_CONFIG_LABEL_DEF: 'topology.kubernetes.io/zone' },
    eniConfig: { create: true, region: 'eu-west-1', subnets: { 'eu-west-1a': { id: 'subnet-1' } } },
  });
  expect(bare.errors.join()).toContain("has a subnet in eu-west-1b, where the cluster's podSubnetIds has none");
  expect(twice.errors.join()).toContain('has two subnets in one zone');
});
