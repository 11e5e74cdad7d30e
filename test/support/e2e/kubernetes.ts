import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { type AddressInfo, connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { jsonReply } from '../aws/protocol';
import { output } from '../run';
import { program } from '../tools';
import { Daemon, despiteTakenPorts, freePort, listen, type Listener, loopbackOnly } from './daemon';
import { type Capacity, Kubelets } from './kubelets';

const TEST_TOKEN = 'test';
const CONTROLLERS = 'deployment,replicaset,daemonset,serviceaccount,disruption,garbagecollector';

/** One thread each, as many run at once, and no garbage is collected until there is much of it. */
const FRUGAL = { GOMAXPROCS: '1', GOGC: '600', GOMEMLIMIT: '600MiB' };

const NO_CAPACITY: Capacity = { nodes: async () => [], fargateNodeFor: () => undefined };

/**
 * A real control plane. The API server and etcd start at first use, and the scheduler and the controllers with the
 * first workload, so a cluster costs only what a test needs of it.
 */
export class KubernetesApi {
  /** Whether clients get through to the endpoint. */
  isReachable = true;

  private readonly folder = mkdtempSync(join(tmpdir(), 'cdktf-eks-kubernetes-'));
  private readonly daemons: Daemon[] = [];
  // Holds the endpoint's port from the cluster's creation until the server starts.
  private readonly door = createServer((client) =>
    this.isReachable ? pipeline(client, connect(this.port, '127.0.0.1'), client, () => {}) : client.destroy(),
  );
  private reviewer?: Listener;
  private started?: Promise<void>;
  private scheduling?: Promise<void>;
  private readonly kubelets: Kubelets;
  private readonly end = new AbortController();
  private port = 0;

  private constructor(
    private readonly isAdmin: (principal: string) => boolean,
    capacity: Capacity,
  ) {
    this.kubelets = new Kubelets(this, capacity);
  }

  /** `isAdmin` decides on IAM principals, as EKS does from its access entries. Any other is forbidden. */
  static async create(
    isAdmin: (principal: string) => boolean = () => false,
    capacity = NO_CAPACITY,
  ): Promise<KubernetesApi> {
    const api = new KubernetesApi(isAdmin, capacity);
    await once(api.door.listen(0, '127.0.0.1'), 'listening');
    const key = '-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout tls.key';
    const names = 'IP:127.0.0.1,DNS:kubernetes.default.svc';
    const args = `req -x509 ${key} -out tls.crt -subj /CN=kubernetes -addext subjectAltName=${names}`;
    await output(program('kubernetes', 'openssl'), args.split(' '), { cwd: api.folder });
    return api;
  }

  get endpoint(): string {
    return `https://127.0.0.1:${(this.door.address() as AddressInfo).port}`;
  }

  /** In base64, as EKS gives it. */
  get certificateAuthority(): string {
    return readFileSync(join(this.folder, 'tls.crt'), 'base64');
  }

  /** Reads one object, or with no name the list of its kind in the namespace. */
  async get(kind: string, name?: string, namespace = 'kube-system'): Promise<any> {
    const found = JSON.parse(await this.kubectl(['get', kind, ...(name ? [name] : []), '-n', namespace, '-o', 'json']));
    return name ? found : found.items;
  }

  /** Runs kubectl, as an admin unless a token is given. Throws what it prints when it fails. */
  async kubectl(args: string[], { input, token }: { input?: string; token?: string } = {}): Promise<string> {
    const env = { HOME: this.folder, KUBECONFIG: await this.kubeconfig(token) };
    return output(program('kubernetes', 'kubectl'), args, { env, input });
  }

  /** The path of a kubeconfig for other programs, such as Helm. */
  async kubeconfig(token = TEST_TOKEN): Promise<string> {
    await this.start();
    const cluster = { server: this.endpoint, 'certificate-authority-data': this.certificateAuthority };
    return writeKubeconfig(mkdtempSync(join(this.folder, 'client-')), cluster, { token });
  }

  /** Calls the API as an admin: far quicker than kubectl. Throws the server's refusal. */
  async request(method: string, path: string, body?: object): Promise<any> {
    await this.start();
    return this.send(method, path, body);
  }

  /** Reports each object of a list, and then each change, until the cluster stops. */
  async watch(path: string, handle: (type: string, object: any) => unknown): Promise<void> {
    while (!this.end.signal.aborted) {
      try {
        for await (const line of createInterface(await this.open('GET', `${path}?watch&timeoutSeconds=86400`))) {
          const { type, object } = JSON.parse(line);
          if (type !== 'ERROR') handle(type, object);
        }
      } catch {
        await sleep(200);
      }
    }
  }

  /** Brings the Nodes up to the capacity as it is now. */
  async settleNodes(): Promise<void> {
    await this.start();
    await this.kubelets.catchUp();
    if (this.kubelets.fault) throw this.kubelets.fault;
  }

  get isStarted(): boolean {
    return this.started !== undefined;
  }

  get isStopped(): boolean {
    return this.end.signal.aborted;
  }

  start(): Promise<void> {
    return (this.started ??= this.launch());
  }

  async stop(): Promise<void> {
    this.end.abort();
    this.door.close();
    await Promise.all([this.reviewer?.close(), ...this.daemons.map((daemon) => daemon.stop())]);
    rmSync(this.folder, { recursive: true, force: true });
  }

  private async launch(): Promise<void> {
    this.reviewer = await listen((_, body) => jsonReply(this.review(JSON.parse(body))));
    const etcd = await despiteTakenPorts(() => this.launchEtcd());
    await despiteTakenPorts(() => this.launchApiServer(etcd));
    for (const kind of ['deployments', 'daemonsets']) {
      void this.watch(`/apis/apps/v1/${kind}`, () => (this.scheduling ??= this.schedule()));
    }
  }

  private async launchEtcd(): Promise<string> {
    const [client, peer] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
    await this.spawn('etcd', {
      'data-dir': join(this.folder, 'etcd'),
      'listen-client-urls': client,
      'advertise-client-urls': client,
      'listen-peer-urls': peer,
      'initial-advertise-peer-urls': peer,
      'initial-cluster': `default=${peer}`,
    }).until(() => fetch(`${client}/health`));
    return client;
  }

  private async launchApiServer(etcd: string): Promise<void> {
    const [key, tokens] = [join(this.folder, 'tls.key'), join(this.folder, 'tokens.csv')];
    writeFileSync(tokens, `${TEST_TOKEN},test,test,system:masters\n`);
    const webhook = writeKubeconfig(this.folder, { server: this.reviewer!.origin }, {});
    this.port = await freePort();
    await this.spawn('kube-apiserver', {
      'etcd-servers': etcd,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': this.port,
      'endpoint-reconciler-type': 'none',
      'tls-cert-file': join(this.folder, 'tls.crt'),
      'tls-private-key-file': key,
      'token-auth-file': tokens,
      'authentication-token-webhook-config-file': webhook,
      'authorization-mode': 'RBAC,Webhook',
      'authorization-webhook-config-file': webhook,
      'authorization-webhook-cache-authorized-ttl': '1ms',
      'authorization-webhook-cache-unauthorized-ttl': '1ms',
      'service-account-key-file': join(this.folder, 'tls.crt'),
      'service-account-signing-key-file': key,
      'service-account-issuer': 'https://kubernetes.default.svc',
      'service-cluster-ip-range': '172.20.0.0/16',
      'allow-privileged': true,
      // Queueing requests fairly only costs time, with so few clients.
      'enable-priority-and-fairness': false,
      // A cache of every kind keeps an idle server busy.
      'watch-cache': false,
      // No pod serves a chart's webhook or API, and the server must not dial a Service's address, which is off loopback.
      // And no controller would lift the taint that a new Node gets.
      'disable-admission-plugins': 'MutatingAdmissionWebhook,ValidatingAdmissionWebhook,TaintNodesByCondition',
      'enable-aggregator-routing': true,
    }).until(() => this.send('GET', '/readyz'));
  }

  private async schedule(): Promise<void> {
    // A scheduler that saw only some of the Nodes would place pods differently from run to run.
    await this.kubelets.catchUp();
    if (this.end.signal.aborted) return;
    void this.kubelets.run(this.end.signal);
    const cluster = {
      server: `https://127.0.0.1:${this.port}`,
      'certificate-authority-data': this.certificateAuthority,
    };
    const kubeconfig = writeKubeconfig(mkdtempSync(join(this.folder, 'client-')), cluster, { token: TEST_TOKEN });
    const flags = { kubeconfig, 'leader-elect': false, 'secure-port': 0 };
    void this.keepRunning('kube-scheduler', flags);
    void this.keepRunning('kube-controller-manager', { ...flags, controllers: CONTROLLERS, 'kube-api-qps': 200 });
  }

  /** As a kubelet would: the controller manager gives up if a busy API server is not healthy within ten seconds. */
  private async keepRunning(name: string, flags: Record<string, unknown>): Promise<void> {
    while (!this.end.signal.aborted) {
      await this.spawn(name, flags).ended;
      await sleep(500);
    }
  }

  private spawn(name: string, flags: Record<string, unknown>): Daemon {
    if (this.end.signal.aborted) throw new Error('The cluster is gone');
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    const env = { ...loopbackOnly(this.reviewer!.origin), ...FRUGAL };
    this.daemons.push(new Daemon(program('kubernetes', name), args, env));
    return this.daemons.at(-1)!;
  }

  /** A token that is an ARN signs in as that principal. What it may do is asked at each call, as sign-ins are cached. */
  private review({ apiVersion, kind, spec: { token, user } }: any): object {
    const status = token
      ? { authenticated: token.startsWith('arn:'), user: { username: token } }
      : { allowed: this.isAdmin(user) };
    return { apiVersion, kind, status };
  }

  private async open(method: string, path: string, body?: object): Promise<IncomingMessage> {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const headers = { authorization: `Bearer ${TEST_TOKEN}`, 'content-type': type };
    const ca = Buffer.from(this.certificateAuthority, 'base64');
    const call = request(`https://127.0.0.1:${this.port}${path}`, { method, headers, ca });
    // A server that is killed resets the watches that are open.
    call.on('error', () => {});
    const [response] = await once(call.end(JSON.stringify(body)), 'response');
    return response;
  }

  private async send(method: string, path: string, body?: object): Promise<any> {
    const response = await this.open(method, path, body);
    const answer = await text(response);
    if (response.statusCode! >= 300) throw new Error(`${method} ${path}: ${answer}`);
    return response.headers['content-type'] === 'application/json' ? JSON.parse(answer) : answer;
  }
}

function writeKubeconfig(folder: string, cluster: object, user: object): string {
  const name = 'only';
  const contexts = [{ name, context: { cluster: name, user: name } }];
  const config = { clusters: [{ name, cluster }], users: [{ name, user }], contexts, 'current-context': name };
  const path = join(folder, 'kubeconfig');
  writeFileSync(path, JSON.stringify({ apiVersion: 'v1', kind: 'Config', ...config }), { mode: 0o600 });
  return path;
}
