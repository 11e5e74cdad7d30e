// The program that is being worked out, and what becomes of each resource that was found.
import type { Found } from './inventory';

/** A construct or a variable of the program, or a member of one. It can stand anywhere in props. */
export class Reference {
  public constructor(
    public readonly target: Declaration,
    public readonly members: readonly string[] = [],
  ) {}

  public member(name: string): Reference {
    return new Reference(this.target, [...this.members, name]);
  }
}

/** A call of a static factory of the library, such as `OperatingSystem.bottlerocket({ … })`. */
export class Call {
  public constructor(
    public readonly type: string,
    public readonly method: string,
    public readonly argument?: unknown,
  ) {}
}

/** One `new Type(stack, id, props)`. Its props are data, `Reference`s and `Call`s; undefined ones are left out. */
export class Declaration {
  public readonly reference = new Reference(this);

  /** Without a module, the type is the library's. */
  public constructor(
    public readonly type: string,
    public readonly id: string,
    public readonly props: Record<string, unknown>,
    public readonly options: { readonly module?: string; readonly comment?: string },
  ) {}
}

/** When the user must do something by hand: before the first apply of the program, or after it. */
export type Moment = 'before' | 'after';

export interface Step {
  readonly moment: Moment;
  readonly text: string;
  /** Each is a program and its arguments, which are quoted when printed. */
  readonly commands: readonly (readonly string[])[];
}

/** cdktf leaves the first two out of addresses, and the stack already has the others. */
const RESERVED_ID = /^(Default|Resource|Aws|Eks(Memory|Environment))$/;

/** The last word of a type's name, such as `Group`. */
export const kindOf = (type: string): string => type.replace(/^.*(?=[A-Z])/, '');

export class Draft {
  public readonly declarations: Declaration[] = [];
  /** Further settings of the AWS provider, such as `defaultTags`. */
  public readonly provider: Record<string, unknown> = {};
  public readonly imported = new Set<Found>();
  /** With the reason. */
  public readonly left = new Map<Found, string>();
  /** Settings that differ from what is running, or that the program does not hold, by the resource's label. */
  public readonly notes: { readonly label: string; readonly text: string }[] = [];
  public readonly steps: Step[] = [];
  private readonly ids = new Set<string>();

  /** Declares a construct after those so far. Its id comes from a name, and is made unique. */
  public add(
    type: string,
    name: string,
    props: Record<string, unknown>,
    options: Declaration['options'] = {},
  ): Declaration {
    const words = name.match(/[A-Za-z0-9]+/g) ?? [type];
    const joined = words.map((word) => word[0].toUpperCase() + word.slice(1)).join('');
    // A name in Terraform cannot start with a digit.
    const wanted = RESERVED_ID.test(joined) ? joined + kindOf(type) : joined.replace(/^(?=\d)/, kindOf(type));
    let id = wanted;
    for (let count = 2; this.ids.has(id); count++) {
      id = `${wanted}${count}`;
    }
    this.ids.add(id);
    const declaration = new Declaration(type, id, props, options);
    this.declarations.push(declaration);
    return declaration;
  }

  /** Has one of the library's constructs import a resource. `which` tells apart several of one type in it. */
  public import(into: Declaration, found: Found, id: string, which?: string): void {
    const imports = (into.props.imports ??= {}) as Record<string, string>;
    imports[which === undefined ? found.type : `${found.type} ${which}`] = id;
    this.imported.add(found);
  }

  /** The resource keeps running, and the program does not manage it. The reason is a sentence. */
  public leave(found: Found, reason: string): void {
    this.left.set(found, reason);
  }

  public note({ label }: Found, text: string): void {
    this.notes.push({ label, text });
  }

  public step(moment: Moment, text: string, ...commands: (readonly string[])[]): void {
    this.steps.push({ moment, text, commands });
  }
}
