// Kubernetes' own kinds. Source: `kubectl api-resources` of 1.34.
import { words } from '../../core/data';

const BUILT_IN_GROUP =
  /^(|apps|autoscaling|batch|policy|(admissionregistration|apiextensions|apiregistration|certificates|coordination|discovery|events|flowcontrol\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage)\.k8s\.io)$/;

const CLUSTER_WIDE = `APIService CSIDriver CSINode CertificateSigningRequest ClusterRole ClusterRoleBinding
  CustomResourceDefinition DeviceClass FlowSchema IPAddress IngressClass MutatingAdmissionPolicy
  MutatingAdmissionPolicyBinding MutatingWebhookConfiguration Namespace Node PersistentVolume PriorityClass
  PriorityLevelConfiguration ResourceSlice RuntimeClass ServiceCIDR StorageClass ValidatingAdmissionPolicy
  ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration VolumeAttachment VolumeAttributesClass`;

export interface Kind {
  /** Empty for the core group. */
  readonly group: string;
  readonly kind: string;
}

export function isBuiltIn({ group }: Kind): boolean {
  return BUILT_IN_GROUP.test(group);
}

/** Whether it is one of these built-in kinds, which have spaces between them. */
export function isA(type: Kind, kinds: string): boolean {
  return isBuiltIn(type) && words(kinds).includes(type.kind);
}

/** False for a custom kind, whose scope only the cluster knows. */
export function isClusterWide(type: Kind): boolean {
  return isA(type, CLUSTER_WIDE);
}

/** Other objects need these first, and are deleted with them. */
export function isFoundation(type: Kind): boolean {
  return isA(type, 'Namespace CustomResourceDefinition');
}

/** Helm waits for the pods of these. */
export function isAwaitedWorkload(type: Kind): boolean {
  return isA(type, 'Pod Deployment StatefulSet DaemonSet ReplicaSet ReplicationController');
}

export function hasPods(type: Kind): boolean {
  return isAwaitedWorkload(type) || isA(type, 'Job CronJob');
}
