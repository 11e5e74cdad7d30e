// The actions are those of docs/install/iam_policy.json in kubernetes-sigs/aws-load-balancer-controller v3.5.0.
// Where that accepts any cluster's tag or any VPC, this accepts one's own only.
import { words } from '../../core/data';
import type { PolicyStatement } from '../policy';
import type { Grantee } from './grant';

const CLUSTER_TAG = 'elbv2.k8s.aws/cluster';

const actionsOf = (service: string) => (names: string) => words(names).map((name) => `${service}:${name}`);
const ec2 = actionsOf('ec2');
const elb = actionsOf('elasticloadbalancing');

const READS = [
  ...ec2(`DescribeAccountAttributes DescribeAddresses DescribeAvailabilityZones DescribeCoipPools DescribeInstances
    DescribeInternetGateways DescribeIpamPools DescribeNetworkInterfaces DescribeRouteTables DescribeSecurityGroups
    DescribeSubnets DescribeTags DescribeVpcPeeringConnections DescribeVpcs GetCoipPoolUsage GetSecurityGroupsForVpc`),
  ...elb(`DescribeCapacityReservation DescribeListenerAttributes DescribeListenerCertificates DescribeListeners
    DescribeLoadBalancerAttributes DescribeLoadBalancers DescribeRules DescribeSSLPolicies DescribeTags
    DescribeTargetGroupAttributes DescribeTargetGroups DescribeTargetHealth DescribeTrustStores`),
  ...words(`acm:DescribeCertificate acm:ListCertificates cognito-idp:DescribeUserPoolClient iam:GetServerCertificate
    iam:ListServerCertificates`),
];

const FIREWALLS = [
  ...['waf-regional', 'wafv2'].flatMap((service) =>
    actionsOf(service)('AssociateWebACL DisassociateWebACL GetWebACL GetWebACLForResource'),
  ),
  ...actionsOf('shield')('CreateProtection DeleteProtection DescribeProtection GetSubscriptionState'),
  ...elb('SetWebAcl'),
];

const LISTENERS = elb(`AddListenerCertificates CreateListener CreateRule DeleteListener DeleteRule ModifyListener
  ModifyRule RemoveListenerCertificates SetRulePriorities`);

const CHANGES = elb(`DeleteLoadBalancer DeleteTargetGroup ModifyCapacityReservation ModifyIpPools
  ModifyListenerAttributes ModifyLoadBalancerAttributes ModifyTargetGroup ModifyTargetGroupAttributes SetIpAddressType
  SetSecurityGroups SetSubnets`);

export function loadBalancerStatements({ aws, clusterName, vpcId }: Grantee): PolicyStatement[] {
  const arns = (kinds: string): string[] => words(kinds).map((kind) => aws.arn('elasticloadbalancing', `${kind}/*`));
  const tagged = arns('loadbalancer/app loadbalancer/net targetgroup');
  const groups = [aws.arn('ec2', 'security-group/*')];
  const tagsAsOurs = { [`aws:RequestTag/${CLUSTER_TAG}`]: clusterName };
  const isOurs = { StringEquals: { [`aws:ResourceTag/${CLUSTER_TAG}`]: clusterName } };
  const staysOurs = { ...isOurs, Null: { [`aws:RequestTag/${CLUSTER_TAG}`]: 'true' } };
  const creations = ['CreateLoadBalancer', 'CreateTargetGroup'];
  return [
    { actions: [...READS, ...FIREWALLS, ...LISTENERS, ...ec2('CreateSecurityGroup')], resources: ['*'] },
    {
      actions: ['iam:CreateServiceLinkedRole'],
      resources: ['*'],
      conditions: { StringEquals: { 'iam:AWSServiceName': 'elasticloadbalancing.amazonaws.com' } },
    },
    {
      // It opens the nodes' groups, which carry no tag of its own. A shared VPC belongs to another account.
      actions: ec2('AuthorizeSecurityGroupIngress RevokeSecurityGroupIngress'),
      resources: ['*'],
      conditions: { ArnLike: { 'ec2:Vpc': aws.arn('ec2', `vpc/${vpcId()}`, { account: '*' }) } },
    },
    { actions: elb(creations.join(' ')), resources: ['*'], conditions: { StringEquals: tagsAsOurs } },
    {
      actions: ec2('CreateTags'),
      resources: groups,
      conditions: { StringEquals: { ...tagsAsOurs, 'ec2:CreateAction': 'CreateSecurityGroup' } },
    },
    {
      actions: elb('AddTags'),
      resources: tagged,
      conditions: { StringEquals: { ...tagsAsOurs, 'elasticloadbalancing:CreateAction': creations } },
    },
    { actions: [...CHANGES, ...ec2('DeleteSecurityGroup')], resources: ['*'], conditions: isOurs },
    { actions: ec2('CreateTags DeleteTags'), resources: groups, conditions: staysOurs },
    { actions: elb('AddTags RemoveTags'), resources: tagged, conditions: staysOurs },
    { actions: elb('AddTags RemoveTags'), resources: arns('listener listener-rule') },
    // A TargetGroupBinding may name a target group that was made elsewhere, also in another account.
    {
      actions: elb('DeregisterTargets RegisterTargets'),
      resources: [aws.arn('elasticloadbalancing', 'targetgroup/*', { account: '*' })],
    },
  ];
}
