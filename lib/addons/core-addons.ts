import { Construct } from 'constructs';
import type { ClusterContext } from '../context/context';
import { existsOnlyIf } from '../core/existence';
import type { Condition } from '../core/expression';
import { and, not } from '../core/logic';
import { POD_IDENTITY_AGENT } from '../identity/identity';
import { KUBE_PROXY, VPC_CNI } from './addon-catalog';
import { installAddon } from './addon-install';
import { type CoreAddonOptions, type CoreAddons, cniConfiguration } from './core-addon-props';
import { placeCoreDns } from './core-dns';
import { checkCoreServices } from './core-rules';

/** Installs the add-ons that make a cluster with any compute a working one. */
export function installCoreAddons(home: ClusterContext, addons: CoreAddons, hasExternalCni = false): void {
  const { state, facts } = home;
  const { compute } = state;
  const install = (id: string, name: string, options?: CoreAddonOptions, exists?: () => Condition): void => {
    if (options?.enabled !== false) {
      const scope = new Construct(home.scope, id);
      // Auto Mode's nodes have these built in.
      const isWanted = (): boolean =>
        !facts.hasAutoMode || compute.hasOwnNodes || Object.keys(options ?? {}).length > 0;
      existsOnlyIf(scope, () => and(isWanted(), exists?.() ?? true));
      const configuration = name === VPC_CNI ? cniConfiguration(options) : options?.configuration;
      installAddon(scope, home, { ...options, name, configuration, hasOwnRole: !facts.nodesNeedCniPolicy });
    }
  };
  const { podIdentityAgent: agent } = addons;
  install('VpcCni', VPC_CNI, addons.vpcCni);
  install('KubeProxy', KUBE_PROXY, addons.kubeProxy);
  install('PodIdentityAgent', POD_IDENTITY_AGENT, agent, () => agent?.enabled ?? not(home.aws.lacksPodIdentity));
  if (addons.coreDns?.enabled !== false) {
    placeCoreDns(home, addons.coreDns);
  }
  checkCoreServices(home, addons, hasExternalCni);
}
