import { Cluster, ClusterAutoscaler, Network, NodeImage, NodeRole, OperatingSystem } from 'cdktf-eks';
import { ATTRIBUTES, clusterIn, nodesIn, roleNamed } from '../support/clusters';
import { withKarpenter } from '../support/karpenter';
import { fleet } from '../support/nodes';
import { all, newStack, one, synth, warningsOf } from '../support/stack';

const { amazonLinux2023, bottlerocket, windows } = OperatingSystem;
const proxy = { url: 'http://proxy.example.com:3128' };
const registryMirrors = { 'docker.io': 'https://mirror.example.com' };
const warming = { key: 'example.com/warming', effect: 'NoSchedule' as const };

function withGroup(props: object) {
  const { stack, group } = fleet();
  group('managed', props);
  return stack;
}

function onNetwork(props: object, ...groups: object[]) {
  const stack = newStack();
  const network = new Network(stack, 'Network', props);
  const cluster = clusterIn(stack, { subnetIds: network.privateSubnetIds });
  groups.forEach((each, index) => nodesIn(stack, cluster, each, `Nodes${index}`));
  return { stack, cluster };
}

describe('refuses', () => {
  it.each<[object, string]>([
    [{ proxy: 'http://me:hunter2@proxy:3128' }, 'proxy ("http://***@proxy:3128") must be an object'],
    [{ proxy: { url: 'socks5://proxy:1080' } }, 'proxy.url ("socks5://proxy:1080") must be a URL'],
    [{ proxy: { url: 'http://proxy/proxy.pac' } }, 'with no path'],
    [{ proxy: { url: 'http://me:hunter2@#@proxy' } }, 'proxy.url ("http://***@proxy") must be a URL'],
    [{ proxy: { ...proxy, noProxy: ['a.com,b.com'] } }, 'proxy.noProxy[0] ("a.com,b.com") must be a host'],
    [{ proxy: { ...proxy, noProxy: ['https://a.com'] } }, 'with no scheme'],
    [{ proxy: { ...proxy, noProxy: ['::1'] }, os: bottlerocket() }, 'Bottlerocket would not boot'],
    [{ proxy, os: windows() }, 'proxy cannot be used on Windows Server 2022'],
    [{ proxy, image: NodeImage.release('v20250920') }, 'has a nodeadm that takes no proxy'],
    [
      { proxy, os: amazonLinux2023({ nodeConfig: { instance: { environment: { default: { NO_PROXY: 'a' } } } } }) },
      'os.nodeConfig.instance.environment.default.NO_PROXY contradicts the prop proxy',
    ],
    [{ registryMirrors, os: windows() }, 'registryMirrors cannot be used on Windows Server 2022'],
    [{ registryMirrors: { dockerhub: 'https://a.com' } }, 'registryMirrors key ("dockerhub") must be'],
    [{ registryMirrors: { 'docker.io/library': 'https://a.com' } }, "must be a registry's host"],
    [{ registryMirrors: { 'docker.io': 'https://me:hunter2@a.com' } }, '("https://***@a.com") must be a URL'],
    [
      { registryMirrors, os: bottlerocket({ settings: { 'container-registry': { mirrors: [] } } }) },
      'os.settings.container-registry.mirrors contradicts the prop registryMirrors',
    ],
    [{ sshKeyName: 'ssh-ed25519 AAAAC3Nz' }, "Give the public key to the AWS provider's KeyPair"],
    [{ sshKeyName: '~/.ssh/id_rsa.pub' }, 'sshKeyName is a key or a file'],
    [
      { sshKeyName: 'ops', os: bottlerocket({ settings: { 'host-containers': { admin: { enabled: false } } } }) },
      'admin.enabled contradicts the prop sshKeyName',
    ],
    [
      { systemsManager: true, os: bottlerocket({ settings: { 'host-containers': { control: { enabled: false } } } }) },
      'control.enabled contradicts the prop systemsManager',
    ],
    [{ sshFrom: ['203.0.113.4'] }, 'sshFrom[0] ("203.0.113.4") must be a range'],
    [{ sshFrom: ['300.0.0.0/8'] }, 'sshFrom[0] ("300.0.0.0/8") must be'],
    [{ taints: [warming], startupTaints: [warming] }, 'taints with startupTaints has the key'],
  ])('mistake %#', (props, message) => {
    expect(() => withGroup(props)).toThrow(message);
    expect(() => withGroup(props)).not.toThrow('hunter2');
  });

  it.each<[object, string]>([
    [{ sshKeyName: 'ops', os: windows() }, 'sshKeyName would not reach nodes that Karpenter launches'],
    [{ proxy, nodeClassSpec: { userData: 'a' } }, 'proxy would have no effect beside nodeClassSpec.userData'],
    [
      { sshFrom: ['10.0.0.0/8'], nodeClassSpec: { securityGroupSelectorTerms: [{ id: 'sg-0123' }] } },
      'sshFrom would have no effect beside',
    ],
  ])('mistake %# of a pool', (props, message) => {
    expect(() => withKarpenter().pool(props)).toThrow(message);
  });

  it('sshFrom on a cluster whose VPC is not known', () => {
    const stack = newStack();
    const cluster = Cluster.fromAttributes(stack, 'Cluster', ATTRIBUTES);
    expect(() => nodesIn(stack, cluster, { sshFrom: ['10.0.0.0/8'] })).toThrow('State vpcId');
  });
});

