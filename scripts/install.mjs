// Installs the dependencies when they are missing or older than the lock file, so that a fresh clone needs only Node.
// It installs in the root, or else in the folders that it is given.
import { execSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

const oldest = Number(/\d+/.exec(JSON.parse(readFileSync('package.json', 'utf8')).engines.node));
if (parseInt(process.versions.node) < oldest) {
  console.error(`cdktf-eks needs Node ${oldest} or later, and this is Node ${process.versions.node}.`);
  process.exit(1);
}

const modifiedAt = (...path) => statSync(join(...path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

const named = process.argv.slice(2);
for (const cwd of named.length > 0 ? named : ['.']) {
  if (modifiedAt(cwd, 'node_modules/.package-lock.json') < modifiedAt(cwd, 'package-lock.json')) {
    // No dependency needs its install script here, and cdktf-cli's would want a C++ compiler.
    execSync('npm ci --ignore-scripts --include=dev --no-audit --no-fund', { cwd, stdio: 'inherit' });
  }
}
