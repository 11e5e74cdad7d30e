// What Helm makes of `--set name=value`. Source of the rules: helm/helm, pkg/strvals, at 3.18.
import { type DataMap, isList, isMap } from '../../../core/data';

export type Path = readonly (string | number)[];

/** Helm's limit. */
const LARGEST_INDEX = 65_536;

const ASSIGNMENT = /((?:\\.|[^\\=,])+)=(?:\{((?:\\.|[^\\}])*)\}|((?:\\.|[^\\,])*)),?/gsy;

const unescaped = (text: string): string => text.replace(/\\(.)/gs, '$1');

/** The steps of a name such as `ingress.hosts[0]` or `podLabels.example\.com/team`. */
export function pathOf(name: string): Path {
  return Array.from(name.matchAll(/\[(\d+)\]|(?:\\.|[^\\.[])+/gs), ([key, index]) =>
    index === undefined ? unescaped(key) : Math.min(Number(index), LARGEST_INDEX),
  );
}

/** A copy with a value at a path. Null fills the gaps in a list. */
export function withValue(data: unknown, [step, ...rest]: Path, value: unknown): unknown {
  if (step === undefined) {
    return value;
  }
  if (typeof step === 'number') {
    const list = isList(data) ? data : [];
    const filled = Array.from<unknown, unknown>(
      { length: Math.max(list.length, step + 1) },
      (_item, index) => list[index] ?? null,
    );
    return filled.with(step, withValue(list[step], rest, value));
  }
  const map = isMap(data) ? data : {};
  return { ...map, [step]: withValue(Object.hasOwn(map, step) ? map[step] : undefined, rest, value) };
}

function typed(text: string): unknown {
  if (/^(true|false|null)$/i.test(text)) {
    return JSON.parse(text.toLowerCase());
  }
  return /^(0|[1-9]\d*|[-+]\d+)$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text) ? Number(text) : text;
}

/** The values after a line such as `a.b=1,c={x,y}`. Undefined if the line is not one that Helm takes. */
export function withAssignments(values: DataMap, line: string, areStrings: boolean): DataMap | undefined {
  const read = (text: string): unknown => (areStrings ? unescaped(text) : typed(unescaped(text)));
  let [result, consumed] = [values, 0];
  for (const [whole, name, list, single] of line.matchAll(ASSIGNMENT)) {
    const value =
      list === undefined
        ? read(single)
        : Array.from(`${list},`.matchAll(/((?:\\.|[^\\,])*),/gs), ([, item]) => read(item));
    result = withValue(result, pathOf(name), value) as DataMap;
    consumed += whole.length;
  }
  return consumed === line.length ? result : undefined;
}
