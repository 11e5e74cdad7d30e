// Each add-on keeps its version, its configuration and its role, so the first apply updates none.
import { CORE_DNS, EBS_DRIVER, VPC_CNI, knownAddon } from '../../../addons/addon-catalog';
import { parsedConfiguration } from '../../../addons/configuration-text';
import { inSchemaTypes } from '../../../addons/configuration-types';
import { ADDON_NAMES } from '../../../addons/core-addon-props';
import { type DataMap, mapValues, nonEmpty } from '../../../core/data';
import { POD_IDENTITY_AGENT } from '../../../identity/identity';
import type { Declaration, Draft, Reference } from '../draft';
import type { Found, Inventory, Values } from '../inventory';
import { hasSecretIn } from '../releases/secrets';
import { hasOnlyAutoModeNodes } from './control-plane';
import { associationOf, importAssociation } from './identities';
import { leaveRole } from './referred';
import { noteLostTags, ownTags } from './tags';
import { roleOf, undecided } from './values';

const ADDON = 'aws_eks_addon';

/** How an add-on's pods get their permissions. */
interface Binding {
  readonly props: DataMap;
  /** One that is a resource of its own. */
  readonly association?: Found;
}

export function adoptAddons(inventory: Inventory, draft: Draft, cluster: Reference): void {
  const { props } = cluster.target;
  const core = new Map<string, DataMap>();
  for (const addon of undecided(draft, inventory.all(ADDON))) {
    const { addon_name: name, addon_version: version, resolve_conflicts_on_update: onConflict } = addon.values;
    const binding = bindingOf(inventory, draft, addon);
    const settings = { version, ...configurationProps(inventory, draft, addon, cluster), ...binding.props };
    const id = `${props.name}:${name}`;
    let holder = cluster.target;
    if (fitsCoreAddons(name, binding)) {
      core.set(name, settings);
      draft.import(holder, addon, id, name);
      noteLostTags(draft, addon, cluster);
    } else {
      holder = declareAddon(draft, addon, cluster, settings, binding);
      draft.import(holder, addon, id);
    }
    if (binding.association) {
      importAssociation(draft, holder, binding.association, cluster);
      noteLostTags(draft, binding.association, cluster, holder === cluster.target ? {} : ownTags(addon, cluster));
    }
    if (name === VPC_CNI && !nonEmpty(binding.props)) {
      props.cniHasOwnRole = false;
    }
    if (onConflict && onConflict !== 'OVERWRITE') {
      draft.note(
        addon,
        `Its updates had resolve_conflicts_on_update ${onConflict}. Later ones overwrite what was edited in Kubernetes, so move such edits to its configuration first.`,
      );
    }
  }
  props.coreAddons = nonEmpty(
    mapValues(ADDON_NAMES, (name) => core.get(name) ?? absence(inventory, draft, cluster, name)),
  );
}

/** Of the core add-ons, only the CNI takes a role. */
function fitsCoreAddons(name: string, { props }: Binding): boolean {
  return name === VPC_CNI || (Object.values(ADDON_NAMES).includes(name) && !nonEmpty(props));
}

function declareAddon(
  draft: Draft,
  addon: Found,
  cluster: Reference,
  settings: DataMap,
  binding: Binding,
): Declaration {
  const name = addon.values.addon_name;
  return draft.add('Addon', name, {
    cluster,
    name,
    ...settings,
    hasOwnRole: knownAddon(name)?.account?.isAlwaysBound && !nonEmpty(binding.props) ? false : undefined,
    defaultStorageClass: name === EBS_DRIVER ? false : undefined,
    preserve: addon.values.preserve || undefined,
    tags: ownTags(addon, cluster),
  });
}

