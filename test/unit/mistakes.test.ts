// Mistakes that other tools let through to the apply. Each is refused by name, or comes out right.
import {
  Addon,
  Cluster,
  ClusterAutoscaler,
  Karpenter,
  KarpenterControllerRole,
  KarpenterNodePool,
  ManagedNodeGroup,
  Network,
  NodeRole,
  OperatingSystem,
  SelfManagedNodeGroup,
} from 'cdktf-eks';
import { SUBNET_IDS, newStack, one, synth } from '../support/stack';

const GROUP = { instanceTypes: ['m6i.large'], minSize: 1, maxSize: 3 };

function given(version = '1.36') {
  const stack = newStack();
  const cluster = new Cluster(stack, 'Cluster', { version, subnetIds: SUBNET_IDS });
  new ManagedNodeGroup(stack, 'System', { cluster, ...GROUP });
  return { stack, cluster };
}

describe.each([ManagedNodeGroup, SelfManagedNodeGroup])('%p refuses', (Group) => {
  it.each<[string, object, RegExp]>([
    [
      'an arm64 type with an x86 image',
      { instanceTypes: ['m7g.large'], architecture: 'x86_64' },
      /architecture \("x86_64"\).*m7g.large is arm64/,
    ],
    ['Amazon Linux 2 on 1.33', { os: OperatingSystem.amazonLinux2() }, /os \(Amazon Linux 2\).*"1.33".*AL2023/],
    ['a minimum above the maximum', { minSize: 5 }, /minSize \(5\) must not exceed maxSize \(3\)/],
    [
      'a desired size out of range',
      { desiredSize: 4 },
      /desiredSize \(4\) must be from minSize \(1\) to maxSize \(3\)/,
    ],
    ['an invalid label key', { labels: { 'my team': 'a' } }, /labels key \("my team"\)/],
    [
      'a label that the kubelet refuses',
      { labels: { 'node-role.kubernetes.io/worker': 'a' } },
      /node-role.*example.com\/worker/,
    ],
    [
      'an invalid taint value',
      { taints: [{ key: 'a', value: 'not valid', effect: 'NoSchedule' }] },
      /taints\[0\].value \("not valid"\)/,
    ],
    [
      'user data over 16 KB',
      { os: OperatingSystem.amazonLinux2023({ scripts: ['#'.repeat(17_000)] }) },
      /user data.*16 KB/,
    ],
    [
      'a misspelt instance type',
      { instanceTypes: ['m5.larg'] },
      /instanceTypes \("m5.larg"\).*Did you mean "m5.large"/,
    ],
  ])('%s', (_name, props, message) => {
    const { stack, cluster } = given('1.33');
    expect(() => new Group(stack, 'General', { cluster, ...GROUP, ...props })).toThrow(
      new RegExp(`^\\[prod/General\\] .*${message.source}`),
    );
  });

  it('all of its mistakes at once', () => {
    const { stack, cluster } = given();
    const props = {
      cluster,
      ...GROUP,
      minSize: 5,
      instanceTypes: ['m5.larg'],
      labels: { 'my team': 'a' },
      capacityType: 'sport' as any,
    };
    expect(() => new Group(stack, 'General', props)).toThrow(/^(\[prod\/General\] .*\n?){4}$/);
  });
});

it('refuses a malformed add-on version', () => {
  const { stack, cluster } = given();
  expect(() => new Addon(stack, 'Metrics', { cluster, name: 'metrics-server', version: 'newest' })).toThrow(
    /\[prod\/Metrics\] version \("newest"\).*eksbuild/,
  );
});

it('refuses an autoscaler image of another minor', () => {
  const { stack, cluster } = given();
  expect(() => new ClusterAutoscaler(stack, 'Autoscaler', { cluster, imageTag: 'v1.35.2' })).toThrow(
    /imageTag \("v1.35.2"\).*"1.36"/,
  );
});

it('refuses a role name over 64 characters', () => {
  const { stack, cluster } = given();
  expect(() => new NodeRole(stack, 'Role', { cluster, name: 'r'.repeat(65) })).toThrow(
    /\[prod\/Role\] name .* 65 characters; the limit is 64/,
  );
});

it('refuses a misspelt Helm key', () => {
  const { stack, cluster } = given();
  expect(() => new ClusterAutoscaler(stack, 'Autoscaler', { cluster, values: { podAnotations: {} } })).toThrow(
    /values has no key "podAnotations". Did you mean "podAnnotations"/,
  );
});

it('makes a string of a boolean annotation', () => {
  const { stack, cluster } = given();
  new ClusterAutoscaler(stack, 'Autoscaler', { cluster, podAnnotations: { 'prometheus.io/scrape': true } });
  expect(one(synth(stack), 'helm_release').values[0]).toContain('"prometheus.io/scrape" = "true"');
});

