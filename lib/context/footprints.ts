// What the pods that we install ask of nodes, at the least.
// Source: each chart's values.yaml, and each add-on's upstream chart or manifest.
import { type DataMap, isMap, valueAt } from '../core/data';
import { isToken } from '../core/tokens';
import { amountOf } from '../kubernetes/quantities';

/** Pods, cores and bytes. */
export interface Room {
  readonly pods: number;
  readonly cpu: number;
  readonly memory: number;
}

/** One kind of pod, by default and where its values or configuration change that. */
interface PodRow {
  /** The dotted path of its `resources`. */
  readonly resources?: string;
  readonly cpu?: string;
  readonly memory?: string;
  /** How many of its containers have those resources, unless `sidecars` gives the others their own. */
  readonly containers?: number;
}

interface Row {
  readonly deployment?: PodRow & { readonly replicas: number; readonly replicasAt: string };
  /** Only one that tolerates every taint. `placedBy` are the paths that could keep it off a node. */
  readonly daemonSet?: PodRow & { readonly placedBy: string[] };
}

const EVERYWHERE = { resources: 'resources', placedBy: ['tolerations', 'nodeSelector', 'affinity'] };
const EBS_CONTAINER = { cpu: '10m', memory: '40Mi' };

/** By the name of an add-on, or of a controller's tested chart. Our own requests are among a controller's values. */
const FOOTPRINTS: Record<string, Row> = {
  'vpc-cni': { daemonSet: { ...EVERYWHERE, cpu: '25m' } },
  'kube-proxy': { daemonSet: { ...EVERYWHERE, cpu: '100m' } },
  'eks-pod-identity-agent': { daemonSet: EVERYWHERE },
  coredns: {
    deployment: { replicas: 2, replicasAt: 'replicaCount', resources: 'resources', cpu: '100m', memory: '70Mi' },
  },
  'aws-ebs-csi-driver': {
    deployment: {
      ...EBS_CONTAINER,
      replicas: 2,
      replicasAt: 'controller.replicaCount',
      resources: 'controller.resources',
      containers: 5,
    },
    daemonSet: {
      ...EBS_CONTAINER,
      resources: 'node.resources',
      containers: 3,
      placedBy: ['node.tolerateAllTaints', 'node.nodeSelector', 'node.affinity', 'node.enableLinux'],
    },
  },
  'aws-efs-csi-driver': {
    deployment: { replicas: 2, replicasAt: 'controller.replicaCount', resources: 'controller.resources' },
    daemonSet: { resources: 'node.resources', placedBy: ['node.tolerations', 'node.nodeSelector', 'node.affinity'] },
  },
  'metrics-server': {
    deployment: { replicas: 1, replicasAt: 'replicas', resources: 'resources', cpu: '100m', memory: '200Mi' },
  },
  karpenter: { deployment: { replicas: 2, replicasAt: 'replicas', resources: 'controller.resources' } },
  'cluster-autoscaler': { deployment: { replicas: 1, replicasAt: 'replicaCount', resources: 'resources' } },
  'aws-load-balancer-controller': { deployment: { replicas: 2, replicasAt: 'replicaCount', resources: 'resources' } },
  'aws-node-termination-handler': { deployment: { replicas: 1, replicasAt: 'replicas', resources: 'resources' } },
};

export interface Footprint {
  readonly replicas: number;
  /** Of each replica. */
  readonly requests: Room;
  /** What it takes of every node. */
  readonly onEveryNode?: Room;
}

/** What the table lacks counts as one pod that requests nothing, and what a token decides as nothing. */
export function footprintOf(name: string, settings: DataMap): Footprint {
  const { deployment, daemonSet } = Object.hasOwn(FOOTPRINTS, name) ? FOOTPRINTS[name] : ({} as Row);
  const isEverywhere = daemonSet?.placedBy.every((path) => statedAt(settings, path) === undefined);
  return {
    replicas: deployment ? (amountOf(statedAt(settings, deployment.replicasAt) ?? deployment.replicas) ?? 0) : 1,
    requests: requestsOf(deployment ?? {}, settings),
    onEveryNode: daemonSet && isEverywhere ? requestsOf(daemonSet, settings) : undefined,
  };
}

function requestsOf(row: PodRow, settings: DataMap): Room {
  const { resources } = row;
  const containers = settings.sidecars === undefined ? (row.containers ?? 1) : 1;
  const requestOf = (resource: 'cpu' | 'memory'): number => {
    const [request, limit] = ['requests', 'limits'].map(
      (kind) => resources && statedAt(settings, `${resources}.${kind}.${resource}`),
    );
    // Kubernetes takes a limit for a request that is left out.
    return (amountOf(request ?? row[resource] ?? limit) ?? 0) * containers;
  };
  return { pods: 1, cpu: requestOf('cpu'), memory: requestOf('memory') };
}

/** The value at a path. A token or a null on the way, which may take a default away, gives a text that is no amount. */
function statedAt(settings: DataMap, path: string): unknown {
  const value = path.split('.').reduce<unknown>((parent, key) => (isMap(parent) ? parent[key] : parent), settings);
  return value === null || isToken(value) ? 'unknown' : valueAt(settings, path);
}
