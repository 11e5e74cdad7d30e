// What an add-on needs of the rest of the cluster. Another tool may supply any of it, so these are warnings.
import type { Compute } from '../context/compute';
import type { ClusterContext } from '../context/context';
import { comesBefore } from '../context/order';
import { type Checks, show, validate } from '../core/checks';
import { type DataMap, words } from '../core/data';
import type { Dependency, Resource } from '../core/resource';
import { shared } from '../core/shared';
import { chartsNamed, chartsOf } from '../helm/installed-charts';
import { COMPUTE_TITLES, type ComputeType, type KnownAddon, knownAddon } from './addon-catalog';

const COMPUTE_TYPES: Record<Compute['kind'], ComputeType> = {
  group: 'ec2',
  pool: 'ec2',
  fargate: 'fargate',
  autoMode: 'auto',
  hybrid: 'hybrid',
  external: 'ec2',
};

/** The `Addon`s of a cluster in every stack, by name. Ask it at synth. */
export function addonsOf({ state }: ClusterContext): Map<string, Resource> {
  return shared(state.construct, 'declared add-ons', () => new Map());
}

/** What an add-on waits for with no more said: the add-ons of its stack that it needs. */
export function prerequisitesOf(context: ClusterContext, name: string): Dependency[] {
  return (knownAddon(name)?.needs ?? []).map((needed) => {
    const standsFor = (): Resource[] => {
      const addon = addonsOf(context).get(needed);
      return addon?.element.cdktfStack === context.aws.stack ? [addon] : [];
    };
    return { addresses: () => standsFor().flatMap((each) => each.addresses()), standsFor };
  });
}

interface Declared {
  readonly name: string;
  readonly configuration?: DataMap;
  readonly dependsOn?: readonly unknown[];
}

export function checkNeeds(checks: Checks, context: ClusterContext, props: Declared, addon: Resource): void {
  const known = knownAddon(props.name);
  const missing = known?.requiredKeys?.filter((key) => props.configuration?.[key] === undefined) ?? [];
  if (missing.length > 0) {
    checks.warn(`configuration lacks ${missing.join(' and ')}, which ${props.name} requires. State it.`);
  }
  validate(checks.scope, () => {
    const problems = known && [
      whyNoComputeFits(context, props, known),
      whyInstalledTwice(context, props.name, known),
      ...(known.needs ?? []).map((needed) => whyMissing(context, addon, needed)),
    ];
    problems?.forEach((problem) => problem && checks.warnOnce(`name (${show(props.name)}) ${problem}`));
    return false;
  });
}

function whyNoComputeFits({ state, facts }: ClusterContext, props: Declared, known: KnownAddon): string | false {
  if (!known.runsOn || facts.isExisting) {
    return false;
  }
  const fitting = words(known.runsOn) as ComputeType[];
  const present = new Set(state.compute.all.map(({ kind }) => COMPUTE_TYPES[kind]));
  if (facts.hasAutoMode) {
    present.add('auto');
  }
  if (facts.hasHybridNodes) {
    present.add('hybrid');
  }
  const titles = (types: Iterable<ComputeType>): string[] => [...types].map((type) => COMPUTE_TITLES[type]);
  // HyperPod's nodes come from a resource of the user's, which the add-on must be told to wait for.
  const mayFit = fitting.some((type) => present.has(type) || (type === 'hyperpod' && props.dependsOn?.length));
  const remedy = fitting.includes('ec2') ? 'Add a node group' : 'Name the HyperPod cluster in dependsOn';
  return (
    present.size > 0 &&
    !mayFit &&
    `works only on ${titles(fitting).join(' or ')}, and the cluster has only ${titles(present).join(' and ')}. ${remedy}, or remove the add-on.`
  );
}

function whyInstalledTwice({ state }: ClusterContext, name: string, known: KnownAddon): string | false {
  const chart = known.isOnePerCluster && chartsOf(state).find(({ chartName }) => chartName === name);
  return !!chart && `is also installed as a chart by ${chart.construct.node.path}, and two would fight. Keep one.`;
}

function whyMissing(context: ClusterContext, addon: Resource, needed: string): string | false {
  const declared = addonsOf(context).get(needed);
  const charts = chartsNamed(context.state, new RegExp(`^${needed}$`)).map(({ release }) => release);
  const sources = declared ? [declared] : charts;
  if (sources.length === 0) {
    return (
      !context.facts.isExisting &&
      `needs ${needed} first, and nothing here installs that. Add an Addon named "${needed}".`
    );
  }
  return (
    !sources.some((each) => comesBefore(context, each, addon)) &&
    `needs ${needed} first, but does not wait for ${sources[0].element.node.scope?.node.path}. Name that in dependsOn.`
  );
}
