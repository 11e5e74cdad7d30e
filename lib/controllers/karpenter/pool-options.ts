import type { IResolvable } from 'cdktf';
import { type Checks, misspelling, show } from '../../core/checks';
import { COMPONENT_FIELDS, type ComponentProps } from '../../core/component';
import { type DataMap, valueAt } from '../../core/data';
import {
  type Fields,
  type Reader,
  choice,
  count,
  listOf,
  literal,
  mapOf,
  refined,
  scalar,
  stringList,
  text,
} from '../../core/readers';
import { known } from '../../core/tokens';
import { annotations, qualifiedName } from '../../kubernetes/metadata';
import { taints } from '../../kubernetes/taints';
import { instanceType } from '../../nodes/instance-types';
import { NODE_FIELDS, type NodeOptions } from '../../nodes/node-options';
import { useProp } from './class-spec';
import { type Disruption, disruption } from './disruption';
import { duration, lifetime } from './durations';
import { poolOrClassName } from './installation';
import { CAPACITY_TYPES, type NodeRequirement, requirements } from './requirements';
import type { Dialect } from './version';

/** What Karpenter's pools and Auto Mode's share. */
export interface PoolOptions extends ComponentProps {
  /**
   * The name of the NodePool, and of the class that it makes.
   * @default - from the construct's id: `BatchJobs` gives `batch-jobs`
   */
  readonly name?: string;

  /**
   * The instance types to choose from. They may be of both architectures.
   * @default - the x86 families c, m and r from generation 5, as far as `requirements` leave that open
   */
  readonly instanceTypes?: string[];

  /**
   * Any of `on-demand`, `spot` and `reserved`. Karpenter takes the cheapest that it can get.
   * @default - on-demand, and reserved if there is a reservation
   */
  readonly capacityTypes?: string[];

  /**
   * Further conditions on the nodes.
   * @default - none
   */
  readonly requirements?: NodeRequirement[];

  /**
   * The most that the pool's nodes may add up to: `{ cpu: 500, memory: '2000Gi', nodes: 50 }`. `{}` sets no limit.
   * @default - 1000 CPUs, and no limit with `replicas`
   */
  readonly limits?: Record<string, string | number>;

  /**
   * From 1 to 100. Of the pools that fit a pod, the heaviest is tried first.
   * @default - below every pool that has a weight
   */
  readonly weight?: number;

  /**
   * A fixed number of nodes, whatever pods there are. A pool cannot gain or lose this later.
   * @default - nodes follow the pods
   */
  readonly replicas?: number;

  /**
   * When Karpenter removes or replaces nodes of its own accord.
   * @default - empty and underused nodes after a minute, 10% of the pool at once
   */
  readonly disruption?: Disruption;

  /**
   * The nodes' annotations. Values come out as strings.
   * @default - none
   */
  readonly annotations?: Record<string, string | number | boolean | IResolvable>;

  /**
   * Raw fields of the NodePool's `spec`. Each is checked as its prop is.
   * @default - none
   */
  readonly spec?: Record<string, unknown>;
}

/** With the props that both kinds of pool have, but each with its own default or documentation. */
export interface PoolProps extends PoolOptions, Pick<NodeOptions, 'labels' | 'taints' | 'startupTaints'> {
  readonly expireAfter?: string;
  readonly terminationGracePeriod?: string;
}

const RESOURCES = ['cpu', 'memory', 'nodes', 'pods', 'ephemeral-storage'];

const DEVICES: [word: RegExp, resource: string][] = [
  [/gpu|nvidia/i, 'nvidia.com/gpu'],
  [/neuron/i, 'aws.amazon.com/neuron'],
];

function meantResource(name: string): string | undefined {
  return DEVICES.find(([word]) => word.test(name))?.[1] ?? misspelling(name, RESOURCES);
}

const resourceName = refined(qualifiedName, (name, path, checks) =>
  RESOURCES.includes(name) || name.includes('/') || name.startsWith('hugepages-')
    ? name
    : checks.refuse(
        `${path} (${show(name)}) is no resource of a node, so it would limit nothing. Use ${meantResource(name) ?? `one of ${RESOURCES.join(', ')}, or a name such as nvidia.com/gpu`}.`,
      ),
);

const quantity = refined(
  scalar,
  text({ pattern: /^\d{1,18}(\.\d{1,9})?([KMGTPE]i|[mkMGTPE])?$/, expected: 'a quantity such as 500 or 2000Gi' }),
);

/** No node has less memory, so a smaller number is one whose unit was forgotten. */
const LEAST_MEMORY_BYTES = 2 ** 28;

const limits = refined(mapOf(resourceName, quantity), (read, path, checks) => {
  const bytes = Number(known(read.memory));
  checks.require(
    !(bytes > 0 && bytes < LEAST_MEMORY_BYTES),
    () => `${path}.memory (${show(read.memory)}) is in bytes, so no node would fit. Add a unit, as in "${bytes}Gi".`,
  );
  return read;
});

/** Where each prop stands in a NodePool's spec. */
const PATH_OF = {
  limits: 'limits',
  weight: 'weight',
  replicas: 'replicas',
  disruption: 'disruption',
  labels: 'template.metadata.labels',
  annotations: 'template.metadata.annotations',
  requirements: 'template.spec.requirements',
  taints: 'template.spec.taints',
  startupTaints: 'template.spec.startupTaints',
  expireAfter: 'template.spec.expireAfter',
  terminationGracePeriod: 'template.spec.terminationGracePeriod',
};

type SpecProps = Pick<PoolProps, keyof typeof PATH_OF>;

function specFields(dialect: Dialect): Fields<SpecProps> {
  return {
    limits,
    weight: count(1, 100),
    replicas: dialect.since(8, count(0, 100_000)),
    disruption: disruption(dialect),
    labels: NODE_FIELDS.labels,
    annotations,
    requirements: requirements(dialect),
    taints,
    startupTaints: taints,
    expireAfter: lifetime,
    // It sets how long a destroy waits.
    terminationGracePeriod: literal(duration),
  };
}

function poolSpec(dialect: Dialect, fields: Fields<SpecProps>): Reader<DataMap> {
  const under = (parent: string): Record<string, Reader<unknown>> =>
    Object.fromEntries(Object.entries(fields).filter(([prop]) => PATH_OF[prop as keyof SpecProps] === parent + prop));
  return dialect.map({
    ...under(''),
    template: dialect.map({
      metadata: dialect.map(under('template.metadata.')),
      spec: dialect.map({ ...under('template.spec.'), nodeClassRef: useProp('nodeClass') }),
    }),
  });
}

/** Takes the raw fields that we know as their props, so that every rule and default sees them. */
export function withRawFields<Props extends PoolProps>(props: Props, _path: string, checks: Checks): Props {
  const lifted = Object.entries(PATH_OF).flatMap(([prop, path]) => {
    const value = valueAt(props.spec, path);
    checks.require(
      value === undefined || !(prop in props),
      () => `spec.${path} and the prop ${prop} both set the same field. Keep one.`,
    );
    return value === undefined ? [] : [[prop, value]];
  });
  return { ...props, ...Object.fromEntries(lifted) };
}

export function poolFields(dialect: Dialect): Fields<PoolProps> {
  const fields = specFields(dialect);
  return {
    ...COMPONENT_FIELDS,
    ...fields,
    name: poolOrClassName,
    instanceTypes: stringList(instanceType, { min: 1 }),
    capacityTypes: refined(listOf(choice(CAPACITY_TYPES), { min: 1 }), (types) => [...new Set(types)]),
    spec: poolSpec(dialect, fields),
  };
}
