// The providers' classes. Each is loaded by deep path on first use, since the packages' roots take seconds.
import { type TerraformDataSource, type TerraformMetaArguments, TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';

export type Element = TerraformResource | TerraformDataSource;

/** A provider's class, such as `typeof IamRole`. */
export interface Binding {
  readonly tfResourceType: string;
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- `InstanceType` takes no other signature.
  new (scope: Construct, id: string, config: any): Element;
}

/** The binding's type as an address spells it. */
export type TypeOf<B extends Binding> =
  InstanceType<B> extends TerraformResource ? B['tfResourceType'] : `data.${B['tfResourceType']}`;

export type ConfigOf<B extends Binding> = ConstructorParameters<B>[2] & object;

type CamelCase<Name> = Name extends `${infer First}_${infer Rest}` ? `${First}${Capitalize<CamelCase<Rest>>}` : Name;
type ItemOf<Block> = Block extends { get(index: number): infer Item } ? Item : Block;
type Has<Block, Path> = Path extends `${infer Name}[${string}].${infer Rest}`
  ? CamelCase<Name> extends keyof Block
    ? Has<ItemOf<Block[CamelCase<Name>]>, Rest>
    : false
  : CamelCase<Path> extends keyof Block | 'id' | ''
    ? true
    : false;

/** A path such as `vpc_config[0].vpc_id`, which compiles only if the binding has it. */
export type AttributeOf<B extends Binding, Path> = Has<InstanceType<B>, Path> extends true ? Path : never;

interface TerraformDataConfig extends TerraformMetaArguments {
  readonly input?: unknown;
  readonly triggersReplace?: unknown;
}

/** Terraform's own resource. cdktf's `DataResource` would run `terraform version` at synth, once for each instance. */
export class TerraformData extends TerraformResource {
  public static readonly tfResourceType = 'terraform_data';

  public input: unknown;
  public triggersReplace: unknown;

  public constructor(scope: Construct, id: string, { input, triggersReplace }: TerraformDataConfig) {
    const terraformGeneratorMetadata = { providerName: 'terraform' };
    super(scope, id, { terraformResourceType: TerraformData.tfResourceType, terraformGeneratorMetadata });
    this.input = input;
    this.triggersReplace = triggersReplace;
  }

  protected synthesizeAttributes(): Record<string, unknown> {
    return { input: this.input, triggers_replace: this.triggersReplace };
  }
}

/** Each is written out, for the build for the other tool to rename. */
const FOLDERS: Record<string, string> = { aws: '@cdktf/provider-aws/lib', helm: '@cdktf/provider-helm/lib' };

/** `aws_iam_role` is in `iam-role`, and `data.aws_ami` in `data-aws-ami`. */
export function loadBinding(type: string): Binding {
  if (type === TerraformData.tfResourceType) {
    return TerraformData;
  }
  const name = type.replace('data.', '');
  const [provider] = name.split('_');
  const path = type.replace(/^(aws|helm)_/, '').replace(/[._]/g, '-');
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  const classes = Object.values<Binding>(require(`${FOLDERS[provider]}/${path}`));
  return classes.find((each) => each.tfResourceType === name) as Binding;
}
