// One release in each stack holds the device plugins that the stack's capacity needs.
import { Construct } from 'constructs';
import type { ClusterContext } from '../../context/context';
import { hasWayToPublicImages } from '../../context/public-images';
import { warnAtPlan } from '../../core/blocks';
import { Checks, validate } from '../../core/checks';
import { type DataMap, sortedBy } from '../../core/data';
import { type Condition, deferred, hcl } from '../../core/expression';
import { matches, not } from '../../core/logic';
import { derivedName } from '../../core/names';
import { isDeclared, originOf } from '../../core/origin';
import type { Resource } from '../../core/resource';
import { knownSubnets } from '../../core/subnets';
import { installObjects } from '../../helm/objects';
import type { Device, Hardware, OsFamily } from '../../os/family';
import { type NodeMatch, pluginObjects } from './objects';
import { installedNames, isAmong } from './own-plugins';
import { PLUGINS, type Plugin } from './plugins';
import { hasKnownRegistry } from './registry';

/** The nodes of one group or pool, as one plugin's DaemonSet finds them. */
export interface Selection {
  readonly matches: NodeMatch[];
  /** A resource whose attribute the matches hold. */
  readonly after?: Resource;
  /** Why they would find other nodes too, with the remedy. */
  readonly warning?: string;
}

export interface PluginRequest {
  readonly construct: Construct;
  readonly device: Device;
  readonly subnetIds?: string[];
  /** Called at synth. */
  select(): Selection;
}

/** China and the isolated partitions. */
const FAR_FROM_PUBLIC_REGISTRIES = /^(cn|\w+-iso[a-z]?)-/;

/** The devices of such nodes that pods cannot request until a plugin is installed. */
export function devicesWithoutPlugin(
  os: OsFamily,
  accelerators: Hardware['accelerator'][],
  usesEfa: boolean,
): Device[] {
  return os.installablePlugins.filter((device) => (device === 'efa' ? usesEfa : accelerators.includes(device)));
}

export function requestPlugin(context: ClusterContext, request: PluginRequest): void {
  if (context.facts.installsDevicePlugins) {
    context.shared('DevicePlugins', (id) => new DevicePlugins(context, id)).add(request);
  }
}

class DevicePlugins extends Construct {
  private readonly requests: PluginRequest[] = [];
  /** Ends every name, since each stack has its own objects. */
  private readonly suffix = derivedName(this, 10).slice(-8);
  private installed?: { readonly releases: number; readonly names: Set<string> };

  public constructor(
    private readonly context: ClusterContext,
    id: string,
  ) {
    super(context.scope, id);
    const standsFor = (): Resource[] => this.due().flatMap((request) => request.select().after ?? []);
    installObjects(this, 'Release', context, {
      name: `device-plugins-${this.suffix}`,
      objects: deferred(() => this.objects()),
      stage: 'addons',
      after: [{ addresses: () => [], standsFor }],
      // A node that is starting or broken, or an image that is slow to come, must not fail an apply.
      wait: false,
      exists: () => this.due().length > 0,
    });
  }

  public add(request: PluginRequest): void {
    const { construct, device } = request;
    if (!this.requests.some((each) => each.device === device)) {
      this.warnOfRegion(device);
    }
    this.requests.push(request);
    validate(construct, () => {
      const warnings = this.isOurs(device)
        ? [request.select().warning, closedNetworkWarning(this.context, request)]
        : [];
      warnings.forEach((warning) => warning && new Checks(construct).warnOnce(warning));
      return false;
    });
  }

  private isOurs(device: Device): boolean {
    // Every resource that waits for this one asks, so the stacks are searched again only if they have grown.
    const releases = this.context.inEveryStack.reduce((total, each) => total + each.releases.length, 0);
    if (this.installed?.releases !== releases) {
      this.installed = { releases, names: installedNames(this.context) };
    }
    return !isAmong(this.installed.names, PLUGINS[device]);
  }

  private due(): PluginRequest[] {
    return this.requests.filter(({ construct, device }) => this.isOurs(device) && isDeclared(construct));
  }

  private objects(): DataMap[] {
    const due = sortedBy(this.due(), ({ construct, device }) => `${device} ${originOf(construct)}`);
    return [...Map.groupBy(due, ({ device }) => device)].flatMap(([device, requests]) => {
      const nodes = requests.map((request) => request.select().matches);
      return pluginObjects(this.context.aws, PLUGINS[device], `${device}-device-plugin-${this.suffix}`, nodes);
    });
  }

  /** At synth if the provider states its region, and otherwise at plan. */
  private warnOfRegion(device: Device): void {
    const { aws, scope } = this.context;
    const plugin = PLUGINS[device];
    const isServed = (region: string): Condition =>
      plugin.publicRegistry ? not(matches(region, FAR_FROM_PUBLIC_REGISTRIES)) : hasKnownRegistry(region);
    const message = (region: string): string => outOfReach(plugin, `Nodes in ${region} may not reach`);
    const checks = new Checks(scope);
    validate(this, () => {
      const region = aws.statedRegion;
      return region && this.isOurs(device) && !isServed(region) ? void checks.warnOnce(message(region)) : false;
    });
    const isDue = (): boolean => !aws.statedRegion && this.isOurs(device);
    warnAtPlan(this, `Reach-${device}`, hcl`${isServed(aws.region)}`, checks.located(message(aws.region)), isDue);
  }
}

function closedNetworkWarning(
  { state }: ClusterContext,
  { device, subnetIds = [] }: PluginRequest,
): string | undefined {
  const plugin = PLUGINS[device];
  const isClosed = plugin.publicRegistry && knownSubnets(subnetIds).some(({ reach }) => reach !== 'internet');
  return isClosed && !hasWayToPublicImages(state) ? outOfReach(plugin, "The nodes' subnets have no way to") : undefined;
}

function outOfReach({ title, publicRegistry, image, resource, chart }: Plugin, start: string): string {
  return (
    `${start} ${publicRegistry ?? "EKS's registry in us-west-2"} for the ${title} device plugin, without which no pod gets ${resource}. ` +
    `Copy ${image} to your ECR, and install the chart ${chart} with that image as a HelmRelease, which takes the place of this one.`
  );
}
