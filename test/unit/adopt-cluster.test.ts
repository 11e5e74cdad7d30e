import { adoptCluster, adoptRemainder } from '../../lib/cli/adopt/cluster';
import { Draft } from '../../lib/cli/adopt/draft';
import { type Found, Inventory } from '../../lib/cli/adopt/inventory';
import { stackOfDraft } from '../support/adopt';
import { policyArn, roleArn } from '../support/running-cluster';
import { SUBNET_IDS, all, one, synth } from '../support/stack';

const ISSUER = 'oidc.eks.eu-west-1.amazonaws.com/id/1';

const found = (type: string, values: object, secrets: string[] = []): Found => ({ type, label: type, values, secrets });
const addon = (addon_name: string, values = {}, secrets?: string[]) =>
  found('aws_eks_addon', { addon_name, addon_version: 'v1.20.0-eksbuild.1', ...values }, secrets);
const entry = (name: string, values = {}) => found('aws_eks_access_entry', { principal_arn: roleArn(name), ...values });
const grant = (name: string, policy: string, namespaces?: string[]) =>
  found('aws_eks_access_policy_association', {
    principal_arn: roleArn(name),
    policy_arn: policyArn(policy),
    access_scope: [{ type: namespaces ? 'namespace' : 'cluster', namespaces }],
  });
const association = (service_account: string, values = {}) =>
  found('aws_eks_pod_identity_association', {
    association_id: `a-${service_account}`,
    namespace: 'kube-system',
    service_account,
    role_arn: roleArn(service_account),
    ...values,
  });
const vpc = (values: object) => ({
  vpc_config: [{ subnet_ids: SUBNET_IDS, endpoint_private_access: true, ...values }],
});

function adopt(values: object, resources: Found[] = [], secrets: string[] = []) {
  const usual = {
    name: 'shop',
    arn: 'arn:aws:eks:eu-west-1:123456789012:cluster/shop',
    version: '1.35',
    role_arn: roleArn('control-plane'),
    access_config: [{ authentication_mode: 'API' }],
    identity: [{ oidc: [{ issuer: `https://${ISSUER}` }] }],
    ...vpc({}),
  };
  const cluster = found('aws_eks_cluster', { ...usual, ...values }, secrets);
  const inventory = new Inventory(cluster, [cluster, ...resources]);
  const draft = new Draft();
  const reference = adoptCluster(inventory, draft);
  adoptRemainder(inventory, draft, reference);
  const output = async () => synth(await stackOfDraft(inventory, draft));
  return { draft, output, props: reference.target.props, notes: draft.notes.map(({ text }) => text).join('\n') };
}

/** The types of what the first apply would create in AWS. */
function created(json: any): string[] {
  const imported = json.import.map(({ to }: any) => to);
  const resources = Object.keys(json.resource).flatMap((type) => (type === 'terraform_data' ? [] : all(json, type)));
  return resources.filter(({ address }) => !imported.includes(address)).map(({ address }) => address.split('.')[0]);
}

test('a cluster that was found alone gains no add-on, administrator or log group', async () => {
  const { output, notes } = adopt({ enabled_cluster_log_types: ['api'] });
  expect(created(await output())).toEqual([]);
  expect(notes).toMatch(/log group[^]*No administrator[^]*vpc-cni[^]*kube-proxy[^]*coredns/);
});

test('CONFIG_MAP gets the command that comes first', () => {
  const { props, draft } = adopt({ access_config: [{ authentication_mode: 'CONFIG_MAP' }] });
  expect(props.authenticationMode).toBe('API_AND_CONFIG_MAP');
  expect(draft.steps).toMatchObject([
    { moment: 'before', commands: [expect.arrayContaining(['update-cluster-config'])] },
  ]);
});

