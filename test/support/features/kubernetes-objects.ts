import { KubernetesObjects } from 'cdktf-eks';
import type { Subject } from '../edits/subject';
import type { Sample } from '../everything';
import { configMap } from '../releases';

/** Samples of constructs, as in everything.ts. */
export const EVERYTHING: Record<string, Sample> = {
  Objects: {
    type: KubernetesObjects,
    props: ({ cluster, text }) => ({
      cluster,
      namespace: 'notes',
      objects: [configMap('note', { text })],
      yaml: 'apiVersion: v1\nkind: Namespace\nmetadata:\n  name: notes\n',
    }),
  },
};

/** Edits by construct, as in edits/samples.ts. */
export const SUBJECTS: Record<string, Subject> = {
  KubernetesObjects: {
    declare: (stack, id, props) => new KubernetesObjects(stack, id, props),
    props: ({ cluster, id }) => ({ cluster, objects: [configMap(id.toLowerCase())] }),
    samples: {
      objects: ({ id }) => ({ objects: [configMap(id.toLowerCase(), { edited: 'yes' })] }),
      yaml: ({ id }) => ({ yaml: JSON.stringify(configMap(`${id.toLowerCase()}-more`)) }),
      namespace: { namespace: 'other' },
      keep: { keep: true },
      wait: { wait: false },
      timeoutSeconds: { timeoutSeconds: 900 },
    },
  },
};
