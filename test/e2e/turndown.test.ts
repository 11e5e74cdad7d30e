// A night and a morning. Scheduler's calls are replayed against the mock, and the job's script runs as its pod would.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { jsonReply } from '../support/aws/protocol';
import { answer } from '../support/aws/proxy';
import { invoke } from '../support/aws/scheduler';
import { listen } from '../support/e2e/daemon';
import { run } from '../support/run';
import { expectOrder, summary, useSandbox } from '../support/sandbox';
import { stepOf, threeKinds } from '../support/turndown';

const sandbox = useSandbox();
const kubernetes = () => sandbox.kubernetes('dev');
const KARPENTER = '/apis/karpenter.sh/v1';
const [EVENING, MORNING, CHRISTMAS] = ['2027-06-07T17:00Z', '2027-06-08T05:00Z', '2020-12-24T10:00Z'];

const SUCCESS = { code: 0, stderr: '' };

const folder = mkdtempSync(join(tmpdir(), 'cdktf-eks-turndown-'));
afterAll(() => rmSync(folder, { recursive: true }));

function program({ props = {}, calendar = {}, floor = 0, isScheduled = true } = {}) {
  const { stack, general, own, batch, turndown } = threeKinds({
    // Each of these has a queue, for which the provider sleeps.
    Own: { drain: false },
    Karpenter: { interruptionHandling: false },
    ...props,
  });
  if (isScheduled) {
    turndown({
      targets: [general, { target: own, floor }, { target: batch, floor }],
      downtime: [{ from: '2020-12-24', to: '2020-12-28T12:00' }],
      ...calendar,
    });
  }
  return stack;
}

/** Makes the calls that Scheduler holds for an ordinary day's steps, in the order given. Returns the refusals. */
async function fire(...steps: string[]) {
  const weekly = sandbox.state
    .all('aws_scheduler_schedule')
    .filter(({ schedule_expression }) => /\? \* \S+ (\*|.*99)\)$/.test(schedule_expression));
  const refusals = [];
  for (const schedule of steps.flatMap((step) => weekly.filter((each) => stepOf(each) === step))) {
    refusals.push(await invoke(sandbox.aws, schedule));
  }
  return refusals.filter(Boolean);
}

async function jobPod() {
  const [{ spec }] = await kubernetes().get('cronjobs');
  const pod = spec.jobTemplate.spec.template.spec;
  const token = (await kubernetes().kubectl(['create', 'token', pod.serviceAccountName, '-n', 'kube-system'])).trim();
  return { pod, token };
}

/** Runs the container's command at a given time, on the files and the token that its pod would mount. */
async function runJob(time: string, outcome: object = SUCCESS, host = '127.0.0.1') {
  const { pod, token } = await jobPod();
  const [{ command, volumeMounts, env: variables }] = pod.containers;
  const { data } = await kubernetes().get('configmap', pod.volumes[0].configMap.name);
  const credentials = '/var/run/secrets/kubernetes.io/serviceaccount';
  const files = {
    ...Object.fromEntries(Object.entries(data).map(([name, text]) => [`${volumeMounts[0].mountPath}/${name}`, text])),
    [`${credentials}/token`]: token,
    [`${credentials}/ca.crt`]: Buffer.from(kubernetes().certificateAuthority, 'base64'),
    '/clock.cjs': `Date.now = () => ${Date.parse(time)};`,
  };
  for (const [path, content] of Object.entries<any>(files)) {
    mkdirSync(dirname(folder + path), { recursive: true });
    writeFileSync(folder + path, content);
  }
  const { port } = new URL(kubernetes().endpoint);
  // Stands for EKS's agent, and passes the calls to SQS on to the mock.
  const agent = await listen((request, body) =>
    request.url === '/agent'
      ? jsonReply({ AccessKeyId: 'pod', SecretAccessKey: 'unused', Token: 'unused' })
      : answer(sandbox.aws, request, body),
  );
  const onLoopback = ({ name, value }: any) => [name, value.replace(/^https?:\/\/[^/]+/, agent.origin)];
  const env = {
    ...Object.fromEntries(variables.map(onLoopback)),
    AWS_CONTAINER_CREDENTIALS_FULL_URI: `${agent.origin}/agent`,
    AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE: `${folder}${credentials}/token`,
    PATH: dirname(process.execPath),
    NODE_OPTIONS: `--require ${folder}/clock.cjs`,
    KUBERNETES_SERVICE_HOST: host,
    KUBERNETES_SERVICE_PORT: port,
  };
  const args = command.slice(1).map((path: string) => folder + path);
  expect(await run(command[0], args, { env }).finally(agent.close)).toMatchObject(outcome);
}

/** How many messages one of the Turndown's queues holds. */
async function messagesIn(queue: string) {
  const input = { QueueUrl: sandbox.state.one('aws_sqs_queue', queue).url, 'AttributeName.1': 'All' };
  const xml = await sandbox.aws.moto.query('sqs', sandbox.aws.home, 'GetQueueAttributes', input);
  return Number(/ApproximateNumberOfMessages<\/Name>\s*<Value>(\d+)/.exec(xml)![1]);
}

