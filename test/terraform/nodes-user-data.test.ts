import { Fn, TerraformVariable } from 'cdktf';
import { Cluster, ManagedNodeGroup, OperatingSystem, SelfManagedNodeGroup } from 'cdktf-eks';
import { BOTH_KINDS, fleet, type Kind } from '../support/nodes';
import { render, type State } from '../support/terraform';
import {
  BOOT,
  bottlerocketSettings,
  carriedBy,
  mimeParts,
  runScript,
  runShellParts,
  userDataOf,
} from '../support/user-data';

const { amazonLinux2023, amazonLinux2, bottlerocket, windows } = OperatingSystem;
const { stack, group } = fleet({ version: '1.32', coreAddons: { vpcCni: { prefixDelegation: true } } });

const VALUE = `it's "grüße" \${x} %{y} \\ $(id)`;
const SCRIPT = `#!/bin/bash\nname=world\necho "hello \${name}" '%{x}' 'a\\b' $$ >/dev/null\necho "grüße, \${name}"\n`;
const CLOUD_CONFIG = '#cloud-config\nwrite_files:\n  - { path: /etc/motd, content: "grüße" }\n';
const onWindows = (text: string) => `\uFEFF${text.replace(/\n/g, '\r\n')}`;

const variables: Record<string, unknown> = {};
function variable(name: string, value: unknown) {
  variables[name] = value;
  return new TerraformVariable(stack, name, {});
}
const token = variable('text', VALUE).stringValue;

let state: State;
beforeAll(async () => void (state = await render(stack, { variables })));

/** Declares a group now, and returns a way to read its launch template once the stack is rendered. */
function templateWith(kind: Kind, props: object) {
  const id = `group${stack.node.children.length}`;
  group(kind, props, id);
  return () => state.one('aws_launch_template', `.${id}_`);
}

function userDataWith(kind: Kind, props: object) {
  const template = templateWith(kind, props);
  return () => userDataOf(template());
}

/** EKS builds the archive anew, so nothing may depend on its keeping an encoding. */
function expectAscii(userData: string): string {
  expect(userData).not.toMatch(/\P{ASCII}|Content-Transfer-Encoding/u);
  return userData;
}

const SCRIPT_VARIABLES = {
  script: variable('script', onWindows(SCRIPT)).stringValue,
  bare: variable('bare', SCRIPT.replace('#!/bin/bash\n', '')).stringValue,
  config: variable('config', CLOUD_CONFIG).stringValue,
  ascii: variable('ascii', '#cloud-config\nruncmd: [a < b]\n').stringValue,
};

