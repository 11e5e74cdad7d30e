import { type Reader, objectThat, refined, struct } from '../../core/readers';
import { NODE_FIELDS, type NodeOptions } from '../../nodes/node-options';
import { classSpec } from './class-spec';
import { karpenterProp } from './installation';
import type { Karpenter } from './karpenter';
import { KarpenterNodeClass, instanceProfileName } from './node-class';
import { type PoolOptions, poolFields, withRawFields } from './pool-options';
import type { Dialect } from './version';

/** Props of `KarpenterNodePool`. */
export interface KarpenterNodePoolProps extends NodeOptions, PoolOptions {
  /** The Karpenter that launches the nodes. */
  readonly karpenter: Karpenter;

  /**
   * The age at which a node is replaced, or `'Never'`.
   * @default '720h'
   */
  readonly expireAfter?: string;

  /**
   * How long a node may drain before its pods are deleted, whatever their disruption budgets or `do-not-disrupt` say.
   * @default - no limit, but in a destroy and at the end of a `Turndown`'s window
   */
  readonly terminationGracePeriod?: string;

  /**
   * A class that several pools share. Options of the machine then go on the class.
   * @default - the pool makes its own
   */
  readonly nodeClass?: KarpenterNodeClass;

  /**
   * The name of an instance profile made elsewhere. State the role inside it as `role`.
   * @default - one is made
   */
  readonly instanceProfile?: string;

  /**
   * Raw fields of the `spec` of the pool's own EC2NodeClass. Maps merge and lists replace.
   * @default - none
   */
  readonly nodeClassSpec?: Record<string, unknown>;
}

export function poolProps(dialect: Dialect): Reader<KarpenterNodePoolProps> {
  const reader = struct<KarpenterNodePoolProps>({
    ...NODE_FIELDS,
    ...poolFields(dialect),
    karpenter: karpenterProp(),
    nodeClass: objectThat((value) => value instanceof KarpenterNodeClass, 'a KarpenterNodeClass'),
    instanceProfile: instanceProfileName,
    nodeClassSpec: classSpec(dialect),
  });
  return refined(reader, withRawFields);
}
