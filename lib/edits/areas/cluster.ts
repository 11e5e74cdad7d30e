import type { Section } from '../effects';

export const SECTIONS: readonly Section[] = [];
