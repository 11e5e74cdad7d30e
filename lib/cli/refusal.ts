/** Input that the command cannot use. The message says what to do, and is printed without a stack trace. */
export class Refusal extends Error {}
