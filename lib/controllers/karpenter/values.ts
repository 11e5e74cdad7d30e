// The values of Karpenter's chart. Source: aws/karpenter-provider-aws, charts/karpenter, at each release's tag.
import { reservedInterfaces } from '../../addons/cni-settings';
import type { ClusterContext } from '../../context/context';
import { capacityBefore } from '../../context/hosts';
import { type Checks, show } from '../../core/checks';
import { type DataMap, isList, merge, valueAt, withValueAt, words } from '../../core/data';
import { type Reader, condition, fieldsOf, integer, listOf, literal, required, scalar, text } from '../../core/readers';
import type { ControllerKind } from '../../helm/controller';
import type { ControllerProps } from '../../helm/props';
import { CRITICAL_ADDONS } from '../../kubernetes/taints';
import type { Installation } from './installation';
import type { Dialect } from './version';

export const RELEASE_NAME = 'karpenter';

/** The chart's replicas never share a node. */
const MOST_DEFAULT_REPLICAS = 2;

/** The chart's own also counts a zone whose nodes are all tainted, and a replica then waits for that zone for ever. */
const ZONE_SPREAD = {
  maxSkew: 1,
  topologyKey: 'topology.kubernetes.io/zone',
  whenUnsatisfiable: 'DoNotSchedule',
  nodeTaintsPolicy: 'Honor',
};

/** The keys of each map, by the minor that brought them. */
type Keys = Record<number, string>;

const TOP_KEYS: Keys = {
  0: `global nameOverride fullnameOverride additionalLabels additionalAnnotations imagePullPolicy imagePullSecrets
    serviceAccount additionalClusterRoleRules serviceMonitor revisionHistoryLimit strategy podLabels podAnnotations
    podDisruptionBudget podSecurityContext priorityClassName terminationGracePeriodSeconds hostNetwork dnsPolicy
    dnsConfig nodeSelector affinity topologySpreadConstraints tolerations extraVolumes logLevel logOutputPaths
    logErrorOutputPaths`,
  1: 'service',
  2: 'schedulerName',
  4: 'initContainers',
};
const CONTROLLER_KEYS: Keys = {
  0: 'envFrom resources extraVolumeMounts sidecarContainer sidecarVolumeMounts metrics healthProbe',
  2: 'containerName',
  5: 'securityContext',
};
const SETTINGS_KEYS: Keys = {
  0: `batchMaxDuration batchIdleDuration clusterCABundle clusterName clusterEndpoint isolatedVPC interruptionQueue
    vmMemoryOverheadPercent reservedENIs`,
  1: 'eksControlPlane',
  4: 'preferencePolicy',
  6: 'minValuesPolicy',
  7: 'disableDryRun',
  8: 'ignoreDRARequests disableClusterStateObservability',
  12: 'enableZonalShift',
  13: 'amiRefreshInterval subnetRefreshInterval',
};
const FEATURE_GATES: Keys = {
  0: 'spotToSpotConsolidation',
  1: 'nodeRepair',
  3: 'reservedCapacity',
  7: 'nodeOverlay',
  8: 'staticCapacity',
  14: 'capacityBuffer',
};

const FROM_CLUSTER = 'It comes from the cluster.';
const OWNED = {
  nameOverride: 'Fargate profiles select the pods by that name.',
  'settings.clusterName': FROM_CLUSTER,
  'settings.clusterEndpoint': FROM_CLUSTER,
  'settings.interruptionQueue': 'Use the prop interruptionQueue or interruptionHandling.',
  'settings.isolatedVPC': 'Use the prop isolatedVpc.',
};

export const KIND: ControllerKind = {
  title: 'Karpenter',
  name: RELEASE_NAME,
  onePer: 'cluster',
  pod: {
    labels: { 'app.kubernetes.io/name': 'karpenter', 'app.kubernetes.io/instance': RELEASE_NAME },
    tolerations: [CRITICAL_ADDONS],
  },
  // The keys depend on the version, so `readValues` checks them.
  schema: { keys: {}, owned: OWNED },
  paths: { image: 'controller.image.repository' },
};

