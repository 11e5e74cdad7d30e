// The VPC CNI's settings, read once from its configuration. Source: the README of aws/amazon-vpc-cni-k8s.
import type { CniFacts } from '../context/facts';
import { awsId } from '../core/aws-readers';
import { type DataMap, isList, nonEmpty, valueAt } from '../core/data';
import { type Fields, flag, stringList } from '../core/readers';
import { isToken } from '../core/tokens';

/** How pods reach the network. On an existing cluster these state what its VPC CNI does, and an `Addon` of it gets them. */
export interface PodNetworkOptions {
  /**
   * Subnets for pods, one in each zone of the nodes: the VPC CNI's custom networking. The nodes' `maxPods` follows.
   * @default - pods share their node's subnet
   */
  readonly podSubnetIds?: string[];

  /**
   * Whether a SecurityGroupPolicy can give pods security groups of their own. The nodes' `maxPods` follows.
   * @default false
   */
  readonly podSecurityGroups?: boolean;
}

export const POD_NETWORK_FIELDS: Fields<PodNetworkOptions> = {
  podSubnetIds: (value, path, checks) =>
    isList(value) && value.length === 0
      ? checks.refuse(`${path} is empty. Give it a subnet in each zone; a Network has them once it states podCidr.`)
      : stringList(awsId('subnet'), { min: 1, max: 20 })(value, path, checks),
  podSecurityGroups: flag,
};

export const PREFIXES = 'ENABLE_PREFIX_DELEGATION';
export const CUSTOM_NETWORKING = 'AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG';
export const POD_INTERFACES = 'ENABLE_POD_ENI';
export const MAX_INTERFACES = 'MAX_ENI';

/** The variables that take addresses from a node's pods. */
export const LOWERING_VARIABLES = [CUSTOM_NETWORKING, POD_INTERFACES, MAX_INTERFACES];

/** A variable of aws-node, or the token that may hold it. `extraEnv` comes last in the pod, and so wins. */
export function variableOf(configuration: DataMap | undefined, name: string): unknown {
  const { env, extraEnv } = configuration ?? {};
  const extra = isList(extraEnv) ? extraEnv.findLast((each) => valueAt(each, 'name') === name) : undefined;
  return valueAt(extra, 'value') ?? valueAt(env, name) ?? [env, extraEnv].find(isToken);
}

/** Whether a setting is surely true, as Go reads a boolean. */
export function isOn(setting: unknown): boolean {
  return !isToken(setting) && /^(1|t|true)$/i.test(String(setting));
}

/** The configuration that the options stand for, but for the ENIConfigs. */
export function podNetworkConfiguration({ podSubnetIds, podSecurityGroups }: PodNetworkOptions): DataMap {
  return {
    env: nonEmpty({
      [CUSTOM_NETWORKING]: podSubnetIds && true,
      // Each ENIConfig has the name of its zone.
      ENI_CONFIG_LABEL_DEF: podSubnetIds && 'topology.kubernetes.io/zone',
      [POD_INTERFACES]: podSecurityGroups,
    }),
    // Otherwise the kubelet's probes cannot reach a pod that has an interface of its own.
    init: podSecurityGroups ? { env: { DISABLE_TCP_EARLY_DEMUX: true } } : undefined,
  };
}

export function cniFacts(configuration: DataMap, podSubnetIds?: string[]): CniFacts {
  const podInterfaces = variableOf(configuration, POD_INTERFACES);
  const limit = variableOf(configuration, MAX_INTERFACES);
  const mayHavePodSecurityGroups = isOn(podInterfaces) || isToken(podInterfaces);
  return {
    hasCustomNetworking: isOn(variableOf(configuration, CUSTOM_NETWORKING)),
    podSubnetIds,
    hasPodSecurityGroups: isOn(podInterfaces),
    mayHavePodSecurityGroups,
    maxInterfaces: !isToken(limit) && Number(limit) >= 1 ? Number(limit) : undefined,
    // Pods with security groups take none of the node's addresses, and an affinity may keep the CNI off a node.
    isOpen:
      mayHavePodSecurityGroups || configuration.affinity !== undefined || isToken(variableOf(configuration, PREFIXES)),
  };
}

/** The facts of an existing cluster. */
export function statedCni(options: PodNetworkOptions): CniFacts {
  return cniFacts(podNetworkConfiguration(options), options.podSubnetIds);
}

/** How many of a node's interfaces hold no addresses for pods: the primary one, and the trunk. */
export function reservedInterfaces(cni: CniFacts | undefined, hasTrunk = true): number {
  return Number(cni?.hasCustomNetworking === true) + Number(cni?.hasPodSecurityGroups === true && hasTrunk);
}

/** Whether nodes have fewer addresses than their images count on. */
export function lowersDensity(cni: CniFacts | undefined): boolean {
  return reservedInterfaces(cni) > 0 || cni?.maxInterfaces !== undefined;
}