it.each<[object, string | undefined]>([
  [{ proxy: { url: 'http://me:hunter2@proxy:3128' } }, '("http://***@proxy:3128") has a password'],
  [{ registryMirrors: { 'docker.io': 'https://123456789012.dkr.ecr.eu-west-1.amazonaws.com/v2/hub' } }, 'is in ECR'],
  [{ registryMirrors: { 'docker.io': 'https://harbor.example.com/hub' } }, 'but no /v2'],
  [{ registryMirrors: { 'registry-1.docker.io': 'https://a.com' } }, 'Use "docker.io"'],
  [{ sshFrom: ['0.0.0.0/0'] }, 'lets in every address'],
  [{ systemsManager: true, role: roleNamed('own') }, 'See that it has the policy AmazonSSMManagedInstanceCore'],
  [{ proxy, registryMirrors, sshKeyName: 'ops.pub', sshFrom: ['10.0.0.0/8'], systemsManager: true }, undefined],
  [{ proxy, image: NodeImage.release('v20251007') }, undefined],
])('warns as it should of case %#', (props, warning) => {
  expect(warningsOf(withGroup(props))).toEqual(warning ? [expect.stringContaining(warning)] : []);
});

it('writes the same user data for mirrors in any order', () => {
  const [first, other] = [
    { 'a.io': 'https://a.com', 'b.io': 'https://b.com' },
    { 'b.io': 'https://b.com', 'a.io': 'https://a.com' },
  ].map((mirrors) => one(synth(withGroup({ registryMirrors: mirrors })), 'aws_launch_template').user_data);
  expect(first).toBe(other);
});

describe('sshFrom', () => {
  it("opens the group's own nodes to each source once", () => {
    const { stack, group } = fleet();
    group('managed', { sshFrom: ['10.0.0.0/8', ' SG-0abc', 'sg-0abc', 'pl-0abc', '2001:db8::/32'] });
    group('managed', { sshKeyName: 'ops' }, 'Closed');
    const json = synth(stack);
    const { address } = one(json, 'aws_security_group', 'Ssh');
    const rules = all(json, 'aws_vpc_security_group_ingress_rule').filter((rule) => rule.from_port === 22);
    expect(rules).toHaveLength(4);
    expect(rules).toEqual(
      expect.arrayContaining(
        [
          { cidr_ipv4: '10.0.0.0/8' },
          { referenced_security_group_id: 'sg-0abc' },
          { prefix_list_id: 'pl-0abc' },
          { cidr_ipv6: '2001:db8::/32' },
        ].map((from) => expect.objectContaining({ ...from, security_group_id: `\${${address}.id}`, to_port: 22 })),
      ),
    );
    const isIn = (id: string) => String(one(json, 'aws_launch_template', id).vpc_security_group_ids).includes(address);
    expect([isIn('Group'), isIn('Closed')]).toEqual([true, false]);
  });

  it('opens Remote Desktop on Windows', () => {
    const { stack, group } = fleet();
    group('managed', {}, 'Linux');
    group('managed', { sshFrom: ['10.0.0.0/8'], os: windows() });
    const json = synth(stack);
    expect(one(json, 'aws_vpc_security_group_ingress_rule', 'Ssh')).toMatchObject({ from_port: 3389, to_port: 3389 });
  });
});

