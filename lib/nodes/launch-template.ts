import type {
  LaunchTemplateBlockDeviceMappings,
  LaunchTemplate,
  LaunchTemplateConfig,
} from '@cdktf/provider-aws/lib/launch-template';
import type { Construct } from 'constructs';
import type { Tags } from '../core/aws';
import { hcl, source } from '../core/expression';
import { atMost } from '../core/logic';
import { derivedName, derivedPrefix } from '../core/names';
import { isToken } from '../core/tokens';
import type { GroupSpec, TemplateVersion } from './group';
import type { ResolvedImage } from './image-lookup';
import { templateSettings } from './instance-settings';
import { type NodeSpec, USER_DATA_LIMIT_BYTES } from './node-spec';

export interface TemplateParts {
  /** Absent where EKS chooses it. */
  readonly image?: ResolvedImage;
  readonly userData?: string;
  readonly instanceType?: string;
  readonly instanceProfileArn?: string;
  /** On top of the nodes' tags. */
  readonly instanceTags?: Tags;
}

/** The launch template of a managed or a self-managed group. */
export function createLaunchTemplate(
  scope: Construct,
  { context, node, settings }: GroupSpec,
  parts: TemplateParts,
): TemplateVersion {
  const { image, userData, instanceType, instanceProfileArn } = parts;
  const { capacityReservation, imageRevision, placementGroup } = node;
  const tags = { Name: derivedName(scope, 63), ...node.tags };
  // Any new version of the template moves a managed group to EKS's newest image. A new description would not do:
  // the provider plans no new version for it, so the group would follow only in the next apply.
  const revisionTag: Tags = imageRevision === undefined ? {} : { 'cdktf-eks/image-revision': imageRevision };
  const template = context.aws.resource<typeof LaunchTemplate>(
    scope,
    'LaunchTemplate',
    'aws_launch_template',
    {
      // EKS cannot update a group between its own image and a stated one. A new name replaces template and group.
      namePrefix: `${derivedPrefix(scope, 80)}${image ? 'image-' : ''}`,
      updateDefaultVersion: true,
      imageId: image?.id,
      instanceType,
      keyName: node.sshKeyName,
      userData: userData && hcl`base64encode(${userData})`.text,
      iamInstanceProfile: instanceProfileArn ? { arn: instanceProfileArn } : undefined,
      blockDeviceMappings: blockDevices(node, image),
      ...network(node),
      ...templateSettings(settings),
      metadataOptions: {
        httpEndpoint: 'enabled',
        httpTokens: settings.allowImdsV1 ? 'optional' : 'required',
        httpPutResponseHopLimit: node.metadataHopLimit,
        // With tags in the metadata, EC2 refuses the "/" in the cluster's ownership tag.
        instanceMetadataTags: 'disabled',
      },
      placement: placementGroup ? { groupName: placementGroup } : undefined,
      capacityReservationSpecification: capacityReservation && {
        capacityReservationTarget: { capacityReservationId: capacityReservation.id },
      },
      instanceMarketOptions: capacityReservation?.capacityBlock ? { marketType: 'capacity-block' } : undefined,
      tagSpecifications: [
        { resourceType: 'instance', tags: { ...tags, ...revisionTag, ...parts.instanceTags } },
        { resourceType: 'volume', tags },
        { resourceType: 'network-interface', tags },
      ],
      tags: node.tags,
    },
    { createBeforeDestroy: true },
  );
  if (isToken(userData)) {
    const bytes = source('floor(length(replace(self.user_data, "=", "")) * 3 / 4)').number;
    template.ensure(
      atMost(bytes, USER_DATA_LIMIT_BYTES),
      `os makes ${bytes} bytes of user data, over EC2's limit of ${USER_DATA_LIMIT_BYTES} (16 KB). Shorten its scripts or settings.`,
    );
  }
  return { id: template.text('id'), version: template.text('latest_version'), resource: template };
}

function blockDevices({ volumes }: NodeSpec, image?: ResolvedImage): LaunchTemplateBlockDeviceMappings[] {
  return volumes.map((volume) => ({
    deviceName: (volume.isRoot && image?.rootDeviceName) || volume.deviceName,
    ebs: {
      // A system volume keeps the size of the image's snapshot.
      volumeSize: volume.purpose === 'system' ? undefined : volume.sizeGiB,
      volumeType: volume.type,
      iops: volume.iops,
      throughput: volume.throughputMiBps,
      encrypted: 'true',
      kmsKeyId: volume.kmsKeyArn,
      deleteOnTermination: 'true',
    },
  }));
}

/** EC2 takes security groups on the instance or on its interfaces, never both. */
function network({
  efaInterfaces,
  securityGroupIds,
}: NodeSpec): Pick<LaunchTemplateConfig, 'vpcSecurityGroupIds' | 'networkInterfaces'> {
  if (!efaInterfaces) {
    return { vpcSecurityGroupIds: securityGroupIds };
  }
  return {
    networkInterfaces: Array.from({ length: efaInterfaces }, (_item, card) => ({
      networkCardIndex: card,
      deviceIndex: Math.min(card, 1),
      interfaceType: 'efa',
      securityGroups: securityGroupIds,
      deleteOnTermination: 'true',
    })),
  };
}
