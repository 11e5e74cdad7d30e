// AWS's answers, spelt as the provider spells them in a state.
import type { Found, Values } from '../../inventory';

/** Their keys are the user's. */
const MAPS = ['tags', 'labels', 'required_claims'];

/** A resource, and the stack that its reserved tags name. */
export interface Described extends Found {
  readonly stack?: string;
}

function snake(name: string): string {
  return name
    .replace('ARN', 'Arn')
    .replace(/(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, '_')
    .toLowerCase();
}

/** Tags come as a map from some services, and as a list from others. */
function allTags(tags: Values | Values[] = {}): Values {
  return Array.isArray(tags) ? Object.fromEntries(tags.map(({ Key, Value }) => [Key, Value ?? ''])) : tags;
}

export function isReserved(tagKey: string): boolean {
  return tagKey.startsWith('aws:');
}

function ownTags(tags?: Values): Values {
  return Object.fromEntries(Object.entries(allTags(tags)).filter(([key]) => !isReserved(key)));
}

/** Names go into snake case, and a structure becomes a block, which is a list of one. */
export function spelt(answer: Values): Values {
  const spell = (value: unknown): unknown => (typeof value === 'object' && value !== null ? spelt(value) : value);
  const entries = Object.entries(answer).map(([key, value]) => {
    const name = snake(key);
    if (MAPS.includes(name)) {
      return [name, name === 'tags' ? ownTags(value) : value];
    }
    const isStructure = typeof value === 'object' && value !== null && !Array.isArray(value);
    return [name, isStructure ? [spelt(value)] : Array.isArray(value) ? value.map(spell) : value];
  });
  return Object.fromEntries(entries) as Values;
}

/** A state has an empty list for each block that is not there. */
export function noBlocks(...names: string[]): Values {
  return Object.fromEntries(names.map((name) => [name, []]));
}

/** `tags` are as AWS gave them. The id is the one that the provider gives it. */
export function described(type: string, id: string, values: Values, tags?: Values): Described {
  const own = ownTags(tags);
  return {
    type,
    label: id,
    values: { ...values, id, tags: own, tags_all: own },
    secrets: [],
    stack: allTags(tags)['aws:cloudformation:stack-name'],
  };
}
