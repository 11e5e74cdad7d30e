import type { DataAwsCallerIdentity } from '@cdktf/provider-aws/lib/data-aws-caller-identity';
import type { DataAwsPartition } from '@cdktf/provider-aws/lib/data-aws-partition';
import type { DataAwsRegion } from '@cdktf/provider-aws/lib/data-aws-region';
import type { EksCluster } from '@cdktf/provider-aws/lib/eks-cluster';
import type { AwsProvider } from '@cdktf/provider-aws/lib/provider';
import type { Vpc } from '@cdktf/provider-aws/lib/vpc';
import { TerraformProvider, TerraformStack } from 'cdktf';
import { Construct } from 'constructs';
import type { Binding, ConfigOf, TypeOf } from './bindings';
import { nonEmpty, words } from './data';
import type { Condition } from './expression';
import { equal, lookUp, oneOf } from './logic';
import { Memory } from './memory';
import { originInStack } from './origin';
import { type Place, notePlace, plainText, statedPartition } from './place';
import { checkQuotas } from './quotas';
import { Resource, type ResourceOptions } from './resource';
import { shared } from './shared';
import { checkTags } from './tag-rules';
import { checkName } from './unique-names';

export type Tags = Record<string, string>;

/** Where and under which of the account's rules resources are made. */
export interface AwsSettings {
  readonly provider?: TerraformProvider;
  readonly tags?: Tags;
  readonly volatileTagKeys?: readonly string[];
  readonly permissionsBoundary?: string;
  readonly iamPath?: string;
}

/** Source: the endpoints of the `eks-auth` service in botocore's endpoints.json. */
const PARTITIONS_WITHOUT_POD_IDENTITY = ['aws-iso', 'aws-iso-b', 'aws-iso-e', 'aws-iso-f'];

/** Source: `aws_service_principal` of provider 6.46. That of 6.25, which the bindings pin, is wrong for China. */
export const EC2_PRINCIPAL = 'ec2.amazonaws.com';
export const EC2_PRINCIPAL_IN_CHINA = 'ec2.amazonaws.com.cn';

/**
 * What releases and the control plane stand on. With `create_before_destroy`, Terraform deletes these after the apply's
 * updates and not before. Otherwise an update of the cluster would wait for them, they for a release that is being
 * removed, and that release's provider for the cluster: a cycle. None has a name that its successor would share.
 */
const DELETED_LAST = new Set(
  words(`aws_iam_role aws_iam_role_policy aws_iam_role_policy_attachment aws_iam_policy aws_iam_instance_profile
    aws_iam_openid_connect_provider aws_eks_pod_identity_association aws_vpc_security_group_ingress_rule
    aws_sqs_queue aws_sqs_queue_policy aws_cloudwatch_event_rule aws_cloudwatch_event_target`),
);

/** One look-up of partition, region and account for each stack and provider. */
class Environment extends Construct {
  public readonly partition: Resource<typeof DataAwsPartition>;
  public readonly region: Resource<typeof DataAwsRegion>;
  public readonly caller: Resource<typeof DataAwsCallerIdentity>;

  public constructor(stack: TerraformStack, id: string, provider?: TerraformProvider) {
    super(stack, id);
    this.partition = new Resource(this, 'Partition', 'data.aws_partition', {}, { provider });
    this.region = new Resource(this, 'Region', 'data.aws_region', {}, { provider });
    this.caller = new Resource(this, 'Caller', 'data.aws_caller_identity', {}, { provider });
  }
}

/** An account and region as one stack sees them. Resources made through it get its provider and tags. */
export class Aws implements Place {
  public readonly partition: string;
  public readonly dnsSuffix: string;
  public readonly region: string;
  public readonly account: string;
  /** Whoever runs Terraform: a user's ARN, or a session's. */
  public readonly callerArn: string;
  public readonly stack: TerraformStack;
  private foundProvider?: AwsProvider;
  private lackAtPlan?: Condition;

