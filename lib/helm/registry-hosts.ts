/** Captures the region. Source of the names: awslabs/amazon-ecr-credential-helper. Only these hosts get a token. */
export const ECR =
  /^oci:\/\/\d{12}\.dkr[.-]ecr(?:-fips)?\.([a-z0-9-]+)\.(?:amazonaws\.(?:com|com\.cn|eu)|on\.aws|on\.amazonwebservices\.com\.cn|c2s\.ic\.gov|sc2s\.sgov\.gov|cloud\.adc-e\.uk|csp\.hci\.ic\.gov)$/;

/** Empty for a location that is no registry's. */
export const HOST_URL = /^(?:oci:\/\/[^/]*)?/;
