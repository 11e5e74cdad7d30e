import { IamPolicy } from '@cdktf/provider-aws/lib/iam-policy';
import { AwsProvider } from '@cdktf/provider-aws/lib/provider';
import { App, TerraformOutput, TerraformStack, TerraformVariable } from 'cdktf';
import { AccessEntry, Addon, Cluster, WorkloadIdentity } from 'cdktf-eks';
import { load } from 'js-yaml';
import { ATTRIBUTES, KEY_ARN, clusterIn, nodesIn, roleNamed, textVariable } from '../support/clusters';
import { isAllowed } from '../support/iam';
import { newStack } from '../support/stack';
import { ALL_REGIONS, type State, attemptEach, placeOf, render, renderEach } from '../support/terraform';

const trustOf = (role: any) => JSON.parse(role.assume_role_policy).Statement;
const attached = (state: State, part: string) =>
  state
    .all('aws_iam_role_policy_attachment', part)
    .map(({ policy_arn }) => policy_arn.split(':policy/')[1])
    .sort();

describe('clusters of each kind', () => {
  const WITH_PATH = 'arn:aws:iam::123456789012:role/teams/web/Developers';
  let state: State;
  const configurationOf = (part: string) => JSON.parse(state.one('aws_eks_addon', part).configuration_values);
  const classOf = (part: string) => (load(state.one('helm_release', part).values[0]) as any).objects[0];

  beforeAll(async () => {
    const stack = newStack();
    const warm = new TerraformVariable(stack, 'warm', { type: 'number', default: 5 }).numberValue;
    const configuration = { env: { WARM_IP_TARGET: warm }, nodeAgent: { enablePolicyEventLogs: true } };
    const cluster = clusterIn(
      stack,
      {
        kmsKeyArn: KEY_ARN,
        tags: { team: 'platform', cost: 'shared' },
        deployers: [roleNamed('ci').arn],
        admins: [roleNamed('CI').arn],
        coreAddons: {
          vpcCni: { prefixDelegation: true, networkPolicy: true, configuration },
          coreDns: { replicas: 3, configuration: { podAnnotations: { scrape: true } } },
          kubeProxy: { version: '1.36.1-eksbuild.2' },
        },
      },
      'Main',
    );
    nodesIn(stack, cluster);
    const controller = { extraVolumeTags: { cost: null, backup: true } };
    new Addon(stack, 'Ebs', { cluster, name: 'aws-ebs-csi-driver', kmsKeyArn: KEY_ARN, configuration: { controller } });
    new Addon(stack, 'Efs', { cluster, name: 'aws-efs-csi-driver' });
    new Addon(stack, 'S3', { cluster, name: 'aws-mountpoint-s3-csi-driver', bucketArns: ['arn:aws:s3:::data'] });
    new Addon(stack, 'Watch', { cluster, name: 'amazon-cloudwatch-observability' });
    new Addon(stack, 'Other', { cluster, name: 'vendor_agent', configuration: { podLabels: { on: true } } });
    new AccessEntry(stack, 'One', {
      cluster,
      principalArn: roleNamed('Developers').arn,
      access: 'edit',
      namespaces: ['a'],
    });
    new AccessEntry(stack, 'Two', {
      cluster,
      principalArn: WITH_PATH,
      access: 'edit',
      namespaces: ['b'],
      kubernetesGroups: ['dev'],
    });
    new AccessEntry(stack, 'Three', { cluster, principalArn: WITH_PATH, access: 'view' });

    clusterIn(stack, { name: 'six', ipFamily: 'ipv6' }, 'Six');
    clusterIn(stack, { name: 'auto', autoMode: { storageKmsKeyArn: KEY_ARN } }, 'Managed');
    clusterIn(stack, { name: 'pools', autoMode: { nodePools: [], defaultStorageClass: false } }, 'Pools');
    const mixed = clusterIn(stack, { name: 'mixed', autoMode: true }, 'Mixed');
    new Addon(stack, 'Driver', { cluster: mixed, name: 'aws-ebs-csi-driver' });
    const hybridNodes = { nodeCidrs: ['10.80.0.0/16'], podCidrs: ['10.85.0.0/16'], role: roleNamed('hybrid') };
    clusterIn(stack, { name: 'hybrid', publicAccess: false, hybridNodes }, 'Hybrid');
    state = await render(stack);
  });

  it('has safe defaults, and may use its key', () => {
    expect(state.one('aws_eks_cluster', 'Main')).toMatchObject({
      access_config: [{ authentication_mode: 'API', bootstrap_cluster_creator_admin_permissions: false }],
      vpc_config: [{ endpoint_private_access: true }],
      encryption_config: [{ resources: ['secrets'], provider: [{ key_arn: KEY_ARN }] }],
      enabled_cluster_log_types: ['api', 'audit', 'authenticator', 'controllerManager', 'scheduler'],
    });
    expect(state.one('aws_cloudwatch_log_group', 'Main')).toMatchObject({
      name: '/aws/eks/prod/cluster',
      retention_in_days: 90,
    });
    expect(JSON.parse(state.one('aws_iam_role_policy', 'Main_Role').policy).Statement).toMatchObject([
      { Action: expect.arrayContaining(['kms:Encrypt', 'kms:Decrypt']), Resource: [KEY_ARN] },
    ]);
  });

  it("takes each add-on's version from EKS or from the user", () => {
    expect(state.one('aws_eks_addon', 'Main_KubeProxy').addon_version).toBe('v1.36.1-eksbuild.2');
    const lookUp = state.one('data.aws_eks_addon_version', 'Six_KubeProxy');
    expect(lookUp).toMatchObject({ addon_name: 'kube-proxy', kubernetes_version: '1.36' });
    expect(state.one('aws_eks_addon', 'Six_KubeProxy').addon_version).toBe(lookUp.version);
  });

  it("gives each value the type of its add-on's schema, and leaves an unknown add-on's alone", () => {
    expect(configurationOf('Main_VpcCni')).toEqual({
      enableNetworkPolicy: 'true',
      env: { ENABLE_PREFIX_DELEGATION: 'true', WARM_IP_TARGET: '5' },
      nodeAgent: { enablePolicyEventLogs: 'true' },
    });
    expect(configurationOf('Main_CoreDns')).toEqual({ replicaCount: 3, podAnnotations: { scrape: 'true' } });
    expect(configurationOf('Ebs')).toEqual({ controller: { extraVolumeTags: { team: 'platform', backup: 'true' } } });
    expect(configurationOf('Other')).toEqual({ podLabels: { on: true } });
  });

  it.each([
    ['Main_VpcCni', 'kube-system/aws-node', ['AmazonEKS_CNI_Policy']],
    ['Ebs_', 'kube-system/ebs-csi-controller-sa', ['service-role/AmazonEBSCSIDriverPolicy']],
    ['Efs_', 'kube-system/efs-csi-controller-sa', ['service-role/AmazonEFSCSIDriverPolicy']],
    ['S3_', 'kube-system/s3-csi-driver-sa', []],
    ['Watch_', 'amazon-cloudwatch/cloudwatch-agent', ['AWSXrayWriteOnlyAccess', 'CloudWatchAgentServerPolicy']],
  ])('binds %s to %s', (part, account, policies) => {
    const { namespace, service_account, role_arn } = state.one('aws_eks_pod_identity_association', part);
    expect([`${namespace}/${service_account}`, role_arn]).toEqual([account, state.one('aws_iam_role', part).arn]);
    expect(attached(state, part)).toEqual(policies);
  });

  it('lets the S3 driver use its buckets alone', async () => {
    const may = (object: string) =>
      isAllowed(state, state.one('aws_iam_role', 'S3_'), 's3:PutObject', `arn:aws:s3:::${object}`);
    expect([await may('data/a'), await may('data-2/a')]).toEqual([true, false]);
  });

  it.each([
    ['Ebs_StorageClass', 'ebs.csi.aws.com', 'Ebs_Identity'],
    ['Managed_StorageClass', 'ebs.csi.eks.amazonaws.com', 'Managed_Role'],
  ])('makes %s the default, under a key that its driver may use', (part, provisioner, role) => {
    expect(classOf(part)).toMatchObject({
      provisioner,
      metadata: { annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
      parameters: { type: 'gp3', encrypted: 'true', kmsKeyId: KEY_ARN },
    });
    const statements = JSON.parse(state.one('aws_iam_role_policy', role).policy).Statement;
    const onKey = statements
      .filter(({ Resource }: any) => Resource.join() === KEY_ARN)
      .flatMap(({ Action }: any) => Action);
    expect(onKey).toEqual(expect.arrayContaining(['kms:CreateGrant', 'kms:Decrypt', 'kms:GenerateDataKey*']));
  });

  it('has one default class where Auto Mode and the EBS driver meet', () => {
    const isDefault = (part: string) => Object.values(classOf(part).metadata.annotations)[0];
    expect([isDefault('Mixed_StorageClass'), isDefault('Driver_StorageClass')]).toEqual(['false', 'true']);
  });

  it('gives a principal one entry, with its path, however it is spelt', () => {
    const entries = state.all('aws_eks_access_entry', 'Main');
    expect(entries.map(({ principal_arn }) => principal_arn).sort()).toEqual([roleNamed('CI').arn, WITH_PATH]);
    expect(entries.find(({ principal_arn }) => principal_arn === WITH_PATH).kubernetes_groups).toEqual(['dev']);
    const grants = state
      .all('aws_eks_access_policy_association')
      .filter(({ principal_arn }) => principal_arn === WITH_PATH);
    expect(
      grants.map(({ policy_arn, access_scope: [scope] }) => [
        policy_arn.split('/')[1],
        scope.type,
        scope.namespaces ?? [],
      ]),
    ).toEqual([
      ['AmazonEKSEditPolicy', 'namespace', ['a', 'b']],
      ['AmazonEKSViewPolicy', 'cluster', []],
    ]);
  });

  it("gives an IPv6 cluster's CNI the permissions that AWS's policy lacks", async () => {
    const role = state.one('aws_iam_role', 'Six_VpcCni');
    const networkInterface = placeOf('eu-west-1').arn('ec2', 'network-interface/eni-1');
    expect(attached(state, 'Six_VpcCni')).toEqual([]);
    expect(await isAllowed(state, role, 'ec2:AssignIpv6Addresses', networkInterface)).toBe(true);
    expect(await isAllowed(state, role, 'ec2:DescribeSecurityGroups')).toBe(true);
  });

  it("turns on Auto Mode's three parts together, with their policies", () => {
    expect(state.one('aws_eks_cluster', 'Managed')).toMatchObject({
      compute_config: [
        {
          enabled: true,
          node_pools: ['general-purpose', 'system'],
          node_role_arn: state.one('aws_iam_role', 'Managed_AutoMode').arn,
        },
      ],
      storage_config: [{ block_storage: [{ enabled: true }] }],
      kubernetes_network_config: [{ elastic_load_balancing: [{ enabled: true }] }],
    });
    expect(attached(state, 'Managed_Role')).toEqual(
      ['BlockStorage', 'Cluster', 'Compute', 'LoadBalancing', 'Networking'].map((area) => `AmazonEKS${area}Policy`),
    );
  });

  it('lets the nodes of your own Auto Mode pools join', () => {
    const { arn } = state.one('aws_iam_role', 'Pools_OwnAutoMode');
    expect(state.one('aws_eks_cluster', 'Pools').compute_config[0].node_role_arn).toBeNull();
    expect(state.one('aws_eks_access_entry', 'Pools_NodeAccess')).toMatchObject({ principal_arn: arn, type: 'EC2' });
    expect(state.one('aws_eks_access_policy_association', 'AutoNodePolicy').principal_arn).toBe(arn);
    expect(state.all('helm_release', 'Pools')).toEqual([]);
  });

  it('admits hybrid nodes and their pods, and runs the Pod Identity agent on them', () => {
    expect(state.one('aws_eks_access_entry', 'Hybrid_NodeAccess').type).toBe('HYBRID_LINUX');
    expect(
      state.all('aws_vpc_security_group_ingress_rule', 'Hybrid').map(({ cidr_ipv4, to_port }) => [cidr_ipv4, to_port]),
    ).toEqual([
      ['10.80.0.0/16', 443],
      ['10.85.0.0/16', 443],
    ]);
    expect(configurationOf('Hybrid_PodIdentityAgent')).toEqual({ daemonsets: { hybrid: { create: true } } });
  });
});

describe('with the region in a variable', () => {
  let states: State[];

  beforeAll(async () => {
    const stack = new TerraformStack(new App(), 'prod');
    new AwsProvider(stack, 'Aws', { region: textVariable(stack, 'region') });
    const cluster = clusterIn(stack, { name: 'x'.repeat(100) });
    nodesIn(stack, cluster);
    const policy = new IamPolicy(stack, 'Own', { policy: '{"Version":"2012-10-17","Statement":[]}' });
    const chosen = new WorkloadIdentity(stack, 'Chosen', {
      cluster,
      namespace: 'a',
      serviceAccountName: 'b',
      managedPolicyArns: [policy.arn],
    });
    new WorkloadIdentity(stack, 'Irsa', { cluster, namespace: 'c', serviceAccountName: 'd', identity: 'irsa' });
    new TerraformOutput(stack, 'annotations', { value: chosen.serviceAccountAnnotations });
    states = await renderEach(
      stack,
      ALL_REGIONS.map((region) => ({ region, variables: { region } })),
    );
  });

  describe.each(ALL_REGIONS.map((region, index) => [region, index] as const))('in %s', (region, index) => {
    const { partition, arn } = placeOf(region);

    it("IRSA trusts the issuer's host and path, for one audience and one service account", () => {
      const state = states[index];
      const issuer = state.one('aws_eks_cluster').identity[0].oidc[0].issuer.replace('https://', '');
      expect(state.one('aws_iam_openid_connect_provider').client_id_list).toEqual(['sts.amazonaws.com']);
      expect(trustOf(state.one('aws_iam_role', 'Irsa'))).toEqual([
        {
          Effect: 'Allow',
          Principal: { Federated: arn('iam', `oidc-provider/${issuer}`) },
          Action: ['sts:AssumeRoleWithWebIdentity'],
          Condition: {
            StringEquals: { [`${issuer}:aud`]: 'sts.amazonaws.com', [`${issuer}:sub`]: 'system:serviceaccount:c:d' },
          },
        },
      ]);
    });

    it('the default is Pod Identity where it exists, and IRSA elsewhere', () => {
      const state = states[index];
      const role = state.one('aws_iam_role', 'Chosen');
      const isIrsa = partition.includes('iso');
      expect(trustOf(role).map(({ Action }: any) => Action)).toEqual([
        isIrsa ? ['sts:AssumeRoleWithWebIdentity'] : ['sts:AssumeRole', 'sts:TagSession'],
      ]);
      expect(state.all('aws_eks_pod_identity_association', 'Chosen')).toHaveLength(isIrsa ? 0 : 1);
      expect(state.outputs.annotations['eks.amazonaws.com/role-arn'] ?? null).toBe(isIrsa ? role.arn : null);
      expect(state.one('aws_eks_addon', 'VpcCni').service_account_role_arn).toBe(
        isIrsa ? state.one('aws_iam_role', 'VpcCni').arn : null,
      );
    });

    it('attaches policies of this partition only, and none for ECR Public outside the commercial one', () => {
      const arns = states[index].all('aws_iam_role_policy_attachment').map(({ policy_arn }) => policy_arn);
      expect(arns).toContain(states[index].one('aws_iam_policy').arn);
      expect(
        arns.filter((each) => !each.startsWith(`arn:${partition}:`) || (partition !== 'aws' && /Public/.test(each))),
      ).toEqual([]);
    });
  });
});

it('an existing cluster is read or described, and the plan fails where it is not as stated', async () => {
  const stack = newStack();
  const found = Cluster.fromName(stack, 'Found', { name: 'prod', version: '1.36' });
  new AccessEntry(stack, 'Entry', { cluster: found, principalArn: roleNamed('dev').arn, access: 'view' });
  nodesIn(stack, found);
  const oidcProviderArn = 'arn:aws:iam::123456789012:oidc-provider/oidc.eks.eu-west-1.amazonaws.com/id/ABC';
  const described = Cluster.fromAttributes(stack, 'Described', {
    ...ATTRIBUTES,
    oidcProviderArn,
    podIdentityAgent: false,
  });
  new WorkloadIdentity(stack, 'Reports', { cluster: described, namespace: 'a', serviceAccountName: 'b' });
  const access_config = [{ authentication_mode: 'CONFIG_MAP', bootstrap_cluster_creator_admin_permissions: false }];
  const [sound, older, configMap] = await attemptEach(
    stack,
    [{}, { version: '1.35' }, { access_config }].map((mock) => ({ mocks: { 'data.aws_eks_cluster': mock } })),
  );

  expect(sound.errors).toEqual([]);
  expect(sound.state!.one('aws_eks_node_group').subnet_ids).toEqual([
    'subnet-0ccccccccccccccc3',
    'subnet-0ddddddddddddddd4',
  ]);
  expect(attached(sound.state!, 'Found')).toContain('AmazonEKS_CNI_Policy');
  expect(trustOf(sound.state!.one('aws_iam_role', 'Reports'))).toMatchObject([
    {
      Principal: { Federated: oidcProviderArn },
      Condition: { StringEquals: { 'oidc.eks.eu-west-1.amazonaws.com/id/ABC:sub': 'system:serviceaccount:a:b' } },
    },
  ]);
  expect(older.errors.join()).toMatch(/version \("1.36"\) is not that of the cluster "prod", which runs 1.35/);
  expect(configMap.errors.join()).toMatch(/Change it to API_AND_CONFIG_MAP/);
});
