// Source: awslabs/amazon-eks-ami, nodeadm.
import { type Checks, refuseUnknownKeys, show } from '../core/checks';
import { type DataMap, clashes, isMap, merge, nonEmpty, valueAt, withValueAt } from '../core/data';
import { yaml } from '../core/encode';
import { matches, not } from '../core/logic';
import { type Reader, listOf, rawData, refined, struct, text } from '../core/readers';
import {
  AMAZON_LINUX_VOLUME,
  amazonLinuxParameter,
  amiTypeArchitecture,
  readAmazonLinuxRelease,
  setUpParts,
} from './amazon-linux';
import { asciiYaml } from './ascii';
import type { Boot, Joiner, OsFamily } from './family';
import { kubeletConfiguration, kubeletFlags, registrationFlags } from './kubelet';
import { checkKubelet } from './kubelet-rules';
import type { KubeletSettings } from './kubelet-settings';
import { RESTART_FOR_PROXY, proxyEnvironment } from './proxy';
import { readKubeletConfig, readKubeletFlags, sourceOfConfig, sourceOfFlags } from './raw-kubelet';
import { linuxScripts, mimeArchive, scriptParts, shellPart } from './scripts';

/** Options of Amazon Linux 2023. */
export interface AmazonLinux2023Options {
  /**
   * Shell scripts, and at most one `#cloud-config` document. All run before the kubelet starts.
   * @default - none
   */
  readonly scripts?: string[];

  /**
   * Raw settings for the `spec` of nodeadm's NodeConfig. `kubelet.flags` are added to the generated ones.
   * @default - none
   */
  readonly nodeConfig?: Record<string, unknown>;
}

/** nodeadm ignores a key that it does not know. */
const KEYS: Record<string, string[]> = {
  '': ['cluster', 'containerd', 'featureGates', 'instance', 'kubelet'],
  kubelet: ['config', 'flags', 'maxPodsExpression'],
  containerd: ['config', 'baseRuntimeSpec'],
  instance: ['localStorage', 'environment', 'network'],
  'instance.localStorage': ['strategy', 'mountPath', 'disabledMounts'],
  'instance.network': ['nameservers', 'domains'],
};

const CONFIG_PATH = 'os.nodeConfig.kubelet.config';
const FLAGS_PATH = 'os.nodeConfig.kubelet.flags';

/** It counts only while no document sets `maxPods`, which EKS's and Karpenter's always do. */
const MAX_PODS_EXPRESSION = 'kubelet.maxPodsExpression';

/** The releases before v20251007, whose nodeadm ignores `instance.environment`. */
const WITHOUT_ENVIRONMENT = /^v(202[0-4]|20250|2025100[0-6])/;

/** nodeadm starts the kubelet when cloud-init ends, and again at every boot, when scripts no longer run. */
const WAIT_IN_WARM_POOL = `#!/bin/bash
# Keeps an instance that is being warmed out of the cluster.
imds=http://169.254.169.254/latest
until token=$(curl -sf -X PUT -H 'X-aws-ec2-metadata-token-ttl-seconds: 60' $imds/api/token) &&
  [ "$(curl -sf -H "X-aws-ec2-metadata-token: $token" $imds/meta-data/autoscaling/target-lifecycle-state)" = InService ]; do
  sleep 5
done
`;

function readNodeConfig(input: DataMap, path: string, checks: Checks): DataMap {
  // A whole document, as it is pasted from nodeadm's docs, means its spec.
  const { apiVersion, kind, spec: wrapped, ...rest } = input;
  const spec = isMap(wrapped) ? merge(wrapped, rest) : input;
  for (const [parent, keys] of Object.entries(KEYS)) {
    const map = parent ? valueAt(spec, parent) : spec;
    if (isMap(map)) {
      refuseUnknownKeys(checks, parent ? `${path}.${parent}` : path, map, keys);
    } else if (map !== undefined) {
      checks.refuse(`${path}.${parent} (${show(map)}) must be a map of ${keys.join(', ')}.`);
    }
  }
  if (spec.cluster !== undefined) {
    const keys = isMap(spec.cluster) ? Object.keys(spec.cluster).map((key) => `.${key}`) : [];
    checks.refuse(
      `${path}.cluster${keys.join(' and ')} is filled in from the cluster, so it cannot be set here. Remove it.`,
    );
  }
  const typedFlags = valueAt(spec, 'kubelet.flags') ?? undefined;
  const flags = listOf(text())(typedFlags ?? [], `${path}.kubelet.flags`, checks) ?? [];
  if (valueAt(spec, 'kubelet.config.registerWithTaints')) {
    checks.refuse(`${path}.kubelet.config.registerWithTaints would be unknown to autoscalers. Use the prop taints.`);
  }
  if (isMap(valueAt(spec, 'containerd.config'))) {
    checks.refuse(`${path}.containerd.config (an object) must be TOML text. Write it as a string.`);
  }
  return typedFlags === undefined ? spec : withValueAt(spec, 'kubelet.flags', flags);
}

const OPTIONS = struct<AmazonLinux2023Options>({ scripts: linuxScripts, nodeConfig: refined(rawData, readNodeConfig) });

function typedSpec({ kubelet, instanceStoreRaid }: Boot): DataMap {
  const config = nonEmpty(kubeletConfiguration(kubelet));
  return {
    kubelet: config && { config },
    instance: instanceStoreRaid ? { localStorage: { strategy: 'RAID0' } } : undefined,
  };
}

/** nodeadm takes this for its own calls to EC2, which come before any script, and gives it to every later unit. */
function proxySpec({ proxy }: Boot): DataMap {
  return proxy ? { instance: { environment: { default: proxyEnvironment(proxy) } } } : {};
}

