import { Cluster, Network } from 'cdktf-eks';
import type { Given, Subject } from '../edits/subject';
import { ATTRIBUTES } from '../clusters';

const networkOf = ({ once }: Given) =>
  once('Network', (stack, id) => new Network(stack, id, { podCidr: '100.64.0.0/16', externalEgress: true }));

const DESCRIBED: Subject = {
  declare: (stack, id, props) => Cluster.fromAttributes(stack, id, props),
  props: (given) => ({ ...ATTRIBUTES, subnetIds: networkOf(given).privateSubnetIds }),
  samples: {
    podSubnetIds: (given) => ({ podSubnetIds: networkOf(given).podSubnetIds }),
    podSecurityGroups: { podSecurityGroups: true },
  },
};

/** Edits by construct, as in edits/samples.ts. */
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
    props: (given) => ({ name: 'prod', version: '1.36', subnetIds: networkOf(given).privateSubnetIds }),
    samples: {
      'coreAddons.vpcCni.podSubnetIds': (given) => ({
        coreAddons: { vpcCni: { podSubnetIds: networkOf(given).podSubnetIds } },
      }),
      'coreAddons.vpcCni.podSecurityGroups': { coreAddons: { vpcCni: { podSecurityGroups: true } } },
    },
  },
  'Cluster.fromAttributes': DESCRIBED,
  'Cluster.fromName': DESCRIBED,
};
