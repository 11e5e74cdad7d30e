import type { IConstruct } from 'constructs';
import type { Aws } from '../core/aws';
import type { Checks } from '../core/checks';
import { claim, holderOf } from '../core/claims';
import { type Condition, resolved } from '../core/expression';
import { equal, or } from '../core/logic';
import { originOf } from '../core/origin';
import { knownByName, knownByTraits } from '../core/renames';
import { knownSubnets } from '../core/subnets';
import type { ICluster } from './cluster';
import { ComputeRegistry } from './compute';
import type { ClusterFacts, CniFacts } from './facts';

/** How one service account gets its credentials. Asked at synth. */
export interface CredentialsDemand {
  usesIrsa(aws: Aws): Condition;
  usesPodIdentity(aws: Aws): Condition;
}

/** One cluster, and what has been declared on it in every stack. Rules that span constructs read it at synth. */
export class ClusterState {
  public readonly isIpv6: Condition;
  /** Whether the cluster's subnets are known to have no way to the internet. */
  public readonly isIsolated: boolean;
  public readonly compute: ComputeRegistry;
  public readonly credentials: CredentialsDemand[] = [];
  /** As `facts.cni`, but also after an `Addon` of the CNI, which may be declared last. Ask it at synth. */
  public cni?: CniFacts;

  /** `aws` is that of the cluster's own stack. */
  public constructor(
    public readonly construct: ICluster,
    public readonly aws: Aws,
    public readonly facts: ClusterFacts,
  ) {
    const subnets = knownSubnets(facts.subnetIds);
    knownByTraits(construct, 'cluster');
    knownByName(construct, `cluster ${aws.settings.provider?.alias ?? ''} ${resolved(construct, facts.name)}`);
    this.isIpv6 = equal(facts.ipFamily, 'ipv6');
    this.isIsolated = subnets.length > 0 && subnets.every(({ reach }) => reach !== 'internet');
    this.cni = facts.cni;
    this.compute = new ComputeRegistry(aws.stack);
  }

  /**
   * Gives a construct a real thing that a cluster has once, such as `release default/app`, or refuses it. The plan
   * then notices when the thing passes to another construct.
   */
  public claim(checks: Checks, thing: string, refusal: (holder: string) => string): void {
    claim(checks, this.construct, thing, refusal);
    knownByName(checks.scope, `${originOf(this.construct)} ${resolved(checks.scope, thing)}`);
  }

  public holderOf(thing: string): IConstruct | undefined {
    return holderOf(this.construct, thing);
  }

  /** Whether an `Addon` installs an add-on, or the cluster as a core one. */
  public hasAddon(name: string): boolean {
    return this.holderOf(`add-on ${name}`) !== undefined;
  }

  /** Whether any service account, in any stack, gets its credentials this way. */
  public needs(way: keyof CredentialsDemand): Condition {
    return or(...this.credentials.map((demand) => demand[way](this.aws)));
  }
}
