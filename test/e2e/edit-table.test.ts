import { type ICluster, Karpenter, SelfManagedNodeGroup, WorkloadIdentity } from 'cdktf-eks';
import type { TerraformStack } from 'cdktf';
import { rowsOf } from '../../lib/edits/table';
import { clusterIn, nodesIn } from '../support/clusters';
import * as samples from '../support/edits/samples';
import type { Subject } from '../support/edits/subject';
import { expectTableToHold } from '../support/edits/trial';
import { scenario } from '../support/sandbox';
import { SUBNET_IDS } from '../support/stack';
import { IS_SWEEP } from '../support/sweeps';

function withNodes(stack: TerraformStack) {
  const cluster = clusterIn(stack);
  nodesIn(stack, cluster);
  return { cluster };
}

function bothKindsOfGroup(stack: TerraformStack, cluster: ICluster) {
  nodesIn(stack, cluster);
  new SelfManagedNodeGroup(stack, 'Own', {
    cluster,
    instanceTypes: ['m7g.large'],
    minSize: 1,
    maxSize: 1,
    drain: false,
  });
}

function withKarpenter(stack: TerraformStack) {
  const { cluster } = withNodes(stack);
  return { cluster, karpenter: new Karpenter(stack, 'Karpenter', { cluster, interruptionHandling: false }) };
}

/** A construct for each prop, which makes plans long. Outside a sweep, every third of a construct's props with each effect. */
function eachPropOf(subjects: Record<string, Subject>) {
  const thinned = Object.entries(subjects).map(([construct, subject]) => {
    const tried = Object.entries(subject.samples).filter(([, sample]) => sample !== null);
    const byEffect = Map.groupBy(tried, ([prop]) => rowsOf(construct).get(prop)![1]);
    const kept = [...byEffect.values()].flatMap((alike) => alike.filter((_, index) => index % 3 === 0));
    return [construct, { ...subject, samples: Object.fromEntries(kept) }];
  });
  return { subjects: IS_SWEEP ? subjects : Object.fromEntries(thinned), isOneForEachProp: true };
}

describe('real plans do what the edit table says of', () => {
  scenario('groups', {}, (sandbox) =>
    expectTableToHold(sandbox, { ...eachPropOf(samples.GROUP_SUBJECTS), below: withNodes }),
  );

  scenario('pools and classes', {}, (sandbox) =>
    expectTableToHold(sandbox, { ...eachPropOf(samples.POOL_SUBJECTS), below: withKarpenter }),
  );

  scenario('access, add-ons, releases and schedules', {}, (sandbox) =>
    expectTableToHold(sandbox, { ...eachPropOf(samples.WORKLOAD_SUBJECTS), below: withKarpenter }),
  );

  scenario('controllers', {}, (sandbox) =>
    expectTableToHold(sandbox, { subjects: samples.CONTROLLER_SUBJECTS, below: withNodes }),
  );

  scenario('a cluster', {}, (sandbox) =>
    expectTableToHold(sandbox, { subjects: { Cluster: samples.CLUSTER }, countsAll: true, above: bothKindsOfGroup }),
  );

  scenario('a network', {}, (sandbox) =>
    expectTableToHold(sandbox, {
      subjects: { Network: samples.NETWORK },
      countsAll: true,
      above: (stack, network) => nodesIn(stack, clusterIn(stack, { subnetIds: network.privateSubnetIds })),
    }),
  );

  scenario('an existing cluster', {}, async (sandbox) => {
    await sandbox.aws.eks('CreateCluster', {
      name: 'prod',
      version: '1.35',
      resourcesVpcConfig: { subnetIds: SUBNET_IDS },
    });
    await expectTableToHold(sandbox, {
      subjects: { 'Cluster.fromAttributes': samples.DESCRIBED_CLUSTER },
      countsAll: true,
      above(stack, cluster) {
        bothKindsOfGroup(stack, cluster);
        new WorkloadIdentity(stack, 'Pods', { cluster, namespace: 'team', serviceAccountName: 'pods' });
        new WorkloadIdentity(stack, 'Irsa', {
          cluster,
          namespace: 'team',
          serviceAccountName: 'irsa',
          identity: 'irsa',
        });
      },
    });
  });
});
