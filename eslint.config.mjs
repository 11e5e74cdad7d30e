import tseslint from 'typescript-eslint';

// Lowest first. A folder of lib/ imports only from the rows before its own.
const LAYERS = [
  ['core'],
  ['iam', 'kubernetes'],
  ['context', 'os', 'network'],
  ['access', 'identity'],
  ['helm'],
  ['addons'],
  ['cluster', 'nodes'],
  ['controllers'],
  ['turndown'],
  ['edits'],
  ['cli'],
];

const BINDING_ROOTS = ['@cdktf/provider-aws', '@cdktf/provider-helm'].map((name) => ({
  name,
  message: 'The package root takes seconds to load. Import by deep path.',
}));

const BINDING_VALUES = {
  group: ['@cdktf/provider-aws/lib/*'],
  allowTypeImports: true,
  message: 'Loading a binding slows every synth. Import its type: Resource loads it when it is needed.',
};

const layerRules = LAYERS.flatMap((row, index) =>
  row.map((folder) => {
    const forbidden = LAYERS.slice(index)
      .flat()
      .filter((other) => other !== folder);
    const upwards = {
      regex: `^(\\.\\./)+(${[...forbidden, 'index'].join('|')})(/|$)`,
      message: `lib/${folder} imports only from the layers below it.`,
    };
    return {
      files: [`lib/${folder}/**/*.ts`],
      rules: {
        '@typescript-eslint/no-restricted-imports': [
          'error',
          { paths: BINDING_ROOTS, patterns: [upwards, BINDING_VALUES] },
        ],
      },
    };
  }),
);

export default tseslint.config(
  { ignores: ['out', 'dist', '.tools', '**/cdktf.out', '**/node_modules'] },
  tseslint.configs.recommended,
  {
    rules: {
      eqeqeq: 'error',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
      '@typescript-eslint/no-empty-object-type': ['error', { allowInterfaces: 'with-single-extends' }],
    },
  },
  {
    files: ['lib/**/*.ts'],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  ...layerRules,
  {
    files: ['test/**'],
    rules: {
      '@typescript-eslint/no-explicit-any': 'off',
      '@typescript-eslint/no-require-imports': 'off',
      'no-restricted-syntax': [
        'error',
        {
          selector: 'MemberExpression[object.name=/^(describe|it|test)$/][property.name=/^(skip|only|todo)$/]',
          message: 'No test is skipped in silence.',
        },
      ],
    },
  },
  { files: ['**/*.js', '**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
);
