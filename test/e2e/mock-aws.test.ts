import { formHeaders } from '../support/aws/moto';
import { elements } from '../support/aws/protocol';
import { useSandbox } from '../support/sandbox';
import { SUBNET_IDS } from '../support/stack';

// The other scenarios mean something only if the mock refuses what AWS refuses.
const { aws } = useSandbox();

const ROLE = 'arn:aws:iam::123456789012:role/nodes';
const ADMIN_POLICY = 'arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy';
let count = 0;

async function newCluster(addons = ['vpc-cni'], settings = {}) {
  const clusterName = `cluster-${++count}`;
  await aws.eks('CreateCluster', {
    name: clusterName,
    version: '1.35',
    resourcesVpcConfig: { subnetIds: SUBNET_IDS },
    accessConfig: { authenticationMode: 'API', bootstrapClusterCreatorAdminPermissions: false },
    bootstrapSelfManagedAddons: false,
    ...settings,
  });
  const call = (operation: Parameters<typeof aws.eks>[0], input = {}) =>
    aws.eks(operation, { clusterName, nodegroupName: 'nodes', ...input });
  for (const addonName of addons) await call('CreateAddon', { addonName });
  const scalingConfig = { minSize: 1, maxSize: 3, desiredSize: 1 };
  const addGroup = (input = {}) => call('CreateNodegroup', { nodeRole: ROLE, scalingConfig, ...input });
  return { name: clusterName, call, addGroup };
}

async function newTemplate(data: Record<string, string>) {
  const input = Object.fromEntries(Object.entries(data).map(([key, value]) => [`LaunchTemplateData.${key}`, value]));
  const xml = await aws.moto.query('ec2', aws.home, 'CreateLaunchTemplate', {
    LaunchTemplateName: `template-${++count}`,
    ...input,
  });
  return { id: elements(xml, 'launchTemplateId')[0], version: '1' };
}

