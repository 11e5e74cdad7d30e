// Source: the Amazon EKS user guide, "Windows AMIs" and "Launch templates".
import { show } from '../core/checks';
import { nonEmpty } from '../core/data';
import { base64, powerShellString } from '../core/encode';
import { not } from '../core/logic';
import { type Reader, choice, refined, struct } from '../core/readers';
import { isAtLeast } from '../kubernetes/version';
import type { Boot, OsFamily } from './family';
import { clusterDnsOf, kubeletFlags, registrationFlags } from './kubelet';
import { checkKubelet } from './kubelet-rules';
import { ifAscii, scripts } from './scripts';
import { refuseKubeletSettings, refuseWarmPool } from './unsupported';

/** Options of Windows Server. */
export interface WindowsOptions {
  /**
   * The version of Windows Server. 2025 needs Kubernetes 1.35 or later.
   * @default '2022'
   */
  readonly version?: '2019' | '2022' | '2025';

  /**
   * Server Core, or the full desktop experience.
   * @default 'core'
   */
  readonly edition?: 'core' | 'full';

  /**
   * PowerShell scripts, without `<powershell>` tags. All run before the node joins.
   * @default - none
   */
  readonly scripts?: string[];
}

const FIRST_MINOR_FOR_2025 = 35;
const POWERSHELL_TAG = /<\/?powershell>/i;
const BUILDS = { 2019: '10.0.17763', 2022: '10.0.20348', 2025: '10.0.26100' };

/** Windows has no CFS quota, and its kubelet counts neither inodes nor processes. */
const LINUX_KUBELET_SETTINGS = [
  ['cpuCfsQuota'],
  ['kubeReserved', 'pid'],
  ['systemReserved', 'pid'],
  ...['evictionHard', 'evictionSoft'].flatMap((setting) =>
    ['nodefs.inodesFree', 'imagefs.inodesFree', 'pid.available'].map((signal) => [setting, signal]),
  ),
];

/** Statements that would end the user data before the node joins, or that must open a file. */
const NEEDS_OWN_FILE = /\b(exit|return|param|using|requires)\b/i;

/** Windows PowerShell reads a file as UTF-8 only after a byte-order mark. */
function statementsFor(script: string): string {
  const viaFile = [
    '$eksScript = Join-Path ([IO.Path]::GetTempPath()) "$([guid]::NewGuid()).ps1"',
    `[IO.File]::WriteAllBytes($eksScript, [Text.Encoding]::UTF8.GetPreamble() + [Convert]::FromBase64String('${base64(script)}'))`,
    '& $eksScript',
    'Remove-Item $eksScript',
  ].join('\n');
  return NEEDS_OWN_FILE.test(script) ? viaFile : ifAscii(script, script, viaFile);
}

const OPTIONS = struct<WindowsOptions>({
  version: choice(['2019', '2022', '2025']),
  edition: choice(['core', 'full']),
  scripts,
});

function bootstrapCommand(boot: Boot): string {
  const { name, endpoint, certificateAuthority, serviceCidr } = boot.cluster;
  const parameters = {
    EKSClusterName: name,
    APIServerEndpoint: endpoint,
    Base64ClusterCA: certificateAuthority,
    ServiceCIDR: serviceCidr,
    DNSClusterIP: clusterDnsOf(boot)[0],
    KubeletExtraArgs: [...kubeletFlags(boot.kubelet), ...registrationFlags(boot)].join(' '),
  };
  const words = Object.entries(parameters).flatMap(([key, value]) =>
    value ? [`-${key} ${powerShellString(value)}`] : [],
  );
  return `& "$env:ProgramFiles\\Amazon\\EKS\\Start-EKSBootstrap.ps1" ${words.join(' ')} 3>&1 4>&1 5>&1 6>&1`;
}