/** The options of a core add-on that the cluster does not hold. Installing it would overwrite what runs in its place. */
function absence(inventory: Inventory, draft: Draft, cluster: Reference, name: string): DataMap | undefined {
  if (inventory.where(ADDON, 'addon_name', name).some((addon) => draft.imported.has(addon))) {
    return { enabled: false };
  }
  if (hasOnlyAutoModeNodes(inventory) && !(name === CORE_DNS && inventory.all('aws_eks_fargate_profile').length > 0)) {
    return undefined;
  }
  if (name === VPC_CNI) {
    Object.assign(cluster.target.props, { externalCni: true, cniHasOwnRole: false });
  }
  if (name !== POD_IDENTITY_AGENT) {
    draft.note(
      inventory.cluster,
      `The program does not hold an add-on ${name}, so it installs none and leaves what runs in its place. Turning it on in coreAddons overwrites that.`,
    );
  }
  return { enabled: false };
}

/** As data where the library would write the same text, and otherwise as the text. */
function configurationProps(inventory: Inventory, draft: Draft, addon: Found, cluster: Reference): DataMap {
  const name = addon.values.addon_name;
  const isSecret = addon.secrets.includes('configuration_values');
  const text: string = addon.values.configuration_values ?? '';
  const configuration = text ? parsedConfiguration(text) : {};
  if (isSecret || !configuration || hasSecretIn(addon, configuration)) {
    const why = isSecret ? 'is sensitive' : configuration ? 'seems to hold a secret' : 'is not a map';
    draft.note(
      addon,
      `Its configuration ${why}, so the program does not hold it. The add-on keeps it while configurationText is empty.`,
    );
    return { configurationText: '' };
  }
  const written = nonEmpty(inSchemaTypes(name, configuration)) ?? (knownAddon(name) && {});
  return (JSON.stringify(written) ?? '') === text && !wouldGainSettings(inventory, draft, cluster, name, configuration)
    ? { configuration: nonEmpty(configuration) }
    : { configurationText: text };
}

function wouldGainSettings(
  inventory: Inventory,
  draft: Draft,
  cluster: Reference,
  name: string,
  stated: DataMap,
): boolean {
  const { tags, hybridNodes } = cluster.target.props;
  const isWindows = (type: string, attribute: string): boolean =>
    inventory.all(type).some(({ values }) => values[attribute]?.includes('WINDOWS'));
  const gains: Record<string, unknown> = {
    [EBS_DRIVER]: tags ?? draft.provider.defaultTags,
    [POD_IDENTITY_AGENT]: hybridNodes,
    [VPC_CNI]: isWindows('aws_eks_node_group', 'ami_type') || isWindows('aws_eks_access_entry', 'type'),
    [CORE_DNS]: inventory.all('aws_eks_fargate_profile').length > 0 && Object.keys(stated)[0] !== 'computeType',
  };
  return Object.hasOwn(gains, name) && Boolean(gains[name]);
}

function bindingOf(inventory: Inventory, draft: Draft, { values }: Found): Binding {
  const { addon_name: name, service_account_role_arn: irsaArn } = values;
  const { account, namespace = 'kube-system' } = knownAddon(name) ?? {};
  const held: Values[] = values.pod_identity_association ?? [];
  const podIdentityRoles = nonEmpty(Object.fromEntries(held.map((each) => [each.service_account, each.role_arn])));
  const association =
    account && !podIdentityRoles && !irsaArn ? associationOf(inventory, draft, namespace, account.name) : undefined;
  const arn = irsaArn || association?.values.role_arn;
  [arn, ...held.map((each) => each.role_arn)]
    .filter(Boolean)
    .forEach((each) => leaveRole(inventory, draft, each, `the add-on ${name}`));
  const props = {
    role: arn && roleOf(arn),
    identity: irsaArn ? 'irsa' : undefined,
    // EKS finds the account itself. With a role that is made elsewhere, the name only keeps others from taking it.
    serviceAccountName: irsaArn && !account ? name.replaceAll('_', '-').toLowerCase() : undefined,
    podIdentityRoles,
  };
  return { props, association };
}
