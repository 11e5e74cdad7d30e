import { AwsProvider } from '@cdktf/provider-aws/lib/provider';
import { App } from 'cdktf';
import {
  AccessEntry,
  Cluster,
  ClusterAutoscaler,
  FargateProfile,
  ManagedNodeGroup,
  NodeImage,
  OperatingSystem,
  SelfManagedNodeGroup,
} from 'cdktf-eks';
import { nodesOf } from '../support/e2e/workloads';
import { loadExample } from '../support/examples';
import { configMap, releaseOf } from '../support/releases';
import { expectLifeCycle, expectOrder, scenario } from '../support/sandbox';
import { newStack, SUBNET_IDS } from '../support/stack';

const nodes = { instanceTypes: ['m7g.large'], minSize: 1, maxSize: 3 };
const namesOf = (objects: any[]) => objects.map(({ metadata }) => metadata.name);

scenario('the quick start, with Terraform in a commercial region', {}, async (sandbox) => {
  const [stack] = loadExample('quick-start');
  const { created, destroyed } = await expectLifeCycle(sandbox, stack, async () => {
    const addons = [...sandbox.aws.cluster('demo').addons.keys()];
    expect(addons.sort()).toEqual(['coredns', 'eks-pod-identity-agent', 'kube-proxy', 'vpc-cni']);
    expect(namesOf(await sandbox.kubernetes('demo').get('deployment'))).toEqual(['cluster-autoscaler']);
  });
  const stages = [
    /aws_eks_cluster/,
    /aws_eks_addon.*VpcCni/,
    /aws_eks_node_group/,
    /aws_eks_addon.*CoreDns/,
    /helm_release/,
  ];
  expectOrder(created, ...stages);
  expectOrder(destroyed, ...stages.reverse());
});

scenario(
  'the autoscaling example, with Terraform in a China region that a variable names',
  { region: 'cn-northwest-1', variables: { region: 'cn-northwest-1', subnet_ids: SUBNET_IDS } },
  async (sandbox) => {
    await expectLifeCycle(sandbox, loadExample('autoscaling')[0], async () => {
      expect(JSON.stringify(sandbox.state.resources)).not.toContain('arn:aws:');
      const [{ spec }] = await sandbox.kubernetes('autoscaling').get('deployment');
      expect(spec.template.spec.containers[0].env).toContainEqual({ name: 'AWS_REGION', value: 'cn-northwest-1' });
      ['spot', 'gpu'].forEach((group) => sandbox.aws.resize(group, 1));
      await sandbox.expectPodsToRun();
      const withPlugin = await nodesOf(sandbox.kubernetes('autoscaling'), 'nvidia-device-plugin');
      expect(withPlugin.map(({ metadata }) => metadata.labels.team)).toEqual(['ml']);
    });
  },
);

scenario(
  'managed, self-managed and Fargate capacity on three systems, with OpenTofu in GovCloud',
  { engine: 'opentofu', region: 'us-gov-west-1', variables: { subnet_ids: SUBNET_IDS } },
  async (sandbox) => {
    const [stack] = loadExample('node-kinds', { region: 'us-gov-west-1' });
    const { created } = await expectLifeCycle(sandbox, stack, async () => {
      const { accessEntries, fargateProfiles } = sandbox.aws.cluster('node-kinds');
      const types = [...accessEntries.values()].map(({ type }) => type);
      expect(types.sort()).toEqual(['EC2_LINUX', 'EC2_LINUX', 'EC2_WINDOWS', 'FARGATE_LINUX', 'STANDARD']);
      expect(fargateProfiles.size).toBe(1);
      const deployments = await sandbox.kubernetes('node-kinds').get('deployment');
      const handler = deployments.find(({ metadata }: any) => metadata.name.startsWith('termination-handler'));
      const variables = handler.spec.template.spec.containers[0].env.map(({ name, value }: any) => [name, value]);
      const { QUEUE_URL, MANAGED_TAG } = Object.fromEntries(variables);
      expect(QUEUE_URL).toBe(sandbox.state.one('aws_sqs_queue').url);
      expect(sandbox.aws.group('gpu').tags.get(MANAGED_TAG)?.PropagateAtLaunch).toBe('true');
    });
    expectOrder(created, /aws_eks_access_entry.*NodeRole/, /aws_autoscaling_group\./);
  },
);

