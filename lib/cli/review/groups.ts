// What a plan does to the nodes of a managed group or an Auto Scaling group.
// Source: the AWS provider's update functions for aws_eks_node_group and aws_autoscaling_group.
import type { DataMap } from '../../core/data';
import { MOST_AT_ONCE } from '../../nodes/pace';
import {
  type Cause,
  type Sides,
  type Signs,
  ableTo,
  because,
  becauseAsked,
  causeOf,
  changedProps,
  changedSettings,
  likeliest,
  named,
} from './causes';
import { type Finding, Gravity, ROLLING, findingOf } from './finding';
import { IMAGE_NAME, machinesOf, templateCauses } from './machines';
import type { Change } from './plan';
import type { Surroundings } from './surroundings';
import { UNKNOWN, at, changedKeys, differs, ifKnown, itemsOf, textOf } from './values';
import { counted, sentence } from './wording';

interface Kind {
  readonly construct: string;
  readonly name: string;
  readonly size: string;
  /** A maximum to which AWS lowers the size by itself. */
  readonly ceiling?: string;
  readonly signs: Signs;
  /** The block that names its launch template. */
  template(values: unknown): unknown;
  /** The arguments whose change has its nodes replaced. */
  rolling(after: unknown): unknown[];
  /** How many of its nodes go at once. */
  atOnce(change: Change, side: keyof Sides, nodes: number): number;
}

const numberAt = (change: Change, side: keyof Sides, path: string): number => Number(change.shown(side, path));

const MANAGED: Kind = {
  construct: 'ManagedNodeGroup',
  name: 'node_group_name',
  size: 'scaling_config.0.desired_size',
  signs: {
    'cluster.version': 'version',
    instanceTypes: 'instance_types',
    capacityType: 'capacity_type',
    subnetIds: 'subnet_ids',
    role: 'node_role_arn',
    labels: 'labels',
    taints: 'taint',
    minSize: 'scaling_config.0.min_size',
    maxSize: 'scaling_config.0.max_size',
    maxUnavailable: 'update_config.0.max_unavailable',
    maxUnavailablePercentage: 'update_config.0.max_unavailable_percentage',
    'nodeRepair nodeRepairSettings': 'node_repair_config',
  },
  template: (values) => at(values, 'launch_template.0'),
  rolling: () => ['launch_template', 'version', 'release_version'],
  atOnce(change, side, nodes) {
    const share = numberAt(change, side, 'update_config.0.max_unavailable_percentage');
    const amount = share ? Math.ceil((nodes * share) / 100) : numberAt(change, side, 'update_config.0.max_unavailable');
    return Math.min(amount, MOST_AT_ONCE);
  },
};

const MIXED = 'mixed_instances_policy.0';
const SHARES = `${MIXED}.instances_distribution.0`;

const SELF_MANAGED: Kind = {
  construct: 'SelfManagedNodeGroup',
  name: 'name',
  size: 'desired_capacity',
  ceiling: 'max_size',
  signs: {
    subnetIds: 'vpc_zone_identifier',
    minSize: 'min_size',
    maxSize: 'max_size',
    maxInstanceLifetimeDays: 'max_instance_lifetime',
    'instanceRefresh maxUnavailablePercentage': 'instance_refresh',
  },
  template(values) {
    const mixed = at(values, `${MIXED}.launch_template.0.launch_template_specification.0`);
    return at(values, 'launch_template.0') ?? { id: at(mixed, 'launch_template_id'), version: at(mixed, 'version') };
  },
  rolling(after) {
    const always = ['launch_configuration', 'launch_template', 'mixed_instances_policy'];
    return at(after, 'instance_refresh.0') ? [...always, ...itemsOf(at(after, 'instance_refresh.0.triggers'))] : [];
  },
  atOnce(change, _side, nodes) {
    const healthy = (end: string): number =>
      numberAt(change, 'after', `instance_refresh.0.preferences.0.${end}_healthy_percentage`);
    return Math.max(1, Math.ceil((nodes * ((healthy('max') || 100) - healthy('min'))) / 100));
  },
};

/** What an Auto Scaling group buys. A lone type is in the template, and the shares are absent then. */
const PURCHASE: Signs<{ group: unknown; template: unknown }> = {
  instanceTypes: ({ group, template }) => {
    const overrides = at(group, `${MIXED}.launch_template.0.override`);
    const types = ifKnown(overrides, () => itemsOf(overrides).map((each) => at(each, 'instance_type')));
    return differs(undefined, types) ? types : [at(template, 'instance_type')];
  },
  'capacityType onDemandPercentage': ({ group }) =>
    at(group, `${SHARES}.on_demand_percentage_above_base_capacity`) ?? 100,
  onDemandBaseSize: `group.${SHARES}.on_demand_base_capacity`,
  spotMaxPrice: `group.${SHARES}.spot_max_price`,
  'spotAllocationStrategy spotInstancePools': ({ group }) => {
    const strategy = at(group, `${SHARES}.spot_allocation_strategy`) ?? 'price-capacity-optimized';
    return [strategy, strategy === 'lowest-price' && at(group, `${SHARES}.spot_instance_pools`)];
  },
};

