// What the real scheduler and controllers have made of a cluster's workloads.
import { setTimeout as sleep } from 'node:timers/promises';
import { PATIENCE_MS } from '../eventually';
import type { KubernetesApi } from './kubernetes';

const APPS = '/apis/apps/v1';

async function list(api: KubernetesApi, path: string): Promise<any[]> {
  return (await api.request('GET', path)).items;
}

async function workloadsOf(api: KubernetesApi): Promise<{ path: string; object: any }[]> {
  const lists = ['deployments', 'daemonsets'].map(async (kind) =>
    (await list(api, `${APPS}/${kind}`)).map((object) => ({
      path: `${APPS}/namespaces/${object.metadata.namespace}/${kind}/${object.metadata.name}`,
      object,
    })),
  );
  return (await Promise.all(lists)).flat();
}

function isRolledOut({ metadata, spec, status }: any): boolean {
  const [wanted, ...counts] =
    'replicas' in spec
      ? [spec.replicas, status.replicas, status.updatedReplicas, status.readyReplicas]
      : [status.desiredNumberScheduled, status.updatedNumberScheduled, status.numberReady];
  return status.observedGeneration === metadata.generation && counts.every((count = 0) => count === wanted);
}

/** What is not running yet, with the scheduler's reasons. */
export async function unfinished(api: KubernetesApi): Promise<string[]> {
  await api.settleNodes();
  const behind = (await workloadsOf(api)).filter(({ object }) => !isRolledOut(object));
  const nodes = (await list(api, '/api/v1/nodes')).map(({ metadata }) => metadata.name);
  const waiting = (await list(api, '/api/v1/pods')).filter(
    ({ spec, status }) => status.phase !== 'Running' || !nodes.includes(spec.nodeName),
  );
  return [
    ...behind.map(({ object }) => `${object.metadata.name} has not rolled out`),
    ...waiting.map(({ metadata, status }) => `${metadata.name} waits: ${status.conditions?.[0].message}`),
  ];
}

/** Waits until every replica runs, which Helm does not: it lets `maxUnavailable` of them be missing. Gives up once nothing moves. */
export async function expectPodsToRun(api: KubernetesApi, patienceMs = PATIENCE_MS): Promise<void> {
  const seen = new Set<string>();
  let since = 0;
  for (let problems; (problems = (await unfinished(api)).join('\n')); await sleep(300)) {
    // Pods that are made again and again differ only in the random ends of their names, which is no progress.
    const state = problems.replace(/-\w{5} waits/g, ' waits');
    if (!seen.has(state)) since = Date.now();
    seen.add(state);
    if (Date.now() - since > patienceMs) throw new Error(`Not every pod runs:\n${problems}`);
  }
}

/** Also replaces every pod under its own update strategy, as a new version would, and runs a pod of each CronJob. */
export async function expectPodsToRunAndRoll(api: KubernetesApi): Promise<void> {
  await expectPodsToRun(api);
  const annotations = { 'kubectl.kubernetes.io/restartedAt': new Date().toISOString() };
  for (const { path } of await workloadsOf(api)) {
    await api.request('PATCH', path, { spec: { template: { metadata: { annotations } } } });
  }
  for (const { metadata, spec } of await list(api, '/apis/batch/v1/cronjobs')) {
    const { template } = spec.jobTemplate.spec;
    const pods = `/api/v1/namespaces/${metadata.namespace}/pods`;
    await api.request('POST', pods, { ...template, metadata: { ...template.metadata, name: metadata.name } });
    await expectPodsToRun(api);
    await api.request('DELETE', `${pods}/${metadata.name}?gracePeriodSeconds=0`);
  }
  await expectPodsToRun(api);
}

/** The Nodes that run the pods whose names begin like this. */
export async function nodesOf(api: KubernetesApi, prefix: string): Promise<any[]> {
  const pods = (await list(api, '/api/v1/pods')).filter(
    ({ metadata, spec }) => metadata.name.startsWith(prefix) && spec.nodeName && !metadata.deletionTimestamp,
  );
  return Promise.all(pods.map(({ spec }) => api.request('GET', `/api/v1/nodes/${spec.nodeName}`)));
}

/** What Kubernetes last did, since Helm reports only its deadline and then removes the pods. */
export async function lastEvents(api: KubernetesApi): Promise<string[]> {
  const events = await list(api, '/api/v1/events').catch(() => []);
  return events
    .slice(-20)
    .map(({ involvedObject, reason, message }) => `${involvedObject.name}: ${reason}: ${message}`);
}
