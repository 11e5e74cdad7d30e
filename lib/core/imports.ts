// The prop `imports`. cdktf's `importFrom` needs the element in hand, and runs Terraform at synth.
import { TerraformElement } from 'cdktf';
import type { Construct, IConstruct } from 'constructs';
import { show, validate } from './checks';
import { sortedBy, words } from './data';
import { asText } from './expression';
import { type Resource, resourcesUnder } from './resource';
import { isToken } from './tokens';

/** Writes an import block for each key: a resource type, then any words that tell several of that type apart. */
export class Imports extends TerraformElement {
  public constructor(
    private readonly owner: Construct,
    private readonly ids: Record<string, string>,
  ) {
    super(owner, 'Imports');
    Object.keys(ids).forEach((key) => validate(owner, () => this.whyNotOne(key)));
  }

  public toTerraform(): object {
    const blocks = Object.entries(this.ids).flatMap(([key, id]) =>
      this.named(key).map((each) => ({ to: each.address + (each.exists() === true ? '' : '[0]'), id: asText(id) })),
    );
    return { import: sortedBy(blocks, ({ to }) => to) };
  }

  private get candidates(): Resource[] {
    return resourcesUnder(this.owner).filter((each) => each.isImportable && each.addresses().length > 0);
  }

  private named(key: string): Resource[] {
    const [type, ...marks] = words(key);
    const fits = (resource: Resource, mark: string): boolean =>
      marksOf(resource, this.owner).some((each) => each === mark || each.endsWith(`/${mark}`));
    return this.candidates.filter((each) => each.type === type && marks.every((mark) => fits(each, mark)));
  }

  private whyNotOne(key: string): string | false {
    const named = this.named(key);
    if (named.length === 1) {
      const first = Object.keys(this.ids).find((other) => this.named(other).includes(named[0]));
      return first !== key && `imports (${show(key)}) names the same resource as ${show(first)}. Keep one of them.`;
    }
    const ofType = this.candidates.filter(({ type }) => type === words(key)[0]);
    const keys = (ofType.length > 0 ? ofType : this.candidates).map((each) => show(this.keyOf(each))).sort();
    const problem = named.length === 0 ? 'names no resource of this construct' : `names ${named.length} resources`;
    const remedy = keys.length > 0 ? `Use one of ${keys.join(', ')}.` : 'It has none that can be imported.';
    return `imports (${show(key)}) ${problem}. ${remedy}`;
  }

  /** A short key that names only this resource. */
  private keyOf(resource: Resource): string {
    const marks = marksOf(resource, this.owner)
      .map((mark) => (isToken(mark) ? mark.slice(mark.lastIndexOf('/') + 1) : mark))
      .filter((mark) => !isToken(mark) && /^\S+$/.test(mark));
    const pairs = marks.flatMap((first, index) => marks.slice(index + 1).map((second) => `${first} ${second}`));
    const keys = ['', ...marks, ...pairs].map((mark) => `${resource.type} ${mark}`.trim());
    return keys.find((key) => this.named(key).length === 1) ?? (keys.at(-1) as string);
  }
}

/** What a resource can be known by: its text arguments, such as a name or an ARN, and the ids of the parts it is in. */
function marksOf({ config, element }: Resource, owner: IConstruct): string[] {
  const texts = Object.values(config).filter((value): value is string => typeof value === 'string');
  return [...texts, ...element.node.scopes.slice(owner.node.scopes.length).map(({ node }) => node.id)];
}
