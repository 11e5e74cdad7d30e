import { ACCOUNT } from '../regions';
import type { Region } from './model';
import { AwsError, type Call, jsonReply, type Reply, xmlReply } from './protocol';

const RELEASE_OF_IMAGE = /(1\.\d\d)\b.*\/(?:release|image)_version$/;

/** AWS's public image parameters. The account's own parameters are moto's. */
export function serveSsm({ headers, body }: Call, { account, arn }: Region): Reply | undefined {
  const { Name } = JSON.parse(body);
  if (headers['x-amz-target'] !== 'AmazonSSM.GetParameter' || !Name.startsWith('/aws/service/')) return undefined;
  const [, version] = RELEASE_OF_IMAGE.exec(Name) ?? [];
  const Value = version ? account.catalog.releaseVersion(version) : account.catalog.parameter(Name);
  if (!Value) throw new AwsError('ParameterNotFound', `Parameter ${Name} not found`);
  return jsonReply({ Parameter: { Name, Value, Type: 'String', Version: 1, ARN: arn('ssm', `parameter${Name}`) } });
}

/** Finds the catalog's images by id. */
export function describeImages({ ImageId, Filter = [] }: any, { account }: Region): Reply {
  const ids: string[] = ImageId ?? Filter.find(({ Name }: any) => Name === 'image-id')?.Value ?? [];
  const common = { imageState: 'available', imageOwnerId: ACCOUNT, creationDate: '2026-07-01T00:00:00.000Z' };
  const imagesSet = ids.flatMap((imageId) => {
    const image = account.catalog.image(imageId);
    return image ? [{ imageId, name: imageId, rootDeviceType: 'ebs', ...common, ...image }] : [];
  });
  return xmlReply({ DescribeImagesResponse: { imagesSet } }, 200, 'item');
}
