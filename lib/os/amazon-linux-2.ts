// Source: awslabs/amazon-eks-ami, templates/al2/runtime/bootstrap.sh.
import type { IResolvable } from 'cdktf';
import { type Checks, nearest, show } from '../core/checks';
import { nonEmpty, words } from '../core/data';
import { shellWord } from '../core/encode';
import { matches, not, oneOf } from '../core/logic';
import { type Reader, mapOf, refined, scalar, struct, text } from '../core/readers';
import type { StringMap } from '../kubernetes/metadata';
import { isAtLeast } from '../kubernetes/version';
import { AMAZON_LINUX_VOLUME, amazonLinuxParameter, readAmazonLinuxRelease, setUpParts } from './amazon-linux';
import type { Boot, OsFamily } from './family';
import { clusterDnsOf, kubeletFlags, registrationFlags } from './kubelet';
import { checkKubelet } from './kubelet-rules';
import { proxyHook } from './proxy';
import { readKubeletFlags, sourceOfFlags } from './raw-kubelet';
import { type Part, linuxScripts, mimeArchive, scriptParts, shellPart } from './scripts';
import { refuseWarmPool } from './unsupported';

/** Options of Amazon Linux 2, and of other images that join through `bootstrap.sh`. */
export interface AmazonLinux2Options {
  /**
   * Shell scripts, which run before `bootstrap.sh`, and at most one `#cloud-config` document.
   * @default - none
   */
  readonly scripts?: string[];

  /**
   * Further flags of `bootstrap.sh`, keyed without dashes in front. `kubelet-extra-args` is added to the generated one.
   * @default - none
   */
  readonly bootstrapFlags?: Record<string, string | number | boolean | IResolvable>;
}

const FIRST_MINOR_WITHOUT_IMAGES = 33;

const EXTRA_ARGS_PATH = 'os.bootstrapFlags["kubelet-extra-args"]';
const FLAGS_FROM_CLUSTER = [
  'apiserver-endpoint',
  'b64-cluster-ca',
  'ip-family',
  'service-ipv4-cidr',
  'service-ipv6-cidr',
];
const SWITCH = ['true', 'false'];
/** The script takes any other word for "false", or fails with it. */
const FLAG_VALUES: Record<string, string[] | undefined> = {
  'use-max-pods': SWITCH,
  'enable-docker-bridge': SWITCH,
  'enable-local-outpost': SWITCH,
  'mount-bpf-fs': SWITCH,
  'container-runtime': ['containerd'],
  'local-disks': ['mount', 'raid0', 'raid10'],
};
const DOCKER_FLAGS = ['docker-config-json', 'enable-docker-bridge'];
const FLAGS = [
  ...FLAGS_FROM_CLUSTER,
  ...Object.keys(FLAG_VALUES),
  ...words(`kubelet-extra-args dns-cluster-ip containerd-config-file docker-config-json aws-api-retry-attempts
    pause-container-account pause-container-version cluster-id`),
];

const flagName = refined(
  text({ clean: (name) => name.trim().toLowerCase().replace(/^-+/, '') }),
  (name, path, checks) => {
    if (FLAGS_FROM_CLUSTER.includes(name)) {
      return checks.refuse(
        `${path} (${show(name)}) is filled in from the cluster, so it cannot be set here. Remove it.`,
      );
    }
    // The script reports no unknown flag: it drops it, or takes it for the cluster's name.
    return FLAGS.includes(name)
      ? name
      : checks.refuse(`${path} (${show(name)}) is not a flag of bootstrap.sh. Did you mean "${nearest(name, FLAGS)}"?`);
  },
);

const OPTIONS = struct<AmazonLinux2Options>({ scripts: linuxScripts, bootstrapFlags: mapOf(flagName, scalar) });

const VARIANTS: Record<string, { amiType: string; suffix: string } | undefined> = {
  'x86_64 none': { amiType: 'AL2_x86_64', suffix: '' },
  'arm64 none': { amiType: 'AL2_ARM_64', suffix: '-arm64' },
  'x86_64 nvidia': { amiType: 'AL2_x86_64_GPU', suffix: '-gpu' },
  'x86_64 neuron': { amiType: 'AL2_x86_64_GPU', suffix: '-gpu' },
};

function bootstrapScript(boot: Boot, { 'kubelet-extra-args': extraArguments, ...usersFlags }: StringMap): string {
  const { name, endpoint, certificateAuthority, serviceCidr, ipFamily } = boot.cluster;
  const statesMaxPods = 'use-max-pods' in usersFlags || extraArguments?.includes('--max-pods');
  const maxPods = boot.kubelet.maxPods ?? (statesMaxPods ? undefined : boot.defaultMaxPods);
  const generated = [...kubeletFlags({ ...boot.kubelet, maxPods }), ...registrationFlags(boot)].join(' ');
  const flags = {
    'apiserver-endpoint': endpoint,
    'b64-cluster-ca': certificateAuthority,
    'ip-family': ipFamily,
    [`service-${ipFamily}-cidr`]: serviceCidr,
    'dns-cluster-ip': clusterDnsOf(boot)[0],
    'use-max-pods': maxPods === undefined ? undefined : 'false',
    'local-disks': boot.instanceStoreRaid ? 'raid0' : undefined,
    'kubelet-extra-args': [generated, extraArguments].filter(Boolean).join(' ') || undefined,
    ...usersFlags,
  };
  const lines = Object.entries(flags).flatMap(([flag, value]) =>
    value === undefined ? [] : [`--${flag} ${shellWord(value)}`],
  );
  return `#!/bin/bash\nset -e\n${[`/etc/eks/bootstrap.sh ${shellWord(name)}`, ...lines].join(' \\\n  ')}\n`;
}

