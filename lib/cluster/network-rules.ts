// Rules between a cluster, its nodes and a `Network`. Subnets made elsewhere tell synth nothing, and pass.
import { TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import type { ClusterBase } from '../context/cluster-base';
import type { Compute } from '../context/compute';
import type { ClusterState } from '../context/state';
import { type Checks, show, validate } from '../core/checks';
import { mapLeaves } from '../core/data';
import { areApart } from '../core/ranges';
import { type SubnetFacts, knownSubnets } from '../core/subnets';
import { isInLocalZone, vpcRangesOf } from '../network/layout';
import type { ClusterProps } from './cluster-props';
import { warnIfNoWayIn } from './way-in';

export function checkNetwork(checks: Checks, props: ClusterProps): void {
  const { subnetIds, ipFamily, privateAccess = true } = props;
  const subnets = knownSubnets(subnetIds);
  if (subnets.length === 0) {
    return;
  }
  const [{ network }] = subnets;
  const regional = subnets.filter((subnet) => !isInLocalZone(subnet));
  const { path } = network.node;
  const stranger = subnets.find((subnet) => subnet.network !== network);
  if (stranger) {
    checks.refuse(`subnetIds are in both ${path} and ${stranger.network.node.path}. Take them from one network.`);
  } else if (subnets.length === subnetIds.length && new Set(regional.map(({ zone }) => zone)).size < 2) {
    checks.refuse(`subnetIds are all in one zone of ${path}, and EKS needs two. Pass its privateSubnetIds.`);
  }
  if (ipFamily === 'ipv6' && !subnets.some(({ isDualStack }) => isDualStack)) {
    checks.refuse(`ipFamily ("ipv6") needs subnets with IPv6 ranges. Set dualStack to true on ${path}.`);
  }
  if (!privateAccess && subnets.every(({ reach }) => reach !== 'internet')) {
    checks.refuse(
      `privateAccess (false) leaves only the public endpoint, which the subnets of ${path} have no way to. Turn privateAccess on, or give the network natGateways.`,
    );
  }
  for (const { prop, range } of rangesBesideVpc(props)) {
    for (const vpcRange of vpcRangesOf(subnets[0])) {
      checks.require(
        areApart(range, vpcRange),
        () => `${prop} (${show(range)}) overlaps the range of ${path} (${show(vpcRange)}). Choose one apart from it.`,
      );
    }
  }
  const elsewhere = knownSubnets(props.coreAddons?.vpcCni?.podSubnetIds ?? []).find((each) => each.network !== network);
  if (elsewhere) {
    checks.refuse(
      `coreAddons.vpcCni.podSubnetIds are in ${elsewhere.network.node.path}, but the cluster is in ${path}. Take them from that network.`,
    );
  }
}

/** The ranges that must be apart from each other and from the VPC's. */
export function rangesBesideVpc({ serviceCidr, hybridNodes }: ClusterProps): { prop: string; range: string }[] {
  const ranges = {
    'hybridNodes.nodeCidrs': hybridNodes?.nodeCidrs ?? [],
    'hybridNodes.podCidrs': hybridNodes?.podCidrs ?? [],
    serviceCidr: serviceCidr ? [serviceCidr] : [],
  };
  return Object.entries(ranges).flatMap(([prop, list]) => list.map((range) => ({ prop, range })));
}

/**
 * Refuses, at synth, a provider in another region than the network, and nodes in subnets that they cannot join from.
 * Warns if Terraform has no way in.
 */
export function validateNetwork(state: ClusterState, props: ClusterProps): void {
  warnIfNoWayIn((state.construct as ClusterBase)._context, props);
  const [home] = knownSubnets(props.subnetIds);
  if (!home) {
    return;
  }
  validate(state.construct, () => {
    const [theirs, ours] = [home.aws.statedRegion, state.aws.statedRegion];
    return (
      theirs &&
      ours &&
      theirs !== ours &&
      `subnetIds are in ${theirs}, with ${home.network.node.path}, but the cluster is in ${ours}. Give both the same provider.`
    );
  });
  validate(state.construct, () => {
    const inVpc = state.compute.all.filter(({ kind }) => kind !== 'hybrid' && kind !== 'external');
    const problems = inVpc.flatMap((compute) => {
      const stated = compute.kind === 'autoMode' && !compute.resource ? props.subnetIds : compute.subnetIds;
      const subnets = stated ? knownSubnets(stated) : subnetsOf(compute.construct);
      const reason = subnets.map((subnet) => whyStranded(compute, subnet, home, props)).find(Boolean);
      return reason ? [`subnetIds of ${compute.construct.node.path} ${reason}`] : [];
    });
    return problems.join('\n');
  });
}

/** Read from the output, so that subnets which are set on a provider's own object count too. */
function subnetsOf(construct: Construct): SubnetFacts[] {
  const leaves: unknown[] = [];
  for (const resource of construct.node.findAll().filter(TerraformResource.isTerraformResource)) {
    mapLeaves(resource.toTerraform(), (leaf) => leaves.push(leaf));
  }
  return knownSubnets(leaves);
}

function whyStranded(compute: Compute, subnet: SubnetFacts, home: SubnetFacts, props: ClusterProps): string | false {
  const { path } = subnet.network.node;
  const usePrivate = "Give it the network's privateSubnetIds";
  if (subnet.network !== home.network) {
    return `are in ${path}, but the cluster is in ${home.network.node.path}. Take them from that network.`;
  }
  if (subnet.isPublic && compute.kind === 'fargate') {
    return `include a public subnet of ${path}, which Fargate refuses. ${usePrivate}.`;
  }
  if (isInLocalZone(subnet) && (compute.kind === 'fargate' || props.ipFamily === 'ipv6')) {
    return `include a subnet of ${path} in a Local Zone, which has neither Fargate nor IPv6. ${usePrivate}.`;
  }
  if (subnet.reach === 'nothing') {
    return subnet.isPublic
      ? `include a public subnet of ${path}, where nodes get no public address and so no way out. ${usePrivate}, or set assignPublicIps on the network.`
      : `include a private subnet of ${path}, where nodes could pull no image. Give the network natGateways or endpoints, or set its externalEgress if you route it yourself.`;
  }
  return (
    subnet.reach === 'endpoints' &&
    props.privateAccess === false &&
    `include a private subnet of ${path}, which has no way to the public endpoint. Turn the cluster's privateAccess on.`
  );
}
