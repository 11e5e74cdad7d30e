import { type Listener, listen } from '../e2e/daemon';
import { KubernetesApi } from '../e2e/kubernetes';
import { placeOf } from '../regions';
import { AUTO_SCALING_ACTIONS } from './auto-scaling';
import { launchForPool } from './capacity';
import { Catalog } from './catalog';
import type { StackRecord } from './cloudformation';
import { EKS_OPERATIONS } from './eks';
import { type ClusterRecord, find, type GroupRecord, type Region } from './model';
import { Moto } from './moto';
import { elements } from './protocol';
import { answer } from './proxy';

/** A mock AWS account on loopback, with the handles that tests turn. */
export class Account {
  readonly catalog = new Catalog();
  /** The role that runs Terraform, with its path if it has one. Set it to act as someone else. */
  caller = 'deployer';
  /** Set this when a CNI other than AWS's is installed, or managed groups are refused. */
  customCni = false;
  /** How long an access policy takes to reach Kubernetes. */
  accessDelaySeconds = 0;
  /** By role name, then policy name. */
  readonly inlinePolicySizes = new Map<string, Record<string, number>>();
  /** The trust anchors and profiles of IAM Roles Anywhere, by their ARNs. */
  readonly rolesAnywhere = new Map<string, any>();
  /** CloudFormation's, which a test puts here beside the resources that they stand for. */
  readonly stacks: StackRecord[] = [];
  moto!: Moto;

  private readonly regions = new Map<string, Region>();
  private readonly done = new Map<string, Promise<unknown>>();
  private readonly apis: KubernetesApi[] = [];
  private listener?: Listener;

  /** The helpers work in `home` unless they are given a region. */
  constructor(readonly home: string) {}

  async start(): Promise<void> {
    this.moto = await Moto.start();
    this.listener = await listen((request, body) => answer(this, request, body));
  }

  async stop(): Promise<void> {
    await Promise.all([this.listener?.close(), this.moto?.stop(), ...this.apis.map((api) => api.stop())]);
  }

  get endpoint(): string {
    return this.listener!.origin;
  }

  callerArn(region = this.home): string {
    return placeOf(region).arn('iam', `role/${this.caller}`);
  }

  region(name = this.home): Region {
    if (!this.regions.has(name)) {
      this.regions.set(name, { ...placeOf(name), account: this, clusters: new Map(), groups: new Map() });
    }
    return this.regions.get(name)!;
  }

  /** What EKS holds for a cluster: its groups, add-ons and entries, and its API server. */
  cluster(name: string, region?: string): ClusterRecord {
    return find(this.region(region).clusters, name);
  }

  /** The one Auto Scaling group, of a managed or a self-managed node group, whose name holds `part`. */
  group(part: string, region?: string): GroupRecord {
    const { groups } = this.region(region);
    const names = [...groups.keys()].filter((name) => name.toLowerCase().includes(part.toLowerCase()));
    if (names.length !== 1) throw new Error(`Expected one group named like "${part}" in [${[...groups.keys()]}]`);
    return groups.get(names[0])!;
  }

  /** Sets a group's size as cluster-autoscaler does. */
  resize(part: string, size: number, region?: string): void {
    const { AutoScalingGroupName } = this.group(part, region).settings;
    this.autoScaling('SetDesiredCapacity', { AutoScalingGroupName, DesiredCapacity: size }, region);
  }

  /** Adds a node to one of Karpenter's pools. */
  launchForPool(cluster: string, pool: string, type: string): Promise<void> {
    return launchForPool(this.cluster(cluster), this.region(), pool, type);
  }

  /** Calls EKS, rules and all, with the input that the SDK takes. */
  async eks(operation: keyof typeof EKS_OPERATIONS, input: object, region?: string): Promise<any> {
    return EKS_OPERATIONS[operation][1](input as any, this.region(region));
  }

  /** Calls Auto Scaling, rules and all, with the input that the SDK takes. */
  autoScaling(action: keyof typeof AUTO_SCALING_ACTIONS, input: object, region?: string): any {
    return AUTO_SCALING_ACTIONS[action](input, this.region(region));
  }

  /** Subnets that exist, for a stack that looks them up. Others can do with placeholders. */
  async subnetIds(region = this.home): Promise<string[]> {
    return elements(await this.moto.query('ec2', region, 'DescribeSubnets'), 'subnetId').slice(0, 3);
  }

  /** The clusters, groups, launch templates and instance profiles that exist: none after a clean destroy. */
  async leftovers(): Promise<string[]> {
    const lists = [...this.regions.values()].map(async ({ region, clusters, groups }) => [
      ...clusters.keys(),
      ...groups.keys(),
      ...elements(await this.moto.query('ec2', region, 'DescribeLaunchTemplates'), 'launchTemplateName'),
      ...elements(await this.moto.query('iam', region, 'ListInstanceProfiles'), 'InstanceProfileName'),
    ]);
    return [...(await Promise.all(lists)).flat(), ...this.rolesAnywhere.keys()];
  }

  async newKubernetes(...settings: Parameters<typeof KubernetesApi.create>): Promise<KubernetesApi> {
    const api = await KubernetesApi.create(...settings);
    this.apis.push(api);
    return api;
  }

  /** The control planes that something has called. */
  get clustersInUse(): KubernetesApi[] {
    const clusters = [...this.regions.values()].flatMap((region) => [...region.clusters.values()]);
    return clusters.map(({ kubernetes }) => kubernetes).filter(({ isStarted }) => isStarted);
  }

  /** Answers `aws eks get-token`. The token is the principal, whose access the API server asks about at each call. */
  async issueToken(flags: { 'cluster-name': string; region?: string; 'role-arn'?: string }): Promise<object> {
    if (!flags.region) throw new Error('You must specify a region');
    await this.cluster(flags['cluster-name'], flags.region).kubernetes.start();
    return { token: flags['role-arn'] ?? this.callerArn(flags.region) };
  }

  /** A failure is not kept: one call that a busy moto dropped would leave a cluster without Nodes for good. */
  once<T>(key: string, task: () => Promise<T>): Promise<T> {
    if (!this.done.has(key)) {
      const attempt = task();
      this.done.set(key, attempt);
      attempt.catch(() => this.done.delete(key));
    }
    return this.done.get(key) as Promise<T>;
  }
}
