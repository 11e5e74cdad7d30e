import { TerraformOutput, type TerraformStack } from 'cdktf';
import * as eks from 'cdktf-eks';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { MEMBER_ID, OIDC, SUBJECTS } from '../support/features/cluster-extras';
import { clusterIn } from '../support/clusters';
import { loopbackOnly } from '../support/e2e/daemon';
import { expectTableToHold } from '../support/edits/trial';
import { configMap, releaseOf } from '../support/releases';
import { output } from '../support/run';
import { type Sandbox, expectOrder, expectRefusal, real, scenario, summary } from '../support/sandbox';
import { SUBNET_IDS, newStack } from '../support/stack';
import { program } from '../support/tools';

const pem = (body: string) => `-----BEGIN CERTIFICATE-----\r\n${body}\r\n-----END CERTIFICATE-----\r\n`;

/** Runs the real kubectl with nothing but a kubeconfig, and the stand-in for the AWS CLI. */
async function kubectlWith({ aws }: Sandbox, kubeconfig: string, ...args: string[]): Promise<string> {
  const HOME = mkdtempSync(join(tmpdir(), 'cdktf-eks-kubeconfig-'));
  const PATH = [join(__dirname, '../support/e2e/bin'), dirname(process.execPath)].join(delimiter);
  const env = { ...loopbackOnly(aws.endpoint), HOME, PATH, KUBECONFIG: join(HOME, 'config') };
  writeFileSync(env.KUBECONFIG, kubeconfig, { mode: 0o600 });
  return output(program('kubernetes', 'kubectl'), args, { env: { ...env, AWS_ENDPOINT_URL: aws.endpoint } }).finally(
    () => rmSync(HOME, { recursive: true }),
  );
}

/** All that some steps of an apply wait for, from the output of `terraform graph`. */
function awaitedBy(graph: string, steps: RegExp): string[] {
  const edges = [...graph.matchAll(/^\s*(".*") -> (".*")$/gm)];
  const found = new Set(edges.filter(([, from]) => steps.test(from)).map(([, , to]) => to));
  found.forEach((step) => edges.forEach(([, from, to]) => from === step && found.add(to)));
  return [...found];
}

