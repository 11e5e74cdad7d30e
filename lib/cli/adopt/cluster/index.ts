// The cluster, and all that EKS holds for it but its nodes.
import { CORE_DNS, CORE_DNS_POD } from '../../../addons/addon-catalog';
import { Refusal } from '../../refusal';
import type { Draft, Reference } from '../draft';
import type { Inventory } from '../inventory';
import { refusalsOf } from '../trial';
import { adoptAccess, adoptAuthenticationMode, adoptRemainingAccess } from './access';
import { adoptAddons } from './addons';
import { adoptLogGroup, adoptOidcProvider, controlPlaneProps } from './control-plane';
import { adoptCapabilities, adoptIdentityProviders } from './extras';
import { adoptFargateProfiles, mayRunOnFargate } from './fargate';
import { adoptIdentities } from './identities';
import { SEPARATE_TYPES, leaveWhatIsSensitive } from './secrets';
import { commonTags, defaultTags, ownTags } from './tags';

export function adoptCluster(inventory: Inventory, draft: Draft): Reference {
  const { name, outpost_config: outpost } = inventory.cluster.values;
  if (outpost?.length) {
    throw new Refusal(`The cluster ${name} is a local cluster on AWS Outposts, which this library cannot manage.`);
  }
  leaveWhatIsSensitive(inventory, draft);
  leaveWhatIsUnfinished(inventory, draft);
  const tags = defaultTags(inventory.cluster);
  if (tags) {
    draft.provider.defaultTags = [{ tags }];
  }
  const declaration = draft.add('Cluster', 'Cluster', controlPlaneProps(inventory, draft));
  const { props, reference: cluster } = declaration;
  draft.import(declaration, inventory.cluster, name);
  props.tags = commonTags(inventory);
  props.controlPlaneTags = ownTags(inventory.cluster, cluster);
  adoptLogGroup(inventory, draft, declaration);
  adoptOidcProvider(inventory, draft, declaration);
  adoptAuthenticationMode(inventory, draft, declaration);
  adoptCapabilities(inventory, draft, cluster);
  adoptAccess(inventory, draft, cluster);
  adoptAddons(inventory, draft, cluster);
  adoptFargateProfiles(inventory, draft, cluster);
  adoptIdentityProviders(inventory, draft, cluster);
  return cluster;
}

/** After a failed creation, a state has null for all that AWS would have told. */
function leaveWhatIsUnfinished(inventory: Inventory, draft: Draft): void {
  for (const found of SEPARATE_TYPES.flatMap((type) => inventory.where(type, 'arn', null))) {
    draft.leave(
      found,
      'Its creation did not finish, so the state does not tell what runs. Refresh that, and adopt again.',
    );
  }
}

/** Takes what no other construct has, and notes what the library would refuse. Call it when all are declared. */
export function adoptRemainder(inventory: Inventory, draft: Draft, cluster: Reference): void {
  adoptRemainingAccess(inventory, draft, cluster);
  adoptIdentities(inventory, draft, cluster);
  const { props } = cluster.target;
  // With no other nodes in sight, CoreDNS would be given a Fargate profile.
  const isDnsOffFargate =
    inventory.all('aws_eks_fargate_profile').length > 0 &&
    inventory.where('aws_eks_addon', 'addon_name', CORE_DNS).length > 0 &&
    !mayRunOnFargate(inventory, CORE_DNS_POD.namespace, CORE_DNS_POD.labels);
  if (isDnsOffFargate && !draft.declarations.some(({ type }) => type.endsWith('NodeGroup'))) {
    props.externalNodes = true;
  }
  let refusals = refusalsOf(inventory, draft);
  if (refusals.length > 0 && !props.externalNodes) {
    // What runs has nodes, whether or not the program holds them.
    props.externalNodes = true;
    const remaining = refusalsOf(inventory, draft);
    props.externalNodes = remaining.length < refusals.length || undefined;
    refusals = props.externalNodes ? remaining : refusals;
  }
  refusals.forEach((refusal) =>
    draft.note(inventory.cluster, `The program does not synthesize until this is mended: ${refusal}`),
  );
}
