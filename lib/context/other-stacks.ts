// A cluster in the stacks that use it, beside its own.
import { Aspects, TerraformBackend, TerraformProvider, TerraformStack } from 'cdktf';
import { Construct, type IConstruct } from 'constructs';
import { type Aws, awsProviderIn } from '../core/aws';
import { childId } from '../core/names';
import { isDeclared, originOf } from '../core/origin';
import { shared } from '../core/shared';
import { createHelmProvider } from './helm-provider';
import type { ClusterState } from './state';

/** The id of the parent of what another stack declares for the cluster. */
export function idInOtherStacks({ construct }: ClusterState): string {
  return childId('Cluster', originOf(construct));
}

export function providerMismatch({ construct, aws: theirs }: ClusterState, aws: Aws): string | undefined {
  const alias = theirs.settings.provider?.alias;
  const intro = `Stack "${aws.stack.node.id}" uses the cluster ${construct.node.path} of stack "${theirs.stack.node.id}"`;
  if (!aws.providerConstruct) {
    return `${intro}, but lacks its provider. Add an AwsProvider with ${alias ? `the alias "${alias}"` : 'no alias'} for the same account and region.`;
  }
  return aws.statedRegion && theirs.statedRegion && aws.statedRegion !== theirs.statedRegion
    ? `${intro}, but its AwsProvider is in ${aws.statedRegion}, not ${theirs.statedRegion}. Give both the same region.`
    : undefined;
}

/**
 * Terraform removes a stack's last release with a provider that the program no longer asks for. So a stack that may
 * have had one keeps it: one that follows the cluster's, or that has been emptied. An unrelated stack gains nothing.
 */
export function keepProviderInFormerUsers(state: ClusterState): void {
  const { root } = state.construct.node;
  shared(root, 'clusters', () => {
    const clusters: ClusterState[] = [];
    // An aspect of the first stack runs when the references between stacks are known, and none is written yet.
    const [first] = stacksUnder(root);
    Aspects.of(first).add({ visit: (node) => node === first && offerProviders(clusters, stacksUnder(root)) });
    return clusters;
  }).push(state);
}

function offerProviders(clusters: ClusterState[], stacks: TerraformStack[]): void {
  const candidates = stacks.filter((stack) => stack.dependencies.length > 0 || isEmpty(stack));
  for (const state of clusters.filter(({ construct }) => isDeclared(construct))) {
    candidates.forEach((stack) => offerProvider(state, stack));
  }
}

function offerProvider(state: ClusterState, stack: TerraformStack): void {
  const { aws, facts } = state;
  const id = idInOtherStacks(state);
  const isRelated = stack.dependsOn(aws.stack) || (isEmpty(stack) && !aws.stack.dependsOn(stack));
  const isServed = stack.node.tryFindChild(id) || facts.helmProvider?.cdktfStack === stack;
  const providerConstruct = isRelated && !isServed && awsProviderIn(stack, aws.settings.provider?.alias);
  if (providerConstruct) {
    createHelmProvider(new Construct(stack, id), { providerConstruct, region: aws.region }, facts);
    stack.prepareStack();
  }
}

function stacksUnder(scope: IConstruct): TerraformStack[] {
  return TerraformStack.isStack(scope) ? [scope] : scope.node.children.flatMap(stacksUnder);
}

function isEmpty({ node }: IConstruct): boolean {
  const isSetting = (each: IConstruct): boolean =>
    TerraformProvider.isTerraformProvider(each) ||
    TerraformBackend.isBackend(each) ||
    (each.node.children.length > 0 && isEmpty(each));
  return node.children.every(isSetting);
}
