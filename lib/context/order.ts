import { TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { validate } from '../core/checks';
import type { Place } from '../core/ordering';
import type { Resource } from '../core/resource';
import type { ClusterContext } from './context';
import { whyNodesWouldWait } from './hosts';

/** Gives an add-on or a release its place in the order. What nodes need cannot be told to wait for them. */
export function joinOrder(scope: Construct, context: ClusterContext, resource: Resource, place: Place): void {
  context.roster.join(resource, place);
  if (place.stage === 'networking' && place.after?.length) {
    validate(scope, () => whyNodesWouldWait(context, resource));
  }
}

/** Whether one add-on or release of a cluster exists by the time that another does, in any stack. Ask it at synth. */
export function comesBefore(context: ClusterContext, first: Resource, second: Resource): boolean {
  const [earlier, later] = [first, second].map(({ element }) => TerraformStack.of(element));
  return earlier === later
    ? context.seenFrom(later).roster.precedes(first, second)
    : earlier === context.home.aws.stack || later.dependsOn(earlier);
}
