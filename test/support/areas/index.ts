import * as objects from './objects';
import * as permissions from './permissions';
import * as fencing from './fencing';
import * as groups from './groups';
import * as podnet from './podnet';
import * as automode from './automode';
import * as cluster from './cluster';

export const AREAS = [objects, permissions, fencing, groups, podnet, automode, cluster];
