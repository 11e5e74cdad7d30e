// The command's first import. Any later one would fail with a message that does not name the cause.
import { loadingProblem } from '../core/environment';
import { REFUSED } from './refusal';

const problem = loadingProblem();
if (problem) {
  console.error(problem);
  process.exit(REFUSED);
}
