import { Cluster, Network } from 'cdktf-eks';
import type { Subject } from '../edits/subject';
import type { Sample } from '../everything';
import { ATTRIBUTES } from '../clusters';
import { SUBNET_IDS } from '../stack';

/** Samples of new constructs, as in everything.ts. */
export const EVERYTHING: Record<string, Sample> = {};

const DESCRIBED: Subject = {
  declare: (stack, id, props) => Cluster.fromAttributes(stack, id, props),
  props: () => ({ ...ATTRIBUTES }),
  samples: { podSubnetIds: { podSubnetIds: SUBNET_IDS }, podSecurityGroups: { podSecurityGroups: true } },
};

/** Edits of new props and new constructs, by construct, as in edits/samples.ts. */
export const SUBJECTS: Record<string, Subject> = {
  Network: {
    declare: (stack, id, props) => new Network(stack, id, props),
    props: () => ({ podCidr: '100.64.0.0/16', secondaryCidr: '10.1.0.0/16', natGateways: 'none', endpoints: false }),
    samples: {
      podSubnetTags: { podSubnetTags: { edited: 'yes' } },
      hostnameType: { hostnameType: 'resource-name' },
      podCidr: { podCidr: '100.65.0.0/16' },
      secondaryCidr: { secondaryCidr: '10.2.0.0/16' },
      localZones: { localZones: ['eu-west-1-dub-1a'] },
    },
  },
  Cluster: {
    declare: (stack, id, props) => new Cluster(stack, id, props),
    props: () => ({ name: 'prod', version: '1.36', subnetIds: SUBNET_IDS }),
    samples: {
      'coreAddons.vpcCni.podSubnetIds': { coreAddons: { vpcCni: { podSubnetIds: SUBNET_IDS } } },
      'coreAddons.vpcCni.podSecurityGroups': { coreAddons: { vpcCni: { podSecurityGroups: true } } },
    },
  },
  'Cluster.fromAttributes': DESCRIBED,
  'Cluster.fromName': DESCRIBED,
};
