import { IamRolePolicyAttachment } from '@cdktf/provider-aws/lib/iam-role-policy-attachment';
import type { App, TerraformStack } from 'cdktf';
import * as eks from 'cdktf-eks';
import { ATTRIBUTES, clusterIn, nodesIn, roleNamed, textVariable } from '../support/clusters';
import { SUBNET_IDS, all, dependenciesOf, newStack, one, synth, warningsOf } from '../support/stack';

const POD_ENI = { env: { ENABLE_POD_ENI: 'true' } };
const SUBNETS = { podSubnetIds: SUBNET_IDS };
const GROUPS = { podSecurityGroups: true };

function build(vpcCni: eks.VpcCniOptions, more: Partial<eks.ClusterProps> = {}) {
  const stack = newStack();
  return { stack, cluster: clusterIn(stack, { coreAddons: { vpcCni }, ...more }) };
}

function hasControllerPolicy(stack: TerraformStack): boolean {
  return all(synth(stack), 'aws_iam_role_policy_attachment').some((each) =>
    /VPCResourceController/.test(each.policy_arn),
  );
}

it("lets the kubelet's probes reach pods that have security groups", () => {
  const addon = one(synth(build(GROUPS).stack), 'aws_eks_addon', 'VpcCni');
  expect(JSON.parse(addon.configuration_values).init).toEqual({ env: { DISABLE_TCP_EARLY_DEMUX: 'true' } });
});

describe("the cluster's role", () => {
  it.each<[eks.VpcCniOptions, boolean]>([
    [{}, false],
    [SUBNETS, false],
    [{ configuration: { env: { ENABLE_POD_ENI: false } } }, false],
    [GROUPS, true],
    [{ configuration: POD_ENI }, true],
    [{ configuration: { env: { ENABLE_POD_ENI: 'True' } } }, true],
    [{ configuration: { extraEnv: [{ name: 'ENABLE_POD_ENI', value: 'true' }] } }, true],
  ])('with %j may manage interfaces: %s', (vpcCni, expected) => {
    expect(hasControllerPolicy(build(vpcCni).stack)).toBe(expected);
  });

  it('may for an Addon that is declared last, and Karpenter leaves the trunk out', () => {
    const { stack, cluster } = build({ enabled: false });
    nodesIn(stack, cluster);
    new eks.Karpenter(stack, 'Karpenter', { cluster });
    new eks.Addon(stack, 'Cni', { cluster, name: 'vpc-cni', configuration: POD_ENI });
    expect(hasControllerPolicy(stack)).toBe(true);
    expect(JSON.stringify(all(synth(stack), 'helm_release'))).toMatch(/reservedENIs\W+1\b/);
    expect(warningsOf(stack)).toEqual([expect.stringContaining('does not lower the maxPods of node groups')]);
  });

  it('may where only Terraform knows', () => {
    const stack = newStack();
    clusterIn(stack, {
      coreAddons: { vpcCni: { configuration: { env: { ENABLE_POD_ENI: textVariable(stack, 'on') } } } },
    });
    expect(hasControllerPolicy(stack)).toBe(true);
    expect(warningsOf(stack)).toEqual([expect.stringContaining('their maxPods cannot follow it')]);
  });

  it('is warned of if it is made elsewhere, until the program attaches the policy', () => {
    const warnings = (attaches: boolean) => {
      const { stack } = build(GROUPS, { role: roleNamed('control') });
      const policyArn = 'arn:aws:iam::aws:policy/AmazonEKSVPCResourceController';
      if (attaches) new IamRolePolicyAttachment(stack, 'Own', { role: 'control', policyArn });
      return warningsOf(stack);
    };
    expect(warnings(false)).toEqual([expect.stringContaining('need the policy AmazonEKSVPCResourceController')]);
    expect(warnings(true)).toEqual([]);
  });
});

