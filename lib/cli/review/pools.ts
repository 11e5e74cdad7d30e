// What a plan does to the nodes of Karpenter and Auto Mode, which replace those that have drifted from their pool or class.
// Source: karpenter.sh, "Disruption".
import { isDeepStrictEqual } from 'node:util';
import { EKS } from '../../controllers/auto-mode/dialect';
import { CAPACITY_TYPE, INSTANCE_TYPE } from '../../controllers/karpenter/requirements';
import {
  type Cause,
  type Sides,
  type Signs,
  ableTo,
  because,
  causeOf,
  changedProps,
  likeliest,
  named,
  settingCause,
} from './causes';
import { type Finding, Gravity, ROLLING, findingOf } from './finding';
import { classCauses, machinesOf } from './machines';
import { type ObjectChange, isKept, titleOf } from './objects';
import type { Surroundings } from './surroundings';
import { UNKNOWN, at, holds, ifKnown, itemsOf, keysOf, surelyDiffers, textOf, within } from './values';
import { quoted, sentence } from './wording';

const CLASS_KINDS = ['EC2NodeClass', 'NodeClass'];

/** A node drifts from these only if they no longer admit it. */
const CHOICES = ['requirements', 'subnetSelectorTerms', 'securityGroupSelectorTerms'];

function requirement(...keys: string[]): (spec: unknown) => unknown {
  return (spec) =>
    ifKnown(at(spec, 'template.spec.requirements'), (all) =>
      itemsOf(all).filter((each) => keys.includes(textOf(at(each, 'key')))),
    );
}

const POOL: Signs = {
  labels: 'template.metadata.labels',
  annotations: 'template.metadata.annotations',
  taints: 'template.spec.taints',
  startupTaints: 'template.spec.startupTaints',
  expireAfter: 'template.spec.expireAfter',
  terminationGracePeriod: 'template.spec.terminationGracePeriod',
  nodeClass: 'template.spec.nodeClassRef',
  limits: 'limits',
  weight: 'weight',
  replicas: 'replicas',
  disruption: 'disruption',
};

const REQUIREMENTS: Signs = {
  instanceTypes: requirement(INSTANCE_TYPE),
  capacityTypes: requirement(CAPACITY_TYPE),
  architecture: requirement('kubernetes.io/arch'),
};

/** In Auto Mode, an accelerator is only a requirement. */
const ACCELERATOR: Signs = {
  'accelerator requirements': requirement(`${EKS}instance-gpu-manufacturer`, `${EKS}instance-category`),
};

/** Why nodes drift. */
interface Drift {
  readonly causes: Cause[];
  readonly isSure: boolean;
  /** Whether nodes that still fit stay. */
  readonly isOfSome: boolean;
}

export function isPool({ kind }: ObjectChange): boolean {
  return kind === 'NodePool';
}

export function poolFindings(objects: ObjectChange[], surroundings: Surroundings, isUpgrade: boolean): Finding[] {
  const keyOf = ({ change }: ObjectChange, kind: unknown, name: unknown): string =>
    [change.provider, kind, name].map(textOf).join('/');
  const classes = objects.filter(({ kind, after }) => CLASS_KINDS.includes(kind) && after);
  const classByKey = new Map(classes.map((each) => [keyOf(each, each.kind, each.name), each]));
  const drifts = new Map(classes.map((each) => [each, classDrift(each, surroundings, isUpgrade)]));
  const used = new Set<ObjectChange | undefined>();
  const ofPools = objects.filter(isPool).flatMap((pool) => {
    const reference = at(pool.before, 'spec.template.spec.nodeClassRef');
    const nodeClass = classByKey.get(keyOf(pool, at(reference, 'kind'), at(reference, 'name')));
    if (!pool.after) {
      return isKept(pool) ? [] : removal(pool);
    }
    used.add(nodeClass);
    const drift = nodeClass && drifts.get(nodeClass);
    const [own, classes] = [pool, nodeClass].map((each) => each && surroundings.owners.pathOf(each.change));
    const inherited = drift && classes && own !== classes ? seenFromPool(drift, classes) : drift;
    return findingsOfPool(pool, inherited, own !== undefined);
  });
  const ofClasses = [...drifts].flatMap(([nodeClass, drift]) => {
    const nodes = `the nodes of any pool that uses ${titleOf(nodeClass, 'class')}`;
    const text = (found: Drift): string =>
      used.has(nodeClass) ? '' : sentence(replacing(nodeClass, found, nodes), because(found.causes));
    return drift ? findingOf(nodeClass.change, { ...ROLLING, causes: drift.causes, text: text(drift) }) : [];
  });
  return [...ofPools, ...ofClasses];
}

function isAutoMode({ kind, before }: ObjectChange): boolean {
  return kind === 'NodeClass' || at(before, 'spec.template.spec.nodeClassRef.kind') === 'NodeClass';
}

function launcherOf(object: ObjectChange): string {
  return isAutoMode(object) ? 'Auto Mode' : 'Karpenter';
}

/** A pool takes all the props of its own class. */
function constructOf(object: ObjectChange): string {
  return isAutoMode(object) ? 'AutoModeNodePool' : 'KarpenterNodePool';
}

/** Whether it is the one object of a pool's or a class's construct, and so has props. */
function hasConstruct({ change, kind, name }: ObjectChange): boolean {
  return at(change.before, 'name') === `${kind.toLowerCase()}-${name}`;
}

function specsOf({ before, after }: ObjectChange, path = 'spec'): Sides {
  return { before: at(before, path), after: at(after, path) };
}

/** Strictly, as Karpenter tells false and 0 from what is left out. */
function isChanged({ before, after }: Sides): boolean {
  return !isDeepStrictEqual(before, after);
}

