import type { HelmProvider } from '@cdktf/provider-helm/lib/provider';
import type { ITerraformDependable } from 'cdktf';
import type { Construct } from 'constructs';
import { Checks } from '../core/checks';
import { Component } from '../core/component';
import { refuseCycles } from '../core/cycles';
import type { Completable } from '../core/depends-on';
import { originOf } from '../core/origin';
import { objectThat, required } from '../core/readers';
import { knownByCluster } from '../core/renames';
import { type Dependency, createData } from '../core/resource';
import type { KubeconfigOptions, KubernetesProviderSettings } from './client-settings';
import { kubeconfigFor, kubernetesProviderSettings, providersKubeconfig } from './clients';
import type { ICluster } from './cluster';
import type { ClusterContext } from './context';

/** What new and existing clusters share. */
export abstract class ClusterBase extends Component implements ICluster {
  /** @internal */
  public abstract readonly _context: ClusterContext;

  public get name(): string {
    return this._context.facts.nameOnceCreated;
  }

  public get arn(): string {
    return this._context.clusterArn;
  }

  public get version(): string {
    return this._context.facts.version;
  }

  public get endpoint(): string {
    return this._context.facts.endpoint;
  }

  public get certificateAuthority(): string {
    return this._context.facts.certificateAuthority;
  }

  public get serviceCidr(): string {
    return this._context.facts.serviceCidr;
  }

  public get ipFamily(): string {
    return this._context.facts.ipFamily;
  }

  public get securityGroupId(): string {
    return this._context.facts.securityGroupId;
  }

  public get subnetIds(): string[] {
    return this._context.facts.subnetIds;
  }

  public get vpcId(): string {
    return this.stated('vpcId', this._context.facts.vpcId);
  }

  public get oidcIssuerUrl(): string {
    return `https://${this.stated('oidcProviderArn', this._context.facts.oidc).issuerHostAndPath}`;
  }

  public get oidcProviderArn(): string {
    const { arnOnceCreated, providerArn } = this.stated('oidcProviderArn', this._context.facts.oidc);
    this._context.state.credentials.push({ usesIrsa: () => true, usesPodIdentity: () => false });
    return arnOnceCreated ?? providerArn;
  }

  public get helmProvider(): HelmProvider {
    return this._context.helmProvider;
  }

  public get kubeconfig(): string {
    return providersKubeconfig(this._context);
  }

  public kubeconfigFor(options: KubeconfigOptions = {}): string {
    return kubeconfigFor(this._context, options);
  }

  public kubernetesProviderSettings(scope: Construct): KubernetesProviderSettings {
    return kubernetesProviderSettings(contextIn(this, scope));
  }

  public helmProviderIn(scope: Construct): HelmProvider {
    return contextIn(this, scope).helmProvider;
  }

  public readyIn(scope: Construct): ITerraformDependable {
    const context = contextIn(this, scope);
    return context === this._context ? this : context.shared('Ready', (id) => readyMarker(context, id));
  }

  /** @internal */
  public _completion(): Dependency[] {
    return this._context.readiness;
  }

  /** @internal */
  protected get _forParts(): Dependency[] {
    return [];
  }

  private stated<T>(prop: string, value: T | undefined): T {
    if (value === undefined) {
      throw new Error(new Checks(this).located(`${prop} is not known. Pass it to Cluster.fromAttributes.`));
    }
    return value;
  }
}

export function isCluster(value: object): boolean {
  return '_context' in value;
}

/** Reads the `cluster` prop. */
export const clusterProp = required(
  objectThat<ICluster>(isCluster, 'a Cluster, or the result of Cluster.fromName or Cluster.fromAttributes'),
);

/** The cluster as the stack of a construct that is declared on it sees it. */
export function contextOf(cluster: ICluster, construct: Construct): ClusterContext {
  const context = contextIn(cluster, construct);
  knownByCluster(construct, originOf(cluster));
  return context;
}

function contextIn(cluster: ICluster, scope: Construct): ClusterContext {
  if (scope?.node?.root !== cluster.node.root) {
    const checks = new Checks(scope?.node ? scope : cluster);
    checks.refuse(`cluster (${cluster.node.path}) belongs to another app. Use Cluster.fromName in this one.`);
    checks.done();
  }
  return (cluster as ClusterBase)._context.seenFrom(scope);
}

function readyMarker({ scope, readiness }: ClusterContext, id: string): Completable {
  refuseCycles(scope);
  return { fqn: createData(scope, id, {}, { dependsOn: readiness }).fqn, _completion: () => readiness };
}
