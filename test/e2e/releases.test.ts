import { TerraformVariable } from 'cdktf';
import { Cluster, ClusterAutoscaler, ManagedNodeGroup } from 'cdktf-eks';
import { load } from 'js-yaml';
import { configMap, releaseOf } from '../support/releases';
import { real, summary, useSandbox } from '../support/sandbox';
import { newStack, SUBNET_IDS } from '../support/stack';

const TEXTS = [
  'a,b',
  'true',
  '1.30',
  '012',
  '1e3',
  'null',
  '',
  'a: b',
  '# c',
  '"q" \'s\'',
  'C:\\new',
  '${a} $${b} %{c}',
  '{{ .Release.Name }}',
  'two\nlines\n',
  'é 日本 🚀',
];
const AWKWARD = Object.fromEntries(TEXTS.map((text, index) => [`text-${index}`, text]));

const sandbox = useSandbox({ variables: { flag: false, amount: 1_000_000, text: TEXTS.join(' ') } });
const kubernetes = () => sandbox.kubernetes('prod');

function newCluster() {
  const stack = newStack();
  const cluster = new Cluster(stack, 'Cluster', { name: 'prod', version: '1.34', subnetIds: SUBNET_IDS });
  new ManagedNodeGroup(stack, 'General', { cluster, instanceTypes: ['m7g.large'], minSize: 2, maxSize: 4 });
  const tokens = {
    flag: new TerraformVariable(stack, 'flag', { type: 'bool' }).booleanValue,
    count: new TerraformVariable(stack, 'amount', { type: 'number' }).numberValue,
    text: new TerraformVariable(stack, 'text', { type: 'string' }).stringValue,
  };
  return { stack, cluster, tokens };
}

beforeAll(() => sandbox.apply(newCluster().stack));

describe('the autoscaler, read back from the API server', () => {
  const expected = { ...AWKWARD, yes: 'true', port: '8085', flag: 'false', count: '1000000', text: TEXTS.join(' ') };
  let deployment: any;

  beforeAll(async () => {
    const { stack, cluster, tokens } = newCluster();
    const annotations = { ...AWKWARD, yes: true, port: 8085, ...tokens };
    new ClusterAutoscaler(stack, 'Autoscaler', {
      cluster,
      namespace: 'scaling',
      serviceAccountName: 'scaler',
      identity: 'irsa',
      podAnnotations: annotations,
      deploymentAnnotations: annotations,
      serviceAccountAnnotations: annotations,
      extraArgs: { 'scale-down-enabled': tokens.flag, 'max-nodes-total': tokens.count, 'cores-total': '0:1000000' },
      priorities: { 10: ['.*'], 50: ['.*spot\\d+.*'] },
      values: { rbac: { annotations }, service: { annotations }, podLabels: { tier: 1, spot: false } },
    });
    await sandbox.apply(stack);
    [deployment] = await kubernetes().get('deployment', undefined, 'scaling');
  });

  it('has every annotation and label as a string, byte for byte', async () => {
    const [service] = await kubernetes().get('service', undefined, 'scaling');
    const account = await kubernetes().get('serviceaccount', 'scaler', 'scaling');
    const role = await kubernetes().get('clusterrole', deployment.metadata.name);
    for (const { metadata } of [deployment, deployment.spec.template, service, account, role]) {
      expect(metadata.annotations).toMatchObject(expected);
    }
    expect(deployment.spec.template.metadata.labels).toMatchObject({ tier: '1', spot: 'false' });
  });

  it("runs an image of the cluster's minor, told its cluster, region and arguments", () => {
    const [{ image, command, env }] = deployment.spec.template.spec.containers;
    expect(image).toMatch(/cluster-autoscaler:v1\.34\.\d+$/);
    expect(env).toContainEqual({ name: 'AWS_REGION', value: 'eu-west-1' });
    const stated = ['--scale-down-enabled=false', '--max-nodes-total=1000000', '--cores-total=0:1000000'];
    expect(command).toEqual(expect.arrayContaining(stated));
    const discovery = command.find((flag: string) => flag.startsWith('--node-group-auto-discovery=asg:tag='));
    const keys = discovery.split('asg:tag=')[1].split(',');
    expect(keys).toContain('k8s.io/cluster-autoscaler/prod');
    expect([...sandbox.aws.group('general').tags.keys()]).toEqual(expect.arrayContaining(keys));
  });

  it('runs as the service account that its role trusts', async () => {
    const role = sandbox.state.one('aws_iam_role', 'Autoscaler');
    const { metadata } = await kubernetes().get(
      'serviceaccount',
      deployment.spec.template.spec.serviceAccountName,
      'scaling',
    );
    expect(metadata.annotations['eks.amazonaws.com/role-arn']).toBe(role.arn);
    const issuer = sandbox.aws.cluster('prod').cluster.identity!.oidc!.issuer!.replace('https://', '');
    expect(JSON.parse(role.assume_role_policy).Statement).toMatchObject([
      {
        Principal: { Federated: sandbox.state.one('aws_iam_openid_connect_provider').arn },
        Condition: {
          StringEquals: { [`${issuer}:sub`]: `system:serviceaccount:${metadata.namespace}:${metadata.name}` },
        },
      },
    ]);
  });

  it('has its priorities', async () => {
    const { data } = await kubernetes().get('configmap', 'cluster-autoscaler-priority-expander', 'scaling');
    expect(load(data.priorities)).toEqual({ 10: ['.*'], 50: ['.*spot\\d+.*'] });
  });

  it('plans nothing the second time', async () => {
    expect(await sandbox.plan()).toEqual([]);
  });

  it('takes new pod labels, although a selector cannot change', async () => {
    const { stack, cluster } = newCluster();
    new ClusterAutoscaler(stack, 'Autoscaler', { cluster, namespace: 'scaling', values: { podLabels: { tier: 2 } } });
    await sandbox.apply(stack);
    const [{ spec }] = await kubernetes().get('deployment', undefined, 'scaling');
    expect(spec.template.metadata.labels.tier).toBe('2');
    expect([...sandbox.aws.cluster('prod').associations.values()]).toContainEqual(
      expect.objectContaining({ namespace: 'scaling', serviceAccount: spec.template.spec.serviceAccountName }),
    );
  });
});

