import { rmSync } from 'node:fs';
import { FOLDER } from './built';

export default function removeAll(): void {
  rmSync(FOLDER, { recursive: true, force: true });
}
