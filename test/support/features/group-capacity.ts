import { LaunchTemplate } from '@cdktf/provider-aws/lib/launch-template';
import * as eks from 'cdktf-eks';
import { ATTRIBUTES } from '../clusters';
import type { Given, Props, Sample as Edit, Subject } from '../edits/subject';

export const TARGET_GROUP = 'arn:aws:elasticloadbalancing:eu-west-1:123456789012:targetgroup/web/0123456789abcdef';

const from = (before: Props, edit: Props): Edit => [before, { ...before, ...edit }];
const requiring = (minCpus: number) => ({
  instanceTypes: undefined,
  instanceRequirements: { minCpus, minMemoryGiB: 8, maxCpus: minCpus, families: ['m6i'] },
});
const spot = { capacityType: 'spot' };

/** Two templates that stay in the program, whichever the group has. */
function templates({ once }: Given, kind: string, config: object): Props[] {
  return ['A', 'B']
    .map((name) =>
      once(`${kind}Template${name}`, (stack, id) => new LaunchTemplate(stack, id, { name: id, ...config })),
    )
    .map(({ id }) => ({ launchTemplate: { id, version: 1 } }));
}

const GROUP: Subject['samples'] = {
  timeouts: { timeouts: { createMinutes: 15, updateMinutes: 90, deleteMinutes: 30 } },
  allowImdsV1: { allowImdsV1: true },
  detailedMonitoring: { detailedMonitoring: true },
  cpuCredits: from({ instanceTypes: ['t3.large'] }, { cpuCredits: 'standard' }),
  cpuOptions: { cpuOptions: { coreCount: 2, threadsPerCore: 1 } },
  enclaves: { enclaves: true },
  instanceRequirements: [requiring(2), requiring(4)],
};

const nodeSecurityGroupId = { nodeSecurityGroupId: 'sg-0123456789abcdef9' };

const props = ({ cluster }: Given) => ({ cluster, instanceTypes: ['m6i.xlarge'], minSize: 0, maxSize: 3 });

/** Edits by construct, as in edits/samples.ts. */
export const SUBJECTS: Record<string, Subject> = {
  'Cluster.fromName': {
    declare: (stack, id, all) => eks.Cluster.fromName(stack, id, all),
    props: () => ({ name: 'prod', version: '1.36' }),
    samples: { nodeSecurityGroupId },
  },
  'Cluster.fromAttributes': {
    declare: (stack, id, all) => eks.Cluster.fromAttributes(stack, id, all),
    props: () => ({ ...ATTRIBUTES }),
    samples: { nodeSecurityGroupId },
  },
  ManagedNodeGroup: {
    declare: (stack, id, all) => new eks.ManagedNodeGroup(stack, id, all),
    props,
    samples: {
      ...GROUP,
      forceUpdate: { forceUpdate: true },
      holdVersion: { holdVersion: true },
      createLaunchTemplate: ({ id }) => [{ name: id, createLaunchTemplate: false }, { name: id }],
      nodeRepairSettings: { nodeRepairSettings: { maxUnhealthy: 2 } },
      launchTemplate: (given) => templates(given, 'Managed', { ebsOptimized: 'true' }) as [Props, Props],
    },
  },
  SelfManagedNodeGroup: {
    declare: (stack, id, all) => new eks.SelfManagedNodeGroup(stack, id, all),
    props: (given) => ({ ...props(given), drain: false }),
    samples: {
      ...GROUP,
      launchTemplate: (given) =>
        templates(given, 'Own', { imageId: 'ami-0123456789abcdef0', iamInstanceProfile: { name: 'nodes' } }).map(
          (each) => ({ ...each, role: given.role() }),
        ) as [Props, Props],
      spotMaxPrice: from(spot, { spotMaxPrice: 0.2 }),
      spotAllocationStrategy: from(spot, { spotAllocationStrategy: 'capacity-optimized' }),
      spotInstancePools: from(spot, { spotInstancePools: 3 }),
      targetGroupArns: { targetGroupArns: [TARGET_GROUP] },
      classicLoadBalancerNames: { classicLoadBalancerNames: ['web'] },
      autoscalerDiscovery: { autoscalerDiscovery: false },
      metrics: { metrics: ['GroupMinSize'] },
      suspendedProcesses: { suspendedProcesses: ['AZRebalance'] },
      maxInstanceLifetimeDays: { maxInstanceLifetimeDays: 30 },
    },
  },
};
