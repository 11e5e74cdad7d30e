import { type IResolvable, type IResolveContext, type TerraformProvider, TerraformStack, ref } from 'cdktf';
import type { Construct, IConstruct } from 'constructs';
import type { AttributeOf, Binding, ConfigOf, TerraformData, TypeOf } from './bindings';
import { type Checks, type Rule, validate } from './checks';
import { type DataMap, mapDefined, nonEmpty, sortedBy } from './data';
import { type Fragment, type OurElement, elementClassOf, withText } from './element';
import { existenceOf } from './existence';
import {
  type Condition,
  Expression,
  Optional,
  asKeys,
  asWritten,
  current,
  deferred,
  hcl,
  print,
  source,
} from './expression';
import { and, choose, equal, or, stringOf } from './logic';
import { atFormerAddress, isDeclared } from './origin';
import { sameInEveryCopy, shared, sharedIfAny } from './shared';

/** Something that `depends_on` can wait for. */
export interface Dependency {
  /** What to write in `depends_on`. Called at synth. */
  addresses(): string[];
  /** Set on what a user has named: the resources that it stands for, and what they wait for. Called at synth. */
  readonly standsFor?: () => readonly Dependency[];
}

export interface ResourceOptions {
  readonly provider?: TerraformProvider;
  /** Asked at synth. False leaves the resource out, and a token becomes its `count`. */
  readonly exists?: () => Condition;
  readonly forEach?: IResolvable;
  readonly dependsOn?: readonly (Dependency | undefined)[];
  readonly createBeforeDestroy?: boolean;
  /** A function is called at synth. */
  readonly ignoreChanges?: readonly string[] | (() => string[]);
  /** A resource of this stack whose update replaces this one. Its creation does not. */
  readonly replacedWith?: Resource;
  /** The bodies of `local-exec` provisioners, as Terraform spells them. Their strings are templates. */
  readonly provisioners?: readonly object[];
  /** Their rules about tokens become this resource's preconditions. */
  readonly checks?: Checks;
}

interface Kept {
  readonly path: string;
  readonly message: (was: string, now: string) => string;
  /** What the provider takes for an argument that is left out. With none, leaving it out is no change. */
  readonly fallback?: string;
}

const REFERENCE = /\b(self|var|local|each|module|terraform_data|(aws|helm)_\w+)\.\w/;

const OWNER = 'resource';

/** What we hold of an element, if it is ours. */
export function resourceOf(element: IConstruct): Resource | undefined {
  return sharedIfAny(element, OWNER);
}

/** Our resources and data sources under a construct. */
export function resourcesUnder(scope: IConstruct): Resource[] {
  return scope.node.findAll().flatMap((child) => resourceOf(child) ?? []);
}

/** An instance of a provider's binding, with what we add to it: its existence, its order and its rules. */
export class Resource<B extends Binding = Binding> implements Dependency {
  public readonly element: InstanceType<B> & OurElement;
  public readonly type: string;
  /** The arguments that it was made with. */
  public readonly config: object;
  private readonly stack: TerraformStack;
  private readonly dependencies: Dependency[];
  private readonly ignored: string[] = [];
  private readonly kept: Kept[] = [];
  private readonly lasting: { name: string; rule: Rule }[] = [];
  private readonly lateRules: (() => Rule)[] = [];
  private readonly postconditions: (Rule & { readonly place: string })[] = [];
  private readonly attributes = new Map<string, Expression>();

  public constructor(
    private readonly scope: Construct,
    id: string,
    type: TypeOf<B>,
    config: ConfigOf<B>,
    private readonly options: ResourceOptions = {},
  ) {
    this.config = config as object;
    const settings = { ...(withText(config) as object), provider: options.provider };
    const element = new (elementClassOf(type))(scope, id, settings, (render) => this.complete(render));
    shared(element, OWNER, () => this);
    this.element = atFormerAddress(element) as never;
    this.type = type;
    this.stack = TerraformStack.of(scope);
    this.dependencies = options.dependsOn?.filter((dependency) => dependency !== undefined) ?? [];
  }

  public get address(): string {
    return `${this.type}.${this.element.logicalId}`;
  }

  /** Whether one import block can stand for it. */
  public get isImportable(): boolean {
    return /^(aws|helm)_/.test(this.type) && !this.options.forEach;
  }

