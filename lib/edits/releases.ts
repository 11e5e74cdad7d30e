import type { Section } from './effects';

const CONTROLLERS = ['ClusterAutoscaler', 'Karpenter', 'LoadBalancerController', 'NodeTerminationHandler'];

export const RELEASE_SECTIONS: readonly Section[] = [
  {
    title: 'HelmRelease and every controller',
    constructs: ['HelmRelease', 'HelmController', ...CONTROLLERS],
    rows: [['chart values sensitiveValues wait rollBack timeoutSeconds', 'in place']],
  },
  {
    title: 'HelmRelease and HelmController',
    constructs: ['HelmRelease', 'HelmController'],
    rows: [
      ['createNamespace providesCni sensitiveValuesYaml', 'in place'],
      ['name namespace', 'refused'],
    ],
  },
  {
    title: 'KubernetesObjects',
    constructs: ['KubernetesObjects'],
    rows: [
      [
        'objects yaml',
        'in place',
        'An object that is removed is deleted, but for a namespace or a CRD. A move to another construct that would delete it is refused.',
      ],
      ['keep wait timeoutSeconds', 'in place'],
      ['namespace', 'refused'],
    ],
  },
  {
    title: 'Every controller',
    constructs: ['HelmController', ...CONTROLLERS],
    rows: [
      ['identity role imageRepository', 'in place'],
      ['serviceAccountName', 'new before old', 'Of its Pod Identity association.'],
    ],
  },
  {
    title: 'HelmController',
    constructs: ['HelmController'],
    rows: [
      ['statements managedPolicyArns tags serviceAccountPath podPath imageRepositoryPath', 'in place'],
      ['roleName', 'new before old'],
    ],
  },
  {
    title: 'ClusterAutoscaler, Karpenter and NodeTerminationHandler',
    constructs: CONTROLLERS.filter((name) => name !== 'LoadBalancerController'),
    rows: [['namespace', 'old before new', "Karpenter's CRDs and pools stay."]],
  },
  { title: 'LoadBalancerController', constructs: ['LoadBalancerController'], rows: [['namespace', 'refused']] },
  {
    title: 'ClusterAutoscaler',
    constructs: ['ClusterAutoscaler'],
    rows: [
      ['podAnnotations deploymentAnnotations serviceAccountAnnotations extraArgs priorities imageTag', 'in place'],
    ],
  },
  {
    title: 'Karpenter',
    constructs: ['Karpenter'],
    rows: [
      ['crdChart interruptionHandling interruptionQueue takeOver tags', 'in place'],
      ['version', 'in place', 'An older minor is refused.'],
      [
        'isolatedVpc',
        'in place',
        'Pools then roll, to an instance profile that Terraform makes. Deleting that profile is refused.',
      ],
      [
        'nodeRole',
        'in place',
        'Pools then roll. Deleting the former role or its access entry in the same plan is refused.',
      ],
      ['createAccessEntry', 'refused', 'But for turning it on.'],
    ],
  },
  {
    title: 'KarpenterControllerRole',
    constructs: ['KarpenterControllerRole'],
    rows: [
      ['podLabels', 'nothing', 'Unless a Fargate profile selects by them.'],
      ['nodeRole interruptionQueueArn identity version role tags', 'in place'],
      ['namespace serviceAccountName roleName', 'new before old'],
    ],
  },
  {
    title: 'KarpenterInterruptionQueue',
    constructs: ['KarpenterInterruptionQueue'],
    rows: [
      ['tags', 'in place'],
      ['name', 'new before old'],
    ],
  },
];
