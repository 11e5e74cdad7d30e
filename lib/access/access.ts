// EKS allows one access entry for each principal, so every construct that needs one goes through here.
import type { EksAccessEntry, EksAccessEntryConfig } from '@cdktf/provider-aws/lib/eks-access-entry';
import type { EksAccessPolicyAssociation } from '@cdktf/provider-aws/lib/eks-access-policy-association';
import { Construct } from 'constructs';
import type { ClusterContext } from '../context/context';
import { PRINCIPAL } from '../core/arn-kinds';
import { arnOf } from '../core/arns';
import { createLocal } from '../core/blocks';
import { Checks, show } from '../core/checks';
import { sortedBy } from '../core/data';
import { type Expression, asText, deferred, hcl, resolved } from '../core/expression';
import { importsAlso, knownAs } from '../core/imports';
import { choose, equal, replaced } from '../core/logic';
import { childId } from '../core/names';
import type { Dependency, Resource, ResourceOptions } from '../core/resource';
import { SETTLE } from '../core/settle';
import { shared, sharedIfAny } from '../core/shared';
import { isToken } from '../core/tokens';
import { ACCESS_ENTRY, claimInAws } from '../core/unique-names';
import { Role } from '../iam/role';

export const CLUSTER_ADMIN_POLICY = 'AmazonEKSClusterAdminPolicy';

/** `MADE_BY_EKS` is the entry that EKS makes for the role of a managed group, a Fargate profile or Auto Mode. */
export type EntryType = 'STANDARD' | 'EC2' | 'EC2_LINUX' | 'EC2_WINDOWS' | 'HYBRID_LINUX' | 'MADE_BY_EKS';

/** Who first named a principal, and for what. */
export interface AccessClaim {
  readonly type: EntryType;
  readonly owner: Construct;
  readonly context: ClusterContext;
  readonly principalArn: string;
}

export interface Grant {
  readonly policyName?: string;
  /** Absent for the whole cluster. */
  readonly namespaces?: string[];
  readonly kubernetesGroups?: string[];
  readonly username?: string;
  /** What the grant waits for. Releases do not wait for such a one. */
  readonly after?: readonly Dependency[];
}

export const principalArn = arnOf(PRINCIPAL);

