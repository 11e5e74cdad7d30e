// Does what `cdktn get` does, with no registry.
import { execFileSync } from 'node:child_process';
import { cpSync, globSync, mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { cdktf as pinned } from '@cdktf/provider-helm/package.json';
import { install, program } from '../test/support/tools';

const { name: source, version } = pinned.provider;
const OFFLINE = { CHECKPOINT_DISABLE: '1', TF_CLI_CONFIG_FILE: devNull };

/** Writes the binding's classes as TypeScript, for the provider that cdktf's binding pins. */
export async function generateHelmBinding(folder: string): Promise<void> {
  // Loading the generator runs `terraform version`, which would look for a newer one.
  Object.assign(process.env, { TERRAFORM_BINARY_NAME: program('terraform'), ...OFFLINE });
  const { CodeMaker, TerraformProviderGenerator } = await import('@cdktn/provider-generator');

  using scratch = mkdtempDisposableSync(join(tmpdir(), 'helm-binding-'));
  const schema = { ...readSchema(scratch.path), provider_versions: { [source]: version } };
  const code = new CodeMaker();
  new TerraformProviderGenerator(code, schema).generate({ name: 'helm', source: 'helm', version } as never);
  await code.save(scratch.path);

  const generated = join(scratch.path, 'providers/helm');
  globSync('*/index.ts', { cwd: generated }).forEach((file) => cpSync(join(generated, file), join(folder, file)));
}

function readSchema(cwd: string): object {
  const env = { HOME: cwd, ...OFFLINE };
  const terraform = (...args: string[]) => execFileSync(program('terraform'), args, { cwd, env, encoding: 'utf8' });
  const configuration = { terraform: { required_providers: { helm: { source, version } } } };
  writeFileSync(join(cwd, 'main.tf.json'), JSON.stringify(configuration));
  terraform('init', `-plugin-dir=${join(install('providers'), 'plugins')}`);
  return JSON.parse(terraform('providers', 'schema', '-json'));
}
