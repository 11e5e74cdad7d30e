// Synth cannot see the state, but a plan can: an input whose changes are ignored keeps its first value.
import { TerraformStack } from 'cdktf';
import type { IConstruct } from 'constructs';
import { sortedBy } from './data';
import { type Condition, type Expression, deferred, hcl, source } from './expression';
import { uniqueName } from './names';
import { type Resource, createRecord } from './resource';
import { shared } from './shared';

export const PLAN_TIME = source('plantimestamp()');

export const MEMORY_ID = 'EksMemory';

/** The variable that tells `cdktf-eks review` where constructs have moved to. */
export const MOVES_VARIABLE = 'EksMoves';

// Synth asks for each key many times, and a hash is slow.
const keys = new Map<string, string>();

/** One record of a stack's first values. A value is held for as long as the program has its key. */
export class Memory {
  private readonly record: Resource;
  private readonly notes: Record<string, string> = {};
  private readonly sources: (() => Record<string, unknown>)[] = [];

  public static of(scope: IConstruct): Memory {
    const stack = TerraformStack.of(scope);
    return shared(stack, MEMORY_ID, (id) => new Memory(stack, id));
  }

  /** The key for a meaning. It is in users' state, and can stand after a dot. */
  public static key(meaning: string): string {
    // A long meaning keeps only its end, which may start with a digit.
    return keys.getOrInsertComputed(meaning, () => uniqueName(meaning, 48).replace(/^\d/, 'n$&'));
  }

  /** The key that the memory has for each construct, by its first path within the stack. */
  public static keyOfConstruct(path: string): string {
    return Memory.key(`since ${path}`);
  }

  private constructor(stack: TerraformStack, id: string) {
    // Each rendering asks for the ignored keys and then resolves the input, so the values are gathered once for both.
    let held: Record<string, unknown> = {};
    const ignoreChanges = (): string[] => {
      held = Object.assign({}, ...this.sources.map((each) => each()));
      return Object.keys(held)
        .sort()
        .map((key) => `input.${key}`);
    };
    const input = deferred(() =>
      Object.fromEntries(sortedBy(Object.entries({ ...held, ...this.notes }), ([key]) => key)),
    );
    this.record = createRecord(stack, id, { input }, { ignoreChanges });
  }

  /** Replacing the record forgets all first values, and touches nothing else. */
  public get address(): string {
    return this.record.address;
  }

  /** A value is recorded only once this exists, so a first apply that fails before that can be corrected. */
  public waitFor(resource: Resource): void {
    this.record.dependOn(resource);
  }

  /** Holds a string, and returns its first value for use in `ensure`. The meaning starts with a letter. */
  public first(meaning: string, value: string): Expression {
    const key = Memory.key(meaning);
    this.hold(() => ({ [key]: value }));
    return source(`self.input.${key}`);
  }

  /** Records a string afresh at each apply, for a later program to ask for with `first`. */
  public note(meaning: string, value: string): void {
    this.notes[Memory.key(meaning)] = value;
  }

  /** Whether this plan is the first to have the meaning, for use in `ensure`. */
  public isNew(meaning: string): Expression {
    return hcl`(${this.first(meaning, PLAN_TIME.text)} == ${PLAN_TIME})`;
  }

  /** Holds strings that are known only at synth, by their keys. In `ensure` they are under `self.input`. */
  public hold(values: () => Record<string, unknown>): void {
    this.sources.push(values);
  }

  /** Fails the plan, but not a destroy, unless the condition holds. The message is headed by the scope's path. */
  public ensure(scope: IConstruct, condition: Condition, message: string): void {
    this.record.ensure(condition, message, scope);
  }
}
