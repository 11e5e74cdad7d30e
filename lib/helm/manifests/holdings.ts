// Which construct holds which object. To Helm a move is a deletion from one release and an addition to another.
import { TerraformStack } from 'cdktf';
import type { IConstruct } from 'constructs';
import type { ClusterContext } from '../../context/context';
import { createLocal } from '../../core/blocks';
import type { Checks } from '../../core/checks';
import { sortedBy } from '../../core/data';
import { type Expression, deferred, hcl, source } from '../../core/expression';
import { Memory, PLAN_TIME } from '../../core/memory';
import { isDeclared, originOf } from '../../core/origin';
import { shared, sharedIfAny } from '../../core/shared';
import { isBuiltIn } from './kinds';
import { type Manifest, POLICY, titleOf } from './manifest';

interface Holding {
  readonly construct: IConstruct;
  readonly manifest: Manifest;
  /** For a custom kind, which may have no namespace whatever the program says: its title without one. */
  readonly bareTitle?: string;
}

/** An object as the plan sees it. Under each key the memory holds since when that has been true. */
interface Entry {
  readonly title: string;
  readonly holder: string;
  /** With its first holder after the time. */
  readonly declared: string;
  readonly here: string;
  readonly kept?: string;
}

/** Refuses now an object that is declared twice, in any stack, and at plan one that a move would delete. */
export function holdObjects(checks: Checks, context: ClusterContext, manifests: Manifest[], namespace: string): void {
  const construct = checks.scope;
  const holdings = shared(context.state.construct, 'objects', () => new Map<string, Holding>());
  for (const manifest of manifests) {
    const title = titleOf(checks, manifest, namespace);
    // Two stacks may each have a variable of one name.
    const key = title.includes('${') ? `${title} of ${context.aws.stack.node.path}` : title;
    const rival = holdings.get(key);
    if (rival && isDeclared(rival.construct)) {
      const owner = rival.construct === construct ? '' : ` of ${rival.construct.node.path}`;
      checks.refuse(`${manifest.place} declares ${title}, as does ${rival.manifest.place}${owner}. Keep one.`);
    } else {
      const bareTitle = isBuiltIn(manifest) ? undefined : titleOf(checks, manifest);
      holdings.set(key, { construct, manifest, bareTitle });
    }
  }
  context.shared('Objects', (id) => refuseMoves(context, id, holdings));
}

/** The construct that declares the object of a title. Call it at synth. */
export function holderOfObject({ state }: ClusterContext, title: string): IConstruct | undefined {
  const holder = sharedIfAny<Map<string, Holding>>(state.construct, 'objects')?.get(title)?.construct;
  return holder && isDeclared(holder) ? holder : undefined;
}

function entriesOf(cluster: string, holdings: Map<string, Holding>): Entry[] {
  const present = [...holdings].filter(([, { construct }]) => isDeclared(construct));
  const namesakes = Map.groupBy(present, ([, { bareTitle }]) => bareTitle);
  const entries = present.flatMap(([fullTitle, { construct, manifest, bareTitle }]) => {
    const holder = originOf(construct);
    const titles = bareTitle && namesakes.get(bareTitle)?.length === 1 ? [fullTitle, bareTitle] : [fullTitle];
    return titles.map((title) => ({
      title,
      holder,
      declared: Memory.key(`object ${cluster} ${title}`),
      here: Memory.key(`object ${cluster} ${title} in ${holder}`),
      kept: manifest.isKept ? Memory.key(`object ${cluster} ${title} kept`) : undefined,
    }));
  });
  return sortedBy(entries, ({ title }) => title);
}

/** The objects of other stacks are remembered too, so that the stack which would delete one refuses. */
function refuseMoves({ scope, state }: ClusterContext, id: string, holdings: Map<string, Holding>): void {
  const stack = TerraformStack.of(scope);
  const memory = Memory.of(stack);
  const entries = (): Entry[] => entriesOf(originOf(state.construct), holdings);
  const local = createLocal(scope, id, deferred(entries));
  const now = PLAN_TIME.text;
  memory.hold(() =>
    Object.fromEntries(
      entries().flatMap(({ holder, declared, here, kept }) => [
        [declared, `${now} ${holder}`],
        [here, now],
        ...(kept ? [[kept, now]] : []),
      ]),
    ),
  );
  const first = (key: keyof Entry): Expression => source(`self.input[each.${key}]`);
  const isNew = (key: keyof Entry): Expression => hcl`startswith(${first(key)}, ${PLAN_TIME})`;
  const was = hcl`regex("^\\S* (?s:(.*))", ${first('declared')})[0]`;
  const isLost = hcl`${isNew('here')} && !${isNew('declared')} && try(${isNew('kept')}, true) && startswith(${was}, ${`${stack.node.path}/`})`;
  const moves = hcl`[for each in ${local} : format("%s would move from %s to %s", each.title, ${was}, each.holder) if ${isLost}]`;
  memory.ensure(
    stack,
    hcl`(length(${moves}) == 0)`,
    `${hcl`join("; ", ${moves})`}, and Helm would delete it. To keep it, give it the annotation ${POLICY}: keep where it was, apply, and then move it with the annotation. ` +
      'To make it again, remove and add it in separate applies. If the whole construct was renamed, give it movedFrom.',
  );
}