scenario(
  'two clusters in one stack and two regions, on the newer providers',
  { providers: 'newer-providers' },
  async (sandbox) => {
    const stack = newStack();
    const provider = new AwsProvider(stack, 'Ohio', { alias: 'ohio', region: 'us-east-2' });
    const blue = new Cluster(stack, 'Blue', { name: 'blue', version: '1.36', subnetIds: SUBNET_IDS });
    const green = new Cluster(stack, 'Green', { name: 'green', version: '1.35', subnetIds: SUBNET_IDS, provider });
    const image = NodeImage.custom(
      sandbox.aws.catalog.registerImage('ami-0123456789abcdef0', { architecture: 'arm64' }),
    );
    new ManagedNodeGroup(stack, 'Pinned', {
      cluster: blue,
      ...nodes,
      os: OperatingSystem.bottlerocket(),
      image: NodeImage.release('1.50.0'),
    });
    new SelfManagedNodeGroup(stack, 'Custom', {
      cluster: blue,
      ...nodes,
      image,
      os: OperatingSystem.amazonLinux2023(),
      warmPool: { minSize: 1 },
      drain: false,
    });
    new FargateProfile(stack, 'Serverless', { cluster: green, selectors: [{ namespace: 'default' }] });
    releaseOf(stack, 'OnBlue', blue, [configMap('on-blue')]);
    releaseOf(stack, 'OnGreen', green, [configMap('on-green')]);

    await expectLifeCycle(sandbox, stack, async () => {
      expect(namesOf(await sandbox.kubernetes('blue').get('configmap', undefined, 'default'))).toEqual(['on-blue']);
      expect(namesOf(await sandbox.kubernetes('green', 'us-east-2').get('configmap', undefined, 'default'))).toEqual([
        'on-green',
      ]);
      expect(sandbox.aws.cluster('green', 'us-east-2').addons.has('coredns')).toBe(true);
    });
  },
);

scenario('a cluster with no compute, then its capacity from another stack and by name', {}, async (sandbox) => {
  const app = new App();
  const [base, capacity] = [newStack({}, 'base', app), newStack({}, 'capacity', app)];
  const cluster = new Cluster(base, 'Cluster', { name: 'prod', version: '1.36', subnetIds: SUBNET_IDS });
  new ManagedNodeGroup(capacity, 'General', { cluster, ...nodes });
  releaseOf(capacity, 'App', cluster, [configMap('app')]);

  const byName = (version: string) => {
    const stack = newStack({}, 'team');
    const existing = Cluster.fromName(stack, 'Cluster', { name: 'prod', version });
    new ManagedNodeGroup(stack, 'Team', { cluster: existing, ...nodes });
    new AccessEntry(stack, 'Viewers', {
      cluster: existing,
      principalArn: 'arn:aws:iam::123456789012:role/viewer',
      access: 'view',
    });
    new ClusterAutoscaler(stack, 'Autoscaler', { cluster: existing });
    return stack;
  };

  await expectLifeCycle(sandbox, base, async () => {
    const [second, third] = [sandbox.newDeployment(), sandbox.newDeployment()];
    await second.apply(capacity);
    await expect(third.plan(byName('1.35'))).rejects.toThrow('which runs 1.36');
    await third.apply(byName('1.36'));
    expect([await second.plan(), await third.plan()]).toEqual([[], []]);
    expect(sandbox.aws.cluster('prod').addons.has('coredns')).toBe(true);
    await third.destroy();
    await second.destroy();
  });
});
