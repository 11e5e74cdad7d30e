// The props of every construct that installs a chart.
import type { ICluster } from '../context/cluster';
import { clusterProp } from '../context/cluster-base';
import { COMPONENT_FIELDS, type ComponentProps } from '../core/component';
import { type Fields, flag, integer } from '../core/readers';
import { IDENTITY_FIELDS, type IdentityOptions } from '../identity/props';
import { namespaceName, objectName } from '../kubernetes/metadata';
import { type HelmChart, helmChart } from './chart';
import { VALUES_FIELDS } from './sensitive-values';
import { imageRepository } from './values';

/** Props of every construct that installs a chart. */
export interface ReleaseProps extends ComponentProps {
  /** The cluster to install into. */
  readonly cluster: ICluster;

  /**
   * Raw values of the chart. Maps merge and lists replace. Types and text arrive as written, and tokens resolve.
   * @default - none
   */
  readonly values?: Record<string, unknown>;

  /**
   * Values that no plan prints. Nested like `values`, and merged over it.
   * @default - none
   */
  readonly sensitiveValues?: Record<string, unknown>;

  /**
   * Whether the apply waits until the pods are ready. With false, synth does not check that there are nodes for them.
   * @default true, but false with `providesCni`
   */
  readonly wait?: boolean;

  /**
   * Whether Helm undoes a failed install or upgrade, deleting the objects that it added to the release.
   * @default true, but false without `wait`, for a chart of CRDs, and for a release that takes objects over
   */
  readonly rollBack?: boolean;

  /**
   * How long an install, upgrade or removal may take.
   * @default 600
   */
  readonly timeoutSeconds?: number;
}

/** Props of the controllers that this library knows. */
export interface ControllerProps extends ReleaseProps, IdentityOptions {
  /**
   * The namespace of the release and of its service account.
   * @default 'kube-system'
   */
  readonly namespace?: string;

  /**
   * The name of the controller's service account.
   * @default - named after the controller
   */
  readonly serviceAccountName?: string;

  /**
   * A mirror of the controller's image, without a tag.
   * @default - upstream's registry
   */
  readonly imageRepository?: string;

  /**
   * Another location or version of the chart.
   * @default - upstream's repository, at a tested version
   */
  readonly chart?: HelmChart;
}

export const RELEASE_FIELDS: Fields<ReleaseProps> = {
  ...COMPONENT_FIELDS,
  cluster: clusterProp,
  ...VALUES_FIELDS,
  wait: flag,
  rollBack: flag,
  timeoutSeconds: integer(1, 86_400),
};

export const CONTROLLER_FIELDS: Fields<ControllerProps> = {
  ...RELEASE_FIELDS,
  ...IDENTITY_FIELDS,
  namespace: namespaceName,
  serviceAccountName: objectName(),
  imageRepository,
  chart: helmChart,
};