/** IAM tells principals apart by account and name; the path and the letter case do not count. */
export function canonical(arn: string): string {
  const withoutPath = replaced(arn, /\/.*\//, '/');
  return isToken(arn) ? hcl`lower(${withoutPath})`.text : withoutPath.toLowerCase();
}

export function keyOf(context: ClusterContext, arn: string): string {
  return isToken(arn) ? resolved(context.scope, arn) : canonical(arn);
}

const USES: Record<EntryType, string> = {
  STANDARD: 'a principal with API access',
  EC2: "a role of Auto Mode's nodes",
  EC2_LINUX: 'a role of Linux nodes',
  EC2_WINDOWS: 'a role of Windows nodes',
  HYBRID_LINUX: 'a role of hybrid nodes',
  MADE_BY_EKS: 'a role whose entry EKS makes',
};

/** The principals that have an entry, in every stack. */
export function accessClaims({ state }: ClusterContext): Map<string, AccessClaim> {
  return shared(state.construct, 'access claims', () => new Map());
}

/** Records that a principal has an entry of this type, or refuses a second, different one. */
export function claimEntry(checks: Checks, context: ClusterContext, prop: string, arn: string, type: EntryType): void {
  const key = keyOf(context, arn);
  const earlier = accessClaims(context).get(key);
  importsAlso(checks.scope, () => {
    const holder = sharedIfAny<Principal | Entry>(
      context.scope,
      childId(type === 'STANDARD' ? 'Access' : 'NodeAccess', key),
    );
    return holder instanceof Construct ? holder : holder?.element;
  });
  if (!earlier) {
    accessClaims(context).set(key, { type, owner: checks.scope, context, principalArn: arn });
  } else if (earlier.type !== type) {
    checks.refuse(
      `${prop} (${show(arn)}) would be ${USES[type]}, but ${earlier.owner.node.path} made it ${USES[earlier.type]}, and EKS allows it one access entry. ` +
        'Use a separate role; node groups and pools of one platform can share a NodeRole.',
    );
  } else if (earlier.context !== context && type !== 'MADE_BY_EKS') {
    checks.refuse(
      `${prop} (${show(arn)}) gets an access entry in both stack "${earlier.context.aws.stack.node.id}" and stack "${context.aws.stack.node.id}", and EKS allows it one. ` +
        'Name it in one stack only, or set createAccessEntry: false on the nodes of the other.',
    );
  }
}

export function requireAccessEntries(checks: Checks, context: ClusterContext): void {
  checks.require(
    context.facts.acceptsAccessEntries,
    () =>
      `needs an access entry, but the cluster ${show(context.facts.name)} has the authentication mode CONFIG_MAP. Change it to API_AND_CONFIG_MAP.`,
  );
}

type Entry = Resource<typeof EksAccessEntry>;

export function createEntry(
  scope: Construct,
  id: string,
  context: ClusterContext,
  config: Omit<EksAccessEntryConfig, 'clusterName'>,
  { checks = new Checks(scope), ...options }: ResourceOptions = {},
): Entry {
  requireAccessEntries(checks, context);
  // Nodes' entries are deleted last, as their roles are. A principal's must be gone before another takes its ARN.
  const createBeforeDestroy = config.type !== 'STANDARD' || undefined;
  const entry = { clusterName: context.facts.nameOnceCreated, ...config };
  return context.aws.resource<typeof EksAccessEntry>(scope, id, 'aws_eks_access_entry', entry, {
    ...options,
    checks,
    createBeforeDestroy,
  });
}

/** The entry of a node role that was made elsewhere, shared by all that use the role. */
export function entryForNodes(context: ClusterContext, arn: string, type: EntryType): Entry {
  return context.shared(childId('NodeAccess', keyOf(context, arn)), (id) =>
    createEntry(context.scope, id, context, { principalArn: arn, type }),
  );
}

export function associatePolicy(
  scope: Construct,
  context: ClusterContext,
  entry: Entry,
  policyName: string,
  options: AssociationOptions = {},
): Resource {
  return associatePolicyWith(scope, context, entry.text('principal_arn'), policyName, options);
}

interface AssociationOptions extends Pick<ResourceOptions, 'createBeforeDestroy'> {
  readonly namespaces?: () => string[] | undefined;
}

/** Read the ARN from whatever makes the principal's entry, so that the association waits for it. */
export function associatePolicyWith(
  scope: Construct,
  context: ClusterContext,
  holderArn: string,
  policyName: string,
  { namespaces, createBeforeDestroy }: AssociationOptions,
): Resource {
  const { aws, facts } = context;
  return aws.resource<typeof EksAccessPolicyAssociation>(
    scope,
    policyName,
    'aws_eks_access_policy_association',
    {
      clusterName: facts.nameOnceCreated,
      principalArn: holderArn,
      policyArn: aws.arn('eks', `cluster-access-policy/${policyName}`, { region: '', account: 'aws' }),
      accessScope: namespaces
        ? { type: deferred(() => (namespaces() ? 'namespace' : 'cluster')).text, namespaces: deferred(namespaces).list }
        : { type: 'cluster' },
    },
    // Helm's first call follows an administrator's grant at once.
    { createBeforeDestroy, provisioners: policyName === CLUSTER_ADMIN_POLICY ? [SETTLE] : undefined },
  );
}

/** Gives a principal access, merged with whatever else names it. Claim its entry first. */
export function grantAccess(context: ClusterContext, arn: string, grant: Grant): Dependency {
  const principal = context.shared(childId('Access', keyOf(context, arn)), (id) => new Principal(context, id, arn));
  return principal.add(arn, grant);
}

class Principal extends Construct {
  private readonly entry: Entry;
  private readonly groups = new Set<string>();
  private readonly grantsByPolicy = new Map<string, { grants: Grant[]; association: Resource }>();

  public constructor(
    private readonly context: ClusterContext,
    id: string,
    private arn: string,
  ) {
    super(context.scope, id);
    const checks = new Checks(this);
    knownAs(this, () => this.arn);
    if (isToken(arn)) {
      checks.require(
        hcl`(length([for other in ${namedPrincipals(context)} : other if other == ${canonical(arn)}]) <= 1)`,
        () => `The principal ${show(arn)} is named twice, by values that synth cannot compare. Name it once.`,
      );
    }
    const { creatorArn, deployersMarker } = context.facts;
    const standIn = creatorArn && standInRole(context);
    // Who creates the cluster is known only at apply, too late to leave out a resource. If this principal turns
    // out to be the creator, who has an entry already, its own entry goes to a role that nobody can assume.
    const holder = deferred(() =>
      standIn ? choose(equal(canonical(this.arn), canonical(creatorArn)), standIn.arn, this.arn) : this.arn,
    );
    const kubernetesGroups = deferred(() => [...this.groups].sort()).list;
    this.entry = createEntry(
      this,
      'Entry',
      context,
      { principalArn: holder.text, type: 'STANDARD', kubernetesGroups },
      { checks, dependsOn: [deployersMarker] },
    );
    if (!isToken(arn)) {
      const config = { clusterName: context.facts.name };
      claimInAws({ resource: this.entry, config, place: context.aws }, ACCESS_ENTRY, canonical(arn));
    }
  }

  public add(arn: string, grant: Grant): Dependency {
    // Of two spellings, the longer one has the role's path.
    if (!isToken(arn) && (arn.length > this.arn.length || (arn.length === this.arn.length && arn < this.arn))) {
      this.arn = arn;
    }
    grant.kubernetesGroups?.forEach((group) => this.groups.add(group));
    if (grant.username) {
      this.entry.element.userName = asText(grant.username);
    }
    const resource = grant.policyName ? this.addPolicy(grant.policyName, grant) : this.entry;
    resource.dependOn(...(grant.after ?? []));
    return resource;
  }

  /** A second association of one policy would overwrite the first, so scopes are merged and the widest wins. */
  private addPolicy(policyName: string, grant: Grant): Resource {
    let policy = this.grantsByPolicy.get(policyName);
    if (!policy) {
      const grants: Grant[] = [];
      const namespaces = (): string[] | undefined =>
        grants.every((each) => each.namespaces)
          ? [...new Set(grants.flatMap((each) => each.namespaces ?? []))].sort()
          : undefined;
      policy = { grants, association: associatePolicy(this, this.context, this.entry, policyName, { namespaces }) };
      this.grantsByPolicy.set(policyName, policy);
    }
    if (policyName === CLUSTER_ADMIN_POLICY && !grant.namespaces && !grant.after?.length) {
      this.context.adminAccess.add(policy.association);
    }
    policy.grants.push(grant);
    return policy.association;
  }
}

/**
 * The principals that are known at plan; roles that this app creates differ from each other.
 * One local holds them, or the output would grow with the square of their number.
 */
export function namedPrincipals(context: ClusterContext): Expression {
  const list = (): string[] =>
    sortedBy(accessClaims(context), ([key]) => key)
      .filter(([key, claim]) => claim.context === context && claim.type === 'STANDARD' && !key.startsWith('${aws_iam_'))
      .map(([, claim]) => canonical(claim.principalArn));
  return context.shared('Principals', (id) => createLocal(context.scope, id, deferred(list)));
}

function standInRole(context: ClusterContext): Role {
  const trust = [{ Effect: 'Deny', Principal: { AWS: '*' }, Action: ['sts:AssumeRole'] }];
  return context.shared(
    'NobodyRole',
    (id) => new Role(new Construct(context.scope, id), 'Role', context.aws, { trust }),
  );
}
