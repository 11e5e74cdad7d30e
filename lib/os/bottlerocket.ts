// Source: bottlerocket.dev, "Settings reference", and the Amazon EKS user guide, "Launch templates".
import { type Checks, show } from '../core/checks';
import { type DataMap, clashes, isList, isMap, merge, nonEmpty, valueAt, words } from '../core/data';
import { toml } from '../core/encode';
import { replaced } from '../core/logic';
import { type Reader, flag, rawData, refined, struct, text } from '../core/readers';
import { valueAndEffect } from '../kubernetes/taints';
import { amiTypeArchitecture } from './amazon-linux';
import { propLostWithKarpenter } from './bottlerocket-karpenter';
import { checkBottlerocketKubelet, checkPidReservations, podsWithinMemory, rawSource } from './bottlerocket-kubelet';
import type { Boot, Joiner, OsFamily } from './family';
import { bottlerocketKubeletSettings, clusterDnsOf } from './kubelet';
import { checkBottlerocketProxy } from './proxy';
import { checkName } from './raw-kubelet';
import { bottlerocketMirrors } from './registry-mirrors';
import { adminContainer } from './ssh-key';

/** Options of Bottlerocket. */
export interface BottlerocketOptions {
  /**
   * Raw settings, as nested maps below `settings`: `{ kernel: { lockdown: 'integrity' } }`.
   * @default - none
   */
  readonly settings?: Record<string, unknown>;

  /**
   * Whether to use the FIPS variant of the image.
   * @default false
   */
  readonly fips?: boolean;
}

/** Source: bottlerocket-os/bottlerocket, sources/settings-plugins. */
const SECTIONS = `autoscaling aws boot bootstrap-commands bootstrap-containers cloudformation container-registry
  container-runtime container-runtime-plugins dns host-containers kernel kubelet-device-plugins
  kubelet-dra-drivers kubernetes metrics motd network ntp nvidia-container-runtime oci-defaults oci-hooks pki updates`;

const FROM_CLUSTER = 'It is filled in from the cluster.';
const OWNED: Record<string, string> = {
  'cluster-name': FROM_CLUSTER,
  'api-server': FROM_CLUSTER,
  'cluster-certificate': FROM_CLUSTER,
  'node-labels': 'Use the prop labels.',
  'node-taints': 'Use the prop taints.',
};

const MOUNT_INSTANCE_STORE = {
  commands: [
    ['apiclient', 'ephemeral-storage', 'init'],
    ['apiclient', 'ephemeral-storage', 'bind', '--dirs', '/var/lib/containerd', '/var/lib/kubelet', '/var/log/pods'],
  ],
  essential: true,
  mode: 'always',
};

const releaseName = text({
  pattern: /^v?\d+\.\d+\.\d+(-[0-9a-f]{7,8})?$/,
  expected: 'a Bottlerocket release such as 1.50.0',
  clean: (name) => name.trim().toLowerCase(),
});

/** A node with a setting that Bottlerocket does not know never finishes booting. */
function checkKeys(checks: Checks, path: string, table: unknown): void {
  for (const key of isMap(table) ? Object.keys(table) : []) {
    const dashed = key
      .replace(/([a-z0-9])([A-Z])/g, '$1-$2')
      .replace(/_/g, '-')
      .toLowerCase();
    if (key.includes('.')) {
      checks.refuse(
        `${path} key (${show(key)}) has a dot, which TOML would take as part of the name. Write nested maps.`,
      );
    } else if (key !== dashed) {
      checks.refuse(`${path} key (${show(key)}) is not how Bottlerocket spells settings. Did you mean "${dashed}"?`);
    }
  }
}

/** A map's undefined entry is left out, but a list's cannot be. */
function holdsNull(data: unknown): boolean {
  if (isList(data)) {
    return Array.from(data).some((item) => item === undefined || holdsNull(item));
  }
  return isMap(data) ? Object.values(data).some(holdsNull) : data === null;
}

function readSettings(input: DataMap, path: string, checks: Checks): DataMap | undefined {
  // Bottlerocket's docs write every setting with `settings` in front.
  const { settings: wrapped, ...rest } = input;
  const settings = isMap(wrapped) ? merge(wrapped, rest) : input;
  checkKeys(checks, path, settings);
  checkKeys(checks, `${path}.kubernetes`, settings.kubernetes);
  if (settings.kubernetes !== undefined && !isMap(settings.kubernetes)) {
    checks.refuse(`${path}.kubernetes (${show(settings.kubernetes)}) must be a map of the settings to change.`);
  }
  for (const [key, remedy] of Object.entries(OWNED).filter(
    ([each]) => valueAt(settings, `kubernetes.${each}`) !== undefined,
  )) {
    checks.refuse(`${path}.kubernetes.${key} cannot be set here. ${remedy}`);
  }
  return holdsNull(settings)
    ? checks.refuse(`${path} holds null, which TOML does not have. Leave that key out.`)
    : settings;
}

const OPTIONS = struct<BottlerocketOptions>({ settings: refined(rawData, readSettings), fips: flag });

function typedSettings({ kubelet, instanceStoreRaid, usesWarmPool }: Boot): DataMap {
  return {
    autoscaling: usesWarmPool ? { 'should-wait': true } : undefined,
    kubernetes: nonEmpty(bottlerocketKubeletSettings(kubelet)),
    'bootstrap-commands': instanceStoreRaid ? { '000-mount-instance-storage': MOUNT_INSTANCE_STORE } : undefined,
  };
}

