// Auto Scaling launches a group's instances as its service-linked role, which a key's default policy does not admit.
// Source: the Amazon EC2 Auto Scaling user guide, "Required AWS KMS key policy for use with encrypted volumes".
import type { KmsGrant } from '@cdktf/provider-aws/lib/kms-grant';
import type { ClusterContext } from '../context/context';
import { createAwsCommands } from '../core/aws-command';
import { sortedBy, words } from '../core/data';
import { resolved } from '../core/expression';
import { childId } from '../core/names';
import type { Dependency, Resource } from '../core/resource';
import type { GroupSpec } from './group';

const ROLE = 'role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling';

const OPERATIONS = `CreateGrant Decrypt DescribeKey Encrypt GenerateDataKey GenerateDataKeyWithoutPlaintext ReEncryptFrom
  ReEncryptTo`;

/** A grant on each key of the group's volumes. Each group has its own, which goes with it and follows its `dependsOn`. */
export function createKeyGrants({ construct, context, node, name }: GroupSpec, after: Dependency[]): Resource[] {
  const keys = new Map(
    node.volumes.flatMap(({ kmsKeyArn: arn }) => (arn ? [[resolved(construct, arn), arn] as const] : [])),
  );
  return sortedBy(keys, ([text]) => text).map(([text, keyId]) =>
    context.aws.resource<typeof KmsGrant>(
      construct,
      childId('KeyGrant', text),
      'aws_kms_grant',
      // With no name: KMS makes equal grants of one name into one, which the first group to go would revoke.
      { keyId, granteePrincipal: context.aws.arn('iam', ROLE, { region: '' }), operations: words(OPERATIONS) },
      { dependsOn: [linkedRole(context), ...after], createBeforeDestroy: name ? undefined : true },
    ),
  );
}

/** An account gets the role with its first group, too late for a grant. The provider's resource fails if it is there. */
function linkedRole(context: ClusterContext): Resource {
  return context.shared('AutoScalingRole', (id) =>
    createAwsCommands(context.scope, id, context.aws, {
      stored: {},
      onCreate: {
        script: 'lib/nodes/link-auto-scaling.sh',
        otherwise: 'the grant on a key fails if this account has never had an Auto Scaling group',
      },
    }),
  );
}
