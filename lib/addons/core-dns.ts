import { TerraformStack } from 'cdktf';
import { Construct } from 'constructs';
import type { Compute, Pod } from '../context/compute';
import type { ClusterContext } from '../context/context';
import { whyUnhosted } from '../context/hosts';
import { validate } from '../core/checks';
import { existsOnlyIf } from '../core/existence';
import { sharedIfAny } from '../core/shared';
import { CORE_DNS, CORE_DNS_POD } from './addon-catalog';
import { configuredPod, installAddon } from './addon-install';
import { configurationOf } from './configuration-text';
import { type CoreDnsOptions, dnsConfiguration } from './core-addon-props';

const PLACEMENT = 'placement of CoreDNS';

export function placeCoreDns(home: ClusterContext, options?: CoreDnsOptions): void {
  home.shared(PLACEMENT, () => new CoreDnsPlacement(home, options));
}

/** Undefined if CoreDNS does not come with the cluster. */
export function coreDnsOf({ home }: ClusterContext): CoreDnsPlacement | undefined {
  return sharedIfAny(home.scope, PLACEMENT);
}

/** EKS waits in vain for a CoreDNS that has no node, so it is installed with its first hosts, in their stack. */
class CoreDnsPlacement {
  private readonly pod: Pod;

  public constructor(
    private readonly home: ClusterContext,
    private readonly options: CoreDnsOptions = {},
  ) {
    this.pod = configuredPod(CORE_DNS_POD, configurationOf(options));
    this.offerIn(home);
    home.inOtherStacks((context) => this.offerIn(context));
    validate(home.scope, () => this.problem());
  }

  /** Declares the add-on in one stack. It is created only in the stack that is chosen at synth. */
  public offerIn(context: ClusterContext): void {
    const scope = new Construct(context.scope, 'CoreDns');
    existsOnlyIf(scope, () => this.isIn(context));
    installAddon(scope, context, {
      name: CORE_DNS,
      version: this.options.version,
      configuration: dnsConfiguration(this.options),
      configurationText: this.options.configurationText,
      isOnFargate: () => this.isOnFargateIn(context),
    });
  }

  /** Whether this stack installs CoreDNS and has only Fargate to run it on. */
  public isOnFargateIn(context: ClusterContext): boolean {
    const isNodeHere = (each: Compute): boolean => each.kind !== 'fargate' && this.isHostIn(each, context.aws.stack);
    return this.isIn(context) && !this.home.state.compute.all.some(isNodeHere);
  }

  private isIn({ aws }: ClusterContext): boolean {
    const hostsIn = (stack: TerraformStack): boolean =>
      this.home.state.compute.all.some((each) => this.isHostIn(each, stack));
    return (
      this.isWanted() && hostsIn(aws.stack) && (aws.stack === this.home.aws.stack || !hostsIn(this.home.aws.stack))
    );
  }

  /** Auto Mode's nodes have DNS built in. */
  private isWanted(): boolean {
    const { compute, facts } = this.home.state;
    return (
      !facts.hasAutoMode || compute.hasOwnNodes || compute.fargate.length > 0 || Object.keys(this.options).length > 0
    );
  }

  /** Any Fargate profile will do: one is added for CoreDNS if none selects it. */
  private isHost(compute: Compute): boolean {
    return compute.kind === 'fargate' || compute.nodesFor(this.pod) > 0;
  }

  private isHostIn(compute: Compute, stack: TerraformStack): boolean {
    return TerraformStack.of(compute.construct) === stack && this.isHost(compute);
  }

  private problem(): string | undefined {
    const { home } = this;
    const { compute } = this.home.state;
    const stacks = new Set(
      compute.all.filter((each) => this.isHost(each)).map((each) => TerraformStack.of(each.construct)),
    );
    if (!this.isWanted() || stacks.has(home.aws.stack) || stacks.size === 1) {
      return undefined;
    }
    const optOut = 'set coreAddons.coreDns.enabled to false';
    if (stacks.size > 1) {
      const names = [...stacks].map((stack) => `"${stack.node.id}"`).join(' and ');
      return `CoreDNS has no nodes in stack "${home.aws.stack.node.id}" and could go to ${names}. To choose, ${optOut} and declare an Addon named "${CORE_DNS}" in one of them.`;
    }
    const isConfigured = Object.keys(this.options).length > 0;
    return compute.all.length > 0 || isConfigured
      ? `${whyUnhosted(home, { title: 'CoreDNS', pod: this.pod, mayUsePools: false })} If its nodes are declared elsewhere, ${optOut} and install it there.`
      : undefined;
  }
}