it('lets Karpenter pass its node role to both EC2 principals, as China needs', () => {
  const { stack, cluster } = given();
  new KarpenterControllerRole(stack, 'Karpenter', { cluster, nodeRole: new NodeRole(stack, 'Role', { cluster }) });
  expect(JSON.stringify(synth(stack)).replace(/[\\" ]/g, '')).toContain(
    'iam:PassedToService=[ec2.amazonaws.com,ec2.amazonaws.com.cn]',
  );
});

describe('other slips', () => {
  const script = (text: string) => ({ os: OperatingSystem.amazonLinux2023({ scripts: [text] }) });

  it.each<[string, object, RegExp]>([
    ["a script's path", script('./init.sh'), /scripts\[0\] \(".\/init.sh"\) is a file's name/],
    ['a script in base64', script(btoa('#!/bin/bash\necho')), /is in base64/],
    ['a size in quotes', { minSize: '1' }, /minSize \("1"\) .* without quotes/],
    ['a prop without its unit', { diskSize: 50 }, /Did you mean "diskSizeGiB"/],
    ["another tool's prop", { amiType: 'AL2023' }, /no key "amiType". It takes accelerator, .*architecture, /],
  ])('%s', (_name, props, message) => {
    const { stack, cluster } = given();
    expect(() => new ManagedNodeGroup(stack, 'General', { cluster, ...GROUP, ...props })).toThrow(message);
  });

  it('a forgotten id', () => {
    expect(() => new (Cluster as any)(newStack(), { version: '1.36' })).toThrow(
      'Cluster takes a scope, an id and props',
    );
  });

  it("two clusters or groups of one name, also by way of the cluster's own", () => {
    const stack = newStack();
    const props = { name: 'demo', version: '1.36', subnetIds: SUBNET_IDS };
    const cluster = new Cluster(stack, 'First', props);
    expect(() => new Cluster(stack, 'Second', props)).toThrow(
      /name \("demo"\) is that of another cluster of this provider, prod\/First/,
    );
    new ManagedNodeGroup(stack, 'A', { cluster, ...GROUP, name: `${cluster.name}-nodes` });
    expect(() => new ManagedNodeGroup(stack, 'B', { cluster, ...GROUP, name: 'demo-nodes' })).toThrow(
      /another group of this cluster, prod\/A/,
    );
  });

  it.each([
    ['scale-down-unneeded-time', 5, /a duration with its unit/],
    ['scale-down-utilization-threshold', 50, /a share from 0 to 1/],
  ])("the autoscaler's %s of %p", (flag, value, message) => {
    const { stack, cluster } = given();
    expect(() => new ClusterAutoscaler(stack, 'Autoscaler', { cluster, extraArgs: { [flag]: value } })).toThrow(
      message,
    );
  });

  it('a condition operator that IAM does not have', () => {
    const { stack, cluster } = given();
    const statements = [{ actions: ['s3:*'], resources: ['*'], conditions: { StringEqual: { a: 'b' } } }];
    expect(() => new NodeRole(stack, 'Role', { cluster, statements })).toThrow(/Did you mean "StringEquals"/);
  });

  it("a pool's requirement in capitals gives the same pool as in lower case", () => {
    const output = (family: string) => {
      const { stack, cluster } = given();
      const requirements = [{ key: 'karpenter.k8s.aws/instance-family', values: [family] }];
      new KarpenterNodePool(stack, 'Gpu', { karpenter: new Karpenter(stack, 'Karpenter', { cluster }), requirements });
      return synth(stack);
    };
    expect(output('G6')).toEqual(output('g6'));
    expect(() => output('g6.xlarge')).toThrow(/family alone, with no dot/);
  });

  it('reading what an existing cluster was not told', () => {
    const stack = newStack();
    const stated = {
      endpoint: 'https://example.com',
      certificateAuthority: 'Q0E=',
      serviceCidr: '172.20.0.0/16',
      securityGroupId: 'sg-1',
      subnetIds: SUBNET_IDS,
    };
    const cluster = Cluster.fromAttributes(stack, 'Cluster', {
      name: 'demo',
      version: '1.36',
      ...stated,
      vpcId: 'vpc-1',
    });
    expect(cluster.vpcId).toBe('vpc-1');
    expect(() => cluster.oidcProviderArn).toThrow(
      '[prod/Cluster] oidcProviderArn is not known. Pass it to Cluster.fromAttributes.',
    );
  });
});

describe('a network with no way out refuses the public image of', () => {
  it.each<[string, (stack: any, cluster: Cluster) => unknown, RegExp]>([
    [
      'the autoscaler',
      (stack, cluster) => new ClusterAutoscaler(stack, 'It', { cluster }),
      /imageRepository is needed/,
    ],
    ['Karpenter', (stack, cluster) => new Karpenter(stack, 'It', { cluster }), /imageRepository is needed/],
    [
      'the termination handler',
      (stack, cluster) => new SelfManagedNodeGroup(stack, 'It', { cluster, ...GROUP }),
      /NodeTerminationHandler of your own/,
    ],
  ])('%s', (_name, declare, message) => {
    const stack = newStack();
    const { privateSubnetIds } = new Network(stack, 'Network', { natGateways: 'none' });
    const cluster = new Cluster(stack, 'Cluster', { version: '1.36', subnetIds: privateSubnetIds });
    new ManagedNodeGroup(stack, 'System', { cluster, ...GROUP });
    expect(() => declare(stack, cluster) && synth(stack)).toThrow(message);
  });
});

it("a hand-written ${...} as the provider's region leaves the choice of identity to the plan", () => {
  const stack = newStack({ region: '${var.region}' });
  new Cluster(stack, 'Cluster', { version: '1.36', subnetIds: SUBNET_IDS });
  expect(one(synth(stack), 'aws_eks_pod_identity_association').count).toContain('aws-iso');
});
