// Auto Mode acts as the cluster's role, whose managed policies admit only AWS's own tag keys and no key of the user's.
// Source: the Amazon EKS user guide, "Learn about identity and access in EKS Auto Mode".
import type { IamRolePolicy } from '@cdktf/provider-aws/lib/iam-role-policy';
import { Construct } from 'constructs';
import { volumeKeyStatements } from '../addons/addon-catalog';
import type { ClusterContext } from '../context/context';
import { resolved } from '../core/expression';
import { childId, derivedPrefix } from '../core/names';
import { isDeclared } from '../core/origin';
import type { Resource } from '../core/resource';
import { shared } from '../core/shared';
import { type PolicyStatement, policyJson, statementJson } from '../iam/policy';
import { type IRole, Role } from '../iam/role';

const LONGEST_POLICY_PREFIX = 64;

/** The control plane's role, if a `Cluster` made it. */
export function ownClusterRole({ state: { construct } }: ClusterContext): IRole | undefined {
  const { role } = construct as { role?: IRole };
  return role instanceof Role && role.node.scope === construct ? role : undefined;
}

/**
 * What one stack adds to the cluster's role. No policy is ever updated: Terraform would do that only after deleting a
 * class that used it, and that class waits for its nodes to move to another.
 */
export class ClusterGrants extends Construct {
  private readonly taggers: { readonly scope: Construct; readonly hasTags: () => boolean }[] = [];

  public static of(context: ClusterContext, role: IRole): ClusterGrants {
    const id = childId('AutoModeClusterRole', resolved(context.scope, role.name));
    return context.shared(id, () => new ClusterGrants(context, id, role));
  }

  private constructor(
    private readonly context: ClusterContext,
    id: string,
    private readonly role: IRole,
  ) {
    super(context.scope, id);
  }

  /** The policy exists only while something has tags. `hasTags` is asked at synth. */
  public allowTags(scope: Construct, hasTags: () => boolean): Resource {
    this.taggers.push({ scope, hasTags });
    const isNeeded = (): boolean => this.taggers.some((each) => isDeclared(each.scope) && each.hasTags());
    return shared(this, 'Tags', (id) => this.addPolicy(id, this.tagStatements(), isNeeded));
  }

  public allowKey(keyArn: string): Resource {
    return shared(this, childId('Key', resolved(this, keyArn)), (id) =>
      this.addPolicy(id, volumeKeyStatements(keyArn)),
    );
  }

  private addPolicy(id: string, statements: PolicyStatement[], exists?: () => boolean): Resource {
    const config = {
      // Other stacks and clusters may add to the same role.
      namePrefix: derivedPrefix(this.context.scope, LONGEST_POLICY_PREFIX),
      role: this.role.name,
      policy: policyJson(statements.map(statementJson)),
    };
    return this.context.aws.resource<typeof IamRolePolicy>(this, id, 'aws_iam_role_policy', config, { exists });
  }

  /** As AWS's managed policies have them, but for their lists of tag keys. */
  private tagStatements(): PolicyStatement[] {
    const ofCluster = {
      StringEquals: { 'aws:RequestTag/eks:eks-cluster-name': '${aws:PrincipalTag/eks:eks-cluster-name}' },
    };
    const withTags = (...keys: string[]): Record<string, unknown> => ({
      ...ofCluster,
      StringLike: Object.fromEntries(keys.map((key) => [`aws:RequestTag/eks:kubernetes-${key}-name`, '*'])),
    });
    const anywhere = (kind: string): string => this.context.aws.arn('ec2', `${kind}/*`, { region: '*', account: '*' });
    return [
      {
        actions: ['ec2:CreateFleet', 'ec2:RunInstances', 'ec2:CreateLaunchTemplate'],
        resources: ['*'],
        conditions: withTags('node-class', 'node-pool'),
      },
      { actions: ['ec2:CreateNetworkInterface'], resources: ['*'], conditions: withTags('cni-node') },
      {
        actions: ['ec2:CreateVolume', 'ec2:CreateSnapshot'],
        resources: [anywhere('volume'), anywhere('snapshot')],
        conditions: ofCluster,
      },
    ];
  }
}
