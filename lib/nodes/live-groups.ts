// Terraform decodes every instance of a data source for each expression that names it, and works out `for_each` again
// for each instance. So both go through locals: otherwise a plan grows with the square of the number of groups, or worse.
import type { DataAwsAutoscalingGroup } from '@cdktf/provider-aws/lib/data-aws-autoscaling-group';
import type { DataAwsAutoscalingGroups } from '@cdktf/provider-aws/lib/data-aws-autoscaling-groups';
import type { DataAwsEksNodeGroup } from '@cdktf/provider-aws/lib/data-aws-eks-node-group';
import type { DataAwsEksNodeGroups } from '@cdktf/provider-aws/lib/data-aws-eks-node-groups';
import { Construct } from 'constructs';
import type { ClusterContext } from '../context/context';
import { LiveCluster, isKnownAtPlan } from '../context/live-cluster';
import { createLocal } from '../core/blocks';
import { type Expression, deferred, hcl, source } from '../core/expression';
import { ownershipTagKey } from './autoscaler-tags';
import type { GroupInternals, GroupSpec } from './group';

/** What a group's name is known by at synth: all of it, or its prefix. */
export function stemOf({ name, namePrefix }: GroupSpec): string {
  return name ?? (namePrefix as string);
}

/** The prefix of the loop variable `name`. The provider's suffix has no dash. */
export const PREFIX_OF_NAME = source('replace(name, "/[^-]*$/", "")');

export function liveGroups(context: ClusterContext, kind: GroupInternals['kind']): LiveGroups {
  const [id, lookUp] = kind === 'managed' ? ['LiveSizes', lookUpManaged] : ['LiveCapacities', lookUpSelfManaged];
  return context.shared(id, () => new LiveGroups(context, id, lookUp));
}

interface Found {
  /** Of all the cluster's groups of one kind. While its name is not known at plan, it may hold others too. */
  readonly names: Expression;
  /** A map from the name of each wanted group to its description, which is called `group` in `size`. */
  readonly described: Expression;
  readonly size: Expression;
  readonly maximum: Expression;
}

/** `isWanted` tests the loop variable `name`. Each look-up reads only what the one before it listed, so none fails. */
type LookUp = (scope: Construct, context: ClusterContext, isWanted: Expression) => Found;

/** A cluster's groups of one kind, as they are when a plan starts. */
export class LiveGroups extends Construct {
  public readonly names: Expression;
  private readonly described: Expression;
  private readonly sizes: Expression;
  private readonly closed: Expression;
  private readonly stems = new Set<string>();

  public constructor(context: ClusterContext, id: string, lookUp: LookUp) {
    super(context.scope, id);
    const stems = deferred(() => ` ${[...this.stems].sort().join(' ')} `);
    const isStem = (text: Expression): Expression => hcl`strcontains(${stems}, format(" %s ", ${text}))`;
    const isFixed = isStem(source('name'));
    const { names, described, size, maximum } = lookUp(this, context, hcl`(${isFixed} || ${isStem(PREFIX_OF_NAME)})`);
    this.names = names;
    // After a replacement that failed half way, two groups have one prefix.
    this.described = createLocal(
      this,
      'Described',
      hcl`{for name, group in ${described} : (${isFixed} ? name : ${PREFIX_OF_NAME}) => group...}`,
    );
    this.sizes = createLocal(
      this,
      'Sizes',
      hcl`{for stem, groups in ${this.described} : stem => max([for group in groups : ${size}]...)}`,
    );
    // A Turndown leaves an empty group a maximum of at most 2, and never that of the code.
    this.closed = createLocal(
      this,
      'Closed',
      hcl`{for stem, groups in ${this.described} : stem => [for group in groups : ${maximum} if ${maximum} <= 2] if ${this.sizes}[stem] == 0}`,
    );
  }

  /**
   * The size that a group has now, within its range, or its first size if it does not exist or a Turndown left it down.
   *
   * Ignoring changes to the size would not do: EKS refuses a minimum above the live size, the provider waits in vain
   * for an Auto Scaling group to keep a size above its new maximum, and a replacement would start small however large
   * the old group was.
   */
  public sizeOf(spec: GroupSpec): number {
    const { min, max, start } = spec.sizes;
    this.stems.add(stemOf(spec));
    const isLeftDown = hcl`try(${this.closed}[${stemOf(spec)}][0] != tonumber(${max}), false)`;
    const size = hcl`(${isLeftDown} ? ${start} : try(${this.sizes}[${stemOf(spec)}], ${start}))`;
    return hcl`max(${min}, min(${max}, ${size}))`.number;
  }

  /** A list of the group's description, which is empty if it does not exist. */
  public of(spec: GroupSpec): Expression {
    this.stems.add(stemOf(spec));
    return hcl`try(${this.described}[${stemOf(spec)}], [])`;
  }
}

function lookUpManaged(scope: Construct, context: ClusterContext, isWanted: Expression): Found {
  const { aws, facts } = context;
  const lists = aws
    .resource<typeof DataAwsEksNodeGroups>(
      scope,
      'Names',
      'data.aws_eks_node_groups',
      { clusterName: source('each.key').text },
      { forEach: LiveCluster.of(context).candidates },
    )
    .attribute('');
  const wanted = hcl`merge([for cluster, list in ${lists} : {for name in list.names : join("/", [cluster, name]) => true if ${isWanted}}]...)`;
  const groups = aws.resource<typeof DataAwsEksNodeGroup>(
    scope,
    'Groups',
    'data.aws_eks_node_group',
    { clusterName: source('split("/", each.key)[0]').text, nodeGroupName: source('split("/", each.key)[1]').text },
    { forEach: createLocal(scope, 'Wanted', wanted) },
  );
  return {
    names: hcl`flatten([for cluster, list in ${lists} : list.names if cluster == ${facts.name}])`,
    described: hcl`{for group in ${groups.attribute('')} : group.node_group_name => group if group.cluster_name == ${facts.name}}`,
    size: source('group.scaling_config[0].desired_size'),
    maximum: source('group.scaling_config[0].max_size'),
  };
}

function lookUpSelfManaged(scope: Construct, { aws, facts }: ClusterContext, isWanted: Expression): Found {
  const tag = ownershipTagKey(facts.name);
  // `for_each` must be known at plan, so a cluster name that may not be is compared only afterwards.
  const filter = isKnownAtPlan(scope, facts.name) ? [{ name: 'tag-key', values: [tag] }] : undefined;
  const names = aws
    .resource<typeof DataAwsAutoscalingGroups>(scope, 'Names', 'data.aws_autoscaling_groups', { filter })
    .attribute('names');
  const groups = aws.resource<typeof DataAwsAutoscalingGroup>(
    scope,
    'Groups',
    'data.aws_autoscaling_group',
    { name: source('each.key').text },
    { forEach: createLocal(scope, 'Wanted', hcl`{for name in ${names} : name => true if ${isWanted}}`) },
  );
  return {
    names,
    described: hcl`{for group in ${groups.attribute('')} : group.name => group if contains(group.tag[*].key, ${tag})}`,
    size: source('group.desired_capacity'),
    maximum: source('group.max_size'),
  };
}
