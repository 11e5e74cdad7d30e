const { runInContext } = require('node:vm');
const { TestEnvironment } = require('jest-environment-node');

const BUILT_INS = 'Array, Boolean, JSON, Map, Math, Number, Object, Reflect, RegExp, Set, String, Symbol, WeakMap';

/** In Jest's sandbox each mention of a global calls a proxy. Declared as constants, the common ones cost nothing. */
module.exports = class extends TestEnvironment {
  constructor(...settings) {
    super(...settings);
    runInContext(`const { ${BUILT_INS} } = globalThis;`, this.context);
  }
};
