// Bottlerocket checks `settings.kubernetes` itself, and a node with a setting that it refuses never finishes booting.
// Sources: its modeled types and its template of the kubelet's configuration, and for `pid` its releases 1.50 and 1.51.
import { type Checks, show } from '../core/checks';
import { type DataMap, isMap, valueAt, words } from '../core/data';
import { matches, not } from '../core/logic';
import { known } from '../core/tokens';
import { isOlderRelease } from '../kubernetes/version';
import { KEPT_BY_KARPENTER } from './bottlerocket-karpenter';
import type { Boot } from './family';
import { NAMES, bottlerocketName, settingsNamedBy } from './kubelet';
import { type KubeletSource, checkKubelet, entriesOf, sourceOfProp } from './kubelet-rules';
import { checkName } from './raw-kubelet';

const OTHER_KEYS = `api-server authentication-mode bootstrap-token cluster-certificate cluster-dns-ip cluster-name
  hostname-override image-gc-high-threshold-percent image-gc-low-threshold-percent image-maximum-gc-age
  image-minimum-gc-age max-parallel-image-pulls max-pods memory-manager-reserved-memory node-ip node-labels node-taints
  pod-infra-container-image provider-id reserved-cpus server-certificate server-key standalone-mode
  static-pods-enabled`;

const PATH = 'os.settings.kubernetes';
const ORDERED_DURATION = /^([\d.]+h)?([\d.]+m)?([\d.]+s)?([\d.]+ms)?$/;
const FIRST_RELEASE_WITH_PID = '1.50.0';

/** Unless `kube-reserved` states its memory, Bottlerocket sets this much aside for `max-pods`, used or not. */
const RESERVED_MIB = { base: 255, forEachPod: 11 };

export function rawSource({ kubernetes }: DataMap): KubeletSource {
  return {
    settings: settingsNamedBy(isMap(kubernetes) ? kubernetes : {}, bottlerocketName),
    pathOf: (setting) => `${PATH}.${bottlerocketName(NAMES[setting])}`,
  };
}

export function checkBottlerocketKubelet(checks: Checks, { kubelet }: Boot, settings: DataMap): void {
  const raw = rawSource(settings);
  const all = [sourceOfProp(kubelet), raw];
  checkKubelet(checks, kubelet, [raw]);
  // Keys in another style have been refused.
  for (const key of Object.keys(isMap(settings.kubernetes) ? settings.kubernetes : {}).filter((each) =>
    /^[a-z\d-]+$/.test(each),
  )) {
    const keys = [...KEPT_BY_KARPENTER, ...words(OTHER_KEYS)];
    checkName(checks, `${PATH} key (${show(key)})`, key, keys, 'the nodes would not boot');
  }
  for (const { value, stated } of entriesOf(all, 'evictionHard', 'evictionSoft')) {
    checks.require(
      not(matches(value, /^100(\.0*)?%$/)),
      () => `${stated} must be under 100% on Bottlerocket, or the nodes would not boot. To turn it off, write 0%.`,
    );
  }
  for (const { value, stated } of entriesOf(all, 'evictionSoftGracePeriod')) {
    checks.require(
      matches(value, ORDERED_DURATION),
      () => `${stated} must have each unit once, the largest first, on Bottlerocket: 1m30s.`,
    );
  }
}

/** `release` is absent where synth cannot see it. */
export function checkPidReservations(checks: Checks, { kubelet }: Boot, settings: DataMap, release?: string): void {
  const entries = entriesOf([sourceOfProp(kubelet), rawSource(settings)], 'kubeReserved', 'systemReserved');
  const pinned = known(release);
  for (const { stated } of entries.filter(({ key }) => key === 'pid')) {
    const fault = `${stated} keeps Bottlerocket before ${FIRST_RELEASE_WITH_PID} from booting`;
    if (!pinned) {
      checks.warn(`${fault}. Make sure of a later release with image: NodeImage.release(...).`);
    } else if (isOlderRelease(pinned, FIRST_RELEASE_WITH_PID)) {
      checks.refuse(`${fault}, and image is ${show(pinned)}. Remove it, or pin a later release.`);
    }
  }
}

/** Undefined if the reservation is stated, or a raw setting decides on the pods. */
export function podsWithinMemory(memoryMiB: number, { kubelet }: Boot, settings: DataMap): number | undefined {
  const raw = ['max-pods', 'kube-reserved.memory'].map((path) => valueAt(settings, `kubernetes.${path}`));
  return [kubelet.kubeReserved?.memory, ...raw].some((each) => each !== undefined)
    ? undefined
    : Math.floor((memoryMiB - RESERVED_MIB.base) / RESERVED_MIB.forEachPod);
}
