import type { IConstruct } from 'constructs';
import { resolved } from './expression';

/**
 * The Terraform variables that a string holds, such as `var.key_arn`, or '' if it holds none. What users type into one
 * deserves a rule at plan, and what a resource gives does not. A message shows this in place of the value, which may
 * be null or sensitive.
 */
export function variablesIn(scope: IConstruct, text: string): string {
  return [...new Set(resolved(scope, text).match(/(?<![\w.-])var\.[\w-]+/g))].join(' and ');
}