scenario(
  'an existing cluster in China gains logs, sign-in, capabilities and hybrid roles',
  { region: 'cn-north-1' },
  async (sandbox) => {
    const arn = (rest: string) => `arn:aws-cn:${rest}`;
    const guest = arn('iam::123456789012:role/guest');
    const resourcesVpcConfig = { subnetIds: SUBNET_IDS };
    const accessConfig = { authenticationMode: 'API' };
    await sandbox.aws.eks('CreateCluster', { name: 'prod', version: '1.36', resourcesVpcConfig, accessConfig });
    const stackWith = ({ logging = true, certificate = pem('QUJD'), viewers = {} }) => {
      const stack = newStack({ region: 'cn-north-1' });
      const cluster = eks.Cluster.fromName(stack, 'Cluster', { name: 'prod', version: '1.36' });
      new eks.FargateProfile(stack, 'Jobs', { cluster, selectors: [{ namespace: 'jobs' }], logging });
      new eks.OidcIdentityProvider(stack, 'SignIn', { cluster, ...OIDC, requiredClaims: { hostedDomain: 'a${b}' } });
      new eks.Capability(stack, 'Kro', { cluster, type: 'kro', accessPolicyNames: ['AmazonEKSEditPolicy'] });
      const argoCd = { identityCenterArn: arn('sso:::instance/ssoins-1'), admins: { userIds: [MEMBER_ID] }, viewers };
      const { serverUrl } = new eks.Capability(stack, 'Argo', { cluster, type: 'argocd', argoCd });
      new eks.HybridNodeRole(stack, 'Activated', { cluster });
      const { profileArn } = new eks.HybridNodeRole(stack, 'Certified', { cluster, rolesAnywhere: { certificate } });
      new eks.AccessEntry(stack, 'Guest', { cluster, principalArn: guest, username: 'guest:{{SessionName}}' });
      const asGuest = cluster.kubeconfigFor({ roleArn: guest });
      new TerraformOutput(stack, 'all', { value: { kubeconfig: cluster.kubeconfig, asGuest, serverUrl, profileArn } });
      return stack;
    };

    const created = await sandbox.apply(stackWith({}));
    expect(await sandbox.plan()).toEqual([]);
    expectOrder(created, /create aws_(cloudwatch_log_group|eks_capability)/, /create helm_release/);
    const { kubeconfig, asGuest, serverUrl, profileArn } = sandbox.state.outputs.all;
    const get = (...what: string[]) => kubectlWith(sandbox, kubeconfig, 'get', ...what, '-o', 'json').then(JSON.parse);
    expect((await get('namespace', 'aws-observability')).metadata.labels['aws-observability']).toBe('enabled');
    const { data } = await get('configmap', 'aws-logging', '-n', 'aws-observability');
    expect(data['output.conf']).toContain('    endpoint logs.cn-north-1.amazonaws.com.cn\n');
    expect(data['output.conf']).toContain(
      `    log_group_name ${sandbox.state.all('aws_cloudwatch_log_group')[0].name}\n`,
    );
    expect(data['parsers.conf']).toContain('Time_Format %Y-%m-%dT%H:%M:%S.%L%z\n');
    await expect(kubectlWith(sandbox, asGuest, 'get', 'namespaces')).rejects.toThrow(`User "${guest}" cannot list`);

    const { capabilities, identityProviders, accessEntries } = sandbox.aws.cluster('prod');
    expect([...identityProviders.values()]).toMatchObject([{ ...OIDC, requiredClaims: { hostedDomain: 'a${b}' } }]);
    expect(serverUrl).toBe(capabilities.get('argocd')!.configuration!.argoCd!.serverUrl);
    expect([...accessEntries.get(capabilities.get('kro')!.roleArn!)!.policies.keys()]).toEqual([
      arn('eks::aws:cluster-access-policy/AmazonEKSEditPolicy'),
    ]);
    expect(accessEntries.get(guest)!.username).toBe('guest:{{SessionName}}');
    const profile = sandbox.aws.rolesAnywhere.get(profileArn);
    expect(profile).toMatchObject({ enabled: true, acceptRoleSessionName: true });
    expect(accessEntries.get(profile.roleArns[0])!.type).toBe('HYBRID_LINUX');

    await expectRefusal(sandbox, stackWith({ certificate: pem('REVG') }), "certificate is not the trust anchor's");
    await sandbox.apply(stackWith({ logging: false, viewers: { groupIds: [MEMBER_ID] } }));
    expect(await sandbox.kubernetes('prod').get('configmap', undefined, 'aws-observability')).toEqual([]);
    expect(capabilities.get('argocd')!.configuration!.argoCd!.rbacRoleMappings).toEqual([
      { role: 'ADMIN', identities: [{ id: MEMBER_ID, type: 'SSO_USER' }] },
      { role: 'VIEWER', identities: [{ id: MEMBER_ID, type: 'SSO_GROUP' }] },
    ]);
    await sandbox.destroy();
    expect([capabilities.size, identityProviders.size, await sandbox.aws.leftovers()]).toEqual([0, 0, ['prod']]);
  },
);

