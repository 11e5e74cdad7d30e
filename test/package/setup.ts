// Builds and installs the committed library once for the whole tier, as maintainers and users do.
import { mkdirSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { output } from '../support/run';
import { appOf, CLONE, FOLDER, newApp, ROOT, shellIn, tarball } from './built';
import removeAll from './teardown';

async function fromTarballs(): Promise<void> {
  const [started] = await Promise.all([
    shellIn(CLONE, 'oldest-node').output('npm', 'start'),
    output(process.execPath, ['scripts/install.mjs', 'cdktn'], { cwd: ROOT }),
  ]);
  writeFileSync(join(FOLDER, 'started.txt'), started);

  // cdktn's packages are 700 MB, so the clone uses the checkout's. An old lock file keeps it from installing its own.
  symlinkSync(join(ROOT, 'cdktn/node_modules'), join(CLONE, 'cdktn/node_modules'));
  utimesSync(join(CLONE, 'cdktn/package-lock.json'), 0, 0);

  mkdirSync(join(CLONE, 'dist'));
  await shellIn(CLONE).output('npm', 'pack', '--pack-destination', 'dist');
  await shellIn(CLONE).output('npm', 'run', 'package:cdktn');
  await newApp(appOf('cdktf'), 'cdktf', tarball('cdktf-eks'));
  await newApp(appOf('cdktn'), 'cdktn', tarball('cdktn-eks'));
}

export default async function setup(): Promise<void> {
  await shellIn(FOLDER).output('git', 'clone', '--quiet', ROOT, CLONE);
  const results = await Promise.allSettled([fromTarballs(), newApp(appOf('git'), 'cdktf', `git+file://${CLONE}`)]);
  const failure = results.find((result) => result.status === 'rejected');
  if (failure) {
    removeAll();
    throw failure.reason;
  }
}
