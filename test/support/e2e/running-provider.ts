// Left alone, each command starts the AWS provider up to four times and decodes the schemas of all its 2,000 types,
// which is most of what a command costs. Here one real provider serves them all, and lists only the types in use.
import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import {
  type ClientHttp2Session,
  connect,
  constants,
  createServer,
  type IncomingHttpHeaders,
  type ServerHttp2Stream,
} from 'node:http2';
import { connect as connectSocket, type Socket } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { firstLine } from '../run';
import { install } from '../tools';

/** The constant by which a plugin knows that it was not started by hand. Source: terraform-plugin-go, tf5server. */
const HANDSHAKE = {
  TF_PLUGIN_MAGIC_COOKIE: 'd602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2',
  PLUGIN_PROTOCOL_VERSIONS: '5',
};

const SETTINGS = {
  // Otherwise it writes a trace of every call, whether or not anyone reads it.
  TF_LOG_SDK: 'off',
  TF_LOG_PROVIDER_AWS: 'off',
  AWS_EC2_METADATA_DISABLED: 'true',
  GOGC: '300',
};

/** The fields of `GetProviderSchema.Response` that map resources and data sources to their schemas. */
const SCHEMA_MAPS = [2, 3];
const GRPC_PREFIX = 5;

interface SchemaField {
  /** The resource or data source that it describes, if any. */
  readonly type?: string;
  readonly bytes: Buffer;
}

const schemas = new Map<string, Promise<SchemaField[]>>();

/** Where a provider's process listens. */
export interface ProviderAddress {
  readonly binary: string;
  readonly pid: number;
  readonly socket: string;
}

/** An AWS provider's process. It holds one configuration at a time, so it cannot serve aliases. */
export class RunningProvider {
  readonly address: Promise<ProviderAddress>;
  private readonly child: ChildProcess;

