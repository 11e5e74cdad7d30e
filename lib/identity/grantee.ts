import type { DataAwsSecurityGroup } from '@cdktf/provider-aws/lib/data-aws-security-group';
import type { Construct } from 'constructs';
import type { ClusterContext } from '../context/context';
import { shared } from '../core/shared';
import type { Grantee } from '../iam/permissions/grant';

/** The cluster, as permissions see it. Where its VPC is not stated and is asked for, `scope` looks it up. */
export function granteeIn(scope: Construct, { aws, facts }: ClusterContext): Grantee {
  const lookUp = (id: string): string =>
    aws
      .resource<typeof DataAwsSecurityGroup>(scope, id, 'data.aws_security_group', { id: facts.securityGroupId })
      .text('vpc_id');
  return { aws, clusterName: facts.name, vpcId: () => facts.vpcId ?? shared(scope, 'Vpc', lookUp) };
}
