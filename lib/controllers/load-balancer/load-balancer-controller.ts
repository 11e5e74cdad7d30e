import type { Release } from '@cdktf/provider-helm/lib/release';
import type { Construct } from 'constructs';
import { VPC_CNI } from '../../addons/addon-catalog';
import { contextOf } from '../../context/cluster-base';
import type { ClusterContext } from '../../context/context';
import { controllerTags, inheritingTags } from '../../context/controller-tags';
import { Checks } from '../../core/checks';
import { Component } from '../../core/component';
import { type DataMap, isMap, mapValues, merge, valueAt, withValueAt } from '../../core/data';
import { betweenYamlQuotes, throughTpl } from '../../core/encode';
import { deferred } from '../../core/expression';
import { InheritedTags } from '../../core/inherited-tags';
import { equal, stringOf } from '../../core/logic';
import { readProps, struct } from '../../core/readers';
import { installChartCrds } from '../../helm/chart-crds';
import { Controller } from '../../helm/controller';
import { CONTROLLER_FIELDS, type ControllerProps } from '../../helm/props';
import { keepInPlace } from '../../helm/release';
import { loadBalancerStatements } from '../../iam/permissions/load-balancer';
import type { IRole } from '../../iam/role';
import { granteeIn } from '../../identity/grantee';
import { strategyFor } from '../../kubernetes/rollout';
import { CRITICAL_ADDONS } from '../../kubernetes/taints';
import { CHART, NAME, PLACEHOLDERS, VALUES } from './upstream';

/** Props of `LoadBalancerController`. */
export interface LoadBalancerControllerProps extends ControllerProps {}

const TAGS_PROP = 'values.defaultTags';

const PROPS = struct<LoadBalancerControllerProps>(CONTROLLER_FIELDS);

const POD_LABELS = { 'app.kubernetes.io/name': NAME, 'app.kubernetes.io/instance': NAME };
const TOLERATIONS = [CRITICAL_ADDONS];

/** AWS's controller that makes load balancers for Ingresses, Services and Gateways. Later releases wait for it. */
export class LoadBalancerController extends Component {
  /** The controller's role. */
  public readonly role: IRole;

  /** The provider's own object for the release, for settings that have no prop here. */
  public readonly release: Release;

  public constructor(scope: Construct, id: string, props: LoadBalancerControllerProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const options = readProps(checks, PROPS, props);
    const context = contextOf(options.cluster, this);
    const controller = new Controller(checks, context, options, {
      title: 'the load balancer controller',
      name: NAME,
      chart: CHART,
      onePer: 'cluster',
      pod: { labels: POD_LABELS, tolerations: TOLERATIONS },
      schema: VALUES,
      read: (its, raw) => {
        const tags = controllerTags(its, context, TAGS_PROP, raw.defaultTags);
        return { ...printable(raw), defaultTags: deferred(() => inherit(tags)) };
      },
    });
    const { defaultTags } = merge(options.values, options.sensitiveValues);
    const inherit = inheritingTags(checks, InheritedTags.at(this, context.aws), TAGS_PROP, defaultTags);

    const { chart, values } = controller;
    const grantee = granteeIn(this, context);
    const vpcId = grantee.vpcId();
    const identity = controller.bind({ statements: loadBalancerStatements(grantee) });
    const crds = installChartCrds(this, context, {
      name: 'cdktf-eks-load-balancer-crds',
      chart,
      placeholders: PLACEHOLDERS,
      owner: () => this.release,
      after: this._after,
      stage: 'webhooks',
      timeoutSeconds: options.timeoutSeconds,
    });
    const ours = (): DataMap => ({
      ...defaultValues(context, values),
      // One hop to the instance's metadata hides the region and the VPC from pods.
      region: context.aws.region,
      vpcId,
      clusterName: context.facts.name,
      // With no wait, later releases would meet a webhook that has no pod yet, and could create no Service.
      serviceMutatorWebhookConfig: options.wait === false ? { failurePolicy: 'Ignore' } : undefined,
    });
    // On the host's network, two pods cannot share a node.
    const nodesNeeded = (): number =>
      (values.hostNetwork ?? ours().hostNetwork) === true && values.replicaCount !== 1 ? 2 : 1;
    const release = controller.install(identity, {
      stage: 'webhooks',
      values: ours,
      dependsOn: [crds],
      tenant: () => ({ nodesNeeded: nodesNeeded() }),
    });
    const harm = 'the controller with its IngressClass, which puts the load balancers of its Ingresses at risk';
    keepInPlace(release, 'namespace', harm, 'Or, while it has no Ingress');
    this.role = identity.role;
    this.release = release.element;
  }
}

function defaultValues({ aws, facts, state }: ClusterContext, values: DataMap): DataMap {
  const hasVpcAddresses = facts.isExisting || facts.hasAutoMode === true || state.hasAddon(VPC_CNI);
  // Neither load balancers nor the API server can reach a pod on an overlay network.
  const reach = hasVpcAddresses ? { defaultTargetType: 'ip' } : { hostNetwork: true };
  // The controller waits in vain for these services where they do not exist or cannot be reached.
  const firewalls = state.isIsolated
    ? { enableShield: false, enableWaf: false, enableWafv2: false }
    : { enableShield: equal(aws.partition, 'aws') };
  return {
    ...reach,
    ...firewalls,
    updateStrategy: strategyFor({ ...reach, ...values }, values.updateStrategy),
    // Otherwise each upgrade makes a new certificate, and the webhook fails until its pods have read that.
    keepTLSSecret: true,
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    tolerations: TOLERATIONS,
    // A budget takes one bound, so ours gives way to the user's.
    podDisruptionBudget: values.podDisruptionBudget ? undefined : { maxUnavailable: 1 },
    resources: { requests: { cpu: '100m', memory: '128Mi' } },
  };
}

/** The user's values, made safe for the ways in which the chart prints them. */
function printable(values: DataMap): DataMap {
  const escapes: Record<string, (text: string) => string> = {
    'serviceAccount.annotations': throughTpl,
    env: betweenYamlQuotes,
  };
  return Object.entries(escapes).reduce((result, [path, escape]) => {
    const map = valueAt(result, path);
    const convert = (value: unknown): unknown =>
      value === null || value === undefined ? value : escape(stringOf(value));
    return isMap(map) ? withValueAt(result, path, mapValues(map, convert)) : result;
  }, values);
}
