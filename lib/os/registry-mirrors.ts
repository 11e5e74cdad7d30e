// Sources: containerd's docs/hosts.md, and bottlerocket.dev, "settings.container-registry".
import type { Checks } from '../core/checks';
import type { DataMap } from '../core/data';
import { shellWord } from '../core/encode';
import { choose, matches, replaced } from '../core/logic';
import { mapOf, refined, text } from '../core/readers';
import { isToken } from '../core/tokens';
import type { StringMap } from '../kubernetes/metadata';
import { cleanUrl, showUrl } from './proxy';
import { type Part, shellPart } from './scripts';

const EVERY_REGISTRY = '*';
const MIRROR_URL = /^https?:\/\/([\w.-]+|\[[\dA-Fa-f:]+\])(:\d{1,5})?(\/[\w.~-]+)*\/?$/;
const HAS_PATH = /\/\/[^/]+\/./;
const LONGEST_URL = 1024;
const MOST_MIRRORS = 50;

/** An image's name starts with a registry only if that has a dot or a port. */
const registry = text({
  pattern: /^(\*|[a-z\d-]+((\.[a-z\d-]+)+(:\d{1,5})?|:\d{1,5}))$/,
  expected: `a registry's host as it stands in an image's name, such as docker.io, or "*" for all`,
  maxLength: 255,
  clean: (typed) =>
    typed
      .trim()
      .toLowerCase()
      .replace(/^https?:\/\/|\/$/g, ''),
});

function warnOfMirror(checks: Checks, stated: string, url: string): void {
  if (/\.dkr[.-]ecr[.-]/.test(url)) {
    checks.warn(
      `${stated} is in ECR, which refuses containerd: the kubelet gets credentials only for an image that names ECR itself. Name the copy in each image instead.`,
    );
  } else if (!isToken(url) && HAS_PATH.test(url) && !/\/v2(\/|$)/.test(url)) {
    checks.warn(
      `${stated} has a path, which is taken as the root of the registry's API, but no /v2. Add it where the mirror has it, as in https://harbor.example.com/v2/project.`,
    );
  }
}

const mirrorUrl = refined(text(), (typed, path, checks) => {
  const url = isToken(typed) ? typed : cleanUrl(typed, 'https');
  const isValid = url.length <= LONGEST_URL && matches(url, MIRROR_URL);
  const stated = `${path} (${showUrl(typed)})`;
  checks.require(
    isValid,
    () => `${stated} must be a URL such as https://mirror.example.com, with no password or query.`,
  );
  if (isValid === false) {
    return undefined;
  }
  warnOfMirror(checks, stated, url);
  return replaced(url, /\/$/, '');
});

/** containerd looks a mirror up by the name in the image, before it turns `docker.io` into one of these. */
const DOCKER_HUB_HOSTS = ['registry-1.docker.io', 'index.docker.io', 'registry.hub.docker.com', 'hub.docker.com'];

export const registryMirrors = refined(mapOf(registry, mirrorUrl, MOST_MIRRORS), (mirrors, path, checks) => {
  const host = DOCKER_HUB_HOSTS.find((each) => each in mirrors);
  if (host && !('docker.io' in mirrors)) {
    checks.warn(`${path} key ("${host}") does not cover Docker Hub's images, such as nginx. Use "docker.io".`);
  }
  return mirrors;
});

/** Sorted, since a new order in the user data would replace the nodes. */
function entriesOf(mirrors: StringMap): [registry: string, url: string][] {
  return Object.keys(mirrors)
    .sort()
    .map((name) => [name, mirrors[name]]);
}

/** Writes containerd's `hosts.toml` files, which it reads at each pull. A path is used as it is, as on Bottlerocket. */
export function mirrorsScript(mirrors: StringMap): Part {
  const commands = entriesOf(mirrors).map(([name, url]) => {
    const folder = `/etc/containerd/certs.d/${name === EVERY_REGISTRY ? '_default' : name}`;
    const hasPath = choose(matches(url, HAS_PATH), 'true', 'false');
    const hosts = `[host."${url}"]\ncapabilities = ["pull", "resolve"]\noverride_path = ${hasPath}`;
    return `mkdir -p ${folder}\necho ${shellWord(hosts)} | tee ${folder}/hosts.toml >/dev/null\n`;
  });
  return shellPart(`#!/bin/bash\nset -e\n${commands.join('')}`);
}

export function bottlerocketMirrors(mirrors: StringMap): DataMap {
  return { mirrors: entriesOf(mirrors).map(([name, url]) => ({ registry: name, endpoint: [url] })) };
}
