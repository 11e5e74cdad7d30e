import { App, TerraformOutput, type TerraformStack } from 'cdktf';
import * as eks from 'cdktf-eks';
import { load } from 'js-yaml';
import { OIDC, identityCenterArn } from '../support/features/cluster-extras';
import { ATTRIBUTES, KEY_ARN, clusterIn, nodesIn, roleNamed, textVariable } from '../support/clusters';
import { SUBNET_IDS, all, dependenciesOf, newStack, one, synth, warningsOf } from '../support/stack';

type Declare = (stack: TerraformStack, cluster: eks.ICluster) => unknown;

function stackWith(...declarations: Declare[]): TerraformStack {
  const stack = newStack();
  const cluster = clusterIn(stack);
  declarations.forEach((declare) => declare(stack, cluster));
  return stack;
}

const making =
  (type: new (...call: any[]) => unknown, usual: object) =>
  (props: object = {}, id = 'It'): Declare =>
  (stack, cluster) =>
    new type(stack, id, { cluster, ...usual, ...props });

const profile = making(eks.FargateProfile, { selectors: [{ namespace: 'jobs' }] });
const signIn = making(eks.OidcIdentityProvider, OIDC);
const capability = making(eks.Capability, { type: 'kro' });
const hybridRole = making(eks.HybridNodeRole, {});
const entry = making(eks.AccessEntry, { principalArn: roleNamed('ann').arn });
const logging = (options: unknown, id?: string) => profile({ logging: options }, id);
const outputs = '[OUTPUT]\n  Name kinesis_firehose\n  Match *\n';
const shared = { role: roleNamed('shared'), accessPolicyNames: ['AmazonEKSEditPolicy'] };

it.each<[string, ...Declare[]]>([
  ['logging (false) cannot hold: prod/Other turns it on', logging(false), logging(true, 'Other')],
  ['logging differs from that of prod/It', logging({ retentionDays: 7 }), logging({ retentionDays: 1 }, 'Other')],
  ['logging.retentionDays (8) must be one of 0, 1,', logging({ retentionDays: 8 })],
  ['logging.kmsKeyArn has no effect beside logging.logGroupName', logging({ kmsKeyArn: KEY_ARN, logGroupName: 'a' })],
  ['logging.logGroupName has no effect beside logging.outputs', logging({ outputs, logGroupName: 'a' })],
  ['must be [FILTER] sections', logging({ filters: outputs })],
  ['Fargate allows no variable', logging({ outputs: `${outputs}region \${REGION}` })],
  [
    'makes the Namespace aws-observability, as does prod/Own',
    logging(true),
    making(eks.KubernetesObjects, {
      yaml: '{ apiVersion: v1, kind: Namespace, metadata: { name: aws-observability } }',
    })({}, 'Own'),
  ],
  ['Fargate takes 5300', logging({ outputs: outputs.repeat(200) })],
  ['already has the identity provider prod/It', signIn(), signIn({}, 'Other')],
  ['must be an https:// URL with no query', signIn({ issuerUrl: 'http://login.example.com' })],
  ['is the discovery document', signIn({ issuerUrl: 'https://a.example.com/.well-known/openid-configuration' })],
  ['usernamePrefix ("system:") starts with', signIn({ usernamePrefix: 'system:' })],
  ['has no effect without groupsClaim', signIn({ groupsPrefix: 'oidc:' })],
  ['type ("kro") is also that of prod/It', capability(), capability({ type: 'KRO' }, 'Other')],
  ['needs argoCd.identityCenterArn', capability({ type: 'Argo CD' })],
  ['argoCd has no effect', capability({ argoCd: { identityCenterArn } })],
  ['not a name', capability({ type: 'argocd', argoCd: { identityCenterArn, admins: { groupIds: ['Admins'] } } })],
  ['is a policy of IAM', capability({ accessPolicyNames: ['AdministratorAccess'] })],
  ['removing one would revoke both', capability(shared), capability({ ...shared, type: 'ack' }, 'Other')],
  ['a role whose entry EKS makes', capability({ role: roleNamed('ann') }), entry({ access: 'view' }, 'Other')],
  [
    'so EKS Capabilities could not assume it',
    (stack, cluster) => capability({ role: (cluster as eks.Cluster).role })(stack, cluster),
  ],
  ['rolesAnywhere must have exactly one of', hybridRole({ rolesAnywhere: {} })],
  ['must be a certificate in PEM', hybridRole({ rolesAnywhere: { certificate: 'ca.pem' } })],
  ['certificate holds a private key', hybridRole({ rolesAnywhere: { certificate: '-----BEGIN PRIVATE KEY-----' } })],
  ['username ("bea") is "ann" in prod/It', entry({ username: 'ann' }), entry({ username: 'bea' }, 'Other')],
  ['username ("system:admin") has a prefix that EKS reserves', entry({ username: 'system:admin' })],
  ["needs a colon before the session's name", entry({ username: 'admin-{{SessionName}}' })],
  ['access cannot be given to nodes', entry({ nodeType: 'EC2_LINUX', access: 'view' })],
  ['must be a role', entry({ nodeType: 'EC2_LINUX', principalArn: 'arn:aws:iam::123456789012:user/ann' })],
])('refuses: %s', (message, ...declarations) => {
  expect(() => synth(stackWith(...declarations))).toThrow(message);
});

