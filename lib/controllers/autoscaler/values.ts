// Turns props and raw values into the chart's values, around the ways in which the chart prints them.
import type { ClusterContext } from '../../context/context';
import { type Checks, show } from '../../core/checks';
import {
  type DataMap,
  clashes,
  isMap,
  mapLeaves,
  mapValues,
  merge,
  nonEmpty,
  valueAt,
  withValueAt,
} from '../../core/data';
import { betweenYamlQuotes, throughTpl, yamlString } from '../../core/encode';
import { converted, matches } from '../../core/logic';
import { listOf, mapOf, scalar, text } from '../../core/readers';
import { isToken } from '../../core/tokens';
import { refuseRoleAnnotation } from '../../helm/values';
import { strategyFor } from '../../kubernetes/rollout';
import { CRITICAL_ADDONS } from '../../kubernetes/taints';
import { argumentValues, extraArguments } from './arguments';
import type { ClusterAutoscalerProps } from './props';
import { startupTaintArguments } from './startup-taints';

export const RELEASE_NAME = 'cluster-autoscaler';
export const TOLERATIONS = [CRITICAL_ADDONS];

/** Printed unquoted, and through `tpl`. */
const UNQUOTED_MAPS = ['rbac.annotations', 'rbac.serviceAccount.annotations'];

/** Dumped as YAML and then run through `tpl`. Prometheus' own templates use the same braces. */
const TEMPLATED = [
  'extraObjects',
  'prometheusRule.rules',
  'serviceMonitor.relabelings',
  'serviceMonitor.metricRelabelings',
];

const READS_AS_BOOLEAN_OR_NUMBER = /^([\d.][^/]*|y|n|yes|no|on|off|true|false|null)$/i;

const EXPANDER = '(random|most-pods|least-waste|least-nodes|priority|grpc)';

/** The user's part of the values, from typed props and raw values alike. Refuses what would be lost. */
export function usersValues(checks: Checks, props: ClusterAutoscalerProps): DataMap {
  const { values: raw = {}, priorities, serviceAccountAnnotations, deploymentAnnotations } = props;
  const typed = {
    podAnnotations: props.podAnnotations,
    deployment: deploymentAnnotations && { annotations: deploymentAnnotations },
    rbac: serviceAccountAnnotations && { serviceAccount: { annotations: serviceAccountAnnotations } },
    expanderPriorities: nonEmpty(priorities),
    extraArgs: props.extraArgs,
  };
  const readRaw = { ...raw, extraArgs: extraArguments(raw.extraArgs ?? {}, 'values.extraArgs', checks) };
  clashes(typed, readRaw).forEach((path) => checks.refuse(`values.${path} contradicts a typed prop. Keep one.`));
  refuseRoleAnnotation(checks, { serviceAccountAnnotations }, 'serviceAccountAnnotations');

  const { extraArgs, customArgs, extraEnv, ...values } = merge(typed, readRaw);
  const hasPriorities = values.expanderPriorities !== undefined;
  const defaults = {
    'balance-similar-node-groups': 'true',
    expander: hasPriorities ? 'priority,least-waste' : 'least-waste',
  };
  const allArguments = { ...defaults, ...(extraArgs as object) };
  checkExpander(checks, allArguments.expander ?? '', hasPriorities);
  const environment = mapOf(text({ pattern: /^[A-Za-z_]\w*$/, expected: "a variable's name" }), scalar)(
    extraEnv ?? {},
    'values.extraEnv',
    checks,
  );
  return merge(
    printable(checks, values),
    argumentValues(allArguments, listOf(text())(customArgs ?? [], 'values.customArgs', checks)),
    {
      extraEnv: nonEmpty(mapValues(environment ?? {}, betweenYamlQuotes)),
      // The chart's default for the other bound would stop it from rendering.
      podDisruptionBudget: valueAt(raw, 'podDisruptionBudget.minAvailable')
        ? { maxUnavailable: valueAt(raw, 'podDisruptionBudget.maxUnavailable') ?? null }
        : undefined,
    },
  );
}

/** Where `sensitiveValues` end up: a flag may move to `customArgs`, and loses any dashes in front. */
export function secretsOf({ sensitiveValues }: ClusterAutoscalerProps): DataMap | undefined {
  return sensitiveValues?.extraArgs ? { ...sensitiveValues, extraArgs: true, customArgs: true } : sensitiveValues;
}

/** The values that must agree with the cluster, and our defaults. */
export function ourValues({ aws, facts, state }: ClusterContext, tag: string, users: DataMap): DataMap {
  return {
    fullnameOverride: RELEASE_NAME,
    cloudProvider: 'aws',
    awsRegion: aws.region,
    autoDiscovery: { clusterName: facts.name },
    image: { tag },
    extraArgs: startupTaintArguments(state),
    // Left to the chart, `podLabels` would enter the selector, which can never change.
    deployment: { selector: { 'app.kubernetes.io/instance': RELEASE_NAME } },
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    tolerations: TOLERATIONS,
    updateStrategy: strategyFor(users, users.updateStrategy),
    resources: { requests: { cpu: '100m', memory: '300Mi' } },
  };
}

function checkExpander(checks: Checks, expander: string, hasPriorities: boolean): void {
  checks.require(
    matches(expander, new RegExp(`^${EXPANDER}(,${EXPANDER})*$`)),
    () =>
      `extraArgs.expander (${show(expander)}) must be any of ${EXPANDER.slice(1, -1).split('|').join(', ')}, joined by commas with no spaces.`,
  );
  checks.require(
    !hasPriorities || matches(expander, /priority/),
    () =>
      `priorities would have no effect with extraArgs.expander (${show(expander)}). Add "priority" to it, or leave it out.`,
  );
}

function printable(checks: Checks, input: DataMap): DataMap {
  let values = input;
  for (const path of UNQUOTED_MAPS) {
    const map = valueAt(values, path);
    if (isMap(map)) {
      const entries = Object.entries(map).filter(([, value]) => value !== null);
      const quoted = entries.map(([key, value]) => [
        READS_AS_BOOLEAN_OR_NUMBER.test(key) ? `"${key}"` : key,
        converted(value, (item) => yamlString(String(item))),
      ]);
      values = withValueAt(values, path, Object.fromEntries(quoted));
    } else if (isToken(map)) {
      checks.refuse(`values.${path} (a token) must be a map whose keys are known at synth. Write out its entries.`);
    }
  }
  for (const path of TEMPLATED.filter((each) => valueAt(values, each) !== undefined)) {
    values = withValueAt(
      values,
      path,
      mapLeaves(valueAt(values, path), (leaf) =>
        typeof leaf === 'string' && leaf.includes('{{') ? throughTpl(leaf) : leaf,
      ),
    );
  }
  return values;
}
