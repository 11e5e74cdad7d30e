// Sources: the secretsmanager and parameterstore providers of external-secrets/external-secrets, and provider/ of
// aws/secrets-store-csi-driver-provider-aws.
import { flag } from '../../core/readers';
import { allow, allowKeys, grantReader } from './grant';
import { PARAMETERS, SECRETS, keyArns } from './targets';

/** The secrets and parameters that a program may read. State at least one of the two. */
export interface SecretAccess {
  /**
   * Secrets of Secrets Manager, by name or ARN, such as `prod/*`.
   * @default - none
   */
  readonly secrets?: string[];

  /**
   * Parameters of Parameter Store, by name or ARN, such as `/prod/*`.
   * @default - none
   */
  readonly parameters?: string[];

  /**
   * Your own KMS keys that encrypt them.
   * @default - none, which does for AWS's keys
   */
  readonly kmsKeyArns?: string[];
}

/** What External Secrets may read. */
export interface ExternalSecretsAccess extends SecretAccess {
  /**
   * Whether `dataFrom.find` works. It shows the names and tags of all of the account's secrets or parameters.
   * @default false
   */
  readonly find?: boolean;
}

const FIELDS = { secrets: SECRETS.read, parameters: PARAMETERS.read, kmsKeyArns: keyArns };
const SERVICES = ['secretsmanager', 'ssm'];

export const externalSecrets = grantReader<ExternalSecretsAccess>(
  { ...FIELDS, find: flag },
  ({ secrets, parameters, kmsKeyArns, find }, { aws }) => [
    allow('secretsmanager', 'GetSecretValue DescribeSecret', SECRETS.arns(aws, secrets)),
    allow(
      'ssm',
      `GetParameter ListTagsForResource${find ? ' GetParametersByPath' : ''}`,
      PARAMETERS.arns(aws, parameters),
    ),
    // A batch returns only the values that GetSecretValue would.
    find && secrets && allow('secretsmanager', 'ListSecrets BatchGetSecretValue', ['*']),
    find && parameters && allow('ssm', 'DescribeParameters', ['*']),
    allowKeys('Decrypt', kmsKeyArns, SERVICES),
  ],
  ['secrets', 'parameters'],
);

export const secretsStore = grantReader<SecretAccess>(
  FIELDS,
  ({ secrets, parameters, kmsKeyArns }, { aws }) => [
    allow('secretsmanager', 'GetSecretValue DescribeSecret', SECRETS.arns(aws, secrets)),
    allow('ssm', 'GetParameters', PARAMETERS.arns(aws, parameters)),
    allowKeys('Decrypt', kmsKeyArns, SERVICES),
  ],
  ['secrets', 'parameters'],
);
