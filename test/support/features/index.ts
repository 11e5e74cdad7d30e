// Samples and edits of the features that have an end-to-end file of the same name, which plans those edits.
import * as autoMode from './auto-mode';
import * as clusterExtras from './cluster-extras';
import * as groupCapacity from './group-capacity';
import * as kubernetesObjects from './kubernetes-objects';
import * as nodeAccess from './node-access';
import * as permissions from './permissions';
import * as podNetwork from './pod-network';

export const FEATURES = [
  autoMode,
  clusterExtras,
  groupCapacity,
  kubernetesObjects,
  nodeAccess,
  permissions,
  podNetwork,
];
