import type { IResolvable } from 'cdktf';
import type { ICluster } from '../../context/cluster';
import { clusterProp } from '../../context/cluster-base';
import { type Reader, choice, objectThat, refined } from '../../core/readers';
import type { Taint } from '../../kubernetes/taints';
import { MACHINE_FIELDS } from '../../nodes/node-options';
import { type PoolOptions, poolFields, withRawFields } from '../karpenter/pool-options';
import type { Dialect } from '../karpenter/version';
import { type AutoModeMachineOptions, machineFields, propsOfAutoMode } from './class-options';
import { classSpec } from './class-spec';
import { AutoModeNodeClass } from './node-class';

/** Props of `AutoModeNodePool`. */
export interface AutoModeNodePoolProps extends AutoModeMachineOptions, PoolOptions {
  /** A cluster that runs Auto Mode. */
  readonly cluster: ICluster;

  /**
   * The processor's architecture.
   * @default - that of the instance types, or else x86_64
   */
  readonly architecture?: 'x86_64' | 'arm64';

  /**
   * Keeps the pool to types with this accelerator. Auto Mode brings its drivers and device plugin.
   * @default - that of the instance types, or else none
   */
  readonly accelerator?: 'nvidia' | 'neuron';

  /**
   * The nodes' Kubernetes labels. Values come out as strings.
   * @default - none
   */
  readonly labels?: Record<string, string | number | boolean | IResolvable>;

  /**
   * The nodes' taints.
   * @default - none
   */
  readonly taints?: Taint[];

  /**
   * Taints of a new node that something on it removes once it is ready. Pods need not tolerate them.
   * @default - none
   */
  readonly startupTaints?: Taint[];

  /**
   * The age at which a node is replaced. With `terminationGracePeriod` it comes to 21 days at most.
   * @default '336h'
   */
  readonly expireAfter?: string;

  /**
   * How long a node may drain before its pods are deleted, whatever their disruption budgets or `do-not-disrupt` say.
   * @default '24h'
   */
  readonly terminationGracePeriod?: string;

  /**
   * A class that several pools share. Options of the machine then go on the class.
   * @default - the pool makes its own
   */
  readonly nodeClass?: AutoModeNodeClass;

  /**
   * Raw fields of the `spec` of the pool's own NodeClass. Maps merge and lists replace.
   * @default - none
   */
  readonly nodeClassSpec?: Record<string, unknown>;
}

export function poolProps(dialect: Dialect): Reader<AutoModeNodePoolProps> {
  const reader = propsOfAutoMode<AutoModeNodePoolProps>({
    ...machineFields(),
    ...poolFields(dialect),
    cluster: clusterProp,
    architecture: MACHINE_FIELDS.architecture,
    accelerator: choice(['nvidia', 'neuron']),
    nodeClass: objectThat((value) => value instanceof AutoModeNodeClass, 'an AutoModeNodeClass'),
    nodeClassSpec: classSpec(dialect),
  });
  return refined(reader, withRawFields);
}
