import { type DataMap, isMap, mapLeaves } from '../../../core/data';
import { libraries } from '../../../core/libraries';
import { kubectlSchema } from '../../../helm/manifests/schema';

/** The library's limit for raw data. It also ends aliases that multiply. */
const MOST_VALUES = 100_000;

/** The first document of a text, as Helm and kubectl read it. Undefined if that is no map, or too large for a program. */
export function mapInYaml(text: string): DataMap | undefined {
  let count = 0;
  try {
    const [document] = libraries.yaml().loadAll(text, { schema: kubectlSchema(), json: true });
    const data = mapLeaves(document ?? {}, (leaf) => {
      if (++count > MOST_VALUES) {
        throw new RangeError();
      }
      return leaf;
    });
    return isMap(data) ? data : undefined;
  } catch {
    // The parser's message would quote the text, which may hold a secret.
    return undefined;
  }
}
