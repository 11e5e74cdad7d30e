// ARNs, tags, ranges, names and quotas: what AWS would refuse, beside programs that look alike and are sound.
import { AwsProvider, type AwsProviderConfig } from '@cdktf/provider-aws/lib/provider';
import { VpcSecurityGroupIngressRule } from '@cdktf/provider-aws/lib/vpc-security-group-ingress-rule';
import { App, type TerraformResource, TerraformStack } from 'cdktf';
import * as eks from 'cdktf-eks';
import { ATTRIBUTES, KEY_ARN, clusterIn, nodesIn, roleNamed, textVariable } from '../support/clusters';
import { all, newStack, one, synth, warningsOf } from '../support/stack';

type Program = (stack: TerraformStack) => unknown;

const IAM = 'arn:aws:iam::123456789012';
const OHIO_KEY = KEY_ARN.replace('eu-west-1', 'us-east-2');
const CHINA = { region: 'cn-north-1' };
const OTHER_ACCOUNT = { allowedAccountIds: ['210987654321'] };

const times = <T>(count: number, item: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => item(index));
const manyTags = (count: number, key = 'tag') => Object.fromEntries(times(count, (index) => [key + index, 'x']));

/** A cluster with nodes, and whatever else is declared on it. */
const cluster =
  (props: object = {}, more?: (stack: TerraformStack, cluster: eks.Cluster) => unknown): Program =>
  (stack) => {
    const made = clusterIn(stack, props);
    nodesIn(stack, made);
    more?.(stack, made);
  };
const on = (type: any, props: object, clusterProps?: object) =>
  cluster(clusterProps, (stack, cluster) => new type(stack, 'It', { cluster, ...props }));
const group = (props: object) => cluster({}, (stack, cluster) => nodesIn(stack, cluster, props, 'It'));
const network = (props: object) => (stack: TerraformStack) => new eks.Network(stack, 'Network', props);
const pod = (props: object) => on(eks.WorkloadIdentity, { namespace: 'apps', serviceAccountName: 'app', ...props });
const statement = (props: object) => pod({ statements: [{ actions: ['s3:*'], resources: ['*'], ...props }] });
const identityIn = (stack: TerraformStack, cluster: eks.ICluster, id: string, props: object = {}) =>
  new eks.WorkloadIdentity(stack, id, { cluster, namespace: 'apps', serviceAccountName: id.toLowerCase(), ...props });
const release = (stack: TerraformStack, cluster: eks.ICluster) =>
  new eks.HelmRelease(stack, 'Web', {
    cluster,
    namespace: 'apps',
    chart: { name: 'web', repository: 'https://charts.example.com', version: '1.0.0' },
  });
const profiles = (count: number) =>
  cluster({}, (stack, cluster) =>
    times(
      count,
      (index) => new eks.FargateProfile(stack, `P${index}`, { cluster, selectors: [{ namespace: `n${index}` }] }),
    ),
  );
const policies = (count: number) => ({ managedPolicyArns: times(count, (index) => `${IAM}:policy/p${index}`) });
const groups = (count: number) =>
  cluster({}, (stack, cluster) => times(count - 1, (index) => nodesIn(stack, cluster, {}, `G${index}`)));

const withNodeRole = (use: (role: eks.NodeRole) => object, type: any, roleProps: object = {}) =>
  cluster({}, (stack, cluster) => {
    const role = new eks.NodeRole(stack, 'Role', { cluster, createAccessEntry: false, ...roleProps });
    new type(stack, 'It', { cluster, ...use(role) });
  });
const asGroups = (role: eks.IRole) => ({ role, instanceTypes: ['m7g.large'], minSize: 1, maxSize: 1 });
const asPods = (role: eks.IRole) => ({ role, namespace: 'apps', serviceAccountName: 'app' });

