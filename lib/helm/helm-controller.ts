import type { Release } from '@cdktf/provider-helm/lib/release';
import type { Construct } from 'constructs';
import { contextOf } from '../context/cluster-base';
import { Checks } from '../core/checks';
import { Component } from '../core/component';
import { literal, readProps, struct, text } from '../core/readers';
import type { IRole } from '../iam/role';
import type { Identity } from '../identity/identity';
import { POD_ROLE_FIELDS, type PodRoleOptions, checkPodRole } from '../identity/props';
import { objectName } from '../kubernetes/metadata';
import { Controller, type ValuesPaths, pathsOf } from './controller';
import { HELM_RELEASE_FIELDS, type HelmReleaseProps, guardUsersRelease, usersRelease } from './helm-release';
import { ANY_TAINT } from './hosting';
import { imageRepository } from './values';

/** Props of `HelmController`. */
export interface HelmControllerProps extends HelmReleaseProps, PodRoleOptions {
  /**
   * The name of the service account, which the chart creates.
   * @default - the release's name
   */
  readonly serviceAccountName?: string;

  /**
   * Where the chart's values keep that account's `name` and `annotations`, such as `controller.serviceAccount`.
   * @default 'serviceAccount'
   */
  readonly serviceAccountPath?: string;

  /**
   * Where they keep the pod's `podAnnotations`, `nodeSelector` and `tolerations`, such as `controller`.
   * @default - at the top
   */
  readonly podPath?: string;

  /**
   * A mirror of the controller's image, without a tag.
   * @default - the chart's
   */
  readonly imageRepository?: string;

  /**
   * Where the chart's values keep that repository.
   * @default 'image.repository'
   */
  readonly imageRepositoryPath?: string;
}

const valuesPath = literal(
  text({
    pattern: /^[\w-]+(\.[\w-]+){0,15}$/,
    expected: 'keys with dots between them, such as controller.serviceAccount',
    maxLength: 255,
  }),
);

const PROPS = struct<HelmControllerProps>({
  ...HELM_RELEASE_FIELDS,
  ...POD_ROLE_FIELDS,
  serviceAccountName: objectName(),
  serviceAccountPath: valuesPath,
  podPath: valuesPath,
  imageRepository,
  imageRepositoryPath: valuesPath,
});

/** A chart of your own whose pods need an IAM role. It comes after Karpenter's pools, and before your releases. */
export class HelmController extends Component {
  /** The controller's role. */
  public readonly role: IRole;

  /** The provider's own object for the release, for settings that have no prop here. */
  public readonly release: Release;

  private readonly identity: Identity;

  public constructor(scope: Construct, id: string, props: HelmControllerProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const options = readProps(checks, PROPS, props);
    const context = contextOf(options.cluster, this);
    const settings = usersRelease(checks, context, options, 'operators');
    checkPodRole(checks, options);
    checks.require(
      !options.imageRepositoryPath || options.imageRepository !== undefined,
      () =>
        `imageRepositoryPath ("${options.imageRepositoryPath}") has no effect without imageRepository. State that too, or leave it out.`,
    );
    const image = options.imageRepository === undefined ? false : options.imageRepositoryPath;
    const paths = { serviceAccount: options.serviceAccountPath, image, pod: options.podPath } as const;
    checkPathsAreApart(checks, paths);
    const controller = new Controller(
      checks,
      context,
      { ...options, namespace: settings.namespace, wait: settings.wait },
      {
        title: 'the controller',
        name: settings.name,
        pod: { tolerations: ANY_TAINT },
        // The chart may be a DaemonSet, run on Windows, or select by a label that nodes get later.
        isPodGuessed: true,
        nameRemedy: 'Give one of them another name.',
        paths,
      },
    );

    const identity = (this.identity = controller.bind(options));
    // With the id of a `HelmRelease`'s, so that turning one into the other keeps the release.
    const release = controller.install(identity, { ...settings, id: 'Resource' });
    guardUsersRelease(context, release, settings.namespace);
    this.role = identity.role;
    this.release = release.element;
  }

  /** The trust policy to give the target role, or else a `role` made elsewhere, in its own account. */
  public get trustPolicyJson(): string {
    return this.identity.trustPolicyJson;
  }
}

function checkPathsAreApart(checks: Checks, paths: ValuesPaths): void {
  const { image, serviceAccount, pod } = pathsOf(paths);
  const others = [`${serviceAccount}.name`, `${serviceAccount}.annotations`, `${pod}podAnnotations`];
  const clash = image && others.find((path) => `${path}.`.startsWith(`${image}.`) || image.startsWith(`${path}.`));
  checks.require(
    !clash,
    () => `imageRepositoryPath ("${image}") would overwrite ${clash}. Name the key that holds the image's repository.`,
  );
}
