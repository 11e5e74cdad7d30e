// The job that a Turndown runs in the cluster. It asks the calendar what Karpenter's pools should be now, and makes
// them so. A run that starts late, twice or not at all can therefore never do the wrong thing.
// Users may run it on any image with Node 20 or later.
/** @import { JobSettings } from './job-settings' */
const { once } = require('node:events');
const { readFileSync } = require('node:fs');
const { request } = require('node:https');
const { text } = require('node:stream/consumers');
const { checkIn, report } = require('./turndown-report.cjs');

/** @typedef {(method: string, path: string, body?: object) => Promise<unknown>} Api */
/** @typedef {{ name: string, creationTimestamp: string, deletionTimestamp?: string, annotations?: Record<string, string> }} Claim */

const MINUTE = 60_000;
const WEEK = 7 * 24 * 60;
const DEADLINE = 'karpenter.sh/nodeclaim-termination-timestamp';

/** The local time, like 2027-12-24T07:00. While the clock repeats an hour it stands still, so no edge comes twice. */
function localTime(/** @type {Intl.DateTimeFormat} */ clock, /** @type {number} */ now) {
  const read = (/** @type {number} */ minutesAgo) => {
    const parts = clock.formatToParts(now - minutesAgo * MINUTE).map(({ type, value }) => [type, value]);
    const { year, month, day, hour, minute } = Object.fromEntries(parts);
    return Date.UTC(year, month - 1, day, hour, minute);
  };
  const present = read(0);
  const wentBack = present - read(120) < 120 * MINUTE;
  return new Date(wentBack ? Math.max(...Array.from({ length: 121 }, (_, minutesAgo) => read(minutesAgo))) : present);
}

/** A function that tells whether the pools are up at an instant. */
function calendar(/** @type {JobSettings} */ { timeZone, windows, downtime }) {
  /** @type {Intl.DateTimeFormatOptions} */
  const digits = { year: 'numeric', month: 'numeric', day: 'numeric', hour: 'numeric', minute: 'numeric' };
  const clock = new Intl.DateTimeFormat('en-US', { timeZone, hourCycle: 'h23', ...digits });
  /** @type {<Time>(periods: { from: Time, to: Time }[], time: Time) => boolean} */
  const within = (periods, time) => periods.some(({ from, to }) => from <= time && time < to);
  return (/** @type {number} */ now) => {
    const local = localTime(clock, now);
    const minute = (((local.getUTCDay() + 6) % 7) * 24 + local.getUTCHours()) * 60 + local.getUTCMinutes();
    const isInWindow = within(windows, minute) || within(windows, minute + WEEK);
    return isInWindow && !within(downtime, local.toISOString().slice(0, 16));
  };
}

/**
 * Calls Karpenter's API. A node claim that has just gone is no failure.
 * @type {(credentials: string, ...request: Parameters<Api>) => ReturnType<Api>}
 */
async function call(credentials, method, path, body) {
  const outgoing = request({
    host: process.env.KUBERNETES_SERVICE_HOST,
    port: process.env.KUBERNETES_SERVICE_PORT,
    // By its address alone, the server's certificate is refused in an IPv6 cluster.
    servername: 'kubernetes.default.svc',
    path: `/apis/karpenter.sh/v1/${path}`,
    method,
    ca: readFileSync(`${credentials}/ca.crt`),
    headers: {
      authorization: `Bearer ${readFileSync(`${credentials}/token`, 'utf8')}`,
      'content-type': `application/${Array.isArray(body) ? 'json' : 'merge'}-patch+json`,
    },
    signal: AbortSignal.timeout(20_000),
  });
  const [response] = await once(outgoing.end(JSON.stringify(body)), 'response');
  const answer = await text(response);
  const { statusCode } = response;
  if (statusCode === 404 && path.startsWith('nodeclaims/')) return undefined;
  if (statusCode >= 300) throw Object.assign(new Error(`${method} ${path}: ${statusCode} ${answer}`), { statusCode });
  return JSON.parse(answer);
}

/**
 * Fails on a pool that lacks the limit. It has left the Turndown, whose own change may be applied later, and nothing
 * would ever open it again.
 * @type {(api: Api, name: string, value: string) => Promise<void>}
 */
async function setPodLimit(api, name, value) {
  const patch = ['remove', 'add'].map((op) => ({ op, path: '/spec/limits/pods', value }));
  await api('PATCH', `nodepools/${name}`, patch).catch((error) => {
    if (error.statusCode !== 422) throw error;
    throw new Error(`${name} has lost the limit by which it is closed. Apply the Turndown's stack. ${error.message}`);
  });
}

/**
 * Removes all but the oldest `floor` nodes of a pool. Pods that have not left by the deadline are deleted.
 * @type {(api: Api, pool: JobSettings['pools'][number], deadline: number) => Promise<void>}
 */
async function removeNodes(api, { name, floor }, deadline) {
  const list = await api('GET', `nodeclaims?labelSelector=${encodeURIComponent(`karpenter.sh/nodepool=${name}`)}`);
  const claims = /** @type {{ items: { metadata: Claim }[] }} */ (list).items.map(({ metadata }) => metadata);
  const kept = claims
    .filter(({ deletionTimestamp }) => !deletionTimestamp)
    .sort((left, right) => Date.parse(left.creationTimestamp) - Date.parse(right.creationTimestamp))
    .slice(0, floor);
  for (const claim of claims.filter((each) => !kept.includes(each))) {
    if (!(Date.parse(claim.annotations?.[DEADLINE] ?? '') <= deadline)) {
      const annotations = { [DEADLINE]: new Date(deadline).toISOString() };
      await api('PATCH', `nodeclaims/${claim.name}`, { metadata: { annotations } });
    }
    await api('DELETE', `nodeclaims/${claim.name}`);
    console.log(`${name}: removing ${claim.name}`);
  }
}

async function main(/** @type {string} */ settingsFile, /** @type {string} */ credentials) {
  /** @type {JobSettings} */
  const settings = JSON.parse(readFileSync(settingsFile, 'utf8'));
  const api = call.bind(undefined, credentials);
  const now = Date.now();
  const state = calendar(settings)(now) ? 'up' : 'down';
  /** @type {string[]} */
  const errors = [];
  // One pool's failure must not keep the others from their turn.
  const forEachPool = (/** @type {(pool: JobSettings['pools'][number]) => Promise<void>} */ step) =>
    Promise.all(settings.pools.map((pool) => step(pool).catch((error) => errors.push(error.message))));
  // All pools close before any is drained, or one would take the pods of another.
  await forEachPool(async ({ name }) => {
    await setPodLimit(api, name, settings.podLimit[state]);
    console.log(`${name}: ${state}`);
  });
  if (state === 'down' && errors.length === 0) {
    await forEachPool((pool) => removeNodes(api, pool, now + settings.drainMinutes * MINUTE));
  }
  if (errors.length > 0) {
    console.error(errors.join('\n'));
    process.exitCode = 1;
    await report({ pools: state, errors });
  }
  await checkIn();
}

module.exports = { calendar };

if (require.main === module) void main(process.argv[2], process.argv[3]);
