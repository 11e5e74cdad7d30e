// What a node makes of its user data. Scripts run against stand-ins for the programs that join a node.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cloudInitModules } from './cloud-init';
import { kubeletObjections } from './kubelet';
import { program } from './tools';

/** What the user data tells a node, in the same terms for every system. */
export interface Booted {
  cluster?: { name: string; endpoint: string; certificateAuthority: string };
  dns?: string[];
  labels?: Record<string, string>;
  /** As `key=value:Effect`. */
  taints?: string[];
  /** By the kubelet's flag names, with every value as text. */
  kubelet: Record<string, any>;
  raid: boolean;
  /** What the user's scripts print. */
  printed: string;
}

export function userDataOf(template: { user_data?: string }): string {
  return Buffer.from(template.user_data ?? '', 'base64').toString();
}

const parsed = new Map<string, string>();

function parse(format: 'mime' | 'toml', input: string): any {
  if (!parsed.has(input)) {
    // moto's Python has the libraries that cloud-init imports.
    const python = format === 'mime' ? program('moto', 'python') : program('python');
    const env = format === 'mime' ? { PYTHONPATH: cloudInitModules() } : {};
    parsed.set(
      input,
      execFileSync(python, [join(__dirname, 'user-data.py'), format], { input, env, encoding: 'utf8' }),
    );
  }
  return JSON.parse(parsed.get(input)!);
}

export function mimeParts(userData: string): { type: string; body: string; data: any }[] {
  return userData ? parse('mime', userData) : [];
}

export function parseToml(text: string): any {
  return parse('toml', text);
}

export function bottlerocketSettings(userData: string): any {
  return parseToml(userData).settings ?? {};
}

