// The library is the judge of what a group can hold, so that none of its rules is written twice.
import { App, TerraformStack } from 'cdktf';
import { Cluster } from '../../../cluster/cluster';
import { mapValues } from '../../../core/data';
import { ManagedNodeGroup } from '../../../nodes/managed-node-group';
import { NodeImage } from '../../../nodes/node-image';
import { SelfManagedNodeGroup } from '../../../nodes/self-managed-node-group';
import { OperatingSystem } from '../../../os/operating-system';
import { Call } from '../draft';
import type { Inventory } from '../inventory';
import type { OldGroup, Props } from './old-group';

const CONSTRUCTS = { ManagedNodeGroup, SelfManagedNodeGroup };
const FACTORIES = { NodeImage, OperatingSystem } as unknown as Record<
  string,
  Record<string, (argument: unknown) => unknown>
>;

/** How the library heads each problem of the construct that is tried. */
const HEAD = '[trial/Group] ';

/** Why the construct would refuse the props, if it would. */
export function refusalOf(inventory: Inventory, type: OldGroup['type'], props: Props): string | undefined {
  const { name, version, kubernetes_network_config: network } = inventory.cluster.values;
  const stack = new TerraformStack(new App({ stackTraces: false }), 'trial');
  const made = (value: unknown): unknown =>
    value instanceof Call ? FACTORIES[value.type][value.method](value.argument) : value;
  try {
    const cluster = Cluster.fromAttributes(stack, 'Cluster', {
      name,
      version,
      endpoint: 'https://cluster.example.com',
      certificateAuthority: 'AAAA',
      serviceCidr: network?.[0]?.ip_family === 'ipv6' ? 'fd00::/108' : '172.20.0.0/16',
      securityGroupId: 'sg-0',
      subnetIds: ['subnet-0'],
      vpcId: 'vpc-0',
    });
    new CONSTRUCTS[type](stack, 'Group', { ...mapValues(props, made), cluster } as never);
    return undefined;
  } catch (error) {
    const { message } = error as Error;
    // What is wrong with the cluster itself is for the program's own synth to say.
    if (message.startsWith('[trial/Cluster]')) {
      return undefined;
    }
    if (!message.startsWith(HEAD)) {
      throw error;
    }
    return message.replaceAll(HEAD, '').replaceAll('\n', ' ');
  }
}
