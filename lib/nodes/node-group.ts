import type { LaunchTemplate } from '@cdktf/provider-aws/lib/launch-template';
import { Component } from '../core/component';
import { sameInEveryCopy } from '../core/shared';
import type { IRole } from '../iam/role';
import type { GroupInternals } from './group-spec';

/** What managed and self-managed groups share. */
export abstract class NodeGroup extends Component {
  /** The nodes' role. */
  public abstract readonly role: IRole;

  /** The name of the group's Auto Scaling group. */
  public abstract readonly autoScalingGroupName: string;

  /** @internal */
  public abstract readonly _group: GroupInternals;

  /** A regular expression for the name of the group's Auto Scaling group, for cluster-autoscaler's `priorities`. */
  public get namePattern(): string {
    const { kind, spec } = this._group;
    const name = spec.name ?? `${spec.namePrefix}[0-9a-z]+`;
    // EKS ends the name with a UUID.
    return kind === 'managed' ? `^eks-${name}-[0-9a-f]{8}(-[0-9a-f]+){4}$` : `^${name}$`;
  }

  /** The provider's own object for the launch template, for settings that have no prop here. */
  public get launchTemplate(): LaunchTemplate {
    const { launchTemplate, spec } = this._group;
    if (!launchTemplate) {
      const problem = spec.ownTemplate
        ? 'launchTemplate is your own, so the group has none to change. Edit yours.'
        : 'createLaunchTemplate is false, so the group has no launch template to change. Declare a second group.';
      throw new Error(`[${this.node.path}] ${problem}`);
    }
    return launchTemplate.element;
  }
}

sameInEveryCopy('NodeGroup', NodeGroup);
