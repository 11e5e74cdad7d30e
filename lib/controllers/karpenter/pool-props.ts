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
  objectThat,
  refined,
  scalar,
  stringList,
  struct,
  text,
} from '../../core/readers';
import { known } from '../../core/tokens';
import { annotations, qualifiedName } from '../../kubernetes/metadata';
import { taints } from '../../kubernetes/taints';
import { instanceType } from '../../nodes/instance-types';
import { NODE_FIELDS, type NodeOptions } from '../../nodes/node-options';
import { classSpec, useProp } from './class-spec';
import { type Disruption, disruption } from './disruption';
import { duration, lifetime } from './durations';
import { karpenterProp, poolOrClassName } from './installation';
import type { Karpenter } from './karpenter';
import { KarpenterNodeClass, instanceProfileName } from './node-class';
import { CAPACITY_TYPES, type NodeRequirement, requirements } from './requirements';
import type { Dialect } from './version';

/** Props of `KarpenterNodePool`. */
export interface KarpenterNodePoolProps extends NodeOptions, ComponentProps {
  /** The Karpenter that launches the nodes. */
  readonly karpenter: Karpenter;

  /**
   * The name of the NodePool, and of the EC2NodeClass that it makes.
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
   * The age at which a node is replaced, or `'Never'`.
   * @default '720h'
   */
  readonly expireAfter?: string;

  /**
   * How long a node may drain before its pods are deleted, whatever their disruption budgets or `do-not-disrupt` say.
   * @default - no limit, but in a destroy and at the end of a `Turndown`'s window
   */
  readonly terminationGracePeriod?: string;

  /**
   * The nodes' annotations. Values come out as strings.
   * @default - none
   */
  readonly annotations?: Record<string, string | number | boolean | IResolvable>;

  /**
   * A class that several pools share. Options of the machine then go on the class.
   * @default - the pool makes its own
   */
  readonly nodeClass?: KarpenterNodeClass;

  /**
   * The name of an instance profile made elsewhere. State the role inside it as `role`.
   * @default - one is made
   */
  readonly instanceProfile?: string;

  /**
   * Raw fields of the NodePool's `spec`. Each is checked as its prop is.
   * @default - none
   */
  readonly spec?: Record<string, unknown>;

  /**
   * Raw fields of the `spec` of the pool's own EC2NodeClass. Maps merge and lists replace.
   * @default - none
   */
  readonly nodeClassSpec?: Record<string, unknown>;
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

type SpecProps = Pick<KarpenterNodePoolProps, keyof typeof PATH_OF>;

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
function withRawFields(props: KarpenterNodePoolProps, _path: string, checks: Checks): KarpenterNodePoolProps {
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

export function poolProps(dialect: Dialect): Reader<KarpenterNodePoolProps> {
  const fields = specFields(dialect);
  const reader = struct<KarpenterNodePoolProps>({
    ...COMPONENT_FIELDS,
    ...NODE_FIELDS,
    ...fields,
    karpenter: karpenterProp(),
    name: poolOrClassName,
    instanceTypes: stringList(instanceType, { min: 1 }),
    capacityTypes: refined(listOf(choice(CAPACITY_TYPES), { min: 1 }), (types) => [...new Set(types)]),
    nodeClass: objectThat((value) => value instanceof KarpenterNodeClass, 'a KarpenterNodeClass'),
    instanceProfile: instanceProfileName,
    spec: poolSpec(dialect, fields),
    nodeClassSpec: classSpec(dialect),
  });
  return refined(reader, withRawFields);
}
