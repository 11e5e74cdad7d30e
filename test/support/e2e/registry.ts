// Private chart repositories on loopback. Terraform reaches them as its proxy, which answers for their names itself
// and passes nothing on.
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { output } from '../run';
import { program } from '../tools';
import { copyChart, SERVED } from './charts';
import { loopbackOnly } from './daemon';

const MANIFEST = 'application/vnd.oci.image.manifest.v1+json';

/** Serves the same charts at `oci://HOST/served` and `https://HOST/served`, and ECR's tokens for them. */
export class Registry {
  /** The `user:password` that each host takes, beside ECR's tokens. */
  readonly logins = new Map<string, string>();
  /** The region of each token that has not expired, by its login. Every call gets a new one, as from ECR. */
  readonly tokens = new Map<string, string>();
  private readonly folder = mkdtempSync(join(tmpdir(), 'cdktf-eks-registry-'));
  private readonly files = new Map<string, Buffer>();
  private readonly entries: Record<string, object[]> = {};
  private readonly proxy = createServer((request, response) => this.issueToken(request, response));
  private readonly tls = createTlsServer((request, response) => this.serve(request, response));

  async start(hosts: string[]): Promise<void> {
    const names = hosts.map((host) => `DNS:${host}`).join(',');
    const args = `req -x509 -newkey rsa:2048 -nodes -keyout tls.key -out tls.crt -subj /CN=charts -addext subjectAltName=${names}`;
    await output(program('kubernetes', 'openssl'), args.split(' '), { cwd: this.folder });
    const [key, cert] = ['tls.key', 'tls.crt'].map((name) => readFileSync(join(this.folder, name)));
    this.tls.setSecureContext({ key, cert });
    this.proxy.on('connect', (_request, socket) => {
      socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
      this.tls.emit('connection', socket);
    });
    await once(this.proxy.listen(0, '127.0.0.1').unref(), 'listening');
  }

  /** Also the endpoint of ECR's API. */
  get origin(): string {
    return `http://127.0.0.1:${(this.proxy.address() as AddressInfo).port}`;
  }

  /** What Terraform needs to reach and trust these hosts. */
  get env(): NodeJS.ProcessEnv {
    return { ...loopbackOnly(this.origin), SSL_CERT_FILE: join(this.folder, 'tls.crt') };
  }

  /** Publishes one of the tests' charts. `from` is its folder, if it is not a stand-in for upstream's. */
  async publish(name: string, version: string, from?: string): Promise<void> {
    const source = from ?? join(this.folder, name);
    if (!from) copyChart(name, source);
    const args = ['package', source, '--version', version, '--destination', this.folder];
    await output(program('helm'), args, { env: { HOME: this.folder } });
    const file = `${name}-${version}.tgz`;
    const archive = readFileSync(join(this.folder, file));
    const chart = { apiVersion: 'v2', name, version };
    const describe = (kind: string, mediaType: string, content: Buffer) => {
      this.files.set(`/v2/${SERVED}/${name}/${kind}/${digestOf(content)}`, content);
      return { mediaType, digest: digestOf(content), size: content.length };
    };
    const manifest = jsonOf({
      schemaVersion: 2,
      mediaType: MANIFEST,
      config: describe('blobs', 'application/vnd.cncf.helm.config.v1+json', jsonOf(chart)),
      layers: [describe('blobs', 'application/vnd.cncf.helm.chart.content.v1.tar+gzip', archive)],
    });
    describe('manifests', MANIFEST, manifest);
    (this.entries[name] ??= []).push({ ...chart, urls: [file] });
    this.files
      .set('/v2/', jsonOf({}))
      .set(`/v2/${SERVED}/${name}/manifests/${version}`, manifest)
      .set(`/${SERVED}/${file}`, archive)
      .set(`/${SERVED}/index.yaml`, jsonOf({ apiVersion: 'v1', entries: this.entries }));
  }

  stop(): void {
    this.proxy.close().closeAllConnections();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private issueToken({ headers }: IncomingMessage, response: ServerResponse): void {
    const region = /Credential=[^/]+\/\d+\/([^/]+)\/ecr\//.exec(headers.authorization ?? '')?.[1];
    if (!region) return void response.writeHead(403).end();
    const login = `AWS:hunter2-${randomUUID()}`;
    this.tokens.set(login, region);
    const data = { authorizationToken: btoa(login), expiresAt: Date.now() / 1000 + 43_200, proxyEndpoint: this.origin };
    response.writeHead(200, { 'content-type': 'application/x-amz-json-1.1' });
    response.end(jsonOf({ authorizationData: [data] }));
  }

  private serve({ url, headers: { host, authorization } }: IncomingMessage, response: ServerResponse): void {
    const login = Buffer.from(authorization?.slice('Basic '.length) ?? '', 'base64').toString();
    const isAllowed = this.logins.get(host!) === login || host!.includes(`.ecr.${this.tokens.get(login)}.`);
    const content = this.files.get(url!);
    response.setHeader('connection', 'close');
    if (!isAllowed) return void response.writeHead(401, { 'www-authenticate': 'Basic realm="charts"' }).end();
    if (!content) return void response.writeHead(404).end();
    response.writeHead(200, {
      'content-type': url!.includes('/manifests/') ? MANIFEST : 'application/octet-stream',
      'content-length': content.length,
      'docker-content-digest': digestOf(content),
    });
    response.end(content);
  }
}

const jsonOf = (data: object) => Buffer.from(JSON.stringify(data));

const digestOf = (content: Buffer) => `sha256:${createHash('sha256').update(content).digest('hex')}`;
