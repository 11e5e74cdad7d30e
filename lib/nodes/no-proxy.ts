// What nodes reach without their proxy.
import type { ClusterContext } from '../context/context';
import { union } from '../core/logic';
import { PRIVATE_OR_SHARED_RANGE } from '../core/ranges';
import { knownSubnets } from '../core/subnets';
import { isToken } from '../core/tokens';
import { hasEndpoints } from '../network/endpoints';
import { vpcRangesOf } from '../network/layout';
import { type NodeProxy, type ProxyOptions, hostOf } from '../os/proxy';
import type { NodeOptions } from './node-options';

/** curl and Python take no ranges, so the metadata service is named by its addresses. */
const ON_THE_NODE = ['localhost', '127.0.0.1', '169.254.169.254', 'fd00:ec2::254', '169.254.0.0/16'];

/**
 * Every range that a cluster's Services can have, and nearly every VPC's. Naming the VPC's own would take a look-up,
 * and replace the nodes whenever it gained one. A range applies only to a host that is given as an address.
 */
const PRIVATE_RANGES = ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '100.64.0.0/10', 'fc00::/7'];
const PRIVATE_DOMAINS = ['.internal', '.svc', '.cluster.local'];

/** What nodeadm, the kubelet, containerd and Bottlerocket call. A name covers those under it, such as `api.ecr`. */
const NODES_SERVICES = ['ec2', 'ecr', 'eks', 'sts', 'ssm'];

export function resolveProxy(
  { aws, facts }: ClusterContext,
  { url, noProxy = [] }: ProxyOptions,
  { subnetIds = facts.subnetIds, systemsManager }: NodeOptions,
): NodeProxy {
  const subnets = knownSubnets(subnetIds);
  const [first] = subnets;
  const services = [
    ...(first && subnets.every(({ isPublic }) => !isPublic) ? ['s3'] : []),
    ...(first && hasEndpoints(first.network) ? [...NODES_SERVICES, ...(systemsManager ? ['ssmmessages'] : [])] : []),
  ];
  const ours = [
    ...ON_THE_NODE,
    ...PRIVATE_RANGES,
    ...(first ? vpcRangesOf(first).filter((range) => !PRIVATE_OR_SHARED_RANGE.test(range)) : []),
    ...PRIVATE_DOMAINS,
    hostOf(facts.endpoint),
    ...services.map((service) => `${service}.${aws.region}.${aws.dnsSuffix}`),
  ];
  return { url, noProxy: isToken(noProxy) ? union(ours, noProxy) : [...new Set([...ours, ...noProxy])] };
}
