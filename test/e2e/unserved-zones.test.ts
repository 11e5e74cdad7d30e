import { clusterIn, nodesIn } from '../support/clusters';
import { elements } from '../support/aws/protocol';
import { expectRefusal, scenario } from '../support/sandbox';
import { newStack } from '../support/stack';

scenario(
  'a plan names the subnet that is in a zone without EKS, unless the cluster runs',
  { region: 'us-east-1' },
  async (sandbox) => {
    const described = await sandbox.aws.moto.query('ec2', 'us-east-1', 'DescribeSubnets');
    const [ids, zoneIds] = ['subnetId', 'availabilityZoneId'].map((name) => elements(described, name));
    const unserved = ids[zoneIds.indexOf('use1-az3')];
    const served = ids.filter((id) => id !== unserved).slice(0, 2);
    const program = (subnetIds: string[]) => {
      const stack = newStack({ region: 'us-east-1' });
      nodesIn(stack, clusterIn(stack, { subnetIds }));
      return stack;
    };
    await expectRefusal(
      sandbox,
      program([...served, unserved]),
      `subnetIds (${unserved}) is in a zone where EKS runs no`,
    );

    // A running cluster leaves a further zone to its nodes.
    await sandbox.apply(program(served));
    const changed = (await sandbox.plan(program([...served, unserved]))).map(({ type }) => type);
    expect(changed).toContain('aws_eks_node_group');
    expect(changed).not.toContain('aws_eks_cluster');
  },
);
