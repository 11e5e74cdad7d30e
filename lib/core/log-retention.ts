import { oneOf, stringOf } from './logic';
import { integer, refined } from './readers';

/** Source: the PutRetentionPolicy reference. To the provider, 0 means for ever. */
const DAYS = '0 1 3 5 7 14 30 60 90 120 150 180 365 400 545 731 1096 1827 2192 2557 2922 3288 3653'.split(' ');

export const logRetentionDays = refined(integer(0, 3653), (days, path, checks) => {
  checks.require(oneOf(stringOf(days), DAYS), () => `${path} (${days}) must be one of ${DAYS.join(', ')}.`);
  return days;
});
