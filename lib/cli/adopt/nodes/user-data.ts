// User data may hold secrets, so all that is taken from it is the system, and labels and taints that are well formed.
import { libraries } from '../../../core/libraries';
import type { Values } from '../inventory';
import type { System } from './images';

export interface Registration {
  readonly labels: Record<string, string>;
  readonly taints: { key: string; value?: string; effect: string }[];
}

const SIGNS: [RegExp, System][] = [
  [/<powershell>/i, 'windows'],
  [/node\.eks\.aws/, 'amazonLinux2023'],
  [/^\s*\[settings[.\]]|^settings\./m, 'bottlerocket'],
  [/\/etc\/eks\/bootstrap\.sh|bootstrap\.al2\.sh/, 'amazonLinux2'],
];

const LABEL = /^([\w./-]+)=([\w.-]*)$/;
const TAINT = /^([\w./-]+)(?:=([\w.-]*))?:(NoSchedule|PreferNoSchedule|NoExecute)$/;

/** EC2 allows 16 KB, which no honest archive unpacks to more than this. */
const MOST_BYTES = 1_000_000;

/** eksctl compresses it. */
function textOf(base64?: string): string {
  const bytes = Buffer.from(base64 ?? '', 'base64');
  try {
    return libraries.zlib().gunzipSync(bytes, { maxOutputLength: MOST_BYTES }).toString();
  } catch {
    return bytes.toString();
  }
}

export function systemInUserData(base64?: string): System | undefined {
  const text = textOf(base64);
  return SIGNS.find(([sign]) => sign.test(text))?.[1];
}

/** From the kubelet's flags, eksctl's variables or Bottlerocket's settings. */
export function registrationInUserData(base64?: string): Registration {
  const text = textOf(base64);
  const listed = (names: string): string[] =>
    [...text.matchAll(new RegExp(String.raw`(?:${names})[= ]["']?([^\s"'\\]+)`, 'g'))].flatMap(([, list]) =>
      list.split(','),
    );
  const settings = bottlerocketSettings(text);
  const pairs = (name: string): string[] =>
    Object.entries(settings[name] ?? {}).flatMap(([key, value]) => [value].flat().map((each) => `${key}=${each}`));
  return registrationOf(
    [...listed('--node-labels|NODE_LABELS'), ...pairs('node-labels')],
    [...listed('--register-with-taints|NODE_TAINTS'), ...pairs('node-taints')],
  );
}

/** From texts as the kubelet takes them: `key=value`, and `key=value:Effect`. */
export function registrationOf(labels: string[], taints: string[]): Registration {
  const matches = (texts: string[], pattern: RegExp): RegExpExecArray[] =>
    texts.map((text) => pattern.exec(text)).filter((match) => match !== null);
  return {
    labels: Object.fromEntries(matches(labels, LABEL).map(([, key, value]) => [key, value])),
    taints: matches(taints, TAINT).map(([, key, value, effect]) => ({ key, value: value || undefined, effect })),
  };
}

/** Of two that say the same, the later one wins. */
export function merged(...all: Registration[]): Registration {
  const taints = new Map(all.flatMap((each) => each.taints).map((taint) => [`${taint.key}:${taint.effect}`, taint]));
  return { labels: Object.assign({}, ...all.map(({ labels }) => labels)), taints: [...taints.values()] };
}

function bottlerocketSettings(text: string): Values {
  try {
    return (libraries.toml().parse(text) as Values).settings?.kubernetes ?? {};
  } catch {
    return {};
  }
}