  public get id(): Expression {
    return this.attribute('id' as never);
  }

  /** What cdktf's `dependsOn` takes. From another stack, it waits for this stack's state. */
  public get fqn(): string {
    const id = this.id;
    return new Expression((context) =>
      this.isLocalTo(context) ? this.address : id.print(context).replace(/\.outputs\b.*/, ''),
    ).text;
  }

  /** Whether the resource is created. Call it at synth. */
  public exists(): Condition {
    return and(this.options.exists?.() ?? true, existenceOf(this.scope));
  }

  public addresses(): string[] {
    return this.exists() === false || !isDeclared(this.element) ? [] : [this.address];
  }

  /** An attribute such as `vpc_config[0].vpc_id`, or null if the resource is not created. With '', the whole. */
  public attribute<Path extends string>(path: AttributeOf<B, Path>): Expression {
    let attribute = this.attributes.get(path);
    if (!attribute) {
      const suffix = path && `.${path}`;
      let crossStack: IResolvable | undefined;
      attribute = new Expression((context) => {
        const exists = this.exists();
        if (exists === false) {
          return 'null';
        }
        const local = exists === true ? this.address + suffix : `one(${this.address}[*]${suffix})`;
        return this.isLocalTo(context) ? local : print((crossStack ??= ref(local, this.stack)), context);
      });
      this.attributes.set(path, attribute);
    }
    return attribute;
  }

  /** A string attribute. */
  public text<Path extends string>(path: AttributeOf<B, Path>): string {
    return this.attribute(path).text;
  }

  /** Links stay inside a stack: cdktf orders stacks by their references. */
  public dependOn(...dependencies: Dependency[]): void {
    this.dependencies.push(...dependencies);
  }

  /** What our `depends_on` holds. Call it at synth. */
  public waitsFor(): string[] {
    const local = this.dependencies.filter((each) => !(each instanceof Resource) || each.stack === this.stack);
    return [...new Set(local.flatMap((each) => each.addresses()))].sort();
  }

  public ignoreChanges(...paths: string[]): void {
    this.ignored.push(...paths);
  }

  /** Adds a rule that spans constructs. It is asked at synth, and is refused then or becomes a precondition. */
  public require(rule: () => Rule): void {
    this.lateRules.push(rule);
    validate(this.scope, () => this.exists() !== false && rule().condition === false && rule().message);
  }

  /** Adds a postcondition, which may read `self`. */
  public ensure(condition: Condition, message: string, about: IConstruct = this.scope): void {
    this.postconditions.push({ ...this.located({ condition, message }, about), place: about.node.path });
  }

  /**
   * Refuses at plan a change of a scalar argument, such as `vpc_config[0].name`. The change is ignored, so the plan
   * still holds the value of the last apply. A new value that only the apply knows is refused then, and changes nothing.
   */
  public keep<Path extends string>(path: AttributeOf<B, Path>, message: Kept['message'], fallback?: string): void {
    this.ignoreChanges(path);
    this.kept.push({ path, message, fallback });
  }

  /**
   * For an argument that the provider cannot take away again: where the output lacks it, it keeps the value of the
   * last apply, and the plan is refused unless the condition holds of that.
   */
  public keepUnlessStated<Name extends string>(
    name: AttributeOf<B, Name>,
    condition: Condition,
    message: string,
  ): void {
    this.lasting.push({ name, rule: this.located({ condition, message }) });
  }

