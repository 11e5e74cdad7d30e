// conda-forge has no cloud-init. The distribution's package is only unpacked: installed, it would run at the next boot.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { install } from './tools';

const MODULES = 'usr/lib/python3/dist-packages';

/** The folder that holds cloud-init's Python modules, fetched first if it is missing. */
export function cloudInitModules(): string {
  const folder = join(dirname(install('python')), 'cloud-init');
  if (existsSync(folder)) return folder;

  const cwd = mkdtempSync(`${folder}.`);
  const run = (file: string, ...args: string[]) => execFileSync(file, args, { cwd, stdio: 'pipe' });
  // With package lists of its own, apt needs no root and changes nothing on the machine.
  const apt = (...args: string[]) =>
    run('apt-get', '-o', `Dir::State::Lists=${cwd}/lists`, '-o', `Dir::Cache=${cwd}`, ...args);
  try {
    mkdirSync(join(cwd, 'lists/partial'), { recursive: true });
    apt('update');
    // The newest distributions keep the modules in the second package.
    for (const name of ['cloud-init', 'cloud-init-base']) {
      if (existsSync(join(cwd, MODULES, 'cloudinit'))) break;
      apt('download', name);
      run(
        'dpkg-deb',
        '--extract',
        readdirSync(cwd).find((file) => file.startsWith(`${name}_`))!,
        '.',
      );
    }
    renameSync(join(cwd, MODULES), folder);
  } catch (error) {
    if (!existsSync(folder)) throw new Error(`Could not unpack cloud-init into ${folder}. It needs apt-get. ${error}`);
  } finally {
    rmSync(cwd, { recursive: true });
  }
  return folder;
}