test('an IPv6 cluster is not opened to IPv6 callers, and ranges of a closed endpoint are listed', async () => {
  const ipv6 = { kubernetes_network_config: [{ ip_family: 'ipv6' }], ...vpc({ public_access_cidrs: ['0.0.0.0/0'] }) };
  expect(one(await adopt(ipv6).output(), 'aws_eks_cluster').vpc_config.public_access_cidrs).toEqual(['0.0.0.0/0']);
  const closed = vpc({ endpoint_public_access: false, public_access_cidrs: ['203.0.113.0/24'] });
  expect(adopt(closed).notes).toContain('203.0.113.0/24');
});

test('tags that the nodes lack stay on the control plane', () => {
  const group = found('aws_eks_node_group', { tags: { team: 'a' }, node_role_arn: roleArn('nodes') });
  const tags = { team: 'a', backup: 'daily' };
  const { props, draft } = adopt({ tags, tags_all: { ...tags, owner: 'b' } }, [group]);
  expect([props.tags, props.controlPlaneTags]).toEqual([{ team: 'a' }, { backup: 'daily' }]);
  expect(draft.provider.defaultTags).toEqual([{ tags: { owner: 'b' } }]);
});

test('a sensitive setting is never reset for want of its value', async () => {
  expect(() => adopt({}, [], ['vpc_config[0].public_access_cidrs'])).toThrow(/public_access_cidrs.*--cluster NAME/);
  const hidden = found('aws_eks_access_entry', {}, ['principal_arn']);
  const { draft, output, notes } = adopt({}, [hidden, addon('coredns', {}, ['configuration_values'])]);
  expect(draft.left.get(hidden)).toContain('principal_arn as sensitive');
  expect(notes).toContain('Its configuration is sensitive');
  expect(one(await output(), 'aws_eks_addon').configuration_values).toBeUndefined();
});

test("access stays as wide as it is, and EKS's own entries are left", async () => {
  const ofEks = [
    entry('aws-service-role/eks.amazonaws.com/AWSServiceRoleForAmazonEKS'),
    entry('nodes', { type: 'EC2_LINUX' }),
    entry('fargate', { type: 'FARGATE_LINUX' }),
  ];
  const group = found('aws_eks_node_group', { node_role_arn: roleArn('nodes') });
  const people = [entry('a'), grant('a', 'ClusterAdmin', ['web']), entry('b'), grant('b', 'Admin')];
  const { draft, output, props } = adopt({}, [group, ...ofEks, ...people]);
  expect(ofEks.map((each) => draft.left.get(each))).toEqual(ofEks.map(() => expect.stringContaining('EKS')));
  expect(props.deployers).toEqual([]);
  const json = await output();
  expect(created(json)).toEqual([]);
  const grants = all(json, 'aws_eks_access_policy_association');
  expect(grants.map((each) => [each.policy_arn.match(/AmazonEKS\w+/)[0], each.access_scope.namespaces])).toEqual([
    ['AmazonEKSClusterAdminPolicy', expect.stringContaining('["web"]')],
    ['AmazonEKSAdminPolicy', undefined],
  ]);
});

test.each([
  ['with built-in pools', { node_pools: ['system'], node_role_arn: roleArn('auto') }],
  ['without them', {}],
])('Auto Mode %s gains nothing', async (_, compute) => {
  const access = [entry('auto', { type: 'EC2' }), grant('auto', 'AutoNode')];
  const { output } = adopt({ compute_config: [{ enabled: true, ...compute }] }, [...access, association('web')]);
  const json = await output();
  expect(created(json)).toEqual([]);
  expect(one(json, 'aws_eks_cluster').compute_config).toMatchObject({ enabled: true, ...compute });
  expect(all(json, 'aws_eks_pod_identity_association')).toHaveLength(1);
});

test.each([
  ['vpc-cni', '{"env":{"WARM_IP_TARGET":"2"}}', 'configuration'],
  ['vpc-cni', '{ "env": { "WARM_IP_TARGET": "2" } }', 'configurationText'],
  ['aws-ebs-csi-driver', '{"controller":{"replicaCount":1}}', 'configurationText'],
  ['coredns', '{"corefile":".:53 { ready {$X} }"}', 'configuration'],
  ['vendor_product', 'a: 1\r\n', 'configurationText'],
])('%s keeps %j to the byte, as %s', async (name, configuration_values, prop) => {
  const tags = { team: 'a' };
  const { output, draft } = adopt({ tags }, [addon(name, { configuration_values, tags })]);
  const json = await output();
  expect(one(json, 'aws_eks_addon').configuration_values).toBe(configuration_values);
  expect(created(json)).toEqual([]);
  const { props } = draft.declarations.at(-1)!;
  expect(props.coreAddons ? Object.values(props.coreAddons).find((each) => each.version) : props).toHaveProperty(prop);
});

