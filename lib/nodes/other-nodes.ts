// An existing cluster's nodes may be in a security group that admits only its own members, as those of
// terraform-aws-eks are. Ours would join all the same, and their pods reach no DNS.
import type { DataAwsInstances } from '@cdktf/provider-aws/lib/data-aws-instances';
import type { DataAwsSecurityGroups } from '@cdktf/provider-aws/lib/data-aws-security-groups';
import { Construct } from 'constructs';
import type { ClusterContext } from '../context/context';
import { warnAtPlan } from '../core/blocks';
import { type Expression, asKeys, hcl, resolved } from '../core/expression';
import { union } from '../core/logic';
import { Memory } from '../core/memory';
import { childId } from '../core/names';
import { originInStack } from '../core/origin';
import { ownershipTagKey } from './autoscaler-tags';

type Filters = Record<string, string[]>;

/** Has the plan check that nodes with these further security groups can reach those that the cluster has. */
export function checkOtherNodes(context: ClusterContext, securityGroupIds: string[] = []): void {
  if (context.facts.looksForOtherNodes) {
    context.shared('OtherNodes', (id) => new OtherNodes(context, id)).check(securityGroupIds);
  } else if (context.facts.nodeSecurityGroupId && securityGroupIds.length > 0) {
    warnOfSecondTag(context, union([context.facts.nodeSecurityGroupId], securityGroupIds));
  }
}

/**
 * Of an interface's several groups, the load balancer controller needs exactly one to have the cluster's tag.
 * Source: `resolveEndpointSGForENI` in its pkg/networking/networking_manager.go.
 */
function warnOfSecondTag(context: ClusterContext, groupIds: string[]): void {
  const { aws, facts, scope: cluster } = context;
  context.shared(childId('TaggedGroups', resolved(cluster, hcl`${groupIds}`.text)), (id) => {
    const scope = new Construct(cluster, id);
    const filter = [
      { name: 'group-id', values: groupIds },
      { name: 'tag-key', values: [ownershipTagKey(facts.name)] },
    ];
    const tagged = aws
      .resource<typeof DataAwsSecurityGroups>(scope, 'Groups', 'data.aws_security_groups', { filter })
      .attribute('ids');
    const message =
      `[${cluster.node.path}] nodeSecurityGroupId and securityGroupIds give nodes several groups with the cluster's tag (${listed(tagged)}), and the load balancer controller then registers none of their pods. ` +
      "Take all but one out of securityGroupIds, or name a further tag of one in the controller's values.serviceTargetENISGTags.";
    warnAtPlan(scope, 'Tags', hcl`(length(${tagged}) < 2)`, message, () => true);
    return scope;
  });
}

function listed(ids: Expression): Expression {
  return asKeys(hcl`join(", ", ${ids})`);
}

/** Nothing that is found decides a resource, so a change in the cluster plans none. */
class OtherNodes extends Construct {
  private readonly ofCluster: Filters;
  private readonly nodes: Expression;
  private readonly taggedGroups: Expression;
  private readonly openToRanges: Expression;

  public constructor(
    private readonly context: ClusterContext,
    id: string,
  ) {
    super(context.scope, id);
    const { name, securityGroupId } = context.facts;
    this.ofCluster = { 'tag-key': [ownershipTagKey(name)] };
    this.nodes = this.findNodes(this, 'All', {});
    this.taggedGroups = hcl`setsubtract(${this.findGroups(this, 'Tagged', this.ofCluster)}, [${securityGroupId}])`;
    const withRanges = this.findGroups(this, 'WithRanges', { 'ip-permission.cidr': ['*/*'] });
    const withIpv6Ranges = this.findGroups(this, 'WithIpv6Ranges', { 'ip-permission.ipv6-cidr': ['*/*'] });
    this.openToRanges = this.findNodes(this, 'OpenToRanges', {
      'instance.group-id': inAny(withRanges, withIpv6Ranges),
    });
  }

  /** Once for each list of groups, however many constructs have it. */
  public check(further: string[]): void {
    const key = resolved(this, hcl`${further}`.text);
    const id = childId('From', key);
    if (this.node.tryFindChild(id)) {
      return;
    }
    const scope = new Construct(this, id);
    const { facts, scope: cluster } = this.context;
    const own = union([facts.securityGroupId], further);
    const admitting = this.findGroups(scope, 'Admitting', { 'ip-permission.group-id': own });
    const reached = this.findNodes(scope, 'Reached', { 'instance.group-id': inAny(hcl`${own}`, admitting) });
    const apart = hcl`setsubtract(${this.nodes}, ${reached})`;
    const message =
      `Some nodes of this cluster, such as ${hcl`try(sort(${apart})[0], "")`}, have no security group that admits those of the nodes declared here, whose pods would reach neither DNS nor other pods there. ` +
      `State the cluster's nodeSecurityGroupId as the group that they have (tagged for this cluster: ${listed(this.taggedGroups)}). If they are reached some other way, state the cluster's own, ${facts.securityGroupId}.`;
    const isReached = hcl`(length(${apart}) == 0)`;
    // DNS may run on a node that is reached, and the filters cannot tell whether a range holds our nodes.
    const mayHaveDns = hcl`(length(${reached}) + length(${this.openToRanges}) > 0)`;
    const memory = Memory.of(this);
    const isNew = memory.isNew(`nodes in ${key} of ${originInStack(cluster)}`);
    memory.ensure(cluster, hcl`(${isReached} || ${mayHaveDns} || !${isNew})`, message);
    warnAtPlan(scope, 'Reach', isReached, `[${cluster.node.path}] ${message}`, () => true);

    const second = hcl`setintersection(${this.taggedGroups}, ${own})`;
    warnAtPlan(
      scope,
      'Tags',
      hcl`(length(${second}) == 0)`,
      `[${cluster.node.path}] securityGroupIds (${listed(second)}) gives nodes a second group with the cluster's tag, and the load balancer controller then registers none of their pods. State it as the cluster's nodeSecurityGroupId instead.`,
      () => further.length > 0,
    );
  }

  private findNodes(scope: Construct, id: string, filters: Filters): Expression {
    const filter = this.inVpc({ ...this.ofCluster, ...filters });
    return this.context.aws
      .resource<typeof DataAwsInstances>(scope, id, 'data.aws_instances', { filter })
      .attribute('ids');
  }

  private findGroups(scope: Construct, id: string, filters: Filters): Expression {
    return this.context.aws
      .resource<typeof DataAwsSecurityGroups>(scope, id, 'data.aws_security_groups', { filter: this.inVpc(filters) })
      .attribute('ids');
  }

  private inVpc(filters: Filters): { name: string; values: string[] }[] {
    const all = { 'vpc-id': [this.context.facts.vpcId as string], ...filters };
    return Object.entries(all).map(([name, values]) => ({ name, values }));
  }
}

/** The values of a filter, which EC2 takes from 1 to 200 of. With more groups than fit, every node counts as in one. */
function inAny(...lists: Expression[]): string[] {
  const ids = hcl`distinct(flatten(${['sg-none', ...lists]}))`;
  return hcl`(length(${ids}) > 190 ? ["*"] : ${ids})`.list;
}