/** A template's own tags and version numbers reach no node. */
const BOOKKEEPING = /^(tags|tags_all|(latest|default)_version|id|arn|name|name_prefix)$/;

/** The record of the types that `instanceRequirements` has chosen. */
const CHOSEN_TYPES = /_InstanceTypes_[0-9A-F]{8}$/;

const KINDS = new Map([
  ['aws_eks_node_group', MANAGED],
  ['aws_autoscaling_group', SELF_MANAGED],
]);

/** EKS puts a managed group's taints on the nodes that run. */
function evictingTaints(group: unknown): unknown[] {
  return itemsOf(at(group, 'taint')).filter((taint) => at(taint, 'effect') === 'NO_EXECUTE');
}

export function groupFindings(changes: Change[], surroundings: Surroundings): Finding[] {
  return changes.flatMap((change) => {
    const kind = KINDS.get(change.type);
    return kind ? new Group(change, kind, surroundings).findings() : [];
  });
}

class Group {
  /** The live size, which the plan has just read. NaN if it may not be printed. */
  private readonly size: number;
  private readonly template?: Change;
  private readonly isOurs: boolean;

  public constructor(
    private readonly change: Change,
    private readonly kind: Kind,
    private readonly surroundings: Surroundings,
  ) {
    this.size = numberAt(change, change.before ? 'before' : 'after', kind.size);
    this.template = surroundings.template(at(kind.template(change.before), 'id'));
    this.isOurs = surroundings.owners.pathOf(change) !== undefined;
  }

  public findings(): Finding[] {
    const { change, template } = this;
    if (change.action === 'create') {
      return [findingOf(change, { text: `creates a group${this.size ? ` of ${this.nodes}` : ''}` })];
    }
    if (change.action === 'delete') {
      const group = change.isDeposed ? 'the old group of an unfinished replacement' : 'the group';
      return [this.finding({ gravity: Gravity.Loss, rolls: true, text: `deletes ${group} ${this.withNodes}` })];
    }
    if (change.action !== 'replace' && change.action !== 'update') {
      return [];
    }
    const finding = change.action === 'replace' ? this.replacement() : (this.roll() ?? this.update());
    return template?.action === 'update' && finding.causes ? [finding, findingOf(template, { text: '' })] : [finding];
  }

  private get nodes(): string {
    return Number.isNaN(this.size) ? 'its nodes' : counted(this.size, 'node');
  }

  private get withNodes(): string {
    return this.size === 0 ? '(which has no node now)' : `and ${Number.isNaN(this.size) ? '' : 'its '}${this.nodes}`;
  }

  private finding(more: Partial<Finding>): Finding {
    return findingOf(this.change, { nodes: this.size || 0, ...more });
  }

  private pace(side: keyof Sides): string | false {
    const amount = Math.min(this.kind.atOnce(this.change, side, this.size), this.size);
    return amount > 0 && this.size > 1 && `${amount} at a time`;
  }

  private replacement(): Finding {
    const { change, kind } = this;
    // Much of a successor is unknown only because it is new.
    const forced = change.forcing.map((key) => [key, at(change.after, key)]);
    const sides = { before: change.before, after: { ...(change.before as DataMap), ...Object.fromEntries(forced) } };
    // Only a record of the nodes' credentials triggers a replacement.
    const isNewRole = this.isOurs && change.reason === 'replace_by_triggers';
    const causes = likeliest(
      isNewRole ? causeOf(kind.construct, 'role instanceProfileArn') : [],
      ableTo('new before old', this.ownCauses(sides)),
      change.forcing.includes('launch_template') ? ableTo('new before old', this.machineCauses()) : [],
      changedSettings(sides),
    );
    const isRetired = this.surroundings.isRetired(textOf(at(change.before, kind.name)));
    const how = change.isNewFirst
      ? sentence('the new group first', isRetired ? this.pace('after') : 'then all old nodes at once')
      : 'the old group first, so that it has none for a while';
    const text = sentence(`replaces the group ${this.withNodes}`, how, becauseAsked(change) ?? because(causes));
    return this.finding({ gravity: change.isNewFirst ? Gravity.Nodes : Gravity.Loss, rolls: true, causes, text });
  }