/** A node as Karpenter records it, with the finalizer that holds it until it has drained. */
function addNodeClaim(name: string, pool: string) {
  return kubernetes().request('POST', `${KARPENTER}/nodeclaims`, {
    apiVersion: 'karpenter.sh/v1',
    kind: 'NodeClaim',
    metadata: { name, labels: { 'karpenter.sh/nodepool': pool }, finalizers: ['karpenter.sh/termination'] },
    spec: { nodeClassRef: { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: pool }, requirements: [] },
  });
}

/** By name: when a claim that is being deleted must be gone, or that it stays. */
async function nodeClaims() {
  const { items } = await kubernetes().request('GET', `${KARPENTER}/nodeclaims`);
  return Object.fromEntries(
    items.map(({ metadata: { name, deletionTimestamp, annotations } }: any) => [
      name,
      deletionTimestamp ? annotations['karpenter.sh/nodeclaim-termination-timestamp'] : 'stays',
    ]),
  );
}

/** The minimum, size and maximum of each group, and the pool's limits. */
async function capacity() {
  const sizes = (part: string) => {
    const { minSize, desiredSize, maxSize } = sandbox.aws.group(part).size;
    return [minSize, desiredSize, maxSize];
  };
  const { spec } = await kubernetes().request('GET', `${KARPENTER}/nodepools/batch`);
  return { general: sizes('General'), own: sizes('Own'), batch: spec.limits };
}

const AT_FLOORS = { general: [0, 0, 0], own: [1, 1, 1] };
const EDITS = {
  General: { minSize: 3, maxSize: 12 },
  Own: { drain: false, maxSize: 6 },
  Batch: { limits: { cpu: 64 } },
};
const REPLACED = { ...EDITS, General: { ...EDITS.General, instanceTypes: ['m8g.large'] } };
/** No minimum brings these groups back. */
const FROM_ZERO = {
  ...REPLACED,
  General: { ...REPLACED.General, minSize: 0, initialSize: 3 },
  Own: { ...REPLACED.Own, minSize: 0, initialSize: 2 },
};

/** A calendar with one window a week, which begins some hours from now and lasts three. An apply reads the real clock. */
function windowIn(hours: number, timeZone: string) {
  const read = (later: number, options: Intl.DateTimeFormatOptions) =>
    new Date(Date.now() + later * 3_600_000).toLocaleString('en-GB', { timeZone, ...options });
  const [from, to] = [hours, hours + 3].map((later) => `${read(later, { hour: '2-digit', hourCycle: 'h23' })}:00`);
  return { timeZone, uptime: [{ days: [read(hours, { weekday: 'short' })], from, to }] };
}

beforeAll(() => sandbox.apply(program({ floor: 1 })));

it('applies with a holiday that has passed, and shows the week', () => {
  expect(Object.values(sandbox.state.outputs)).toEqual([expect.stringContaining('60 hours up and 108 down')]);
});

it('has nodes for Karpenter and for the job', () => sandbox.expectPodsToRun());

it('reaches the API at an IPv6 address, whose certificate it checks by name', () =>
  runJob(MORNING, { ...SUCCESS, stdout: 'batch: up\n' }, '::ffff:127.0.0.1'));

it("gives the job a pod that Kubernetes admits under its strictest policy, and no more than the pools' rights", async () => {
  const { pod, token } = await jobPod();
  await kubernetes().kubectl(['label', 'namespace', 'kube-system', 'pod-security.kubernetes.io/enforce=restricted']);
  const admitted = { metadata: { name: 'job' }, spec: pod };
  await kubernetes().request('POST', '/api/v1/namespaces/kube-system/pods?dryRun=All', admitted);
  await kubernetes().kubectl(['label', 'namespace', 'kube-system', 'pod-security.kubernetes.io/enforce-']);
  for (const attempt of ['patch nodepool other -p {} --type merge', 'delete nodepool batch', 'get secrets']) {
    await expect(kubernetes().kubectl(attempt.split(' '), { token })).rejects.toThrow(/forbidden/);
  }
});

it('takes everything down to its floor, leaves the autoscaler no room, and plans nothing', async () => {
  await addNodeClaim('batch-a', 'batch');
  await addNodeClaim('batch-b', 'batch');
  await addNodeClaim('other-a', 'other');
  sandbox.aws.resize('General', 7);
  await runJob(EVENING);
  await fire('down');
  sandbox.aws.resize('General', 1);
  await fire('close');

  expect(await capacity()).toEqual({ ...AT_FLOORS, batch: { cpu: '500', pods: '0' } });
  expect(await nodeClaims()).toEqual({ 'batch-a': 'stays', 'batch-b': '2027-06-07T17:08:00.000Z', 'other-a': 'stays' });
  expect(() => sandbox.aws.resize('General', 1)).toThrow(/max size 0/);
  expect(await sandbox.plan()).toEqual([]);
});

