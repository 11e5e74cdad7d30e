// To Terraform a rename is a deletion and an addition. These rules notice one at plan, and ask for `movedFrom`.
import { TerraformStack } from 'cdktf';
import type { IConstruct } from 'constructs';
import { createLocal } from './blocks';
import { mapLeaves, mapValues, sortedBy } from './data';
import { existenceOf } from './existence';
import { type Expression, deferred, hcl, source } from './expression';
import { Memory, PLAN_TIME } from './memory';
import { isDeclared, originInStack } from './origin';
import { shared } from './shared';
import { isToken } from './tokens';

/** What tells a construct from others, whatever its path. */
interface Marks {
  /** Of real things that it holds. */
  readonly names: string[];
  traits?: string;
  cluster?: string;
}

/** The constructs that bear one mark, by their paths within the stack. */
interface Bearers {
  readonly paths: string[];
  readonly isName: boolean;
  /** For traits, a key for each bearer: the memory holds since when there has been a first, a second and so on. */
  readonly seats: string[];
}

/** A stack's constructs as the plan sees them. The keys are those of the memory. */
interface Census {
  readonly marks: Record<string, Bearers>;
  /** By path. Under `key` are the time of its first plan and its cluster, and under `traits` since when it has had those. */
  readonly constructs: Record<string, { readonly key: string; readonly cluster: string; readonly traits: string }>;
}

/** Refuses a plan in which a real thing, such as `release default/app`, passes from one construct to another. */
export function knownByName(construct: IConstruct, name: string): void {
  marksOf(construct).names.push(name);
}

/**
 * For a construct whose names may change with its path: refuses a plan that deletes one construct and adds another
 * with the same traits. Choose traits that a rename would leave alone, and an unrelated construct would not share.
 */
export function knownByTraits(construct: IConstruct, kind: string, ...traits: unknown[]): void {
  marksOf(construct).traits = `${kind} ${JSON.stringify(mapLeaves(traits, (leaf) => (isToken(leaf) ? '' : leaf)))}`;
}

/** Refuses a plan that gives the construct to another cluster, which is named by its construct's first path. */
export function knownByCluster(construct: IConstruct, name: string): void {
  marksOf(construct).cluster = name;
}

/** For a construct that we declare ourselves, which users cannot rename and which moves with its parent. */
export function asPart<T extends IConstruct>(construct: T): T {
  marksIn(TerraformStack.of(construct)).delete(construct);
  return construct;
}

function marksOf(construct: IConstruct): Marks {
  const all = marksIn(TerraformStack.of(construct));
  const marks = all.get(construct) ?? { names: [] };
  all.set(construct, marks);
  return marks;
}

function marksIn(stack: TerraformStack): Map<IConstruct, Marks> {
  return shared(stack, 'EksConstructs', (id) => {
    const all = new Map<IConstruct, Marks>();
    const census = deferred(() => censusOf(all));
    const local = createLocal(stack, id, census);
    Memory.of(stack).hold(() => remembered(censusOf(all)));
    refuseRenames(stack, local);
    refuseChangesOfCluster(stack, local);
    return all;
  });
}

function censusOf(all: Map<IConstruct, Marks>): Census {
  const present = [...all]
    .filter(([construct]) => isDeclared(construct) && existenceOf(construct) !== false)
    .map(([construct, { names, traits, cluster = '' }]) => ({
      path: originInStack(construct),
      names,
      cluster,
      traits: traits && `${cluster} ${traits}`,
    }));
  const inOrder = sortedBy(present, ({ path }) => path);
  const byMark = new Map<string, Bearers>();
  for (const { path, names, traits } of inOrder) {
    for (const mark of traits ? [...names, traits] : names) {
      const { paths, isName, seats } = byMark.getOrInsert(mark, { paths: [], isName: mark !== traits, seats: [] });
      paths.push(path);
      seats.push(...(isName ? [] : [Memory.key(`seat ${mark} ${paths.length}`)]));
    }
  }
  // With their number in the key, adding or deleting one of several that are alike starts a new record.
  const marks = [...byMark].map(([mark, bearers]) => [Memory.key(`of ${mark} ${bearers.paths.length}`), bearers]);
  const constructs = inOrder
    .filter(({ traits, cluster }) => traits ?? cluster)
    .map(({ path, cluster, traits }) => [
      path,
      { key: Memory.keyOfConstruct(path), cluster, traits: Memory.key(`is ${traits} ${path}`) },
    ]);
  return { marks: Object.fromEntries(marks), constructs: Object.fromEntries(constructs) };
}

