// Source: the ECR user guide, "IAM permissions for pushing an image" and the policy AmazonEC2ContainerRegistryPullOnly.
import { type Reader, required } from '../../core/readers';
import { type Grant, allow, grantReader } from './grant';
import { REPOSITORIES } from './targets';

/** The repositories of ECR that a program may use. */
export interface RepositoryAccess {
  /** The repositories, by name or ARN, such as `team/*`. */
  readonly repositories: string[];
}

const PULL = 'BatchCheckLayerAvailability BatchGetImage GetDownloadUrlForLayer';

function allowing(actions: string): Reader<Grant> {
  return grantReader<RepositoryAccess>({ repositories: required(REPOSITORIES.read) }, ({ repositories }, { aws }) => [
    allow('ecr', 'GetAuthorizationToken', ['*']),
    allow('ecr', actions, REPOSITORIES.arns(aws, repositories)),
  ]);
}

export const ecrPull = allowing(PULL);
export const ecrPush = allowing(`${PULL} InitiateLayerUpload UploadLayerPart CompleteLayerUpload PutImage`);
