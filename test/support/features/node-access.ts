import * as eks from 'cdktf-eks';
import type { Given, Props, Subject } from '../edits/subject';

/** The key pair that the samples name. */
export const KEY_PAIR = 'ops';

const MACHINE: Subject['samples'] = {
  sshKeyName: { sshKeyName: KEY_PAIR },
  sshFrom: { sshFrom: ['10.0.0.0/8'] },
  proxy: { proxy: { url: 'http://proxy.example.com:3128' } },
  registryMirrors: { registryMirrors: { 'docker.io': 'https://mirror.example.com' } },
};
const GROUP = { ...MACHINE, startupTaints: { startupTaints: [{ key: 'example.com/warming', effect: 'NoSchedule' }] } };

/** For `systemsManager` each has a role that is named after it, so that the plan's change counts as its own. */
function subject(type: any, props: (given: Given) => Props, samples: Subject['samples']): Subject {
  return {
    declare: (stack, id, all) => new type(stack, id, all),
    props,
    samples: {
      ...samples,
      systemsManager: ({ once, cluster, id }) => {
        const role = once(`${id}_Role`, (stack, name) => new eks.NodeRole(stack, name, { cluster }));
        return [{ role }, { role, systemsManager: true }];
      },
    },
  };
}

const sizes = { instanceTypes: ['m6i.large'], minSize: 0, maxSize: 1 };

/** Edits by construct, as in edits/samples.ts. */
export const SUBJECTS: Record<string, Subject> = {
  ManagedNodeGroup: subject(eks.ManagedNodeGroup, ({ cluster }) => ({ cluster, ...sizes }), GROUP),
  SelfManagedNodeGroup: subject(
    eks.SelfManagedNodeGroup,
    ({ cluster }) => ({ cluster, ...sizes, drain: false }),
    GROUP,
  ),
  KarpenterNodePool: subject(eks.KarpenterNodePool, ({ karpenter }) => ({ karpenter }), MACHINE),
  KarpenterNodeClass: subject(eks.KarpenterNodeClass, ({ karpenter }) => ({ karpenter }), MACHINE),
};