/** All that we fill in is ASCII, so only the user's flags can need an encoding. */
function bootstrapPart(boot: Boot, flags: StringMap): Part {
  return { ...shellPart(bootstrapScript(boot, flags)), mayNeedEncoding: Object.keys(flags).length > 0 };
}

function checkFlags(checks: Checks, boot: Boot, flags: StringMap): void {
  const overridden: Record<string, unknown> = {
    'use-max-pods': flags['use-max-pods'] !== 'false' && boot.kubelet.maxPods && 'kubelet.maxPods',
    'dns-cluster-ip': boot.kubelet.clusterDns && 'kubelet.clusterDns',
    'local-disks': boot.instanceStoreRaid && 'instanceStoreRaid',
  };
  for (const [flag, value] of Object.entries(flags)) {
    const stated = `os.bootstrapFlags["${flag}"] (${show(value)})`;
    const allowed = FLAG_VALUES[flag];
    checks.require(!allowed || oneOf(value, allowed), () => `${stated} must be ${allowed?.join(' or ')}.`);
    checks.require(!overridden[flag], () => `${stated} contradicts the prop ${overridden[flag]}. Keep one.`);
    if (flag === 'kubelet-extra-args') {
      checks.require(
        not(matches(value, /['\n]/)),
        () => `${stated} has a single quote or a line break, which would break the kubelet's systemd unit. Remove it.`,
      );
    } else if (DOCKER_FLAGS.includes(flag)) {
      checks.warn(`${stated} is for Docker, and EKS's bootstrap.sh ignores it under containerd. Remove it.`);
    }
  }
}

export const amazonLinux2: Reader<OsFamily> = refined(OPTIONS, (options) => {
  const flags = (options.bootstrapFlags ?? {}) as StringMap;
  return {
    name: 'Amazon Linux 2',
    isWindows: false,
    karpenterAmiFamily: 'AL2',
    dataVolume: AMAZON_LINUX_VOLUME,
    installablePlugins: ['nvidia', 'neuron', 'efa'],
    evictionDefaults: { 'memory.available': '100Mi', 'nodefs.available': '10%', 'nodefs.inodesFree': '5%' },
    readRelease: readAmazonLinuxRelease,

    variant({ architecture, accelerator }, version) {
      const variant = VARIANTS[`${architecture} ${accelerator}`];
      return (
        variant && {
          amiType: variant.amiType,
          parameter: (release) =>
            amazonLinuxParameter(
              version,
              `amazon-linux-2${variant.suffix}`,
              `amazon-eks${variant.suffix}-node`,
              release,
            ),
        }
      );
    },

    rawKubelet: () => [sourceOfFlags(EXTRA_ARGS_PATH, flags['kubelet-extra-args'] ?? '')],

    check(checks, boot) {
      const { version } = boot.cluster;
      checks.require(
        boot.hasCustomImage || not(isAtLeast(version, FIRST_MINOR_WITHOUT_IMAGES)),
        () =>
          `os (Amazon Linux 2) has no EKS image for version ${show(version)}; the last is 1.32. Use AL2023 (OperatingSystem.amazonLinux2023), Bottlerocket, or a custom image.`,
      );
      refuseWarmPool(checks, boot, this.name);
      checkFlags(checks, boot, flags);
      checkKubelet(checks, boot.kubelet, [
        readKubeletFlags(checks, EXTRA_ARGS_PATH, flags['kubelet-extra-args'] ?? '', boot),
      ]);
      const { kubeReserved } = boot.kubelet;
      checks.require(
        !nonEmpty(kubeReserved) || (kubeReserved?.cpu !== undefined && kubeReserved.memory !== undefined),
        () => `kubelet.kubeReserved replaces the whole reservation on ${this.name}. State both cpu and memory.`,
      );
    },

    propLostWith(joiner, { kubelet, instanceStoreRaid }) {
      if (nonEmpty(flags)) {
        return 'os.bootstrapFlags';
      }
      if (joiner === 'karpenter') {
        return undefined;
      }
      return nonEmpty(kubelet) ? 'kubelet' : instanceStoreRaid ? 'instanceStoreRaid' : undefined;
    },

    userData: (joiner, boot) =>
      mimeArchive(
        [
          ...(boot.proxy ? [proxyHook(boot.proxy)] : []),
          ...setUpParts(joiner, boot),
          ...scriptParts(options.scripts),
          ...(joiner === 'self' ? [bootstrapPart(boot, flags)] : []),
        ],
        joiner !== 'self' || boot.isManaged === true,
      ),
  };
});
