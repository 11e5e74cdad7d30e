import type { Section } from '../effects';

export const SECTIONS: readonly Section[] = [
  {
    title: 'Existing clusters',
    constructs: ['Cluster.fromName', 'Cluster.fromAttributes'],
    rows: [['nodeSecurityGroupId', 'rolls nodes', 'Unless it is the group that they have.']],
  },
  {
    title: 'Managed and self-managed groups',
    constructs: ['ManagedNodeGroup', 'SelfManagedNodeGroup'],
    rows: [['detailedMonitoring cpuCredits cpuOptions enclaves', 'rolls nodes']],
  },
  {
    title: 'ManagedNodeGroup',
    constructs: ['ManagedNodeGroup'],
    rows: [
      ['timeouts', 'nothing', "They count from the group's next update on."],
      ['forceUpdate nodeRepairSettings', 'in place'],
      ['instanceRequirements', 'new before old', 'If other types are chosen.'],
      ['launchTemplate', 'new before old', 'A new `version` alone rolls the nodes. `hasImage` alone is refused.'],
    ],
  },
  {
    title: 'SelfManagedNodeGroup',
    constructs: ['SelfManagedNodeGroup'],
    rows: [
      ['timeouts targetGroupArns classicLoadBalancerNames metrics suspendedProcesses', 'in place'],
      ['maxInstanceLifetimeDays', 'in place', 'Auto Scaling replaces the nodes that are older.'],
      ['instanceRequirements launchTemplate spotMaxPrice spotAllocationStrategy spotInstancePools', 'rolls nodes'],
    ],
  },
];
