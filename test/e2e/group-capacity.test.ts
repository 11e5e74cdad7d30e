import { LaunchTemplate } from '@cdktf/provider-aws/lib/launch-template';
import { Cluster, Karpenter, KarpenterNodePool, ManagedNodeGroup, SelfManagedNodeGroup } from 'cdktf-eks';
import { SUBJECTS, TARGET_GROUP } from '../support/features/group-capacity';
import { elements } from '../support/aws/protocol';
import { clusterIn, nodesIn, roleNamed } from '../support/clusters';
import { effectOfLastPlan } from '../support/edits/effect';
import { createRoles } from '../support/edits/subject';
import { expectTableToHold } from '../support/edits/trial';
import { karpenterObjects } from '../support/karpenter';
import { type Sandbox, expectRefusal, real, scenario } from '../support/sandbox';
import { SUBNET_IDS, newStack } from '../support/stack';

const ec2 = ({ aws }: Sandbox, action: string, input: Record<string, string>) =>
  aws.moto.query('ec2', aws.home, action, input);

/** A cluster with one node, which is in a group that admits only itself, as terraform-aws-eks leaves it. */
async function fencedCluster(sandbox: Sandbox) {
  const subnetIds = await sandbox.aws.subnetIds();
  const { cluster } = await sandbox.aws.eks('CreateCluster', {
    name: 'prod',
    version: '1.36',
    resourcesVpcConfig: { subnetIds },
    accessConfig: { authenticationMode: 'API' },
  });
  const { vpcId: VpcId, clusterSecurityGroupId: clusterGroup } = cluster.resourcesVpcConfig;
  const made = await ec2(sandbox, 'CreateSecurityGroup', { GroupName: 'prod-node', GroupDescription: 'Nodes', VpcId });
  const [nodeGroup] = elements(made, 'groupId');
  const setDnsRule = (action: string, source: string, key = 'Groups.1.GroupId') =>
    ec2(sandbox, `${action}SecurityGroupIngress`, {
      GroupId: nodeGroup,
      'IpPermissions.1.IpProtocol': 'udp',
      'IpPermissions.1.FromPort': '53',
      'IpPermissions.1.ToPort': '53',
      [`IpPermissions.1.${key}`]: source,
    });
  await setDnsRule('Authorize', nodeGroup);
  const launch = { ImageId: 'ami-12c6146b', MinCount: '1', MaxCount: '1', SubnetId: subnetIds[0] };
  const [node] = elements(
    await ec2(sandbox, 'RunInstances', { ...launch, 'SecurityGroupId.1': nodeGroup }),
    'instanceId',
  );
  const tag = { 'Tag.1.Key': 'kubernetes.io/cluster/prod', 'Tag.1.Value': 'owned' };
  await ec2(sandbox, 'CreateTags', { 'ResourceId.1': nodeGroup, 'ResourceId.2': node, ...tag });
  return { clusterGroup, nodeGroup, node, setDnsRule };
}

