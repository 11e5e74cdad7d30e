// Source of the rules: the CRD of NodePool in aws/karpenter-provider-aws, at each release's tag.
import { type Checks, misspelling, nearest, show } from '../../core/checks';
import { words } from '../../core/data';
import { atMost, lengthOf, matches } from '../../core/logic';
import {
  type Reader,
  choice,
  count,
  listOf,
  literal,
  refined,
  required,
  stringList,
  struct,
  text,
} from '../../core/readers';
import { holdsToken, isToken } from '../../core/tokens';
import { labelValue, qualifiedName } from '../../kubernetes/metadata';
import type { Dialect } from './version';

/** A condition on a label of the nodes that a pool may launch. */
export interface NodeRequirement {
  /** The label, such as `karpenter.k8s.aws/instance-family`, or `eks.amazonaws.com/instance-family` in Auto Mode. */
  readonly key: string;

  /**
   * How the label is compared with `values`.
   * @default 'In'
   */
  readonly operator?: 'In' | 'NotIn' | 'Exists' | 'DoesNotExist' | 'Gt' | 'Lt' | 'Gte' | 'Lte';

  /**
   * Any number of values for `In` and `NotIn`, and one whole number for a comparison.
   * @default - none, for `Exists` and `DoesNotExist`
   */
  readonly values?: (string | number)[];

  /**
   * How many different values each launch must be able to choose from.
   * @default - no such minimum
   */
  readonly minValues?: number;
}

/** A requirement once it is read. */
export interface Requirement extends NodeRequirement {
  readonly operator: NonNullable<NodeRequirement['operator']>;
  readonly values?: string[];
}

export const MOST_REQUIREMENTS = 100;
export const AWS = 'karpenter.k8s.aws/';
export const CAPACITY_TYPE = 'karpenter.sh/capacity-type';
export const INSTANCE_TYPE = 'node.kubernetes.io/instance-type';
export const ARCHITECTURE = 'kubernetes.io/arch';
export const SYSTEM = 'kubernetes.io/os';
export const CAPACITY_TYPES = ['on-demand', 'spot', 'reserved'] as const;

/** The labels in Karpenter's domain for AWS, by the minor that brought them. */
const AWS_LABELS: Record<number, string> = {
  0: `instance-encryption-in-transit-supported instance-category instance-hypervisor instance-family instance-generation
    instance-local-nvme instance-size instance-cpu instance-cpu-manufacturer instance-memory instance-ebs-bandwidth
    instance-network-bandwidth instance-gpu-name instance-gpu-manufacturer instance-gpu-count instance-gpu-memory
    instance-accelerator-name instance-accelerator-manufacturer instance-accelerator-count`,
  1: 'ec2nodeclass instance-cpu-sustained-clock-speed-mhz',
  3: 'capacity-reservation-id',
  6: 'capacity-reservation-type',
  7: 'instance-capability-flex',
  9: 'instance-tenancy',
  10: 'capacity-reservation-interruptible',
  11: 'placement-group-id placement-group-partition',
};

const MINOR_OF_LABEL = new Map(
  Object.entries(AWS_LABELS).flatMap(([minor, names]) => words(names).map((name) => [AWS + name, Number(minor)])),
);

const KUBERNETES_LABELS = [
  INSTANCE_TYPE,
  ARCHITECTURE,
  SYSTEM,
  ...words('topology.kubernetes.io/zone topology.kubernetes.io/region'),
];

/** Before 1.9, the only keys of Kubernetes' domains that a pool may have beside `KUBERNETES_LABELS`. */
const ALWAYS_ALLOWED =
  /^[^/]*(node\.kubernetes|node-restriction\.kubernetes|kops\.k8s)\.io(\/|$)|^beta\.kubernetes\.io\/(instance-type|os|arch)$|^failure-domain\.beta\.kubernetes\.io\/(region|zone)$/;

/** The only values that these labels ever have. Any other would match no instance. */
const VALUES_OF: Record<string, Reader<string>> = {
  [CAPACITY_TYPE]: choice(CAPACITY_TYPES),
  [ARCHITECTURE]: choice(['amd64', 'arm64'], { x8664: 'amd64', aarch64: 'arm64' }),
  [SYSTEM]: choice(['linux', 'windows']),
  ...Object.fromEntries(
    words(
      `category family size hypervisor cpu-manufacturer gpu-name gpu-manufacturer accelerator-name accelerator-manufacturer`,
    ).map((name) => [
      `${AWS}instance-${name}`,
      text({
        pattern: /^[a-z0-9-]+$/,
        expected: `an instance's ${name} alone, with no dot`,
        clean: (value) => value.toLowerCase(),
      }),
    ]),
  ),
};

