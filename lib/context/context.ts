import type { HelmProvider } from '@cdktf/provider-helm/lib/provider';
import { TerraformStack } from 'cdktf';
import { Construct } from 'constructs';
import { Aws } from '../core/aws';
import { Barrier } from '../core/barrier';
import { validate } from '../core/checks';
import { Roster } from '../core/ordering';
import type { Dependency, Resource } from '../core/resource';
import { shared } from '../core/shared';
import type { ClusterFacts } from './facts';
import { createHelmProvider } from './helm-provider';
import { idInOtherStacks, keepProviderInFormerUsers, providerMismatch } from './other-stacks';
import type { ClusterState } from './state';

/** A cluster as one stack sees it. */
export class ClusterContext {
  /** The context of the cluster's own stack. */
  public readonly home: ClusterContext;
  public readonly facts: ClusterFacts;
  public readonly roster: Roster;
  /** Administrators' grants, and the rules that let them in. Releases wait for them, so a destroy keeps its access. */
  public readonly adminAccess: Barrier;
  /** Made with the cluster, not with a release: Terraform needs it to remove the last release. */
  public readonly helmProvider: HelmProvider;
  public readonly isHelmProviderOurs: boolean;
  /** The resources that need Kubernetes, whether or not they are created. */
  public readonly releases: Resource[] = [];
  private readonly others = new Map<TerraformStack, ClusterContext>();
  private readonly forOthers: ((context: ClusterContext) => void)[] = [];

  /** `scope` is the fixed parent of what constructs share. */
  public constructor(
    public readonly state: ClusterState,
    public readonly scope: Construct = state.construct,
    public readonly aws: Aws = state.aws,
    home?: ClusterContext,
  ) {
    this.home = home ?? this;
    this.facts = state.facts;
    this.roster = new Roster(scope);
    this.adminAccess = new Barrier(scope, 'AdminAccess');
    const brought = this.facts.helmProvider?.cdktfStack === aws.stack ? this.facts.helmProvider : undefined;
    this.helmProvider = brought ?? createHelmProvider(scope, aws, this.facts);
    this.isHelmProviderOurs = !brought;
    if (!home) {
      keepProviderInFormerUsers(state);
    }
  }

  public get clusterArn(): string {
    return this.aws.arn('eks', `cluster/${this.facts.name}`);
  }

  /** What a workload must wait for. */
  public get readiness(): Dependency[] {
    return [this.adminAccess, this.roster.ready];
  }

  /** The cluster as each stack that uses it sees it. */
  public get inEveryStack(): ClusterContext[] {
    return [this.home, ...this.home.others.values()];
  }

  /** The same cluster, as a construct's stack sees it. */
  public seenFrom(scope: Construct): ClusterContext {
    const { home, state } = this;
    const stack = TerraformStack.of(scope);
    let context = stack === home.aws.stack ? home : home.others.get(stack);
    if (!context) {
      const parent = new Construct(stack, idInOtherStacks(state));
      const aws = new Aws(parent, home.aws.settings);
      validate(parent, () => providerMismatch(state, aws));
      context = new ClusterContext(state, parent, aws, home);
      home.others.set(stack, context);
      home.forOthers.forEach((declare) => declare(context as ClusterContext));
    }
    return context;
  }

  /** Declares something in each further stack that comes to use the cluster. */
  public inOtherStacks(declare: (context: ClusterContext) => void): void {
    this.home.forOthers.push(declare);
  }

  /** The one object of this id for the cluster in this stack. Create it under `scope`. */
  public shared<T>(id: string, create: (id: string) => T): T {
    return shared(this.scope, id, create);
  }
}
