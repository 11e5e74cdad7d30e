import { TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { type DataMap, isMap } from '../core/data';
import type { Resource } from '../core/resource';
import { isToken } from '../core/tokens';
import type { StringMap } from '../kubernetes/metadata';
import { type Taint, isStartupTaint, tolerates } from '../kubernetes/taints';
import type { Room } from './footprints';

/** What decides where a Linux pod can run. */
export interface Pod {
  readonly namespace: string;
  /** Absent if they are not ours to know. */
  readonly labels?: DataMap;
  /** As in a pod's spec. */
  readonly tolerations?: unknown;
  readonly nodeSelector?: unknown;
}

/** Capacity that was declared on a cluster. */
export interface Compute {
  readonly construct: Construct;
  readonly kind: 'group' | 'fargate' | 'pool' | 'autoMode' | 'hybrid' | 'external';
  /** Its place in the order. Absent if it comes with the cluster. */
  readonly resource?: Resource;
  readonly isWindows?: boolean;
  /** The `desiredSize` of a group whose size could otherwise vary. An autoscaler would fight it. */
  readonly pinnedSize?: number;
  /** For capacity whose subnets stand inside a document, where synth cannot read them back. */
  readonly subnetIds?: string[];
  /** How many nodes that could run the pod there are once this is applied. */
  nodesFor(pod: Pod): number;
  /** For a group: whether its nodes could run the pod, however few it starts with. */
  admits?(pod: Pod): boolean;
  /** For a group. A size that is a token is infinite. */
  readonly room?: {
    readonly types: string[];
    readonly sizes: { readonly start: number; readonly max: number };
    allocatable(): Room;
  };
  /** Whether Karpenter would launch a node for the pod. */
  growsFor?(pod: Pod): boolean;
}

/** Labels that Kubernetes, EKS or Karpenter put on nodes, which synth cannot see. */
const LABEL_SET_BY_OTHERS = /(^|\.)(kubernetes\.io|k8s\.io|amazonaws\.com|k8s\.aws)\//;

/** Whether a pod fits nodes with these labels and taints, and any value for `openKeys`. What synth cannot see counts as yes. */
export function fitsNodes(pod: Pod, labels: StringMap, taints: readonly Taint[], openKeys: string[] = []): boolean {
  const selector = Object.entries(isMap(pod.nodeSelector) ? pod.nodeSelector : {});
  const isMet = ([key, value]: [string, unknown]): boolean =>
    value === null ||
    (key in labels
      ? isToken(value) || isToken(labels[key]) || String(value) === labels[key]
      : LABEL_SET_BY_OTHERS.test(key) || openKeys.includes(key));
  const lasting = taints.filter((taint) => !isStartupTaint(taint));
  return selector.every(isMet) && tolerates(pod.tolerations, lasting);
}

/** All capacity of one cluster. Ask it at synth, when everything is declared. */
export class ComputeRegistry {
  public readonly all: Compute[] = [];
  public readonly fargate: Compute[] = [];
  public hasWindows = false;
  /** Whether the app has nodes other than Auto Mode's, which need the networking add-ons. */
  public hasOwnNodes = false;

  public constructor(private readonly home: TerraformStack) {}

  public add(compute: Compute): void {
    this.all.push(compute);
    this.hasWindows ||= compute.isWindows === true;
    this.hasOwnNodes ||= !['fargate', 'autoMode', 'external'].includes(compute.kind);
    if (compute.kind === 'fargate') {
      this.fargate.push(compute);
    }
  }

  /** Whether a Fargate profile takes the pod, or might if its labels are not known. */
  public isOnFargate(pod: Pod): boolean {
    return this.fargate.some((profile) => profile.nodesFor(pod) > 0);
  }

  /** The capacity that is applied before, or together with, a construct's stack. */
  public availableTo(scope: Construct): Compute[] {
    const stack = TerraformStack.of(scope);
    const isAppliedBefore = (other: TerraformStack): boolean =>
      other === stack || other === this.home || stack.dependsOn(other);
    return this.all.filter((each) => isAppliedBefore(TerraformStack.of(each.construct)));
  }

  /** Those of it that have nodes for a pod. */
  public hostsOf(pod: Pod, scope: Construct): Compute[] {
    return this.availableTo(scope).filter((each) => each.nodesFor(pod) > 0);
  }
}
