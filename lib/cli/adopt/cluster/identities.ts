// Pod Identity associations that no add-on holds.
import { POD_IDENTITY_AGENT } from '../../../identity/identity';
import type { Declaration, Draft, Reference } from '../draft';
import type { Found, Inventory } from '../inventory';
import { hasOnlyAutoModeNodes } from './control-plane';
import { mayRunOnFargate } from './fargate';
import { leaveRole } from './referred';
import { ownTags } from './tags';
import { roleOf, unlessDefault, undecided } from './values';

const ASSOCIATION = 'aws_eks_pod_identity_association';

function hasAgent(inventory: Inventory, draft: Draft): boolean {
  const addons = inventory.where('aws_eks_addon', 'addon_name', POD_IDENTITY_AGENT);
  return addons.some((addon) => !draft.left.has(addon)) || hasOnlyAutoModeNodes(inventory);
}

function whyLeft(inventory: Inventory, draft: Draft, { values }: Found): string | undefined {
  if (values.policy) {
    return 'A WorkloadIdentity has no session policy, and its pods would gain permissions.';
  }
  if (!hasAgent(inventory, draft)) {
    return `A WorkloadIdentity needs the add-on ${POD_IDENTITY_AGENT}, which the program does not hold.`;
  }
  return mayRunOnFargate(inventory, values.namespace, {})
    ? 'Its namespace runs on Fargate, where Pod Identity does not work.'
    : undefined;
}

/** An add-on's association, if its role is all there is to it. */
export function associationOf(
  inventory: Inventory,
  draft: Draft,
  namespace: string,
  serviceAccount: string,
): Found | undefined {
  const isPlain = ({ values }: Found): boolean =>
    !values.target_role_arn && !values.disable_session_tags && !values.policy;
  return hasAgent(inventory, draft) && !mayRunOnFargate(inventory, namespace)
    ? undecided(draft, inventory.where(ASSOCIATION, 'service_account', serviceAccount)).find(
        (each) => each.values.namespace === namespace && isPlain(each),
      )
    : undefined;
}

export function importAssociation(draft: Draft, into: Declaration, association: Found, cluster: Reference): void {
  draft.import(into, association, `${cluster.target.props.name},${association.values.association_id}`);
}

/** Those that no add-on or controller of the program has taken. */
export function adoptIdentities(inventory: Inventory, draft: Draft, cluster: Reference): void {
  for (const association of undecided(draft, inventory.all(ASSOCIATION))) {
    const { namespace, service_account: serviceAccountName, role_arn: arn } = association.values;
    const reason = whyLeft(inventory, draft, association);
    if (reason) {
      draft.leave(association, reason);
      continue;
    }
    const identity = draft.add('WorkloadIdentity', `${serviceAccountName} identity`, {
      cluster,
      namespace,
      serviceAccountName,
      role: roleOf(arn),
      identity: mayRunOnFargate(inventory, namespace) ? 'pod-identity' : undefined,
      targetRoleArn: unlessDefault(association.values.target_role_arn),
      sessionTags: association.values.disable_session_tags ? false : undefined,
      tags: ownTags(association, cluster),
    });
    importAssociation(draft, identity, association, cluster);
    leaveRole(inventory, draft, arn, `the service account ${namespace}/${serviceAccountName}`);
  }
}
