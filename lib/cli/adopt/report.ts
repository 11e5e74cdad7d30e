// What the user must know and do, beside the program.
import { libraries } from '../../core/libraries';
import { printable } from '../printable';
import type { Draft, Step } from './draft';
import type { Found, Inventory } from './inventory';

const NOT_OURS = 'No construct takes it over. The cluster may still depend on it.';

/** The steps are in the order in which to take them. */
export function reportOf(inventory: Inventory, draft: Draft, steps: readonly Omit<Step, 'moment'>[]): string {
  const left = inventory.resources.filter((found) => !draft.imported.has(found));
  const byReason = Map.groupBy(left, (found) => draft.left.get(found) ?? NOT_OURS);
  const notes = Map.groupBy(draft.notes, ({ label }) => label);
  const section = (title: string, lines: string[]): string[] => (lines.length > 0 ? ['', title, ...lines] : []);
  const labelOf = ({ type, label }: Found): string => (label.includes(type) ? label : `${type} ${label}`);
  const lines = [
    `The program imports ${draft.imported.size} of the ${inventory.resources.length} resources that were found.`,
    ...section(
      'Left running, and not managed by the program:',
      [...byReason].flatMap(([reason, all]) => [`  ${reason}`, ...all.map((found) => `    ${labelOf(found)}`)]),
    ),
    ...section(
      'To check:',
      [...notes].flatMap(([label, all]) => [`  ${label}`, ...all.map(({ text }) => `    ${text}`)]),
    ),
    ...section(
      'Steps:',
      steps.flatMap(({ text, commands }, index) => [
        `  ${index + 1}. ${text}`,
        ...commands.map((words) => `       ${libraries.shlex().join([...words])}`),
      ]),
    ),
  ];
  return `${lines.map(printable).join('\n')}\n`;
}
