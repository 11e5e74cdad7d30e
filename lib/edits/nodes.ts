import type { Section } from './effects';

const GROUPS = ['ManagedNodeGroup', 'SelfManagedNodeGroup'];
const KARPENTER = ['KarpenterNodePool', 'KarpenterNodeClass'];

export const NODE_SECTIONS: readonly Section[] = [
  {
    title: 'Every group, pool and class',
    constructs: [...GROUPS, ...KARPENTER],
    rows: [
      ['diskSizeGiB disk extraVolumes instanceStoreRaid kubelet metadataHopLimit imageRevision', 'rolls nodes'],
      ['securityGroupIds placementGroup capacityReservation efaInterfaces tags', 'rolls nodes'],
      [
        'createAccessEntry',
        'refused',
        "But for turning it on, and for a managed group's Linux role, whose entry EKS makes.",
      ],
    ],
  },
  {
    title: 'Managed and self-managed groups',
    constructs: GROUPS,
    rows: [
      ['initialSize', 'nothing'],
      ['minSize maxSize desiredSize', 'in place', 'The live size moves into the new range.'],
      ['maxUnavailable maxUnavailablePercentage nodeRepair', 'in place'],
      ['createKeyGrant', 'in place', "Turn it off only once the key's policy admits Auto Scaling."],
      ['role', 'new before old'],
      ['name', 'refused', 'With a `name`, so is every edit that would make a successor.'],
    ],
  },
  {
    title: 'ManagedNodeGroup',
    constructs: ['ManagedNodeGroup'],
    rows: [
      ['labels taints', 'in place', 'With a stated `image`, they roll the nodes.'],
      ['instanceTypes capacityType subnetIds architecture accelerator', 'new before old'],
      ['os', 'new before old', 'Scripts and settings alone roll the nodes.'],
      ['image', 'new before old', 'One stated image for another rolls the nodes.'],
    ],
  },
  {
    title: 'SelfManagedNodeGroup',
    constructs: ['SelfManagedNodeGroup'],
    rows: [
      ['drainTimeoutSeconds instanceRefresh capacityRebalance', 'in place'],
      ['subnetIds', 'in place', 'Auto Scaling moves the nodes.'],
      ['labels taints instanceTypes capacityType architecture accelerator os image', 'rolls nodes'],
      ['onDemandBaseSize onDemandPercentage drain warmPool', 'rolls nodes'],
      ['instanceProfileArn', 'new before old'],
    ],
  },
  {
    title: 'Pools and classes',
    constructs: KARPENTER,
    rows: [
      ['os image architecture accelerator subnetIds', 'rolls nodes'],
      ['role instanceProfile', 'rolls nodes', 'Deleting the former one in the same plan is refused.'],
      ['name karpenter', 'refused'],
    ],
  },
  {
    title: 'KarpenterNodePool',
    constructs: ['KarpenterNodePool'],
    rows: [
      ['limits weight disruption', 'in place'],
      ['replicas', 'in place', 'Adding or removing it is refused.'],
      ['spec', 'in place', 'As the prop for the same field.'],
      ['instanceTypes capacityTypes requirements', 'rolls nodes', 'Those that no longer fit.'],
      ['labels annotations taints startupTaints expireAfter terminationGracePeriod', 'rolls nodes'],
      ['nodeClass nodeClassSpec', 'rolls nodes'],
    ],
  },
  { title: 'KarpenterNodeClass', constructs: ['KarpenterNodeClass'], rows: [['spec', 'rolls nodes']] },
  {
    title: 'NodeRole',
    constructs: ['NodeRole'],
    rows: [
      ['managedPolicyArns statements systemsManager cniPolicy servicePrincipal tags', 'in place'],
      ['name windows createAccessEntry', 'refused'],
    ],
  },
  {
    title: 'FargateProfile',
    constructs: ['FargateProfile'],
    rows: [
      ['tags', 'in place'],
      ['selectors subnetIds role', 'new before old'],
    ],
  },
  {
    title: 'Turndown',
    constructs: ['Turndown'],
    rows: [
      ['leaveRunning', 'nothing'],
      ['targets timeZone uptime downtime alarmActions role jobRole image tags', 'in place'],
    ],
  },
];
