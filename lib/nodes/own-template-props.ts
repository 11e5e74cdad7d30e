import { awsId } from '../core/aws-readers';
import { flag, refined, required, scalar, struct, text } from '../core/readers';

/** A launch template made elsewhere. */
export interface LaunchTemplateReference {
  /** The template's id. */
  readonly id: string;

  /** The number of a version. A new one replaces the nodes. */
  readonly version: string | number;

  /**
   * Whether it names an image. Its user data must then join the node to the cluster.
   * @default - false for a managed group; a self-managed group's must have one
   */
  readonly hasImage?: boolean;

  /**
   * Whether it names the instance type. State that one in `instanceTypes` too.
   * @default false
   */
  readonly hasInstanceType?: boolean;
}

export const launchTemplateReference = struct<LaunchTemplateReference>({
  id: required(awsId('lt')),
  version: required(
    refined(
      scalar,
      text({
        pattern: /^[1-9]\d*$/,
        expected: "a version's number, since $Latest and $Default would replace no node when they move",
        maxLength: 10,
        trustTokens: true,
      }),
    ),
  ),
  hasImage: flag,
  hasInstanceType: flag,
});
