import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['target/'] },
  {
    files: ['fixtures/site/**/*.js', 'src/**/*.js', 'tests/**/*.js', 'bench/*.js'],
    languageOptions: { globals: globals.browser },
    rules: {
      ...js.configs.recommended.rules,
      eqeqeq: 'error',
      'no-eval': 'error',
      'no-implied-eval': 'error',
      'no-new-func': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
      'no-restricted-properties': [
        'error',
        { property: 'innerHTML', message: 'What a guest wrote must stay text.' },
        { property: 'insertAdjacentHTML', message: 'What a guest wrote must stay text.' },
      ],
    },
  },
  { files: ['tests/**/*.js', 'bench/*.js'], languageOptions: { globals: globals.node } },
  {
    // Each of these is one function, which the gateway hands to Chrome to call.
    files: ['src/*/scripts/*.js'],
    languageOptions: { sourceType: 'script' },
    rules: {
      'no-redeclare': ['error', { builtinGlobals: false }],
      'no-unused-vars': ['error', { vars: 'local' }],
    },
  },
];
