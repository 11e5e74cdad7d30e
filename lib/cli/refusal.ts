/** The exit code for bad input. 1 is for a plan that `review --fail-on` has read. */
export const REFUSED = 2;

/** Input that the command cannot use. The message says what to do, and is printed without a stack trace. */
export class Refusal extends Error {}
