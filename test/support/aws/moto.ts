import type { Listener } from '../e2e/daemon';
import { forkMoto } from '../e2e/moto-nursery';
import { AwsError, type Call, elements, type Reply } from './protocol';

/** The mock of AWS that answers whatever the proxy does not. */
export class Moto {
  private constructor(private readonly server: Listener) {}

  static async start(): Promise<Moto> {
    return new Moto(await forkMoto());
  }

  async forward({ method, url, headers, body }: Pick<Call, 'method' | 'url' | 'headers' | 'body'>): Promise<Reply> {
    const { host, connection, 'content-length': length, ...kept } = headers;
    const response = await fetch(this.server.origin + url.pathname + url.search, {
      method,
      headers: kept,
      body: body || undefined,
    });
    const wanted = [...response.headers].filter(([name]) => /^(content-type|x-amz)/.test(name));
    return { status: response.status, headers: Object.fromEntries(wanted), body: await response.text() };
  }

  /** Calls an action of a service that takes forms, such as EC2 or IAM. */
  send(service: string, region: string, Action: string, input: Record<string, string> = {}): Promise<Reply> {
    return this.forward({
      method: 'POST',
      url: new URL(this.server.origin),
      headers: formHeaders(service, region),
      body: new URLSearchParams({ Action, ...input }).toString(),
    });
  }

  /** Like `send`, but returns the XML and throws a refusal. */
  async query(...call: Parameters<Moto['send']>): Promise<string> {
    const { status, body } = await this.send(...call);
    if (status !== 200) throw new AwsError(elements(body, 'Code')[0], elements(body, 'Message')[0] ?? body);
    return body;
  }

  stop(): Promise<void> {
    return this.server.close();
  }
}

/** Nothing checks a signature, but its scope names the service and the region. */
export function formHeaders(service: string, region: string): Record<string, string> {
  return {
    'content-type': 'application/x-www-form-urlencoded',
    authorization: `AWS4-HMAC-SHA256 Credential=test/20260101/${region}/${service}/aws4_request, Signature=0`,
  };
}
