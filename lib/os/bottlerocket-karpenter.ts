// Karpenter rewrites `settings.kubernetes`. Source: aws/karpenter-provider-aws 1.14.1, bottlerocketsettings.go.
import { type DataMap, isMap, words } from '../core/data';
import type { Boot } from './family';

/** It drops any other key, overwrites `max-pods` and `cluster-dns-ip`, and fails on a number as an image threshold. */
export const KEPT_BY_KARPENTER =
  words(`allowed-unsafe-sysctls cloud-provider cluster-domain container-log-max-files container-log-max-size
  container-log-max-workers container-log-monitor-interval cpu-cfs-quota-enforced cpu-manager-policy
  cpu-manager-policy-options cpu-manager-reconcile-period credential-providers device-ownership-from-security-context
  event-burst event-qps eviction-hard eviction-max-pod-grace-period eviction-soft eviction-soft-grace-period
  hostname-override-source ids-per-pod kube-api-burst kube-api-qps kube-reserved log-level memory-manager-policy
  pod-pids-limit registry-burst registry-qps seccomp-default server-tls-bootstrap shutdown-grace-period
  shutdown-grace-period-for-critical-pods single-process-oom-kill static-pods system-reserved topology-manager-policy
  topology-manager-policy-options topology-manager-scope`);

export function propLostWithKarpenter({ kubernetes }: DataMap, { kubelet }: Boot): string | undefined {
  const lost = Object.keys(isMap(kubernetes) ? kubernetes : {}).find((key) => !KEPT_BY_KARPENTER.includes(key));
  if (lost) {
    return `os.settings.kubernetes.${lost}`;
  }
  return kubelet.clusterDns && kubelet.clusterDns.length > 1 ? 'kubelet.clusterDns[1]' : undefined;
}
