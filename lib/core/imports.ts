// The prop `imports`. cdktf's `importFrom` needs the element in hand, and runs Terraform at synth.
import { TerraformElement } from 'cdktf';
import type { Construct, IConstruct } from 'constructs';
import { show, validate } from './checks';
import { sortedBy, words } from './data';
import { asText, resolved } from './expression';
import { type Resource, resourcesUnder } from './resource';
import { shared, sharedIfAny } from './shared';
import { isToken } from './tokens';

const FURTHER_PARTS = 'parts that imports reach';
const MEANING = 'meaning for imports';

type Part = () => IConstruct | undefined;

/** Lets a construct's `imports` reach a part that it shares with others, and that is therefore not under it. */
export function importsAlso(owner: IConstruct, part: Part): void {
  sharedIfAny<Part[]>(owner, FURTHER_PARTS)?.push(part);
}

/** Has the resources under a construct answer to a word that their arguments do not show. */
export function knownAs(scope: IConstruct, meaning: () => string): void {
  shared(scope, MEANING, () => meaning);
}

/** Whether the `imports` of a construct name a resource. Ask it at synth. */
export function isImportedBy(owner: IConstruct, resource: Resource): boolean {
  return (owner.node.tryFindChild('Imports') as Imports | undefined)?.names(resource) === true;
}

/** Writes an import block for each key: a resource type, then any words that tell several of that type apart. */
export class Imports extends TerraformElement {
  private readonly parts: Part[];
  private readonly marks = new Map<Resource, string[]>();

  public constructor(
    private readonly owner: Construct,
    private readonly ids: Record<string, string>,
  ) {
    super(owner, 'Imports');
    this.parts = shared<Part[]>(owner, FURTHER_PARTS, () => [() => owner]);
    validate(owner, () => {
      const { candidates } = this;
      return Object.keys(ids)
        .flatMap((key) => this.whyNotOne(key, candidates) || [])
        .join('\n');
    });
  }

  public toTerraform(): object {
    const { candidates } = this;
    const blocks = Object.entries(this.ids).flatMap(([key, id]) =>
      this.named(key, candidates).map((each) => ({
        to: each.address + (each.exists() === true ? '' : '[0]'),
        id: asText(id),
      })),
    );
    return { import: sortedBy(blocks, ({ to }) => to) };
  }

  public names(resource: Resource): boolean {
    return Object.keys(this.ids).some((key) => this.named(key, [resource]).length > 0);
  }

  private get candidates(): Resource[] {
    const all = new Set(this.parts.flatMap((part) => part() ?? []).flatMap(resourcesUnder));
    return [...all].filter((each) => each.isImportable && each.addresses().length > 0);
  }

  private named(key: string, candidates: Resource[]): Resource[] {
    const [type, ...marks] = words(key);
    const fits = (resource: Resource, mark: string): boolean =>
      this.marksOf(resource).some((each) => each === mark || each.endsWith(`/${mark}`));
    return candidates.filter((each) => each.type === type && marks.every((mark) => fits(each, mark)));
  }

  private whyNotOne(key: string, candidates: Resource[]): string | false {
    const named = this.named(key, candidates);
    if (named.length === 1) {
      const { owner, key: first } = shared(named[0].element, 'importer', () => ({ owner: this.owner, key }));
      const rival = owner === this.owner ? first !== key && show(first) : `${show(first)} of ${owner.node.path}`;
      return rival && `imports (${show(key)}) names the same resource as ${rival}. Keep one of them.`;
    }
    const ofType = candidates.filter(({ type }) => type === words(key)[0]);
    const keys = (ofType.length > 0 ? ofType : candidates).map((each) => show(this.keyOf(each, candidates))).sort();
    const problem = named.length === 0 ? 'names no resource of this construct' : `names ${named.length} resources`;
    const remedy = keys.length > 0 ? `Use one of ${keys.join(', ')}.` : 'It has none that can be imported.';
    return `imports (${show(key)}) ${problem}. ${remedy}`;
  }

  /** A short key that names only this resource. */
  private keyOf(resource: Resource, candidates: Resource[]): string {
    const marks = this.marksOf(resource)
      .map((mark) => (isToken(mark) ? mark.slice(mark.lastIndexOf('/') + 1) : mark))
      .filter((mark) => /^[^\s{}"]+$/.test(mark) && mark !== 'undefined');
    const pairs = marks.flatMap((first, index) => marks.slice(index + 1).map((second) => `${first} ${second}`));
    const keys = ['', ...marks, ...pairs].map((mark) => `${resource.type} ${mark}`.trim());
    return keys.find((key) => this.named(key, candidates).length === 1) ?? (keys.at(-1) as string);
  }

  /** What a resource can be known by: its text arguments, such as a name or an ARN, and the parts that it is in. */
  private marksOf(resource: Resource): string[] {
    return this.marks.getOrInsertComputed(resource, ({ config, element }) => {
      const above = new Set(this.owner.node.scopes);
      const parts = element.node.scopes.filter((scope) => !above.has(scope));
      const meanings = parts.map((part) => sharedIfAny<() => string>(part, MEANING)?.());
      const texts = [...meanings, ...Object.values(config)].filter((value) => typeof value === 'string');
      const worked = texts.filter(isToken).map((text) => resolved(element, text));
      return [...texts, ...worked, ...parts.map(({ node }) => node.id)];
    });
  }
}
