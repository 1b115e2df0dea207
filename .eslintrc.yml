root: true
extends: eslint:recommended
env:
  es6: true
parserOptions:
  ecmaVersion: 2020
  sourceType: module
globals:
  TextDecoder: readonly
  imports: readonly
  logError: readonly
  print: readonly
  printerr: readonly
rules:
  eqeqeq: error
  indent: [error, 4]
  max-len: [error, 100]
  no-unused-vars: [error, {argsIgnorePattern: ^_}]
  no-var: error
  prefer-const: error
  quotes: [error, single, {avoidEscape: true}]
  semi: error
