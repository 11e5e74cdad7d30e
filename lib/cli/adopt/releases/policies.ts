import type { Values } from '../inventory';
import { mapInYaml } from './documents';

/** Those of an IAM or SQS policy. */
export function statementsOf(policy?: string | null): Values[] {
  return [mapInYaml(policy ?? '')?.Statement ?? []].flat() as Values[];
}
