import { show } from '../core/checks';
import { type DataMap, mapDefined, nonEmpty } from '../core/data';
import { hcl } from '../core/expression';
import { libraries } from '../core/libraries';
import { atMost } from '../core/logic';
import { choice, count, flag, listOf, mapOf, refined, scalar, struct, text } from '../core/readers';
import { isToken } from '../core/tokens';
import { valueAndEffect } from '../kubernetes/taints';
import type { Boot } from './family';
import type { KubeletSettings } from './kubelet-settings';

interface Names {
  readonly config: string;
  readonly flag: string;
  readonly bottlerocket?: string;
}

/** Each setting's name in KubeletConfiguration, as a flag, and in Bottlerocket's `settings.kubernetes`. */
export const NAMES: Record<keyof KubeletSettings, Names> = {
  maxPods: { config: 'maxPods', flag: 'max-pods' },
  kubeReserved: { config: 'kubeReserved', flag: 'kube-reserved' },
  systemReserved: { config: 'systemReserved', flag: 'system-reserved' },
  evictionHard: { config: 'evictionHard', flag: 'eviction-hard' },
  evictionSoft: { config: 'evictionSoft', flag: 'eviction-soft' },
  evictionSoftGracePeriod: { config: 'evictionSoftGracePeriod', flag: 'eviction-soft-grace-period' },
  evictionMaxPodGracePeriodSeconds: { config: 'evictionMaxPodGracePeriod', flag: 'eviction-max-pod-grace-period' },
  imageGcHighThresholdPercent: {
    config: 'imageGCHighThresholdPercent',
    flag: 'image-gc-high-threshold',
    bottlerocket: 'image-gc-high-threshold-percent',
  },
  imageGcLowThresholdPercent: {
    config: 'imageGCLowThresholdPercent',
    flag: 'image-gc-low-threshold',
    bottlerocket: 'image-gc-low-threshold-percent',
  },
  cpuCfsQuota: { config: 'cpuCFSQuota', flag: 'cpu-cfs-quota', bottlerocket: 'cpu-cfs-quota-enforced' },
  clusterDns: { config: 'clusterDNS', flag: 'cluster-dns', bottlerocket: 'cluster-dns-ip' },
};

const QUANTITY = '\\d+(\\.\\d+)?([KMGTPE]i|[mkMGTPE])?';
const signal = choice([
  'memory.available',
  'nodefs.available',
  'nodefs.inodesFree',
  'imagefs.available',
  'imagefs.inodesFree',
  'pid.available',
]);
const reserved = mapOf(
  choice(['cpu', 'memory', 'ephemeral-storage', 'pid']),
  refined(scalar, text({ pattern: new RegExp(`^${QUANTITY}$`), expected: 'a quantity such as 250m or 1Gi' })),
);
const thresholds = mapOf(
  signal,
  refined(
    scalar,
    text({
      pattern: new RegExp(`^(${QUANTITY}|(100|\\d?\\d(\\.\\d\\d?)?)%)$`),
      expected: 'a quantity such as 500Mi, or a share such as 5%',
    }),
  ),
);

const address = refined(
  text({ pattern: /^(\d{1,3}(\.\d{1,3}){3}|[0-9a-fA-F]*:[0-9a-fA-F:]+)$/, expected: 'an IP address' }),
  (value, path, checks) =>
    isToken(value) || libraries.net().isIP(value)
      ? value
      : checks.refuse(`${path} (${show(value)}) must be an IP address.`),
);

export const kubeletSettings = refined(
  struct<KubeletSettings>({
    maxPods: count(1, 10_000),
    kubeReserved: reserved,
    systemReserved: reserved,
    evictionHard: thresholds,
    evictionSoft: thresholds,
    evictionSoftGracePeriod: mapOf(signal, text({ pattern: /^(\d+[hms])+$/, expected: 'a duration such as 1m30s' })),
    evictionMaxPodGracePeriodSeconds: count(0, 86_400),
    imageGcHighThresholdPercent: count(0, 100),
    imageGcLowThresholdPercent: count(0, 100),
    cpuCfsQuota: flag,
    clusterDns: listOf(address, { min: 1, max: 3 }),
  }),
  (settings, path, checks) => {
    const { evictionSoft = {}, evictionSoftGracePeriod = {} } = settings;
    for (const name of Object.keys({ ...evictionSoft, ...evictionSoftGracePeriod })) {
      if (!(name in evictionSoft && name in evictionSoftGracePeriod)) {
        checks.refuse(
          `${path}.evictionSoft and evictionSoftGracePeriod must both have ${show(name)}, or the kubelet would not start. Add it to the other.`,
        );
      }
    }
    const { imageGcHighThresholdPercent: high = 85, imageGcLowThresholdPercent: low = 80 } = settings;
    checks.require(
      isToken(low) || isToken(high) ? hcl`(${low} < ${high})` : atMost(low + 1, high),
      () => `${path}.imageGcLowThresholdPercent (${low}) must be below imageGcHighThresholdPercent (${high}).`,
    );
    return settings;
  },
);

function statedSettings(settings: KubeletSettings): [Names, unknown][] {
  return (Object.entries(settings) as [keyof KubeletSettings, unknown][])
    .filter(([, value]) => (typeof value === 'object' ? nonEmpty(value as object) : value) !== undefined)
    .map(([prop, value]) => [NAMES[prop], value]);
}

/** As KubeletConfiguration and Karpenter spell them. */
export function kubeletConfiguration(settings: KubeletSettings): DataMap {
  return Object.fromEntries(statedSettings(settings).map(([names, value]) => [names.config, value]));
}

export function bottlerocketName(names: Names): string {
  return names.bottlerocket ?? names.flag;
}

/** Those of some raw settings that the prop has too, by its names for them. */
export function settingsNamedBy(raw: DataMap, nameOf: (names: Names) => string): DataMap {
  return mapDefined(NAMES, (names) => raw[nameOf(names as Names)]);
}

export function bottlerocketKubeletSettings(settings: KubeletSettings): DataMap {
  return Object.fromEntries(statedSettings(settings).map(([names, value]) => [bottlerocketName(names), value]));
}

export function kubeletFlags(settings: KubeletSettings): string[] {
  return statedSettings(settings).map(([{ flag: name }, value]) => {
    const operator = /^eviction-(hard|soft)$/.test(name) ? '<' : '=';
    const isMap = typeof value === 'object' && !Array.isArray(value);
    return `--${name}=${isMap ? Object.entries(value as object).map((entry) => entry.join(operator)) : value}`;
  });
}

/** The flags that register a node with its labels and taints. */
export function registrationFlags({ labels, taints, startupTaints }: Boot): string[] {
  const flags = {
    'node-labels': Object.entries(labels).map(([key, value]) => `${key}=${value}`),
    'register-with-taints': [...taints, ...startupTaints].map((taint) => `${taint.key}=${valueAndEffect(taint)}`),
  };
  return Object.entries(flags).flatMap(([name, items]) => (items.length > 0 ? [`--${name}=${items.join(',')}`] : []));
}

/** EKS puts the cluster's DNS service at the tenth address of the service range. */
export function clusterDnsOf({ kubelet, cluster: { serviceCidr } }: Boot): string[] {
  const tenth = (): string =>
    serviceCidr.includes(':') ? serviceCidr.replace(/\/\d+$/, 'a') : serviceCidr.replace(/\d+\/\d+$/, '10');
  return kubelet.clusterDns ?? [isToken(serviceCidr) ? hcl`cidrhost(${serviceCidr}, 10)`.text : tenth()];
}
