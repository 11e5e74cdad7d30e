// How the programs on a node learn of an HTTP proxy. Sources: nodeadm's `instance.environment` and Amazon Linux 2's
// units in awslabs/amazon-eks-ami, and `proxy-env` in bottlerocket-os/bottlerocket-core-kit.
import { type Checks, show } from '../core/checks';
import { shellWord, sizedLike } from '../core/encode';
import { hcl } from '../core/expression';
import { allMatch, joined, matches, replaced } from '../core/logic';
import { type Reader, refined, required, stringList, struct, text } from '../core/readers';
import { isToken } from '../core/tokens';
import type { StringMap } from '../kubernetes/metadata';
import { type Part, hookPart } from './scripts';

/** An HTTP proxy for the programs of a node itself. Pods do not inherit it. */
export interface ProxyOptions {
  /** The proxy's URL, such as `http://proxy.example.com:3128`. */
  readonly url: string;

  /**
   * Further hosts, domains (`.example.com`), addresses and ranges to reach directly.
   * @default - only the API server, private and link-local addresses, and the endpoints of a `Network`
   */
  readonly noProxy?: string[];
}

/** A proxy with all that bypasses it. */
export type NodeProxy = Required<ProxyOptions>;

/** None of these characters means anything to systemd's environment files, or is escaped by Bottlerocket's templates. */
const PROXY_URL = /^https?:\/\/(([\w.~:!*+-]|%[\dA-Fa-f]{2})+@)?([\w.-]+|\[[\dA-Fa-f:]+\])(:\d{1,5})?\/?$/;
const BYPASSED = /^(\.?[\w-][\w.-]*(:\d{1,5})?|[\d.]+\/\d{1,2}|[\dA-Fa-f]*:[\dA-Fa-f]*:[\dA-Fa-f:]*(\/\d{1,3})?)$/;
const LONGEST_URL = 1024;

/** A URL as people type it, with the scheme in lower case and no slash at the end. */
export function cleanUrl(typed: string, defaultScheme: string): string {
  const [, scheme = defaultScheme, rest] = /^(?:(\w+):\/\/)?(.*)$/s.exec(typed.trim()) as RegExpExecArray;
  return `${scheme.toLowerCase()}://${rest.endsWith('/') ? rest.slice(0, -1) : rest}`;
}

/** As `show`, without a password. A token may hold one, so its value is left out. */
export function showUrl(url: string): string {
  return isToken(url) ? 'a token' : show(url.replace(/^(\w+:\/\/)?.*@/s, '$1***@'));
}

const proxyUrl = refined(text(), (typed, path, checks) => {
  const url = isToken(typed) ? typed : cleanUrl(typed, 'http');
  const isValid = url.length <= LONGEST_URL && matches(url, PROXY_URL);
  checks.require(
    isValid,
    () =>
      `${path} (${showUrl(typed)}) must be a URL such as http://proxy.example.com:3128, with no path. Percent-encode the symbols in a password.`,
  );
  if (isValid === false || !url.includes('@')) {
    return isValid === false ? undefined : url;
  }
  checks.warn(
    `${path} (${showUrl(typed)}) has a password. Plans mask it, but user data is not secret: pods on the host's network and whoever may describe instances can read it. Prefer a proxy that admits the nodes by address.`,
  );
  return sizedLike(url, hcl`sensitive(${url})`.text);
});

const EXPECTED_BYPASS = 'a host, a domain such as .example.com, an address or a range';

const bypassed = text({
  pattern: BYPASSED,
  expected: `${EXPECTED_BYPASS}, with no scheme and one to an item`,
  maxLength: 255,
  clean: (typed) => typed.trim().toLowerCase().replace(/^\*\./, '.'),
});

const noProxy = refined(stringList(bypassed), (list, path, checks) => {
  checks.require(!isToken(list) || allMatch(list, BYPASSED), () => `Each item of ${path} must be ${EXPECTED_BYPASS}.`);
  return list;
});

const PROXY = struct<ProxyOptions>({ url: required(proxyUrl), noProxy });

/** A bare URL would be shown by the usual refusal, password and all. */
export const proxyOptions: Reader<ProxyOptions> = (value, path, checks) =>
  typeof value === 'string'
    ? checks.refuse(`${path} (${showUrl(value)}) must be an object. Write { url: ... }.`)
    : PROXY(value, path, checks);

/** curl reads only the lower-case `http_proxy`, and some programs only the upper-case names. */
export function proxyEnvironment({ url, noProxy: direct }: NodeProxy): StringMap {
  const variables = Object.entries({ http_proxy: url, https_proxy: url, no_proxy: joined(',', direct) });
  return Object.fromEntries([...variables, ...variables.map(([name, value]) => [name.toUpperCase(), value])]);
}

/** These may have started before the proxy was set. A boot script that waited for a unit could wait for itself. */
export const RESTART_FOR_PROXY =
  'systemctl try-restart --no-block containerd.service amazon-ssm-agent.service || true\n';

/**
 * For an image without nodeadm. A boot hook runs before cloud-init's later units start, so every script has the
 * proxy, the one with which EKS or Karpenter calls `bootstrap.sh` too.
 */
export function proxyHook(proxy: NodeProxy): Part {
  const lines = Object.entries(proxyEnvironment(proxy)).map(([name, value]) => shellWord(`${name}=${value}`));
  return hookPart(`#!/bin/bash
set -e
(umask 077 && printf '%s\\n' ${lines.join(' ')} | tee /etc/proxy.env >/dev/null)
for unit in cloud-config cloud-final containerd sandbox-image kubelet amazon-ssm-agent; do
  mkdir -p /etc/systemd/system/$unit.service.d
  printf '[Service]\\nEnvironmentFile=/etc/proxy.env\\n' | tee /etc/systemd/system/$unit.service.d/proxy.conf >/dev/null
done
systemctl daemon-reload
${RESTART_FOR_PROXY}`);
}

/** Bottlerocket takes each item for a URL. An IPv6 address passes only if its first group could be a scheme. */
export function checkBottlerocketProxy(checks: Checks, { noProxy: direct }: NodeProxy): void {
  checks.require(
    allMatch(isToken(direct) ? direct : direct.filter((each) => !isToken(each)), /^[\d:][^:]*:.*:|^::/, false),
    () =>
      'proxy.noProxy has an IPv6 address that does not start with a letter, with which Bottlerocket would not boot. Name the host instead.',
  );
}

export function hostOf(url: string): string {
  return replaced(url, /^https:\/\/|\/$/, '');
}
