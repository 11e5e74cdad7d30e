// Source of the names, tags and stacks: eksctl 0.230, pkg/cfn/builder and pkg/cfn/manager.
import { gzipSync } from 'node:zlib';
import type { Account } from './account';
import { formHeaders } from './moto';
import { elements } from './protocol';

type Resources = Record<string, [type: string, physicalId: string, properties?: object]>;

const trusting = (Principal: object, Action: string[]) =>
  JSON.stringify({ Version: '2012-10-17', Statement: [{ Effect: 'Allow', Principal, Action }] });

/** Makes a cluster through the mock's API as `eksctl create cluster --with-oidc` would, with one group of each kind. */
export async function createAsEksctl(account: Account, name: string): Promise<void> {
  const { moto, home } = account;
  const { arn } = account.region();
  const tags = { 'alpha.eksctl.io/cluster-name': name, 'alpha.eksctl.io/eksctl-version': '0.230.0' };
  const call = async (service: string, action: string, input: Record<string, string>, element = '') =>
    elements(await moto.query(service, home, action, input), element)[0];
  const stack = (suffix: string, resources: Resources, outputs: string[] = []) => {
    const entries = Object.entries(resources);
    account.stacks.push({
      name: `eksctl-${name}-${suffix}`,
      tags,
      status: 'CREATE_COMPLETE',
      isProtected: true,
      exports: outputs.map((output) => `eksctl-${name}-${suffix}::${output}`),
      physicalIds: Object.fromEntries(entries.map(([id, [, physicalId]]) => [id, physicalId])),
      template: {
        Resources: Object.fromEntries(
          entries.map(([id, [type, , Properties]]) => [id, { Type: `AWS::${type}`, Properties }]),
        ),
      },
    });
  };
  const role = async (suffix: string, AssumeRolePolicyDocument: string, ...policies: string[]) => {
    const RoleName = `eksctl-${name}-${suffix}-1A2B3C`;
    await call('iam', 'CreateRole', { RoleName, AssumeRolePolicyDocument });
    for (const policy of policies) {
      await call('iam', 'AttachRolePolicy', { RoleName, PolicyArn: `arn:aws:iam::aws:policy/${policy}` });
    }
    return { name: RoleName, arn: arn('iam', `role/${RoleName}`) };
  };
  const nodeRole = (group: string) =>
    role(
      `nodegroup-${group}-NodeInstanceRole`,
      trusting({ Service: 'ec2.amazonaws.com' }, ['sts:AssumeRole']),
      ...[
        'AmazonEKSWorkerNodePolicy',
        'AmazonEKS_CNI_Policy',
        'AmazonEC2ContainerRegistryReadOnly',
        'AmazonSSMManagedInstanceCore',
      ],
    );
  const template = (group: string, data: Record<string, string>) => {
    const disk = { DeviceName: '/dev/xvda', 'Ebs.VolumeSize': '80', 'Ebs.VolumeType': 'gp3' };
    const fields = [
      ...Object.entries(disk).map(([key, value]) => [`BlockDeviceMapping.1.${key}`, value]),
      ...Object.entries({
        'MetadataOptions.HttpTokens': 'required',
        'MetadataOptions.HttpPutResponseHopLimit': '2',
        ...data,
      }),
    ].map(([key, value]) => [`LaunchTemplateData.${key}`, value]);
    const input = { LaunchTemplateName: `eksctl-${name}-nodegroup-${group}`, ...Object.fromEntries(fields) };
    return call('ec2', 'CreateLaunchTemplate', input, 'launchTemplateId');
  };
  const securityGroup = (id: string) =>
    call('ec2', 'CreateSecurityGroup', { GroupName: `eksctl-${name}-cluster-${id}`, GroupDescription: id }, 'groupId');

  const subnetIds = await account.subnetIds();
  const controlPlaneGroup = await securityGroup('ControlPlaneSecurityGroup');
  const sharedGroup = await securityGroup('ClusterSharedNodeSecurityGroup');
  const eksTrust = trusting({ Service: 'eks.amazonaws.com' }, ['sts:AssumeRole', 'sts:TagSession']);
  const serviceRole = await role(
    'cluster-ServiceRole',
    eksTrust,
    'AmazonEKSClusterPolicy',
    'AmazonEKSVPCResourceController',
  );
  const { cluster } = await account.eks('CreateCluster', {
    name,
    version: '1.34',
    roleArn: serviceRole.arn,
    bootstrapSelfManagedAddons: false,
    accessConfig: { authenticationMode: 'API_AND_CONFIG_MAP', bootstrapClusterCreatorAdminPermissions: true },
    logging: {
      clusterLogging: [
        { enabled: true, types: ['audit'] },
        { enabled: false, types: ['api'] },
      ],
    },
    resourcesVpcConfig: {
      subnetIds,
      securityGroupIds: [controlPlaneGroup],
      endpointPublicAccess: true,
      endpointPrivateAccess: false,
      publicAccessCidrs: ['203.0.113.0/24'],
    },
    tags: { ...tags, Name: `eksctl-${name}-cluster/ControlPlane` },
  });
  stack(
    'cluster',
    {
      ControlPlane: ['EKS::Cluster', name],
      ServiceRole: ['IAM::Role', serviceRole.name],
      VPC: ['EC2::VPC', cluster.resourcesVpcConfig.vpcId],
      ControlPlaneSecurityGroup: ['EC2::SecurityGroup', controlPlaneGroup],
      ClusterSharedNodeSecurityGroup: ['EC2::SecurityGroup', sharedGroup],
    },
    ['ClusterSecurityGroupId', 'SharedNodeSecurityGroup'],
  );
  const imported = (output: string) => ({ Groups: [{ 'Fn::ImportValue': `eksctl-${name}-cluster::${output}` }] });
  await moto.forward({
    method: 'POST',
    url: new URL(account.endpoint),
    headers: {
      ...formHeaders('logs', home),
      'content-type': 'application/x-amz-json-1.1',
      'x-amz-target': 'Logs_20140328.CreateLogGroup',
    },
    body: JSON.stringify({ logGroupName: `/aws/eks/${name}/cluster` }),
  });

  const issuer = {
    Url: cluster.identity.oidc.issuer,
    'ClientIDList.member.1': 'sts.amazonaws.com',
    'ThumbprintList.member.1': 'a'.repeat(40),
  };
  const Federated = await call('iam', 'CreateOpenIDConnectProvider', issuer, 'OpenIDConnectProviderArn');
  const webTrust = trusting({ Federated }, ['sts:AssumeRoleWithWebIdentity']);
  const reader = await role('addon-iamserviceaccount-Role1', webTrust, 'AmazonS3ReadOnlyAccess');
  stack('addon-iamserviceaccount-web-reader', { Role1: ['IAM::Role', reader.name] });

  const clusterName = name;
  await account.eks('CreateAddon', { clusterName, addonName: 'vpc-cni' });
  const managedRole = await nodeRole('web');
  const managedTemplate = await template('web', {
    'SecurityGroupId.1': cluster.resourcesVpcConfig.clusterSecurityGroupId,
  });
  await account.eks('CreateNodegroup', {
    clusterName,
    nodegroupName: 'web',
    nodeRole: managedRole.arn,
    subnets: subnetIds,
    instanceTypes: ['m5.large'],
    amiType: 'AL2023_x86_64_STANDARD',
    scalingConfig: { minSize: 1, desiredSize: 2, maxSize: 4 },
    labels: { 'alpha.eksctl.io/cluster-name': name, 'alpha.eksctl.io/nodegroup-name': 'web' },
    launchTemplate: { id: managedTemplate, version: '1' },
    tags: { ...tags, 'alpha.eksctl.io/nodegroup-name': 'web', 'alpha.eksctl.io/nodegroup-type': 'managed' },
  });
  stack('nodegroup-web', {
    ManagedNodeGroup: ['EKS::Nodegroup', `${name}/web`],
    LaunchTemplate: ['EC2::LaunchTemplate', managedTemplate, imported('ClusterSecurityGroupId')],
    NodeInstanceRole: ['IAM::Role', managedRole.name],
  });
  await account.eks('CreateAddon', { clusterName, addonName: 'coredns', configurationValues: '{"replicaCount":3}' });

  const ownRole = await nodeRole('batch');
  const InstanceProfileName = `eksctl-${name}-nodegroup-batch-NodeInstanceProfile`;
  await call('iam', 'CreateInstanceProfile', { InstanceProfileName });
  await call('iam', 'AddRoleToInstanceProfile', { InstanceProfileName, RoleName: ownRole.name });
  const { accessEntry } = await account.eks('CreateAccessEntry', {
    clusterName,
    principalArn: ownRole.arn,
    type: 'EC2_LINUX',
  });
  const ownTemplate = await template('batch', {
    ImageId: account.catalog.parameter(
      '/aws/service/eks/optimized-ami/1.34/amazon-linux-2023/x86_64/standard/recommended/image_id',
    )!,
    InstanceType: 'm5.large',
    'IamInstanceProfile.Arn': arn('iam', `instance-profile/${InstanceProfileName}`),
    'NetworkInterface.1.DeviceIndex': '0',
    'NetworkInterface.1.SecurityGroupId.1': sharedGroup,
    UserData: gzipSync('#cloud-config\nruncmd: []\n').toString('base64'),
  });
  const AutoScalingGroupName = `eksctl-${name}-nodegroup-batch-NodeGroup-1A2B3C`;
  account.autoScaling('CreateAutoScalingGroup', {
    AutoScalingGroupName,
    MinSize: 0,
    MaxSize: 3,
    VPCZoneIdentifier: subnetIds.join(),
    LaunchTemplate: { LaunchTemplateId: ownTemplate, Version: '1' },
    Tags: Object.entries({
      [`kubernetes.io/cluster/${name}`]: 'owned',
      'alpha.eksctl.io/nodegroup-name': 'batch',
      'aws:cloudformation:stack-name': `eksctl-${name}-nodegroup-batch`,
    }).map(([Key, Value]) => ({ Key, Value, PropagateAtLaunch: 'true' })),
  });
  stack('nodegroup-batch', {
    NodeGroup: ['AutoScaling::AutoScalingGroup', AutoScalingGroupName],
    NodeGroupLaunchTemplate: ['EC2::LaunchTemplate', ownTemplate, imported('SharedNodeSecurityGroup')],
    NodeInstanceProfile: ['IAM::InstanceProfile', InstanceProfileName],
    NodeInstanceRole: ['IAM::Role', ownRole.name],
    AccessEntry: ['EKS::AccessEntry', `${accessEntry.principalArn}|${name}`],
  });
}
