// A tag that changes with each deploy would roll every node at every deploy.
import type { TerraformStack } from 'cdktf';
import { Checks, show } from './checks';
import { sourcesOf } from './locals';
import { isToken } from './tokens';

/** In lower case, a key that names a commit, a build or the time of a deploy. It means the same in RE2. */
export const VOLATILE_KEY =
  /(^|[^a-z]|git)(commit(.?(id|sha|hash))?|sha|(build|run).?(id|number)|last.?(modified|updated|deployed)(.?(at|on))?|(modified|updated|deployed).?(at|on))$/;

/** A commit, or a time of day. */
const VOLATILE_VALUE = /^[0-9a-f]{40}$|^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/;

const ANSWERS_ANEW = /(timestamp|uuid)\(\)/;

const HARM = 'which would roll the nodes, so it stays off nodes, volumes and load balancers';

function answersAnew(stack: TerraformStack, value: unknown): boolean {
  return isToken(value) && sourcesOf(stack, value).some((text) => ANSWERS_ANEW.test(text));
}

/** Warns if so. */
export function looksVolatile(stack: TerraformStack, key: string, value: string): boolean {
  const isVolatile = VOLATILE_KEY.test(key.toLowerCase()) || VOLATILE_VALUE.test(value) || answersAnew(stack, value);
  if (isVolatile) {
    new Checks(stack).warnOnce(
      `The tag ${show(key)} looks as if it changes with each deploy, ${HARM}. Name it in the cluster's volatileTagKeys, or put it in its tags if they should have it.`,
    );
  }
  return isVolatile;
}

/** The same for a whole map that is a token, where we cannot tell which key it is. */
export function holdsVolatileTag(stack: TerraformStack, tags: unknown): boolean {
  const isVolatile = answersAnew(stack, tags);
  if (isVolatile) {
    new Checks(stack).warnOnce(
      `The map of default tags, or of an aspect's, changes with each deploy, ${HARM}. Name the keys that change in the cluster's volatileTagKeys, and they get the rest.`,
    );
  }
  return isVolatile;
}
