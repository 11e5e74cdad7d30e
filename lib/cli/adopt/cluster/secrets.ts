// A setting that a state marks as sensitive cannot go into the program, and left out it would be reset.
import { words } from '../../../core/data';
import { Refusal } from '../../refusal';
import type { Draft } from '../draft';
import type { Found, Inventory } from '../inventory';

/** Those that are imported one by one, and that the mappers pass over once they are left. */
export const SEPARATE_TYPES =
  words(`aws_eks_access_entry aws_eks_access_policy_association aws_eks_addon aws_eks_capability
  aws_eks_fargate_profile aws_eks_identity_provider_config aws_eks_pod_identity_association
  aws_cloudwatch_log_group aws_iam_openid_connect_provider aws_eks_node_group aws_autoscaling_group`);

/** What the program never holds, or can do without. */
const NOT_NEEDED = /^(certificate_authority|endpoint|thumbprint_list|configuration_values|release_version)\b/;

function neededSecrets({ secrets }: Found): string {
  return secrets.filter((path) => !NOT_NEEDED.test(path)).join(', ');
}

/** For resources that are imported together or not at all. The result completes "since". */
export function whyHidden(...parts: (Found | undefined)[]): string | false {
  return parts.some((part) => part?.secrets.length) && 'the state marks a part of it as sensitive';
}

export function leaveWhatIsSensitive(inventory: Inventory, draft: Draft): void {
  const { cluster } = inventory;
  if (neededSecrets(cluster)) {
    throw new Refusal(
      `The state marks ${neededSecrets(cluster)} of ${cluster.label} as sensitive, and a program without that would change the cluster. Read it from AWS with --cluster NAME and no --state.`,
    );
  }
  for (const found of SEPARATE_TYPES.flatMap((type) => inventory.all(type)).filter(neededSecrets)) {
    draft.leave(
      found,
      `The state marks its ${neededSecrets(found)} as sensitive, and a program without that would change it.`,
    );
  }
}
