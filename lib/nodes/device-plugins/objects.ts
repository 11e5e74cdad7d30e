import type { Aws } from '../../core/aws';
import type { DataMap } from '../../core/data';
import type { HostMount, Plugin } from './plugins';
import { eksRegistry } from './registry';

/** A condition on a node's label, as node affinity writes it. */
export interface NodeMatch {
  readonly key: string;
  readonly operator: 'In' | 'DoesNotExist';
  readonly values?: string[];
}

const NAMESPACE = 'kube-system';
const RBAC = 'rbac.authorization.k8s.io';

/** A plugin for the nodes that meet all of one list of matches. Call it at synth. */
export function pluginObjects(aws: Aws, plugin: Plugin, name: string, nodes: NodeMatch[][]): DataMap[] {
  const { publicRegistry, permissions } = plugin;
  const labels = { 'app.kubernetes.io/name': name };
  const mounts = Object.entries<HostMount>({
    'device-plugins': { path: '/var/lib/kubelet/device-plugins' },
    ...plugin.mounts,
  });
  const container = {
    name: 'plugin',
    image: `${publicRegistry ?? eksRegistry(aws)}/${plugin.image}`,
    ...plugin.container,
    volumeMounts: mounts.map(([volume, { path, readOnly }]) => ({ name: volume, mountPath: path, readOnly })),
  };
  const nodeSelectorTerms = nodes.map((matchExpressions) => ({ matchExpressions }));
  const pod = {
    priorityClassName: 'system-node-critical',
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } },
    // The affinity alone chooses the nodes, so that no taint, now or after an edit, leaves one without its devices.
    tolerations: [{ operator: 'Exists' }],
    hostNetwork: plugin.hostNetwork,
    ...(permissions ? { serviceAccountName: name } : { automountServiceAccountToken: false }),
    containers: [container],
    volumes: mounts.map(([volume, { path, type }]) => ({ name: volume, hostPath: { path, type } })),
  };
  return [
    ...(permissions ? accessObjects(name, permissions) : []),
    {
      apiVersion: 'apps/v1',
      kind: 'DaemonSet',
      metadata: { name, namespace: NAMESPACE, labels },
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
    },
  ];
}

function accessObjects(name: string, permissions: Record<string, string[]>): DataMap[] {
  const rules = Object.entries(permissions).map(([kind, verbs]) => ({ apiGroups: [''], resources: [kind], verbs }));
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace: NAMESPACE } },
    { apiVersion: `${RBAC}/v1`, kind: 'ClusterRole', metadata: { name }, rules },
    {
      apiVersion: `${RBAC}/v1`,
      kind: 'ClusterRoleBinding',
      metadata: { name },
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name },
      subjects: [{ kind: 'ServiceAccount', name, namespace: NAMESPACE }],
    },
  ];
}
