import type { Construct } from 'constructs';
import { Checks } from '../../core/checks';
import { COMPONENT_FIELDS, Component, type ComponentProps } from '../../core/component';
import { readProps, struct, text } from '../../core/readers';
import { knownByTraits } from '../../core/renames';
import { sameInEveryCopy } from '../../core/shared';
import { MACHINE_FIELDS, type MachineOptions } from '../../nodes/node-options';
import { type InstalledClass, planClass } from './class-install';
import { classSpec } from './class-spec';
import { keepName, sharedClassesIn } from './edit-rules';
import { contextAfter, installationIn, karpenterProp, nameOf, poolOrClassName } from './installation';
import type { Karpenter } from './karpenter';

/** Props of `KarpenterNodeClass`. */
export interface KarpenterNodeClassProps extends MachineOptions, ComponentProps {
  /** The Karpenter that launches the nodes. */
  readonly karpenter: Karpenter;

  /**
   * The name of the EC2NodeClass. It cannot change.
   * @default - from the construct's id: `LargeDisk` gives `large-disk`
   */
  readonly name?: string;

  /**
   * The name of an instance profile made elsewhere. State the role inside it as `role`.
   * @default - one is made
   */
  readonly instanceProfile?: string;

  /**
   * Raw fields of the EC2NodeClass's `spec`. Maps merge and lists replace.
   * @default - none
   */
  readonly spec?: Record<string, unknown>;
}

export const instanceProfileName = text({
  pattern: /^[\w+=,.@-]+$/,
  expected: "an instance profile's name, not its ARN",
  maxLength: 128,
  trustTokens: true,
});

/** A description of machines that several pools share. A pool that is given none makes its own. */
export class KarpenterNodeClass extends Component {
  /** The name of the EC2NodeClass. */
  public readonly name: string;

  /** @internal */
  public readonly _class: InstalledClass;

  public constructor(scope: Construct, id: string, props: KarpenterNodeClassProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const installation = installationIn(checks, props);
    const reader = struct<KarpenterNodeClassProps>({
      ...COMPONENT_FIELDS,
      ...MACHINE_FIELDS,
      karpenter: karpenterProp(),
      name: poolOrClassName,
      instanceProfile: instanceProfileName,
      spec: classSpec(installation.dialect),
    });
    const options = readProps(checks, reader, props);
    this.name = nameOf(this, options.name);
    const request = { name: this.name, options, raw: options.spec, rawProp: 'spec' };
    const context = contextAfter(this, installation);
    const planned = planClass(checks, context, installation, request);
    checks.done();

    const { diskSizeGiB, disk, kubelet, architecture, accelerator, spec } = options;
    knownByTraits(
      this,
      'node class',
      options.name,
      planned.os.name,
      diskSizeGiB,
      disk,
      kubelet,
      architecture,
      accelerator,
      spec,
    );
    keepName(planned.install(this, this._after), 'EC2NodeClass', this.name);
    sharedClassesIn(context).push(this);
    this._class = planned;
  }
}

sameInEveryCopy('KarpenterNodeClass', KarpenterNodeClass);
