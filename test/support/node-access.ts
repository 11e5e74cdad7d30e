// What a node makes of its proxy, mirrors and SSH key, in the same terms for every Linux.
import { bottlerocketSettings, mimeParts, parseToml, runScript } from './user-data';

export interface Access {
  /** By systemd unit. */
  proxies: Record<string, { url: string; direct: string[] } | undefined>;
  /** By registry, the root of the mirror's API. */
  mirrors: Record<string, string>;
  authorizedKeys: string[];
}

const UNITS = ['containerd', 'kubelet', 'amazon-ssm-agent'];

/** Files go below the script's own folder. Each is printed after its path, and so is each other command. */
const STAND_INS = `command exec 3>&1
mkdir() { command -p mkdir -p "$PWD$2"; }
mkdir -p /etc
tee() { printf '\\0%s\\0' "$1" >&3; command -p tee "$PWD$1" >&3; }
runuser() { printf '\\0%s\\0' "keys of $2" >&3; command -p cat >&3; }
systemctl() { printf '\\0%s\\0' "systemctl $*"; }
/etc/eks/bootstrap.sh() { :; }`;

function run(parts: { type: string; body: string }[]): Map<string, string> {
  const scripts = ['text/cloud-boothook', 'text/x-shellscript'].flatMap((kind) =>
    parts.filter(({ type }) => type === kind),
  );
  const output = scripts.map(({ body }) => runScript(body, STAND_INS)).join('');
  return new Map(Array.from(output.matchAll(/\0([^\0]*)\0([^\0]*)/g), ([, name, text]) => [name, text]));
}

function proxyOf(variables?: Record<string, string>) {
  if (!variables) return undefined;
  const { HTTPS_PROXY: url, NO_PROXY: direct } = variables;
  expect(variables).toMatchObject({ HTTP_PROXY: url, http_proxy: url, https_proxy: url, no_proxy: direct });
  return { url, direct: direct.split(',') };
}

function amazonLinux(userData: string): Access {
  const parts = mimeParts(userData);
  const done = run(parts);
  const byNodeadm = parts.find(({ data }) => data)?.data.spec.instance?.environment?.default;
  const environmentOf = (unit: string) => {
    const dropIn = done.get(`/etc/systemd/system/${unit}.service.d/proxy.conf`);
    const file = dropIn && done.get(/^\[Service\]\nEnvironmentFile=(.+)\n$/.exec(dropIn)![1])!;
    return file ? Object.fromEntries(Array.from(file.matchAll(/^(\w+)=(.*)$/gm), (line) => line.slice(1))) : byNodeadm;
  };
  if (environmentOf('kubelet')) {
    // The scripts of cloud-init's last unit call AWS, and the agent may be running already.
    expect(environmentOf('cloud-final')).toEqual(environmentOf('kubelet'));
    expect([...done.keys()]).toContainEqual(expect.stringMatching(/^systemctl try-restart --no-block .*ssm-agent/));
  }
  const mirrors = [...done].flatMap(([path, text]) => {
    const registry = /^\/etc\/containerd\/certs\.d\/(.+)\/hosts\.toml$/.exec(path)?.[1];
    return Object.entries<any>(registry ? parseToml(text).host : {}).map(([url, { capabilities, override_path }]) => {
      expect(capabilities).toEqual(['pull', 'resolve']);
      return [registry === '_default' ? '*' : registry, override_path ? url : `${url}/v2`];
    });
  });
  return {
    proxies: Object.fromEntries(UNITS.map((unit) => [unit, proxyOf(environmentOf(unit))])),
    mirrors: Object.fromEntries(mirrors),
    authorizedKeys: done.get('keys of ec2-user')?.split('\n').slice(0, -1) ?? [],
  };
}

function bottlerocket(userData: string): Access {
  const { network, 'container-registry': registry, 'host-containers': containers } = bottlerocketSettings(userData);
  const proxy = network && { url: network['https-proxy'], direct: network['no-proxy'] };
  const admin = containers?.admin?.enabled && containers.admin['user-data'];
  return {
    proxies: Object.fromEntries(UNITS.map((unit) => [unit, proxy])),
    mirrors: Object.fromEntries(
      (registry?.mirrors ?? []).map(({ registry: name, endpoint: [url] }: any) => [
        name,
        new URL(url).pathname === '/' ? `${url}/v2` : url,
      ]),
    ),
    authorizedKeys: admin ? JSON.parse(Buffer.from(admin, 'base64').toString()).ssh['authorized-keys'] : [],
  };
}

export function accessOf(userData: string): Access {
  return userData.startsWith('MIME-Version') ? amazonLinux(userData) : bottlerocket(userData);
}