describe('the mock of EKS refuses', () => {
  it('a second access entry for a principal', async () => {
    const { call } = await newCluster();
    await call('CreateAccessEntry', { principalArn: ROLE });
    await expect(call('CreateAccessEntry', { principalArn: ROLE })).rejects.toThrow('already in use');
  });

  it("an entry for a managed group's role, for which EKS made one", async () => {
    const { call, addGroup } = await newCluster();
    await addGroup();
    await expect(call('CreateAccessEntry', { principalArn: ROLE, type: 'EC2_LINUX' })).rejects.toThrow(
      'already in use',
    );
  });

  it('an entry for a creator who was made admin', async () => {
    const { call } = await newCluster([], { accessConfig: { authenticationMode: 'API' } });
    await expect(call('CreateAccessEntry', { principalArn: aws.callerArn() })).rejects.toThrow('already in use');
  });

  it.each(['arn:aws:sts::123456789012:assumed-role/a/b', 'arn:aws-cn:iam::123456789012:role/a'])(
    'an entry for %s',
    async (principalArn) => {
      const { call } = await newCluster();
      await expect(call('CreateAccessEntry', { principalArn })).rejects.toThrow('no IAM principal');
    },
  );

  it('a minimum above the desired size, at creation and later', async () => {
    const { call, addGroup } = await newCluster();
    const scalingConfig = { minSize: 2, maxSize: 3, desiredSize: 1 };
    await expect(addGroup({ scalingConfig })).rejects.toThrow("can't be greater than desired");
    await addGroup();
    await expect(call('UpdateNodegroupConfig', { scalingConfig })).rejects.toThrow("can't be greater than desired");
  });

  it('a maximum of 0', async () => {
    const { addGroup } = await newCluster();
    await expect(addGroup({ scalingConfig: { minSize: 0, maxSize: 0, desiredSize: 0 } })).rejects.toThrow('at least 1');
  });

  it.each([{ amiType: 'AL2023_x86_64_STANDARD' }, { version: '1.35' }, { releaseVersion: '1.35.0-20260701' }])(
    '%j beside an image id',
    async (input) => {
      const { addGroup } = await newCluster();
      const launchTemplate = await newTemplate({ ImageId: 'ami-0123456789abcdef0' });
      await expect(addGroup({ launchTemplate, ...input })).rejects.toThrow('has an image id');
      await addGroup({ launchTemplate });
    },
  );

  it.each([
    [{ KeyName: 'a' }, { diskSize: 50 }, 'Disk size'],
    [{ 'IamInstanceProfile.Name': 'a' }, {}, 'instance profile'],
    [{ InstanceType: 'm5.large' }, { instanceTypes: ['m5.large'] }, 'Instance types'],
  ])('a launch template with %j beside %j', async (data, input, message) => {
    const { addGroup } = await newCluster();
    await expect(addGroup({ launchTemplate: await newTemplate(data), ...input })).rejects.toThrow(message);
  });

  it('an add-on version that it does not list', async () => {
    const { call } = await newCluster([]);
    const addon = { addonName: 'kube-proxy', addonVersion: 'v1.35.9-eksbuild.1' };
    await expect(call('CreateAddon', addon)).rejects.toThrow('not supported');
    aws.catalog.listAddonVersion(addon.addonName, addon.addonVersion);
    await call('CreateAddon', addon);
  });

  it('a node group with no CNI, unless another is declared', async () => {
    const { addGroup } = await newCluster([]);
    await expect(addGroup()).rejects.toThrow('no CNI');
    aws.customCni = true;
    await addGroup().finally(() => (aws.customCni = false));
  });

  it('CoreDNS with no node', async () => {
    const { call, addGroup } = await newCluster();
    await addGroup({ scalingConfig: { minSize: 0, maxSize: 1, desiredSize: 0 } });
    const profile = (namespace: string) =>
      call('CreateFargateProfile', {
        fargateProfileName: namespace,
        podExecutionRoleArn: ROLE,
        selectors: [{ namespace }],
      });
    await profile('apps');
    await expect(call('CreateAddon', { addonName: 'coredns' })).rejects.toThrow('no node');
    await profile('kube-system');
    await call('CreateAddon', { addonName: 'coredns' });
  });

  it('a return to the release that a change of launch template left behind', async () => {
    const { call, addGroup } = await newCluster();
    const launchTemplate = await newTemplate({ KeyName: 'a' });
    const { releaseVersion } = (await addGroup({ launchTemplate })).nodegroup;
    aws.catalog.publishImages();
    await call('UpdateNodegroupVersion', { launchTemplate });
    await expect(call('UpdateNodegroupVersion', { releaseVersion })).rejects.toThrow('is older');
  });

  it('an upgrade that skips a minor, starts with the nodes, or leaves them two behind', async () => {
    const { name, call, addGroup } = await newCluster();
    await addGroup();
    await expect(call('UpdateClusterVersion', { name, version: '1.37' })).rejects.toThrow('minor version update');
    await expect(call('UpdateNodegroupVersion', { version: '1.36' })).rejects.toThrow("newer than the cluster's");
    await call('UpdateClusterVersion', { name, version: '1.36' });
    await expect(call('UpdateClusterVersion', { name, version: '1.37' })).rejects.toThrow('must be updated');
  });

  it('to delete a cluster that has a group, or is protected', async () => {
    const { name, call, addGroup } = await newCluster();
    await addGroup();
    await expect(call('DeleteCluster', { name })).rejects.toThrow('attached');
    await call('UpdateClusterConfig', { name, deletionProtection: true });
    await expect(call('DeleteCluster', { name })).rejects.toThrow('deletion protection');
  });

  it('a second Pod Identity association for a service account', async () => {
    const { call } = await newCluster([]);
    const association = { serviceAccount: 'aws-node', roleArn: ROLE };
    await call('CreateAddon', { addonName: 'vpc-cni', podIdentityAssociations: [association] });
    await expect(call('CreatePodIdentityAssociation', { ...association, namespace: 'kube-system' })).rejects.toThrow(
      'already exists',
    );
  });

  it('a call to Kubernetes by a principal with no admin entry', async () => {
    const { name, call } = await newCluster();
    const list = () => aws.cluster(name).kubernetes.kubectl(['get', '--raw', '/api/v1/namespaces'], { token: ROLE });
    await call('CreateAccessEntry', { principalArn: ROLE });
    await call('AssociateAccessPolicy', {
      principalArn: ROLE,
      policyArn: ADMIN_POLICY,
      accessScope: { type: 'cluster' },
    });
    expect(await list()).toContain('kube-system');
    await call('DeleteAccessEntry', { principalArn: ROLE });
    await expect(list()).rejects.toThrow('Forbidden');
  });
});

