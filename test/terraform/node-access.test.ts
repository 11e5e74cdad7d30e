// Keys, proxies, mirrors and start-up taints, as Terraform renders them and as a node reads them.
import { TerraformVariable } from 'cdktf';
import { Cluster, Network, NodeImage, OperatingSystem } from 'cdktf-eks';
import { ATTRIBUTES, clusterIn, nodesIn, textVariable } from '../support/clusters';
import { karpenterObjects, withKarpenter } from '../support/karpenter';
import { accessOf } from '../support/node-access';
import { AMI, KINDS } from '../support/nodes';
import { newStack } from '../support/stack';
import { attemptEach, render, type State } from '../support/terraform';
import { BOOT, bottlerocketSettings, userDataOf } from '../support/user-data';

const LINUX = ['amazonLinux2023', 'amazonLinux2', 'bottlerocket'] as const;
const SIZES = { instanceTypes: ['m6i.large'], minSize: 1, maxSize: 2 };
const KEY = `ssh-ed25519 AAAAC3Nz+/a= it's "$(mine)"`;
const URL = 'http://team:p%40ss*!@proxy.example.com:3128';
const templateOf = (state: State, id: string) => state.one('aws_launch_template', `.${id}_`);

describe('every Linux', () => {
  const { stack, cluster, pool } = withKarpenter({ cluster: { version: '1.32' } });
  const common = {
    sshKeyName: 'ops',
    proxy: { url: ` ${URL.replace('http', 'HTTP')}/ `, noProxy: ['*.Corp.example.com', '198.51.100.0/24'] },
    registryMirrors: {
      'Docker.io': 'mirror.example.com/',
      'quay.io': textVariable(stack, 'mirror', 'https://harbor.example.com/v2/quay/'),
      '*': 'http://10.0.0.5:5000',
    },
  };
  for (const system of LINUX) {
    const props = { ...common, os: OperatingSystem[system]() };
    Object.entries(KINDS).forEach(([kind, type]) => new type(stack, kind + system, { cluster, ...SIZES, ...props }));
    pool({ ...props, name: system.toLowerCase() }, `pool${system}`);
  }
  let state: State;
  beforeAll(async () => {
    state = await render(stack, { mocks: { 'data.aws_key_pair': { public_key: `${KEY}\n` } } });
  });

  it.each(LINUX.flatMap((system) => ['managed', 'selfManaged', 'pool'].map((kind) => [system, kind])))(
    '%s takes the proxy, the mirrors and the key on a %s',
    (system, kind) => {
      const isIts = ({ kind: type, metadata }: any) =>
        type === 'EC2NodeClass' && metadata.name === system.toLowerCase();
      const template = kind === 'pool' ? undefined : templateOf(state, kind + system);
      const userData = template ? userDataOf(template) : karpenterObjects(state).find(isIts).spec.userData;
      const endpoint = state.one('aws_eks_cluster').endpoint.replace('https://', '');
      const direct = ['169.254.169.254', '172.16.0.0/12', endpoint, '.corp.example.com', '198.51.100.0/24'];
      const proxy = { url: URL, direct: expect.arrayContaining(direct) };
      expect(accessOf(userData)).toEqual({
        proxies: { containerd: proxy, kubelet: proxy, 'amazon-ssm-agent': proxy },
        mirrors: {
          'docker.io': 'https://mirror.example.com/v2',
          'quay.io': 'https://harbor.example.com/v2/quay',
          '*': 'http://10.0.0.5:5000/v2',
        },
        authorizedKeys: template ? [] : [KEY],
      });
      expect(template?.key_name).toBe(template && 'ops');
    },
  );

  it("turns on Bottlerocket's admin container for a group's key", () => {
    const settings = bottlerocketSettings(userDataOf(templateOf(state, 'managedbottlerocket')));
    expect(settings['host-containers']).toEqual({ admin: { enabled: true } });
  });
});