scenario("a control plane's own subnets, mode and tier", {}, async (sandbox) => {
  const [a, b, c] = await sandbox.aws.subnetIds();
  const hybridNodes = { nodeCidrs: ['10.80.0.0/16'], allowAllTraffic: true };
  const stackWith = (props: Partial<eks.ClusterProps>) => {
    const stack = newStack();
    const subnets = { subnetIds: [a, b, c], controlPlaneSubnetIds: [a, b] };
    const settings = { authenticationMode: 'API_AND_CONFIG_MAP', controlPlaneTier: 'tier-xl' } as const;
    clusterIn(stack, { ...subnets, ...settings, hybridNodes, ...props });
    return stack;
  };
  await sandbox.apply(stackWith({}));
  const { cluster } = sandbox.aws.cluster('prod');
  expect(cluster.resourcesVpcConfig!.subnetIds!.toSorted()).toEqual([a, b].toSorted());
  expect(cluster).toMatchObject({
    accessConfig: { authenticationMode: 'API_AND_CONFIG_MAP' },
    controlPlaneScalingConfig: { tier: 'tier-xl' },
  });
  const rules = sandbox.state.all('aws_vpc_security_group_ingress_rule');
  expect(rules.map((rule) => rule.ip_protocol).sort()).toEqual(['-1', 'tcp']);
  // The further zone of subnetIds stays with the nodes.
  expect(summary(real(await sandbox.plan(stackWith({ controlPlaneSubnetIds: undefined }))))).toEqual([]);

  await expectRefusal(
    sandbox,
    stackWith({ controlPlaneSubnetIds: [a, c] }),
    'controlPlaneSubnetIds has a subnet outside',
    "controlPlaneSubnetIds had a subnet of the cluster's VPC in the zone",
  );
  await expectRefusal(sandbox, stackWith({ authenticationMode: undefined }), '(left out) was "API_AND_CONFIG_MAP"');
  await sandbox.apply(stackWith({ authenticationMode: 'API', controlPlaneTier: 'standard' }));
  expect(cluster).toMatchObject({
    accessConfig: { authenticationMode: 'API' },
    controlPlaneScalingConfig: { tier: 'standard' },
  });
});

scenario('logging, a capability and a release go while the cluster is updated', {}, async (sandbox) => {
  const stackWith = (hasAll: boolean) => {
    const stack = newStack();
    const cluster = clusterIn(stack, { zonalShift: hasAll });
    new eks.FargateProfile(stack, 'Jobs', { cluster, selectors: [{ namespace: 'jobs' }], logging: hasAll });
    if (hasAll) {
      new eks.Capability(stack, 'Kro', { cluster, type: 'kro', accessPolicyNames: ['AmazonEKSEditPolicy'] });
      releaseOf(stack, 'App', cluster, [configMap('app', {})]);
    }
    return stack;
  };
  await sandbox.apply(stackWith(true));
  expect(summary(await sandbox.plan(stackWith(false)))).toEqual(
    expect.arrayContaining(['update aws_eks_cluster', 'delete aws_eks_capability', 'delete helm_release']),
  );
  // Terraform works out this order afresh for each command, and it must not be a matter of luck.
  for (let round = 0; round < 3; round++) {
    const graph = await sandbox.print(['graph', '-plan=plan']);
    expect(awaitedBy(graph, /aws_eks_capability.*destroy/).join('\n')).toMatch(/helm_release.App.*destroy/);
  }
  expectOrder(await sandbox.applyPlan(), /delete helm_release.App/, /delete aws_eks_capability/);
});

describe('real plans do what the edit table says of', () => {
  const { Cluster, FargateProfile, AccessEntry, ...onCluster } = SUBJECTS;
  const below = (stack: TerraformStack) => ({ cluster: clusterIn(stack) });

  scenario("the control plane's settings", {}, (sandbox) =>
    expectTableToHold(sandbox, { subjects: { Cluster }, countsAll: true }),
  );

  scenario('logging', {}, (sandbox) =>
    expectTableToHold(sandbox, { subjects: { FargateProfile }, countsAll: true, below }),
  );

  scenario('hybrid roles, capabilities and sign-in', {}, (sandbox) =>
    expectTableToHold(sandbox, { subjects: onCluster, below }),
  );

  scenario('entries', {}, (sandbox) =>
    expectTableToHold(sandbox, { subjects: { AccessEntry }, isOneForEachProp: true, below }),
  );
});