scenario('nodes reach those of a cluster made elsewhere, or are refused', {}, async (sandbox) => {
  const { clusterGroup, nodeGroup, node, setDnsRule } = await fencedCluster(sandbox);
  const program = (props: object, group?: object, hasPool = false) => {
    const stack = newStack({ maxRetries: 1 });
    const cluster = Cluster.fromName(stack, 'Cluster', {
      name: 'prod',
      version: '1.36',
      podIdentityAgent: true,
      ...props,
    });
    if (group) nodesIn(stack, cluster, group);
    if (hasPool) {
      const karpenter = new Karpenter(stack, 'Karpenter', { cluster, interruptionHandling: false });
      new KarpenterNodePool(stack, 'Pool', { karpenter, limits: { cpu: 8 } });
    }
    return stack;
  };
  const remedy = `nodeSecurityGroupId as the group that they have (tagged for this cluster: ${nodeGroup})`;
  const printed = async (...props: Parameters<typeof program>) =>
    (await sandbox.print(['plan'], program(...props))).replace(/\s+/g, ' ');

  await expectRefusal(sandbox, program({}, {}), node, remedy);
  await expectRefusal(sandbox, program({}, undefined, true), remedy);

  const withBoth = await printed({}, { securityGroupIds: [nodeGroup] });
  expect(withBoth).toContain(`securityGroupIds (${nodeGroup}) gives nodes a second group with the cluster's tag`);
  expect(withBoth).not.toContain(remedy);

  await setDnsRule('Authorize', '172.31.0.0/16', 'IpRanges.1.CidrIp');
  expect(await printed({}, {})).toContain(remedy);
  await setDnsRule('Revoke', '172.31.0.0/16', 'IpRanges.1.CidrIp');

  await setDnsRule('Authorize', clusterGroup);
  expect(await sandbox.print(['apply', '-auto-approve'], program({}, {}))).not.toContain('nodeSecurityGroupId');
  await setDnsRule('Revoke', clusterGroup);
  expect(await printed({}, {})).toMatch(/No changes.*nodeSecurityGroupId/);

  const joined = { nodeSecurityGroupId: nodeGroup };
  await sandbox.plan(program(joined, {}));
  expect(effectOfLastPlan(sandbox)).toBe('rolls nodes');
  await sandbox.apply(program(joined, {}, true));
  const [{ launchTemplate }] = sandbox.aws.cluster('prod').nodegroups.values();
  const version = { LaunchTemplateId: launchTemplate!.id!, 'LaunchTemplateVersion.1': launchTemplate!.version! };
  expect((await ec2(sandbox, 'DescribeLaunchTemplateVersions', version)).match(/sg-\w+/g)).toEqual([nodeGroup]);
  const { metadata } = karpenterObjects(sandbox.state).find(({ kind }) => kind === 'EC2NodeClass')!;
  const { spec } = await sandbox.kubernetes('prod').get('ec2nodeclass', metadata.name);
  expect(spec.securityGroupSelectorTerms).toEqual([{ id: nodeGroup }]);
  expect(await sandbox.plan()).toEqual([]);
});

