import { AwsProvider, type AwsProviderConfig } from '@cdktf/provider-aws/lib/provider';
import { App, TerraformStack, Testing } from 'cdktf';

export const SUBNET_IDS = ['subnet-0aaaaaaaaaaaaaaa1', 'subnet-0bbbbbbbbbbbbbbb2'];

/** A stack with an AWS provider, in a new app unless one is given. */
export function newStack(provider: AwsProviderConfig = {}, id = 'prod', app: App = new App()): TerraformStack {
  const stack = new TerraformStack(app, id);
  new AwsProvider(stack, 'Aws', { region: 'eu-west-1', ...provider });
  return stack;
}

/** The stack's Terraform JSON, after the same preparation and validations as `cdktf synth`. */
export function synth(stack: TerraformStack): any {
  stack.node.root.node.children.filter(TerraformStack.isStack).forEach((each) => each.prepareStack());
  return JSON.parse(Testing.synth(stack, true));
}

/** The warnings of a synth, each headed by its construct's path. */
export function warningsOf(stack: TerraformStack): string[] {
  synth(stack);
  return stack.node
    .findAll()
    .flatMap(({ node }) =>
      node.metadata.filter(({ type }) => type === '@cdktf/warn').map(({ data }) => `[${node.path}] ${data}`),
    );
}

/** Every resource of a type, each with its `address`. For data sources, write `data.aws_region`. */
export function all(json: any, type: string): any[] {
  const blocks = type.startsWith('data.') ? json.data?.[type.slice(5)] : json.resource?.[type];
  return Object.entries(blocks ?? {}).map(([id, body]) => ({ address: `${type}.${id}`, ...(body as object) }));
}

/** The only resource of a type whose address holds `part`. */
export function one(json: any, type: string, part = ''): any {
  const found = all(json, type).filter(({ address }) => address.slice(type.length).includes(part));
  if (found.length !== 1) {
    throw new Error(`Expected one ${type} named like "${part}", found [${found.map((each) => each.address)}]`);
  }
  return found[0];
}

/** Every address that Terraform creates before this one, through `depends_on`, references and locals. */
export function dependenciesOf(json: any, address: string, found = new Set<string>()): Set<string> {
  const lookUp = (name: string) => {
    const [first, ...rest] = name.split('.');
    if (first === 'local') return json.locals?.[rest[0]];
    return first === 'data' ? json.data?.[rest[0]]?.[rest[1]] : json.resource?.[first]?.[rest[0]];
  };
  // A remedy names the resource to replace, which is no reference.
  const block = JSON.stringify(lookUp(address)).replace(/-replace=\S+/g, '');
  const mentions = block.match(/\b(data\.)?(aws_\w+|helm_\w+|terraform_data|local)\.[\w-]+/g);
  for (const name of mentions ?? []) {
    if (!found.has(name) && lookUp(name) !== undefined) {
      dependenciesOf(json, name, found.add(name));
    }
  }
  return found;
}
