import { SsmParameter } from '@cdktf/provider-aws/lib/ssm-parameter';
import { AccessEntry, Addon, Cluster, HelmRelease, LoadBalancerController, WorkloadIdentity } from 'cdktf-eks';
import { ATTRIBUTES, KEY_ARN, clusterIn, nodesIn, roleNamed, workingCluster } from '../support/clusters';
import { all, dependenciesOf, newStack, one, synth } from '../support/stack';

const chart = { name: 'app', repository: 'https://charts.example.com', version: '1.0.0' };

it.each<[object, RegExp]>([
  [{ publicAccess: false, privateAccess: false }, /leave no way to the API server/],
  [{ publicAccessCidrs: ['203.0.113.0/24'], privateAccess: false }, /publicAccessCidrs with privateAccess \(false\)/],
  [{ publicAccessCidrs: ['10.0.0.0/8'] }, /holds a private range/],
  [{ publicAccess: false, publicAccessCidrs: ['203.0.113.0/24'] }, /publicAccessCidrs has no effect/],
  [{ privateAccess: false, privateAccessCidrs: ['10.0.0.0/8'] }, /privateAccessCidrs has no effect/],
  [{ ipFamily: 'ipv6', serviceCidr: '172.20.0.0/16' }, /cannot be used with ipFamily/],
  [{ serviceCidr: '8.8.0.0/16' }, /must be a private range from \/12 to \/24/],
  [{ serviceCidr: '172.20.0.0/25' }, /must be a private range from \/12 to \/24/],
  [{ hybridNodes: { nodeCidrs: ['10.80.0.0/16'], podCidrs: ['10.80.4.0/24'] } }, /overlap/],
  [{ hybridNodes: { nodeCidrs: ['8.8.8.0/24'] } }, /private ranges only/],
  [{ logRetentionDays: 45 }, /logRetentionDays \(45\) must be one of/],
  [{ version: '1.33', supportPolicy: 'standard' }, /needs version 1\.\d+ or later/],
  [{ name: 'x'.repeat(101) }, /the limit is 100/],
  [{ subnetIds: ['subnet-1', 'subnet-1'] }, /subnetIds has 1 different items/],
  [{ admins: ['arn:aws:sts::123456789012:assumed-role/admin/me'] }, /is a session/],
  [{ externalCni: true }, /would run beside the VPC CNI/],
  [{ coreAddons: { vpcCni: { enabled: false } } }, /with no CNI/],
  [{ coreAddons: { kubeProxy: { version: 'v1.37.0-eksbuild.1' } } }, /"v1.37.0-eksbuild.1"\) is newer .*"1.36"/],
  [{ coreAddons: { coreDns: { enabled: false, replicas: 3 } } }, /would have no effect/],
  [{ coreAddons: { coreDns: { replicas: 3, configuration: { replicaCount: 4 } } } }, /contradicts a typed option/],
  [{ coreAddons: { coreDns: { autoScaling: { minReplicas: 5, maxReplicas: 3 } } } }, /must not exceed maxReplicas/],
  [{ role: roleNamed('own'), autoMode: { defaultStorageClass: false, storageKmsKeyArn: KEY_ARN } }, /has no effect/],
])('refuses a cluster with %j', (props, message) => {
  expect(() => synth(workingCluster(props).stack)).toThrow(message);
});

it("takes narrow public ranges without the private endpoint once they are said to hold the nodes' addresses", () => {
  const props = { publicAccessCidrs: ['203.0.113.0/24'], privateAccess: false, publicAccessCidrsIncludeNodes: true };
  expect(one(synth(workingCluster(props).stack), 'aws_eks_cluster').vpc_config).toMatchObject({
    endpoint_private_access: false,
    public_access_cidrs: ['203.0.113.0/24'],
  });
});

it('keeps admins out of the cluster resource, and ignores the flags that would replace it', () => {
  const [bare, withAdmins] = [[], [roleNamed('admin').arn]].map((admins) =>
    one(synth(workingCluster({ admins }).stack), 'aws_eks_cluster'),
  );
  expect(withAdmins).toEqual(bare);
  expect(bare.lifecycle.ignore_changes.slice(0, 2)).toEqual([
    'access_config[0].bootstrap_cluster_creator_admin_permissions',
    'bootstrap_self_managed_addons',
  ]);
});

