import { Cluster } from 'cdktf-eks';
import { adoptCluster } from '../../lib/cli/adopt/cluster';
import { Draft } from '../../lib/cli/adopt/draft';
import { adoptNodes } from '../../lib/cli/adopt/nodes';
import { programOf } from '../../lib/cli/adopt/program';
import { inventoryOfState } from '../../lib/cli/adopt/sources/state';
import { stackOfProgram } from '../support/adopt';
import { elements } from '../support/aws/protocol';
import { nodesIn } from '../support/clusters';
import { deletions, expectRefusal, scenario } from '../support/sandbox';
import { newStack, synth } from '../support/stack';

const SECRET = 'hunter2-join-token';
const OWNED = { 'kubernetes.io/cluster/prod': 'owned' };

/** Groups as people write them with the provider's own resources. */
function plainResources(subnet_ids: string[]) {
  const trusting = (Service: string) =>
    JSON.stringify({
      Version: '2012-10-17',
      Statement: [{ Effect: 'Allow', Action: 'sts:AssumeRole', Principal: { Service } }],
    });
  const attached = (name: string) => ({
    role: '${aws_iam_role.nodes.name}',
    policy_arn: `arn:aws:iam::aws:policy/${name}`,
  });
  const managed = {
    cluster_name: '${aws_eks_cluster.prod.name}',
    node_role_arn: '${aws_iam_role.nodes.arn}',
    subnet_ids,
    scaling_config: { min_size: 1, max_size: 12, desired_size: 1 },
    depends_on: ['aws_eks_access_entry.nodes'],
  };
  const fenced = { vpc_security_group_ids: ['${aws_security_group.nodes.id}'] };
  const on = (name: string) => ({ id: `\${aws_launch_template.${name}.id}`, version: '1' });
  const script = `#!/bin/bash\nTOKEN=${SECRET}\n/etc/eks/bootstrap.sh prod`;
  const own = { ...fenced, image_id: 'ami-12c6146b', instance_type: 'm5.large', user_data: btoa(script) };
  const scaler = {
    min_size: 1,
    max_size: 4,
    vpc_zone_identifier: subnet_ids,
    tag: [{ key: 'kubernetes.io/cluster/prod', value: 'owned', propagate_at_launch: true }],
    instance_refresh: { strategy: 'Rolling' },
  };
  const resource = {
    aws_iam_role: {
      cluster: { name: 'cluster', assume_role_policy: trusting('eks.amazonaws.com') },
      nodes: { name_prefix: 'nodes-', assume_role_policy: trusting('ec2.amazonaws.com') },
    },
    aws_iam_role_policy_attachment: {
      worker: attached('AmazonEKSWorkerNodePolicy'),
      cni: attached('AmazonEKS_CNI_Policy'),
      pull: attached('AmazonEC2ContainerRegistryReadOnly'),
    },
    aws_iam_instance_profile: { nodes: { name: 'nodes', role: '${aws_iam_role.nodes.name}' } },
    aws_eks_cluster: {
      prod: {
        name: 'prod',
        version: '1.36',
        role_arn: '${aws_iam_role.cluster.arn}',
        vpc_config: { subnet_ids },
        access_config: { authentication_mode: 'API' },
      },
    },
    aws_eks_access_entry: {
      nodes: { cluster_name: managed.cluster_name, principal_arn: managed.node_role_arn, type: 'EC2_LINUX' },
    },
    aws_security_group: { nodes: { name: 'nodes', tags: OWNED } },
    aws_launch_template: {
      plain: { ...fenced, block_device_mappings: { device_name: '/dev/xvda', ebs: { volume_size: 80 } } },
      custom: own,
      self: { ...own, iam_instance_profile: { arn: '${aws_iam_instance_profile.nodes.arn}' } },
    },
    aws_eks_node_group: {
      console: {
        ...managed,
        node_group_name: 'console',
        disk_size: 60,
        remote_access: { ec2_ssh_key: 'ops', source_security_group_ids: fenced.vpc_security_group_ids },
      },
      behind: {
        ...managed,
        node_group_name_prefix: 'behind-',
        ami_type: 'BOTTLEROCKET_ARM_64',
        instance_types: ['m7g.large', 'm6g.large'],
        capacity_type: 'SPOT',
        labels: { team: 'web' },
        taint: { key: 'spot', effect: 'PREFER_NO_SCHEDULE' },
        update_config: { max_unavailable_percentage: 33 },
        node_repair_config: { enabled: true },
        launch_template: on('plain'),
      },
      custom: { ...managed, node_group_name: 'custom', launch_template: on('custom') },
      odd: {
        ...managed,
        node_group_name: 'odd',
        instance_types: ['m6i.large'],
        labels: { team: 'data', 'node-role.kubernetes.io/worker': 'true' },
        launch_template: on('plain'),
      },
    },
    aws_autoscaling_group: {
      single: { ...scaler, name: 'single', launch_template: on('self') },
      mixed: {
        ...scaler,
        name: `mixed.${'long-'.repeat(13)}name`,
        mixed_instances_policy: {
          instances_distribution: {
            on_demand_percentage_above_base_capacity: 25,
            spot_allocation_strategy: 'capacity-optimized',
          },
          launch_template: {
            launch_template_specification: { launch_template_id: on('self').id, version: '$Latest' },
            override: [{ instance_type: 'm5.large' }, { instance_type: 'm6i.large' }],
          },
        },
      },
    },
  };
  return { ...synth(newStack()), resource };
}

