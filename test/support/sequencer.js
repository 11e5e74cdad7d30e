const { basename, dirname } = require('node:path');
const { default: Sequencer } = require('@jest/test-sequencer');

/** The files that take longest. One of them that began late would end alone. */
const LONGEST = [
  'e2e/edit-table',
  'e2e/edited-examples',
  'e2e/retirement',
  'e2e/karpenter-edits',
  'e2e/turndown',
  'e2e/adopt-sources',
  'e2e/examples',
  'e2e/production',
  'e2e/day-two',
  'unit/any-input',
];

/** End-to-end tests spend much time waiting, so the others, which do not, come last and keep the cores busy to the end. */
function rankOf({ path }) {
  const tier = basename(dirname(path));
  const index = LONGEST.indexOf(`${tier}/${basename(path, '.test.ts')}`);
  return index >= 0 ? index : LONGEST.length + (tier === 'e2e' ? 0 : 1);
}

/** On a new machine Jest knows no durations, and goes by the size of a file. */
module.exports = class extends Sequencer {
  async sort(tests) {
    return (await super.sort(tests)).sort((left, right) => rankOf(left) - rankOf(right));
  }
};
