// What a `Network` knows of its subnets, for the constructs that are given only their ids.
import type { IResolvable } from 'cdktf';
import type { IConstruct } from 'constructs';
import type { Aws } from './aws';
import { tokenOf } from './tokens';

export interface SubnetFacts {
  readonly network: IConstruct;
  readonly aws: Aws;
  readonly vpcId: string;
  readonly vpcCidr: string;
  /** Which of the network's zones it is in: A to F, or LocalA to LocalC. */
  readonly zone: string;
  /** Which of the network's zones it is in: A to F, or LocalA to LocalC. */
  readonly zoneName: string;
  readonly isPublic: boolean;
  readonly isDualStack: boolean;
  /** The most that an instance in it can reach. */
  readonly reach: 'internet' | 'endpoints' | 'nothing';
}

type SubnetId = IResolvable & { subnet?: SubnetFacts };

export function describeSubnet(id: SubnetId, facts: SubnetFacts): void {
  id.subnet = facts;
}

/** The facts of those values that are ids of a `Network`'s subnets. */
export function knownSubnets(values: readonly unknown[]): SubnetFacts[] {
  return values.flatMap((value) => (tokenOf(value) as SubnetId | undefined)?.subnet ?? []);
}