it('gives the roles of long, alike paths names that fit and differ', () => {
  const stack = newStack();
  ['a', 'b'].forEach((end) => clusterIn(stack, { name: 'x'.repeat(99) + end }, `${end}${'Long'.repeat(30)}`));
  const prefixes = all(synth(stack), 'aws_iam_role').map(({ name_prefix }) => name_prefix);
  expect(new Set(prefixes).size).toBe(4);
  expect(prefixes.filter((prefix) => prefix.length > 38)).toEqual([]);
});

describe('order', () => {
  const { stack, cluster } = workingCluster({ deployers: [roleNamed('ci').arn] });
  new HelmRelease(stack, 'App', { cluster, chart });
  new LoadBalancerController(stack, 'Balancers', { cluster });
  new Addon(stack, 'Metrics', { cluster, name: 'metrics-server' });
  new SsmParameter(stack, 'Mine', { name: 'ready', type: 'String', value: 'yes', dependsOn: [cluster] });
  const json = synth(stack);
  const address = (name: string) => one(json, ...(name.split(' ') as [string, string])).address;

  it.each([
    ['aws_eks_cluster', 'aws_cloudwatch_log_group'],
    ['aws_eks_addon KubeProxy', 'aws_eks_cluster'],
    ['aws_eks_addon VpcCni', 'aws_eks_pod_identity_association VpcCni'],
    ['aws_eks_node_group', 'aws_eks_addon VpcCni'],
    ['aws_eks_node_group', 'aws_eks_addon KubeProxy'],
    ['aws_eks_node_group', 'aws_eks_addon PodIdentityAgent'],
    ['aws_eks_addon CoreDns', 'aws_eks_node_group'],
    ['aws_eks_addon Metrics', 'aws_eks_node_group'],
    ['helm_release Balancers_Release', 'aws_eks_addon Metrics'],
    ['helm_release Balancers_Release', 'aws_iam_role_policy Balancers'],
    ['helm_release App', 'helm_release Balancers_Release'],
    ['helm_release App', 'aws_eks_access_policy_association'],
    ['aws_ssm_parameter', 'aws_eks_addon CoreDns'],
    ['aws_ssm_parameter', 'helm_release Balancers_Release'],
  ])('%s comes after %s', (later, earlier) => {
    expect(dependenciesOf(json, address(later))).toContain(address(earlier));
    expect(dependenciesOf(json, address(earlier))).not.toContain(address(later));
  });

  it('another CNI comes before the first node, without waiting for its pods', () => {
    const other = workingCluster({ coreAddons: { vpcCni: { enabled: false } } });
    new HelmRelease(other.stack, 'Cilium', { cluster: other.cluster, chart, providesCni: true });
    const output = synth(other.stack);
    expect(one(output, 'helm_release').wait).toBe(false);
    expect(dependenciesOf(output, one(output, 'aws_eks_node_group').address)).toContain(
      one(output, 'helm_release').address,
    );
  });
});

describe('the core add-ons', () => {
  const installed = (props: object, hasNodes: boolean) => {
    const stack = newStack();
    const cluster = clusterIn(stack, props);
    if (hasNodes) nodesIn(stack, cluster);
    return all(synth(stack), 'aws_eks_addon')
      .map(({ addon_name }) => addon_name)
      .sort();
  };
  const networking = ['eks-pod-identity-agent', 'kube-proxy', 'vpc-cni'];
  const nodeCidrs = ['10.80.0.0/16'];

  it.each<[object, boolean, string[]]>([
    [{}, false, networking],
    [{}, true, ['coredns', ...networking]],
    [{ autoMode: true }, false, []],
    [{ autoMode: true }, true, ['coredns', ...networking]],
    [{ hybridNodes: { nodeCidrs } }, false, networking],
    [{ hybridNodes: { nodeCidrs, joined: true } }, false, ['coredns', ...networking]],
  ])('of %j, with a node group: %p, are %j', (props, hasNodes, names) => {
    expect(installed(props, hasNodes)).toEqual(names);
  });
});

