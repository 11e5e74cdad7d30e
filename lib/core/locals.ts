// A Terraform local is a token, but the program states what it holds. Call these at synth.
import { TerraformLocal, type TerraformStack } from 'cdktf';
import { hcl, resolved } from './expression';
import { shared } from './shared';
import { isToken } from './tokens';

function localsOf(stack: TerraformStack): Map<string, unknown> {
  return shared(stack, "user's locals", () => {
    const locals = stack.node.findAll().filter((each) => each instanceof TerraformLocal);
    return new Map(locals.flatMap((local) => Object.entries((local.toTerraform() as { locals: object }).locals)));
  });
}

function sourceOf(stack: TerraformStack, value: unknown): string {
  return resolved(stack, hcl`${value}`.text);
}

/** What a value holds if it is just a local, and otherwise the value. */
export function behindLocal(stack: TerraformStack, value: unknown): unknown {
  const name = isToken(value) && /^\$\{local\.([\w-]+)\}$/.exec(sourceOf(stack, value))?.[1];
  return (name ? localsOf(stack).get(name) : undefined) ?? value;
}

/** A value's source, and that of each local that it is made of. */
export function sourcesOf(stack: TerraformStack, value: unknown): string[] {
  const sources = new Set([sourceOf(stack, value)]);
  for (const text of sources) {
    for (const [, name] of text.matchAll(/\blocal\.([\w-]+)/g)) {
      sources.add(sourceOf(stack, localsOf(stack).get(name) ?? null));
    }
  }
  return [...sources];
}