/** `parts` are maps of the fields from which nodes drift. With no prop to blame, those are named. */
function driftOf({ isSensitive }: ObjectChange, parts: Sides[], props: Cause[]): Drift | undefined {
  if (!parts.some(isChanged)) {
    return undefined;
  }
  const fields = parts.flatMap(({ before, after }) =>
    keysOf(before, after)
      .map((key) => ({ key, sides: within(key, before, after) }))
      .filter(({ sides }) => !isDeepStrictEqual(...sides))
      .map(({ key, sides }) => ({ key, isSure: !holds(sides[1], UNKNOWN) || surelyDiffers(...sides) })),
  );
  const causes = likeliest(props, isSensitive ? [] : fields.map(({ key, isSure }) => settingCause(key, isSure)));
  const isSure = [...fields, ...causes].some((each) => each.isSure);
  const isBlank = parts.every(({ after }) => after === UNKNOWN);
  const isOfSome = !isBlank && fields.every(({ key }) => CHOICES.includes(key));
  return { causes: isBlank && !isSure ? [] : causes, isSure, isOfSome };
}

function classDrift(nodeClass: ObjectChange, surroundings: Surroundings, isUpgrade: boolean): Drift | undefined {
  const specs = specsOf(nodeClass);
  if (!isChanged(specs)) {
    // Karpenter looks an alias up for the cluster's version.
    const follows = isUpgrade && at(specs.before, 'amiSelectorTerms.0.alias') !== undefined;
    return follows ? { causes: causeOf('Cluster', 'cluster.version'), isSure: false, isOfSome: false } : undefined;
  }
  const machines = machinesOf(specs, surroundings.relatedTo(nodeClass.change));
  const props = hasConstruct(nodeClass) ? classCauses(constructOf(nodeClass), machines) : [];
  return driftOf(nodeClass, [specs], props);
}

function seenFromPool(drift: Drift, classPath: string): Drift {
  const texts = (cause: Cause): string =>
    cause.props[0]?.startsWith('cluster.') ? cause.text : `${cause.text} of ${quoted(classPath)}`;
  return { ...drift, causes: drift.causes.map((cause) => ({ ...cause, text: texts(cause) })) };
}

function poolProps(pool: ObjectChange): Cause[] {
  const [construct, specs] = [constructOf(pool), specsOf(pool)];
  // Our default requirements follow the other props.
  const requirements = likeliest(
    changedProps(construct, REQUIREMENTS, specs),
    changedProps(construct, ACCELERATOR, specs),
    changedProps(construct, { requirements: 'template.spec.requirements' }, specs),
  );
  return [...requirements, ...changedProps(construct, POOL, specs)];
}

function findingsOfPool(pool: ObjectChange, inherited: Drift | undefined, isOurs: boolean): Finding[] {
  const isOwn = isOurs && hasConstruct(pool);
  const props = isOwn ? poolProps(pool) : [];
  const parts = ['metadata', 'spec'].map((part) => specsOf(pool, `spec.template.${part}`));
  const drifts = [driftOf(pool, parts, ableTo('rolls nodes', props)), inherited].filter((each) => each !== undefined);
  const [was, now] = [pool.before, pool.after].map((object) => at(object, 'spec.replicas'));
  const shrinks = typeof now === 'number' && now < Number(was);
  const nodes = isOwn ? 'its nodes' : `the nodes of ${titleOf(pool, 'pool')}`;
  if (drifts.length === 0) {
    const changes = props.length > 0 && `changes ${named(props)}`;
    const text = sentence(changes, shrinks && `${changes ? 'so ' : ''}${launcherOf(pool)} ends some of ${nodes}`);
    return text ? [findingOf(pool.change, { text, ...(shrinks && { rolls: true, gravity: Gravity.Nodes }) })] : [];
  }
  const drift = {
    causes: drifts.flatMap(({ causes }) => causes),
    isSure: drifts.some(({ isSure }) => isSure),
    isOfSome: drifts.every(({ isOfSome }) => isOfSome),
  };
  const why = because(drift.causes) ?? (!drift.isSure && 'because only the apply will know its settings');
  const text = sentence(replacing(pool, drift, nodes), paceOf(pool), why);
  return [findingOf(pool.change, { ...ROLLING, causes: drift.causes, text })];
}

function replacing(object: ObjectChange, { isSure, isOfSome }: Drift, nodes: string): string {
  return `${launcherOf(object)} ${isSure ? 'will' : 'may'} replace ${nodes}${isOfSome ? ' that no longer fit' : ''}`;
}

function paceOf({ before, after, isSensitive }: ObjectChange): string {
  const stated = at(after === UNKNOWN ? before : after, 'spec.disruption.budgets') ?? [{ nodes: '10%' }];
  const budgets = itemsOf(stated).filter((each) => itemsOf(at(each, 'reasons') ?? ['Drifted']).includes('Drifted'));
  const [amount] = budgets.map((each) => (at(each, 'schedule') ? '' : textOf(at(each, 'nodes'))));
  const isPlain = !isSensitive && budgets.length === 1 && /^[1-9]\d*%?$/.test(amount);
  return isPlain ? `${amount} at a time` : 'as its budgets allow';
}

function removal(pool: ObjectChange): Finding {
  const verb = pool.change.action === 'replace' ? 'deletes and remakes' : 'deletes';
  const text = `${verb} ${titleOf(pool, 'pool')}, so ${launcherOf(pool)} drains all of its nodes at once`;
  return findingOf(pool.change, { gravity: Gravity.Loss, rolls: true, deletes: pool.change.action === 'update', text });
}
