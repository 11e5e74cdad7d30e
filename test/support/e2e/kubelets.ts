import { setTimeout as sleep } from 'node:timers/promises';
import type { KubernetesApi } from './kubernetes';

/** Where a cluster's Nodes come from. */
export interface Capacity {
  nodes(): Promise<any[]>;
  /** A node for this pod alone, if Fargate would run it. */
  fargateNodeFor(pod: any): any;
}

/** A round follows soon on a change of a pod. Changes in AWS are only found by looking. */
const ROUND_MS = 100;
const LOOK_MS = 1000;

/** Plays the kubelets: registers the capacity's Nodes, and reports each pod that is bound to one as ready. */
export class Kubelets {
  /** What kept the last round from finishing. */
  fault?: Error;
  /** Each registered Node's JSON, by its name. */
  private readonly nodes = new Map<string, string>();
  /** A test may add Nodes of its own, so a Node that is not among the above may well exist. */
  private readonly removed = new Set<string>();
  private readonly pods = new Map<string, any>();
  private round: Promise<void> = Promise.resolve();

  constructor(
    private readonly api: KubernetesApi,
    private readonly capacity: Capacity,
  ) {}

  async run(signal: AbortSignal): Promise<void> {
    let due = 0;
    void this.api.watch('/api/v1/pods', (type, pod) => {
      if (type === 'DELETED') this.pods.delete(pod.metadata.uid);
      else this.pods.set(pod.metadata.uid, pod);
      due = 0;
    });
    for (; !signal.aborted; await sleep(ROUND_MS)) {
      if (Date.now() < due) continue;
      due = Date.now() + LOOK_MS;
      await this.catchUp();
    }
  }

  /** Makes a round, after any that is under way. */
  catchUp(): Promise<void> {
    return (this.round = this.round.then(async () => {
      try {
        await this.registerNodes();
        await Promise.all([...this.pods.values()].map((pod) => this.tend(pod).catch(unlessOutdated)));
        this.fault = undefined;
      } catch (error: any) {
        // Helm would only report its deadline.
        if (!this.fault && !this.api.isStopped) process.stderr.write(`The kubelets' round failed: ${error.message}\n`);
        this.fault = error;
      }
    }));
  }

  private async registerNodes(): Promise<void> {
    const onFargate = [...this.pods.values()].filter((pod) => isUnschedulable(pod) || isOnFargate(pod));
    const all = [
      ...(await this.capacity.nodes()),
      ...onFargate.flatMap((pod) => this.capacity.fargateNodeFor(pod) ?? []),
    ];
    const wanted = new Map<string, any>(all.map((node) => [node.metadata.name, node]));
    for (const [name, json] of this.nodes) {
      if (JSON.stringify(wanted.get(name)) === json) continue;
      await this.api.request('DELETE', `/api/v1/nodes/${name}`).catch(unlessOutdated);
      this.nodes.delete(name);
      this.removed.add(name);
    }
    for (const [name, node] of wanted) {
      if (this.nodes.has(name)) continue;
      await this.api.request('POST', '/api/v1/nodes', node).catch(unlessOutdated);
      this.nodes.set(name, JSON.stringify(node));
      this.removed.delete(name);
    }
  }

  private async tend(pod: any): Promise<void> {
    const { metadata, spec, status } = pod;
    const path = `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`;
    if (!spec.nodeName) {
      const name = this.capacity.fargateNodeFor(pod)?.metadata.name;
      if (!this.nodes.has(name)) return;
      await this.api.request('POST', `${path}/binding`, { metadata: { name: metadata.name }, target: { name } });
    } else if (metadata.deletionTimestamp || this.removed.has(spec.nodeName)) {
      await this.api.request('DELETE', `${path}?gracePeriodSeconds=0`);
    } else if (status.phase === 'Pending') {
      const conditions = ['PodScheduled', 'Ready'].map((type) => ({ type, status: 'True' }));
      await this.api.request('PATCH', `${path}/status`, { status: { phase: 'Running', conditions } });
    }
  }
}

/** A pod may have gone, or been bound, since the watch last told of it. A call that timed out may have taken effect. */
function unlessOutdated(error: Error): void {
  if (!/"reason":"(NotFound|Conflict|AlreadyExists)"/.test(error.message)) throw error;
}

const isOnFargate = ({ spec }: any): boolean => spec.nodeName?.startsWith('fargate-');

const isUnschedulable = ({ status }: any): boolean =>
  status.conditions?.some(({ reason }: any) => reason === 'Unschedulable');
