export { KubernetesObjects, type KubernetesObjectsProps } from '../helm/manifests/kubernetes-objects';
