// The Python package, as far as it can be run without PyPI: its tarball in the jsii kernel, sent what Python sends.
import { globSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { EXAMPLES } from '../support/examples';
import { Kernel } from '../support/jsii/kernel';
import { assemblyIn, packPeers } from '../support/jsii/peers';
import { type Importer, outputOf, runFile } from '../support/jsii/programs';
import { PythonHost } from '../support/jsii/python-host';
import { program } from '../support/tools';
import { CLONE, FOLDER, ROOT, shellIn } from './built';

const folder = join(FOLDER, 'python');
const SOURCE = join(CLONE, 'dist/python/src');
const generated = () => readFileSync(join(SOURCE, 'cdktf_eks/__init__.py'), 'utf8');
const STYLES = ['classes', 'dicts'] as const;
const assembly = assemblyIn(CLONE);
const types = Object.values<any>(assembly.types);

let kernel: Kernel;
let python: PythonHost;
const inPython: Importer = (path) => python.module(path);

beforeAll(async () => {
  await shellIn(CLONE).output('node', 'scripts/package-python.mjs', '--code-only');
  mkdirSync(folder);
  kernel = new Kernel(folder);
  python = new PythonHost(kernel, generated());
  const [tarball] = globSync(join(SOURCE, 'cdktf_eks/_jsii/*.tgz'));
  [...packPeers(folder), { assembly, tarball }].forEach((each) => python.load(each));
});

afterAll(() => kernel?.stop());

/** Holds the program's output from Python, in both styles, to that from TypeScript. Returns it as text. */
function expectSameOutput(declare: (importer: Importer) => void): string {
  const expected = outputOf(declare, require, folder);
  expect(Object.keys(expected)).toContainEqual(expect.stringMatching(/cdk\.tf\.json$/));
  for (const style of STYLES) {
    python.style = style;
    expect(outputOf(declare, inPython, folder)).toEqual(expected);
  }
  return JSON.stringify(expected);
}

/** A stack with a cluster, and the test support that it was made with. */
function start(importer: Importer, props = {}) {
  const support = (name: string) => runFile(join(ROOT, 'test/support', `${name}.ts`), importer);
  const { newStack, SUBNET_IDS } = support('stack');
  const [eks, cdktf] = ['cdktf-eks', 'cdktf'].map((path) => importer(path));
  const app = new cdktf.App();
  const stack = newStack({}, 'prod', app);
  const cluster = new eks.Cluster(stack, 'Cluster', { name: 'prod', version: '1.36', subnetIds: SUBNET_IDS, ...props });
  const sizes = { instanceTypes: ['m7g.large'], minSize: 2, maxSize: 4 };
  const group = (id: string, more = {}) => new eks.ManagedNodeGroup(stack, id, { cluster, ...sizes, ...more });
  return { eks, cdktf, app, stack, cluster, group, support };
}

function withEverything(importer: Importer) {
  const given = start(importer);
  given.support('everything').declareEverything(given.stack, given.cluster, { text: 'größe' });
  return given;
}

describe('the generated package', () => {
  it('byte-compiles', async () => {
    await shellIn(SOURCE).output(program('python'), '-m', 'compileall', '-q', '.');
    expect(globSync(join(SOURCE, 'cdktf_eks/**/*.pyc'))).toHaveLength(2);
  });

  it('keeps the types that the kernel is not told', () => {
    expect(generated()).toMatch(/auto_mode: .*"AutoModeOptions"/);
  });
});

describe('the same output as from TypeScript', () => {
  it.each(EXAMPLES)('for the example %s', (name) => {
    expectSameOutput((importer) => runFile(join(ROOT, 'examples', name, 'main.ts'), importer));
  });

  it('for every construct, under an aspect that tags', () => {
    const output = expectSameOutput((importer) => {
      const { app, stack, cdktf } = withEverything(importer);
      cdktf.Aspects.of(stack).add({
        visit(node: any) {
          if (node instanceof cdktf.TerraformResource && 'tagsInput' in node) {
            node.tags = { ...node.tagsInput, owner: 'by-aspect' };
          }
        },
      });
      app.synth();
    });
    expect(output).toContain('by-aspect');
  });

  it('for every kind of role', () => {
    expectSameOutput((importer) => {
      const { eks, app, stack, cluster, group } = start(importer);
      const { IamRole } = importer('@cdktf/provider-aws/lib/iam-role');
      group('Ours', { role: new eks.NodeRole(stack, 'Role', { cluster }) });
      group('Borrowed', { role: group('Lender').role });
      group('Providers', { role: new IamRole(stack, 'Plain', { assumeRolePolicy: '{}' }) });
      group('Literal', { role: { arn: 'arn:aws:iam::123456789012:role/nodes', name: 'nodes' } });
      app.synth();
    });
  });

  it('for a struct in a union', () => {
    const output = expectSameOutput((importer) => start(importer, { autoMode: { nodePools: ['system'] } }).app.synth());
    expect(output).toContain('"node_pools":["system"]');
  });

  it('for tokens of every type, null, and raw keys that look like props', () => {
    expectSameOutput((importer) => {
      const { eks, cdktf, app, stack, cluster, group } = start(importer);
      const variable = (type: string) => new cdktf.TerraformVariable(stack, type.replace(/\W/g, ''), { type });
      const [text, size, flag, list] = ['string', 'number', 'bool', 'list(string)'].map(variable);
      group('Nodes', {
        maxSize: size.numberValue,
        subnetIds: list.listValue,
        labels: { text: text.stringValue, size: size.numberValue, flag: flag.booleanValue },
        extraVolumes: [{ deviceName: '/dev/xvdf', sizeGiB: size.numberValue }],
      });
      const tokens = [size.numberValue, list.listValue, flag.booleanValue, cdktf.Token.asStringMap(text.value)];
      new eks.HelmRelease(stack, 'Release', {
        cluster,
        namespace: 'apps',
        chart: { name: 'app', repository: 'https://charts.example.com', version: '1.0.0' },
        values: {
          text: '${HOME} 🙂',
          max_size: 1,
          maxSize: 2.5,
          removed: cdktf.Token.nullValue(),
          list: [null, {}, []],
          tokens,
        },
      });
      app.synth();
    });
  });

  it("for a user's Component, and for what waits for a cluster in another stack", () => {
    expectSameOutput((importer) => {
      const { eks, app, stack, cluster, group, support } = start(importer);
      const { IamRole } = importer('@cdktf/provider-aws/lib/iam-role');
      // For a subclass, Python has the kernel make the nearest class that it knows.
      const platform = new eks.Component(stack, 'Platform', { movedFrom: 'Old', dependsOn: [group('Nodes')] });
      new eks.NodeRole(platform, 'Role', { cluster });
      new IamRole(stack, 'After', { assumeRolePolicy: '{}', dependsOn: [platform] });
      const other = support('stack').newStack({}, 'other', app);
      const { host } = cluster.kubernetesProviderSettings(other);
      new IamRole(other, 'Later', { assumeRolePolicy: '{}', description: host, dependsOn: [cluster.readyIn(other)] });
      app.synth();
    });
  });
});

describe('what Python sees', () => {
  it('is the class of a construct that it did not make', () => {
    const { eks, stack, cluster } = start(inPython);
    const karpenter = new eks.Karpenter(stack, 'Karpenter', { cluster });
    expect(karpenter.node.findAll().map((each: any) => python.classNameOf(each))).toContain(
      'cdktf-eks.KarpenterControllerRole',
    );
    expect(eks.Cluster.fromName(stack, 'Existing', { name: 'other', version: '1.36' })).toBeInstanceOf(eks.Component);
  });

  it("is every property of our constructs, and every argument of their providers' objects", () => {
    const failures = new Set<string>();
    for (const construct of withEverything(inPython).stack.node.findAll()) {
      const fqn = python.classNameOf(construct);
      const isWanted = ({ name }: any) => fqn.startsWith('cdktf-eks.') || name.endsWith('Input');
      for (const { name } of python.propertiesOf(fqn).filter(isWanted)) {
        try {
          Reflect.get(construct, name);
        } catch (error) {
          failures.add(`${fqn}.${name}: ${String(error).split('\n')[0]}`);
        }
      }
    }
    expect([...failures]).toEqual([]);
  });
});

describe('the assembly', () => {
  const structOf = (type: any) => (assembly.types[type.fqn]?.datatype ? assembly.types[type.fqn] : undefined);
  const partsOf = ({ union, collection }: any): any[] => union?.types ?? (collection ? [collection.elementtype] : []);
  const leavesOf = (type: any): any[] => (partsOf(type).length > 0 ? partsOf(type).flatMap(leavesOf) : [type]);

  it('declares a class or an interface wherever a construct is passed', () => {
    const names = (fqn: string) => python.propertiesOf(fqn).map(({ name }) => name);
    const constructs = types.filter(({ fqn, kind }) => kind === 'class' && names(fqn).includes('node'));
    // TypeScript takes a construct for any struct whose fields it has. The kernel does not know it for one.
    const confusable = types.filter(structOf).filter(({ fqn }) => {
      const fields = names(fqn);
      return (
        fields.includes('arn') && constructs.some((each) => fields.every((name) => names(each.fqn).includes(name)))
      );
    });
    expect(confusable.map(({ name }) => name)).toEqual([]);
  });

  it('has no union of two structs, of which the kernel would take the first', () => {
    const props = types.flatMap(({ name, properties = [] }) => properties.map((each: any) => ({ ...each, of: name })));
    const ambiguous = props.filter(({ type }) => leavesOf(type).filter(structOf).length > 1);
    expect(ambiguous.map(({ of, name }) => `${of}.${name}`)).toEqual([]);
  });

  it('has no dict in a list or a union that loses a key', () => {
    python.style = 'dicts';
    const { eks, stack, cluster } = start(inPython);
    const karpenter = new eks.Karpenter(stack, 'Karpenter', { cluster });
    const given: Record<string, unknown> = { cluster, karpenter };
    const anyValue = ({ name, type }: any): unknown =>
      given[name] ?? (structOf(type) ? least(type) : type.collection ? [] : type.primitive === 'number' ? 1 : 'x');
    const least = ({ fqn }: any): object =>
      Object.fromEntries(
        python.propertiesOf(fqn).flatMap((each) => (each.optional ? [] : [[each.name, anyValue(each)]])),
      );

    /** Values of a type, each with one dict that has every field and a key too many. */
    function* probes(type: any, isDict: boolean): Generator<[struct: string, value: unknown]> {
      for (const part of partsOf(type)) {
        for (const [name, value] of probes(part, true)) yield [name, type.collection ? [value] : value];
      }
      const fields = structOf(type) ? python.propertiesOf(type.fqn) : [];
      if (isDict && fields.length > 0) {
        yield [type.fqn, { ...Object.fromEntries(fields.map(({ name }) => [name, false])), noSuchKey: 1 }];
      }
      for (const field of fields) {
        for (const [name, value] of probes(field.type, isDict)) yield [name, { ...least(type), [field.name]: value }];
      }
    }

    const probed = new Set<string>();
    let count = 0;
    for (const { name, initializer } of types.filter((each) => each.initializer && !each.abstract)) {
      for (const [struct, props] of probes(initializer.parameters[2].type, false)) {
        let message = '';
        try {
          new eks[name](stack, `Probe${count++}`, props);
        } catch (error) {
          message = String(error);
        }
        expect([name, struct, message.match(/has no key "\w+"/g) ?? message]).toEqual([
          name,
          struct,
          ['has no key "noSuchKey"'],
        ]);
        probed.add(struct);
      }
    }
    const nested = types.flatMap(({ properties = [] }) => properties.flatMap(({ type }: any) => partsOf(type)));
    expect([...probed]).toEqual(
      expect.arrayContaining(
        nested
          .flatMap(leavesOf)
          .filter(structOf)
          .map(({ fqn }) => fqn),
      ),
    );
  });
});

it('refuses a key that a dict has in both spellings', () => {
  const volume = python.dict({ device_name: '/dev/xvdf', size_gib: 50, sizeGiB: 60 });
  expect(() => start(inPython).group('Nodes', { extraVolumes: [volume] })).toThrow(
    'extraVolumes[0] has the key "sizeGiB" twice',
  );
});