describe.each(BOTH_KINDS)('a Linux script of a %s group', (kind) => {
  const partsOf = (...scripts: string[]) => {
    const userData = userDataWith(kind, { os: amazonLinux2023({ scripts }) });
    return () =>
      mimeParts(kind === 'managed' ? expectAscii(userData()) : userData())
        .filter(({ data }) => !data)
        .map((part) => ({ type: part.type, body: carriedBy(part) }));
  };
  // A hook writes it into cloud-init's settings.
  const configType = kind === 'managed' ? 'text/cloud-boothook' : 'text/cloud-config';

  it.each([
    ['as it is', partsOf(SCRIPT)],
    ['with CRLF and a BOM', partsOf(onWindows(SCRIPT))],
    ['with carriage returns only', partsOf(SCRIPT.replace(/\n/g, '\r'))],
    ['after blank lines', partsOf(`\n  \n${SCRIPT}`)],
    ['with no #! line', partsOf(SCRIPT.replace('#!/bin/bash\n', ''))],
    ['from a variable, with CRLF and a BOM', partsOf(SCRIPT_VARIABLES.script)],
    ['from a variable, with no #! line', partsOf(SCRIPT_VARIABLES.bare)],
  ])('arrives clean and runs when given %s', (_how, parts) => {
    expect(parts()).toEqual([{ type: 'text/x-shellscript', body: SCRIPT }]);
    expect(runScript(parts()[0].body)).toBe('grüße, world\n');
  });

  const withTokens = partsOf(`#!/bin/sh\n# \${VAR} ${token} %{x} ${Fn.max([1, 7])} "\\"\n`);
  it('keeps its text beside tokens, whose values stay text too', () => {
    expect(withTokens()[0].body).toBe(`#!/bin/sh\n# \${VAR} ${VALUE} %{x} 7 "\\"\n`);
  });

  const LOOKS_LIKE_MIME = '#!/bin/bash\n: <<END\n--boundary-0-eks\n\n--boundary-0-eks--\nEND\n';
  const HOOK = '#cloud-boothook\n#!/bin/sh\ntrue\n';
  const several = partsOf(LOOKS_LIKE_MIME, `\n${CLOUD_CONFIG}`, HOOK, SCRIPT);
  it("keeps its place and kind among others, even if it holds the archive's boundary", () => {
    expect(several()).toEqual([
      { type: 'text/x-shellscript', body: LOOKS_LIKE_MIME },
      { type: configType, body: CLOUD_CONFIG },
      { type: 'text/cloud-boothook', body: HOOK },
      { type: 'text/x-shellscript', body: SCRIPT },
    ]);
  });

  const configFromVariable = partsOf(SCRIPT_VARIABLES.config);
  it('is known for a cloud-config also when it comes from a variable', () => {
    expect(configFromVariable()).toEqual([{ type: configType, body: CLOUD_CONFIG }]);
  });

  const asciiConfig = partsOf(SCRIPT_VARIABLES.ascii);
  it('stays a cloud-config if the variable holds ASCII', () => {
    expect(asciiConfig()).toEqual([{ type: 'text/cloud-config', body: variables.ascii }]);
  });

  const PROGRAM = '#!/usr/bin/python3\nprint("grüße")\n';
  const hook = partsOf(`#cloud-boothook\n${PROGRAM}`);
  it('keeps its interpreter as a hook', () => {
    expect(hook()).toEqual([
      { type: 'text/cloud-boothook', body: kind === 'managed' ? PROGRAM : `#cloud-boothook\n${PROGRAM}` },
    ]);
  });
});

describe('Amazon Linux 2023', () => {
  const specOf = (kind: Kind, props: object) => {
    const userData = userDataWith(kind, props);
    return () => mimeParts(kind === 'managed' ? expectAscii(userData()) : userData())[0].data.spec;
  };

  const nodeConfig = { containerd: { config: `# grüße ${token}\n[a]\nb = "\${c}"\n` }, kubelet: { flags: ['--v=4'] } };
  const withRaw = userDataWith('selfManaged', { os: amazonLinux2023({ nodeConfig }), labels: { team: 'ml' } });
  it("merges raw settings with the cluster's, and fills in the service range that EKS chose", () => {
    expect(BOOT.amazonLinux2023(withRaw()).kubelet.v).toBe('4');
    expect(mimeParts(withRaw())[0].data.spec).toMatchObject({
      cluster: { name: 'prod', cidr: '172.20.0.0/16' },
      containerd: { config: `# grüße ${VALUE}\n[a]\nb = "\${c}"\n` },
      kubelet: { flags: ['--node-labels=team=ml', '--v=4'] },
    });
  });

  const TEXT = '# é grüße 日本 🚀 \\u0041 "\u007f"\n';
  it.each([
    ['in the code', specOf('managed', { os: amazonLinux2023({ nodeConfig: { containerd: { config: TEXT } } }) })],
    [
      'from a variable',
      specOf('managed', {
        os: amazonLinux2023({ nodeConfig: { containerd: { config: variable('toml', TEXT).stringValue } } }),
      }),
    ],
  ])('escapes what is not ASCII for a managed group, %s', (_how, spec) => {
    expect(spec()).toEqual({ containerd: { config: TEXT } });
  });

  const maxPods = specOf('managed', { kubelet: { maxPods: variable('pods', '58').numberValue } });
  it("states maxPods as a number, and as a flag that EKS's own NodeConfig cannot override", () => {
    expect(maxPods()).toEqual({ kubelet: { config: { maxPods: 58 }, flags: ['--max-pods=58'] } });
  });

  const os = amazonLinux2023({ nodeConfig: { kubelet: { maxPodsExpression: 'max_pods - 1' } } });
  const expression = specOf('managed', { os });
  it('joins a managed node itself where EKS would override maxPodsExpression', () => {
    expect(expression().cluster.name).toBe('prod');
    expect(expression().kubelet).toEqual({ maxPodsExpression: 'max_pods - 1' });
  });

  const warm = userDataWith('selfManaged', { warmPool: {} });
  it('holds a warm instance back until it goes into service', () => {
    const standIns = `states=(Warmed:Pending Warmed:Running InService); waited=0
      curl() { case "$*" in */api/token) echo secret ;; *'token: secret'*lifecycle-state) echo "\${states[waited]}" ;; esac; }
      sleep() { echo waiting; ((++waited < 5)) || exit 1; }`;
    expect(runScript(mimeParts(warm()).at(-1)!.body, standIns)).toBe('waiting\nwaiting\n');
  });
});