  /** Adds our meta-arguments to cdktf's output for the element, keeping any that the user set on it. */
  private complete(render: () => Fragment): object {
    const exists = this.exists();
    if (exists === false) {
      return {};
    }
    const fragment = render();
    const body = (fragment.resource ?? fragment.data)?.[this.element.terraformResourceType][this.element.logicalId];
    if (exists !== true) {
      (fragment.import as unknown as { to: string }[] | undefined)?.forEach((block) => (block.to += '[0]'));
    }
    if (body) {
      const lifecycle = (body.lifecycle ?? {}) as DataMap;
      const { ignoreChanges = [] } = this.options;
      const ignored = [...(typeof ignoreChanges === 'function' ? ignoreChanges() : ignoreChanges), ...this.ignored];
      const postconditions: Rule[] = [
        ...sortedBy(this.postconditions, ({ place }) => place),
        ...this.kept.flatMap((kept) => this.keeping(kept, body) ?? []),
      ];
      for (const { name, rule } of this.lasting) {
        const written = current(body[name]);
        if (written === undefined || written instanceof Optional) {
          ignored.push(name);
          postconditions.push(written ? { ...rule, condition: or(written.condition, rule.condition) } : rule);
        }
      }
      const ours = {
        count: exists === true ? undefined : choose(exists, 1, 0),
        for_each: this.options.forEach && asKeys(this.options.forEach),
        depends_on: appended(body.depends_on, this.waitsFor()),
        provisioner: appended(
          body.provisioner,
          this.options.provisioners?.map((each) => ({ 'local-exec': each })),
        ),
        lifecycle: nonEmpty({
          create_before_destroy: this.options.createBeforeDestroy,
          ...lifecycle,
          ignore_changes: appended(lifecycle.ignore_changes, [...new Set(ignored)]),
          replace_triggered_by: appended(lifecycle.replace_triggered_by, this.options.replacedWith?.addresses()),
          precondition: appended(lifecycle.precondition, this.preconditions().map(conditionBlock)),
          postcondition: appended(lifecycle.postcondition, postconditions.map(conditionBlock)),
        }),
      };
      Object.assign(body, mapDefined(ours));
    }
    return fragment;
  }

  private preconditions(): Rule[] {
    const late = this.lateRules.map((rule) => rule()).filter(({ condition }) => condition !== true);
    return [...(this.options.checks?.rules ?? []), ...late.map((rule) => this.located(rule))];
  }

  /** The wanted value is read from the output, so that one which is set on the provider's own object counts. */
  private keeping({ path, message, fallback }: Kept, body: DataMap): Rule | undefined {
    const keys = path.replaceAll('[0]', '').split('.');
    const written = keys.reduce<unknown>((block, key) => ([block].flat()[0] as DataMap | undefined)?.[key], body);
    const wanted = written ?? fallback;
    if (wanted === undefined) {
      return undefined;
    }
    const planned = source(`self.${path}`);
    // The mock providers of `terraform test` fill in no default.
    const was = (fallback === undefined ? planned : hcl`(${planned} == null ? ${fallback} : ${planned})`).text;
    const now = stringOf(asWritten(wanted));
    return this.located({ condition: equal(was, now), message: message(was, now) });
  }

  private located({ condition, message }: Rule, about: IConstruct = this.scope): Rule {
    return { condition, message: `[${about.node.path}] ${message}` };
  }

  private isLocalTo(context: IResolveContext): boolean {
    return TerraformStack.of(context.scope) === this.stack;
  }
}

sameInEveryCopy('Resource', Resource);

export type Data = Resource<typeof TerraformData>;

/** A `terraform_data`, which needs no provider. */
export function createData(
  scope: Construct,
  id: string,
  config: ConfigOf<typeof TerraformData>,
  options?: ResourceOptions,
): Data {
  return new Resource(scope, id, 'terraform_data', config, options);
}

/** The same for an input that may hold a secret, which `output` would repeat without its sensitivity. */
export function createRecord(...call: Parameters<typeof createData>): Data {
  const record = createData(...call);
  // Null is the only value that a computed attribute takes, but Terraform copies its sensitivity.
  record.element.addOverride('output', hcl`sensitive(null)`);
  return record;
}

/** Gives rules about tokens a resource to be preconditions of, for a construct that has none of its own. */
export function enforceRules(scope: Construct, checks: Checks): void {
  createData(scope, 'Checks', {}, { checks, exists: () => checks.rules.length > 0 });
}

function appended(theirs: unknown, ours: unknown[] = []): unknown {
  // `ignore_changes` may also be the word "all".
  return ours.length === 0 || typeof theirs === 'string' ? theirs : [...[theirs ?? []].flat(), ...ours];
}

function conditionBlock({ condition, message }: Rule): object {
  const referring = new Expression((context) => {
    const printed = print(condition, context);
    // Terraform refuses a condition that refers to nothing, as one about `Fn.upper('a')` would.
    return REFERENCE.test(printed) ? printed : `[${printed}, path.module][0]`;
  });
  return { condition: referring, error_message: deferred(() => message) };
}
