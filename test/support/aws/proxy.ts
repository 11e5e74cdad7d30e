import type { IncomingMessage } from 'node:http';
import type { Account } from './account';
import { serveAutoScaling } from './auto-scaling';
import { serveCloudFormation } from './cloudformation';
import { serveEc2 } from './ec2';
import { serveEks } from './eks';
import { serveIam, serveSts } from './identity';
import { serveSsm } from './images';
import { serveKms } from './kms';
import type { Region } from './model';
import { AwsError, type Call, errorReply, jsonReply, type Reply } from './protocol';
import { serveRolesAnywhere } from './roles-anywhere';
import { serveScheduler } from './scheduler';
import { serveSqs } from './sqs';

type Service = (call: Call, region: Region) => Reply | undefined | Promise<Reply | undefined>;

/** By signing name. A service that is not here, or that answers `undefined`, goes to moto. */
const SERVICES: Record<string, Service> = {
  autoscaling: serveAutoScaling,
  cloudformation: serveCloudFormation,
  ec2: serveEc2,
  eks: serveEks,
  iam: serveIam,
  kms: serveKms,
  rolesanywhere: serveRolesAnywhere,
  scheduler: serveScheduler,
  sqs: serveSqs,
  ssm: serveSsm,
  sts: serveSts,
};

export async function answer(account: Account, request: IncomingMessage, body: string): Promise<Reply> {
  const url = new URL(request.url!, account.endpoint);
  const headers = request.headers as Record<string, string>;
  const [accessKey, , region, service] = /Credential=([^,]+)/.exec(headers.authorization)?.[1].split('/') ?? [];
  try {
    if (url.pathname === '/get-token') return jsonReply(await account.issueToken(JSON.parse(body)));
    const call: Call = { service, region, accessKey, method: request.method!, url, headers, body };
    return (await SERVICES[service]?.(call, account.region(region))) ?? (await account.moto.forward(call));
  } catch (error: any) {
    if (error instanceof AwsError) return errorReply(service, error);
    // Helm hides what `aws` prints.
    process.stderr.write(`${error.stack}\n`);
    // Status 400 for our own faults too: the provider would retry a 500 for minutes.
    return errorReply(service, new AwsError('ProxyFault', error.message));
  }
}
