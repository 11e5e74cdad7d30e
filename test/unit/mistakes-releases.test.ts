// Releases that could not finish, beside sound ones that look like them.
import type { TerraformStack } from 'cdktf';
import { FargateProfile, HelmController, HelmRelease, Karpenter, LoadBalancerController } from 'cdktf-eks';
import { contextOf } from '../../lib/context/cluster-base';
import { installObjects } from '../../lib/helm/objects';
import { clusterIn, workingCluster } from '../support/clusters';
import { noise } from '../support/noise';
import { configMap } from '../support/releases';
import { all, newStack, synth, warningsOf } from '../support/stack';

const CHART = { name: 'app', repository: 'https://charts.example.com' };

const warning = (text: string) => [expect.stringContaining(text)];

describe.each([HelmRelease, HelmController])('%p', (Release) => {
  function stackWith(props: object): TerraformStack {
    const { stack, cluster } = workingCluster();
    new Release(stack, 'App', { cluster, chart: CHART, ...props });
    return stack;
  }

  it.each<[object, string]>([
    [{ ...CHART, version: 'latest' }, 'chart.version ("latest") must be an exact version'],
    [{ ...CHART, version: '^1.2.0' }, 'must be an exact version'],
    [{ ...CHART, version: '1.x' }, 'must be an exact version'],
    [{ ...CHART, name: 'bitnami/nginx' }, 'Write "nginx" alone'],
    [{ name: 'oci://example.com/app', repository: 'oci://example.com' }, 'Leave out repository'],
    [{ ...CHART, repository: 'https://charts.example.com/index.yaml' }, 'Leave out /index.yaml'],
    [{ ...CHART, repository: 'https://charts.example.com/app-1.0.0.tgz' }, "is a chart's archive"],
    [{ ...CHART, repository: 'https://github.com/example/charts/' }, 'is a web page'],
    [{ ...CHART, repository: 'https://artifacthub.io/packages/helm/example/app' }, 'is a web page'],
    [{ path: 'charts/objects/Chart.yaml' }, 'is neither a chart archive nor a folder'],
  ])('refuses the chart %j', (chart, message) => {
    expect(() => stackWith({ chart })).toThrow(message);
  });

  it.each<[object, string]>([
    [{ values: { 'a.b': 1 } }, 'values has the key "a.b", which arrives as one key'],
    [{ values: { controller: { 'image.tag': '1' } } }, 'values.controller has the key "image.tag"'],
    [{ values: { 'ingress.hosts[0].name': 'a' } }, 'write { ingress: { hosts: [{ name: ... }] } }'],
    [{ values: { 'podLabels.example\\.com/team': 'a' } }, "write { podLabels: { 'example.com/team': ... } }"],
    [{ sensitiveValues: { 'auth.password': 'hunter2' } }, 'sensitiveValues has the key "auth.password"'],
    [{ timeoutSeconds: 10 }, 'For minutes, write 600'],
    [{ values: { blob: noise(600_000) } }, 'if the chart prints them'],
  ])('warns of case %#', (props, message) => {
    expect(warningsOf(stackWith(props))).toEqual(warning(message));
  });

  it('refuses values that Helm could not store, secret or not', () => {
    const props = { values: { a: noise(600_000) }, sensitiveValues: { b: noise(600_000, 'other') } };
    expect(() => synth(stackWith(props))).toThrow(/\[prod\/App\] values take at least 12\d{5} bytes/);
  });

  it.each<object>([
    { values: { 'grafana.ini': { 'auth.github': { enabled: true }, server: { 'a.enabled': 1 } } } },
    { values: { podAnnotations: { 'sidecar.enabled': 'a' }, nodeSelector: { 'example.com/pool': null } } },
    { values: { configs: { cm: { 'admin.enabled': false } }, kafka: { 'log.retention.hours': 1 } } },
    { values: { resources: { limits: { 'nvidia.com/gpu': 1 } }, alerting: { 'rules.yaml': {} } } },
    { values: { dashboard: 'the same panel again '.repeat(150_000) } },
    { timeoutSeconds: 10, wait: false },
    { chart: { ...CHART, version: 'v1.2.3-rc.1+build.5' } },
    { chart: { name: 'team/app', repository: 'OCI://example.com/charts', version: '25.10' } },
    { chart: { ...CHART, repository: 'https://github.com/example/charts/releases/download/index' } },
    { chart: { name: 'https://example.com/app-1.0.0.tgz' } },
  ])('takes sound case %#', (props) => {
    expect(warningsOf(stackWith(props))).toEqual([]);
  });
});

it.each([LoadBalancerController, Karpenter])("%p leaves its repository for a chart's whole URL", (Controller) => {
  const { stack, cluster } = workingCluster();
  new Controller(stack, 'It', { cluster, chart: { name: 'oci://example.com/karpenter' } });
  const mirrored = all(synth(stack), 'helm_release').filter(({ chart }) => chart.startsWith('oci:'));
  expect(new Set(mirrored.map(({ repository }) => repository))).toEqual(new Set([undefined]));
});

it('refuses objects of our own that Helm could not store, since it keeps them twice', () => {
  const stackWith = (length: number) => {
    const { stack, cluster } = workingCluster();
    const objects = [configMap('large', { text: noise(length) })];
    installObjects(stack, 'Objects', contextOf(cluster, stack), { name: 'large', stage: 'addons', objects });
    return stack;
  };
  expect(warningsOf(stackWith(490_000))).toEqual([]);
  expect(() => synth(stackWith(550_000))).toThrow('Its Kubernetes objects take about 11');
});

