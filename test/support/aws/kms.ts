import type { Region } from './model';
import { type Call, refuseIf } from './protocol';

/** Refuses a grant to a service-linked role that the account does not have yet, and leaves the rest to moto. */
export async function serveKms({ headers, body }: Call, { account, region }: Region): Promise<undefined> {
  if (headers['x-amz-target'] !== 'TrentService.CreateGrant') return;
  const RoleName = /:role\/aws-service-role\/.*\/(.+)/.exec(JSON.parse(body).GranteePrincipal)?.[1];
  const isMissing = RoleName && (await account.moto.send('iam', region, 'GetRole', { RoleName })).status !== 200;
  refuseIf(isMissing, 'InvalidArnException', `The grantee ${RoleName} does not exist`);
}
