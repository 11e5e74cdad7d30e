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
  private readonly candidates = new Map<string, string[]>();
  private readonly exactPaths = new Map<string, Map<string, string>>();
  /** The first paths, with their stack, of the constructs that no longer declare one of their Kubernetes objects. */
  private readonly losers: Set<string>;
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
    // lib/helm/manifests/holdings.ts keeps a time and the holder under a key for each object.
    const [was, now] = [change?.before, change?.after].map((values) => at(values, 'input'));
    const lost = isObject(was) && isObject(now) ? Object.keys(was).filter((key) => !(key in now)) : [];
    this.losers = new Set(lost.map((key) => textOf(this.memory[key]).replace(/^\S* /, '')));
    const moves = at(variables, `${MOVES_VARIABLE}.value`);
    this.moves = new Map(isObject(moves) ? Object.entries(moves) : []);
  }

  /** The present path of the resource's construct, with its stack. Undefined if that is not one of this library. */
  public pathOf(change: Change): string | undefined {
    const origin = this.originOf(change);
    return origin && this.inStack(this.moved(origin));
  }

  /** Whether the resource's construct declares fewer of its old objects, which shows also while its values do not. */
  public losesObjects(change: Change): boolean {
    const origin = this.originOf(change);
    return origin !== undefined && this.losers.has(this.inStack(origin));
  }

  /** Whether it is one of our records in the state, which are nothing in AWS or Kubernetes. */
  public isRecord(change: Change): boolean {
    return change.type === 'terraform_data' && (LOOSE_RECORD.test(change.name) || this.pathOf(change) !== undefined);
  }

  private isConstruct(path: string): boolean {
    return Memory.keyOfConstruct(path) in this.memory;
  }

  private inStack(path: string): string {
    return [textOf(this.memory[Memory.key('stack')]), path].filter(Boolean).join('/');
  }

  private originOf({ name }: Change): string | undefined {
    return this.origins.getOrInsertComputed(name, () => {
      const ids = HASH.test(name) ? name.replace(HASH, '').split('_') : [];
      const splits = ids
        .map((_id, index) => ({
          stem: ids.slice(0, ids.length - index).join('_'),
          rest: ids.slice(ids.length - index),
        }))
        .filter(({ stem }) => this.pathsOf(stem).length > 0);
      if (splits.length === 0) {
        return CLUSTER_ELSEWHERE.test(ids[0] ?? '') ? ids[0] : undefined;
      }
      const exact = splits.values().map(({ stem, rest }) => this.byLogicalId(stem, rest).get(name));
      return exact.find(Boolean) ?? this.pathsOf(splits[0].stem)[0];
    });
  }

  /** The constructs whose resources' logical ids may start so. */
  private pathsOf(stem: string): string[] {
    return this.candidates.getOrInsertComputed(stem, () => {
      // A construct that holds nothing with a name has only a key in the memory, and no path.
      const guesses = [stem.replaceAll('_', '/'), stem].filter((path) => this.isConstruct(path));
      return [...new Set([...(this.pathsByStem.get(stem) ?? []), ...guesses])];
    });
  }

  /** The hash tells apart those whose ids differ only in dropped characters, as do all ids in another script. */
  private byLogicalId(stem: string, rest: string[]): Map<string, string> {
    return this.exactPaths.getOrInsertComputed([stem, ...rest].join('/'), () => {
      const idsOf = (path: string): string[] =>
        [rest, [...rest, 'Resource']].map((ids) => this.logicalId([path, ...ids].join('/')));
      return new Map(this.pathsOf(stem).flatMap((path) => idsOf(path).map((id) => [id, path] as const)));
    });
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
