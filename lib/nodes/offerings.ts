// Not every zone offers every instance type. One look-up answers for all of a cluster's groups in a stack.
import type { DataAwsEc2InstanceTypeOfferings } from '@cdktf/provider-aws/lib/data-aws-ec2-instance-type-offerings';
import type { DataAwsSubnets } from '@cdktf/provider-aws/lib/data-aws-subnets';
import { Construct } from 'constructs';
import type { ClusterContext } from '../context/context';
import { isKnownAtPlan } from '../context/live-cluster';
import { createLocal, warnAtPlan } from '../core/blocks';
import { sortedBy } from '../core/data';
import { type Expression, asKeys, deferred, hcl, source } from '../core/expression';
import { atMost } from '../core/logic';
import { Memory } from '../core/memory';
import { isDeclared } from '../core/origin';
import { knownSubnets } from '../core/subnets';
import { holdsToken } from '../core/tokens';
import type { GroupInternals } from './group';
import { PREFIX_OF_NAME, liveGroups, stemOf } from './live-groups';

/** Asked for too, so that the answer names every zone, also one that has none of the groups' types. */
const WIDESPREAD_TYPES = ['m4.large', 'm5.large', 'm6i.large', 'm7i.large', 't3.medium'];

/** Has the plan name each zone of a group that offers none of its types. */
export function checkOfferings(group: GroupInternals): void {
  const { context, instanceTypes, construct } = group.spec;
  // The look-up decides a `for_each`, so it cannot wait for the apply.
  if (!holdsToken(instanceTypes) || isKnownAtPlan(construct, instanceTypes)) {
    context.shared('Offerings', (id) => new Offerings(context, id)).add(group);
  }
}

/** Groups with the same types and subnets. */
interface Demand {
  readonly types: string[];
  /** Where synth knows them. Otherwise the plan finds them from `subnetIds`. */
  readonly zones?: string[];
  readonly subnetIds: string[];
  readonly groups: GroupInternals[];
}

class Offerings extends Construct {
  private readonly all = new Map<string, Demand>();

  public constructor(
    private readonly context: ClusterContext,
    id: string,
  ) {
    super(context.scope, id);
    const gaps = createLocal(this, 'Gaps', this.gaps());
    const gapsThat = (isFatal: boolean): Expression => hcl`[for gap in ${gaps} : gap.text if gap.fatal == ${isFatal}]`;
    const message = (isFatal: boolean): string =>
      `${asKeys(hcl`join(" ", ${gapsThat(isFatal)})`)} Add a type that the zone offers to instanceTypes, or state subnetIds without that zone.`;
    Memory.of(this).ensure(context.scope, hcl`(length(${gapsThat(true)}) == 0)`, message(true));
    warnAtPlan(this, 'Zones', hcl`(length(${gapsThat(false)}) == 0)`, message(false), () => true);
  }

  public add(group: GroupInternals): void {
    const { instanceTypes: types, node } = group.spec;
    const { subnetIds } = node;
    const key = [...types, ...subnetIds].join(' ');
    this.all
      .getOrInsertComputed(key, () => ({ types, subnetIds, zones: this.zonesOf(subnetIds), groups: [] }))
      .groups.push(group);
  }

  /** Those of a `Network` in this stack are known while its subnets are yet to be made. */
  private zonesOf(subnetIds: string[]): string[] | undefined {
    const subnets = knownSubnets(subnetIds).filter(({ aws }) => aws.stack === this.context.aws.stack);
    return subnets.length === subnetIds.length ? subnets.map(({ zoneName }) => zoneName) : undefined;
  }

  /** Call it at synth. */
  private get demands(): Demand[] {
    const pathOf = ({ spec }: GroupInternals): string => spec.construct.node.path;
    const demands = [...this.all.values()].map((demand) => ({
      ...demand,
      groups: sortedBy(
        demand.groups.filter(({ spec }) => isDeclared(spec.construct)),
        pathOf,
      ),
    }));
    return sortedBy(
      demands.filter(({ groups }) => groups.length > 0),
      ({ groups }) => pathOf(groups[0]),
    );
  }

  /** A list of `{text, fatal}`. Only a new group that starts with nodes fails: one that runs uses its other zones. */
  private gaps(): Expression {
    const { aws } = this.context;
    const typeLists = (demands: Demand[]): string[][] => demands.map(({ types }) => types);
    const asked = deferred(() => hcl`distinct(flatten(${[WIDESPREAD_TYPES, ...typeLists(this.demands)]}))`);
    const offerings = aws.resource<typeof DataAwsEc2InstanceTypeOfferings>(
      this,
      'Types',
      'data.aws_ec2_instance_type_offerings',
      { locationType: 'availability-zone', filter: [{ name: 'instance-type', values: asKeys(asked).list }] },
    );
    const locations = offerings.attribute('locations');
    const zonesByType = createLocal(
      this,
      'ZonesByType',
      hcl`{for index, type in ${offerings.attribute('instance_types')} : type => ${locations}[index]...}`,
    );
    const lacking = (types: Expression): Expression =>
      hcl`setsubtract(${locations}, flatten([for type in ${types} : try(${zonesByType}[type], [])]))`;
    // Only zones with a gap are read, so most plans read none.
    const unplaced = deferred(() => typeLists(this.demands.filter(({ zones }) => !zones)));
    const subnets = aws.resource<typeof DataAwsSubnets>(
      this,
      'Subnets',
      'data.aws_subnets',
      { filter: [{ name: 'availability-zone', values: [source('each.key').text] }] },
      { forEach: hcl`toset(flatten([for types in ${unplaced} : ${lacking(source('types'))}]))` },
    );
    const demands = deferred(() =>
      this.demands.map(({ types, zones, subnetIds, groups }) => ({
        types,
        zones: zones ?? [],
        subnets: zones ? [] : subnetIds,
        groups: groups.map(({ kind, spec }) => [
          spec.construct.node.path,
          kind,
          stemOf(spec),
          atMost(1, spec.sizes.start),
        ]),
      })),
    );
    const stems = deferred(() => {
      const kinds = new Set(this.demands.flatMap(({ groups }) => groups.map(({ kind }) => kind)));
      const stemsOf = (kind: GroupInternals['kind']): Expression =>
        hcl`flatten([for name in ${liveGroups(this.context, kind).names} : [name, ${PREFIX_OF_NAME}]])`;
      return Object.fromEntries([...kinds].map((kind) => [kind, stemsOf(kind)]));
    });
    const isUsed = hcl`(contains(demand.zones, zone) || length(setintersection(try(${subnets.attribute('')}[zone].ids, []), demand.subnets)) > 0)`;
    const text = hcl`format("instanceTypes (%s) of %s is not offered in %s, where it has a subnet.", join(", ", demand.types), group[0], zone)`;
    const gap = hcl`{text = ${text}, fatal = group[3] && !contains(${stems}[group[1]], group[2])}`;
    return hcl`flatten([for demand in ${demands} : [for zone in ${lacking(source('demand.types'))} : [for group in demand.groups : ${gap}] if ${isUsed}]])`;
  }
}
