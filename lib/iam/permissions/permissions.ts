import type { Checks } from '../../core/checks';
import { type Reader, objectThat } from '../../core/readers';
import { sameInEveryCopy } from '../../core/shared';
import { autoscalerStatements } from './autoscaler';
import { type BucketAccess, s3Read, s3Write } from './buckets';
import { type HostedZoneAccess, certManager, externalDns } from './dns';
import type { Grant } from './grant';
import { type KedaAccess, keda } from './keda';
import { loadBalancerStatements } from './load-balancer';
import { type RepositoryAccess, ecrPull, ecrPush } from './repositories';
import { type ExternalSecretsAccess, type SecretAccess, externalSecrets, secretsStore } from './secrets';
import { type FluentBitAccess, type OpenTelemetryAccess, fluentBit, openTelemetry } from './telemetry';
import { type VeleroAccess, velero } from './velero';

/** What a well-known program needs of AWS. A name stands for that thing in the cluster's account and region. */
export class Permissions {
  /** For external-dns: change the records of these zones, and read those of all. */
  public static externalDns(access: HostedZoneAccess): Permissions {
    return new Permissions(externalDns, access);
  }

  /** For cert-manager's DNS-01 challenges: change the TXT records of these zones. */
  public static certManager(access: HostedZoneAccess): Permissions {
    return new Permissions(certManager, access);
  }

  /** For the External Secrets Operator: read secrets and parameters. */
  public static externalSecrets(access: ExternalSecretsAccess): Permissions {
    return new Permissions(externalSecrets, access);
  }

  /** For a pod that mounts secrets through the Secrets Store CSI driver, which uses the role of that pod. */
  public static secretsStore(access: SecretAccess): Permissions {
    return new Permissions(secretsStore, access);
  }

  /** For Velero: keep backups in S3, and take, restore and delete its own EBS snapshots. */
  public static velero(access: VeleroAccess): Permissions {
    return new Permissions(velero, access);
  }

  /** For KEDA's operator: measure what it scales by. */
  public static keda(access: KedaAccess): Permissions {
    return new Permissions(keda, access);
  }

  /** For the OpenTelemetry collector: send traces, logs and metrics. */
  public static openTelemetry(access: OpenTelemetryAccess): Permissions {
    return new Permissions(openTelemetry, access);
  }

  /** For Fluent Bit: send logs. */
  public static fluentBit(access: FluentBitAccess): Permissions {
    return new Permissions(fluentBit, access);
  }

  /** List and read objects. */
  public static s3Read(access: BucketAccess): Permissions {
    return new Permissions(s3Read, access);
  }

  /** Upload and delete objects. Add `s3Read` to list or read them. */
  public static s3Write(access: BucketAccess): Permissions {
    return new Permissions(s3Write, access);
  }

  /** Pull images and charts. */
  public static ecrPull(access: RepositoryAccess): Permissions {
    return new Permissions(ecrPull, access);
  }

  /** Push and pull images and charts. */
  public static ecrPush(access: RepositoryAccess): Permissions {
    return new Permissions(ecrPush, access);
  }

  /** For a cluster-autoscaler that you install by other means: resize this cluster's groups. */
  public static clusterAutoscaler(): Permissions {
    return new Permissions(() => autoscalerStatements);
  }

  /** For a load balancer controller that you install by other means: manage this cluster's load balancers. */
  public static loadBalancerController(): Permissions {
    return new Permissions(() => loadBalancerStatements);
  }

  private constructor(
    private readonly reader: Reader<Grant>,
    private readonly access?: unknown,
  ) {}

  /**
   * The options are read by the construct that uses them, so that errors name it.
   * @internal
   */
  public _grant(checks: Checks, path: string): Grant | undefined {
    return this.reader(this.access ?? {}, path, checks);
  }
}

sameInEveryCopy('Permissions', Permissions);

export const permissions = objectThat<Permissions>(
  (value) => value instanceof Permissions,
  'made by Permissions, such as Permissions.s3Read({ buckets })',
);
