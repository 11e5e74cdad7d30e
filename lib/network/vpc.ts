import type { DefaultSecurityGroup } from '@cdktf/provider-aws/lib/default-security-group';
import type { FlowLog } from '@cdktf/provider-aws/lib/flow-log';
import type { Vpc as AwsVpc } from '@cdktf/provider-aws/lib/vpc';
import type { VpcIpv4CidrBlockAssociation } from '@cdktf/provider-aws/lib/vpc-ipv4-cidr-block-association';
import type { Construct } from 'constructs';
import type { Aws, Tags } from '../core/aws';
import type { Checks } from '../core/checks';
import { originOf } from '../core/origin';
import type { Resource } from '../core/resource';
import { type FurtherRange, describeRanges, furtherRanges } from './layout';
import type { NetworkSpec } from './props';

/** The VPC itself, and what all of a network's parts need to know. */
export class Vpc {
  public readonly resource: Resource<typeof AwsVpc>;
  public readonly id: string;
  /** What a subnet in a further range must wait for. */
  public readonly associations: Partial<Record<FurtherRange['prop'], Resource>> = {};

  public constructor(
    public readonly scope: Construct,
    public readonly aws: Aws,
    public readonly spec: NetworkSpec,
    checks: Checks,
  ) {
    this.resource = aws.resource<typeof AwsVpc>(
      scope,
      'Resource',
      'aws_vpc',
      {
        cidrBlock: spec.cidr,
        assignGeneratedIpv6CidrBlock: spec.dualStack,
        // Nodes cannot register, nor resolve private endpoints, without both.
        enableDnsHostnames: true,
        enableDnsSupport: true,
        tags: this.named(),
      },
      { checks },
    );
    this.resource.keep(
      'cidr_block',
      (was, now) =>
        `cidr ("${now}") was "${was}", and a new range would replace the VPC and all that is in it. Restore it, or declare a second Network with a Cluster of its own.`,
    );
    aws.keepRegion(this.resource);
    this.id = this.resource.text('id');
    describeRanges(scope, spec);
    furtherRanges(spec).forEach((each) => this.associate(each));
    // Adopting the default group removes its rules, so nothing is reachable by having been given no group.
    aws.resource<typeof DefaultSecurityGroup>(scope, 'ClosedSecurityGroup', 'aws_default_security_group', {
      vpcId: this.id,
      tags: this.named('default'),
    });
    if (spec.flowLogBucketArn) {
      aws.resource<typeof FlowLog>(scope, 'FlowLog', 'aws_flow_log', {
        vpcId: this.id,
        trafficType: 'ALL',
        logDestinationType: 's3',
        logDestination: spec.flowLogBucketArn,
        tags: this.named(),
      });
    }
  }

  /** The tag that AWS's console shows as a name. A user's own `Name` takes the place of the construct's path. */
  public named(part?: string): Tags {
    const name = this.spec.tags?.Name ?? originOf(this.scope).slice(-200);
    return { Name: part ? `${name}/${part}` : name };
  }

  private associate({ prop, range }: FurtherRange): void {
    const association = this.aws.resource<typeof VpcIpv4CidrBlockAssociation>(
      this.scope,
      prop === 'podCidr' ? 'PodRange' : 'SecondaryRange',
      'aws_vpc_ipv4_cidr_block_association',
      { vpcId: this.id, cidrBlock: range },
    );
    association.keep(
      'cidr_block',
      (was, now) =>
        `${prop} ("${now}") was "${was}", and a new range would replace the subnets in it. Restore it, or empty those subnets and remove it first.`,
    );
    this.associations[prop] = association;
  }
}
