import type { Construct } from 'constructs';
import type { ClusterContext } from '../../context/context';
import { devicesWithoutPlugin, requestPlugin } from '../../nodes/device-plugins/install';
import type { NodeMatch } from '../../nodes/device-plugins/objects';
import { hardwareOfType } from '../../nodes/instance-types';
import type { Device, Hardware } from '../../os/family';
import type { InstalledClass } from './class-install';
import { AWS, INSTANCE_TYPE, type Requirement, admitted } from './requirements';

/** A pool with drivers may launch plain types too. Its adapters are on every node. */
const HAS_DEVICE: Record<Device, NodeMatch[]> = {
  nvidia: [{ key: `${AWS}instance-gpu-manufacturer`, operator: 'In', values: ['nvidia'] }],
  neuron: [{ key: `${AWS}instance-accelerator-manufacturer`, operator: 'In', values: ['aws'] }],
  efa: [],
};

export interface PoolNodes {
  readonly name: string;
  readonly nodeClass: InstalledClass;
  readonly accelerator: Hardware['accelerator'];
  /** All that the user asked of the nodes. */
  readonly asked: Requirement[];
}

/** Has a pool's nodes get the plugins that they need. */
export function servePoolDevices(construct: Construct, context: ClusterContext, pool: PoolNodes): void {
  const { name, nodeClass } = pool;
  for (const device of devicesWithoutPlugin(nodeClass.os, acceleratorsOf(pool), nodeClass.usesEfa)) {
    const matches: NodeMatch[] = [
      { key: 'karpenter.sh/nodepool', operator: 'In', values: [name] },
      ...HAS_DEVICE[device],
    ];
    requestPlugin(context, { construct, device, subnetIds: nodeClass.subnetIds, select: () => ({ matches }) });
  }
}

/** With an alias each type gets an image of its own, so a pool can have both kinds. */
function acceleratorsOf({ nodeClass, accelerator, asked }: PoolNodes): Hardware['accelerator'][] {
  if (!nodeClass.hasAlias || accelerator === 'none') {
    return [accelerator];
  }
  const prefixes = (label: string, end: string): string[] | undefined =>
    admitted(asked, `${AWS}instance-${label}`)?.map((value) => value + end);
  const types = admitted(asked, INSTANCE_TYPE) ?? prefixes('family', '.') ?? prefixes('category', '1.') ?? [];
  return [...new Set([accelerator, ...types.map((type) => hardwareOfType(type).accelerator)])];
}
