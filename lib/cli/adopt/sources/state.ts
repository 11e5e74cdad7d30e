// The inventory of one cluster in what `terraform show -json` prints of a state.
import { Refusal } from '../../refusal';
import { type Found, Inventory, type Values } from '../inventory';
import { blockOf, modulesOf } from './addresses';
import { withoutSecrets } from './secrets';

const WHAT_TO_PASS = 'Run `terraform show -json > state.json` where the cluster is applied, and pass that file.';

/** A VPC or a role can serve several clusters. These cannot. */
const INSIDE_A_CLUSTER = /^(helm|kubernetes|kubectl)_/;

/** A resource of a state. */
export interface Managed extends Found {
  readonly owner: { readonly address: string };
  /** The blocks that it refers to, also through others and through its provider. */
  readonly dependsOn: readonly string[];
}

/** An inventory that also knows the rest of its state, which the old configuration must keep. */
export class StateInventory extends Inventory {
  public constructor(
    cluster: Managed,
    resources: readonly Managed[],
    public readonly wholeState: readonly Managed[],
    /** What is inside a cluster that may be this one or another. */
    public readonly unplaced: readonly Managed[],
  ) {
    const others = [...new Set(wholeState).difference(new Set(resources))];
    const roles = others.flatMap(({ values }) => values.node_role_arn ?? values.principal_arn ?? values.role_arn ?? []);
    super(cluster, resources, new Set(roles));
  }
}

function isObject(value: unknown): value is Values {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function notAState(): Refusal {
  return new Refusal(`This is not what \`terraform show -json\` prints of a state. ${WHAT_TO_PASS}`);
}

function rootModuleOf(json: unknown): unknown {
  if (!isObject(json)) {
    throw notAState();
  }
  if ('encrypted_data' in json || ('lineage' in json && 'serial' in json)) {
    throw new Refusal(`This is a raw state file, which does not mark every secret. ${WHAT_TO_PASS}`);
  }
  if ('planned_values' in json || 'resource_changes' in json) {
    throw new Refusal(`This is a plan, not a state: \`show\` was given a plan's file. ${WHAT_TO_PASS}`);
  }
  if (!('format_version' in json) || 'provider_schemas' in json) {
    throw notAState();
  }
  if (!json.values) {
    throw new Refusal(`The state is empty: check the folder, the workspace and the backend. ${WHAT_TO_PASS}`);
  }
  return json.values.root_module;
}

function* managedIn(module: unknown): Generator<Managed> {
  const { resources = [], child_modules: children = [] } = isObject(module) ? module : { resources: null };
  if (!Array.isArray(resources) || !Array.isArray(children)) {
    throw notAState();
  }
  for (const resource of resources) {
    if (!isObject(resource) || typeof resource.address !== 'string' || typeof resource.type !== 'string') {
      throw notAState();
    }
    // A deposed object is what a failed replacement left behind, under the address of its successor.
    if (resource.mode !== 'managed' || resource.deposed_key) {
      continue;
    }
    const { address, type, values, sensitive_values: marks, depends_on: dependsOn } = resource;
    if (marks === undefined) {
      throw new Refusal(`The state does not mark secrets, as Terraform has since version 1.1. ${WHAT_TO_PASS}`);
    }
    yield {
      type,
      label: address,
      owner: { address },
      dependsOn: Array.isArray(dependsOn) ? dependsOn : [],
      ...withoutSecrets(type, isObject(values) ? values : {}, marks),
    };
  }
  for (const child of children) {
    yield* managedIn(child);
  }
}

function pickCluster(clusters: readonly Managed[], wanted?: string): Managed {
  if (clusters.length === 0) {
    throw new Refusal(
      'The state holds no aws_eks_cluster. Pass the state of the configuration that made the cluster, ' +
        'or read it from AWS with --cluster NAME and no --state.',
    );
  }
  const name = wanted?.trim();
  const matches = clusters.filter(({ values }) => name === undefined || [values.name, values.arn].includes(name));
  const list = (some: readonly Managed[], attribute: string): string =>
    some.map(({ values, label }) => `\n  ${values[attribute] ?? values.arn} (${label})`).join('');
  if (matches.length === 0) {
    throw new Refusal(`The state holds no cluster named "${name}". Give --cluster one of:${list(clusters, 'name')}`);
  }
  if (matches.length > 1) {
    const alike = new Set(matches.map(({ values }) => values.name)).size < matches.length;
    throw new Refusal(
      `The state holds ${matches.length} clusters. Pick one with --cluster ${alike ? 'ARN' : 'NAME'} beside --state:` +
        list(matches, alike ? 'arn' : 'name'),
    );
  }
  const [cluster] = matches;
  if (typeof cluster.values.name !== 'string' || typeof cluster.values.arn !== 'string') {
    throw new Refusal(
      `The name or the ARN of ${cluster.label} is missing or sensitive, and the program must hold it. ` +
        'Read the cluster from AWS with --cluster NAME and no --state.',
    );
  }
  return cluster;
}

function regionOf({ values }: Managed): string | undefined {
  return values.region ?? (String(values.arn ?? values.access_entry_arn).split(':')[3] || undefined);
}

/** Which clusters a resource may be part of, by the first sign that tells them apart. */
function clustersOf(resource: Managed, clusters: readonly Managed[]): readonly Managed[] {
  const { type, values, label, dependsOn } = resource;
  if (type === 'aws_eks_cluster') {
    return [resource];
  }
  if (type.startsWith('aws_eks_') && typeof values.cluster_name === 'string') {
    const region = regionOf(resource);
    return clusters.filter(
      (cluster) => cluster.values.name === values.cluster_name && (!region || region === regionOf(cluster)),
    );
  }
  const signs: ((cluster: Managed) => boolean)[] = [
    ...modulesOf(label)
      .reverse()
      .map((module) => (cluster: Managed) => cluster.label.startsWith(`${module}.`)),
    (cluster): boolean => dependsOn.includes(blockOf(cluster.label)),
  ];
  return signs.reduce((left, sign) => (left.some(sign) ? left.filter(sign) : left), clusters);
}

/** `clusterName` may also be the cluster's ARN. What belongs to another cluster is left out. */
export function inventoryOfState(json: unknown, clusterName?: string): Inventory {
  const state = [...managedIn(rootModuleOf(json))];
  const clusters = state.filter(({ type }) => type === 'aws_eks_cluster');
  const cluster = pickCluster(clusters, clusterName);
  const { ours = [], unplaced = [] } = Object.groupBy(state, (resource) => {
    const candidates = clustersOf(resource, clusters);
    if (!candidates.includes(cluster)) {
      return 'others';
    }
    return candidates.length > 1 && INSIDE_A_CLUSTER.test(resource.type) ? 'unplaced' : 'ours';
  });
  return new StateInventory(cluster, ours, state, unplaced);
}
