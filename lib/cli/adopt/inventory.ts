// What is running, in one shape, whether a state or AWS's API told of it.

/** Attributes as the provider spells them in a state. No schema describes them, so read them with care. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Values = Record<string, any>;

/** One resource. What the state marks as sensitive is not in its values. */
export interface Found {
  /** The provider's type, such as `aws_eks_node_group`. */
  readonly type: string;
  /** What its owner calls it: a Terraform address, or else an ARN or a name. */
  readonly label: string;
  readonly values: Values;
  /** The paths, such as `set_sensitive` or `values[0]`, that were taken out of the values. */
  readonly secrets: readonly string[];
  /** Absent if nothing manages it, as with what the console made. */
  readonly owner?: { readonly address: string } | { readonly stack: string; readonly logicalId: string };
}

/** One cluster, and all that was found with it. */
export class Inventory {
  public readonly partition: string;
  public readonly region: string;
  public readonly account: string;
  private readonly byType: Map<string, Found[]>;

  /** The resources include the cluster. */
  public constructor(
    public readonly cluster: Found,
    public readonly resources: readonly Found[],
    /** By ARN. A program that held one of these could delete it under that cluster. */
    public readonly rolesOfOtherClusters: ReadonlySet<string> = new Set(),
  ) {
    [, this.partition, , this.region, this.account] = (cluster.values.arn as string).split(':');
    this.byType = Map.groupBy(resources, ({ type }) => type);
  }

  public all(type: string): readonly Found[] {
    return this.byType.get(type) ?? [];
  }

  /** Those whose attribute has a value, such as the attachments of one role. */
  public where(type: string, attribute: string, value: unknown): Found[] {
    return this.all(type).filter(({ values }) => values[attribute] === value);
  }
}
