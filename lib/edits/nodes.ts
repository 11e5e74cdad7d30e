import type { Section } from './effects';

const GROUPS = ['ManagedNodeGroup', 'SelfManagedNodeGroup'];
const KARPENTER = ['KarpenterNodePool', 'KarpenterNodeClass'];

export const NODE_SECTIONS: readonly Section[] = [
  {
    title: "Every group, and Karpenter's pools and classes",
    constructs: [...GROUPS, ...KARPENTER],
    rows: [
      ['diskSizeGiB disk extraVolumes instanceStoreRaid kubelet metadataHopLimit imageRevision', 'rolls nodes'],
      ['securityGroupIds placementGroup capacityReservation efaInterfaces tags', 'rolls nodes'],
      [
        'createAccessEntry',
        'refused',
        "But for turning it on, and for a managed group's Linux role, whose entry EKS makes.",
      ],
      ['systemsManager', 'in place', "With a `proxy` on a `Network`'s endpoints, it rolls the nodes."],
      ['sshKeyName proxy registryMirrors', 'rolls nodes'],
      ['sshFrom', 'rolls nodes', 'Only for the first source, or without the last. The others change in place.'],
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
      ['detailedMonitoring cpuCredits cpuOptions enclaves allowImdsV1', 'rolls nodes'],
    ],
  },
  {
    title: 'ManagedNodeGroup',
    constructs: ['ManagedNodeGroup'],
    rows: [
      [
        'labels taints',
        'in place',
        'With a stated `image`, they roll the nodes. A new `NoExecute` taint evicts pods at once.',
      ],
      ['instanceTypes capacityType subnetIds architecture accelerator', 'new before old'],
      ['os', 'new before old', 'Scripts and settings alone roll the nodes.'],
      ['image', 'new before old', 'One stated image for another rolls the nodes.'],
      ['startupTaints', 'new before old', 'One list for another rolls the nodes.'],
      ['timeouts', 'nothing', "They count from the group's next update on."],
      ['forceUpdate nodeRepairSettings', 'in place'],
      ['holdVersion', 'nothing', 'Turning it off rolls the nodes of a group that is behind the cluster.'],
      ['createLaunchTemplate', 'refused', 'While it is false, so are `diskSizeGiB`, `sshKeyName` and `sshFrom`.'],
      ['instanceRequirements', 'new before old', 'If other types are chosen.'],
      ['launchTemplate', 'new before old', 'A new `version` alone rolls the nodes. `hasImage` alone is refused.'],
    ],
  },
  {
    title: 'SelfManagedNodeGroup',
    constructs: ['SelfManagedNodeGroup'],
    rows: [
      ['drainTimeoutSeconds instanceRefresh capacityRebalance autoscalerDiscovery', 'in place'],
      ['subnetIds', 'in place', 'Auto Scaling moves the nodes.'],
      ['labels taints instanceTypes capacityType architecture accelerator os image', 'rolls nodes'],
      ['onDemandBaseSize onDemandPercentage drain warmPool', 'rolls nodes'],
      ['instanceProfileArn', 'new before old'],
      ['startupTaints', 'rolls nodes'],
      ['timeouts targetGroupArns classicLoadBalancerNames metrics suspendedProcesses', 'in place'],
      ['maxInstanceLifetimeDays', 'in place', 'Auto Scaling replaces the nodes that are older.'],
      ['instanceRequirements launchTemplate spotMaxPrice spotAllocationStrategy spotInstancePools', 'rolls nodes'],
    ],
  },
  {
    title: "Karpenter's pools and classes",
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
    title: "Auto Mode's pools and classes",
    constructs: ['AutoModeNodePool', 'AutoModeNodeClass'],
    rows: [
      ['clusterRole', 'in place', 'Its policies are added or removed.'],
      ['subnetIds securityGroupIds podSubnetIds podSecurityGroupIds diskSizeGiB disk tags', 'rolls nodes'],
      ['placementGroup capacityReservation proxy snatPolicy networkPolicy networkPolicyEventLogs', 'rolls nodes'],
      ['name role', 'refused'],
      ['createAccessEntry', 'refused', 'But for turning it on.'],
    ],
  },
  {
    title: 'AutoModeNodePool',
    constructs: ['AutoModeNodePool'],
    rows: [
      ['limits weight disruption', 'in place'],
      ['replicas', 'in place', 'Adding or removing it is refused.'],
      ['spec', 'in place', 'As the prop for the same field.'],
      ['instanceTypes capacityTypes requirements architecture accelerator', 'rolls nodes', 'Those that no longer fit.'],
      ['labels annotations taints startupTaints expireAfter terminationGracePeriod', 'rolls nodes'],
      ['nodeClass nodeClassSpec', 'rolls nodes'],
    ],
  },
  { title: 'AutoModeNodeClass', constructs: ['AutoModeNodeClass'], rows: [['spec', 'rolls nodes']] },
  {
    title: 'NodeRole',
    constructs: ['NodeRole'],
    rows: [
      ['managedPolicyArns statements systemsManager cniPolicy servicePrincipal tags', 'in place'],
      ['name windows createAccessEntry', 'refused'],
      ['permissions policyJson', 'in place'],
    ],
  },
  {
    title: 'HybridNodeRole',
    constructs: ['HybridNodeRole'],
    rows: [
      ['statements permissions policyJson managedPolicyArns tags', 'in place'],
      ['name', 'refused'],
      ['rolesAnywhere', 'refused', 'But for an authority that has first been changed with the AWS CLI.'],
    ],
  },
  {
    title: 'FargateProfile',
    constructs: ['FargateProfile'],
    rows: [
      ['tags', 'in place'],
      [
        'name selectors subnetIds role',
        'new before old',
        'A stated `name` must change with the others, or they are refused.',
      ],
      [
        'logging',
        'in place',
        'For pods that start afterwards. Turning it off, or stating another destination, deletes our log group with its logs.',
      ],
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