describe('Addon', () => {
  it.each<[object, RegExp]>([
    [{ name: 'metric-server' }, /Did you mean "metrics-server"/],
    [{ name: 'coredns' }, /Configure it in the cluster's coreAddons/],
    [{ name: 'adot', version: 'newest' }, /version \("newest"\) must be a version/],
    [{ name: 'adot', managedPolicyArns: [] }, /State serviceAccountName/],
    [{ name: 'adot', kmsKeyArn: KEY_ARN }, /kmsKeyArn applies only to aws-ebs-csi-driver/],
    [{ name: 'aws-mountpoint-s3-csi-driver' }, /State bucketArns/],
    [{ name: 'aws-ebs-csi-driver', role: roleNamed('ebs'), statements: [] }, /role that was made elsewhere/],
    [{ name: 'aws-ebs-csi-driver', configuration: { controller: { extraVolumeTags: { a: 'b,c' } } } }, /tag "a"/],
    [{ name: 'metrics-server', configuration: { nodeSelector: { team: 'none' } } }, /would find 0/],
  ])('refuses %j', (props, message) => {
    const { stack, cluster } = workingCluster();
    expect(() => new Addon(stack, 'Addon', { cluster, ...(props as any) }) && synth(stack)).toThrow(message);
  });

  it.each<[object, boolean]>([
    [{ name: 'aws-ebs-csi-driver' }, true],
    [{ name: 'aws-efs-csi-driver' }, true],
    [{ name: 'aws-mountpoint-s3-csi-driver', bucketArns: ['arn:aws:s3:::data'] }, false],
    [{ name: 'amazon-cloudwatch-observability' }, false],
    [
      {
        name: 'amazon-cloudwatch-observability',
        configuration: { manager: { tolerations: [{ operator: 'Exists' }] } },
      },
      true,
    ],
  ])('%j fits nodes that are kept for critical add-ons: %p', (props, fits) => {
    const stack = newStack();
    const cluster = clusterIn(stack);
    nodesIn(stack, cluster, { taints: [{ key: 'CriticalAddonsOnly', effect: 'NoSchedule' }] });
    new Addon(stack, 'Addon', { cluster, ...(props as any) });
    if (fits) expect(all(synth(stack), 'aws_eks_addon')).toHaveLength(5);
    else expect(() => synth(stack)).toThrow(/needs 1 node to run on and would find 0/);
  });
});

describe('access', () => {
  const principalArn = roleNamed('dev').arn;

  it.each<[object, RegExp]>([
    [{}, /grants nothing/],
    [{ namespaces: ['a'], kubernetesGroups: ['b'] }, /namespaces limits a policy/],
    [{ access: 'view', policyName: 'AmazonEKSEditPolicy' }, /both choose a policy/],
    [{ policyName: 'AmazonEKSVeiwPolicy' }, /Did you mean "AmazonEKSViewPolicy"/],
    [{ kubernetesGroups: ['system:masters'] }, /use access: 'admin'/],
    [{ access: 'view', principalArn: 'arn:aws:iam::123456789012:group/dev' }, /an IAM role or user/],
    [{ access: 'view', principalArn: roleNamed('hybrid').arn }, /EKS allows it one access entry/],
  ])('refuses an entry with %j', (props, message) => {
    const { stack, cluster } = workingCluster({
      hybridNodes: { nodeCidrs: ['10.80.0.0/16'], role: roleNamed('hybrid') },
    });
    expect(() => new AccessEntry(stack, 'Entry', { cluster, principalArn, ...props })).toThrow(message);
  });

  it('refuses one principal in two stacks, naming both', () => {
    const { stack, cluster } = workingCluster({ admins: [principalArn] });
    const apps = newStack({}, 'apps', stack.node.root as any);
    expect(() => new AccessEntry(apps, 'Entry', { cluster, principalArn, access: 'view' })).toThrow(
      /"prod" and stack "apps"/,
    );
  });
});

describe('WorkloadIdentity is refused', () => {
  const account = { namespace: 'reports', serviceAccountName: 'exporter' };

  it('for a service account that has a role already', () => {
    const { stack, cluster } = workingCluster();
    new WorkloadIdentity(stack, 'First', { cluster, ...account });
    expect(() => new WorkloadIdentity(stack, 'Second', { cluster, ...account })).toThrow(/role of prod\/First/);
  });

  it.each<[object, string, RegExp]>([
    [{}, 'us-iso-east-1', /does not exist in the region us-iso-east-1/],
    [{ coreAddons: { podIdentityAgent: { enabled: false } } }, 'eu-west-1', /needs the add-on eks-pod-identity-agent/],
  ])('with Pod Identity on %j in %s', (props, region, message) => {
    const { stack, cluster } = workingCluster(props, { region });
    new WorkloadIdentity(stack, 'Reports', { cluster, ...account, identity: 'pod-identity' });
    expect(() => synth(stack)).toThrow(message);
  });

  it('with IRSA on a described cluster that names no OIDC provider', () => {
    const stack = newStack();
    const cluster = Cluster.fromAttributes(stack, 'Cluster', ATTRIBUTES);
    new WorkloadIdentity(stack, 'Reports', { cluster, ...account, identity: 'irsa' });
    expect(() => synth(stack)).toThrow(/Pass oidcProviderArn/);
  });
});

describe('LoadBalancerController', () => {
  it.each<[object, RegExp]>([
    [{ clusterName: 'other' }, /values.clusterName .* It comes from the cluster/],
    [{ replicas: 3 }, /values has no key "replicas"/],
    [{ serviceAccount: { annotations: { 'eks.amazonaws.com/role-arn': 'x' } } }, /not be the role that is bound/],
    [{ defaultTags: { note: 'a: b' } }, /The tag "note"/],
    [{ nodeSelector: { team: 'none' } }, /would find 0/],
  ])('refuses the values %j', (values, message) => {
    const { stack, cluster } = workingCluster();
    expect(
      () => new LoadBalancerController(stack, 'Balancers', { cluster, values: { ...values } }) && synth(stack),
    ).toThrow(message);
  });

  it('refuses a second one', () => {
    const { stack, cluster } = workingCluster();
    new LoadBalancerController(stack, 'First', { cluster });
    expect(() => new LoadBalancerController(stack, 'Second', { cluster, namespace: 'other' })).toThrow(/prod\/First/);
  });
});

describe('a cluster in use elsewhere', () => {
  it('looks nothing up when it is described', () => {
    const stack = newStack();
    new WorkloadIdentity(stack, 'Reports', {
      cluster: Cluster.fromAttributes(stack, 'Cluster', ATTRIBUTES),
      namespace: 'a',
      serviceAccountName: 'b',
    });
    expect(Object.keys(synth(stack).data).sort()).toEqual(['aws_caller_identity', 'aws_partition', 'aws_region']);
  });

  it('is refused from a stack in another region, naming both stacks', () => {
    const { stack, cluster } = workingCluster();
    const apps = newStack({ region: 'us-east-2' }, 'apps', stack.node.root as any);
    new HelmRelease(apps, 'App', { cluster, chart });
    expect(() => synth(apps)).toThrow(/Stack "apps" uses the cluster prod\/Cluster of stack "prod".*us-east-2/);
  });
});

describe('the Helm provider', () => {
  const withRelease = (provider: object) => {
    const { stack, cluster } = workingCluster({}, provider);
    new HelmRelease(stack, 'App', { cluster, chart });
    return synth(stack).provider.helm;
  };

  it("fetches a token for each call, as the AWS provider's profile and role", () => {
    const roleArn = roleNamed('deployer').arn;
    const [{ kubernetes }] = withRelease({ profile: 'prod', assumeRole: [{ roleArn }] });
    expect(Object.keys(kubernetes).sort()).toEqual(['cluster_ca_certificate', 'exec', 'host']);
    expect(kubernetes.exec.args.join(' ')).toMatch(
      new RegExp(
        `^eks get-token --cluster-name prod --region \\S+ --output json --profile prod --role-arn ${roleArn}$`,
      ),
    );
  });

  it('is refused when the CLI could not become that identity', () => {
    const assumeRole = [{ roleArn: roleNamed('deployer').arn, externalId: 'x' }];
    expect(() => withRelease({ assumeRole })).toThrow(/externalId.*give the cluster a helmProvider/);
  });

  it('is there with no release, so that the last one can be removed', () => {
    expect(synth(workingCluster().stack).provider.helm).toHaveLength(1);
  });
});