function remembered({ marks, constructs }: Census): Record<string, unknown> {
  const arrivals = Object.values(constructs).flatMap(({ key, cluster, traits }) => [
    [key, `${PLAN_TIME.text} ${cluster}`],
    [traits, PLAN_TIME],
  ]);
  const seats = Object.values(marks).flatMap((bearers) => bearers.seats.map((key) => [key, PLAN_TIME]));
  return { ...mapValues(marks, ({ paths }) => paths.join('\n')), ...Object.fromEntries([...arrivals, ...seats]) };
}

function refuseRenames(stack: TerraformStack, census: Expression): void {
  const memory = Memory.of(stack);
  const firstId = memory.first('stack', stack.node.path);
  memory.ensure(
    stack,
    hcl`(${firstId} == ${stack.node.path})`,
    `The stack's id ("${stack.node.path}") was "${firstId}". Derived names hold it, so what has one would be deleted and made again. Restore it.`,
  );
  const isNew = (key: Expression): Expression => hcl`startswith(self.input[${key}], ${PLAN_TIME})`;
  const since = (field: string): Expression => isNew(hcl`${census}.constructs[path].${source(field)}`);
  // A construct that is still declared, or is not new, has only been edited to resemble another.
  const earlier = source('split("\\n", self.input[key])');
  const gone = hcl`[for path in ${earlier} : format("\"%s\"", path) if mark.isName ? !contains(mark.paths, path) : !can(${census}.constructs[path])]`;
  const come = hcl`[for path in mark.paths : format("\"%s\"", path) if try(mark.isName ? !contains(${earlier}, path) : ${since('key')}, false)]`;
  // That record of paths can be new, or stale. But a seat that was taken has lost its bearer if too few have stayed.
  const stayed = hcl`length([for path in mark.paths : path if !${since('traits')}])`;
  const isVacated = hcl`try(!${isNew(source('mark.seats[stayed]'))}, false)`;
  const isAnyEdited = hcl`anytrue([for each in ${census}.constructs : ${isNew(source('each.traits'))} && !${isNew(source('each.key'))}])`;
  const unnamed = hcl`[for stayed in (mark.isName ? [] : [${stayed}]) : "another like it" if ${isVacated} && !edited]`;
  const pairs = hcl`flatten([for edited in [${isAnyEdited}] : [for key, mark in ${census}.marks : {gone = coalescelist(${gone}, ${unnamed}, [""]), come = ${come}}]])`;
  const renames = hcl`distinct([for pair in ${pairs} : format("%s takes the place of %s", join(", ", pair.come), join(", ", pair.gone)) if pair.gone[0] != "" && length(pair.come) > 0])`;
  memory.ensure(
    stack,
    hcl`(length(${renames}) == 0)`,
    `${hcl`join("; ", ${renames})`}, which would be deleted and made again. ` +
      'If it was renamed or moved, give it movedFrom with its former path, and keep that. If it is another one, delete and add in separate applies.',
  );
}

function refuseChangesOfCluster(stack: TerraformStack, census: Expression): void {
  const was = source('regex("^\\\\S* (?s:(.*))", self.input[each.key])[0]');
  const changes = hcl`[for path, each in ${census}.constructs : format("cluster (\"%s\") of \"%s\" was \"%s\"", each.cluster, path, ${was}) if each.cluster != "" && !contains(["", each.cluster], ${was})]`;
  Memory.of(stack).ensure(
    stack,
    hcl`(length(${changes}) == 0)`,
    `${hcl`join("; ", ${changes})`}, and nothing moves between clusters. Restore it, declare another construct for the other cluster, and delete this one in a later apply.`,
  );
}