export const windows: Reader<OsFamily> = refined(
  OPTIONS,
  ({ version: year = '2022', edition = 'core', scripts: list = [] }) => ({
    name: `Windows Server ${year}`,
    isWindows: true,
    karpenterAmiFamily: `Windows${year}`,
    dataVolume: { deviceName: '/dev/sda1', defaultSizeGiB: 50, leastSizeGiB: 50 },
    installablePlugins: [],
    evictionDefaults: { 'memory.available': '500Mi', 'nodefs.available': '10%', 'imagefs.available': '15%' },
    nodeTraits: {
      labels: { 'kubernetes.io/os': 'windows', 'node.kubernetes.io/windows-build': BUILDS[year] },
      // Every Windows pod is made to request one. This is an xlarge's number; the first real node corrects it.
      resources: { 'vpc.amazonaws.com/PrivateIPv4Address': '14' },
    },
    // Source: the Amazon EKS user guide, "Deploy Windows nodes on EKS clusters".
    unfitTypes: {
      families: ['c3', 'c4', 'd2', 'i2', 'm4', 'r3'],
      except: ['m4.16xlarge'],
      reason: 'is one that EKS excludes for Windows',
    },

    variant({ architecture, accelerator }, version) {
      const image = `Windows_Server-${year}-English-${edition === 'core' ? 'Core' : 'Full'}-EKS_Optimized-${version}`;
      return architecture === 'x86_64' && accelerator !== 'neuron'
        ? {
            amiType: `WINDOWS_${edition.toUpperCase()}_${year}_x86_64`,
            parameter: () => `/aws/service/ami-windows-latest/${image}/image_id`,
          }
        : undefined;
    },

    readRelease: (checks, name) =>
      checks.refuse(
        `image (${show(name)}) cannot be pinned by release on Windows, where AWS names only the newest. Use NodeImage.custom with that release's id.`,
      ),

    check(checks, boot) {
      const { version } = boot.cluster;
      checks.require(
        not(boot.isIpv6),
        () => `os (${this.name}) cannot run on an IPv6 cluster. Use Linux, or an IPv4 cluster.`,
      );
      checks.require(
        year !== '2025' || isAtLeast(version, FIRST_MINOR_FOR_2025),
        () =>
          `os (${this.name}) needs Kubernetes 1.${FIRST_MINOR_FOR_2025} or later, not ${show(version)}. Use version: '2022'.`,
      );
      refuseWarmPool(checks, boot, this.name);
      checkKubelet(checks, boot.kubelet, []);
      refuseKubeletSettings(checks, boot, this.name, LINUX_KUBELET_SETTINGS);
      for (const [prop, isUsed] of Object.entries({
        instanceStoreRaid: boot.instanceStoreRaid,
        efaInterfaces: boot.usesEfa,
      })) {
        checks.require(!isUsed, () => `${prop} cannot be used on ${this.name}. Remove it, or use Linux.`);
      }
      // AWS documents neither containerd's configuration on these images nor the services that its bootstrap makes.
      for (const prop of ['proxy', 'registryMirrors'] as const) {
        checks.require(
          !boot[prop],
          () =>
            `${prop} cannot be used on ${this.name}, whose bootstrap has no such setting. Remove it, and set it up in os.scripts or in an image of your own.`,
        );
      }
      list.forEach((script, index) =>
        checks.require(
          !POWERSHELL_TAG.test(script),
          () =>
            `os.scripts[${index}] holds a <powershell> tag, which would end the user data early. Pass only what stands between the tags.`,
        ),
      );
    },

    propLostWith(joiner, { kubelet, sshKey }) {
      // Here a key pair decrypts the administrator's password, for which EC2 must know it at launch.
      return joiner === 'karpenter' ? sshKey && 'sshKeyName' : nonEmpty(kubelet) && 'kubelet';
    },

    userData(joiner, boot) {
      const lines = [...list.map(statementsFor), ...(joiner === 'self' ? [bootstrapCommand(boot)] : [])].join('\n');
      // Karpenter puts the user data inside its own tags.
      return !lines ? undefined : joiner === 'karpenter' ? lines : `<powershell>\n${lines}\n</powershell>\n`;
    },
  }),
);