const TWO_ZONES = { zones: ['eu-west-1a', 'eu-west-1b'] };
const pool =
  (values: string[], networkProps?: object): Program =>
  (stack) =>
    cluster(networkProps && { subnetIds: network(networkProps)(stack).privateSubnetIds }, (stack, cluster) => {
      const karpenter = new eks.Karpenter(stack, 'Karpenter', { cluster });
      new eks.KarpenterNodePool(stack, 'It', {
        karpenter,
        requirements: [{ key: 'topology.kubernetes.io/zone', values }],
      });
    })(stack);

/** The provider is declared last, as it may be. */
function run(program: Program, provider: AwsProviderConfig = {}): string[] {
  const stack = new TerraformStack(new App(), 'prod');
  program(stack);
  new AwsProvider(stack, 'Aws', { region: 'eu-west-1', ...provider });
  return warningsOf(stack);
}

type Case = [name: string, program: Program, message: RegExp, provider?: AwsProviderConfig];

// prettier-ignore
const REFUSED: Case[] = [
  ['a key in another region', cluster({ kmsKeyArn: OHIO_KEY }), /\[prod\/Cluster\] kmsKeyArn \("arn.*"\) is in the region us-east-2, and must be in the provider's, eu-west-1/],
  ["a log group's key in another region", cluster({ logKmsKeyArn: OHIO_KEY }), /logKmsKeyArn .* region us-east-2/],
  ["a disk's key in another region", group({ extraVolumes: [{ deviceName: '/dev/xvdf', sizeGiB: 10, kmsKeyArn: OHIO_KEY }] }), /\[prod\/It\] extraVolumes\[0\].kmsKeyArn .* region us-east-2/],
  ["a key in the default provider's region, on an aliased one", (stack) => cluster({ kmsKeyArn: KEY_ARN, provider: new AwsProvider(stack, 'Ohio', { alias: 'ohio', region: 'us-east-2' }) })(stack), /region eu-west-1, and must be in the provider's, us-east-2/],
  ["a key's alias", cluster({ kmsKeyArn: 'alias/eks' }), /is an alias.*describe-key/],
  ['a key with no region', cluster({ kmsKeyArn: 'arn:aws:kms::123456789012:key/1' }), /must be an ARN like arn:PARTITION:kms:REGION/],
  ['an admin in another partition', cluster({ admins: [`${IAM}:role/admin`] }), /admins\[0\] .* partition aws, and must be in the provider's, aws-cn/, CHINA],
  ['an Identity Center role without its path', cluster({ admins: [`${IAM}:role/AWSReservedSSO_Admin_0123456789abcdef`] }), /\/aws-reserved\/sso.amazonaws.com\/.*aws iam get-role/],
  ['a service-linked role as a principal', on(eks.AccessEntry, { principalArn: `${IAM}:role/aws-service-role/x.amazonaws.com/X`, access: 'view' }), /service-linked role/],
  ['an IAM group as a principal', cluster({ admins: [`${IAM}:group/ops`] }), /is an IAM group/],
  ['a wildcard as a principal', cluster({ admins: [`${IAM}:role/admin-*`] }), /must be the ARN of an IAM role or user/],
  ['an account of eleven digits', cluster({ permissionsBoundary: 'arn:aws:iam::12345678901:policy/b' }), /permissionsBoundary .* must be an ARN like/],
  ["another account's boundary", cluster({ permissionsBoundary: `${IAM}:policy/b` }), /account 123456789012, and must be in the provider's, 210987654321/, OTHER_ACCOUNT],
  ["another account's role", cluster({ role: roleNamed('a') }), /role.arn .* account 123456789012/, { assumeRole: [{ roleArn: 'arn:aws:iam::210987654321:role/ci' }] }],
  ["another account's role under Pod Identity", pod({ role: roleNamed('a') }), /another account.*Pod Identity refuses/, OTHER_ACCOUNT],
  ['a role whose name is not in its ARN', cluster({ role: { ...roleNamed('a'), name: 'b' } }), /role.name \("b"\) is not the name in its arn, "a"/],
  ['a role as an instance profile', on(eks.SelfManagedNodeGroup, { instanceTypes: ['m7g.large'], minSize: 1, maxSize: 1, role: roleNamed('a'), instanceProfileArn: roleNamed('a').arn }), /is a role. Use its instance profile/],
  ['a managed policy without its path', pod({ managedPolicyArns: ['arn:aws:iam::aws:policy/AmazonEBSCSIDriverPolicy'] }), /lacks its path/],
  ['an access policy as a managed one', pod({ managedPolicyArns: ['arn:aws:iam::aws:policy/AmazonEKSViewPolicy'] }), /access policy of EKS/],
  ['a managed policy as an access policy', on(eks.AccessEntry, { principalArn: `${IAM}:role/a`, policyName: 'AdministratorAccess' }), /a policy of IAM/],
  ['a queue in another region', on(eks.Karpenter, { interruptionQueue: { name: 'q', arn: 'arn:aws:sqs:us-east-2:123456789012:q' } }), /interruptionQueue.arn .* region us-east-2/],
  ['a queue whose name is not in its ARN', on(eks.Karpenter, { interruptionQueue: { name: 'r', arn: 'arn:aws:sqs:eu-west-1:123456789012:q' } }), /name \("r"\) is not the name in its arn/],
  ['a bucket with a region', network({ flowLogBucketArn: 'arn:aws:s3:eu-west-1:123456789012:logs' }), /no region or account/],
  ['a wildcard for flow logs', network({ flowLogBucketArn: 'arn:aws:s3:::logs/*' }), /has a wildcard/],
  ["a statement's resource in another partition, before a token", (stack) => statement({ resources: [`arn:aws:s3:::${textVariable(stack, 'bucket')}/*`] })(stack), /resources\[0\] .* partition aws/, CHINA],
  ["a bucket's ARN that lacks a colon", statement({ resources: ['arn:aws:s3::reports/*'] }), /lacks a colon/],
  ['a map as the value of a condition', statement({ conditions: { StringEquals: { 'aws:PrincipalTag': { team: 'a' } } } }), /must be a string, a number/],
  ["AWS's own path", cluster({ iamPath: 'aws-service-role' }), /service-linked roles only/],
  ['a service principal with no domain', on(eks.NodeRole, { servicePrincipal: 'ec2' }), /such as ec2.amazonaws.com/],
  ["a region in a bucket's ARN", statement({ resources: ['arn:aws:s3:eu-west-1::bucket/*'] }), /resources\[0\] .* has a region/],
  ["a group's role that trusts EKS", withNodeRole(asGroups, eks.ManagedNodeGroup, { servicePrincipal: 'eks.amazonaws.com' }), /\[prod\/It\] role \(prod\/Role\) trusts only EKS, so EC2 could not/],
  ["the nodes' role for pods", withNodeRole(asPods, eks.WorkloadIdentity), /trusts only EC2, so pods could not/],
  ["the nodes' role for Fargate", withNodeRole((role) => ({ role, selectors: [{ namespace: 'a' }] }), eks.FargateProfile), /trusts only EC2, so Fargate could not/],
  ["the nodes' role for a cluster", cluster({}, (stack, cluster) => new eks.Cluster(stack, 'Second', { version: cluster.version, subnetIds: ATTRIBUTES.subnetIds, role: new eks.NodeRole(stack, 'Role', { cluster }) })), /trusts only EC2, so EKS could not/],
  ["the cluster's role for nodes", cluster({}, (stack, cluster) => nodesIn(stack, cluster, { role: cluster.role }, 'It')), /trusts only EKS, so EC2 could not/],
  ["a pod's role for nodes", cluster({}, (stack, cluster) => nodesIn(stack, cluster, { role: identityIn(stack, cluster, 'A').role }, 'It')), /trusts only pods, so EC2 could not/],
  ['a wrong policyName, in one line', on(eks.AccessEntry, { principalArn: `${IAM}:role/a`, policyName: 'AdministratorAccess', namespaces: ['a'] }), /^[^\n]*a policy of IAM[^\n]*$/],
  ['a reserved group, in one line', on(eks.AccessEntry, { principalArn: `${IAM}:role/a`, kubernetesGroups: ['system:masters'] }), /^[^\n]*EKS reserves[^\n]*$/],
  ['the OIDC issuer as the endpoint', (stack) => eks.Cluster.fromAttributes(stack, 'It', { ...ATTRIBUTES, endpoint: 'https://oidc.eks.eu-west-1.amazonaws.com/id/ABC' }), /endpoint .* is the cluster's OIDC issuer/],
  ['an entry with no groups', on(eks.AccessEntry, { principalArn: `${IAM}:role/a`, kubernetesGroups: [] }), /grants nothing/],
  ['a namespace that ends in a dash', on(eks.AccessEntry, { principalArn: `${IAM}:role/a`, access: 'view', namespaces: ['team-'] }), /namespaces\[0\]/],

  ['a tag that IAM refuses', cluster({ tags: { team: 'R&D, (east)' } }), /\[prod\/Cluster\] tags\["team"\] \("R&D, \(east\)"\) reaches IAM.*Remove "&,\(\)"/],
  ['the same in defaultTags', cluster(), /the provider's defaultTags\["team"\] .* reaches IAM/, { defaultTags: [{ tags: { team: 'R&D' } }] }],
  ['a tag that SQS refuses', on(eks.KarpenterInterruptionQueue, { tags: { 'a#b': 'c' } }), /\[prod\/It\] .* reaches SQS/],
  ['a tag that Auto Scaling refuses', group({ tags: { a: 'b\u0001' } }), /reaches Auto Scaling/],
  ['Team beside team', cluster({ tags: { Team: 'a', team: 'b' } }), /"team" beside "Team"/],
  ["Team beside the cluster's team", on(eks.NodeRole, { tags: { Team: 'a' } }, { tags: { team: 'b' } }), /\[prod\/It\] .*"Team" beside "team"/],
  ["team beside the provider's Team", cluster({ tags: { team: 'a' } }), /"team" beside "Team" in the provider's defaultTags/, { defaultTags: [{ tags: { Team: 'a' } }] }],
  ["too many tags with the provider's", cluster({ tags: manyTags(30) }), /tags come to 51 .* IAM takes 50. Remove 1/, { defaultTags: [{ tags: manyTags(21, 'default') }] }],
  ['too many tags with ours', network({ tags: manyTags(49) }), /tags come to 51 .* EC2 takes 50/],
  ['a Name that ours make too long', network({ tags: { Name: 'n'.repeat(250) } }), /tags\["Name"\] .* is too long/],

  ['IPv6 on the endpoint of an IPv4 cluster', cluster({ publicAccessCidrs: ['203.0.113.0/24', '2001:db8::/32'] }), /publicAccessCidrs \("2001:db8::\/32"\) holds an IPv6 range/],
  ['a loopback address on the public endpoint', cluster({ publicAccessCidrs: ['127.0.0.1/32'] }), /reserved range/],
  ['a local IPv6 range on it', cluster({ ipFamily: 'ipv6', publicAccessCidrs: ['fd00::/8'] }), /local IPv6 range/],
  ['an IPv6 range with three colons', cluster({ ipFamily: 'ipv6', publicAccessCidrs: ['2001:::/32'] }), /must be an address range/],
  ['an IPv6 range by a later address', cluster({ ipFamily: 'ipv6', publicAccessCidrs: ['2001:db8:1:2ff::5/56'] }), /Did you mean "2001:db8:1:200::\/56"/],
  ['a service range by a later address', cluster({ serviceCidr: '10.100.0.5/16' }), /serviceCidr .* first address.*Did you mean "10.100.0.0\/16"/],
  ["a runner's range by a later address", cluster({ privateAccessCidrs: ['10.1.7.0/22'] }), /Did you mean "10.1.4.0\/22"/],
  ['a service range in 100.64.0.0/10', cluster({ serviceCidr: '100.64.0.0/16' }), /10.0.0.0\/8, 172.16.0.0\/12 or 192.168.0.0\/16/],
  ['a service range that runs past the private one', cluster({ serviceCidr: '192.168.0.0/14' }), /must be a private range/],
  ['hybrid nodes in a range that does', cluster({ hybridNodes: { nodeCidrs: ['10.0.0.0/7'] } }), /nodeCidrs \("10.0.0.0\/7"\) must hold private/],
  ['a pool in a zone that the network lacks', pool(['eu-west-1c'], TWO_ZONES), /\[prod\/It\] .*"eu-west-1c".* are in eu-west-1a, eu-west-1b/],
  ['a pool in a zone of another region', pool(['us-east-1a']), /Name zones of the provider's region, eu-west-1/],
  ['a VPC on loopback', network({ cidr: '127.0.0.0/16' }), /cidr \("127.0.0.0\/16"\) .* no VPC can be/],
  ['a VPC on link-local addresses', network({ cidr: '169.254.0.0/16' }), /no VPC can be/],

  ['two roles of one name, in any letter case', cluster({}, (stack, cluster) => [identityIn(stack, cluster, 'A', { roleName: 'app' }), new eks.NodeRole(stack, 'B', { cluster, name: 'App' })]), /\[prod\/B\] The role "App" is also made by prod\/A, as "app"/],
  ['two roles named by one variable', cluster({}, (stack, cluster) => ((roleName) => ['A', 'B'].map((id) => identityIn(stack, cluster, id, { roleName })))(textVariable(stack, 'name'))), /is also made by prod\/A/],
  ['one role name in two regions', cluster({}, (stack, cluster) => [cluster, clusterIn(stack, { provider: new AwsProvider(stack, 'Ohio', { alias: 'ohio', region: 'us-east-2' }) }, 'Second')].map((each, index) => identityIn(stack, each, `A${index}`, { roleName: 'app' }))), /an account can have only one/],
  ['two queues of one name', cluster({}, (stack, cluster) => ['A', 'B'].map((id) => new eks.KarpenterInterruptionQueue(stack, id, { cluster, name: 'q' }))), /The queue "q" is also made by prod\/A/],
  ['one service account on a cluster and on its look-up', cluster({}, (stack, cluster) => [cluster, eks.Cluster.fromName(stack, 'Same', { name: 'prod', version: '1.36', podIdentityAgent: true })].map((each, index) => identityIn(stack, each, `A${index}`, { serviceAccountName: 'app' }))), /association for "apps\/app" is also made by prod\/A0/],

  ['notConditions, without a hint of its opposite', statement({ notConditions: {} }), /no key "notConditions". It takes actions, conditions/],
  ['notEffect in lower case', statement({ noteffect: 'Allow' }), /no key "noteffect". It takes /],
  ['a negated switch', cluster({ noPublicAccess: true }), /no key "noPublicAccess". It takes /],
  ['a minimum where there is only a maximum', group({ minUnavailable: 1 }), /no key "minUnavailable". It takes /],
  ['a slip inside a negation, with its hint', statement({ conditions: { StringNtEquals: { 'a:b': 'c' } } }), /Did you mean "StringNotEquals"/],
  ['a slip beside a word that has an opposite, with its hint', group({ maxSze: 1 }), /Did you mean "maxSize"/],
];

it.each(REFUSED)('refuses %s', (...[, program, message, provider]) => {
  expect(() => run(program, provider)).toThrow(message);
});

// prettier-ignore
const WARNED: Case[] = [
  ['one brought role for the cluster and its nodes', cluster({ role: roleNamed('a') }, (stack, cluster) => nodesIn(stack, cluster, { role: roleNamed('a') }, 'It')), /is also the cluster's role/],
  ["a region and an account in a bucket's ARN", statement({ resources: ['arn:aws:s3:eu-west-1:123456789012:bucket/*'] }), /a bucket's ARN has no region or account/],
  ['31 managed groups', groups(31), /31 managed groups in one cluster, and AWS's default quota is 30/],
  ['11 Fargate profiles', profiles(11), /11 Fargate profiles in one cluster/],
  ['six selectors', on(eks.FargateProfile, { selectors: times(6, (index) => ({ namespace: `n${index}` })) }), /6 selectors/],
  ['six labels in a selector', on(eks.FargateProfile, { selectors: [{ namespace: 'a', labels: manyTags(6) }] }), /6 labels/],
  ["nine policies beside a node's two", on(eks.NodeRole, policies(9)), /^\[prod\/It\] There are 11 managed policies on one role/],
  ["five security groups beside the cluster's", group({ securityGroupIds: times(5, (index) => `sg-0${index}`) }), /^\[prod\/It\] There are 6 security groups on one interface/],
  ['a zone that the network lacks, among others', pool(['eu-west-1a', 'eu-west-1c'], TWO_ZONES), /\("eu-west-1c"\) can have no node/],
  ['a group of 451', group({ maxSize: 451 }), /451 nodes in one managed group/],
  ['six NAT gateways', (stack) => ['A', 'B'].map((id) => new eks.Network(stack, id, { zoneCount: 3, natGateways: 'per-zone' })), /6 Elastic IP addresses/],
  ['a tag that only EKS may refuse', group({ tags: { team: 'R&D' } }), /reaches EKS, which is documented to take only/],
  ['a version past standard support', cluster({ version: '1.34' }), /version \("1.34"\) .* \$0.60 an hour and not \$0.10/],
  ['a release behind a private endpoint that admits nobody', cluster({ publicAccess: false }, release), /Terraform would time out.*privateAccessCidrs/],
  ['an action on objects that is given a bucket', statement({ actions: ['s3:GetObject'], resources: ['arn:aws:s3:::reports'] }), /"s3:GetObject" to no effect/],
  ['a condition key with no prefix', statement({ conditions: { StringEquals: { SourceVpc: 'vpc-1' } } }), /have a prefix/],
];

it.each(WARNED)('warns once of %s', (...[, program, message, provider]) => {
  expect(run(program, provider)).toEqual([expect.stringMatching(message)]);
});

// prettier-ignore
const SOUND: [name: string, program: Program, provider?: AwsProviderConfig][] = [
  ['access points and jobs, which have a region', statement({ resources: ['arn:aws:s3:eu-west-1:123456789012:accesspoint/a/object/*', 'arn:aws:s3:eu-west-1:123456789012:job/*', 'arn:aws:s3::123456789012:accesspoint/a.mrap', 'arn:aws:s3:eu-west-1:123456789012:*'] })],
  ["a group's role with another of EC2's principals", withNodeRole(asGroups, eks.ManagedNodeGroup, { servicePrincipal: 'ec2.amazonaws.com.cn' })],
  ['an endpoint behind a proxy', (stack) => eks.Cluster.fromAttributes(stack, 'It', { ...ATTRIBUTES, endpoint: 'https://oidc.example.com/id/prod' })],
  ["one pod's role for another", cluster({}, (stack, cluster) => identityIn(stack, cluster, 'B', { role: identityIn(stack, cluster, 'A').role }))],
  ['a role whose trust is overridden', withNodeRole((role) => { (role.node.findChild('Role').node.findChild('Resource') as TerraformResource).addOverride('assume_role_policy', '{}'); return asPods(role); }, eks.WorkloadIdentity)],
  ["another account's key, admin and IRSA role", cluster({ kmsKeyArn: KEY_ARN, admins: [`${IAM}:role/a`] }, (stack, cluster) => identityIn(stack, cluster, 'A', { identity: 'irsa', role: roleNamed('b') })), OTHER_ACCOUNT],
  ["AWS's own policy in any account", pod({ managedPolicyArns: ['arn:aws:iam::aws:policy/service-role/AmazonEBSCSIDriverPolicy'] }), OTHER_ACCOUNT],
  ['a multi-region key', cluster({ kmsKeyArn: 'arn:aws:kms:eu-west-1:123456789012:key/mrk-1234abcd12ab34cd56ef1234567890ab' })],
  ['a key for each of two regions', cluster({ kmsKeyArn: KEY_ARN }, (stack) => nodesIn(stack, clusterIn(stack, { kmsKeyArn: OHIO_KEY, provider: new AwsProvider(stack, 'Ohio', { alias: 'ohio', region: 'us-east-2' }) }, 'Second'), {}, 'More'))],
  ['a region that is newer than the table', cluster({ admins: ['arn:aws-new:iam::123456789012:role/a'] }), { region: 'xx-north-1' }],
  ['Identity Center roles with their paths', cluster({ admins: ['', 'eu-west-1/'].map((region, index) => `${IAM}:role/aws-reserved/sso.amazonaws.com/${region}AWSReservedSSO_A_${index}`) })],
  ['a role with a path, and its name in another case', cluster({ role: { arn: `${IAM}:role/team/Control`, name: 'control' } })],
  ['resources in any partition, region or account', statement({ resources: ['arn:*:s3:::a', 'arn:aws:sqs:us-east-2:210987654321:q', 'arn:aws:s3:*', 'arn:aws:iam::*:role/${aws:username}'] })],
  ['one list of actions for a bucket and for its objects', pod({ statements: ['a', 'a/*'].map((name) => ({ actions: ['s3:GetObject', 's3:ListBucket'], resources: [`arn:aws:s3:::${name}`] })) })],
  ['any characters and letter case in tags that reach only EC2', network({ tags: { team: 'R&D, (east)', Team: '*' } }), { defaultTags: [{ tags: { 'a&b': '?' } }] }],
  ['tags in any script, and an empty one', cluster({ tags: { Kostenträger: '東京 a+b=c/d@e', empty: '' } })],
  ['a tag that takes the place of a bad default', cluster({ tags: { team: 'RD' } }), { defaultTags: [{ tags: { team: 'R&D' } }] }],
  ["Terraform's syntax in defaultTags", cluster(), { defaultTags: [{ tags: { stage: '${terraform.workspace}' } }] }],
  ['fifty tags', network({ tags: manyTags(48) })],
  ['the whole internet in two halves', cluster({ publicAccessCidrs: ['0.0.0.0/1', '128.0.0.0/1'] })],
  ['both families on an IPv6 cluster', cluster({ ipFamily: 'ipv6', publicAccessCidrs: ['203.0.113.4/32', '2001:DB8:0:0::/64', '::/0'] })],
  ['the widest service range', cluster({ serviceCidr: '172.16.0.0/12' })],
  ['a VPC in 100.64.0.0/10', network({ cidr: '100.64.0.0/16' })],
  ['a pool in a Local Zone', pool(['eu-west-1-dub-1a'])],
  ['a pool in a zone that only the plan can place', pool(['eu-west-1c'], {})],
  ['four security groups', group({ securityGroupIds: times(4, (index) => `sg-0${index}`) })],
  ['30 managed groups', groups(30)],
  ['10 Fargate profiles', profiles(10)],
  ['10 policies', pod(policies(10))],
  ['extended support that is stated', cluster({ version: '1.34', supportPolicy: 'extended' })],
  ['a private endpoint and no release', cluster({ publicAccess: false })],
  ['a private endpoint that admits the runners', cluster({ publicAccess: false, privateAccessCidrs: ['10.9.0.0/16'] }, release)],
  ["a private endpoint with a rule of the user's", cluster({ publicAccess: false }, (stack, cluster) => [release(stack, cluster), new VpcSecurityGroupIngressRule(stack, 'Vpn', { securityGroupId: cluster.securityGroupId, ipProtocol: '-1', referencedSecurityGroupId: 'sg-01' })])],
];

it.each(SOUND)('accepts %s, with no warning', (...[, program, provider]) => {
  expect(run(program, provider)).toEqual([]);
});

it("tells of a cluster's tag once for each service, however many roles it reaches", () => {
  const program = on(eks.NodeRole, {}, { tags: { team: 'R&D' } });
  expect(() => run(program)).toThrow(/^(?!(.*reaches IAM){2}).*reaches IAM/s);
});

describe('one name in two stacks', () => {
  function two(declare: Program, first: AwsProviderConfig, second: AwsProviderConfig) {
    const app = new App();
    const stacks = [newStack(first, 'dev', app), newStack(second, 'prod', app)];
    stacks.forEach(declare);
    return warningsOf(stacks[1]);
  }

  it('is refused where both providers name one account', () => {
    expect(() => two(cluster(), OTHER_ACCOUNT, OTHER_ACCOUNT)).toThrow(
      /errors:\s+\[prod\/Cluster\] The cluster "prod" is also made by dev\/Cluster, and a region can have only one[^[]*$/,
    );
  });

  it('is refused where both stacks use one cluster', () => {
    const stack = newStack();
    const made = clusterIn(stack);
    const other = newStack({}, 'apps', stack.node.root as App);
    identityIn(stack, made, 'A', { roleName: 'app' });
    identityIn(other, made, 'B', { roleName: 'app' });
    expect(() => synth(other)).toThrow(/\[apps\/B\] The role "app" is also made by prod\/A/);
  });

  it('is warned of where only the credentials could tell', () => {
    expect(two(pod({}), {}, {})).toEqual([expect.stringMatching(/The cluster "prod" .* state allowedAccountIds/)]);
  });

  it("is warned of for a principal that a cluster's look-up names again", () => {
    const stack = newStack();
    clusterIn(stack, { admins: [`${IAM}:role/a`] });
    const other = newStack({}, 'apps', stack.node.root as App);
    const same = eks.Cluster.fromAttributes(other, 'Cluster', ATTRIBUTES);
    new eks.AccessEntry(other, 'A', { cluster: same, principalArn: `${IAM}:role/a`, access: 'view' });
    expect(warningsOf(other)).toEqual([expect.stringMatching(/access entry for .* also made by prod\/Cluster/)]);
  });

  it.each<[string, AwsProviderConfig, AwsProviderConfig]>([
    ['accounts', { allowedAccountIds: ['123456789012'] }, OTHER_ACCOUNT],
    ['profiles', { profile: 'dev' }, { profile: 'prod' }],
    ['regions', {}, { region: 'us-east-2' }],
  ])('is sound in two %s', (_name, first, second) => {
    expect(two(cluster(), first, second)).toEqual([]);
  });
});

it("keeps derived names from the prefixes that AWS reserves, whatever the stack's name", () => {
  const fargate = newStack({}, 'eks-prod');
  profiles(1)(fargate);
  expect(one(synth(fargate), 'aws_eks_fargate_profile').fargate_profile_name).toMatch(/^eks_prod-P0-/);
  const singapore = newStack({}, 'sg-prod');
  network({ endpoints: true })(singapore);
  expect(one(synth(singapore), 'aws_security_group').name_prefix).toMatch(/^sg_prod-Network-/);
});

it('looks for subnets in zones without EKS only in a region that has one', () => {
  const lookUps = (region: string) => {
    const stack = newStack({ region });
    cluster()(stack);
    return all(synth(stack), 'data.aws_subnets').filter(({ address }) => address.includes('Unserved')).length;
  };
  expect(['eu-west-1', 'us-east-1'].map(lookUps)).toEqual([0, 1]);
});
