// What the real kubelet and cloud-init make of pools' user data, and that these judges can say no.
import { Karpenter, KarpenterNodePool, OperatingSystem } from 'cdktf-eks';
import { load } from 'js-yaml';
import { words } from '../../lib/core/data';
import { CONFIG_FIELDS, FLAGS, FORMER_FLAGS } from '../../lib/os/kubelet-table';
import { textVariable } from '../support/clusters';
import { kubeletObjections } from '../support/kubelet';
import { fleet } from '../support/nodes';
import { newStack } from '../support/stack';
import { refusals, render, type State } from '../support/terraform';
import { BOOT, carriedBy, mimeParts } from '../support/user-data';

const { amazonLinux2023, bottlerocket } = OperatingSystem;

describe('the kubelet', () => {
  it.each<[object, string[], string]>([
    [{ maxPods: '20' }, [], 'cannot unmarshal'],
    [{ maxPod: 20 }, [], 'drops maxPod'],
    [{ imageGCHighThresholdPercent: 70 }, [], 'must be less than'],
    [{}, ['--node-labels=node-role.kubernetes.io/worker='], 'failed to validate kubelet flags'],
    ...words(FORMER_FLAGS).map((name): [object, string[], string] => [{}, [`--${name}=a`], 'unknown flag']),
  ])('objects to %j with %j', (config, flags, objection) => {
    expect(kubeletObjections(config, flags)).toEqual([expect.stringContaining(objection)]);
  });

  it("has the table's fields, with their types", () => {
    const empty = { boolean: false, integer: 0, number: 0, duration: '0s', string: '', list: [], strings: {}, map: {} };
    const fields = Object.entries(CONFIG_FIELDS).flatMap(([type, names]) =>
      words(names).map((name) => [name, empty[type as keyof typeof empty]]),
    );
    const { apiVersion, kind, ...config } = Object.fromEntries(fields);
    // These are newer than the kubelet of the tests. Its complaint of the empty values comes after it has read them all.
    expect(kubeletObjections(config)).toEqual([
      'drops memoryReservationPolicy',
      'drops tlsCurvePreferences',
      expect.stringContaining('failed to validate kubelet configuration'),
    ]);
  });

  it("has the table's flags", () => {
    const listed = kubeletObjections({}, ['--help']).join();
    expect(words(FLAGS).filter((name) => !new RegExp(`--${name}\\s`).test(listed))).toEqual([]);
  });
});

it('cloud-init garbles a part that is not ASCII', () => {
  const archive = 'MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="b"\n\n--b\n\n#!/bin/sh\n# 日本\n--b--\n';
  expect(mimeParts(archive)).toEqual([{ type: 'text/x-shellscript', body: expect.not.stringContaining('日本') }]);
});

describe('a pool', () => {
  const SCRIPTS = ['#!/bin/sh\necho plain\n', '#!/bin/sh\necho grüße\n', '#cloud-config\nmotd: grüße\n'];
  const { stack, cluster, group } = fleet({ coreAddons: { vpcCni: { prefixDelegation: true } } });
  group('managed', { minSize: 2 });
  const karpenter = new Karpenter(stack, 'Karpenter', { cluster });
  const pool = (id: string, props: object) => new KarpenterNodePool(stack, id, { karpenter, ...props });
  pool('Full', {
    os: amazonLinux2023({
      scripts: SCRIPTS,
      nodeConfig: { kubelet: { config: { registryPullQPS: 20 }, flags: ['--v=4'] } },
    }),
    kubelet: {
      maxPods: 42,
      kubeReserved: { cpu: '250m', memory: '1Gi', pid: '1000' },
      systemReserved: { memory: '500Mi' },
      evictionHard: { 'memory.available': '5%' },
      evictionSoft: { 'memory.available': '10%' },
      evictionSoftGracePeriod: { 'memory.available': '1m30s' },
      evictionMaxPodGracePeriodSeconds: 60,
      imageGcHighThresholdPercent: 70,
      imageGcLowThresholdPercent: 50,
      cpuCfsQuota: false,
      clusterDns: ['172.20.0.53'],
    },
  });
  pool('Small', { os: bottlerocket(), instanceTypes: ['t3.small'] });
  pool('Mixed', { os: bottlerocket(), instanceTypes: ['t3.small', 'm6i.large'] });

  let state: State;
  beforeAll(async () => void (state = await render(stack)));
  const classOf = (id: string) =>
    (load(state.one('helm_release', `.${id}_OwnNodeClass`).values[0]) as any).objects[0].spec;

  it('has settings that the kubelet takes', () => {
    const { kubelet, userData } = classOf('Full');
    expect(Object.keys(kubelet)).toHaveLength(11);
    expect(kubeletObjections(kubelet)).toEqual([]);
    expect(BOOT.amazonLinux2023(userData)).toMatchObject({ kubelet: { v: '4' }, printed: 'plain\ngrüße\n' });
  });

  it('sends ASCII, from which the node gets each script whole', () => {
    const { userData } = classOf('Full');
    expect(userData).not.toMatch(/\P{ASCII}|Content-Transfer-Encoding/u);
    expect(mimeParts(userData).slice(1).map(carriedBy)).toEqual(SCRIPTS);
  });

  it('takes fewer pods on Bottlerocket only if all its types are small', () => {
    expect(['Small', 'Mixed'].map((id) => classOf(id).kubelet.maxPods)).toEqual([23, 110]);
  });
});

it.each([
  ['500', [expect.stringContaining('kubelet.kubeReserved["memory"] ("500") must be a size with its unit')]],
  ['500Mi', []],
])('judges a reservation of %s from a variable at plan', async (memory, errors) => {
  const stack = newStack();
  fleet({}, stack).group('managed', { kubelet: { kubeReserved: { memory: textVariable(stack, 'memory') } } });
  expect(await refusals(stack, { variables: { memory } })).toEqual(errors);
});
