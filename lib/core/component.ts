import { Aspects, type ITerraformDependable, TerraformStack } from 'cdktf';
import { Construct, type IConstruct } from 'constructs';
import { Checks, show } from './checks';
import { refuseCycles } from './cycles';
import { dependables, dependenciesOn, everythingUnder, isUsersElement } from './depends-on';
import { refuseOtherApp } from './environment';
import { Imports } from './imports';
import { MOVES_VARIABLE } from './memory';
import { isDeclared, originInStack, setOrigin } from './origin';
import { type Fields, fieldsOf, literal, mapOf, readProps, text } from './readers';
import { type Dependency, createData } from './resource';
import { sameInEveryCopy, shared } from './shared';
import { isToken } from './tokens';

/** Props of every construct. */
export interface ComponentProps {
  /**
   * The construct's former path within its stack, such as `General` or `Platform/General`. Its addresses and derived
   * names stay those of that path, so a rename plans nothing. Keep it, unchanged, through later renames too.
   * @default - the construct has not moved
   */
  readonly movedFrom?: string;

  /**
   * What else must exist before this construct and until it is gone. It overrides the default order.
   * @default - nothing
   */
  readonly dependsOn?: ITerraformDependable[];

  /**
   * Running resources that the construct takes over, with the id by which their provider imports each. A key is a
   * resource type, then a name or an ARN if there are several: `aws_eks_addon coredns`. Remove it after the apply.
   * @default - everything is created
   */
  readonly imports?: Record<string, string>;
}

export const COMPONENT_FIELDS: Fields<ComponentProps> = {
  movedFrom: literal(
    text({
      pattern: /^[^/]+(\/[^/]+)*$/,
      expected: "the construct's former path within its stack, such as Platform/General",
      maxLength: 1024,
      clean: (path) => path.trim().replace(/^\/|\/$/g, ''),
    }),
  ),
  dependsOn: dependables,
  imports: mapOf(text(), text({ trustTokens: true })),
};

/** The base of this library's constructs. Any of them can stand in a `dependsOn` list. */
export abstract class Component extends Construct implements ITerraformDependable {
  /**
   * What `dependsOn` names, here or on a construct of the user's above this one.
   * @internal
   */
  public readonly _after: Dependency[];

  public constructor(scope: Construct, id: string, props?: ComponentProps) {
    if (!Construct.isConstruct(scope) || typeof id !== 'string') {
      throw new Error(
        `${new.target.name} takes a scope, an id and props: new ${new.target.name}(stack, 'Id', { ... }).`,
      );
    }
    super(scope, id);
    refuseOtherApp(this);
    const checks = new Checks(this);
    const {
      movedFrom,
      dependsOn = [],
      imports,
    } = readProps(checks, fieldsOf(COMPONENT_FIELDS), {
      movedFrom: props?.movedFrom,
      dependsOn: props?.dependsOn,
      imports: props?.imports,
    });
    if (!this.node.scopes.some(TerraformStack.isStack) && movedFrom === undefined && dependsOn.length === 0) {
      // A user's construct may hold whole stacks.
      this._after = [];
      return;
    }
    takePlace(checks, movedFrom);
    if (imports) {
      new Imports(this, imports);
    }
    const own = dependenciesOn(dependsOn, this);
    const parent = scope.node.scopes.reverse().find((each): each is Component => each instanceof Component);
    this._after = [...(parent?._forParts ?? []), ...own];
    if (own.length > 0) {
      Aspects.of(this).add({ visit: (node) => holdBack(node, own) });
    }
  }

  /** What `dependsOn` waits for: a marker resource that follows everything this construct creates. */
  public get fqn(): string {
    refuseCycles(this);
    return shared(this, 'Ready', (id) => {
      const addresses = (): string[] => this._completion().flatMap((each) => each.addresses());
      const marker = createData(this, id, {}, { dependsOn: [{ addresses }] });
      // cdktf reads `fqn` while it renders, too late for a new element under `Testing.synth`. Overrides come last.
      const edges = { creationStack: [], resolve: () => marker.waitsFor() };
      TerraformStack.of(this).addOverride(`resource.${marker.address}.depends_on`, edges);
      return marker;
    }).fqn;
  }

  /**
   * What must exist for this construct to be complete.
   * @internal
   */
  public _completion(): Dependency[] {
    return everythingUnder(this);
  }

  /**
   * What the constructs inside this one wait for.
   * @internal
   */
  protected get _forParts(): Dependency[] {
    return this._after;
  }
}

sameInEveryCopy('Component', Component);

function holdBack(node: IConstruct, dependencies: Dependency[]): void {
  if (isUsersElement(node)) {
    node.dependsOn = [...new Set([...(node.dependsOn ?? []), ...dependencies.flatMap((each) => each.addresses())])];
  }
}

/** Settles the path from which the construct's addresses and names come. */
function takePlace(checks: Checks, movedFrom?: string): void {
  const construct = checks.scope;
  checks.require(
    !construct.node.path.includes('{TfToken[') && !isToken(construct.node.path),
    () =>
      'id holds a token, or that of a construct above it does, so its addresses would shift from one synth to the next. Write the id in the code, and give the token to a prop such as name.',
  );
  checks.done();
  if (movedFrom !== undefined) {
    setOrigin(construct, movedFrom);
    publishMove(construct, movedFrom);
  }
  const origin = originInStack(construct);
  const holders = shared(TerraformStack.of(construct), 'Origins', () => new Map<string, Construct>());
  const rival = holders.get(origin);
  checks.require(!rival || !isDeclared(rival), () =>
    movedFrom === undefined
      ? `id (${show(construct.node.id)}) is taken: ${rival?.node.path} has moved from here, and keeps these addresses. Choose another id.`
      : `movedFrom (${show(movedFrom)}) would give it the addresses of ${rival?.node.path}. Give that one another id, or correct movedFrom.`,
  );
  checks.done();
  holders.set(origin, construct);
}

/** A plan has only first paths, in addresses and the memory. A variable reaches it too, and changes nothing in the state. */
function publishMove(construct: IConstruct, from: string): void {
  const stack = TerraformStack.of(construct);
  const moves = shared(stack, MOVES_VARIABLE, (id): Record<string, string> => {
    const paths = {};
    stack.addOverride(`variable.${id}`, { description: 'For cdktf-eks review. Do not set it.', default: paths });
    return paths;
  });
  moves[from] = construct.node.path.slice(stack.node.path.length + 1);
}
