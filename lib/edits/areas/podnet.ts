import type { Section } from '../effects';

export const SECTIONS: readonly Section[] = [
  {
    title: "Network's further ranges",
    constructs: ['Network'],
    rows: [
      ['podSubnetTags', 'in place'],
      ['hostnameType', 'in place', 'Nodes that run keep their names.'],
      ['podCidr secondaryCidr', 'refused', 'But for adding one that moves no subnet, or removing one that is empty.'],
      ['localZones', 'refused', 'But for adding one at the end, or removing the last.'],
    ],
  },
  {
    title: "A cluster's pod network",
    constructs: ['Cluster'],
    rows: [
      [
        'coreAddons.vpcCni.podSubnetIds coreAddons.vpcCni.podSecurityGroups',
        'rolls nodes',
        'When it is turned on or off, after the CNI is updated. Other subnets are in place, and reach new nodes.',
      ],
    ],
  },
  {
    title: "An existing cluster's pod network",
    constructs: ['Cluster.fromName', 'Cluster.fromAttributes'],
    rows: [['podSubnetIds podSecurityGroups', 'rolls nodes', 'When it is turned on or off.']],
  },
];