/** Refuses a key that a pool may have neither as a label nor as a requirement. */
export function checkKey(checks: Checks, dialect: Dialect, path: string, key: string): void {
  const [domain] = key.split('/');
  const shown = `${path} (${show(key)})`;
  const awsLabels = [...MINOR_OF_LABEL.keys()];
  if (dialect.checkOwnKey?.(checks, shown, key)) {
    return;
  }
  if (key === 'kubernetes.io/hostname' || (domain.endsWith('karpenter.sh') && key !== CAPACITY_TYPE)) {
    checks.refuse(`${shown} is reserved by Karpenter. Use ${CAPACITY_TYPE}, or a key in your own domain.`);
  } else if (MINOR_OF_LABEL.has(key)) {
    dialect.require(checks, MINOR_OF_LABEL.get(key) as number, shown);
  } else if (domain.endsWith('karpenter.k8s.aws') && (!dialect.isPastTable || misspelling(key, awsLabels))) {
    checks.refuse(`${shown} is not one of Karpenter's labels. Did you mean "${nearest(key, awsLabels)}"?`);
  } else if (/(kubernetes|k8s)\.io$/.test(domain) && !KUBERNETES_LABELS.includes(key) && !ALWAYS_ALLOWED.test(key)) {
    dialect.require(checks, 9, shown);
  }
  checks.require(
    key.length <= 316,
    () => `${shown} is longer than the 316 characters that Karpenter takes. Shorten it.`,
  );
}

/** A value of a label, in the spelling that nodes have. */
export function valueFor(key: string): Reader<string> {
  return refined(labelValue, (value, path, checks) =>
    Object.hasOwn(VALUES_OF, key) && !isToken(value) ? VALUES_OF[key](value, path, checks) : value,
  );
}

const FIELDS = struct<NodeRequirement>({
  key: required(literal(qualifiedName)),
  operator: choice(['In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt', 'Gte', 'Lte']),
  // Read once the key is known.
  values: (value) => value as string[],
  minValues: count(1, 50),
});

function checkOperands(checks: Checks, path: string, { operator, values = [], minValues }: Requirement): void {
  const problem = (expected: string) => (): string =>
    `${path}.values must be ${expected} for the operator ${operator}.`;
  if (operator === 'In' || operator === 'NotIn') {
    checks.require(atMost(1, lengthOf(values)), problem('at least one'));
  } else if (operator === 'Exists' || operator === 'DoesNotExist') {
    checks.require(values.length === 0, problem('left out'));
  } else {
    const isOne = values.length === 1 && !isToken(values);
    checks.require(isOne && matches(values[0], /^(0|[1-9]\d{0,14})$/), problem('one whole number, 0 or more,'));
  }
  checks.require(
    operator !== 'In' || minValues === undefined || atMost(minValues, lengthOf(values)),
    () =>
      `${path}.minValues (${minValues}) is more than its ${lengthOf(values)} different values. Lower it, or add values.`,
  );
}

export function requirements(dialect: Dialect): Reader<Requirement[]> {
  const requirement = refined(FIELDS, ({ key, operator = 'In', values: input, minValues }, path, checks) => {
    const values = input === undefined ? [] : stringList(valueFor(dialect.meant(key)))(input, `${path}.values`, checks);
    const read = { key, operator, values: values?.length ? values : undefined, minValues };
    const labels = [...KUBERNETES_LABELS, CAPACITY_TYPE, ...MINOR_OF_LABEL.keys()];
    const meant = misspelling(
      key,
      labels.map((label) => dialect.spelt(label)),
    );
    // Karpenter would take it for a label of the user's own, and constrain nothing.
    checks.require(
      !meant || key.startsWith(dialect.spelt(AWS)),
      () => `${path}.key (${show(key)}) is no label that nodes have. Did you mean "${meant}"?`,
    );
    checkKey(checks, dialect, `${path}.key`, key);
    dialect.require(checks, operator.endsWith('te') ? 9 : 0, `${path}.operator (${show(operator)})`);
    if (values) {
      checkOperands(checks, path, read);
    }
    return read;
  });
  return listOf(requirement, { max: MOST_REQUIREMENTS });
}

export function anyOf(key: string, values: string[]): Requirement {
  return { key, operator: 'In', values };
}

/** The values that all requirements on a key leave, if synth knows them all. */
export function admitted(list: Requirement[], key: string, universe?: string[]): string[] | undefined {
  const known = list.filter((each) => each.key === key && !holdsToken(each.values));
  const candidates = universe ?? known.find(({ operator }) => operator === 'In')?.values;
  return candidates?.filter((value) => known.every((each) => isMetBy(value, each)));
}

function isMetBy(value: string, { operator, values = [] }: Requirement): boolean {
  const difference = Number(value) - Number(values[0]);
  const outcomes = {
    In: values.includes(value),
    NotIn: !values.includes(value),
    Exists: true,
    DoesNotExist: false,
    Gt: difference > 0,
    Lt: difference < 0,
    Gte: difference >= 0,
    Lte: difference <= 0,
  };
  return outcomes[operator];
}