  public constructor(
    scope: Construct,
    public readonly settings: AwsSettings,
  ) {
    this.stack = TerraformStack.of(scope);
    const alias = settings.provider?.alias;
    const environment = shared(
      this.stack,
      alias ? `EksEnvironment-${alias}` : 'EksEnvironment',
      (id) => new Environment(this.stack, id, settings.provider),
    );
    this.partition = environment.partition.text('partition');
    this.dnsSuffix = environment.partition.text('dns_suffix');
    this.region = environment.region.text('region');
    this.account = environment.caller.text('account_id');
    this.callerArn = environment.caller.text('arn');
    notePlace(scope, this);
    this.keepPlace(scope);
  }

  /** Refuses another region for a resource that everything else hangs on, also in a state that has no memory yet. */
  public keepRegion(resource: Resource<typeof Vpc> | Resource<typeof EksCluster>): void {
    (resource as Resource<typeof Vpc>).keep(
      'region',
      (was, now) => movedMessage("The provider's region", was, now),
      this.region,
    );
  }

  /** This stack's provider construct. Read it at synth, since it may be declared last. */
  public get providerConstruct(): AwsProvider | undefined {
    return (this.foundProvider ??= awsProviderIn(this.stack, this.settings.provider?.alias));
  }

  /** The region, if the provider states it as plain text. Read it at synth. */
  public get statedRegion(): string | undefined {
    return plainText(this.providerConstruct?.region);
  }

  /** Whether the partition is without EKS Pod Identity. Read it at synth. */
  public get lacksPodIdentity(): Condition {
    return this.statedRegion
      ? PARTITIONS_WITHOUT_POD_IDENTITY.includes(statedPartition(this) ?? '')
      : (this.lackAtPlan ??= oneOf(this.partition, PARTITIONS_WITHOUT_POD_IDENTITY));
  }

  /** The one service principal that differs between partitions. */
  public get ec2Principal(): string {
    return lookUp({ 'aws-cn': EC2_PRINCIPAL_IN_CHINA }, this.partition, EC2_PRINCIPAL);
  }

  /** An ARN in this partition; by default also in this region and account. */
  public arn(service: string, resource: string, { region = this.region, account = this.account } = {}): string {
    return `arn:${this.partition}:${service}:${region}:${account}:${resource}`;
  }

  /** The ARN of a policy that AWS manages. The name includes its path, if it has one. */
  public managedPolicyArn(name: string): string {
    return this.arn('iam', `policy/${name}`, { region: '', account: 'aws' });
  }

  /** The shared tags with more on top. */
  public tags(more?: Tags): Tags {
    return { ...this.settings.tags, ...more };
  }

  /** Makes a resource or data source, and holds it to AWS's rules for tags, names and quotas. */
  public resource<B extends Binding>(
    scope: Construct,
    id: string,
    type: TypeOf<B>,
    config: ConfigOf<B>,
    options?: ResourceOptions,
  ): Resource<B> {
    const createBeforeDestroy = DELETED_LAST.has(type) || undefined;
    // A binding that takes no tags ignores them. Those of a data source would be a filter.
    const tags = type.startsWith('data.') ? undefined : nonEmpty(this.tags((config as { tags?: Tags }).tags));
    const tagged = { ...config, tags };
    const resource = new Resource<B>(scope, id, type, tagged, {
      createBeforeDestroy,
      ...options,
      provider: this.settings.provider,
    });
    const made = { resource: resource as Resource, config: tagged, place: this };
    notePlace(scope, this);
    checkTags(made);
    checkName(made);
    checkQuotas(made);
    return resource;
  }

  /** In another account or region Terraform would make everything again, and lose or delete what it had. */
  private keepPlace(scope: Construct): void {
    const memory = Memory.of(scope);
    const place = `${this.account} in ${this.region}`;
    const was = memory.first(`place of ${originInStack(scope)}`, place).text;
    memory.ensure(scope, equal(was, place), movedMessage("The provider's account and region", was, place));
  }
}

export function awsProviderIn(stack: TerraformStack, alias?: string): AwsProvider | undefined {
  const fits = (each: Construct): boolean =>
    TerraformProvider.isTerraformProvider(each) && each.terraformResourceType === 'aws' && each.alias === alias;
  return (stack.node.children.find(fits) ?? stack.allProviders().find(fits)) as AwsProvider | undefined;
}

function movedMessage(what: string, was: string, now: string): string {
  return `${what} ("${now}") was "${was}", and nothing can move there. Restore the provider and its credentials, or deploy a second stack and move the workloads.`;
}
