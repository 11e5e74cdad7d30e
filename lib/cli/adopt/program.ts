// Writes a draft as a whole program.
import * as babel from 'prettier/plugins/babel';
import * as estree from 'prettier/plugins/estree';
import { format } from 'prettier/standalone';
import { sortedBy } from '../../core/data';
import { type Declaration, type Draft, type Reference, kindOf } from './draft';
import type { Inventory } from './inventory';
import { type Names, commentOf, literalOf } from './literals';

const LIBRARY = 'cdktf-eks';
const FRAMEWORK = 'cdktf';
const PROVIDER = '@cdktf/provider-aws/lib/provider';

/** Outside this library, Terraform reads every string as a template. */
const notAsTemplate = (text: string): string => text.replace(/([$%])\{/g, '$1$1{');

export function programOf({ cluster, region, account }: Inventory, draft: Draft): Promise<string> {
  const writer = new Writer();
  const name = cluster.values.name as string;
  const provider = literalOf({ region, allowedAccountIds: [account], ...draft.provider }, writer, notAsTemplate);
  draft.declarations.forEach((declaration) => writer.declare(declaration));
  const source = [
    commentOf(`The EKS cluster ${name}. After the first apply, remove each \`imports\`: the next plan is then empty.`),
    ...writer.imports(),
    '',
    'const app = new App();',
    `const stack = new TerraformStack(app, ${literalOf(name, writer)});`,
    `new AwsProvider(stack, 'Aws', ${provider});`,
    ...writer.statements(),
    '',
    'app.synth();',
  ];
  return format(source.join('\n'), { parser: 'babel', plugins: [babel, estree], singleQuote: true, printWidth: 120 });
}

/** Puts each construct after those that it refers to, and gives only those a variable. */
class Writer implements Names {
  private readonly types = new Map([
    [PROVIDER, new Set(['AwsProvider'])],
    [FRAMEWORK, new Set(['App', 'TerraformStack'])],
  ]);
  private readonly expressions = new Map<Declaration, string>();
  private readonly variables = new Map<Declaration, string>();
  private readonly taken = new Set(['app', 'stack']);

  public declare(declaration: Declaration): void {
    if (!this.expressions.has(declaration)) {
      const { type, id, props, options } = declaration;
      const { imports, ...settings } = props;
      const isBinding = options.module !== undefined && options.module !== FRAMEWORK;
      const written = literalOf({ ...settings, imports }, this, isBinding ? notAsTemplate : undefined);
      this.expressions.set(declaration, `new ${this.ofType(type, options.module)}(stack, '${id}', ${written})`);
    }
  }

  public of({ target }: Reference): string {
    this.declare(target);
    return this.variables.getOrInsertComputed(target, () => this.newVariable(target));
  }

  public ofType(type: string, module = LIBRARY): string {
    this.types.getOrInsert(module, new Set()).add(type);
    return type;
  }

  public imports(): string[] {
    return sortedBy([...this.types], ([module]) => module).map(
      ([module, types]) => `import { ${[...types].sort()} } from '${module}';`,
    );
  }

  public statements(): string[] {
    return [...this.expressions].flatMap(([declaration, expression]) => {
      const { comment } = declaration.options;
      const variable = this.variables.get(declaration);
      const statement = variable ? `const ${variable} = ${expression};` : `${expression};`;
      return ['', ...(comment ? [commentOf(comment)] : []), statement];
    });
  }

  /** Such as `generalGroup`. With the type's last word in it, it is no reserved word. */
  private newVariable({ type, id }: Declaration): string {
    const kind = kindOf(type);
    const hasKind = id === type || (id.includes(kind) && id !== kind);
    const words = hasKind ? id : id + kind;
    let variable = words[0].toLowerCase() + words.slice(1);
    while (this.taken.has(variable)) {
      variable += '_';
    }
    this.taken.add(variable);
    return variable;
  }
}
