import { transformSync } from '@swc/core';
import { globSync, mkdtempSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Gives what a program imports from the library or from one of its peers. */
export type Importer = (path: string) => any;

const compiled = new Map<string, string>();

/** Runs a file afresh, with the files that it imports, and returns its exports. */
export function runFile(file: string, importer: Importer, loaded = new Map<string, object>()): any {
  if (loaded.has(file)) return loaded.get(file);
  const exports = {};
  loaded.set(file, exports);
  const options = {
    jsc: { parser: { syntax: 'typescript' }, target: 'es2022' },
    module: { type: 'commonjs' },
  } as const;
  const code = compiled.getOrInsertComputed(file, () => transformSync(readFileSync(file, 'utf8'), options).code);
  const load = (path: string) => {
    if (path.startsWith('.')) return runFile(join(dirname(file), `${path}.ts`), importer, loaded);
    return /^(@?cdktf|constructs)/.test(path) ? importer(path) : require(path);
  };
  new Function('require', 'exports', '__dirname', code)(load, exports, dirname(file));
  return exports;
}

/** The manifest holds one for each warning. */
const withoutTraces = (key: string, value: unknown) => (key === 'stacktrace' ? undefined : value);

/** Every file that a program's app writes, by its path. */
export function outputOf(program: (importer: Importer) => void, importer: Importer, folder: string) {
  const outdir = mkdtempSync(join(folder, 'out-'));
  const cdktf = importer('cdktf');
  const App = new Proxy(cdktf.App, { construct: (type, [config]) => new type({ ...config, outdir }) });
  program((path) =>
    path === 'cdktf' ? new Proxy({}, { get: (_, key) => (key === 'App' ? App : cdktf[key]) }) : importer(path),
  );
  const files = globSync('**', { cwd: outdir }).filter((file) => statSync(join(outdir, file)).isFile());
  return Object.fromEntries(
    files.map((file) => {
      const text = readFileSync(join(outdir, file), 'utf8');
      return [file, file.endsWith('.json') ? JSON.parse(text, withoutTraces) : text];
    }),
  );
}
