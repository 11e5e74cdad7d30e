// Of two resources with one name, the second fails in the middle of an apply, or takes the first one over.
import { show, validate } from './checks';
import { type DataMap, words } from './data';
import { resolved } from './expression';
import { type Made, isSurelyMade, listInApp, ownerOf, warnOf } from './made';
import { type Place, statedAccount } from './place';
import { shared } from './shared';
import { isToken, withStatedValues } from './tokens';

interface Unique {
  readonly noun: string;
  readonly within: 'account' | 'region' | 'cluster';
  readonly name: (config: DataMap) => unknown;
  /** What to do about it, if not to change a name. */
  readonly remedy?: string;
}

const name = (config: DataMap): unknown => config.name;
const CREDENTIALS = words(`profile access_key assume_role assume_role_with_web_identity shared_config_files
  shared_credentials_files allowed_account_ids`);
const DECLARE_ONCE = 'Declare it once';

/** Source: each service's API reference. IAM is global, and ignores letter case. */
const UNIQUE: Readonly<Record<string, Unique>> = {
  aws_iam_role: { noun: 'role', within: 'account', name },
  aws_iam_policy: { noun: 'policy', within: 'account', name },
  aws_iam_instance_profile: { noun: 'instance profile', within: 'account', name },
  aws_eks_cluster: { noun: 'cluster', within: 'region', name },
  aws_sqs_queue: { noun: 'queue', within: 'region', name },
  aws_autoscaling_group: { noun: 'Auto Scaling group', within: 'region', name },
  // That of a control plane has its cluster's name.
  aws_cloudwatch_log_group: {
    noun: 'log group',
    within: 'region',
    name: (config) => !String(config.name).endsWith('/cluster') && config.name,
  },
  aws_eks_node_group: { noun: 'managed group', within: 'cluster', name: (config) => config.nodeGroupName },
  aws_eks_addon: { noun: 'add-on', within: 'cluster', name: (config) => config.addonName, remedy: DECLARE_ONCE },
  aws_eks_pod_identity_association: {
    noun: 'Pod Identity association for',
    within: 'cluster',
    name: (config) => `${config.namespace as string}/${config.serviceAccount as string}`,
    remedy: DECLARE_ONCE,
  },
};

export const ACCESS_ENTRY: Omit<Unique, 'name'> = { noun: 'access entry for', within: 'cluster', remedy: DECLARE_ONCE };

interface KnownCluster {
  readonly name: string;
  readonly isNew: boolean;
}

/** Refuses a name that another resource of the app surely has, and warns where the two may be in different accounts. */
export function checkName(made: Made): void {
  const { resource, config, place } = made;
  const isNew = resource.type === 'aws_eks_cluster';
  if (isNew || resource.type === 'data.aws_eks_cluster') {
    noteCluster(place, { name: config.name as string, isNew });
  }
  const unique = UNIQUE[resource.type] as Unique | undefined;
  const stated = unique?.name(config);
  if (unique && typeof stated === 'string') {
    claimInAws(made, unique, stated);
  }
}

function clustersIn({ stack }: Place): Map<object, KnownCluster> {
  return shared(stack.node.root, 'clusters by settings', () => new Map());
}

/** The name in a cluster's resources is a token, so it is taken from the cluster itself or from its look-up. */
function noteCluster(place: Place, cluster: KnownCluster): void {
  if (cluster.isNew || !isToken(cluster.name)) {
    clustersIn(place).set(place.settings, cluster);
  }
}

export function claimInAws(made: Made, unique: Omit<Unique, 'name'>, stated: string): void {
  const { noun, within, remedy = 'Give one another name' } = unique;
  const key = keyOf(made, within, stated);
  const holders = listInApp<{ made: Made; stated: string }>(made, `${noun} ${key}`);
  const earlier = [...holders];
  holders.push({ made, stated });
  if (earlier.length === 0) {
    return;
  }
  validate(ownerOf(made), () => {
    // A lazy value may have changed since.
    const rivals = earlier
      .filter(
        (each) => isSurelyMade(each.made) && keyOf(each.made, within, each.stated) === keyOf(made, within, stated),
      )
      .map((each) => ({ ...each, isSure: isSurelyMade(made) && sharePlace(each.made.place, made.place, within) }));
    const rival = rivals.find(({ isSure }) => isSure) ?? rivals.find(({ isSure }) => isSure === undefined);
    if (!rival) {
      return false;
    }
    const spelling = isToken(stated) || rival.stated === stated ? '' : `, as ${show(rival.stated)}`;
    const clash = `The ${noun} ${show(stated)} is also made by ${ownerOf(rival.made).node.path}${spelling}, and ${within === 'account' ? 'an' : 'a'} ${within} can have only one.`;
    if (!rival.isSure) {
      warnOf(
        made,
        `${clash} ${remedy} or, if the two are in different accounts, state allowedAccountIds on both providers.`,
      );
    }
    return rival.isSure && `${clash} ${remedy}.`;
  });
}

function keyOf({ resource, config, place }: Made, within: Unique['within'], stated: string): string {
  const cluster = within === 'cluster' ? (clustersIn(place).get(place.settings)?.name ?? config.clusterName) : '';
  const text = withStatedValues(`${cluster as string} ${stated}`);
  if (isToken(text)) {
    // Two stacks' variables of one name are not one value.
    return `${place.stack.node.path} ${resolved(resource.element, text)}`;
  }
  return within === 'account' ? text.toLowerCase() : text;
}

/** Undefined if nothing tells them apart, though they may be applied with different credentials. */
function sharePlace(left: Place, right: Place, within: Unique['within']): boolean | undefined {
  if (left.settings === right.settings) {
    return true;
  }
  // Two new clusters of one name are told of once, and not for all that is in them.
  if (within === 'cluster' && [left, right].every((place) => clustersIn(place).get(place.settings)?.isNew)) {
    return false;
  }
  const isOneStack = left.stack === right.stack;
  const differIn = (setting: (place: Place) => unknown): boolean =>
    new Set([left, right].map((place) => resolved(place.stack, JSON.stringify(setting(place) ?? null)))).size > 1;
  if (within !== 'account' && differIn((place) => place.providerConstruct?.region)) {
    return false;
  }
  const [leftAccount, rightAccount] = [left, right].map(statedAccount);
  if (leftAccount && rightAccount) {
    const isOneRegion = within === 'account' || isOneStack || left.statedRegion !== undefined;
    return leftAccount === rightAccount && (isOneRegion || undefined);
  }
  return !differIn(credentialsOf) && (isOneStack || undefined);
}

/** From the provider's output, so that overrides count. */
function credentialsOf({ providerConstruct: provider }: Place): unknown {
  const settings: DataMap = provider?.toTerraform().provider.aws[0] ?? {};
  return CREDENTIALS.map((key) => (isToken(settings[key]) ? String(settings[key]) : settings[key]));
}
