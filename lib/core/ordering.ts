// `node.addDependency` emits nothing in cdktf, so order is written as `depends_on` on leaf resources.
import type { Construct } from 'constructs';
import { Barrier } from './barrier';
import type { Dependency, Resource } from './resource';
import { type Member, STAGES, type Stage, ancestorsOf, rankOf, ranksOf } from './stages';

export interface Place extends Omit<Member, 'after'> {
  /** What the member must follow, whatever the stages say. */
  readonly after?: readonly Dependency[];
}

/** The order as it stands at synth. */
interface Order {
  readonly members: Map<Dependency, Member>;
  readonly ranks: Map<Member, number>;
}

/** Orders one cluster's resources within a stack. Members of one stage stay parallel, unless one follows another. */
export class Roster {
  /** All that a workload needs. */
  public readonly ready = this.before('afterReady');
  private readonly barriers = new Map<Stage, Barrier>();
  private readonly places = new Map<Resource, Place>();
  private settled?: Order;

  public constructor(private readonly scope: Construct) {}

  public get members(): Resource[] {
    return [...this.places.keys()];
  }

  /** The resource waits for all earlier stages, and all later stages wait for it. */
  public join(resource: Resource, place: Place): void {
    this.places.set(resource, place);
    this.settled = undefined;
    resource.dependOn({ addresses: () => this.addressesFor(resource) }, ...(place.after ?? []));
    // Elements cannot be added at synth, when it turns out where the members go.
    for (const stage of place.after?.some(({ standsFor }) => standsFor) ? STAGES : [place.stage]) {
      this.barriers.getOrInsertComputed(stage, () => new Barrier(this.scope, `Stage-${stage}`, () => this.order));
    }
  }

  /** Everything in earlier stages. */
  public before(stage: Stage): Dependency {
    return { addresses: () => this.addressesBefore(rankOf(stage)) };
  }

  /** Whether one member exists by the time that another does. Ask it at synth. */
  public precedes(first: Resource, second: Resource): boolean {
    const [earlier, later] = this.membersIn([first, second]);
    return this.rankOf(earlier) < this.rankOf(later) || ancestorsOf(later).has(earlier);
  }

  /** Whether a member is in a later stage than all those that some dependencies stand for. Ask it at synth. */
  public isLaterThan(resource: Resource, dependencies: readonly Dependency[]): boolean {
    const [member] = this.membersIn([resource]);
    return this.membersIn(dependencies).every((each) => this.rankOf(each) < this.rankOf(member));
  }

  private get order(): Order {
    if (!this.settled) {
      const places = [...this.places, [this.ready, { stage: 'afterReady' }] as [Dependency, Place]];
      const members = new Map(
        places.map(([key, { stage, movesUp }]): [Dependency, Member] => [key, { stage, movesUp, after: [] }]),
      );
      places.forEach(([key, { after = [] }]) => members.get(key)?.after.push(...this.membersIn(after, members)));
      const ranks = ranksOf([...members.values()]);
      this.settled = { members, ranks };
      this.barriers.forEach((barrier) => barrier.clear());
      for (const resource of this.places.keys()) {
        this.barriers.get(STAGES[this.rankOf(members.get(resource) as Member)])?.add(resource);
      }
    }
    return this.settled;
  }

  private rankOf(member: Member): number {
    return this.order.ranks.get(member) as number;
  }

  private membersIn(dependencies: readonly Dependency[], members = this.order.members): Member[] {
    const found = new Set(dependencies);
    found.forEach((each) => each.standsFor?.().forEach((part) => found.add(part)));
    return [...found].flatMap((each) => members.get(each) ?? []);
  }

  /** The earlier stages, and those of its own that a member has come to follow. */
  private addressesFor(resource: Resource): string[] {
    const member = this.order.members.get(resource) as Member;
    const rank = this.rankOf(member);
    const peers = member.after.filter((each) => this.rankOf(each) === rank && rank > rankOf(each.stage));
    const late =
      peers.length > 0
        ? [...this.places.keys()].filter((each) => peers.includes(this.order.members.get(each) as Member))
        : [];
    return [...this.addressesBefore(rank), ...late.flatMap((each) => each.addresses())];
  }

  /** Naming the nearest stage that has members is enough. */
  private addressesBefore(rank: number): string[] {
    const addresses = this.barriers.get(STAGES[rank - 1])?.addresses() ?? [];
    return addresses.length > 0 || rank <= 1 ? addresses : this.addressesBefore(rank - 1);
  }
}
