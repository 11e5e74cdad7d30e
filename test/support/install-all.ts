// Installs every program ahead of the tests: an install in mid-test would hold up the servers of that worker.
import { cloudInitModules } from './cloud-init';
import { ALL_TOOLS, install } from './tools';

ALL_TOOLS.forEach((tool) => install(tool));
cloudInitModules();