function inFolder<T>(use: (folder: string) => T): T {
  const folder = mkdtempSync(join(tmpdir(), 'cdktf-eks-'));
  try {
    return use(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** What a script needs to decode itself, kept to its own folder. */
const DECODING = `mktemp() { echo "$PWD/decoded"; }; base64() { command -p base64 "$@"; }; chmod() { command -p chmod "$@"; }\n`;

/** Executes a script as cloud-init does. It finds no programs, only the shell functions in `standIns`. */
export function runScript(script: string, standIns = ''): string {
  return inFolder((folder) => {
    writeFileSync(join(folder, 'part'), script, { mode: 0o700 });
    writeFileSync(join(folder, 'stand-ins'), DECODING + standIns);
    const env = { PATH: folder, BASH_ENV: join(folder, 'stand-ins') };
    return execFileSync(join(folder, 'part'), {
      cwd: folder,
      env,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'pipe'],
    });
  });
}

/** Runs the shell parts in order, and returns what they print and the words that `bootstrap.sh` was called with. */
export function runShellParts(userData: string): { printed: string; words: string[] } {
  const scripts = mimeParts(userData).filter(({ type }) => type === 'text/x-shellscript');
  const output = scripts.map(({ body }) => runScript(body, `/etc/eks/bootstrap.sh() { printf '\\0%s' "$@"; }`));
  const [printed, ...words] = output.join('').split('\0');
  return { printed, words };
}

/** The text that a part carries: itself, or the script or the file of settings that it decodes. */
export function carriedBy({ body }: { body: string }): string {
  const standIns = 'exec() { command -p cat "$1"; }; tee() { command -p cat >&3; }; command exec 3>&1';
  return body.includes('base64 -d') ? runScript(body, standIns) : body;
}

const WINDOWS_STAND_IN = `[CmdletBinding()]
param([Parameter(Mandatory)]$EKSClusterName, $APIServerEndpoint, $Base64ClusterCA, $ServiceCIDR, $DNSClusterIP, $KubeletExtraArgs)
[Console]::Write([char]0 + ($PSBoundParameters | ConvertTo-Json))`;

function runPowerShell(userData: string): { printed: string; parameters?: Record<string, string> } {
  const [, script] = /^<powershell>\n(.*)<\/powershell>\n$/s.exec(userData)!;
  // Windows PowerShell would read the file in the system's code page.
  expect(script).not.toMatch(/\P{ASCII}/u);
  const output = inFolder((folder) => {
    mkdirSync(join(folder, 'Amazon/EKS'), { recursive: true });
    writeFileSync(join(folder, 'Amazon/EKS/Start-EKSBootstrap.ps1'), WINDOWS_STAND_IN);
    writeFileSync(join(folder, 'user-data.ps1'), `$ErrorActionPreference = 'Stop'\n${script}`);
    return execFileSync(program('powershell', 'pwsh'), ['-NoProfile', '-NonInteractive', '-File', 'user-data.ps1'], {
      cwd: folder,
      encoding: 'utf8',
      env: { HOME: folder, ProgramFiles: folder, POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' },
    });
  });
  const [printed, parameters] = output.split('\0');
  return { printed, parameters: parameters && JSON.parse(parameters) };
}

/** Reads flags as the kubelet does, once the real one has taken them with the configuration. */
function fromFlags(line = '', config?: object): Pick<Booted, 'labels' | 'taints' | 'kubelet'> {
  expect(kubeletObjections(config, line.split(' ').filter(Boolean))).toEqual([]);
  const flags = line.split(' ').flatMap((word) => (word ? [/^--([\w-]+)=(.*)$/.exec(word)!.slice(1)] : []));
  const { 'register-with-taints': taints, ...rest } = Object.fromEntries(flags);
  const read = (value: string) =>
    /[=<]/.test(value) ? Object.fromEntries(value.split(',').map((pair) => pair.split(/[=<]/))) : value;
  const { 'node-labels': labels, ...kubelet } = Object.fromEntries(
    Object.entries<string>(rest).map(([name, value]) => [name, read(value)]),
  );
  return { labels, taints: taints?.split(','), kubelet };
}

/** The kubelet's flag for each field of its configuration file, and for Bottlerocket's settings that differ from it. */
const FLAG_NAMES: Record<string, string> = {
  maxPods: 'max-pods',
  kubeReserved: 'kube-reserved',
  systemReserved: 'system-reserved',
  evictionHard: 'eviction-hard',
  evictionSoft: 'eviction-soft',
  evictionSoftGracePeriod: 'eviction-soft-grace-period',
  evictionMaxPodGracePeriod: 'eviction-max-pod-grace-period',
  imageGCHighThresholdPercent: 'image-gc-high-threshold',
  imageGCLowThresholdPercent: 'image-gc-low-threshold',
  cpuCFSQuota: 'cpu-cfs-quota',
  clusterDNS: 'cluster-dns',
  'image-gc-high-threshold-percent': 'image-gc-high-threshold',
  'image-gc-low-threshold-percent': 'image-gc-low-threshold',
  'cpu-cfs-quota-enforced': 'cpu-cfs-quota',
};

function fromConfiguration(config: object = {}): Booted['kubelet'] {
  const asText = (value: unknown) => (typeof value === 'object' && !Array.isArray(value) ? value : String(value));
  return Object.fromEntries(Object.entries(config).map(([key, value]) => [FLAG_NAMES[key] ?? key, asText(value)]));
}

/** Bottlerocket's settings as the flags that mean the same. */
function flagsOf({ kubelet, dns, labels, taints }: Booted): string[] {
  const all = { ...kubelet, 'cluster-dns': dns, 'node-labels': labels, 'register-with-taints': taints };
  return Object.entries<any>(all).flatMap(([name, value]) => {
    const isMap = typeof value === 'object' && !Array.isArray(value);
    const operator = /^eviction-(hard|soft)$/.test(name) ? '<' : '=';
    return value === undefined
      ? []
      : `--${name}=${isMap ? Object.entries(value).map((pair) => pair.join(operator)) : value}`;
  });
}

/** A stated `--cluster-dns` wins over the address that the system works out. */
function withDns({ kubelet: { 'cluster-dns': stated, ...kubelet }, ...node }: Booted, derived?: string): Booted {
  return { ...node, kubelet, dns: (stated ?? derived)?.split(',') };
}

export const BOOT = {
  amazonLinux2023(userData: string): Booted {
    const document = mimeParts(userData).find(({ type }) => type === 'application/node.eks.aws')?.data;
    if (document) expect(document).toMatchObject({ apiVersion: 'node.eks.aws/v1alpha1', kind: 'NodeConfig' });
    const { cluster, kubelet, instance } = document?.spec ?? {};
    const flags = fromFlags(kubelet?.flags?.join(' '), kubelet?.config);
    const { printed, words } = runShellParts(userData);
    expect(words).toEqual([]);
    const { name, apiServerEndpoint: endpoint, certificateAuthority, cidr } = cluster ?? {};
    const node = {
      ...flags,
      cluster: cluster && { name, endpoint, certificateAuthority },
      kubelet: { ...fromConfiguration(kubelet?.config), ...flags.kubelet },
      raid: instance?.localStorage?.strategy === 'RAID0',
      printed,
    };
    return withDns(node, cidr?.replace(/::\/\d+$/, '::a').replace(/\.\d+\/\d+$/, '.10'));
  },

  amazonLinux2(userData: string): Booted {
    const { printed, words } = runShellParts(userData);
    const after = (flag: string) => (words.includes(flag) ? words[words.indexOf(flag) + 1] : undefined);
    const [name, endpoint, certificateAuthority] = [
      words[0],
      after('--apiserver-endpoint')!,
      after('--b64-cluster-ca')!,
    ];
    const node = {
      ...fromFlags(after('--kubelet-extra-args')),
      cluster: name ? { name, endpoint, certificateAuthority } : undefined,
      raid: after('--local-disks') === 'raid0',
      printed,
    };
    return withDns(node, after('--dns-cluster-ip'));
  },

  bottlerocket(userData: string): Booted {
    const settings = bottlerocketSettings(userData);
    const {
      'cluster-name': name,
      'api-server': endpoint,
      'cluster-certificate': certificateAuthority,
      'cluster-dns-ip': dns,
      'node-labels': labels,
      'node-taints': taints,
      ...kubelet
    } = settings.kubernetes ?? {};
    const commands = Object.values<any>(settings['bootstrap-commands'] ?? {}).flatMap((each) => each.commands);
    const node = {
      cluster: name && { name, endpoint, certificateAuthority },
      dns,
      labels,
      taints: taints && Object.entries<string[]>(taints).flatMap(([key, list]) => list.map((each) => `${key}=${each}`)),
      kubelet: fromConfiguration(kubelet),
      raid: commands.some((command) => command.join(' ').startsWith('apiclient ephemeral-storage bind')),
      printed: settings.motd ?? '',
    };
    expect(kubeletObjections({}, flagsOf(node))).toEqual([]);
    return node;
  },

  windows(userData: string): Booted {
    const { printed, parameters } = userData ? runPowerShell(userData) : { printed: '', parameters: undefined };
    const {
      EKSClusterName: name,
      APIServerEndpoint: endpoint,
      Base64ClusterCA: certificateAuthority,
    } = parameters ?? {};
    const node = {
      ...fromFlags(parameters?.KubeletExtraArgs),
      cluster: parameters && { name, endpoint, certificateAuthority },
      raid: false,
      printed,
    };
    return withDns(node, parameters?.DNSClusterIP);
  },
};
