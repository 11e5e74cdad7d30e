import { setTimeout as sleep } from 'node:timers/promises';

/** Long enough for a machine that runs many tests at once. Only a test that fails waits it out. */
export const PATIENCE_MS = 240_000;

/** Repeats expectations until they hold, for what a controller does in its own time. */
export async function eventually(expectations: () => Promise<unknown>): Promise<void> {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(500)) {
    try {
      await expectations();
      return;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
