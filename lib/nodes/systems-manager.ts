// What the SSM agent on a node needs: its role's policy, and a way to the service.
// Source: the Systems Manager user guide, "Improve the security of EC2 instances by using VPC endpoints".
import { type Checks, show, validate } from '../core/checks';
import { shared, sharedIfAny } from '../core/shared';
import { knownSubnets } from '../core/subnets';
import type { IRole } from '../iam/role';
import { requestEndpoint } from '../network/endpoints';
import { NodeRole, SYSTEMS_MANAGER_POLICY } from './node-role';

const OPENED_BY = 'opened to Systems Manager by';

/** A `Network` with endpoints has `ssm` already. Agents since 3.3.40 need no `ec2messages`, which newer regions lack. */
export function addSessionEndpoints(subnetIds: string[]): void {
  for (const network of new Set(knownSubnets(subnetIds).map((subnet) => subnet.network))) {
    requestEndpoint(network, 'ssmmessages');
  }
}

/** The policy is the role's, so it opens every node that has that role. */
export function grantSystemsManager(checks: Checks, role: IRole, isWanted: boolean | undefined): void {
  if (!(role instanceof NodeRole)) {
    if (isWanted) {
      checks.warn(
        `systemsManager cannot add to role (${show(role.name)}), which was made elsewhere. See that it has the policy ${SYSTEMS_MANAGER_POLICY}.`,
      );
    }
  } else if (isWanted) {
    role._parts.role.attachAwsPolicy(SYSTEMS_MANAGER_POLICY);
    shared(role, OPENED_BY, () => checks.scope.node.path);
  } else if (isWanted === false) {
    validate(checks.scope, () => {
      const opener = role._parts.hasSystemsManager ? role.node.path : sharedIfAny<string>(role, OPENED_BY);
      return (
        opener !== undefined &&
        `systemsManager (false) cannot hold, since these nodes' role has the policy for ${opener}. Give them a NodeRole of their own.`
      );
    });
  }
}
