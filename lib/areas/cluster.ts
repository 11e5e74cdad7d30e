export type { KubeconfigOptions, KubernetesProviderSettings } from '../context/client-settings';