it.each<[string, Declare]>([
  ['unless it allows logs:CreateLogStream, logs:PutLogEvents', profile({ logging: true, role: roleNamed('pods') })],
  ['has no groupsPrefix', signIn({ groupsClaim: 'groups' })],
  ['can create nothing in AWS', capability({ type: 'ack' })],
  ['admits no node from outside AWS', hybridRole()],
])('warns: %s', (message, declare) => {
  expect(warningsOf(stackWith(declare))).toEqual([expect.stringContaining(message)]);
});

describe("a control plane's settings", () => {
  it('refuses the mode that takes no access entries', () => {
    expect(() => clusterIn(newStack(), { authenticationMode: 'config_map' as any })).toThrow('takes no access entries');
  });

  it("leaves nodes in subnetIds, and warns that Auto Mode's built-in pools are not", () => {
    const stack = newStack();
    const controlPlaneSubnetIds = ['subnet-0c', 'subnet-0d'];
    expect(clusterIn(stack, { controlPlaneSubnetIds, autoMode: true }).subnetIds).toEqual(SUBNET_IDS);
    expect(warningsOf(stack)).toEqual([expect.stringContaining('built-in pools run in controlPlaneSubnetIds')]);
  });

  it('refuses subnets of another network, or of one zone', () => {
    const stack = newStack();
    const [home, other] = ['Home', 'Other'].map((id) => new eks.Network(stack, id));
    const declaring = (name: string, controlPlaneSubnetIds: string[]) => () =>
      clusterIn(stack, { name, subnetIds: home.privateSubnetIds, controlPlaneSubnetIds }, name);
    expect(declaring('a', other.privateSubnetIds)).toThrow('are in prod/Other and prod/Home');
    expect(declaring('b', [home.privateSubnetIds[0], home.publicSubnetIds[0]])).toThrow('are all in one zone');
  });
});

it.each([capability, hybridRole])('permissions and a policy reach the role: %#', (construct) => {
  const permissions = [eks.Permissions.certManager({ hostedZoneIds: ['Z0123'] })];
  const policyJson = JSON.stringify({ Statement: { Effect: 'Allow', Action: 'sns:Publish', Resource: '*' } });
  const json = synth(stackWith(construct({ permissions, policyJson })));
  expect(one(json, 'aws_iam_role_policy', 'It_Role_Permissions').policy).toContain('hostedzone/Z0123');
  expect(one(json, 'aws_iam_role_policy', 'It_Role_Document').policy).toContain('sns:Publish');
});

it("a hybrid role trusts its own account's activations only", () => {
  const trust = one(synth(stackWith(hybridRole())), 'aws_iam_role', '.It_').assume_role_policy;
  expect(trust).toMatch(/"aws:SourceAccount" = \S*account_id/);
});

it('Argo CD gets each member in the stated role, and its endpoints', () => {
  const [editor, viewer] = ['1', '2'].map((digit) => `${digit.repeat(8)}-1111-1111-1111-111111111111`);
  const argoCd = {
    identityCenterArn: 'arn:aws:sso:::instance/ssoins-0123456789abcdef',
    editors: { userIds: [editor] },
    viewers: { groupIds: [viewer] },
    vpcEndpointIds: ['vpce-0123456789abcdef0'],
  };
  const { configuration } = one(synth(stackWith(capability({ type: 'argocd', argoCd }))), 'aws_eks_capability');
  expect(configuration[0].argo_cd[0]).toMatchObject({
    network_access: [{ vpce_ids: argoCd.vpcEndpointIds }],
    rbac_role_mapping: [
      { role: 'EDITOR', identity: [{ id: editor, type: 'SSO_USER' }] },
      { role: 'VIEWER', identity: [{ id: viewer, type: 'SSO_GROUP' }] },
    ],
  });
});

it('an identity provider gets its prefixes and required claims', () => {
  const props = { usernamePrefix: 'user:', groupsClaim: 'teams', groupsPrefix: 'team:', requiredClaims: { hd: 'a' } };
  expect(one(synth(stackWith(signIn(props))), 'aws_eks_identity_provider_config').oidc).toMatchObject({
    username_prefix: 'user:',
    groups_claim: 'teams',
    groups_prefix: 'team:',
    required_claims: { hd: 'a' },
  });
});