it('registers start-up taints beside the others on every system, and keeps them from EKS and the tags', async () => {
  const stack = newStack();
  const cluster = Cluster.fromAttributes(stack, 'Cluster', { ...ATTRIBUTES, version: '1.32' });
  const systems = [...LINUX, 'windows'] as const;
  const taints = [{ key: 'team', effect: 'NoSchedule' as const }];
  const startupTaints = [{ key: 'example.com/warming', value: 'yes', effect: 'NoExecute' as const }];
  const props = { cluster, ...SIZES, minSize: 0, taints, startupTaints };
  for (const system of systems) {
    new KINDS.managed(stack, `managed${system}`, { ...props, os: OperatingSystem[system]() });
  }
  new KINDS.selfManaged(stack, 'own', { ...props, drain: false });
  const state = await render(stack);
  const registered = ['team=:NoSchedule', 'example.com/warming=yes:NoExecute'];
  for (const system of systems) {
    expect(BOOT[system](userDataOf(templateOf(state, `managed${system}`))).taints).toEqual(registered);
  }
  expect(BOOT.amazonLinux2023(userDataOf(templateOf(state, 'own'))).taints).toEqual(registered);
  const told = ['aws_eks_node_group', 'aws_autoscaling_group', 'aws_autoscaling_group_tag'].map((type) =>
    JSON.stringify(state.all(type)),
  );
  told.forEach((text) => expect([text.includes('team'), text.includes('warming')]).toEqual([true, false]));
});

it("in China, bypasses the proxy for a Network's endpoints, and adds the one for sessions", async () => {
  const stack = newStack({ region: 'cn-north-1' });
  const network = new Network(stack, 'Network', { natGateways: 'none', cidr: '11.0.0.0/16' });
  const cluster = clusterIn(stack, { subnetIds: network.privateSubnetIds });
  nodesIn(stack, cluster, { proxy: { url: 'proxy:3128' }, systemsManager: true });
  const state = await render(stack);
  const hosts = ['s3', 'ec2', 'ecr', 'ssm', 'ssmmessages'].map((name) => `${name}.cn-north-1.amazonaws.com.cn`);
  expect(accessOf(userDataOf(templateOf(state, 'Nodes'))).proxies.kubelet).toEqual({
    url: 'http://proxy:3128',
    direct: expect.arrayContaining([...hosts, '11.0.0.0/16']),
  });
  expect(state.one('data.aws_vpc_endpoint_service', 'ssmmessages').filter[0].values).toContain(
    'cn.com.amazonaws.cn-north-1.ssmmessages',
  );
  expect(state.one('aws_iam_role_policy_attachment', 'SSM')).toMatchObject({
    role: state.one('aws_iam_role', 'ManagedNodeRole').name,
    policy_arn: 'arn:aws-cn:iam::aws:policy/AmazonSSMManagedInstanceCore',
  });
});

it('takes variables, and refuses at plan what it would at synth, with no password in the message', async () => {
  const stack = newStack();
  const cluster = Cluster.fromAttributes(stack, 'Cluster', { ...ATTRIBUTES, vpcId: 'vpc-0123' });
  const noProxy = new TerraformVariable(stack, 'direct', { type: 'list(string)', default: ['.corp'] }).listValue;
  const proxy = { url: textVariable(stack, 'url', URL), noProxy };
  const registryMirrors = { 'docker.io': textVariable(stack, 'mirror', 'https://mirror.example.com') };
  nodesIn(stack, cluster, { proxy, os: OperatingSystem.bottlerocket() }, 'Rocket');
  nodesIn(stack, cluster, {
    proxy,
    registryMirrors,
    os: OperatingSystem.amazonLinux2(),
    image: NodeImage.custom(AMI),
    instanceTypes: ['m6i.large'],
    sshFrom: [textVariable(stack, 'from', 'sg-0abc')],
  });
  const mistakes: [object, string][] = [
    [{ url: 'http://team:hunter2 $(id)@proxy:3128' }, 'proxy.url (a token) must be a URL'],
    [{ direct: ['a b'] }, 'Each item of proxy.noProxy must be'],
    [{ direct: ['2001:db8::/32'] }, 'Bottlerocket would not boot'],
    [{ mirror: 'https://me:hunter2@mirror' }, 'registryMirrors["docker.io"] (a token) must be a URL'],
    [{ from: 'office' }, 'sshFrom[0] ("office") must be a range'],
  ];
  const [sound, ...refused] = await attemptEach(stack, [{}, ...mistakes.map(([variables]) => ({ variables }))] as any);
  expect(sound.errors).toEqual([]);
  for (const id of ['Rocket', 'Nodes']) {
    const { kubelet } = accessOf(userDataOf(templateOf(sound.state!, id))).proxies;
    expect(kubelet).toEqual({ url: URL, direct: expect.arrayContaining(['.corp', 'localhost']) });
  }
  expect(sound.state!.one('aws_vpc_security_group_ingress_rule')).toMatchObject({
    referenced_security_group_id: 'sg-0abc',
    cidr_ipv4: null,
  });
  refused.forEach(({ errors }, index) => {
    expect(errors.join()).toContain(mistakes[index][1]);
    expect(errors.join()).not.toContain('hunter2');
  });
});