describe("a group's pods", () => {
  function maxPodsOf(vpcCni: eks.VpcCniOptions, props: Partial<eks.ManagedNodeGroupProps>) {
    const { stack, cluster } = build(vpcCni);
    nodesIn(stack, cluster, props);
    const { user_data: userData = '' } = one(synth(stack), 'aws_launch_template');
    const figure = /max-pods\W+(\d+)/.exec(userData)?.[1];
    return figure && Number(figure);
  }
  const types = (...instanceTypes: string[]) => ({ instanceTypes });

  it.each<[string, eks.VpcCniOptions, Partial<eks.ManagedNodeGroupProps>, number | undefined]>([
    ['nothing', {}, types('m5.large'), undefined],
    ['pod subnets', SUBNETS, types('m5.large'), 20],
    ['security groups', GROUPS, types('m5.large'), 20],
    ['raw security groups', { configuration: POD_ENI }, types('m5.large'), 20],
    ['both', { ...SUBNETS, ...GROUPS }, types('m5.large'), 11],
    ['a type with no trunk', GROUPS, types('t3.medium'), 17],
    ['the least of several types', SUBNETS, types('m5.xlarge', 'm5.large'), 20],
    ["EKS's cap", SUBNETS, types('m5.4xlarge'), 110],
    ['prefixes', { ...SUBNETS, prefixDelegation: true }, types('m6g.medium'), 50],
    ['MAX_ENI', { configuration: { env: { MAX_ENI: 2 } } }, types('m5.xlarge'), 30],
    ['Bottlerocket', SUBNETS, { ...types('m5.large'), os: eks.OperatingSystem.bottlerocket() }, 20],
    [
      'Amazon Linux with a flag of its own',
      SUBNETS,
      {
        ...types('m5.large'),
        os: eks.OperatingSystem.amazonLinux2023({ nodeConfig: { kubelet: { flags: ['--max-pods=12'] } } }),
      },
      12,
    ],
    ['a stated number', SUBNETS, { ...types('m5.large'), kubelet: { maxPods: 15 } }, 15],
  ])('follow %s', (_name, vpcCni, props, expected) => {
    expect(maxPodsOf(vpcCni, props)).toBe(expected);
  });

  it('are refused past the addresses that are left', () => {
    expect(() => maxPodsOf(SUBNETS, { ...types('m5.large'), kubelet: { maxPods: 35 } })).toThrow(
      'addresses for 20 pods',
    );
    expect(() => maxPodsOf({ ...SUBNETS, ...GROUPS }, types('m6g.medium'))).toThrow(
      'leaves none for pods: m6g.medium has 2',
    );
  });

  it('stay as they are when the cluster is let go of, and follow it in another stack', () => {
    const templateWith = (declare: typeof eks.Cluster.letGo, isApart = false) => {
      const stack = newStack();
      const cluster = declare(stack, 'Cluster', {
        name: 'prod',
        version: '1.36',
        subnetIds: SUBNET_IDS,
        coreAddons: { vpcCni: SUBNETS },
      });
      const home = isApart ? newStack({}, 'nodes', stack.node.root as App) : stack;
      nodesIn(home, cluster);
      return one(synth(home), 'aws_launch_template');
    };
    const made: typeof eks.Cluster.letGo = (scope, id, props) => new eks.Cluster(scope, id, props);
    const { user_data, tag_specifications } = templateWith(made);
    expect(user_data).toContain('max-pods=20');
    expect(templateWith(eks.Cluster.letGo)).toMatchObject({ user_data, tag_specifications });
    expect(templateWith(made, true)).toMatchObject({ user_data });
  });

  it('move to new nodes even where their number stays', () => {
    const [before, after] = [{}, SUBNETS].map((vpcCni) => {
      const { stack, cluster } = build(vpcCni);
      nodesIn(stack, cluster, { kubelet: { maxPods: 15 } });
      return one(synth(stack), 'aws_launch_template').tag_specifications;
    });
    expect(after).not.toEqual(before);
  });
});

it("lowers a pool's maxPods under prefixes, and otherwise leaves it to Karpenter", () => {
  const [counted, stated] = [false, true].map((prefixDelegation) => {
    const { stack, cluster } = build({ ...SUBNETS, prefixDelegation });
    nodesIn(stack, cluster);
    const karpenter = new eks.Karpenter(stack, 'Karpenter', { cluster });
    new eks.KarpenterNodePool(stack, 'Small', { karpenter, instanceTypes: ['m6g.medium'] });
    return JSON.stringify(one(synth(stack), 'helm_release', 'EC2NodeClass'));
  });
  expect(counted).not.toContain('maxPods');
  expect(stated).toMatch(/maxPods\W+50\b/);
});