describe('Amazon Linux 2', () => {
  const bootstrapFlags = {
    'containerd-config-file': `/etc/${token}`,
    'aws-api-retry-attempts': 9,
    '--Mount-BPF-FS': false,
    'kubelet-extra-args': '--v=4',
  };
  const props = { os: amazonLinux2({ bootstrapFlags }), labels: { team: 'ml' } };

  it.each([
    ['managed', userDataWith('managed', props)],
    ['self-managed', userDataWith('selfManaged', props)],
  ])('passes each bootstrap flag and its value as two words, after the name, on a %s group', (kind, userData) => {
    const { words } = runShellParts(kind === 'managed' ? expectAscii(userData()) : userData());
    expect(BOOT.amazonLinux2(userData()).kubelet.v).toBe('4');
    expect(words[0]).toBe('prod');
    expect(words.slice(-8)).toEqual([
      ...['--kubelet-extra-args', '--max-pods=110 --node-labels=team=ml --v=4'],
      ...['--containerd-config-file', `/etc/${VALUE}`, '--aws-api-retry-attempts', '9', '--mount-bpf-fs', 'false'],
    ]);
  });

  const scriptOnly = userDataWith('managed', { os: amazonLinux2({ scripts: [SCRIPT] }) });
  it("leaves the call of bootstrap.sh to EKS on EKS's own image", () => {
    expect(runShellParts(scriptOnly())).toEqual({ printed: 'grüße, world\n', words: [] });
  });
});

describe('Bottlerocket', () => {
  const settings = {
    kubernetes: { 'allowed-unsafe-sysctls': ['net.core.somaxconn'], 'registry-qps': variable('qps', 7).numberValue },
    kernel: { sysctl: { 'vm.max_map_count': '262144' } },
    motd: `\${x}\n${token}`,
  };
  const merged = userDataWith('selfManaged', { os: bottlerocket({ settings }), warmPool: {} });
  it("has one table with the cluster's settings and the user's, tokens included", () => {
    expect(bottlerocketSettings(merged())).toMatchObject({
      kubernetes: { 'cluster-name': 'prod', 'allowed-unsafe-sysctls': ['net.core.somaxconn'], 'registry-qps': 7 },
      kernel: settings.kernel,
      motd: `\${x}\n${VALUE}`,
    });
  });

  it('holds a warm instance back until it goes into service', () => {
    expect(bottlerocketSettings(merged()).autoscaling).toEqual({ 'should-wait': true });
  });

  const mirror = { 'container-registry': { credentials: { 'example.com': { username: 'me' } } } };
  const unparsable = templateWith('managed', { os: bottlerocket({ settings: mirror }) });
  it("joins a managed node itself where EKS's parser would refuse the settings", () => {
    expect(unparsable().image_id).toMatch(/^ami-/);
    expect(bottlerocketSettings(userDataOf(unparsable()))).toMatchObject({
      ...mirror,
      kubernetes: { 'cluster-name': 'prod' },
    });
  });
});