test('add-ons keep their roles, however they are bound', async () => {
  const { output, draft } = adopt({}, [
    addon('eks-pod-identity-agent'),
    addon('vpc-cni'),
    association('aws-node'),
    addon('aws-mountpoint-s3-csi-driver'),
    addon('aws-efs-csi-driver'),
    association('efs-csi-controller-sa', { disable_session_tags: true }),
    addon('kube-proxy', { service_account_role_arn: roleArn('proxy') }),
  ]);
  const json = await output();
  expect([created(json), draft.imported.size]).toEqual([[], 8]);
  expect(one(json, 'aws_eks_addon', 'KubeProxy').service_account_role_arn).toBe(roleArn('proxy'));
  expect(one(json, 'aws_eks_pod_identity_association', 'VpcCni').role_arn).toBe(roleArn('aws-node'));
  expect(one(json, 'aws_eks_pod_identity_association', 'Efs').disable_session_tags).toBe(true);
});

test('CoreDNS is not moved to Fargate, and an association that cannot work there is left', async () => {
  const profile = found('aws_eks_fargate_profile', {
    fargate_profile_name: 'karpenter',
    pod_execution_role_arn: roleArn('fargate'),
    subnet_ids: SUBNET_IDS,
    selector: [{ namespace: 'karpenter' }],
  });
  const idle = association('karpenter', { namespace: 'karpenter' });
  const { draft, output } = adopt({}, [profile, addon('coredns'), addon('eks-pod-identity-agent'), idle]);
  expect(created(await output())).toEqual([]);
  expect(draft.left.get(idle)).toContain('Fargate');
});

test('an OIDC provider with further audiences is left, and no second one is made', async () => {
  const arn = `arn:aws:iam::123456789012:oidc-provider/${ISSUER}`;
  const provider = found('aws_iam_openid_connect_provider', { arn, client_id_list: ['sts.amazonaws.com', 'vault'] });
  const { draft, output } = adopt({}, [provider, addon('vpc-cni', { service_account_role_arn: roleArn('cni') })]);
  expect(draft.left.get(provider)).toContain('vault');
  expect(created(await output())).toEqual([]);
});

test('Argo CD keeps its members and the policies that were given to it', async () => {
  const id = '08017340-8041-7093-3ffa-0123456789ab';
  const argo_cd = [
    {
      namespace: 'gitops',
      aws_idc: [{ idc_instance_arn: 'arn:aws:sso:::instance/ssoins-0123456789abcdef' }],
      rbac_role_mapping: [{ role: 'VIEWER', identity: [{ id, type: 'SSO_GROUP' }] }],
    },
  ];
  const values = { capability_name: 'argocd', type: 'ARGOCD', role_arn: roleArn('argo'), configuration: [{ argo_cd }] };
  const access = [entry('argo'), grant('argo', 'ArgoCDCluster'), grant('argo', 'Edit')];
  const json = await adopt({}, [found('aws_eks_capability', values), ...access]).output();
  expect(created(json)).toEqual([]);
  expect(one(json, 'aws_eks_capability').configuration).toMatchObject([{ argo_cd }]);
  expect(one(json, 'aws_eks_access_policy_association').policy_arn).toContain('AmazonEKSEditPolicy');
});

test('what the library would refuse is noted, and a cluster on Outposts is refused', () => {
  expect(adopt(vpc({ public_access_cidrs: ['10.0.0.0/8'] })).notes).toMatch(/does not synthesize.*publicAccessCidrs/);
  expect(() => adopt({ outpost_config: [{}] })).toThrow(/Outposts/);
});
