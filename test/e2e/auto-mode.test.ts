import { type TerraformStack, TerraformVariable } from 'cdktf';
import { Addon, AutoModeNodeClass, AutoModeNodePool, Cluster, HelmRelease } from 'cdktf-eks';
import { SUBJECTS } from '../support/features/auto-mode';
import { ATTRIBUTES, KEY_ARN, clusterIn, roleNamed } from '../support/clusters';
import { createRoles } from '../support/edits/subject';
import { expectTableToHold } from '../support/edits/trial';
import { chartPath, deletions, expectOrder, expectRefusal, scenario } from '../support/sandbox';
import { SUBNET_IDS, newStack } from '../support/stack';

const NOTE = '${HOME} {{ .x }}';

function program({
  tags = { team: 'data' } as Record<string, string>,
  pool = {},
  hasGpus = true,
} = {}): TerraformStack {
  const stack = newStack();
  const cluster = clusterIn(stack, { autoMode: { nodePools: [] }, tags });
  new AutoModeNodePool(stack, 'General', {
    cluster,
    capacityTypes: ['spot'],
    requirements: [{ key: 'eks.amazonaws.com/instance-category', values: ['M', 'r'] }],
    diskSizeGiB: new TerraformVariable(stack, 'disk', { default: '100' }).numberValue,
    disk: { iops: 4000, kmsKeyArn: KEY_ARN },
    podSubnetIds: [SUBNET_IDS[0]],
    tags: { note: NOTE },
    ...pool,
  });
  if (hasGpus) {
    const nodeClass = new AutoModeNodeClass(stack, 'Shared', { cluster, role: roleNamed('gpu') });
    new AutoModeNodePool(stack, 'Gpu', {
      cluster,
      nodeClass,
      accelerator: 'nvidia',
      taints: [{ key: 'gpu', effect: 'NoSchedule' }],
    });
  }
  new Addon(stack, 'Metrics', { cluster, name: 'metrics-server' });
  new HelmRelease(stack, 'App', {
    cluster,
    namespace: 'app',
    chart: { path: chartPath('cluster-autoscaler') },
    values: { autoDiscovery: { clusterName: 'prod' } },
  });
  return stack;
}

scenario('a cluster with no built-in pools runs on pools of its own', {}, async (sandbox) => {
  await createRoles(sandbox, new Set(['gpu']));
  const created = await sandbox.apply(program());
  expect(await sandbox.plan()).toEqual([]);
  await sandbox.expectPodsToRun();
  expectOrder(
    created,
    /Cluster_AmazonEKSAutoNodePolicy/,
    /helm_release.*NodeClass/,
    /aws_eks_addon/,
    /helm_release.App/,
  );

  const kubernetes = sandbox.kubernetes('prod');
  const { cluster } = sandbox.aws.cluster('prod');
  const groups = [{ id: cluster.resourcesVpcConfig!.clusterSecurityGroupId }];
  expect((await kubernetes.get('nodeclass', 'general')).spec).toEqual({
    role: expect.stringContaining('OwnAutoModeNodes'),
    subnetSelectorTerms: SUBNET_IDS.map((id) => ({ id })),
    securityGroupSelectorTerms: groups,
    podSubnetSelectorTerms: [{ id: SUBNET_IDS[0] }],
    podSecurityGroupSelectorTerms: groups,
    ephemeralStorage: { size: '100Gi', iops: 4000, kmsKeyID: KEY_ARN },
    tags: { team: 'data', note: NOTE },
  });
  expect((await kubernetes.get('nodepool', 'general')).spec.template.spec).toEqual({
    nodeClassRef: { group: 'eks.amazonaws.com', kind: 'NodeClass', name: 'general' },
    expireAfter: '336h',
    requirements: [
      { key: 'karpenter.sh/capacity-type', operator: 'In', values: ['spot'] },
      { key: 'eks.amazonaws.com/instance-category', operator: 'In', values: ['m', 'r'] },
      { key: 'kubernetes.io/arch', operator: 'In', values: ['amd64'] },
    ],
  });
  const parameters = async () => (await kubernetes.get('storageclass', 'auto-gp3')).parameters;
  expect(await parameters()).toEqual({ type: 'gp3', encrypted: 'true', tagSpecification_1: 'team=data' });

  await expectRefusal(
    sandbox,
    program({ pool: { role: roleNamed('other') } }),
    'General: role (other) was',
    'add a second pool',
  );

  // Kubernetes refuses a change of a StorageClass's parameters.
  const deleted = deletions(await sandbox.apply(program({ tags: {}, hasGpus: false })));
  expect(deleted.filter((address) => !/gpu|Shared/i.test(address))).toEqual([]);
  expect((await kubernetes.get('nodepool')).map(({ metadata }: any) => metadata.name)).toEqual(['general']);
  expect(await parameters()).toEqual({ type: 'gp3', encrypted: 'true' });
  expect((await kubernetes.get('nodeclass', 'general')).spec.tags).toEqual({ note: NOTE });

  const destroyed = await sandbox.destroy();
  expectOrder(destroyed, /aws_eks_addon/, /helm_release.*NodeClass/, /AutoNodePolicy|AutoModeClusterRole/);
  expect(await sandbox.aws.leftovers()).toEqual([]);
});

scenario(
  'real plans do what the edit table says, on an existing cluster with no built-in pools',
  {},
  async (sandbox) => {
    const resourcesVpcConfig = { subnetIds: SUBNET_IDS };
    const common = { version: ATTRIBUTES.version, resourcesVpcConfig, accessConfig: { authenticationMode: 'API' } };
    const find = (stack: TerraformStack, name: string) =>
      Cluster.fromName(stack, 'Cluster', { name, version: ATTRIBUTES.version });
    await sandbox.aws.eks('CreateCluster', { ...common, name: 'plain' });
    const stack = newStack();
    new AutoModeNodePool(stack, 'Pool', { cluster: find(stack, 'plain') });
    await expectRefusal(sandbox, stack, 'cluster ("plain") does not run Auto Mode');

    await sandbox.aws.eks('CreateCluster', { ...common, name: 'prod', computeConfig: { enabled: true } });
    await expectTableToHold(sandbox, {
      subjects: SUBJECTS,
      isOneForEachProp: true,
      below: (each) => ({ cluster: find(each, 'prod') }),
    });
  },
);
