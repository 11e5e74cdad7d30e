import { randomUUID } from 'node:crypto';
import { find, type Region } from './model';
import { type Call, jsonReply, type Reply } from './protocol';

const KINDS: Record<string, { field: string; inArn: string }> = {
  trustanchor: { field: 'trustAnchor', inArn: 'trust-anchor' },
  profile: { field: 'profile', inArn: 'profile' },
};

/** Trust anchors and profiles, which moto lacks. It keeps what it is given, and checks nothing. */
export function serveRolesAnywhere({ method, url, body }: Call, region: Region): Reply | undefined {
  const { rolesAnywhere: things } = region.account;
  const [, route, stated] = url.pathname.split('/');
  if (route === 'ListTagsForResource') {
    return jsonReply({ tags: find(things, url.searchParams.get('resourceArn')!).tags });
  }
  const kind = KINDS[route.replace(/s$/, '')];
  if (!kind) return undefined;
  const id = stated ?? randomUUID();
  const arn = region.arn('rolesanywhere', `${kind.inArn}/${id}`);
  if (!stated) things.set(arn, { [`${kind.field}Id`]: id, [`${kind.field}Arn`]: arn });
  const thing = Object.assign(find(things, arn), JSON.parse(body || '{}'));
  if (method === 'DELETE') things.delete(arn);
  return jsonReply({ [kind.field]: thing });
}
