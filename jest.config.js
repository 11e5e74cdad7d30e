const project = (name, settings) => ({
  displayName: name,
  testEnvironment: 'node',
  testMatch: [`<rootDir>/test/${name}/**/*.test.ts`],
  transform: { '\\.ts$|/fast-check/|/pure-rand/': ['@swc/jest', { jsc: { target: 'es2022' } }] },
  // These two are ES modules.
  transformIgnorePatterns: ['/node_modules/(?!fast-check|pure-rand)'],
  setupFiles: ['<rootDir>/test/support/setup-cdktf.ts'],
  moduleNameMapper: { '^cdktf-eks$': '<rootDir>/lib/index.ts' },
  modulePathIgnorePatterns: ['<rootDir>/(bench|out|\\.tools)/'],
  ...settings,
});

module.exports = {
  // Only a guard against hanging: one apply on a busy machine takes minutes.
  testTimeout: 2_400_000,
  testSequencer: '<rootDir>/test/support/sequencer.js',
  // Jest would leave one core idle, which on two is half.
  maxWorkers: '100%',
  // Scenarios of a file that run at once. Each has a control plane, which takes memory and time also while it waits.
  maxConcurrency: 4,
  projects: [
    project('unit'),
    project('terraform', { globalSetup: '<rootDir>/test/support/setup-terraform.ts' }),
    project('e2e', { globalSetup: '<rootDir>/test/support/setup-e2e.ts' }),
    project('package', {
      setupFiles: [],
      globalSetup: '<rootDir>/test/package/setup.ts',
      globalTeardown: '<rootDir>/test/package/teardown.ts',
    }),
  ],
};