describe('the mock of IAM refuses', () => {
  async function iam(Action: string, input: Record<string, string>) {
    const body = new URLSearchParams({ Action, ...input });
    const reply = await fetch(aws.endpoint, { method: 'POST', headers: formHeaders('iam', aws.home), body });
    return elements(await reply.text(), 'Code')[0] ?? 'accepted';
  }

  /** A document of so many characters, and much white space. */
  function policyOf(size: number) {
    const statement = { Effect: 'Allow', Action: 's3:GetObject', Resource: 'arn:aws:s3:::' };
    const document = { Version: '2012-10-17', Statement: [statement] };
    statement.Resource += 'a'.repeat(size - JSON.stringify(document).length);
    return JSON.stringify(document, null, 8);
  }

  it('a managed policy over 6,144 characters', async () => {
    expect(await iam('CreatePolicy', { PolicyName: 'a', PolicyDocument: policyOf(6145) })).toBe('LimitExceeded');
    expect(await iam('CreatePolicy', { PolicyName: 'a', PolicyDocument: policyOf(6144) })).toBe('accepted');
  });

  it('a trust policy over 2,048 characters', async () => {
    expect(await iam('CreateRole', { RoleName: 'a', AssumeRolePolicyDocument: policyOf(2049) })).toBe('LimitExceeded');
  });

  it("a role's inline policies over 10,240 characters together", async () => {
    const put = (PolicyName: string, size: number) =>
      iam('PutRolePolicy', { RoleName: 'b', PolicyName, PolicyDocument: policyOf(size) });
    await iam('CreateRole', { RoleName: 'b', AssumeRolePolicyDocument: '{}' });
    expect([await put('one', 6000), await put('two', 4241), await put('two', 4240)]).toEqual([
      'accepted',
      'LimitExceeded',
      'accepted',
    ]);
  });
});

it("the mock of KMS refuses a grant to Auto Scaling's role until the account has it", async () => {
  const kms = async (action: string, input: object) => {
    const target = { 'content-type': 'application/x-amz-json-1.1', 'x-amz-target': `TrentService.${action}` };
    const headers = { ...formHeaders('kms', aws.home), ...target };
    return (await fetch(aws.endpoint, { method: 'POST', headers, body: JSON.stringify(input) })).json() as any;
  };
  const { KeyId } = (await kms('CreateKey', {})).KeyMetadata;
  const role = 'role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling';
  const grant = { KeyId, GranteePrincipal: aws.region().arn('iam', role), Operations: ['Decrypt'] };
  expect(await kms('CreateGrant', grant)).toMatchObject({ __type: 'InvalidArnException' });
  await aws.moto.query('iam', aws.home, 'CreateServiceLinkedRole', { AWSServiceName: 'autoscaling.amazonaws.com' });
  expect(await kms('CreateGrant', grant)).toHaveProperty('GrantId');
});

describe('the mock of SSM', () => {
  it.each([
    ['1.36/amazon-linux-2023/arm64/nvidia/recommended', true],
    ['1.36/amazon-linux-2023/arm64/neuron/recommended', false],
    ['1.36/amazon-linux-2023/x86_64/standard/amazon-eks-node-al2023-x86_64-standard-1.36-v20260724', true],
    ['1.36/amazon-linux-2023/x86_64/standard/amazon-eks-node-al2023-x86_64-standard-1.35-v20260724', false],
    ['1.32/amazon-linux-2-gpu/amazon-eks-gpu-node-1.32-v20251103', true],
    ['1.33/amazon-linux-2/recommended', false],
  ])('knows the image %s: %s', (folder, known) => {
    expect(aws.catalog.parameter(`/aws/service/eks/optimized-ami/${folder}/image_id`) !== undefined).toBe(known);
  });
});