describe('Fargate logging', () => {
  const filesOf = (json: any) => (load(one(json, 'helm_release').values[0]) as any).objects[1].data;

  it('encrypts its log group with the key', () => {
    const json = synth(stackWith(logging({ kmsKeyArn: KEY_ARN })));
    expect(one(json, 'aws_cloudwatch_log_group', 'Fargate').kms_key_id).toBe(KEY_ARN);
  });

  it('writes to a log group made elsewhere, and does not make it', () => {
    const json = synth(stackWith(logging({ logGroupName: '/team/jobs' })));
    expect(all(json, 'aws_cloudwatch_log_group').filter(({ address }) => address.includes('Fargate'))).toEqual([]);
    expect(one(json, 'helm_release').values[0]).toContain('log_group_name /team/jobs');
    expect(one(json, 'aws_iam_role_policy', 'Logging').policy).toContain('log-group:/team/jobs:*');
  });

  it('is one release and one policy for any profiles in any order, before CoreDNS', () => {
    const profiles = [profile({}, 'Quiet'), logging(true, 'Plain'), logging({ retentionDays: 7 }, 'Short')];
    const json = synth(stackWith(...profiles));
    expect(synth(stackWith(...profiles.toReversed()))).toEqual(json);
    expect(one(json, 'aws_cloudwatch_log_group', 'Fargate').retention_in_days).toBe(7);
    expect(all(json, 'aws_iam_role_policy').filter(({ name }) => name === 'Logging')).toHaveLength(1);
    expect(dependenciesOf(json, one(json, 'aws_eks_addon', 'CoreDns').address)).toContain(
      one(json, 'helm_release').address,
    );
  });

  it('adds nothing while no profile asks', () => {
    expect(JSON.stringify(synth(stackWith(logging(false))))).not.toContain('Logging');
  });

  it("is installed in the cluster's stack, and permitted in each that has a profile", () => {
    const app = new App();
    const [base, team] = ['base', 'team'].map((id) => newStack({}, id, app));
    const cluster = clusterIn(base);
    profile()(base, cluster);
    logging(true)(team, cluster);
    const found = [base, team].map(synth).map((json) => ({
      releases: all(json, 'helm_release').length,
      policies: all(json, 'aws_iam_role_policy').filter(({ name }) => name === 'Logging').length,
    }));
    expect(found).toEqual([
      { releases: 1, policies: 1 },
      { releases: 0, policies: 1 },
    ]);
  });

  it('gives sections as people save them one indent, and makes no log group for other outputs', () => {
    const json = synth(stackWith(logging({ outputs: '\ufeff  [OUTPUT]\r\n\tName es\r\n\r\n      Match *' })));
    expect(filesOf(json)['output.conf']).toBe('[OUTPUT]\n    Name es\n    Match *\n');
    expect(all(json, 'aws_cloudwatch_log_group').filter(({ address }) => address.includes('Fargate'))).toEqual([]);
  });

  it("parses containerd's lines, also an empty one", () => {
    const [, pattern] = /Regex (.*)/.exec(filesOf(synth(stackWith(logging({ outputs }))))['parsers.conf'])!;
    const logOf = (rest: string) => new RegExp(pattern).exec(`2027-01-07T10:00:00.1Z stdout F${rest}`)?.groups?.log;
    expect([logOf('  a b'), logOf(' '), logOf('')]).toEqual([' a b', '', '']);
  });
});

describe('a provider that the AWS CLI cannot follow', () => {
  const using = (read: (cluster: eks.ICluster, stack: TerraformStack) => unknown) => () => {
    const stack = newStack({ assumeRole: [{ roleArn: roleNamed('ci').arn, externalId: 'id' }] });
    const cluster = eks.Cluster.fromAttributes(stack, 'Cluster', ATTRIBUTES);
    new TerraformOutput(stack, 'value', { value: read(cluster, stack) });
    return synth(stack);
  };

  it('is refused for whatever signs in as it', () => {
    expect(using((cluster) => cluster.kubeconfig)).toThrow('so kubeconfig would not sign in as it');
    expect(using((cluster, stack) => cluster.kubernetesProviderSettings(stack).host)).toThrow('externalId');
  });

  it('is no obstacle to a kubeconfig for someone else', () => {
    const json = using((cluster, stack) => cluster.kubeconfigFor({ profile: textVariable(stack, 'me') }))();
    expect(json.output.value.value).toContain('"--profile", var.me]');
  });
});

it('letting go of a cluster keeps volatile tags off its nodes', () => {
  const stack = newStack({ defaultTags: [{ tags: { commit: 'abc', team: 'data' } }] });
  const props = { name: 'prod', version: '1.36', subnetIds: SUBNET_IDS, volatileTagKeys: ['commit'] };
  nodesIn(stack, eks.Cluster.letGo(stack, 'Cluster', props));
  const tags = JSON.stringify(one(synth(stack), 'aws_launch_template').tag_specifications);
  expect([tags.includes('team'), tags.includes('commit')]).toEqual([true, false]);
});