scenario('groups of plain resources are imported as they are, or get one beside them', {}, async (sandbox) => {
  const { aws } = sandbox;
  const old = sandbox.newDeployment();
  await old.apply(plainResources(await aws.subnetIds()));
  const { nodegroups } = aws.cluster('prod');
  const state = JSON.parse(await old.print(['show', '-json']));
  // The mock makes groups only at the cluster's version.
  const { values: behind } = state.values.root_module.resources.find(({ name }: any) => name === 'behind');
  behind.version = nodegroups.get(behind.node_group_name)!.version = '1.35';
  // An autoscaler has been at work since the state was written.
  ['console', 'behind', 'single'].forEach((name) => aws.resize(name, 3));

  const inventory = inventoryOfState(state);
  const draft = new Draft();
  adoptNodes(inventory, draft, adoptCluster(inventory, draft));
  const program = await programOf(inventory, draft);
  expect(program + JSON.stringify([draft.notes, draft.steps])).not.toMatch(new RegExp(`${SECRET}|IyEvYmlu`));

  const names = [...nodegroups.keys()];
  const running = () =>
    structuredClone({
      managed: names
        .map((name) => nodegroups.get(name)!)
        .map(({ nodeRepairConfig, tags, taints = [], labels = {}, ...rest }) => ({ ...rest, taints, labels })),
      own: ['single', 'mixed'].map((name) => aws.group(name)).map(({ size, refreshes }) => ({ size, refreshes })),
    });
  const before = running();
  expect(deletions(await sandbox.plan(stackOfProgram(program)))).toEqual([]);
  await sandbox.applyPlan();
  expect(running()).toEqual(before);
  expect([...aws.group('single').tags.keys()]).not.toContain('k8s.io/cluster-autoscaler/enabled');
  expect(aws.group('mixed').settings.MixedInstancesPolicy.InstancesDistribution).toMatchObject({
    OnDemandPercentageAboveBaseCapacity: '25',
    SpotAllocationStrategy: 'capacity-optimized',
  });

  const [successor, ...others] = [...nodegroups.values()].slice(names.length);
  expect(others).toEqual([]);
  expect(successor).toMatchObject({ instanceTypes: ['m6i.large'], labels: { team: 'data' } });
  const template = await aws.moto.query('ec2', aws.home, 'DescribeLaunchTemplateVersions', {
    LaunchTemplateId: successor.launchTemplate!.id!,
  });
  expect(template.match(/sg-\w+/g)).toEqual([inventory.all('aws_security_group')[0].values.id]);
  expect(elements(template, 'volumeSize')).toEqual(['80']);

  aws.resize('console', 5);
  const kept = (text: string) => stackOfProgram(text, { imports: false });
  expect(await sandbox.plan(kept(program))).toEqual([]);

  const edited = program.replace('diskSizeGiB: 60', 'diskSizeGiB: 70').replace("'ops'", "'new'");
  await expectRefusal(sandbox, kept(edited), 'diskSizeGiB (70) was 60', 'sshKeyName (new) was ops');
  const upgrade = await sandbox.plan(kept(program.replace('holdVersion: true,', '')));
  expect(upgrade).toMatchObject([{ actions: ['update'], before: { version: '1.35' }, after: { version: '1.36' } }]);

  // As EKS does, and the mock does not.
  await aws.moto.query('ec2', aws.home, 'CreateTags', {
    'ResourceId.1': inventory.cluster.values.vpc_config[0].cluster_security_group_id,
    'Tag.1.Key': 'kubernetes.io/cluster/prod',
    'Tag.1.Value': 'owned',
  });
  const stack = newStack();
  const nodeSecurityGroupId = inventory.all('aws_security_group')[0].values.id;
  const cluster = Cluster.fromName(stack, 'Cluster', { name: 'prod', version: '1.36', nodeSecurityGroupId });
  nodesIn(stack, cluster, { securityGroupIds: [cluster.securityGroupId] });
  expect((await old.print(['plan', '-refresh=false'], stack)).replace(/\s+/g, ' ')).toMatch(
    new RegExp(`several groups with the cluster's tag \\([^)]*${nodeSecurityGroupId}`),
  );
});
