// Reads a plan. Source: "JSON Output Format", in the manuals of Terraform and OpenTofu.
import { printable } from '../printable';
import { Refusal } from '../refusal';
import { at, isMarked, isObject, itemsOf, textOf, withUnknowns } from './values';

export type Action = 'keep' | 'create' | 'update' | 'replace' | 'delete' | 'forget';

const ACTIONS = new Map<string, Action>([
  ['no-op', 'keep'],
  ['create', 'create'],
  ['update', 'update'],
  ['delete', 'delete'],
  ['forget', 'forget'],
  ['create delete', 'replace'],
  ['delete create', 'replace'],
  ['create forget', 'forget'],
  ['forget create', 'forget'],
]);

const HOW = 'Run `terraform plan -out=plan`, and pass what `terraform show -json plan` prints.';

/** What the plan does to one instance of a managed resource, which may be nothing. */
export class Change {
  public readonly address: string;
  public readonly type: string;
  /** Its logical id. Empty within a module, where this library has nothing. */
  public readonly name: string;
  public readonly action: Action;
  public readonly isNewFirst: boolean;
  /** Whether this is an old object, which an unfinished replacement has left. */
  public readonly isDeposed: boolean;
  public readonly isImported: boolean;
  public readonly isMoved: boolean;
  /** Terraform's `action_reason`. */
  public readonly reason: string;
  /** The arguments whose change replaces it. */
  public readonly forcing: string[];
  public readonly before: unknown;
  private readonly change: unknown;
  private planned?: unknown;

  /** `provider` is the key of its provider's configuration, which tells one cluster's releases from another's. */
  public constructor(
    entry: unknown,
    public readonly provider?: unknown,
  ) {
    this.change = at(entry, 'change');
    this.address = textOf(at(entry, 'address'));
    this.type = textOf(at(entry, 'type'));
    const actions = itemsOf(at(this.change, 'actions')).map(textOf).join(' ');
    const action = ACTIONS.get(actions);
    if (!this.address || !this.type || !actions) {
      throw new Refusal(`One of the plan's resource_changes lacks its address, type or actions. ${HOW}`);
    }
    if (!action) {
      const what = `${this.address.slice(0, 300)} has the action "${actions.slice(0, 50)}"`;
      throw new Refusal(printable(`${what}, which this release of cdktf-eks does not know. Upgrade it.`));
    }
    this.name = at(entry, 'module_address') ? '' : textOf(at(entry, 'name'));
    this.action = action;
    this.isNewFirst = actions === 'create delete';
    this.isDeposed = Boolean(at(entry, 'deposed'));
    this.isImported = Boolean(at(this.change, 'importing'));
    this.isMoved = (at(entry, 'previous_address') ?? this.address) !== this.address;
    this.reason = textOf(at(entry, 'action_reason'));
    this.forcing = [...new Set(itemsOf(at(this.change, 'replace_paths')).map((path) => textOf(at(path, '0'))))];
    this.before = at(this.change, 'before');
  }

  /** With `UNKNOWN` for what only the apply will know. */
  public get after(): unknown {
    return (this.planned ??= withUnknowns(at(this.change, 'after'), at(this.change, 'after_unknown')));
  }

  /** A plan holds sensitive values in clear. A mark on either side counts, as an import's old values have none. */
  public isSensitive(path: string): boolean {
    return ['before_sensitive', 'after_sensitive'].some((side) => isMarked(at(this.change, side), path));
  }

  /** A text or a number that may be printed: it is known, and not sensitive. */
  public shown(side: 'before' | 'after', path: string): string | undefined {
    const value = at(this[side], path);
    const isScalar = typeof value === 'number' || textOf(value) !== '';
    return isScalar && !this.isSensitive(path) ? String(value) : undefined;
  }
}

/** A condition that the plan has found to be false. */
export interface Failure {
  readonly address: string;
  /** Terraform withholds one that would hold a sensitive value. */
  readonly message: string;
  /** Whether it is of a `check` block, which does not stop the plan. */
  readonly isWarning: boolean;
}

export interface Plan {
  readonly changes: Change[];
  /** What the plan found to have been deleted outside Terraform. */
  readonly vanished: Change[];
  readonly failures: Failure[];
  readonly isErrored: boolean;
  /** Whether `-target` or deferred changes leave something to a later plan. OpenTofu does not say. */
  readonly isPartial: boolean;
  readonly variables: unknown;
  /** The root module's resources before the plan, also those that it does not look at. */
  readonly priorResources: unknown[];
}

export function planOf(json: unknown): Plan {
  checkFormat(json);
  const declared = itemsOf(at(json, 'configuration.root_module.resources'));
  const providers = new Map(declared.map((each) => [at(each, 'address'), at(each, 'provider_config_key')]));
  return {
    changes: itemsOf(at(json, 'resource_changes'))
      .filter((entry) => at(entry, 'mode') !== 'data' && at(entry, 'mode') !== 'ephemeral')
      .map((entry) => new Change(entry, providers.get(textOf(at(entry, 'address')).replace(/\[.*/s, '')))),
    vanished: itemsOf(at(json, 'resource_drift'))
      .filter((entry) => at(entry, 'change.actions.0') === 'delete')
      .map((entry) => new Change(entry)),
    failures: itemsOf(at(json, 'checks')).flatMap(failuresOf),
    isErrored: at(json, 'errored') === true,
    isPartial: at(json, 'complete') === false,
    variables: at(json, 'variables'),
    priorResources: itemsOf(at(json, 'prior_state.values.root_module.resources')),
  };
}

function checkFormat(json: unknown): void {
  const has = (...keys: string[]): boolean => isObject(json) && keys.some((key) => key in json);
  if (!has('format_version') || !has('planned_values', 'resource_changes', 'errored')) {
    const isState = has('format_version', 'lineage');
    const what = isState ? 'a state, not a plan' : has('resource') ? 'a configuration, not a plan' : 'not a plan';
    throw new Refusal(`The input is ${what}. ${HOW}`);
  }
  if (!/^[01]\./.test(textOf(at(json, 'format_version')))) {
    throw new Refusal("The plan's format_version is not 1, which this release of cdktf-eks reads. Upgrade it.");
  }
  if (!Array.isArray(at(json, 'resource_changes') ?? [])) {
    throw new Refusal(`The plan's resource_changes is not a list. ${HOW}`);
  }
}

function failuresOf(check: unknown): Failure[] {
  const isWarning = at(check, 'address.kind') === 'check';
  return itemsOf(at(check, 'instances')).flatMap((instance) => {
    const address = textOf(at(instance, 'address.to_display'));
    const messages = itemsOf(at(instance, 'problems')).map((problem) => textOf(at(problem, 'message')));
    return messages.filter(Boolean).map((message) => ({ address, message, isWarning }));
  });
}
