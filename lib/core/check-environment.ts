// The library's first import. Any later one would fail with a message that does not name the cause.
import { loadingProblem } from './environment';

const problem = loadingProblem();
if (problem) {
  throw new Error(problem);
}
