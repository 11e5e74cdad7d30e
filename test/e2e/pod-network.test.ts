import { Karpenter, KarpenterNodePool, Network, type NetworkProps, SelfManagedNodeGroup } from 'cdktf-eks';
import { SUBJECTS } from '../support/features/pod-network';
import { elements } from '../support/aws/protocol';
import { clusterIn, nodesIn } from '../support/clusters';
import { expectTableToHold } from '../support/edits/trial';
import { type Sandbox, deletions, expectRefusal, real, scenario, summary } from '../support/sandbox';
import { SUBNET_IDS, newStack } from '../support/stack';

const ZONE = 'topology.kubernetes.io/zone';
const region = 'us-west-2';

function build(isOn: boolean) {
  const stack = newStack({ region });
  const network = new Network(stack, 'Network', { zoneCount: 4, podCidr: isOn ? '100.64.0.0/16' : undefined });
  const vpcCni = isOn ? { podSubnetIds: network.podSubnetIds, podSecurityGroups: true } : {};
  const cluster = clusterIn(stack, { subnetIds: network.privateSubnetIds, coreAddons: { vpcCni } });
  const instanceTypes = ['m7g.xlarge'];
  nodesIn(stack, cluster, { instanceTypes, subnetIds: network.privateSubnetIds.slice(0, 2) });
  new SelfManagedNodeGroup(stack, 'Own', { cluster, instanceTypes, minSize: 4, maxSize: 4, drain: false });
  const karpenter = new Karpenter(stack, 'Karpenter', { cluster, interruptionHandling: false });
  new KarpenterNodePool(stack, 'General', { karpenter, name: 'general' });
  return stack;
}

async function subnetOf({ aws }: Sandbox, id: string) {
  const xml = await aws.moto.query('ec2', region, 'DescribeSubnets', { 'SubnetId.1': id });
  return [elements(xml, 'availabilityZone')[0], elements(xml, 'cidrBlock')[0]];
}

scenario(
  'a running cluster in four zones takes pod subnets and security groups for pods',
  { region },
  async (sandbox) => {
    await sandbox.apply(build(false));
    const steps = await sandbox.apply(build(true));
    expect(deletions(steps)).toEqual([]);
    expect(await sandbox.plan()).toEqual([]);
    await sandbox.expectPodsToRun();

    const placeOf = (pattern: RegExp) => steps.findIndex(({ address }) => pattern.test(address));
    const order = [/VPCResourceController/, /aws_eks_addon\..*VpcCni/, /aws_eks_node_group\./].map(placeOf);
    expect(order[0]).toBeGreaterThanOrEqual(0);
    expect(order).toEqual(order.toSorted((left, right) => left - right));

    const { env, eniConfig } = JSON.parse(sandbox.aws.cluster('prod').addons.get('vpc-cni')!.configurationValues!);
    expect(env).toEqual({
      AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG: 'true',
      ENI_CONFIG_LABEL_DEF: ZONE,
      ENABLE_POD_ENI: 'true',
    });
    const kubernetes = sandbox.kubernetes('prod');
    const nodes: any[] = await kubernetes.get('nodes');
    const zones = [...new Set(nodes.map(({ metadata }) => metadata.labels[ZONE]))].sort();
    expect(await Promise.all(zones.map((zone) => subnetOf(sandbox, eniConfig.subnets[zone].id)))).toEqual([
      ['us-west-2a', '100.64.0.0/18'],
      ['us-west-2b', '100.64.64.0/18'],
      ['us-west-2c', '100.64.128.0/18'],
      ['us-west-2d', '100.64.192.0/20'],
    ]);
    // Two of four interfaces with 14 addresses each, and two pods on the host's network, less three DaemonSets.
    expect(nodes.map(({ status }) => status.allocatable.pods)).toEqual(new Array(6).fill('27'));
    const { spec } = (await kubernetes.get('deployment', 'karpenter')).spec.template;
    expect(spec.containers[0].env).toContainEqual({ name: expect.stringMatching(/^RESERVED_EN/), value: '2' });

    await sandbox.destroy();
    expect(await sandbox.aws.leftovers()).toEqual([]);
  },
);

scenario('a fourth zone moves no subnet, and its own cannot move afterwards', { region }, async (sandbox) => {
  const network = (props: NetworkProps) => {
    const stack = newStack({ region });
    new Network(stack, 'Network', { dualStack: true, podCidr: '100.64.0.0/16', externalEgress: true, ...props });
    return stack;
  };
  await sandbox.apply(network({ zoneCount: 3 }));
  const changes = await sandbox.plan(network({ zoneCount: 4 }));
  expect(summary(real(changes).filter(({ actions }) => actions.join() !== 'create'))).toEqual([
    'update aws_vpc_endpoint',
  ]);
  await sandbox.applyPlan();
  const moved = network({ zoneCount: 4, secondaryCidr: '10.1.0.0/16' });
  await expectRefusal(sandbox, moved, 'would move this subnet from 10.0.240.0/22');
});

describe('real plans do what the edit table says of', () => {
  const of = (name: string) => ({ subjects: { [name]: SUBJECTS[name] }, countsAll: true });
  const above = (stack: any, cluster: any) => void nodesIn(stack, cluster);

  scenario('further ranges', {}, (sandbox) => expectTableToHold(sandbox, of('Network')));

  scenario("a cluster's pod network", {}, (sandbox) => expectTableToHold(sandbox, { ...of('Cluster'), above }));

  scenario("an existing cluster's", {}, async (sandbox) => {
    await sandbox.aws.eks('CreateCluster', {
      name: 'prod',
      version: '1.36',
      resourcesVpcConfig: { subnetIds: SUBNET_IDS },
    });
    await expectTableToHold(sandbox, { ...of('Cluster.fromAttributes'), above });
  });
});
