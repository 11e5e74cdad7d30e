// The permissions that the VPC CNI's settings call for. Source: the Amazon EKS user guide, "Use a security group policy
// for a Pod" and "Troubleshooting Kubernetes network policies".
import type { IamRolePolicyAttachment } from '@cdktf/provider-aws/lib/iam-role-policy-attachment';
import { TerraformResource } from 'cdktf';
import type { ClusterContext } from '../context/context';
import { Checks, validate } from '../core/checks';
import { type DataMap, valueAt } from '../core/data';
import { isToken } from '../core/tokens';
import type { PolicyStatement } from '../iam/policy';
import type { Role } from '../iam/role';
import { isOn } from './cni-settings';

const RESOURCE_CONTROLLER_POLICY = 'AmazonEKSVPCResourceController';

/** The control plane gives addresses to Windows pods, and interfaces to pods with security groups. */
export function grantResourceController(home: ClusterContext, ownRole: Role | undefined): void {
  const { state } = home;
  ownRole?.attachAwsPolicy(
    RESOURCE_CONTROLLER_POLICY,
    () => state.compute.hasWindows || state.cni?.mayHavePodSecurityGroups === true,
  );
  if (!ownRole) {
    warnOfResourceController(new Checks(state.construct), home);
  }
}

/** For a cluster's role that is made elsewhere. We attach nothing, since a destroy would detach what its owner may need. */
export function warnOfResourceController(checks: Checks, context: ClusterContext): void {
  const warning = `Security groups for pods need the policy ${RESOURCE_CONTROLLER_POLICY} on the cluster's role, which is made elsewhere. Unless it has that, attach it, or those pods never start.`;
  const isAttached = (): boolean =>
    context.inEveryStack
      .flatMap(({ aws }) => aws.stack.node.findAll())
      .filter(TerraformResource.isTerraformResource)
      .some((each) => (each as IamRolePolicyAttachment).policyArnInput?.endsWith(`/${RESOURCE_CONTROLLER_POLICY}`));
  validate(
    checks.scope,
    () => context.state.cni?.hasPodSecurityGroups && !isAttached() && void checks.warnOnce(warning),
  );
}

/** What the network policy agent needs, if it is to send its logs to the cluster's log group. */
export function policyLogStatements({ aws, facts }: ClusterContext, configuration?: DataMap): PolicyStatement[] {
  const setting = valueAt(configuration, 'nodeAgent.enableCloudWatchLogs');
  if (!isOn(setting) && !isToken(setting)) {
    return [];
  }
  return [
    { actions: ['logs:DescribeLogGroups'], resources: ['*'] },
    {
      actions: ['logs:CreateLogGroup', 'logs:CreateLogStream', 'logs:PutLogEvents'],
      resources: [aws.arn('logs', `log-group:/aws/eks/${facts.name}/cluster:*`)],
    },
  ];
}
