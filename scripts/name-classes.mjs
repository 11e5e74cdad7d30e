// jsii gives each class the name by which other languages know it. The bundle is made from the source, and so lacks them.
import { appendFileSync, readFileSync } from 'node:fs';

const { types, version } = JSON.parse(readFileSync('.jsii', 'utf8'));
const lines = Object.values(types)
  .filter(({ kind }) => kind === 'class')
  .map(({ name, fqn }) => `module.exports.${name}[Symbol.for("jsii.rtti")]=${JSON.stringify({ fqn, version })};\n`);
appendFileSync('out/index.js', lines.join(''));
