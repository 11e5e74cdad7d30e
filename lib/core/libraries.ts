// Libraries that most programs never need. Each is loaded on first use, so that only its users pay for it.
/* eslint-disable @typescript-eslint/no-require-imports */
import type * as net from 'node:net';
import type * as zlib from 'node:zlib';
import type * as croner from 'croner';
import type * as levenshtein from 'fastest-levenshtein';
import type * as yaml from 'js-yaml';
import type * as moment from 'moment-timezone';
import type * as shlex from 'shlex';
import type * as toml from 'smol-toml';

export const libraries = {
  croner: (): typeof croner => require('croner'),
  levenshtein: (): typeof levenshtein => require('fastest-levenshtein'),
  moment: (): typeof moment => require('moment-timezone'),
  net: (): typeof net => require('node:net'),
  shlex: (): typeof shlex => require('shlex'),
  toml: (): typeof toml => require('smol-toml'),
  yaml: (): typeof yaml => require('js-yaml'),
  zlib: (): typeof zlib => require('node:zlib'),
};
