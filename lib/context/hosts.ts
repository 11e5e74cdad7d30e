// An apply waits for a Deployment's pods, so their nodes must come first.
import { TerraformStack } from 'cdktf';
import { isMap } from '../core/data';
import type { Resource } from '../core/resource';
import { type Compute, type Pod, fitsNodes } from './compute';
import type { ClusterContext } from './context';

export interface Tenant {
  /** Begins a sentence. */
  readonly title: string;
  readonly pod: Pod;
  /** The release or add-on that waits for the pods. Absent if it has no place in the order. */
  readonly resource?: Resource;
  readonly nodesNeeded?: number;
  /** Whether it could wait for a pool, and run there. */
  readonly mayUsePools?: boolean;
}

const FARGATE_LABELS = {
  'kubernetes.io/os': 'linux',
  'kubernetes.io/arch': 'amd64',
  'eks.amazonaws.com/compute-type': 'fargate',
};

/** The capacity that is there by the time a tenant is installed. Ask it at synth. */
export function capacityBefore({ scope, state, roster, aws }: ClusterContext, resource?: Resource): Compute[] {
  const isEarlier = (each: Compute): boolean =>
    !resource ||
    !each.resource ||
    TerraformStack.of(each.construct) !== aws.stack ||
    roster.precedes(each.resource, resource);
  return state.compute.availableTo(scope).filter(isEarlier);
}

/** Why an apply would wait in vain for a tenant's pods, with the remedy, if it would. */
export function whyUnhosted(context: ClusterContext, tenant: Tenant): string | undefined {
  const { title, pod, nodesNeeded = 1, mayUsePools = true } = tenant;
  const nodesOf = (each: Compute): number => (mayUsePools && each.growsFor?.(pod) ? Infinity : each.nodesFor(pod));
  const hosts = capacityBefore(context, tenant.resource);
  const nodes = hosts.reduce((total, host) => total + nodesOf(host), 0);
  if (context.facts.isExisting || nodes >= nodesNeeded) {
    return undefined;
  }
  const later = context.state.compute.all.find((each) => nodesOf(each) > 0 && !hosts.includes(each));
  return (
    `${title} needs ${nodesNeeded} node${nodesNeeded > 1 ? 's' : ''} to run on and would find ${nodes}, so the apply would time out. ` +
    `Add a Linux node group that starts with at least ${nodesNeeded} and whose taints it tolerates${withSelector(pod)}${orFargate(pod)}.` +
    (later ? howToFollow(context, later) : '')
  );
}

function withSelector({ nodeSelector }: Pod): string {
  const labels = Object.entries(isMap(nodeSelector) ? nodeSelector : {})
    .filter(([, value]) => (value ?? undefined) !== undefined)
    .map(([key, value]) => `${key}=${value}`);
  return labels.length > 0 ? `, with the labels of its nodeSelector (${labels.join(', ')})` : '';
}

function orFargate(pod: Pod): string {
  return fitsNodes(pod, FARGATE_LABELS, [])
    ? `, or a FargateProfile for the namespace "${pod.namespace}"`
    : ', or change the nodeSelector';
}

function howToFollow({ aws }: ClusterContext, { construct }: Compute): string {
  const other = TerraformStack.of(construct);
  return other === aws.stack
    ? ` ${construct.node.path} has such nodes, but comes later: name it in dependsOn.`
    : ` Stack "${other.node.id}" has such nodes: make stack "${aws.stack.node.id}" depend on it, or move this there.`;
}

/** Why nodes would wait in vain for what they need to become ready, if they would. Ask it at synth. */
export function whyNodesWouldWait(context: ClusterContext, networking: Resource): string | false {
  const isOurs = ({ kind, construct }: Compute): boolean =>
    kind === 'group' && TerraformStack.of(construct) === context.aws.stack;
  const early = context.state.compute.all.find(
    (each) => isOurs(each) && !context.roster.precedes(networking, each.resource as Resource),
  );
  return (
    !context.facts.isExisting &&
    early !== undefined &&
    `dependsOn puts this after ${early.construct.node.path}, whose nodes cannot become ready without it. Let it wait for neither the cluster nor its nodes, and give any release that it waits for wait: false.`
  );
}
