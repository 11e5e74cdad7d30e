import * as eks from 'cdktf-eks';
import { KEY_ARN } from '../clusters';
import type { Subject } from '../edits/subject';
import type { Sample } from '../everything';
import { SUBNET_IDS } from '../stack';

/** Apart from the other samples, since no cluster can have both Auto Mode and Karpenter. */
export const AUTO_MODE_SAMPLES: Record<string, Sample> = {
  AutoClass: {
    type: eks.AutoModeNodeClass,
    props: ({ cluster, text }) => ({
      cluster,
      disk: { iops: 4000 },
      podSubnetIds: SUBNET_IDS,
      spec: { advancedNetworking: { ipv4PrefixSize: '32' } },
      tags: { note: text },
    }),
  },
  AutoPool: {
    type: eks.AutoModeNodePool,
    props: ({ cluster, text }) => ({
      cluster,
      capacityTypes: ['spot'],
      requirements: [{ key: 'eks.amazonaws.com/instance-category', operator: 'In', values: ['c', 'm'] }],
      disruption: { budgets: [{ nodes: '20%' }] },
      annotations: { note: text },
      tags: { note: text },
    }),
  },
};

const taints = [{ key: 'example.com/edited', effect: 'NoSchedule' }];
const raw = { advancedCompute: { kubelet: { maxPods: 60 } } };

const CLASS: Subject['samples'] = {
  name: ({ id }) => ({ name: `${id.toLowerCase()}-b` }),
  role: ({ role }) => [{ role: role('a') }, { role: role('b') }],
  createAccessEntry: ({ role }) => [{ role: role() }, { role: role(), createAccessEntry: false }],
  clusterRole: ({ role }) => [{ disk: { kmsKeyArn: KEY_ARN } }, { disk: { kmsKeyArn: KEY_ARN }, clusterRole: role() }],
  subnetIds: { subnetIds: [SUBNET_IDS[0]] },
  securityGroupIds: { securityGroupIds: ['sg-0123456789abcdef1'] },
  podSubnetIds: { podSubnetIds: SUBNET_IDS },
  podSecurityGroupIds: { podSecurityGroupIds: ['sg-0123456789abcdef1'] },
  diskSizeGiB: { diskSizeGiB: 40 },
  disk: { disk: { iops: 4000 } },
  placementGroup: { placementGroup: 'close' },
  capacityReservation: { capacityReservation: { id: 'cr-0123456789abcdef0' } },
  proxy: { proxy: { url: 'http://proxy.example.com:3128' } },
  snatPolicy: { snatPolicy: 'Disabled' },
  networkPolicy: { networkPolicy: 'DefaultDeny' },
  networkPolicyEventLogs: { networkPolicyEventLogs: true },
  tags: { tags: { edited: 'yes' } },
};

export const SUBJECTS: Record<string, Subject> = {
  AutoModeNodePool: {
    declare: (stack, id, props) => new eks.AutoModeNodePool(stack, id, props),
    props: ({ cluster }) => ({ cluster }),
    samples: {
      ...CLASS,
      architecture: { architecture: 'arm64' },
      accelerator: { accelerator: 'nvidia' },
      instanceTypes: { instanceTypes: ['m7i.large'] },
      capacityTypes: { capacityTypes: ['spot'] },
      requirements: { requirements: [{ key: 'eks.amazonaws.com/instance-cpu', operator: 'Gt', values: [4] }] },
      labels: { labels: { edited: 'yes' } },
      annotations: { annotations: { edited: 'yes' } },
      taints: { taints },
      startupTaints: { startupTaints: taints },
      limits: { limits: { cpu: 10 } },
      weight: { weight: 10 },
      replicas: [{ replicas: 1 }, { replicas: 2 }],
      disruption: { disruption: { consolidateAfter: '5m' } },
      expireAfter: { expireAfter: '100h' },
      terminationGracePeriod: { terminationGracePeriod: '2h' },
      nodeClass: ({ once, cluster }) => ({
        nodeClass: once('Shared', (stack, id) => new eks.AutoModeNodeClass(stack, id, { cluster })),
      }),
      spec: { spec: { weight: 5 } },
      nodeClassSpec: { nodeClassSpec: raw },
    },
  },
  AutoModeNodeClass: {
    declare: (stack, id, props) => new eks.AutoModeNodeClass(stack, id, props),
    props: ({ cluster }) => ({ cluster }),
    samples: { ...CLASS, spec: { spec: raw } },
  },
};
