// Source: the Amazon EKS user guide, "Change authentication mode to use access entries".
import type { LiveCluster } from '../context/live-cluster';
import { show } from '../core/checks';
import { hcl, source } from '../core/expression';
import { type Reader, choice } from '../core/readers';
import type { Resource } from '../core/resource';

type Mode = 'API' | 'API_AND_CONFIG_MAP';

const modes = choice<Mode>(['API', 'API_AND_CONFIG_MAP']);

export const authenticationMode: Reader<Mode> = (value, path, checks) =>
  typeof value === 'string' && /^\s*config[-_ ]?map\s*$/i.test(value)
    ? checks.refuse(
        `${path} (${show(value)}) takes no access entries, by which administrators and nodes get in. Use "API_AND_CONFIG_MAP".`,
      )
    : modes(value, path, checks);

/** EKS moves one step at a time, and never back. The step that ends `aws-auth` is not taken by default. */
export function refuseChangeOfMode(live: LiveCluster, cluster: Pick<Resource, 'ensure'>, stated?: Mode): void {
  const steps = { CONFIG_MAP: 'API_AND_CONFIG_MAP', API_AND_CONFIG_MAP: stated && 'API' };
  const was = hcl`flatten(${live.found}[*].access_config[*].authentication_mode)`;
  const now = source('one(self.access_config[*].authentication_mode)');
  const remedy = stated
    ? 'EKS goes only from CONFIG_MAP to API_AND_CONFIG_MAP to API, one step in each apply. Restore it, or take the next step.'
    : 'whoever gets in through aws-auth would be locked out for good. State "API_AND_CONFIG_MAP", and "API" once they all have access entries.';
  cluster.ensure(
    hcl`alltrue([for mode in ${was} : contains([mode, lookup(${steps}, mode, mode)], ${now})])`,
    `authenticationMode (${stated ? show(stated) : 'left out'}) was "${hcl`join("", ${was})`}", and ${remedy}`,
  );
}
