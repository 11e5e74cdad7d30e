export type { PodNetworkOptions } from '../addons/cni-settings';