scenario(
  'groups get their types, templates, prices and settings in China',
  { region: 'cn-north-1' },
  async (sandbox) => {
    const { aws } = sandbox;
    const targetGroup = TARGET_GROUP.replace('aws:', 'aws-cn:').replace('eu-west-1', 'cn-north-1');
    await createRoles(sandbox, new Set(['nodes']));
    const program = (edits: Record<string, object> = {}) => {
      const stack = newStack({ region: 'cn-north-1' });
      const cluster = clusterIn(stack);
      const sizes = { cluster, minSize: 2, maxSize: 4 };
      new ManagedNodeGroup(stack, 'Picked', {
        ...sizes,
        instanceRequirements: { minCpus: 2, minMemoryGiB: 8, ...edits.requirements },
        forceUpdate: true,
        timeouts: { updateMinutes: 25 },
        nodeRepairSettings: {
          maxUnhealthyPercentage: 20,
          overrides: [{ condition: 'NetworkingReady', reason: 'InterfaceNotUp', waitMinutes: 15, action: 'reboot' }],
        },
        ...edits.picked,
      });
      new SelfManagedNodeGroup(stack, 'Spot', {
        ...sizes,
        instanceRequirements: { minCpus: 2, minMemoryGiB: 4, families: ['t3', 't3a'] },
        capacityType: 'spot',
        drain: false,
        cpuCredits: 'standard',
        ...(edits.spot ?? {
          spotMaxPrice: 0.017,
          spotInstancePools: 3,
          targetGroupArns: [targetGroup],
          classicLoadBalancerNames: ['web'],
          metrics: ['GroupMinSize'],
          suspendedProcesses: ['AZRebalance'],
          maxInstanceLifetimeDays: 7,
        }),
      });
      const plain = new LaunchTemplate(stack, 'Plain', { name: 'plain', instanceType: 'm5.large' });
      new ManagedNodeGroup(stack, 'Theirs', {
        ...sizes,
        name: 'theirs',
        instanceTypes: ['m5.large'],
        labels: { role: 'worker' },
        launchTemplate: { id: plain.id, version: plain.latestVersion, hasInstanceType: true, ...edits.template },
        ...edits.theirs,
      });
      const whole = new LaunchTemplate(stack, 'Whole', {
        name: 'whole',
        imageId: 'ami-0123456789abcdef0',
        iamInstanceProfile: { name: 'nodes' },
      });
      new SelfManagedNodeGroup(stack, 'Own', {
        ...sizes,
        minSize: 0,
        instanceTypes: ['c5.large'],
        drain: false,
        role: { name: 'nodes', arn: roleNamed('nodes').arn.replace('aws:', 'aws-cn:') },
        launchTemplate: { id: whole.id, version: 1 },
      });
      return stack;
    };
    await sandbox.apply(program());
    expect(await sandbox.plan()).toEqual([]);

    const managed = (part: string) =>
      [...aws.cluster('prod').nodegroups.values()].find(({ nodegroupName }) =>
        nodegroupName!.toLowerCase().includes(part),
      )!;
    const offered = elements(await aws.moto.query('ec2', 'eu-west-1', 'DescribeInstanceTypeOfferings'), 'instanceType');
    const picked = managed('picked').instanceTypes!;
    expect(picked).toHaveLength(20);
    expect(picked[0]).toMatch(/^m\d\w*\.large$/);
    expect(offered).toEqual(expect.arrayContaining(picked));
    expect(managed('picked').nodeRepairConfig).toMatchObject({
      enabled: true,
      maxUnhealthyNodeThresholdPercentage: 20,
      nodeRepairConfigOverrides: [{ nodeUnhealthyReason: 'InterfaceNotUp', repairAction: 'Reboot' }],
    });
    expect(managed('theirs')).toMatchObject({
      launchTemplate: { name: 'plain', version: '1' },
      labels: { role: 'worker' },
    });
    expect(aws.group('own').settings.MixedInstancesPolicy.LaunchTemplate.Overrides).toEqual([
      { InstanceType: 'c5.large' },
    ]);
    const { settings, suspended } = aws.group('spot');
    expect(settings.MixedInstancesPolicy.LaunchTemplate.Overrides[0]).toEqual({ InstanceType: 't3.medium' });
    expect(settings).toMatchObject({
      MixedInstancesPolicy: { InstancesDistribution: { SpotMaxPrice: '0.017', SpotInstancePools: '3' } },
      TargetGroupARNs: [targetGroup],
      LoadBalancerNames: ['web'],
      EnabledMetrics: [{ Metric: 'GroupMinSize' }],
      MaxInstanceLifetime: '604800',
    });
    expect([...suspended]).toEqual(['AZRebalance']);

    await expectRefusal(sandbox, program({ template: { hasImage: true } }), 'names no image. Set hasImage: false');
    await expectRefusal(sandbox, program({ theirs: { launchTemplate: undefined } }), 'would go first');
    await expectRefusal(sandbox, program({ picked: { instanceStoreRaid: true } }), 'cannot serve the group');

    await sandbox.apply(program({ spot: {}, picked: { detailedMonitoring: true } }));
    expect(aws.cluster('prod').nodegroups.size).toBe(2);
    expect(managed('picked')).toMatchObject({ instanceTypes: picked, wasForced: true });
    expect(settings).toMatchObject({
      TargetGroupARNs: [],
      LoadBalancerNames: [],
      EnabledMetrics: [],
      MaxInstanceLifetime: '0',
    });
    expect(settings.MixedInstancesPolicy.InstancesDistribution.SpotMaxPrice).toBe('');
    expect(await sandbox.plan()).toEqual([]);

    // The record decides the types, and not what the table and the region would give today.
    sandbox.editState((text) => text.replaceAll(picked.join(), picked.toReversed().join()));
    expect(real(await sandbox.plan()).map(({ after }) => after.instance_types)).toContainEqual(picked.toReversed());
  },
);

scenario('real plans do what the edit table says of these props', {}, async (sandbox) => {
  const { ManagedNodeGroup, SelfManagedNodeGroup } = SUBJECTS;
  await expectTableToHold(sandbox, {
    subjects: { ManagedNodeGroup, SelfManagedNodeGroup },
    isOneForEachProp: true,
    below(stack) {
      const cluster = clusterIn(stack);
      nodesIn(stack, cluster);
      return { cluster };
    },
  });
});

scenario('real plans do what the edit table says of a described cluster', {}, async (sandbox) => {
  await sandbox.aws.eks('CreateCluster', {
    name: 'prod',
    version: '1.36',
    resourcesVpcConfig: { subnetIds: SUBNET_IDS },
  });
  await expectTableToHold(sandbox, {
    subjects: { 'Cluster.fromAttributes': SUBJECTS['Cluster.fromAttributes'] },
    countsAll: true,
    above: (stack, cluster) => nodesIn(stack, cluster),
  });
});
