import type { Subject } from '../edits/subject';
import type { Sample } from '../everything';

/** Samples of new constructs, as in everything.ts. */
export const EVERYTHING: Record<string, Sample> = {};

/** Edits of new props and new constructs, by construct, as in edits/samples.ts. */
export const SUBJECTS: Record<string, Subject> = {};