const anything: Reader<unknown> = (value) => value;

const settingText = text({ pattern: /^[\w.+/=-]*$/, expected: 'a number, a duration, a word or base64' });

/** The chart runs a setting through `tpl` and prints it between quotes, unescaped. */
const setting: Reader<unknown> = (value, path, checks) =>
  typeof value === 'string' ? settingText(value, path, checks) : scalar(value, path, checks) && value;

const variable: Reader<unknown> = (value, path, checks) =>
  fieldsOf({ name: required(text()) })(value, path, checks)?.name === 'AWS_REGION'
    ? checks.refuse(`${path}.name ("AWS_REGION") cannot be set here. ${FROM_CLUSTER}`)
    : value;

/** Reads raw values for one release of the chart. */
export function readValues(checks: Checks, { aws }: ClusterContext, dialect: Dialect, input: DataMap): DataMap {
  const fields = (keys: Keys, reader: Reader<unknown> = anything): Record<string, Reader<unknown>> =>
    Object.fromEntries(
      Object.entries(keys).flatMap(([minor, names]) =>
        words(names).map((name) => [name, dialect.since(Number(minor), reader)]),
      ),
    );
  const shape = dialect.map({
    ...fields(TOP_KEYS),
    replicas: literal(integer(0, 100)),
    serviceAccount: dialect.map(fields({ 0: 'create name annotations' })),
    controller: dialect.map({
      ...fields(CONTROLLER_KEYS),
      image: dialect.map(fields({ 0: 'repository tag digest' })),
      env: listOf(variable),
    }),
    settings: dialect.map({
      ...fields(SETTINGS_KEYS, setting),
      featureGates: dialect.map(fields(FEATURE_GATES, condition)),
    }),
  });
  // A null, which removes one of the chart's defaults, is not among what `shape` returns.
  const values = merge(input, shape(input, 'values', checks));
  const stated = valueAt(values, 'controller.env');
  // With one hop, a pod cannot ask the instance metadata for its region.
  return withValueAt(values, 'controller.env', [
    { name: 'AWS_REGION', value: aws.region },
    ...(isList(stated) ? stated : []),
  ]);
}

/** Call it at synth. */
export function ourValues(
  context: ClusterContext,
  installation: Installation,
  raw: DataMap,
  { imageRepository, wait = true }: ControllerProps,
  queueName?: string,
): DataMap {
  const { facts } = context;
  const isOtherImage = imageRepository !== undefined || valueAt(raw, 'controller.image.tag') !== undefined;
  const nodes = capacityBefore(context, installation.release).reduce(
    (total, host) => total + host.nodesFor(installation.pod),
    0,
  );
  return {
    // A second replica that has no node of its own would be pending for ever.
    replicas: wait && !facts.isExisting && nodes === 1 ? 1 : MOST_DEFAULT_REPLICAS,
    topologySpreadConstraints: [ZONE_SPREAD],
    controller: {
      // The chart's digest would win over another tag, and a mirror that was pushed anew has another.
      image: isOtherImage ? { tag: installation.dialect.version, digest: '' } : undefined,
      resources: { requests: { cpu: '250m', memory: '512Mi' } },
    },
    settings: {
      clusterName: facts.name,
      clusterEndpoint: facts.endpoint,
      interruptionQueue: queueName,
      isolatedVPC: installation.isIsolated,
      reservedENIs: reservedInterfaces(context.state.cni) || undefined,
      featureGates: { staticCapacity: installation.staticPools.length > 0 || undefined },
    },
  };
}

/** Why the user's feature gates would leave a pool without nodes, if they would. */
export function whyGateBlocks({ staticPools }: Installation, raw: DataMap): string | false {
  const gate = valueAt(raw, 'settings.featureGates.staticCapacity');
  return (
    gate === false &&
    staticPools.length > 0 &&
    `values.settings.featureGates.staticCapacity (${show(gate)}) would leave ${staticPools[0].node.path}, which has replicas, with no nodes. Remove it.`
  );
}