describe('a release that waits', () => {
  function warningsWith(props: object, profileNamespace?: string): string[] {
    const stack = newStack();
    const cluster = clusterIn(stack);
    new HelmRelease(stack, 'App', { cluster, chart: CHART, ...props });
    if (profileNamespace) new FargateProfile(stack, 'Pods', { cluster, selectors: [{ namespace: profileNamespace }] });
    return warningsOf(stack);
  }

  it('gets a warning where nothing could run its pods', () => {
    expect(warningsWith({})).toEqual(warning('would find 0'));
    expect(warningsWith({}, 'other')).toEqual(warning('a FargateProfile for the namespace "default"'));
  });

  it('gets none with a host, without the wait, or for a chart of CRDs', () => {
    expect(warningsWith({}, 'default')).toEqual([]);
    expect(warningsWith({ wait: false })).toEqual([]);
    expect(warningsWith({ chart: { ...CHART, name: 'app-crds' } })).toEqual([]);
  });
});

describe("a pod's resources and tolerations", () => {
  function warningsWith(type: any, props: object): string[] {
    const { stack, cluster } = workingCluster();
    new type(stack, 'It', { cluster, ...props });
    return warningsOf(stack);
  }
  const ours = (values: object) => warningsWith(LoadBalancerController, { values });

  describe.each<[object, string]>([
    [{ resources: { requests: { memory: '2Gi' }, limits: { memory: '1Gi' } } }, 'memory ("2Gi") is above its limit'],
    [{ resources: { requests: { cpu: 1 }, limits: { cpu: '500m' } } }, 'requests.cpu (1) is above its limit'],
    [{ resources: { limits: { memory: '1024m' } } }, 'limits.memory ("1024m") is less than a mebibyte'],
    [{ resources: { requests: { memory: '512MB' } } }, 'requests.memory ("512MB") is not a quantity'],
    [{ tolerations: { key: 'a', operator: 'Exists' } }, 'values.tolerations (an object) must be a list'],
    [{ tolerations: [{ key: 'a', effect: 'NO_SCHEDULE' }] }, 'tolerations[0].effect ("NO_SCHEDULE") must be one of'],
    [{ tolerations: [{ key: 'a', operator: 'Exists', value: 'b' }] }, 'value ("b") cannot go with'],
  ])('%j', (values, message) => {
    it('is refused in a tested chart', () => expect(() => ours(values)).toThrow(message));
    it.each([HelmRelease, HelmController])('gets a warning in %p', (type) => {
      expect(warningsWith(type, { chart: CHART, values })).toEqual(warning(message));
    });
  });

  it('refuses a limit below our own request, and prints no secret', () => {
    const values = { controller: { resources: { limits: { memory: '256Mi' } } } };
    expect(() => warningsWith(Karpenter, { values })).toThrow('("256Mi") is below the default request, 512Mi');
    expect(() => warningsWith(Karpenter, { sensitiveValues: values })).toThrow('limits.memory (hidden) is below');
  });

  it('only warns of a tiny request, which Kubernetes takes', () => {
    expect(ours({ resources: { requests: { memory: '128m' } } })).toEqual(warning('less than a mebibyte'));
  });

  it.each<object>([
    { resources: { requests: { cpu: 0.5, memory: '1000M' }, limits: { cpu: '500m', memory: '1Gi' } } },
    { resources: { requests: { memory: '64Mi' }, limits: { memory: '64Mi' } } },
    { resources: { requests: null, limits: { memory: '64Mi' } } },
    { resources: { limits: { memory: '1288490188800m', cpu: null, 'ephemeral-storage': '1e9' } } },
    { tolerations: [{ operator: 'Exists', value: '', effect: '' }] },
  ])('takes %j', (values) => expect(ours(values)).toEqual([]));

  it("takes what another's chart may read in its own way", () => {
    const values = { resources: { limits: { memory: '{{ .Values.size }}' } }, tolerations: { gpu: { key: 'a' } } };
    expect(warningsWith(HelmRelease, { chart: CHART, values })).toEqual([]);
  });
});

describe("a chart's repository", () => {
  function warningsWith(name: string, repository: string): string[] {
    const { stack, cluster } = workingCluster();
    new HelmRelease(stack, 'App', { cluster, chart: { name, repository } });
    return warningsOf(stack);
  }

  it('gets a warning if it names the chart again', () => {
    expect(warningsWith('nginx', 'oci://example.com/bitnamicharts/nginx')).toEqual(warning('/nginx/nginx'));
    expect(warningsWith('karpenter', 'oci://public.ecr.aws/karpenter/karpenter')).toEqual(warning('ends in the chart'));
    expect(warningsWith('karpenter', 'oci://public.ecr.aws/karpenter')).toEqual([]);
    expect(warningsWith('karpenter', 'oci://example.com/ecr-public/karpenter')).toEqual([]);
    expect(warningsWith('nginx', 'https://example.com/charts/nginx')).toEqual([]);
  });

  it('is not also called missing when it is refused', () => {
    expect(() => warningsWith('app', 'example.com')).toThrow(/^[^\n]*must be a URL[^\n]*$/);
  });
});
