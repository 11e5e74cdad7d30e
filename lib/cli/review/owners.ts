// Finds the construct of a resource. A plan has no paths, and a logical id drops characters of its own. But the stack's
// memory knows every construct: those that are declared after the plan, and those that are deleted before it.
import { TerraformStack } from 'cdktf';
import { Construct } from 'constructs';
import { MEMORY_ID, MOVES_VARIABLE, Memory } from '../../core/memory';
import type { Change, Plan } from './plan';
import { at, isObject, textOf } from './values';

const HASH = /_[0-9A-F]{8}$/;

/** What a stack holds of a cluster that another stack declares. */
const CLUSTER_ELSEWHERE = /^Cluster-[A-Za-z0-9-]*[0-9a-f]{8}$/;

/** Our records that belong to the stack, or to a construct that the memory does not know. */
const LOOSE_RECORD = /^Eks(Memory|NodeSettings)$|_(Ready|Checks)_[0-9A-F]{8}$/;

export class Owners {
  private readonly memory: Record<string, unknown>;
  private readonly moves: Map<string, unknown>;
  private readonly pathsByStem: Map<string, string[]>;
  private readonly origins = new Map<string, string | undefined>();
  /** Only its rule for logical ids is used. */
  private readonly stack = new TerraformStack(new Construct(undefined as never, ''), 'stack');

  public constructor({ changes, priorResources, variables }: Plan) {
    const address = `terraform_data.${MEMORY_ID}`;
    const change = changes.find((each) => each.address === address);
    const prior = at(
      priorResources.find((each) => at(each, 'address') === address),
      'values',
    );
    const inputs = [prior, change?.before, change?.after].map((values) => at(values, 'input')).filter(isObject);
    this.memory = Object.assign({}, ...inputs);
    const lines = inputs.flatMap(Object.values).flatMap((value) => textOf(value).split('\n'));
    const paths = [...new Set(lines)].filter((line) => this.isConstruct(line));
    this.pathsByStem = Map.groupBy(paths, (path) => this.logicalId(`${path}/Resource`).replace(HASH, ''));
    const moves = at(variables, `${MOVES_VARIABLE}.value`);
    this.moves = new Map(isObject(moves) ? Object.entries(moves) : []);
  }

  /** The present path of the resource's construct, with its stack. Undefined if that is not one of this library. */
  public pathOf({ name }: Change): string | undefined {
    const origin = this.origins.getOrInsertComputed(name, () => this.originOf(name));
    return origin && [textOf(this.memory[Memory.key('stack')]), this.moved(origin)].filter(Boolean).join('/');
  }

  /** Whether it is one of our records in the state, which are nothing in AWS or Kubernetes. */
  public isRecord(change: Change): boolean {
    return change.type === 'terraform_data' && (LOOSE_RECORD.test(change.name) || this.pathOf(change) !== undefined);
  }

  private isConstruct(path: string): boolean {
    return Memory.keyOfConstruct(path) in this.memory;
  }

  private originOf(name: string): string | undefined {
    const ids = HASH.test(name) ? name.replace(HASH, '').split('_') : [];
    const candidates = ids.flatMap((_id, index) => {
      const [head, rest] = [ids.slice(0, ids.length - index), ids.slice(ids.length - index)];
      // A construct that holds nothing with a name has only a key in the memory, and no path.
      const guesses = [head.join('/'), head.join('_')].filter((path) => this.isConstruct(path));
      const paths = new Set([...(this.pathsByStem.get(head.join('_')) ?? []), ...guesses]);
      return [...paths].map((path) => ({ path, whole: [path, ...rest].join('/') }));
    });
    // The hash tells apart those whose ids differ only in dropped characters.
    const isExact = ({ whole }: { whole: string }): boolean =>
      [whole, `${whole}/Resource`].some((path) => this.logicalId(path) === name);
    const found = (candidates.length > 1 && candidates.find(isExact)) || candidates[0];
    return found?.path ?? (CLUSTER_ELSEWHERE.test(ids[0] ?? '') ? ids[0] : undefined);
  }

  private logicalId(path: string): string {
    const [first, ...rest] = path.split('/').map((id) => id || '-');
    const root = new Construct(undefined as never, first);
    return this.stack.getLogicalId(rest.reduce((parent, id) => new Construct(parent, id), root).node);
  }

  private moved(origin: string): string {
    const ids = origin.split('/');
    const length = ids.findLastIndex((_id, index) => this.moves.has(ids.slice(0, index + 1).join('/'))) + 1;
    return length > 0
      ? [textOf(this.moves.get(ids.slice(0, length).join('/'))), ...ids.slice(length)].join('/')
      : origin;
  }
}
