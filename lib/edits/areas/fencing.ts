import type { Section } from '../effects';

export const SECTIONS: readonly Section[] = [
  {
    title: 'Reaching and fencing nodes',
    constructs: ['ManagedNodeGroup', 'SelfManagedNodeGroup', 'KarpenterNodePool', 'KarpenterNodeClass'],
    rows: [
      ['systemsManager', 'in place', "With a `proxy` on a `Network`'s endpoints, it rolls the nodes."],
      ['sshKeyName proxy registryMirrors', 'rolls nodes'],
      ['sshFrom', 'rolls nodes', 'Only for the first source, or without the last. The others change in place.'],
    ],
  },
  {
    title: 'Start-up taints of a managed group',
    constructs: ['ManagedNodeGroup'],
    rows: [['startupTaints', 'new before old', 'One list for another rolls the nodes.']],
  },
  {
    title: 'Start-up taints of a self-managed group',
    constructs: ['SelfManagedNodeGroup'],
    rows: [['startupTaints', 'rolls nodes']],
  },
];
