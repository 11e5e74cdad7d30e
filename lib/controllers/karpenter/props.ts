import { tags } from '../../core/aws-readers';
import { flag, struct } from '../../core/readers';
import { type HelmChart, helmChart } from '../../helm/chart';
import { CONTROLLER_FIELDS, type ControllerProps } from '../../helm/props';
import { type IRole, roleReference } from '../../iam/role';
import { type IQueue, queueReference } from './interruption-queue';
import { karpenterVersion } from './version';

/** Props of `Karpenter`. */
export interface KarpenterProps extends ControllerProps {
  /**
   * The release of Karpenter: of its CRDs, its controller and its policy.
   * @default '1.14.1'
   */
  readonly version?: string;

  /**
   * The role of Linux nodes whose pool or class states none: a `NodeRole`, or a role made elsewhere.
   * @default - a role is made
   */
  readonly nodeRole?: IRole;

  /**
   * Whether a `nodeRole` made elsewhere gets the access entry that nodes need. Set false if it has one already.
   * @default true
   */
  readonly createAccessEntry?: boolean;

  /**
   * Whether Karpenter drains a node that EC2 is about to take.
   * @default true
   */
  readonly interruptionHandling?: boolean;

  /**
   * The queue that it learns this from.
   * @default - a `KarpenterInterruptionQueue` is made
   */
  readonly interruptionQueue?: IQueue;

  /**
   * Whether the controller has no route to the internet. It then asks neither IAM nor the price list.
   * @default - true if the cluster's subnets are those of a `Network` with no such route
   */
  readonly isolatedVpc?: boolean;

  /**
   * Another location of the chart `karpenter-crd`.
   * @default - the repository of `chart`
   */
  readonly crdChart?: HelmChart;

  /**
   * Whether to take over the CRDs that are in the cluster, and the release of a `HelmRelease` that had this id.
   * @default false
   */
  readonly takeOver?: boolean;

  /**
   * Tags for the controller's role and the queue, on top of the cluster's.
   * @default - none
   */
  readonly tags?: Record<string, string>;
}

export const PROPS = struct<KarpenterProps>({
  ...CONTROLLER_FIELDS,
  version: karpenterVersion,
  nodeRole: roleReference,
  createAccessEntry: flag,
  interruptionHandling: flag,
  interruptionQueue: queueReference,
  isolatedVpc: flag,
  crdChart: helmChart,
  takeOver: flag,
  tags,
});
