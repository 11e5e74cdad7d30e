import { App, DataResource, type TerraformStack } from 'cdktf';
import {
  Addon,
  AutoModeNodeClass,
  AutoModeNodePool,
  Cluster,
  Network,
  NodeRole,
  OperatingSystem,
  Turndown,
} from 'cdktf-eks';
import { Construct } from 'constructs';
import { load } from 'js-yaml';
import { ATTRIBUTES, KEY_ARN, clusterIn, nodesIn, roleNamed } from '../support/clusters';
import { withKarpenter } from '../support/karpenter';
import { all, dependenciesOf, newStack, one, synth, warningsOf } from '../support/stack';

const EKS = 'eks.amazonaws.com/';

function given(more: object = {}, stack = newStack()) {
  const cluster = clusterIn(stack, { autoMode: { nodePools: [] }, ...more });
  const pool = (props: object = {}, id = 'Pool') => new AutoModeNodePool(stack, id, { cluster, ...props });
  return { stack, cluster, pool };
}

const requiring = (key: string, ...values: string[]) => ({ requirements: [{ key, values }] });
const addressesOf = (stack: TerraformStack, type: string) => all(synth(stack), type).map(({ address }) => address);

describe('a pool of Auto Mode', () => {
  it.each<[object, RegExp]>([
    [{ os: OperatingSystem.bottlerocket() }, /os cannot be set in Auto Mode.*use a node group/],
    [{ sshKeyName: 'ops' }, /sshKeyName cannot be set in Auto Mode/],
    [{ metadataHopLimit: 2 }, /metadataHopLimit is always 1/],
    [{ expireAfter: '720h' }, /expireAfter \("720h"\) and terminationGracePeriod \("24h"\).*21 days/],
    [{ expireAfter: 'never' }, /expireAfter \("Never"\)/],
    [{ terminationGracePeriod: '169h' }, /expireAfter \("336h"\) and terminationGracePeriod \("169h"\)/],
    [{ spec: { template: { spec: { expireAfter: '21d' } } } }, /expireAfter \("504h"\)/],
    [requiring('karpenter.k8s.aws/instance-family', 'm7i'), /Write "eks.amazonaws.com\/instance-family"/],
    [requiring(`${EKS}instance-famly`, 'm7i'), /Did you mean "eks.amazonaws.com\/instance-family"/],
    [requiring('eks.amazonaws.co/instance-family', 'm7i'), /Did you mean "eks.amazonaws.com\/instance-family"/],
    [requiring(`${EKS}instance-family`, 'm7i.large'), /an instance's family alone/],
    [requiring('kubernetes.io/os', 'windows'), /rule out kubernetes.io\/os=linux/],
    [{ labels: { [`${EKS}compute-type`]: 'ec2' } }, /rule out eks.amazonaws.com\/compute-type=auto/],
    [
      { ...requiring(`${EKS}instance-size`, 'large'), labels: { [`${EKS}instance-size`]: 'xlarge' } },
      /No node could have a label "eks.amazonaws.com\/instance-size"/,
    ],
    [{ instanceTypes: ['t3.small', 'c7g.medium'] }, /no nano, micro or small one.*c7g.medium is too small/],
    [{ instanceTypes: ['m7i.larg'] }, /Did you mean "m7i.large"/],
    [{ instanceTypes: ['m7i.large'], accelerator: 'nvidia' }, /leave no type/],
    [{ ...requiring(`${EKS}instance-family`, 'm7g'), architecture: 'x86_64' }, /disagree on the architecture/],
    [{ instanceTypes: ['m7i.4xlarge'], limits: { cpu: 8 } }, /limits.cpu \("8"\) is below one node/],
    [{ replicas: 2, weight: 5 }, /weight \(5\) cannot be set beside replicas/],
    [{ capacityTypes: ['reserved'] }, /needs a capacityReservation/],
    [{ disk: { iops: 20_000 } }, /disk.iops \(20000\) must be a whole number from 3000 to 16000/],
    [{ disk: { throughputMiBps: 1000 } }, /disk.throughputMiBps \(1000\) needs/],
    [{ tags: { 'eks:eks-cluster-name': 'x' } }, /one that Auto Mode sets itself/],
    [{ createAccessEntry: false }, /applies only to a role made elsewhere/],
    [{ clusterRole: roleNamed('other') }, /clusterRole \("other"\) is not the cluster's role/],
    [{ nodeClassSpec: { amiSelectorTerms: [] } }, /only Karpenter's EC2NodeClass has/],
    [{ nodeClassSpec: { advancedNetworkng: {} } }, /Did you mean "advancedNetworking"/],
    [{ nodeClassSpec: { role: 'x' } }, /Use the prop role/],
    [
      { subnetIds: ['subnet-0a'], nodeClassSpec: { subnetSelectorTerms: [{ tags: { a: 'b' } }] } },
      /subnetIds would have no effect/,
    ],
  ])('refuses %j', (props, message) => {
    expect(() => given().pool(props)).toThrow(message);
  });

  it.each<object>([
    { name: 'system' },
    { name: 'default' },
    { expireAfter: '20d' },
    { instanceTypes: ['t3.small', 't3.medium'] },
    { instanceTypes: ['m7i.large', 'm7g.large', 'g6.xlarge', 'inf2.xlarge'] },
    { accelerator: 'neuron' },
    { capacityReservation: { id: 'cr-0abc' } },
    requiring('kubernetes.io/os', 'Linux'),
    requiring(`${EKS}instance-category`, 'G'),
    { tags: { team: 'a' }, disk: { kmsKeyArn: KEY_ARN }, os: undefined },
  ])('takes %j with no warning', (props) => {
    const { stack, pool } = given();
    pool(props);
    expect(warningsOf(stack)).toEqual([]);
  });

  it.each<[object, RegExp]>([
    [requiring(`${EKS}instance-tenancy`, 'dedicated'), /not one of Auto Mode's labels that cdktf-eks knows/],
    [{ nodeClassSpec: { somethingNew: true } }, /"somethingNew", which cdktf-eks does not know/],
    [{ disruption: { consolidationPolicy: 'Balanced' } }, /Auto Mode may not have it yet/],
  ])('warns of %j', (props, message) => {
    const { stack, pool } = given();
    pool(props);
    expect(warningsOf(stack)).toEqual([expect.stringMatching(message)]);
  });

  it('is refused without Auto Mode, and under the name of something built in', () => {
    expect(() => given({ autoMode: undefined }).pool()).toThrow(/does not run Auto Mode.*autoMode: true/);
    expect(() => given({ autoMode: true }).pool({}, 'System')).toThrow(/"system"\) is that of a built-in NodePool/);
    expect(() => given({ autoMode: true }).pool({ name: 'default' })).toThrow(/built-in NodeClass/);
  });

  it("refuses a class's props beside a shared one, another cluster's class, and a role of other nodes", () => {
    const { stack, cluster, pool } = given();
    const nodeClass = new AutoModeNodeClass(stack, 'Shared', { cluster });
    expect(() => pool({ nodeClass, diskSizeGiB: 100 }, 'A')).toThrow(
      /diskSizeGiB would have no effect beside nodeClass/,
    );
    const other = clusterIn(stack, { name: 'other', autoMode: true }, 'Other');
    expect(() => pool({ nodeClass, cluster: other }, 'B')).toThrow(/belongs to prod\/Cluster/);
    expect(() => pool({ role: new NodeRole(stack, 'Role', { cluster }) }, 'C')).toThrow(/one access entry/);
  });

  it("holds its own subnets to the cluster's network", () => {
    const stack = newStack();
    const network = new Network(stack, 'Network');
    given({ subnetIds: network.privateSubnetIds }, stack).pool({ subnetIds: network.publicSubnetIds });
    expect(() => synth(stack)).toThrow(/subnetIds of prod\/Pool include a public subnet/);
  });
});

describe("a pool's class", () => {
  it("has the security group of an existing cluster's nodes, and the pool's settings", () => {
    const stack = newStack();
    const cluster = Cluster.fromAttributes(stack, 'Cluster', { ...ATTRIBUTES, nodeSecurityGroupId: 'sg-0123' });
    new AutoModeNodePool(stack, 'Pool', { cluster, role: roleNamed('nodes'), networkPolicyEventLogs: true });
    const { spec } = (load(one(synth(stack), 'helm_release', 'NodeClass').values[0]) as any).objects[0];
    expect(spec).toMatchObject({ securityGroupSelectorTerms: [{ id: 'sg-0123' }], networkPolicyEventLogs: 'Enabled' });
  });

  it.each([
    [undefined, 24],
    ['2h', 2],
  ])('waits at its removal for a drain of %s', (terminationGracePeriod, hours) => {
    const { stack, pool } = given();
    pool({ terminationGracePeriod });
    expect(one(synth(stack), 'helm_release', 'NodeClass').timeout).toBe(hours * 3600 + 900);
  });
});

describe('the order', () => {
  it('has the StorageClass wait for the right to tag', () => {
    const json = synth(given({ tags: { team: 'a' } }).stack);
    expect(dependenciesOf(json, one(json, 'helm_release', 'StorageClass').address)).toContain(
      one(json, 'aws_iam_role_policy', 'Tags').address,
    );
  });

  it('has an add-on wait for the only pool, and the class for its access and the right to tag', () => {
    const { stack, cluster, pool } = given();
    new Addon(stack, 'Metrics', { cluster, name: 'metrics-server' });
    pool({ tags: { team: 'a' }, dependsOn: [new DataResource(stack, 'First')] });
    const json = synth(stack);
    const [nodeClass, nodePool] = ['NodeClass', 'Pool_NodePool'].map((part) => one(json, 'helm_release', part).address);
    expect([...dependenciesOf(json, one(json, 'aws_eks_addon').address)]).toEqual(
      expect.arrayContaining([nodeClass, nodePool]),
    );
    expect([...dependenciesOf(json, nodeClass)]).toEqual(
      expect.arrayContaining([
        one(json, 'aws_eks_access_policy_association', 'AutoNode').address,
        one(json, 'aws_iam_role_policy', 'Tags').address,
        'terraform_data.First',
      ]),
    );
    expect([...dependenciesOf(json, nodePool)]).toContain('terraform_data.First');
  });

  it.each([{ taints: [{ key: 'gpu', effect: 'NoSchedule' }] }, { limits: { cpu: 0 } }, { replicas: 0 }])(
    'finds no host in a pool with %j',
    (props) => {
      const { stack, cluster, pool } = given();
      pool(props);
      new Addon(stack, 'Metrics', { cluster, name: 'metrics-server' });
      expect(() => synth(stack)).toThrow(/"metrics-server" needs 1 node to run on and would find 0/);
    },
  );

  it("puts a pool's stack after that of its class", () => {
    const app = new App();
    const [home, classes, pools] = ['home', 'classes', 'pools'].map((id) => newStack({}, id, app));
    const { cluster } = given({}, home);
    const nodeClass = new AutoModeNodeClass(classes, 'Shared', { cluster, tags: { team: 'a' } });
    new AutoModeNodePool(pools, 'Pool', { cluster, nodeClass });
    expect(pools.dependsOn(classes)).toBe(true);
    expect(addressesOf(classes, 'aws_iam_role_policy')).toHaveLength(1);
    expect(addressesOf(classes, 'aws_eks_access_entry')).toHaveLength(1);
  });
});

describe('the roles', () => {
  it("keep the pools' role and its access when the built-in pools go", () => {
    const [before, after] = [true, { nodePools: [] }].map((autoMode) => {
      const { stack, pool } = given({ autoMode });
      pool();
      return ['aws_iam_role', 'aws_eks_access_entry', 'aws_eks_access_policy_association'].flatMap((type) =>
        addressesOf(stack, type),
      );
    });
    expect(before.filter((address) => !after.includes(address))).toEqual([
      expect.stringContaining('Cluster_AutoModeNodes_'),
    ]);
    expect(after.filter((address) => !before.includes(address))).toEqual([]);
  });

  it("make no second entry for the cluster's own node role", () => {
    const { stack, pool } = given({ autoMode: { nodeRole: roleNamed('nodes') } });
    pool();
    pool({ role: roleNamed('nodes') }, 'Stated');
    expect(all(synth(stack), 'aws_eks_access_entry').filter(({ type }) => type === 'EC2')).toEqual([]);
  });

  it('gain no policy where nothing is tagged', () => {
    const { stack, pool } = given();
    pool();
    expect(addressesOf(stack, 'aws_iam_role_policy')).toEqual([]);
  });

  it("leave an existing cluster's alone, with a warning, until it is stated", () => {
    const [unstated, stated] = [undefined, roleNamed('control-plane')].map((clusterRole) => {
      const stack = newStack({ defaultTags: [{ tags: { team: 'a' } }] });
      new AutoModeNodePool(stack, 'Pool', {
        cluster: Cluster.fromAttributes(stack, 'Cluster', ATTRIBUTES),
        clusterRole,
      });
      return { warnings: warningsOf(stack), roles: all(synth(stack), 'aws_iam_role_policy').map(({ role }) => role) };
    });
    expect(unstated).toEqual({ warnings: [expect.stringContaining('State that role as clusterRole')], roles: [] });
    expect(stated).toEqual({ warnings: [], roles: ['control-plane'] });
  });
});

it('a pool and a class keep their addresses through a move', () => {
  const addresses = (isMoved: boolean) => {
    const { stack, cluster } = given({ autoMode: true });
    const scope = isMoved ? new Construct(stack, 'Platform') : stack;
    const from = (id: string) => (isMoved ? { movedFrom: id } : {});
    new AutoModeNodeClass(scope, 'Shared', { cluster, role: roleNamed('own'), ...from('Shared') });
    new AutoModeNodePool(scope, 'Pool', { cluster, tags: { team: 'a' }, ...from('Pool') });
    const json = synth(stack);
    return Object.keys(json.resource).flatMap((type) => all(json, type).map(({ address, name }) => [address, name]));
  };
  expect(addresses(true)).toEqual(addresses(false));
});

describe('a Turndown', () => {
  const week = { timeZone: 'UTC', uptime: [{ days: ['Mon'], from: '08:00', to: '20:00' }] };

  it('refuses a pool of Auto Mode as a target', () => {
    const { stack, pool } = given();
    expect(() => new Turndown(stack, 'Nights', { ...week, targets: [pool() as any] })).toThrow(
      /is a pool of Auto Mode, which cannot be scheduled/,
    );
  });

  it("refuses one that would take its groups' pods, unless that is meant", () => {
    const program = (props: object, isMeant: boolean) => () => {
      const { stack, cluster, pool } = given();
      const other = pool(props);
      new Turndown(stack, 'Nights', {
        ...week,
        targets: [nodesIn(stack, cluster)],
        leaveRunning: isMeant ? [other] : [],
      });
      synth(stack);
    };
    expect(program({}, false)).toThrow(/Auto Mode of prod\/Pool would launch nodes.*Add the pool to leaveRunning/);
    expect(program({}, true)).not.toThrow();
    expect(program({ replicas: 1 }, false)).not.toThrow();
  });
});

it('a Karpenter pool of a1 types is only warned of where raw terms choose its image', () => {
  const { stack, pool } = withKarpenter();
  const selecting = (term: object) => ({ instanceTypes: ['a1.large'], nodeClassSpec: { amiSelectorTerms: [term] } });
  pool(selecting({ id: 'ami-0123456789abcdef0' }));
  expect(warningsOf(stack)).toEqual([expect.stringContaining('a1.large has the first Graviton')]);
  expect(() => pool(selecting({ alias: 'al2023@latest' }), 'Aliased')).toThrow(/a1.large has the first Graviton/);
});