describe('pod subnets', () => {
  function onNetwork(pick: (network: eks.Network) => string[], more: Partial<eks.ClusterProps> = {}) {
    const stack = newStack();
    const network = new eks.Network(stack, 'Network', { podCidr: '100.64.0.0/16', zoneCount: 3, dualStack: true });
    const coreAddons = { vpcCni: { podSubnetIds: pick(network) } };
    nodesIn(stack, clusterIn(stack, { subnetIds: network.privateSubnetIds, coreAddons, ...more }));
    return stack;
  }
  const every = (network: eks.Network) => network.podSubnetIds;

  it('are routed and known to the CNI before the first node', () => {
    const json = synth(onNetwork(every));
    const addon = one(json, 'aws_eks_addon', 'VpcCni').address;
    expect(dependenciesOf(json, one(json, 'aws_eks_node_group').address)).toContain(addon);
    expect(dependenciesOf(json, addon)).toContain(one(json, 'aws_route_table_association', 'PodsC').address);
  });

  it.each<[string, () => unknown]>([
    ['in the zone "C" of prod/Network', () => onNetwork((network) => every(network).slice(0, 2))],
    ['two subnets in one zone', () => onNetwork((network) => [...every(network), network.privateSubnetIds[0]])],
    ['once it states podCidr', () => onNetwork(() => [])],
    ['no effect under ipFamily ("ipv6")', () => onNetwork(every, { ipFamily: 'ipv6' })],
    ['overlaps the range of prod/Network ("100.64.0.0/16")', () => onNetwork(every, { serviceCidr: '100.64.0.0/20' })],
    [
      'eniConfig contradicts a typed option',
      () => build({ ...SUBNETS, configuration: { eniConfig: { create: false } } }),
    ],
    ['ENABLE_POD_ENI contradicts a typed option', () => build({ podSecurityGroups: false, configuration: POD_ENI })],
  ])('are refused with: %s', (message, declare) => {
    expect(declare).toThrow(message);
  });

  it("are warned of where there are only Auto Mode's nodes", () => {
    expect(warningsOf(build(SUBNETS, { autoMode: {} }).stack)).toEqual([
      expect.stringContaining("does not reach Auto Mode's"),
    ]);
  });

  it("of an existing cluster cannot be turned off by its CNI's Addon", () => {
    const stack = newStack();
    const cluster = eks.Cluster.fromAttributes(stack, 'Cluster', { ...ATTRIBUTES, ...SUBNETS });
    const configuration = { env: { AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG: false } };
    expect(() => new eks.Addon(stack, 'Cni', { cluster, name: 'vpc-cni', configuration })).toThrow(
      "or the cluster's podSubnetIds",
    );
  });
});

describe('a network', () => {
  const LOCAL = ['eu-west-1-dub-1a', 'eu-west-1-dub-1b'];

  it.each<[eks.NetworkProps, string]>([
    [{ podCidr: '10.0.128.0/17' }, 'podCidr ("10.0.128.0/17") overlaps cidr'],
    [{ podCidr: '10.1.0.0/16', secondaryCidr: '10.1.0.0/20' }, 'overlaps secondaryCidr'],
    [{ podCidr: '100.64.0.0/10' }, 'must be from /16 to /22'],
    [{ podCidr: '192.168.0.0/16' }, 'in another private block than cidr'],
    [{ podSubnetTags: { a: 'b' } }, 'no effect without podCidr'],
    [{ zoneCount: 4, cidr: '10.0.0.0/20' }, 'State secondaryCidr'],
    [{ zoneCount: 5, localZones: LOCAL }, 'There is room for three Local Zones'],
    [{ localZones: ['eu-west-1a'] }, "a Local Zone's name"],
    [{ localZones: [LOCAL[0], LOCAL[0].toUpperCase()] }, 'names a zone twice'],
  ])('refuses %j', (props, message) => {
    expect(() => new eks.Network(newStack(), 'Network', props)).toThrow(message);
  });

  describe('with further ranges', () => {
    let json: any;
    beforeAll(() => {
      const stack = newStack();
      const ranges = { podCidr: '100.64.0.0/16', secondaryCidr: '10.1.0.0/16' };
      new eks.Network(stack, 'Network', { ...ranges, zoneCount: 4, localZones: [LOCAL[0]] });
      json = synth(stack);
    });

    it.each([
      ['PodsA', 'PodRange'],
      ['PrivateD', 'SecondaryRange'],
      ['PrivateLocalA', 'SecondaryRange'],
    ])('makes the subnet %s after its range', (subnet, range) => {
      expect(dependenciesOf(json, one(json, 'aws_subnet', subnet).address)).toContain(
        one(json, 'aws_vpc_ipv4_cidr_block_association', range).address,
      );
    });

    it.each([
      ['PodsB', 'PrivateB'],
      ['PodsLocalA', 'PrivateA'],
    ])('routes %s as %s', (guest, host) => {
      expect(one(json, 'aws_route_table_association', guest).route_table_id).toContain(
        one(json, 'aws_route_table', host).address,
      );
    });
  });

  it('keeps every subnet when it gains zones and ranges', () => {
    const [few, many] = [
      { zoneCount: 3 },
      { zoneCount: 6, podCidr: '100.64.0.0/16', secondaryCidr: '10.1.0.0/16' },
    ].map((props) => {
      const stack = newStack();
      new eks.Network(stack, 'Network', props);
      return all(synth(stack), 'aws_subnet');
    });
    expect(many).toHaveLength(18);
    expect(many).toEqual(expect.arrayContaining(few));
  });
});