describe("a user's release", () => {
  function stackWith(objects: object[], props = {}) {
    const { stack, cluster } = newCluster();
    releaseOf(stack, 'App', cluster, objects, props);
    return stack;
  }

  beforeAll(() => sandbox.apply(newCluster().stack));

  it.each([true, false])(
    'that Kubernetes refused installs once mended, and comes and goes alone, with wait %s',
    async (wait) => {
      await expect(sandbox.apply(stackWith([configMap('app', { number: 1 })], { wait }))).rejects.toThrow(
        'cannot unmarshal',
      );
      const steps = await sandbox.apply(stackWith([configMap('app', AWKWARD)], { wait }));
      expect(new Set(real(steps).map(({ type }) => type))).toEqual(new Set(['helm_release']));
      expect((await kubernetes().get('configmap', 'app', 'default')).data).toEqual(AWKWARD);

      expect(summary(real(await sandbox.plan(newCluster().stack)))).toEqual(['delete helm_release']);
      await sandbox.applyPlan();
      await expect(kubernetes().get('configmap', 'app', 'default')).rejects.toThrow('NotFound');
    },
  );

  it('that timed out installs when the same apply runs again, and touches nothing else', async () => {
    const labels = { app: 'web' };
    const template = { metadata: { labels }, spec: { containers: [{ name: 'web', image: 'web' }] } };
    const web = {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { name: 'web' },
      spec: { selector: { matchLabels: labels }, template },
    };
    await kubernetes().settleNodes();
    await kubernetes().kubectl(['cordon', '--selector', 'kubernetes.io/os=linux']);
    await expect(sandbox.apply(stackWith([web], { timeoutSeconds: 40 }))).rejects.toThrow('deadline exceeded');
    await kubernetes().kubectl(['uncordon', '--selector', 'kubernetes.io/os=linux']);
    expect(real(await sandbox.apply())).toMatchObject([{ action: 'create', type: 'helm_release' }]);
  });
});
