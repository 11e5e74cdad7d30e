// What the storage drivers need besides their add-on.
import type { Construct } from 'constructs';
import type { ClusterContext } from '../context/context';
import { validate } from '../core/checks';
import type { DataMap } from '../core/data';
import type { Dependency } from '../core/resource';
import { deferred, hcl } from '../core/expression';
import { sharedIfAny } from '../core/shared';
import { holderOfObject } from '../helm/manifests/holdings';
import { installObjects } from '../helm/objects';
import type { PolicyStatement } from '../iam/policy';

/** Source: awslabs/mountpoint-s3, doc/CONFIGURATION.md. */
export function bucketStatements(bucketArns: string[] = []): PolicyStatement[] {
  if (bucketArns.length === 0) {
    return [];
  }
  return [
    { actions: ['s3:ListBucket'], resources: bucketArns },
    {
      actions: ['s3:GetObject', 's3:PutObject', 's3:AbortMultipartUpload', 's3:DeleteObject'],
      resources: bucketArns.map((bucket) => `${bucket}/*`),
    },
  ];
}

/** What a caller adds to a StorageClass's release. */
export interface StorageClassExtras {
  /** All of the class's parameters, or a deferred map of them. When they change, the chart makes the class anew. */
  parametersFrom?(usual: DataMap): unknown;
  readonly dependsOn?: Dependency[];
}

interface StorageClassOptions extends StorageClassExtras {
  readonly name: string;
  readonly provisioner: string;
  readonly kmsKeyArn?: string;
  /** `'true'`, `'false'` or a deferred one. */
  readonly isDefault: string;
  readonly allowedTopologies?: object[];
}

const HAS_DEFAULT_CLASS = 'has a default StorageClass';

/** EKS marks no StorageClass as the default, so a claim that names none would stay pending. */
export function installDriversStorageClass(scope: Construct, context: ClusterContext, kmsKeyArn?: string): void {
  context.home.shared(HAS_DEFAULT_CLASS, () => true);
  installStorageClass(scope, context, { name: 'gp3', provisioner: 'ebs.csi.aws.com', kmsKeyArn, isDefault: 'true' });
}

/** Auto Mode has a driver but no class. Beside the EBS driver's class, this one is not the default. */
export function installAutoModeStorageClass(
  home: ClusterContext,
  kmsKeyArn?: string,
  extras?: StorageClassExtras,
): void {
  installStorageClass(home.scope, home, {
    ...extras,
    name: 'auto-gp3',
    provisioner: 'ebs.csi.eks.amazonaws.com',
    kmsKeyArn,
    isDefault: deferred(() => String(!sharedIfAny(home.scope, HAS_DEFAULT_CLASS))).text,
    // No other node can attach its volumes.
    allowedTopologies: [{ matchLabelExpressions: [{ key: 'eks.amazonaws.com/compute-type', values: ['auto'] }] }],
  });
}

function installStorageClass(scope: Construct, context: ClusterContext, options: StorageClassOptions): void {
  const { name, provisioner, kmsKeyArn, isDefault, allowedTopologies } = options;
  const parameters = { type: 'gp3', encrypted: 'true', kmsKeyId: kmsKeyArn };
  const storageClass = {
    apiVersion: 'storage.k8s.io/v1',
    kind: 'StorageClass',
    metadata: { name, annotations: { 'storageclass.kubernetes.io/is-default-class': isDefault } },
    provisioner,
    parameters: options.parametersFrom?.(parameters) ?? parameters,
    volumeBindingMode: 'WaitForFirstConsumer',
    allowVolumeExpansion: true,
    allowedTopologies,
  };
  validate(scope, () => {
    const holder = holderOfObject(context, `StorageClass ${name}`);
    return (
      holder &&
      `defaultStorageClass (true) makes the StorageClass ${name}, as does ${holder.node.path}. Set it to false, or rename that one.`
    );
  });
  // Another key replaces the release, and with it the class. Volumes are not touched.
  const suffix = kmsKeyArn ? `-${hcl`substr(sha256(${kmsKeyArn}), 0, 8)`}` : '';
  installObjects(scope, 'StorageClass', context, {
    name: `${name}-storage-class${suffix}`,
    // Beside its driver, so that deleting both makes no cycle with an update of the cluster.
    stage: 'addons',
    objects: [storageClass],
    dependsOn: options.dependsOn,
  });
}
