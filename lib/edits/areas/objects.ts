import type { Section } from '../effects';

export const SECTIONS: readonly Section[] = [
  {
    title: 'KubernetesObjects',
    constructs: ['KubernetesObjects'],
    rows: [
      [
        'objects yaml',
        'in place',
        'An object that is removed is deleted, but for a namespace or a CRD. A move to another construct that would delete it is refused.',
      ],
      ['wait timeoutSeconds', 'in place'],
      ['namespace', 'refused'],
    ],
  },
];
