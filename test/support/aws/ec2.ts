import { describeImages } from './images';
import type { Region } from './model';
import { type Call, elements, parseForm, type Reply, xmlReply } from './protocol';

/** Mends moto's EC2 where a plan would otherwise never end, or never be empty. */
export async function serveEc2(call: Call, region: Region): Promise<Reply | undefined> {
  const input = parseForm(call.body);
  if (input.Action === 'DescribeImages') return describeImages(input, region);
  if (input.Action === 'DescribeVpcEndpointServices') return describeEndpointService(input);
  if (['CreateSubnet', 'DescribeSubnets'].includes(input.Action)) return mendSubnets(call, region);
  if (input.Action === 'DescribeSecurityGroups' && call.body.includes(IPV6_RULE)) return withIpv6Rules(region);
  if (input.Action === 'DescribeInstanceTypeOfferings' && !input.LocationType) {
    // moto lists nothing outside the commercial partition, so every region offers what one of those does.
    return region.account.moto.send('ec2', 'eu-west-1', input.Action);
  }
  if (input.Action === 'CreateLaunchTemplate' && input.TagSpecification) return createTaggedTemplate(call, region);
  if (input.Action === 'DescribeLaunchTemplates' && input.LaunchTemplateId?.length === 1) {
    return describeTemplate(call, input.LaunchTemplateId[0], region);
  }
  return undefined;
}

const IPV6_RULE = 'ip-permission.ipv6-cidr';

/** moto fails on this filter. Here it matches a rule for any IPv6 range, in any VPC, and answers with ids alone. */
async function withIpv6Rules({ account, region }: Region): Promise<Reply> {
  const xml = await account.moto.query('ec2', region, 'DescribeSecurityGroups');
  const securityGroupInfo = xml
    .split(/(?=<item><groupId>)/)
    .filter((group) => elements(group, 'ipPermissions')[0]?.includes('<cidrIpv6>'))
    .map((group) => ({ groupId: elements(group, 'groupId')[0] }));
  return xmlReply({ DescribeSecurityGroupsResponse: { securityGroupInfo } }, 200, 'item');
}

/** By the id of the association of its IPv6 range. */
const subnetIds = new Map<string, string>();

/** moto garbles the state of a subnet's IPv6 range, and cannot find a subnet by that range's association. */
async function mendSubnets(call: Call, { account }: Region): Promise<Reply> {
  const body = call.body
    .replace('ipv6-cidr-block-association.association-id', 'subnet-id')
    .replace(/subnet-cidr-assoc-\w+/, (id) => subnetIds.get(id) ?? id);
  const reply = await account.moto.forward({ ...call, body });
  if (body.includes('Action=CreateSubnet')) {
    elements(reply.body, 'associationId').forEach((id) => subnetIds.set(id, elements(reply.body, 'subnetId')[0]));
  }
  const state = /(?<=<ipv6CidrBlockState>).*?(?=<\/ipv6CidrBlockState>)/gs;
  return { ...reply, body: reply.body.replace(state, '<state>associated</state>') };
}

/** Every service exists, under the first name that is asked for. */
function describeEndpointService({ Filter }: any): Reply {
  const [serviceName] = Filter.find(({ Name }: any) => Name === 'service-name').Value;
  const serviceDetailSet = [{ serviceName, serviceId: 'vpce-svc-0123', serviceType: [{ serviceType: 'Interface' }] }];
  return xmlReply(
    { DescribeVpcEndpointServicesResponse: { serviceNameSet: [serviceName], serviceDetailSet } },
    200,
    'item',
  );
}

/** moto shows a template with the tags that it was created with, whatever came later. */
async function describeTemplate(call: Call, id: string, { account, region }: Region): Promise<Reply> {
  const reply = await account.moto.forward(call);
  const filter = { 'Filter.1.Name': 'resource-id', 'Filter.1.Value.1': id };
  const [tags = ''] = elements(await account.moto.query('ec2', region, 'DescribeTags', filter), 'tagSet');
  return { ...reply, body: reply.body.replace(/<tagSet\/>|<tagSet>.*<\/tagSet>/s, () => `<tagSet>${tags}</tagSet>`) };
}

/** Given a template's own tags at creation, moto also lists them among those for its instances. */
async function createTaggedTemplate(call: Call, { account, region }: Region): Promise<Reply> {
  const fields = [...new URLSearchParams(call.body)];
  const isOwnTag = ([key]: [string, string]) => key.startsWith('TagSpecification.');
  const body = new URLSearchParams(fields.filter((field) => !isOwnTag(field))).toString();
  const reply = await account.moto.forward({ ...call, body });
  const [id] = elements(reply.body, 'launchTemplateId');
  const tags = fields.filter(isOwnTag).map(([key, value]) => [key.replace('TagSpecification.1.', ''), value]);
  if (id) await account.moto.query('ec2', region, 'CreateTags', { 'ResourceId.1': id, ...Object.fromEntries(tags) });
  return reply;
}
