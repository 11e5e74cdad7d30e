import type { Construct } from 'constructs';
import type { ICluster } from '../../context/cluster';
import { clusterProp, contextOf } from '../../context/cluster-base';
import { Checks } from '../../core/checks';
import { COMPONENT_FIELDS, Component, type ComponentProps } from '../../core/component';
import { readProps } from '../../core/readers';
import { knownByTraits } from '../../core/renames';
import { sameInEveryCopy } from '../../core/shared';
import { keepName } from '../karpenter/edit-rules';
import { nameOf, poolOrClassName } from '../karpenter/installation';
import { type AutoModeClass, planClass } from './class-install';
import { type AutoModeMachineOptions, machineFields, propsOfAutoMode } from './class-options';
import { classSpec } from './class-spec';
import { requireAutoMode } from './cluster-rules';
import { AutoModeDialect } from './dialect';

/** Props of `AutoModeNodeClass`. */
export interface AutoModeNodeClassProps extends AutoModeMachineOptions, ComponentProps {
  /** A cluster that runs Auto Mode. */
  readonly cluster: ICluster;

  /**
   * The name of the NodeClass. It cannot change.
   * @default - from the construct's id: `LargeDisk` gives `large-disk`
   */
  readonly name?: string;

  /**
   * Raw fields of the NodeClass's `spec`. Maps merge and lists replace.
   * @default - none
   */
  readonly spec?: Record<string, unknown>;
}

/** A description of Auto Mode's machines that several pools share. A pool that is given none makes its own. */
export class AutoModeNodeClass extends Component {
  /** The name of the NodeClass. */
  public readonly name: string;

  /** @internal */
  public readonly _class: AutoModeClass;

  public constructor(scope: Construct, id: string, props: AutoModeNodeClassProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const dialect = new AutoModeDialect();
    const reader = propsOfAutoMode<AutoModeNodeClassProps>({
      ...COMPONENT_FIELDS,
      ...machineFields(),
      cluster: clusterProp,
      name: poolOrClassName,
      spec: classSpec(dialect),
    });
    const options = readProps(checks, reader, props);
    const { diskSizeGiB, disk, spec } = options;
    const context = contextOf(options.cluster, this);
    this.name = nameOf(this, options.name);
    requireAutoMode(checks, context);
    const planned = planClass(checks, context, { name: this.name, dialect, options, raw: spec, rawProp: 'spec' });
    checks.done();

    knownByTraits(this, 'node class', options.name, diskSizeGiB, disk, spec);
    keepName(planned.install(this, this._after), 'NodeClass', this.name);
    this._class = planned;
  }
}

sameInEveryCopy('AutoModeNodeClass', AutoModeNodeClass);