/** By prop, the settings that are ours to write whoever joins the node. */
function accessSettings(joiner: Joiner, boot: Boot): Record<string, DataMap | undefined> {
  const { proxy, registryMirrors, sshKey } = boot;
  return {
    proxy: proxy && { network: { 'https-proxy': proxy.url, 'no-proxy': proxy.noProxy } },
    registryMirrors: registryMirrors && { 'container-registry': bottlerocketMirrors(registryMirrors) },
    sshKeyName: sshKey && { 'host-containers': adminContainer(joiner, boot) },
  };
}

function checkAccess(checks: Checks, boot: Boot, settings: DataMap): void {
  const needed = {
    ...accessSettings('self', boot),
    // The admin container takes its keys from its user data, in place of the key pair's.
    sshKeyName: boot.sshKey && { 'host-containers': { admin: { enabled: true, 'user-data': null } } },
    systemsManager: boot.usesSystemsManager ? { 'host-containers': { control: { enabled: true } } } : undefined,
  };
  for (const [prop, ours] of Object.entries(needed)) {
    for (const path of clashes(ours ?? {}, settings)) {
      checks.refuse(`os.settings.${path} contradicts the prop ${prop}. Keep one.`);
    }
  }
  if (boot.proxy) {
    checkBottlerocketProxy(checks, boot.proxy);
  }
}

function joinSettings(boot: Boot): DataMap {
  const taints = new Map<string, string[]>();
  for (const taint of [...boot.taints, ...boot.startupTaints]) {
    taints.set(taint.key, [...(taints.get(taint.key) ?? []), valueAndEffect(taint)]);
  }
  return {
    kubernetes: {
      'cluster-name': boot.cluster.name,
      'api-server': boot.cluster.endpoint,
      'cluster-certificate': boot.cluster.certificateAuthority,
      'cluster-dns-ip': clusterDnsOf(boot),
      'max-pods': boot.defaultMaxPods,
      'node-labels': nonEmpty(boot.labels),
      'node-taints': nonEmpty(Object.fromEntries(taints)),
    },
  };
}

/** EKS's parser takes no quoted key in a table's header, no escaped quote and no list of mixed types. */
function eksCanParse(data: unknown, key = 'settings'): boolean {
  const isTable = isMap(data) || (isList(data) && data.some(isMap));
  if ((isTable && !/^[\w-]+$/.test(key)) || /["']/.test(key)) {
    return false;
  }
  if (isList(data)) {
    return new Set(data.map((item) => typeof item)).size <= 1 && data.every((item) => eksCanParse(item));
  }
  return isMap(data)
    ? Object.entries(data).every(([name, item]) => eksCanParse(item, name))
    : !(typeof data === 'string' && data.includes('"'));
}

export const bottlerocket: Reader<OsFamily> = refined(OPTIONS, ({ settings = {}, fips = false }) => ({
  name: 'Bottlerocket',
  isWindows: false,
  karpenterAmiFamily: 'Bottlerocket',
  dataVolume: { deviceName: '/dev/xvdb', defaultSizeGiB: 20, leastSizeGiB: 4 },
  systemVolume: { deviceName: '/dev/xvda', sizeGiB: 6 },
  installablePlugins: ['neuron', 'efa'],
  evictionDefaults: {
    'memory.available': '100Mi',
    'nodefs.available': '10%',
    'nodefs.inodesFree': '5%',
    'imagefs.available': '15%',
    'imagefs.inodesFree': '5%',
  },

  variant(hardware, version) {
    // The standard x86 image has the Neuron driver.
    const flavours = [...(hardware.accelerator === 'nvidia' ? ['nvidia'] : []), ...(fips ? ['fips'] : [])];
    const folder = ['aws-k8s', version, ...flavours].join('-');
    return {
      amiType: ['BOTTLEROCKET', amiTypeArchitecture(hardware), ...flavours.map((each) => each.toUpperCase())].join('_'),
      parameter: (release = 'latest') =>
        `/aws/service/bottlerocket/${folder}/${hardware.architecture}/${release}/image_id`,
    };
  },

  readRelease(checks, input) {
    const name = releaseName(input, 'image', checks);
    return name && replaced(name, /^v|-.*$/, '');
  },

  check(checks, boot) {
    // Keys in another style have been refused.
    for (const key of Object.keys(settings).filter((each) => /^[a-z\d-]+$/.test(each))) {
      checkName(checks, `os.settings key (${show(key)})`, key, words(SECTIONS), 'the nodes would not boot');
    }
    checkBottlerocketKubelet(checks, boot, settings);
    checkAccess(checks, boot, settings);
    for (const path of clashes(typedSettings(boot), settings)) {
      checks.refuse(`os.settings.${path} contradicts the prop kubelet, instanceStoreRaid or warmPool. Keep one.`);
    }
  },

  rawKubelet: () => [rawSource(settings)],
  checkRelease: (checks, boot, release) => checkPidReservations(checks, boot, settings, release),
  podsWithin: (memoryMiB, boot) => podsWithinMemory(memoryMiB, boot, settings),

  propLostWith(joiner, boot) {
    if (joiner === 'karpenter') {
      return propLostWithKarpenter(settings, boot);
    }
    return eksCanParse(settings) ? undefined : 'os.settings';
  },

  userData(joiner, boot) {
    const all = merge(
      joiner === 'self' ? joinSettings(boot) : {},
      joiner === 'karpenter' ? {} : typedSettings(boot),
      ...Object.values(accessSettings(joiner, boot)),
      settings,
    );
    return nonEmpty(all) && toml({ settings: all });
  },
}));