describe('Windows', () => {
  const scripts = [
    onWindows('$name = "a"\n[Console]::Write("${name} %{b} ")\n'),
    'param($word = "c ")\n[Console]::Write($word)\nexit 1',
    `[Console]::Write(@'\n${token}\n'@)`,
  ];
  const userData = userDataWith('selfManaged', { os: windows({ scripts }) });
  it('runs its scripts in order and then joins, even after one that exits', () => {
    expect(BOOT.windows(userData())).toMatchObject({ printed: `a %{b} c ${VALUE}`, cluster: { name: 'prod' } });
  });
});

describe('with prefix delegation', () => {
  const nodeWith = (system: keyof typeof BOOT, instanceTypes: string[], kubelet = {}, kind: Kind = 'selfManaged') => {
    const userData = userDataWith(kind, { os: OperatingSystem[system](), instanceTypes, kubelet });
    return () => BOOT[system](userData());
  };

  it.each([
    ['a large node takes 110 pods', nodeWith('amazonLinux2023', ['m6i.large']), '110'],
    ['a node of over 30 vCPUs takes 250', nodeWith('bottlerocket', ['m6i.8xlarge']), '250'],
    ['a mixed group takes what its smallest type can', nodeWith('amazonLinux2', ['m6i.8xlarge', 't3.micro']), '34'],
    ['a type from before Nitro keeps its own limit', nodeWith('amazonLinux2023', ['m4.large']), undefined],
    [
      'Bottlerocket takes as many as a quarter of its memory pays for',
      nodeWith('bottlerocket', ['t3.medium', 'm6i.large']),
      '69',
    ],
    ['but never fewer than without prefixes', nodeWith('bottlerocket', ['t3.micro']), '4'],
    ['also where EKS would set the number', nodeWith('bottlerocket', ['t3.small'], {}, 'managed'), '23'],
    ['and all of them from 8 GiB', nodeWith('bottlerocket', ['m6i.large']), '110'],
    [
      'or with a stated reservation',
      nodeWith('bottlerocket', ['t3.small'], { kubeReserved: { memory: '400Mi' } }),
      '110',
    ],
    ['Amazon Linux, which reserves by interfaces, keeps them', nodeWith('amazonLinux2023', ['t3.small']), '110'],
    ['a stated maxPods wins', nodeWith('bottlerocket', ['m6i.large'], { maxPods: 20 }), '20'],
  ])('%s', (_name, node, maxPods) => {
    expect(node().kubelet['max-pods']).toBe(maxPods);
  });
});

describe('a cluster that is looked up', () => {
  const cluster = Cluster.fromName(stack, 'Existing', { name: 'theirs', version: '1.36' });
  const props = { cluster, instanceTypes: ['m6i.large'], minSize: 1, maxSize: 2 };
  new SelfManagedNodeGroup(stack, 'guest', { ...props, os: bottlerocket(), drain: false });
  new ManagedNodeGroup(stack, 'visitor', props);

  it('gives its nodes its own endpoint, DNS address, subnets and security group', () => {
    const {
      endpoint,
      vpc_config: [vpc],
    } = state.one('data.aws_eks_cluster');
    const node = BOOT.bottlerocket(userDataOf(state.one('aws_launch_template', '.guest_')));
    expect(node).toMatchObject({ cluster: { name: 'theirs', endpoint }, dns: ['172.20.0.10'] });
    expect(state.one('aws_eks_node_group', '.visitor_').subnet_ids).toEqual(vpc.subnet_ids);
    expect(state.one('aws_launch_template', '.visitor_').vpc_security_group_ids).toEqual([
      vpc.cluster_security_group_id,
    ]);
  });
});
