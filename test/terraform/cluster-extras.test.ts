import { TerraformOutput, TerraformProvider } from 'cdktf';
import * as eks from 'cdktf-eks';
import type { Construct } from 'constructs';
import { load } from 'js-yaml';
import { ATTRIBUTES, roleNamed, textVariable } from '../support/clusters';
import { actionsIn, isAllowed, unknownActions } from '../support/iam';
import { newStack, synth } from '../support/stack';
import { placeOf, render, renderEach } from '../support/terraform';

const PROFILE = 'a "b": ${c} #d';

function signedIn() {
  const stack = newStack({
    region: 'cn-north-1',
    accessKey: 'the-key',
    secretKey: 'the-secret',
    sharedConfigFiles: ['first', '~/config'],
    assumeRole: [{ roleArn: roleNamed('ci').arn }],
  });
  (stack.node.findChild('Aws') as any).profile = textVariable(stack, 'profile');
  return { stack, cluster: eks.Cluster.fromAttributes(stack, 'Cluster', ATTRIBUTES) };
}

it("a kubeconfig has the provider's region, profile, role and files, and not its keys", async () => {
  const { stack, cluster } = signedIn();
  new TerraformOutput(stack, 'ours', { value: cluster.kubeconfig });
  new TerraformOutput(stack, 'theirs', { value: cluster.kubeconfigFor() });
  const { outputs } = await render(stack, { variables: { profile: PROFILE } });
  const [ours, theirs] = [outputs.ours, outputs.theirs].map((text) => (load(text) as any).users[0]);
  const args = ['eks', 'get-token', '--cluster-name', 'prod', '--region', 'cn-north-1', '--output', 'json'];
  const command = { apiVersion: 'client.authentication.k8s.io/v1beta1', command: 'aws' };
  expect(ours.name).toBe(placeOf('cn-north-1').arn('eks', 'cluster/prod'));
  expect(ours.user.exec).toEqual({
    ...command,
    args: [...args, '--profile', PROFILE, '--role-arn', roleNamed('ci').arn],
    env: [{ name: 'AWS_CONFIG_FILE', value: '~/config' }],
  });
  expect(theirs.user.exec).toEqual({ ...command, args });
});

it("a Kubernetes provider's block is that of Helm's", () => {
  // As much of the binding as the settings reach. cdktf itself then changes the case of keys.
  class KubernetesProvider extends TerraformProvider {
    constructor(
      scope: Construct,
      private readonly settings: eks.KubernetesProviderSettings,
    ) {
      super(scope, 'Kubernetes', { terraformResourceType: 'kubernetes' });
    }

    protected synthesizeAttributes() {
      return { ...this.settings };
    }
  }
  const { stack, cluster } = signedIn();
  new KubernetesProvider(stack, cluster.kubernetesProviderSettings(stack));
  const { helm, kubernetes } = synth(stack).provider;
  expect(helm[0].kubernetes.exec.env).toContain('AWS_SECRET_ACCESS_KEY = "the-secret"');
  expect(kubernetes).toEqual([{ ...helm[0].kubernetes, exec: [helm[0].kubernetes.exec] }]);
});

it('hybrid nodes and Fargate may make their calls for this cluster only, in each partition', async () => {
  const stack = newStack({ region: undefined });
  const cluster = eks.Cluster.fromAttributes(stack, 'Cluster', ATTRIBUTES);
  const certificate = '-----BEGIN CERTIFICATE-----\nQUJD\n-----END CERTIFICATE-----';
  const { activationTags } = new eks.HybridNodeRole(stack, 'Activated', { cluster });
  new eks.HybridNodeRole(stack, 'Certified', { cluster, rolesAnywhere: { certificate } });
  new eks.FargateProfile(stack, 'Jobs', { cluster, selectors: [{ namespace: 'jobs' }], logging: true });
  new TerraformOutput(stack, 'tags', { value: activationTags });
  const regions = ['eu-west-1', 'cn-north-1'];
  const states = await renderEach(
    stack,
    regions.map((region) => ({ region })),
  );
  for (const [index, state] of states.entries()) {
    const { arn } = placeOf(regions[index]);
    const roleOf = (id: string) => state.all('aws_iam_role', id)[0];
    const may = (id: string, action: string, resource: string, context = {}) =>
      isAllowed(state, roleOf(id), action, arn(action.split(/[:-]/)[0], resource), context);
    const [[key, value]] = Object.entries<string>(state.outputs.tags);
    const tagged = (tag: string) => ({ [`ssm:resourceTag/${key}`]: tag });
    const stream = (group: string) => `log-group:${group}:log-stream:fargate-a`;
    const [{ name: group }] = state.all('aws_cloudwatch_log_group');
    const allowed = [
      may('Activated', 'eks:DescribeCluster', 'cluster/prod'),
      may('Certified', 'eks:ListAccessEntries', 'cluster/prod'),
      may('Certified', 'eks-auth:AssumeRoleForPodIdentity', 'cluster/prod'),
      may('Activated', 'ssm:DeregisterManagedInstance', 'managed-instance/mi-1', tagged(value)),
      may('Fargate', 'logs:CreateLogStream', stream(group)),
      may('Fargate', 'logs:PutLogEvents', stream(group)),
    ];
    const denied = [
      may('Activated', 'eks:DescribeCluster', 'cluster/other'),
      may('Activated', 'ssm:DeregisterManagedInstance', 'managed-instance/mi-1', tagged('other')),
      may('Certified', 'ssm:DeregisterManagedInstance', 'managed-instance/mi-1', tagged(value)),
      may('Fargate', 'logs:PutLogEvents', stream('/aws/eks/prod/cluster')),
    ];
    expect(await Promise.all(allowed)).toEqual(allowed.map(() => true));
    expect(await Promise.all(denied)).toEqual(denied.map(() => false));
    expect(await unknownActions(actionsIn(state))).toEqual([]);
    expect(JSON.parse(roleOf('Certified').assume_role_policy).Statement[1].Condition).toEqual({
      ArnEquals: { 'aws:SourceArn': state.all('aws_rolesanywhere_trust_anchor')[0].arn },
      StringEquals: { 'sts:RoleSessionName': '${aws:PrincipalTag/x509Subject/CN}' },
    });
  }
});
