// What the scheduler learns from a node's user data. No script is run.
import { load } from 'js-yaml';
import { bottlerocketSettings } from '../user-data';

export interface Taint {
  readonly key: string;
  readonly value?: string;
  readonly effect: string;
}

type Amounts = Record<string, string>;

export interface NodeBoot {
  readonly labels: Record<string, string>;
  readonly taints: Taint[];
  readonly maxPods?: number;
  readonly kubeReserved: Amounts;
  readonly systemReserved: Amounts;
  readonly evictionHard: Amounts;
}

const known = new Map<string, NodeBoot>();

export function bootOf(userData: string): NodeBoot {
  if (!known.has(userData)) known.set(userData, read(userData));
  return known.get(userData)!;
}

function read(userData: string): NodeBoot {
  if (userData.startsWith('<powershell>')) return fromFlags(userData);
  const boundary = /boundary="(.+)"/.exec(userData)?.[1];
  if (!boundary) return fromSettings(userData ? bottlerocketSettings(userData).kubernetes : {});
  // Not by cloud-init, which the Terraform tier asks: the mock would stand still for a second on each group.
  const parts = userData.split(`--${boundary}`);
  const kubelets = parts.flatMap((part) => {
    const document = /^Content-Type: application\/node\.eks\.aws.*?\n\n(.*)/ms.exec(part)?.[1];
    return (document && (load(document) as any).spec?.kubelet) ?? [];
  });
  const scripts = parts.filter((part) => part.includes('/etc/eks/bootstrap.sh'));
  const flags = [...scripts, ...kubelets.flatMap((kubelet) => kubelet.flags ?? [])].join(' ');
  return fromFlags(flags, Object.assign({}, ...kubelets.map(({ config }) => config)));
}

/** A flag wins over the configuration file. */
function fromFlags(line: string, config: any = {}): NodeBoot {
  const items = (flag: string) =>
    [...line.matchAll(new RegExp(`--${flag}=([^\\s'"]+)`, 'g'))].flatMap(([, list]) => list.split(','));
  const pairs = (flag: string) => Object.fromEntries(items(flag).map((pair) => pair.split(/[=<]/)));
  return {
    labels: pairs('node-labels'),
    taints: items('register-with-taints').map(taintOf),
    maxPods: items('max-pods').map(Number).at(-1) ?? config.maxPods,
    kubeReserved: { ...config.kubeReserved, ...pairs('kube-reserved') },
    systemReserved: { ...config.systemReserved, ...pairs('system-reserved') },
    evictionHard: { ...config.evictionHard, ...pairs('eviction-hard') },
  };
}

function fromSettings(settings: any = {}): NodeBoot {
  return {
    labels: settings['node-labels'] ?? {},
    taints: Object.entries<string[]>(settings['node-taints'] ?? {}).flatMap(([key, list]) =>
      list.map((each) => taintOf(`${key}=${each}`)),
    ),
    maxPods: settings['max-pods'],
    kubeReserved: settings['kube-reserved'] ?? {},
    systemReserved: settings['system-reserved'] ?? {},
    evictionHard: settings['eviction-hard'] ?? {},
  };
}

function taintOf(text: string): Taint {
  const [, key, value, effect] = /^([^=:]+)(?:=(.*))?:(\w+)$/.exec(text)!;
  return { key, value: value || undefined, effect };
}
