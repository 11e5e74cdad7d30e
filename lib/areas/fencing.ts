export type { ProxyOptions } from '../os/proxy';
