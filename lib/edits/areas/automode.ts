import type { Section } from '../effects';

export const SECTIONS: readonly Section[] = [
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
];
