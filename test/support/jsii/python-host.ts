// Stands in for the classes that jsii-pacmak generates: a TypeScript program that imports these modules sends the kernel
// what the same program in Python would. The encoding follows `_kernel/__init__.py` of jsii's Python runtime.
import type { Kernel } from './kernel';
import { type JsiiPackage, submoduleOf } from './peers';

const REFERENCE = Symbol('reference');
const ANY = { primitive: 'any' };

export class PythonHost {
  /** How the program writes a struct: as an instance of its class, or as a `dict` with Python's names. */
  public style: 'classes' | 'dicts' = 'classes';
  private readonly types: Record<string, any> = {};
  private readonly implementations = new Map<string, any>();
  private readonly pythonNames: Map<string, string>;

  /** `generated` is the code of our Python package, which says how it spells each field. */
  public constructor(
    private readonly kernel: Kernel,
    generated: string,
  ) {
    const pairs = generated
      .match(/name_mapping=\{[^}]*/g)!
      .join()
      .matchAll(/"(\w+)": "(\w+)"/g);
    this.pythonNames = new Map(pairs.map(([, python, name]) => [name, python]));
    kernel.onCallback = ({ invoke, get }) => {
      const { objref, method, property, args } = invoke ?? get;
      const target = this.implementations.get(objref['$jsii.byref']);
      return this.encode(invoke ? target[method](...this.decode(args)) : target[property], ANY);
    };
  }

  public load({ assembly: { name, version, types }, tarball }: JsiiPackage): void {
    this.kernel.request({ api: 'load', name, version, tarball });
    Object.assign(this.types, types);
  }

  /** What a program imports from a path such as `cdktf` or `@cdktf/provider-aws/lib/iam-role`. */
  public module(path: string): any {
    const [name, submodule] = path.split('/lib/');
    const prefix = submodule ? `${name}.${submoduleOf(submodule)}` : name;
    return new Proxy({}, { get: (_, key: string) => key === '__esModule' || this.classOf(`${prefix}.${key}`) });
  }

  /** A `dict` of scalars, with its keys as they are. */
  public dict(entries: object): object {
    return { [REFERENCE]: { '$jsii.map': entries } };
  }

  /** The class that Python takes an object for. */
  public classNameOf(object: any): string {
    return object[REFERENCE]['$jsii.byref'].replace(/@\d+$/, '');
  }

  /** With those that it inherits. */
  public propertiesOf(fqn: string): any[] {
    return this.ancestry(fqn).flatMap((type) => type.properties ?? []);
  }

  private ancestry(fqn: string): any[] {
    const type = this.types[fqn];
    const parents = [type?.base ?? [], type?.interfaces ?? []].flat();
    return type ? [type, ...parents.flatMap((parent) => this.ancestry(parent))] : [];
  }

  private classOf(fqn: string): unknown {
    return new Proxy(class {}, {
      construct: (_, args) =>
        this.decode(
          this.kernel.request({ api: 'create', fqn, args: this.argumentsOf(this.types[fqn].initializer, args) }),
        ),
      get: (_, key) =>
        key === Symbol.hasInstance
          ? (object: any) => this.ancestry(this.classNameOf(object)).includes(this.types[fqn])
          : this.member([fqn], key, { fqn }, 's'),
    });
  }

  private member(fqns: string[], key: string | symbol, target: object, prefix = ''): unknown {
    const ancestry = fqns.flatMap((fqn) => this.ancestry(fqn));
    const find = (kind: string) => ancestry.flatMap((type) => type[kind] ?? []).find(({ name }) => name === key);
    const call = (api: string, rest: object) => this.kernel.request({ api: prefix + api, ...target, ...rest });
    const method = find('methods');
    return method
      ? (...args: unknown[]) =>
          this.decode(call('invoke', { method: key, args: this.argumentsOf(method, args) }).result)
      : find('properties') && this.decode(call('get', { property: key }).value);
  }

  private decode(value: any): any {
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => this.decode(item));
    if (!value['$jsii.byref']) return mapValues(value['$jsii.map'] ?? value, (item) => this.decode(item));
    const fqns = [this.classNameOf({ [REFERENCE]: value }), ...(value['$jsii.interfaces'] ?? [])];
    const typeOf = (key: unknown) =>
      fqns.flatMap((fqn) => this.propertiesOf(fqn)).find(({ name }) => name === key).type;
    return new Proxy(
      {},
      {
        get: (_, key) => (key === REFERENCE ? value : this.member(fqns, key, { objref: value })),
        has: (_, key) => fqns.some((fqn) => this.propertiesOf(fqn).some(({ name }) => name === key)),
        set: (_, property, item) =>
          Boolean(
            this.kernel.request({ api: 'set', objref: value, property, value: this.encode(item, typeOf(property)) }),
          ),
      },
    );
  }

  /** Keyword arguments always make a struct, even none. */
  private argumentsOf({ parameters = [] }: any, args: unknown[]): unknown[] {
    return parameters.flatMap(({ type, variadic }: any, index: number) => {
      if (variadic) return args.slice(index).map((item) => this.encode(item, type));
      const isKeywords = index === parameters.length - 1 && this.types[type.fqn]?.datatype;
      return [this.encode(args[index] ?? (isKeywords ? {} : null), type, true)];
    });
  }

  /** Python makes a struct of a `dict` only if it is the whole of an argument or of a struct's field. */
  private encode(value: any, declared: any, isWhole = false): unknown {
    if (typeof value !== 'object' || value === null) return value ?? null;
    if (value[REFERENCE]) return value[REFERENCE];
    const options: any[] = declared.union?.types ?? [declared];
    const element = options.find(({ collection }) => collection)?.collection.elementtype ?? ANY;
    if (Array.isArray(value)) return value.map((item) => this.encode(item, element));

    const named = options.map(({ fqn }) => this.types[fqn]).filter((type) => type?.kind === 'interface');
    const type = element === ANY ? (named.find(({ datatype }) => datatype) ?? named[0]) : undefined;
    if (!type) return { '$jsii.map': mapValues(value, (item) => this.encode(item, element)) };

    const fields = this.propertiesOf(type.fqn);
    const isOurs = type.assembly === 'cdktf-eks';
    if (this.style === 'dicts' && isOurs && !(isWhole && type.datatype && !declared.union)) {
      const entries = Object.entries(value).map(([key, item]) => [
        this.pythonNames.get(key) ?? key,
        this.encode(item, fields.find(({ name }) => name === key)?.type ?? ANY),
      ]);
      return { '$jsii.map': Object.fromEntries(entries) };
    }
    if (!type.datatype) return this.implement(type, value);
    const data = fields.map(({ name, type: field }) => [name, this.encode(value[name], field, true)]);
    return { '$jsii.struct': { fqn: type.fqn, data: Object.fromEntries(data) } };
  }

  /** As a class with `@jsii.implements`. */
  private implement(type: any, object: object): unknown {
    const overrides = Object.entries(object).map(([name, member]) =>
      typeof member === 'function' ? { method: name } : { property: name },
    );
    const reference = this.kernel.request({ api: 'create', fqn: 'Object', interfaces: [type.fqn], overrides });
    this.implementations.set(reference['$jsii.byref'], object);
    return reference;
  }
}

function mapValues(map: object, convert: (item: unknown) => unknown): object {
  return Object.fromEntries(Object.entries(map).map(([key, item]) => [key, convert(item)]));
}