function rawFlags(raw: DataMap | undefined): string[] {
  return (valueAt(raw, 'kubelet.flags') as string[] | undefined) ?? [];
}

function specFor(joiner: Joiner, boot: Boot, raw: DataMap = {}): DataMap {
  if (joiner === 'karpenter') {
    return merge(proxySpec(boot), raw);
  }
  const stated = merge(typedSpec(boot), proxySpec(boot), raw);
  const withFlags = (ours: string[]): DataMap =>
    ours.length > 0 ? withValueAt(stated, 'kubelet.flags', [...ours, ...rawFlags(raw)]) : stated;
  if (joiner === 'eks') {
    // EKS's own NodeConfig sets these two, and a flag wins whichever of the documents comes last.
    const [maxPods, clusterDns] = ['maxPods', 'clusterDNS'].map(
      (key) => valueAt(stated, `kubelet.config.${key}`) ?? undefined,
    );
    return withFlags(kubeletFlags({ maxPods, clusterDns } as KubeletSettings));
  }
  const { name, endpoint, certificateAuthority, serviceCidr } = boot.cluster;
  const maxPods = valueAt(raw, MAX_PODS_EXPRESSION) ? undefined : boot.defaultMaxPods;
  return merge(
    {
      cluster: { name, apiServerEndpoint: endpoint, certificateAuthority, cidr: serviceCidr },
      kubelet: maxPods && { config: { maxPods } },
    },
    withFlags(registrationFlags(boot)),
  );
}

export const amazonLinux2023: Reader<OsFamily> = refined(OPTIONS, (options) => ({
  name: 'Amazon Linux 2023',
  isWindows: false,
  karpenterAmiFamily: 'AL2023',
  dataVolume: AMAZON_LINUX_VOLUME,
  installablePlugins: ['nvidia', 'neuron', 'efa'],
  // Source: amazonlinux/amazon-linux-2023, issue 50.
  unfitTypes: { families: ['a1'], reason: 'has the first Graviton, on which it does not boot' },
  readRelease: readAmazonLinuxRelease,

  rawKubelet: () => [
    sourceOfConfig(CONFIG_PATH, valueAt(options.nodeConfig, 'kubelet.config')),
    sourceOfFlags(FLAGS_PATH, rawFlags(options.nodeConfig).join(' ')),
  ],

  variant(hardware, version) {
    const { architecture, accelerator } = hardware;
    const flavour = accelerator === 'none' ? 'standard' : accelerator;
    if (architecture === 'arm64' && accelerator === 'neuron') {
      return undefined;
    }
    return {
      amiType: `AL2023_${amiTypeArchitecture(hardware)}_${flavour.toUpperCase()}`,
      parameter: (release) =>
        amazonLinuxParameter(
          version,
          `amazon-linux-2023/${architecture}/${flavour}`,
          `amazon-eks-node-al2023-${architecture}-${flavour}`,
          release,
        ),
    };
  },

  check(checks, boot) {
    for (const path of clashes(typedSpec(boot), options.nodeConfig ?? {})) {
      checks.refuse(`os.nodeConfig.${path} contradicts the prop kubelet or instanceStoreRaid. Keep one.`);
    }
    for (const path of clashes(proxySpec(boot), options.nodeConfig ?? {})) {
      checks.refuse(`os.nodeConfig.${path} contradicts the prop proxy. Keep one.`);
    }
    checkKubelet(checks, boot.kubelet, [
      readKubeletConfig(checks, CONFIG_PATH, valueAt(options.nodeConfig, 'kubelet.config')),
      readKubeletFlags(checks, FLAGS_PATH, rawFlags(options.nodeConfig).join(' '), boot),
    ]);
    checks.require(
      boot.kubelet.maxPods === undefined || !valueAt(options.nodeConfig, MAX_PODS_EXPRESSION),
      () => `os.nodeConfig.${MAX_PODS_EXPRESSION} contradicts the prop kubelet.maxPods. Keep one.`,
    );
  },

  checkRelease(checks, { proxy }, release) {
    checks.require(
      !proxy || !release || not(matches(release, WITHOUT_ENVIRONMENT)),
      () => `image (${show(release)}) has a nodeadm that takes no proxy. Use v20251007 or later.`,
    );
  },

  propLostWith(joiner) {
    if (valueAt(options.nodeConfig, MAX_PODS_EXPRESSION)) {
      return `os.nodeConfig.${MAX_PODS_EXPRESSION}`;
    }
    if (joiner !== 'karpenter') {
      return undefined;
    }
    // Karpenter's own NodeConfig comes last, and always has these.
    const lost = ['kubelet.config.maxPods', 'kubelet.config.clusterDNS'].find(
      (path) => valueAt(options.nodeConfig, path) !== undefined,
    );
    return lost && `os.nodeConfig.${lost}`;
  },

  userData(joiner, boot) {
    const spec = nonEmpty(specFor(joiner, boot, options.nodeConfig));
    const document = { apiVersion: 'node.eks.aws/v1alpha1', kind: 'NodeConfig', spec };
    const nodeConfig = spec && (boot.isManaged ? asciiYaml(document, options.nodeConfig) : yaml(document));
    return mimeArchive(
      [
        ...(nodeConfig ? [{ contentType: 'application/node.eks.aws', body: nodeConfig }] : []),
        ...(boot.proxy ? [shellPart(`#!/bin/bash\n${RESTART_FOR_PROXY}`)] : []),
        ...setUpParts(joiner, boot),
        ...scriptParts(options.scripts),
        ...(boot.usesWarmPool ? [shellPart(WAIT_IN_WARM_POOL)] : []),
      ],
      joiner !== 'self' || boot.isManaged === true,
    );
  },
}));
