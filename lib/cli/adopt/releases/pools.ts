// Karpenter's pools and classes. Any other spelling of them would be drift, so they are taken over as they are.
import { type DataMap, isMap, valueAt } from '../../../core/data';
import type { Draft } from '../draft';
import type { Found } from '../inventory';
import type { Adoption } from '../nodes/old-group';
import { mapInYaml } from './documents';
import { Secrets } from './secrets';

const KINDS = /^(karpenter\.sh\/\w+ NodePool|karpenter\.k8s\.aws\/\w+ EC2NodeClass)$/;

/** What the providers of `kubectl_manifest` print for each of `sensitive_fields`. */
const MASK = '(sensitive value)';

const UNREADABLE = 'The state hides a part of the object. Export it with kubectl into a KubernetesObjects with keep.';
const NOT_KARPENTERS =
  "Of plain objects, only Karpenter's pools and classes are taken over. A KubernetesObjects with keep takes over any.";

/** Each provider repeats the object in an attribute that loses the marks of the first. */
function objectOf({ type, values }: Found): unknown {
  return type === 'kubernetes_manifest' ? values.manifest : mapInYaml(values.yaml_body_parsed ?? '');
}

function isKarpenters(found: Found, object: unknown): boolean {
  const { api_version: apiVersion = valueAt(object, 'apiVersion'), kind = valueAt(object, 'kind') } = found.values;
  return KINDS.test(`${apiVersion} ${kind}`);
}

function isWhole({ secrets }: Found, object: unknown): object is DataMap {
  const isHidden = secrets.some((path) => /^(manifest|yaml_body_parsed)/.test(path));
  return isMap(object) && 'spec' in object && !isHidden && !JSON.stringify(object).includes(MASK);
}

/** Returns the objects that it takes over. */
export function adoptPools({ inventory, draft, cluster }: Adoption): DataMap[] {
  const objects: DataMap[] = [];
  for (const found of ['kubectl_manifest', 'kubernetes_manifest'].flatMap((type) => inventory.all(type))) {
    const object = objectOf(found);
    if (!isKarpenters(found, object)) {
      draft.leave(found, NOT_KARPENTERS);
    } else if (!isWhole(found, object)) {
      draft.leave(found, UNREADABLE);
    } else {
      const secrets = new Secrets(draft, found, `${object.kind} ${valueAt(object, 'metadata.name')}`);
      objects.push(secrets.replaced(object) as DataMap);
      if (valueAt(object, 'spec.userData')) {
        draft.note(
          found,
          'Its userData is in the program, unless a variable is named for it, so see that it holds no secret. Any other text, even without the last line break, has Karpenter replace its nodes.',
        );
      }
      // Helm takes it over, so there is no import block. The old owner must let go all the same.
      draft.imported.add(found);
    }
  }
  if (objects.length > 0) {
    const comment = 'As they run. An edit of a class, or of the template of a pool, has Karpenter replace its nodes.';
    draft.add('KubernetesObjects', 'karpenter pools', { cluster, keep: true, objects }, { comment });
  }
  return objects;
}

/** For those that no state holds. */
export function tellOfOtherPools(draft: Draft): void {
  draft.step(
    'after',
    "Karpenter's pools and classes that kubectl made keep running. To take them over, save what this prints, and give that text as yaml to a new KubernetesObjects with keep: true. Leave out those that the program or a chart holds.",
    ['kubectl', 'get', 'ec2nodeclasses,nodepools', '--output', 'yaml'],
  );
}