it('wakes nothing when sizes, limits and floors are edited at night', async () => {
  await sandbox.apply(program({ props: EDITS }));
  expect(await capacity()).toEqual({ ...AT_FLOORS, batch: { cpu: '64', pods: '0' } });
  await runJob('2027-06-07T22:00Z');
  expect(await nodeClaims()).toEqual({
    'batch-a': '2027-06-07T22:08:00.000Z',
    'batch-b': '2027-06-07T17:08:00.000Z',
    'other-a': 'stays',
  });
});

it('wakes to the sizes and limits in the code', async () => {
  expect(await fire('up', 'open')).toEqual([]);
  await runJob(MORNING);
  expect(await capacity()).toEqual({ general: [3, 3, 12], own: [1, 1, 6], batch: { cpu: '64', pods: '1G' } });
  await sandbox.expectPodsToRun();
});

it('keeps what its alarm watches from an edge until the job has run', async () => {
  expect([await messagesIn('Due'), await fire('due'), await messagesIn('Due')]).toEqual([0, [], 2]);
  await runJob(MORNING);
  expect([await messagesIn('Due'), await messagesIn('DeadLetters')]).toEqual([0, 0]);
});

it('wakes a group that EKS is updating, and a late retry shrinks nothing', async () => {
  await fire('down', 'close');
  const [group] = sandbox.aws.cluster('dev').nodegroups.values();
  group.status = 'UPDATING';
  expect(await fire('up', 'open')).toEqual(['ResourceInUseException']);
  group.status = 'ACTIVE';
  expect((await capacity()).general).toEqual([3, 3, 12]);
  sandbox.aws.resize('General', 9);
  await fire('open');
  expect((await capacity()).general).toEqual([3, 9, 12]);
});

it('follows a group that is replaced, and a calendar that is edited, at night', async () => {
  await fire('down', 'close');
  const before = sandbox.aws.group('General').settings.AutoScalingGroupName;
  const steps = await sandbox.apply(program({ props: REPLACED, calendar: windowIn(48, 'UTC') }));
  expectOrder(
    steps,
    /create aws_eks_node_group/,
    /create aws_scheduler_schedule.*General/,
    /delete aws_eks_node_group/,
  );
  expect(sandbox.aws.group('General').settings.AutoScalingGroupName).not.toBe(before);
  expect(await capacity()).toMatchObject({ general: [3, 3, 12], own: [0, 0, 0] });
  expect(await fire('down', 'close')).toEqual([]);
  expect(await sandbox.plan()).toEqual([]);
  expect(await fire('up', 'open')).toEqual([]);
  expect(await capacity()).toMatchObject({ general: [3, 3, 12], own: [1, 1, 6] });
});

it('wakes the groups in the apply that gives them a window now, unless a downtime covers it', async () => {
  await fire('down', 'close');
  const now = windowIn(-1, 'Asia/Tokyo');
  const [from, to] = [-2, 2].map((days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10));
  await sandbox.apply(program({ props: REPLACED, calendar: { ...now, downtime: [{ from, to }] } }));
  expect(await capacity()).toMatchObject({ general: [0, 0, 0], own: [0, 0, 0] });
  await sandbox.apply(program({ props: REPLACED, calendar: now }));
  expect(await capacity()).toMatchObject({ general: [3, 3, 12], own: [1, 1, 6] });
});

it('does not close a pool that has left it, which nothing would open again', async () => {
  const setLimit = (pods: string | null) =>
    kubernetes().request('PATCH', `${KARPENTER}/nodepools/batch`, { spec: { limits: { pods } } });
  await setLimit(null);
  await runJob(CHRISTMAS, { code: 1, stderr: expect.stringContaining('batch has lost the limit') });
  expect([(await capacity()).batch, await messagesIn('DeadLetters')]).toEqual([{ cpu: '64' }, 1]);
  await setLimit('1G');
});

it('leaves nothing down when it is removed during a holiday', async () => {
  await runJob(CHRISTMAS);
  await fire('down', 'close');
  expect(await capacity()).toEqual({ general: [0, 0, 0], own: [0, 0, 0], batch: { cpu: '64', pods: '0' } });

  const changes = await sandbox.plan(program({ props: FROM_ZERO, isScheduled: false }));
  expect(summary(changes).filter((change) => !/^delete|terraform_data/.test(change))).toEqual([
    'update aws_autoscaling_group',
    'update aws_eks_node_group',
    'update helm_release',
  ]);
  await sandbox.applyPlan();
  expect(await capacity()).toEqual({ general: [0, 3, 12], own: [0, 2, 6], batch: { cpu: '64' } });
  expect(await sandbox.plan()).toEqual([]);
  expect(await kubernetes().get('cronjobs')).toEqual([]);
});
