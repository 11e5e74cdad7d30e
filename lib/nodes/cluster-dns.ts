// Whether the DNS address that nodes give their pods can be a Service of the cluster.
import type { EksCluster } from '@cdktf/provider-aws/lib/eks-cluster';
import type { ClusterContext } from '../context/context';
import { type Checks, show } from '../core/checks';
import { libraries } from '../core/libraries';
import { holdsStartOf } from '../core/ranges';
import { resourcesUnder } from '../core/resource';
import { known } from '../core/tokens';
import { type KubeletSource, decidingSource } from '../os/kubelet-rules';

/** Where a cache on the node listens, such as NodeLocal DNSCache. */
const LINK_LOCAL = /^(169\.254\.|fe[89ab][\da-f]:)/i;

/** Only a warning, since pods may be meant to ask a resolver outside the cluster. */
export function warnOfClusterDns(checks: Checks, context: ClusterContext, sources: KubeletSource[]): void {
  const source = decidingSource(sources, 'clusterDns');
  const addresses = [source?.settings.clusterDns]
    .flat()
    .flatMap((each) => (typeof each === 'string' ? (known(each)?.split(',') ?? []) : []));
  for (const address of addresses.filter((each) => libraries.net().isIP(each) && !LINK_LOCAL.test(each))) {
    const fault = whyNoService(context, address);
    if (fault) {
      checks.warn(
        `${source?.pathOf('clusterDns')} (${show(address)}) ${fault}, so pods would not reach CoreDNS there. Remove it, unless another resolver has that address.`,
      );
    }
  }
}

function whyNoService(context: ClusterContext, address: string): string | undefined {
  const family = address.includes(':') ? 'ipv6' : 'ipv4';
  if (context.state.isIpv6 === (family === 'ipv4')) {
    return "is not of the cluster's ipFamily";
  }
  const range = statedServiceCidr(context);
  return range && !holdsStartOf(range, address) ? `is outside the cluster's serviceCidr (${show(range)})` : undefined;
}

/** The facts of a cluster that is made here hold what EKS reports, which is a token. */
function statedServiceCidr({ facts, state }: ClusterContext): string | undefined {
  if (facts.isExisting) {
    return known(facts.serviceCidr);
  }
  const cluster = resourcesUnder(state.construct).find(({ type }) => type === 'aws_eks_cluster');
  return known((cluster?.element as EksCluster | undefined)?.kubernetesNetworkConfigInput?.serviceIpv4Cidr);
}
