// A group's instance types, and what its other props ask of them.
import type { ClusterContext } from '../context/context';
import { type Checks, show } from '../core/checks';
import { and, atMost, lengthOf, not, or } from '../core/logic';
import type { Hardware } from '../os/family';
import type { NodeGroupProps } from './group-props';
import type { InstanceFacts } from './instance-facts';
import { DISK_NEED, typesMeeting } from './instance-requirements';
import { ENCLAVE_NEED, checkInstanceSettings } from './instance-settings';
import { areAllEbsOnly, areAllNitro, commonHardware } from './instance-types';
import { type NodeSpec, checkSingleZone } from './node-spec';
import { SPOT_NEED, type TypeNeed, checkDiskReservation, typeNeeds } from './type-needs';

/** The hardware, and the stated types or those that meet the requirements. Throws if there are none. */
export function resolveHardware(
  checks: Checks,
  props: NodeGroupProps,
): { hardware: Hardware; types: string[]; met?: InstanceFacts[] } {
  const { instanceTypes, instanceRequirements } = props;
  const hardware = commonHardware(checks, instanceTypes ?? [], props);
  if (instanceTypes && instanceRequirements) {
    checks.refuse('instanceTypes and instanceRequirements both choose the types. Keep one.');
  }
  if (instanceTypes) {
    return { hardware, types: instanceTypes };
  }
  if (!instanceRequirements) {
    // One of them may have been stated, and refused.
    checks.done();
    checks.refuse('instanceTypes is required. State it, or instanceRequirements.');
    throw checks.error();
  }
  const met = typesMeeting(checks, instanceRequirements, hardware);
  return { hardware, types: met.map(({ name }) => name), met };
}

export function needsOf(context: ClusterContext, props: NodeGroupProps, node: NodeSpec): TypeNeed[] {
  return [
    ...typeNeeds(context, node),
    ...(props.capacityType === 'spot' ? [SPOT_NEED] : []),
    ...(props.enclaves ? [ENCLAVE_NEED] : []),
    ...(props.instanceStoreRaid && props.instanceRequirements ? [DISK_NEED] : []),
  ];
}

/** Refuses instance types and ways of buying them that cannot serve the nodes' options. */
export function checkInstances(checks: Checks, props: NodeGroupProps, instanceTypes: string[], node: NodeSpec): void {
  const { capacityType } = props;
  const { boot, capacityReservation } = node;
  checkInstanceSettings(checks, props, instanceTypes);
  checkDiskReservation(checks, node);
  checks.require(
    or(not(boot.isIpv6), areAllNitro(instanceTypes)),
    () =>
      'instanceTypes holds a type from before Nitro, which cannot serve an IPv6 cluster. Choose a newer generation.',
  );
  checks.require(
    !boot.instanceStoreRaid || not(areAllEbsOnly(instanceTypes)),
    () => 'instanceStoreRaid needs disks that none of instanceTypes has. Choose a type with a "d", such as m6id.large.',
  );
  checkSingleZone(checks, node);
  if (capacityReservation) {
    checks.require(
      and(capacityType !== 'spot', atMost(lengthOf(instanceTypes), 1)),
      () =>
        `capacityReservation (${show(capacityReservation.id)}) is for one on-demand instance type. State only that type, and no spot.`,
    );
  }
}