  private roll(): Finding | undefined {
    const { change, kind, template } = this;
    const rolling = kind.rolling(change.after);
    if (!changedKeys(change.before, change.after).some((key) => rolling.includes(key))) {
      return undefined;
    }
    const causes = likeliest(
      [...ableTo('rolls nodes', this.ownCauses(change)), ...this.machineCauses()],
      template ? changedSettings(template, (key) => !BOOKKEEPING.test(key)) : [],
      changedSettings(change, (key) => rolling.includes(key)),
    );
    const verb = causes.some(({ isSure }) => isSure) ? 'replaces' : 'may replace';
    const what = this.size === 0 ? 'would replace its nodes, but has none now' : `${verb} ${this.nodes}`;
    // The provider rolls a managed group before it changes the pace.
    const text = sentence(what, this.pace('before'), because(causes));
    return this.finding({ ...ROLLING, causes, text: [text, this.resizing()].filter(Boolean).join('; ') });
  }

  private update(): Finding {
    const { change } = this;
    const props = this.ownCauses(change);
    const settings = likeliest(
      props,
      changedSettings(change, (key) => !this.kind.size.startsWith(key)),
    );
    const isNewMachine = differs(this.kind.template(change.before), this.kind.template(change.after));
    const ending = this.ending();
    const parts = [
      this.resizing(),
      isNewMachine && 'changes the launch template for new nodes only, as instance refresh is off',
      (isNewMachine ? props : settings).length > 0 && `changes ${named(isNewMachine ? props : settings)}`,
    ];
    const text = sentence(parts.filter(Boolean).join('; ') || 'updates the group', ending);
    const rolls = ending !== undefined || this.mayShrink();
    return this.finding({ text, rolls, gravity: rolls ? Gravity.Nodes : Gravity.Update });
  }

  /** The argument that has the size after the apply. */
  private get newSize(): string {
    const { size, ceiling = size } = this.kind;
    const [wanted, most] = [size, ceiling].map((path) => at(this.change.after, path));
    return typeof wanted === 'number' && typeof most === 'number' && most < wanted ? ceiling : size;
  }

  private mayShrink(): boolean {
    const now = at(this.change.after, this.newSize);
    return now === UNKNOWN || (typeof now === 'number' && now < Number(at(this.change.before, this.kind.size)));
  }

  private resizing(): string | false {
    const { change, kind, size, newSize } = this;
    if (!differs(at(change.before, kind.size), at(change.after, newSize))) {
      return false;
    }
    const now = numberAt(change, 'after', newSize);
    if (Number.isNaN(now + size)) {
      return `may ${this.mayShrink() ? 'shrink' : 'grow'}`;
    }
    return `${now < size ? 'shrinks' : 'grows'} from ${size} to ${counted(now, 'node')}`;
  }

  /** Settings that change in place, after which nodes are drained or ended with no roll. */
  private ending(): string | undefined {
    const { before, after } = this.change;
    const evicting = evictingTaints(before);
    if (evictingTaints(after).some((taint) => evicting.every((old) => differs(old, taint)))) {
      return 'so pods that do not tolerate them are evicted from all of its nodes at once';
    }
    const subnets = at(after, 'vpc_zone_identifier');
    if (differs(at(before, 'vpc_zone_identifier'), subnets)) {
      return 'so Auto Scaling may move its nodes';
    }
    const [was, now] = [before, after].map((values) => at(values, 'max_instance_lifetime') || Infinity);
    return now === UNKNOWN || Number(now) < Number(was) ? 'so Auto Scaling replaces its older nodes' : undefined;
  }

  /** Only our constructs have props. */
  private props<Side>(signs: Signs<Side>, sides: Sides<Side>): Cause[] {
    const { instanceTypes, ...rest } = signs;
    const isChosen = this.surroundings.relatedTo(this.change).some(({ name }) => CHOSEN_TYPES.test(name));
    const own = instanceTypes && isChosen ? { instanceRequirements: instanceTypes, ...rest } : signs;
    return this.isOurs ? changedProps(this.kind.construct, own, sides) : [];
  }

  private ownCauses(sides: Sides): Cause[] {
    const [before, after] = [sides.before, sides.after].map((values) => at(values, 'ami_type'));
    const areBothOfEks = [before, after].every((type) => /_/.test(textOf(type)));
    return [...this.props(this.kind.signs, sides), ...(areBothOfEks ? this.props(IMAGE_NAME, { before, after }) : [])];
  }

  private machineCauses(): Cause[] {
    const { change, kind, template, surroundings } = this;
    const related = surroundings.relatedTo(change);
    if (!this.isOurs) {
      return [];
    }
    const side = (name: keyof Sides): { group: unknown; template: unknown } => ({
      group: change[name],
      template: template?.[name],
    });
    const isOwnTemplate = template && surroundings.owners.pathOf(template) === surroundings.owners.pathOf(change);
    return [
      ...(kind === SELF_MANAGED ? this.props(PURCHASE, { before: side('before'), after: side('after') }) : []),
      ...(isOwnTemplate && template.after
        ? templateCauses(kind.construct, machinesOf(template, related))
        : this.props({ launchTemplate: kind.template }, change)),
    ];
  }
}