  constructor(installed: string, folder: string, env: NodeJS.ProcessEnv) {
    const name = readdirSync(installed).find((each) => each.startsWith('terraform-provider'))!;
    const binary = join(installed, name);
    this.child = spawn(binary, {
      cwd: folder,
      env: { ...env, ...SETTINGS, ...HANDSHAKE, HOME: folder, PLUGIN_UNIX_SOCKET_DIR: folder },
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    this.address = firstLine(this.child.stdout!, binary).then((greeting) => ({
      binary,
      pid: this.child.pid!,
      socket: greeting.split('|')[3],
    }));
  }

  /** Lets this process end, and ends with it. */
  detach(): void {
    this.child.unref();
    (this.child.stdout as Socket).unref();
    process.once('exit', () => this.stop());
  }

  stop(): void {
    this.child.kill('SIGKILL');
  }
}

/** What Terraform attaches to. It passes each call on to a running provider, but for that for the schemas. */
export class ProviderRelay {
  private readonly server = createServer().on('stream', (stream, headers) => this.serve(stream, headers));
  private readonly socket: string;
  private readonly listening: Promise<unknown>;
  private readonly upstream: ClientHttp2Session;
  private readonly verdicts = new Map<string, Buffer>();
  private types = new Set<string>();

  constructor(
    private readonly provider: ProviderAddress,
    folder: string,
  ) {
    this.socket = join(folder, 'provider.sock');
    const createConnection = () => connectSocket(provider.socket);
    this.upstream = connect('http://localhost', { createConnection, maxSessionMemory: 1000 }).on('error', () => {});
    this.listening = once(this.server.listen(this.socket), 'listening');
  }

  /** The environment for a command that needs no types but those that the text names. */
  async attach(text: string): Promise<NodeJS.ProcessEnv> {
    await this.listening;
    this.types = new Set([...this.types, ...(text.match(/aws_[a-z0-9_]+/g) ?? [])]);
    const Addr = { Network: 'unix', String: this.socket };
    const provider = { Protocol: 'grpc', ProtocolVersion: 5, Pid: this.provider.pid, Test: true, Addr };
    return { TF_REATTACH_PROVIDERS: JSON.stringify({ 'hashicorp/aws': provider }) };
  }

  stop(): void {
    this.server.close();
    this.upstream.destroy();
  }

  private serve(stream: ServerHttp2Stream, headers: IncomingHttpHeaders): void {
    // A command that ends leaves its streams open.
    stream.on('error', () => {});
    this.answer(stream, headers).catch((error) => stream.destroy(error));
  }

  private async answer(stream: ServerHttp2Stream, headers: IncomingHttpHeaders): Promise<void> {
    switch (basename(headers[':path']!)) {
      case 'GetSchema':
        return reply(stream.resume(), await this.schemasInUse(headers));
      case 'PrepareProviderConfig':
        return reply(stream, await this.verdictOn(await bodyOf(stream), headers));
      default:
        return this.relay(stream, headers);
    }
  }

  /** Asked whether its configuration is valid, the provider checks all of its own schemas too. So it is asked once. */
  private async verdictOn(configuration: Buffer, headers: IncomingHttpHeaders): Promise<Buffer> {
    const key = configuration.toString('base64');
    if (!this.verdicts.has(key)) this.verdicts.set(key, await this.ask(headers, configuration));
    return this.verdicts.get(key)!;
  }

  private async ask(headers: IncomingHttpHeaders, question: Buffer): Promise<Buffer> {
    const message = await buffer(this.upstream.request(headers).end(question));
    const isWhole = message.length >= GRPC_PREFIX && message.readUInt32BE(1) === message.length - GRPC_PREFIX;
    if (!isWhole) throw new Error(`The provider did not answer ${headers[':path']}`);
    return message;
  }

  private async relay(stream: ServerHttp2Stream, headers: IncomingHttpHeaders): Promise<void> {
    const call = stream.pipe(this.upstream.request(headers));
    let trailers = {};
    call.on('trailers', (sent) => (trailers = sent)).on('error', (error) => stream.destroy(error));
    stream
      .on('wantTrailers', () => stream.sendTrailers(trailers))
      .on('close', () => call.close(constants.NGHTTP2_CANCEL));
    const [response] = await once(call, 'response');
    if ('grpc-status' in response) return stream.respond(response, { endStream: true });
    stream.respond(response, { waitForTrailers: true });
    call.pipe(stream);
  }

  private async schemasInUse(headers: IncomingHttpHeaders): Promise<Buffer> {
    const { binary } = this.provider;
    if (!schemas.has(binary)) schemas.set(binary, this.allSchemas(headers).then(fieldsOf));
    const fields = (await schemas.get(binary)!).filter(({ type }) => !type || this.types.has(type));
    return framed(fields.map(({ bytes }) => bytes));
  }

  /** The provider's own answer, which is kept among the tools as it takes a second to work out. */
  private async allSchemas(headers: IncomingHttpHeaders): Promise<Buffer> {
    const file = join(dirname(install('providers')), `${basename(this.provider.binary)}.schemas`);
    if (existsSync(file)) return readFileSync(file);
    const message = await this.ask(headers, framed([]));
    const draft = `${file}.${randomUUID()}`;
    writeFileSync(draft, message);
    renameSync(draft, file);
    return message;
  }
}

/** Reading a stream to its end by iterating would destroy it, and with it the way back. */
function bodyOf(stream: ServerHttp2Stream): Promise<Buffer> {
  return buffer(stream.iterator({ destroyOnReturn: false }));
}

function reply(stream: ServerHttp2Stream, message: Buffer): void {
  stream.respond({ 'content-type': 'application/grpc' }, { waitForTrailers: true });
  stream.on('wantTrailers', () => stream.sendTrailers({ 'grpc-status': '0' }));
  stream.end(message);
}

function framed(parts: Buffer[]): Buffer {
  const message = Buffer.concat([Buffer.alloc(GRPC_PREFIX), ...parts]);
  message.writeUInt32BE(message.length - GRPC_PREFIX, 1);
  return message;
}

/** Splits a protobuf message whose fields are all messages. A map's entry begins with its key. */
function fieldsOf(message: Buffer): SchemaField[] {
  let position = GRPC_PREFIX;
  const readNumber = (): number => {
    const byte = message[position++];
    return byte < 128 ? byte : byte - 128 + 128 * readNumber();
  };
  const readKey = () => {
    const [, length] = [readNumber(), readNumber()];
    return message.toString('utf8', position, position + length);
  };
  const fields: SchemaField[] = [];
  while (position < message.length) {
    const [start, tag, length] = [position, readNumber(), readNumber()];
    const end = position + length;
    fields.push({ type: SCHEMA_MAPS.includes(tag >> 3) ? readKey() : undefined, bytes: message.subarray(start, end) });
    position = end;
  }
  return fields;
}