describe('systemsManager', () => {
  const on = { systemsManager: true };
  const endpoints = (props: object, ...groups: object[]) =>
    all(synth(onNetwork(props, ...groups).stack), 'aws_vpc_endpoint')
      .map(({ address }) => address)
      .filter((address) => address.includes('ssmmessages'));

  it('adds one endpoint, only to a network that has endpoints, and where extraEndpoints would', () => {
    const closed = { natGateways: 'none' };
    expect(endpoints(closed, on, on)).toHaveLength(1);
    expect(endpoints({ ...closed, extraEndpoints: ['ssmmessages'] }, on)).toEqual(endpoints(closed, on));
    expect([...endpoints(closed, {}), ...endpoints({}, on)]).toEqual([]);
  });

  it("attaches the policy once to Karpenter's role, and to a NodeRole that has it", () => {
    const { stack, cluster, pool, nodeClass } = withKarpenter();
    pool(on);
    nodeClass(on);
    pool({ ...on, role: new NodeRole(stack, 'Own', { cluster, ...on }) }, 'Other');
    expect(all(synth(stack), 'aws_iam_role_policy_attachment').filter((each) => /SSM/.test(each.address))).toEqual([
      expect.objectContaining({ role: expect.stringContaining('KarpenterNodeRole') }),
      expect.objectContaining({ role: expect.stringContaining('Own') }),
    ]);
  });

  it('refuses false for nodes whose role another group opens', () => {
    expect(() => synth(onNetwork({}, { systemsManager: false }, on).stack)).toThrow(
      "systemsManager (false) cannot hold, since these nodes' role has the policy for prod/Nodes1",
    );
  });
});

it.each([{ proxy }, { registryMirrors }])('accepts a public image on a closed network with %j', (props) => {
  const withAutoscaler = (group: object) => {
    const { stack, cluster } = onNetwork({ natGateways: 'none' }, group);
    new ClusterAutoscaler(stack, 'Autoscaler', { cluster });
    return () => synth(stack);
  };
  expect(withAutoscaler({})).toThrow('imageRepository is needed');
  expect(withAutoscaler(props)).not.toThrow();
});

describe('startupTaints', () => {
  function withAutoscaler(...groups: object[]) {
    const { stack, cluster, group } = fleet();
    new ClusterAutoscaler(stack, 'Autoscaler', { cluster, extraArgs: { 'startup-taint': 'mine' } });
    groups.forEach((props, index) => group('managed', props, `Group${index}`));
    return stack;
  }

  it('do not count against a host, and reach the autoscaler once from groups declared after it', () => {
    const json = synth(withAutoscaler({ startupTaints: [warming] }, { startupTaints: [warming] }));
    expect(one(json, 'aws_eks_addon', 'CoreDns')).toBeDefined();
    const values = String(one(json, 'helm_release', 'Autoscaler').values);
    expect([values.match(/example\.com\/warming/g)?.length, values.includes('mine')]).toEqual([1, true]);
  });

  it('refuse a key that another group keeps', () => {
    expect(() => synth(withAutoscaler({ startupTaints: [warming] }, { taints: [warming] }))).toThrow(
      'of prod/Group1 is in startupTaints of prod/Group0',
    );
  });
});
