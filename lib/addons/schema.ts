// What we know of an add-on's configuration. Most programs state none, and read no schema.
import { words } from '../core/data';
import { SCHEMA_TABLE } from './schema-table';

export interface Field {
  /** The initials of the types that it takes. Empty if it takes any. */
  readonly types: string;
  /** The words that it takes, if it takes no others. */
  readonly choices?: string[];
}

export interface SchemaMap {
  readonly fields: ReadonlyMap<string, Field>;
  /** Whether EKS lets other keys through. */
  readonly isOpen: boolean;
}

export interface AddonSchema {
  readonly newestVersion: string;
  /** By paths such as `/controller/resources`. The top is '', and the items of a list share its path. */
  readonly maps: ReadonlyMap<string, SchemaMap>;
}

const parsed = new Map<string, AddonSchema>();

export function schemaOf(addon: string): AddonSchema | undefined {
  return Object.hasOwn(SCHEMA_TABLE, addon) ? parsed.getOrInsertComputed(addon, parse) : undefined;
}

function parse(addon: string): AddonSchema {
  const [[newestVersion], ...rows] = SCHEMA_TABLE[addon].split(';').slice(0, -1).map(words);
  const maps = rows.map(([path, ...entries]): [string, SchemaMap] => [
    path.replace(/\/?:$/, ''),
    { fields: new Map(entries.filter((each) => each !== '*').map(fieldOf)), isOpen: entries.includes('*') },
  ]);
  return { newestVersion, maps: new Map(maps) };
}

function fieldOf(entry: string): [string, Field] {
  const [key, types = '', choices] = entry.split('=');
  return [key, { types, choices: choices?.split('|') }];
}
