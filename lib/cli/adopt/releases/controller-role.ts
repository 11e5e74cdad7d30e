// The role of Karpenter's controller, where Pod Identity binds it.
import { importAssociation } from '../cluster/identities';
import { leaveRole } from '../cluster/referred';
import { whyHidden } from '../cluster/secrets';
import { noteLostTags, ownTags } from '../cluster/tags';
import { nameIn, roleOf, unlessDefault } from '../cluster/values';
import type { Found, Inventory, Values } from '../inventory';
import type { Adoption } from '../nodes/old-group';
import { statementsOf } from './policies';

function policiesOf(
  inventory: Inventory,
  roleArn: string,
): { attachments: Found[]; managed: Found[]; inline: Found[] } {
  const attachments = inventory.where('aws_iam_role_policy_attachment', 'role', nameIn(roleArn));
  return {
    attachments,
    managed: attachments.flatMap(({ values }) => inventory.where('aws_iam_policy', 'arn', values.policy_arn)),
    inline: inventory.where('aws_iam_role_policy', 'role', nameIn(roleArn)),
  };
}

/** The ARNs of the roles that a role may give to instances. */
export function rolesPassedBy(inventory: Inventory, roleArn: string): string[] {
  const { managed, inline } = policiesOf(inventory, roleArn);
  return [...managed, ...inline]
    .flatMap(({ values }) => statementsOf(values.policy))
    .filter(({ Effect, Action }) => Effect === 'Allow' && [Action].flat().includes('iam:PassRole'))
    .flatMap(({ Resource }) => Resource)
    .filter((arn) => /^arn:[\w-]+:iam::\d+:role\/[^*?]+$/.test(arn));
}

/** Whether ours would be the same role. Our policy is inline, and leaves no room for another. */
function isImportable({ inventory, draft, cluster }: Adoption, role: Found): boolean {
  const { values } = role;
  const { iamPath = '/', permissionsBoundary } = cluster.target.props;
  const isForPods = ({ Principal, Condition }: Values): boolean =>
    !Condition && Object.values(Principal ?? {}).join() === 'pods.eks.amazonaws.com';
  return (
    !draft.imported.has(role) &&
    !whyHidden(role) &&
    !inventory.rolesOfOtherClusters.has(values.arn) &&
    statementsOf(values.assume_role_policy).every(isForPods) &&
    policiesOf(inventory, values.arn).inline.length === 0 &&
    !values.inline_policy?.some(({ name }: Values) => name) &&
    (values.path || '/') === iamPath &&
    unlessDefault(values.permissions_boundary) === permissionsBoundary
  );
}

/** `props` are those that the policy depends on. `heir` is the id that a `Karpenter` would have. */
export function adoptControllerRole(adoption: Adoption, association: Found, props: object, heir?: string): void {
  const { inventory, draft, cluster } = adoption;
  const { namespace, service_account: serviceAccountName, role_arn: arn } = association.values;
  const role = inventory.where('aws_iam_role', 'arn', arn).find((each) => isImportable(adoption, each));
  const tags = ownTags(role ?? association, cluster);
  const declaration = draft.add(
    'KarpenterControllerRole',
    'karpenter controller role',
    {
      cluster,
      namespace: unlessDefault(namespace, 'kube-system'),
      serviceAccountName: unlessDefault(serviceAccountName, 'karpenter'),
      role: role ? undefined : roleOf(arn),
      ...props,
      tags,
      movedFrom: heir && `${heir}/Controller`,
    },
    { comment: heir && `With movedFrom, a \`Karpenter\` construct named ${heir} can later take this over as it is.` },
  );
  importAssociation(draft, declaration, association, cluster);
  noteLostTags(draft, association, cluster, tags);
  if (!role) {
    return leaveRole(inventory, draft, arn, "Karpenter's controller");
  }
  draft.import(declaration, role, role.values.name);
  draft.note(
    role,
    "It gains upstream's policy for its version of Karpenter, inline, and keeps the policies that it has.",
  );
  const { attachments, managed } = policiesOf(inventory, arn);
  for (const found of [...attachments, ...managed].filter((each) => !draft.imported.has(each))) {
    draft.leave(
      found,
      "A policy of Karpenter's controller. After the first apply it is needed only for what it allows beyond upstream's.",
    );
  }
}
