import { Annotations, TerraformElement } from 'cdktf';
import type { IConstruct } from 'constructs';
import { type Condition, resolved } from './expression';
import { libraries } from './libraries';
import { areOpposites } from './opposites';
import { isToken } from './tokens';

/** A rule that only Terraform can decide. */
export interface Rule {
  readonly condition: Condition;
  readonly message: string;
}

const MOST_PROBLEMS_SHOWN = 30;
const MOST_CANDIDATES_SHOWN = 70;
const LONGEST_VALUE_SHOWN = 120;

/**
 * Gathers a construct's problems, to be thrown together. A message names the prop, the value and the remedy.
 * Rules about tokens become preconditions of the resource that is given these checks.
 */
export class Checks {
  private readonly planRules: Rule[] = [];
  private readonly lateRules: (() => Rule[])[] = [];
  private readonly problems = new Set<string>();

  public constructor(public readonly scope: IConstruct) {}

  /** What is left to the plan. Read it at synth. */
  public get rules(): Rule[] {
    const late = this.lateRules.flatMap((rules) => rules()).filter(({ condition }) => typeof condition !== 'boolean');
    return [...this.planRules, ...late.map((rule) => ({ ...rule, message: this.located(rule.message) }))];
  }

  public refuse(message: string): undefined {
    this.problems.add(message);
    return undefined;
  }

  /** Refuses now if the condition is false, and at plan if it is a token that turns out false. */
  public require(condition: Condition, message: () => string): void {
    if (condition === false) {
      this.refuse(message());
    } else if (condition !== true) {
      this.planRules.push({ condition, message: this.located(message()) });
    }
  }

  /** As `require`, for rules that need what may be declared later, such as the provider. */
  public requireAtSynth(rules: () => Rule[]): void {
    this.lateRules.push(rules);
    validate(this.scope, () => rules().find(({ condition }) => condition === false)?.message);
  }

  public warn(message: string): void {
    Annotations.of(this.scope).addWarning(resolved(this.scope, message));
  }

  /** For a warning that is found at synth, which may run more than once. */
  public warnOnce(message: string): void {
    const text = resolved(this.scope, message);
    if (!this.scope.node.metadata.some(({ data }) => data === text)) {
      this.warn(message);
    }
  }

  /** Throws if anything was refused. Call it before creating resources. */
  public done(): void {
    if (this.problems.size > 0) {
      throw this.error();
    }
  }

  public error(): Error {
    const lines = [...this.problems].slice(0, MOST_PROBLEMS_SHOWN).map((problem) => this.located(problem));
    const hidden = this.problems.size - lines.length;
    return new Error(resolved(this.scope, [...lines, ...(hidden > 0 ? [`and ${hidden} more`] : [])].join('\n')));
  }

  /** The message, headed by the construct's path. */
  public located(message: string): string {
    return `[${this.scope.node.path}] ${message}`;
  }
}

/** Registers a rule that spans constructs, so it runs at synth. It returns its problem, if it has one. */
export function validate(scope: IConstruct, rule: () => string | false | undefined): void {
  scope.node.addValidation({
    validate: () => {
      const problem = rule();
      return problem ? [resolved(scope, problem)] : [];
    },
  });
}

/** A value as a message shows it. A token shows as its value at plan. */
export function show(value: unknown): string {
  if (typeof value === 'string') {
    if (isToken(value)) {
      return `"${value}"`;
    }
    const isLong = value.length > LONGEST_VALUE_SHOWN;
    return isLong ? `${JSON.stringify(value.slice(0, 60))}... of ${value.length} characters` : JSON.stringify(value);
  }
  if (typeof value === 'object' && value !== null) {
    if (TerraformElement.isTerraformElement(value)) {
      return `the construct ${value.node.path}, not one of its values`;
    }
    return isToken(value) ? 'a token' : Array.isArray(value) ? 'a list' : 'an object';
  }
  return typeof value === 'function' ? 'a function' : String(value);
}

function closest(word: string, candidates: readonly string[]): string {
  const lowered = candidates.map((candidate) => candidate.toLowerCase());
  return candidates[lowered.indexOf(libraries.levenshtein().closest(word.toLowerCase(), lowered))];
}

/** The candidate that is spelt most like the word and does not mean its opposite, if there is one. */
function nearestInSense(word: string, candidates: readonly string[]): string | undefined {
  const typed = word.slice(0, LONGEST_VALUE_SHOWN);
  const candidate = candidates.length > 0 ? closest(typed, candidates) : undefined;
  return candidate !== undefined && areOpposites(typed, candidate)
    ? nearestInSense(
        typed,
        candidates.filter((each) => !areOpposites(typed, each)),
      )
    : candidate;
}

/** The candidate that is spelt most like the word. One that means its opposite is the last resort. */
export function nearest(word: string, candidates: readonly string[]): string {
  return nearestInSense(word, candidates) ?? candidates[0];
}

/** The candidate that the word is probably a misspelling of, if there is one. */
export function misspelling(word: string, candidates: readonly string[]): string | undefined {
  const candidate = nearestInSense(word, candidates);
  return candidate !== undefined && candidate !== word && distance(word, candidate) <= 2 ? candidate : undefined;
}

function distance(left: string, right: string): number {
  return libraries.levenshtein().distance(left.toLowerCase(), right.toLowerCase());
}

/** Names the nearest candidate if it is near, and otherwise all of a short list. */
export function suggestion(word: string, candidates: readonly string[]): string {
  const typed = word.slice(0, LONGEST_VALUE_SHOWN);
  const longer = candidates.filter((each) => typed.length > 3 && each.toLowerCase().includes(typed.toLowerCase()));
  const likely = misspelling(word, candidates) ?? nearestInSense(word, longer);
  const meant = likely ?? nearestInSense(word, candidates);
  const isNear = (each: string): boolean => distance(typed, each) <= Math.max(2, typed.length / 3);
  return meant !== undefined && (likely !== undefined || isNear(meant) || candidates.length > MOST_CANDIDATES_SHOWN)
    ? `Did you mean "${meant}"?`
    : `It takes ${[...candidates].sort().join(', ')}.`;
}

/** Refuses every key that is not a known one, and names the nearest that is. */
export function refuseUnknownKeys(checks: Checks, path: string, map: object, knownKeys: readonly string[]): void {
  for (const [key, value] of Object.entries(map)) {
    if (value !== undefined && !knownKeys.includes(key)) {
      checks.refuse(`${path || 'props'} has no key ${show(key)}. ${suggestion(key, knownKeys)}`);
    }
  }
}
