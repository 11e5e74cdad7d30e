// Gives every prop of every construct values that only plain JavaScript, or a slip, would.
import { type TerraformStack, TerraformVariable } from 'cdktf';
import * as eks from 'cdktf-eks';
import { ALL_SAMPLES } from '../support/everything';
import { BUILDS, type Build, GROUP, existing, propsOf } from '../support/props';
import { newStack, synth } from '../support/stack';

type Edit = (props: any, stack: TerraformStack) => unknown;

function withValue(data: any, [key, ...rest]: string[], value: unknown): unknown {
  const replacement = rest.length > 0 ? withValue(data[key], rest, value) : value;
  return Object.assign(Array.isArray(data) ? [...data] : { ...data }, { [key]: replacement });
}

/** The output, or our refusal. Any other error is a fault. */
function outcome(build: Build, edit: Edit): { output?: string; refusal?: string; fault?: string } {
  const stack = newStack();
  try {
    build(stack, (props) => edit(props, stack));
    const { variable, ...json } = synth(stack);
    return { output: JSON.stringify(json) };
  } catch (error: any) {
    const isOurs = error.name === 'Error' && /^(Validation failed.*\n\s*)?\[prod\//.test(error.message);
    return isOurs ? { refusal: error.message } : { fault: String(error).slice(0, 200) };
  }
}

const variable = (stack: TerraformStack) => new TerraformVariable(stack, 'probe', {});
const cyclic: any = {};
cyclic.left = cyclic.right = cyclic;

const ODD: Record<string, unknown> = {
  'empty text': '',
  'an empty list': [],
  'an empty map': {},
  null: null,
  'a list of null': [null],
  'a map of null': { key: null },
};

const NEVER_VALID: Record<string, unknown> = {
  'a function': () => 1,
  NaN: NaN,
  'a date': new Date(0),
  'a cycle': cyclic,
  'huge text': 'x'.repeat(4_000_001),
  'a huge list': new Array(100_001).fill('x'),
};

/** Where one of these is accepted, it must leave a trace. */
const DISTINCT: Record<string, (stack: TerraformStack) => unknown> = {
  text: () => 'probe',
  'a number': () => 77,
  'a list': () => ['probe'],
  'a map': () => ({ probe: 'probe' }),
  'a string token': (stack) => variable(stack).stringValue,
  'a number token': (stack) => variable(stack).numberValue,
  'a list token': (stack) => variable(stack).listValue,
  'a token': (stack) => variable(stack).booleanValue,
};

/** Props that change nothing in these samples, each with the reason. */
const IDLE: Record<string, string> = {
  publicAccessCidrsIncludeNodes: 'it only lifts a refusal',
  externalNodes: 'it only lifts refusals',
  'hybridNodes.joined': 'it only lifts refusals',
  movedFrom: 'an AccessEntry keeps all of its resources under the cluster',
  podLabels: 'they matter only beside a Fargate profile',
  podPath: 'under Pod Identity it matters only to the check for nodes',
  devicePlugins: 'it matters only beside accelerated capacity',
  volatileTagKeys: "they matter only beside the provider's defaultTags",
  fips: 'it chooses an image, and the sample brings its own',
};

describe.each(Object.entries(BUILDS))('%s', (_name, build) => {
  const paths = propsOf(build);
  const given = (path: string[], value: (stack: TerraformStack) => unknown) =>
    outcome(build, (props, stack) => withValue(props, path, value(stack)));
  const findAll = (values: Record<string, any>, isWrong: (path: string[], value: any) => unknown) =>
    paths.flatMap((path) =>
      Object.entries(values).flatMap(([name, value]) => {
        const wrong = isWrong(path, value);
        return wrong ? [`${path.join('.')} = ${name}: ${wrong}`] : [];
      }),
    );

  it('gives output or our own error for empty values', () => {
    expect(paths.length).toBeGreaterThan(1);
    expect(findAll(ODD, (path, value) => given(path, () => value).fault)).toEqual([]);
  });

  it('refuses by name what can never be valid', () => {
    const problem = (path: string[], value: unknown) => {
      const { refusal, fault } = given(path, () => value);
      return refusal?.includes(path[0]) ? undefined : (fault ?? refusal ?? 'accepted');
    };
    expect(findAll(NEVER_VALID, problem)).toEqual([]);
  });

  it('carries every value that it accepts into the output', () => {
    const problem = (path: string[], value: (stack: TerraformStack) => unknown) => {
      const { output, fault } = given(path, value);
      return fault ?? (output && output === unchanged && !(path.join('.') in IDLE) && 'dropped');
    };
    const unchanged = outcome(build, (props) => props).output;
    expect(unchanged).toBeDefined();
    expect(findAll(DISTINCT, problem)).toEqual([]);
  });

  it('acts on every switch', () => {
    const problem = (path: string[]) => {
      const [on, off] = [true, false].map((value) => given(path, () => value));
      return on.fault ?? off.fault ?? (on.output && on.output === off.output && !(path.join('.') in IDLE) && 'idle');
    };
    expect(findAll({ 'true and false': null }, problem)).toEqual([]);
  });

  it('refuses a misspelt prop with the nearest one', () => {
    const [name] = paths.map((path) => path[0]).sort((left, right) => right.length - left.length);
    expect(outcome(build, (props) => ({ ...props, [name.slice(0, -1)]: 1 })).refusal).toContain(
      `Did you mean "${name}"?`,
    );
  });

  it.each([undefined, null, 'text', 7, []])('gives output or our own error for %p as its props', (props) => {
    expect(outcome(build, () => props).fault).toBeUndefined();
  });
});

it('has a sample of every construct', () => {
  const bases: unknown[] = [eks.ClusterBase, eks.NodeGroup, eks.Cluster];
  const sampled: unknown[] = Object.values(ALL_SAMPLES).map(({ type }) => type);
  const constructs = Object.values<any>(eks).filter((each) => each.prototype instanceof eks.Component);
  expect(constructs.filter((each) => !bases.includes(each) && !sampled.includes(each)).map(({ name }) => name)).toEqual(
    [],
  );
});

it.each(['release', 'custom', 'fromParameter'] as const)('NodeImage.%s refuses by name what is not text', (factory) => {
  for (const value of [undefined, '', ...Object.values(NEVER_VALID)]) {
    const stack = newStack();
    const props = {
      ...GROUP,
      cluster: existing(stack),
      os: eks.OperatingSystem.amazonLinux2023(),
      image: eks.NodeImage[factory](value as any),
    };
    expect(() => new eks.ManagedNodeGroup(stack, 'Nodes', props)).toThrow(/^\[prod\/Nodes\] image /);
  }
});
