// Rules between a cluster's props. Source: the CreateCluster reference and the Amazon EKS user guide.
import { checkWithoutRole } from '../addons/addon-permissions';
import { checkCoreAddons } from '../addons/core-addon-props';
import { type Checks, show } from '../core/checks';
import { allMatch, and, matches, oneOf } from '../core/logic';
import { PRIVATE_OR_SHARED_RANGE, PRIVATE_RANGE, RESERVED_RANGE, areApart } from '../core/ranges';
import { isToken } from '../core/tokens';
import {
  OLDEST_MINOR_IN_STANDARD_SUPPORT,
  isAtLeast,
  warnIfUnsupported,
  warnOfExtendedSupport,
} from '../kubernetes/version';
import type { ClusterProps } from './cluster-props';
import { checkNetwork, rangesBesideVpc } from './network-rules';
import { checkOwnSubnets } from './own-subnets';

/** Unique local, link-local and loopback addresses. */
const LOCAL_IPV6_RANGE = /^([fF]([cCdD][0-9a-fA-F]|[eE][89abAB])[0-9a-fA-F]:|::1\/)/;

export function checkCluster(checks: Checks, props: ClusterProps): void {
  const { version, supportPolicy, autoMode, coreAddons = {} } = props;
  warnIfUnsupported(checks, version);
  if (supportPolicy === undefined) {
    warnOfExtendedSupport(checks, version);
  }
  checkEndpoints(checks, props);
  checkRanges(checks, props);
  checkNetwork(checks, props);
  checkOwnSubnets(checks, props);
  checkCoreAddons(checks, coreAddons, version);
  checks.require(
    supportPolicy !== 'standard' || isAtLeast(version, OLDEST_MINOR_IN_STANDARD_SUPPORT),
    () =>
      `supportPolicy ("standard") needs version 1.${OLDEST_MINOR_IN_STANDARD_SUPPORT} or later, not ${show(version)}. Upgrade, or use "extended".`,
  );
  if (
    typeof autoMode === 'object' &&
    autoMode.storageKmsKeyArn &&
    autoMode.defaultStorageClass === false &&
    props.role
  ) {
    checks.refuse('autoMode.storageKmsKeyArn has no effect with your own role and no defaultStorageClass. Remove it.');
  }
  if (props.cniHasOwnRole === false) {
    checkWithoutRole(checks, 'cniHasOwnRole', coreAddons.vpcCni);
  }
  for (const prop of props.createLogGroup === false ? (['logRetentionDays', 'logKmsKeyArn'] as const) : []) {
    checks.require(
      props[prop] === undefined,
      () => `${prop} has no effect when createLogGroup is false. Set it where the group is made.`,
    );
  }
  if (props.externalCni && coreAddons.vpcCni?.enabled !== false) {
    checks.refuse('externalCni (true) would run beside the VPC CNI. Set coreAddons.vpcCni.enabled to false.');
  }
}

function checkEndpoints(checks: Checks, props: ClusterProps): void {
  const { publicAccess = true, privateAccess = true, publicAccessCidrs, privateAccessCidrs } = props;
  if (!publicAccess && !privateAccess) {
    checks.refuse('publicAccess (false) and privateAccess (false) leave no way to the API server. Turn one on.');
  }
  if (!publicAccess && publicAccessCidrs) {
    checks.refuse(
      'publicAccessCidrs has no effect when publicAccess is false. For the private endpoint, use privateAccessCidrs.',
    );
  }
  if (!privateAccess && privateAccessCidrs?.length) {
    checks.refuse('privateAccessCidrs has no effect when privateAccess is false. Remove one or the other.');
  }
  if (publicAccessCidrs) {
    checks.require(
      privateAccess || props.publicAccessCidrsIncludeNodes || oneOf('0.0.0.0/0', publicAccessCidrs),
      () =>
        'publicAccessCidrs with privateAccess (false) would keep nodes from the API server. Turn privateAccess on, or set publicAccessCidrsIncludeNodes if the ranges hold their egress addresses.',
    );
    checkPublicRanges(checks, publicAccessCidrs, props.ipFamily);
  }
  if (props.hybridNodes && publicAccess && privateAccess) {
    checks.warn(
      'With both endpoints on, hybridNodes resolve the API server to its public address and must be able to reach that. Consider publicAccess: false.',
    );
  }
}

function checkPublicRanges(checks: Checks, ranges: string[], ipFamily = 'ipv4'): void {
  const refuse = (pattern: RegExp, problem: string): void =>
    checks.require(allMatch(ranges, pattern, false), () => {
      const found = ranges.filter((range) => !isToken(range) && pattern.test(range));
      return `publicAccessCidrs${found.length > 0 ? ` (${found.map(show).join(', ')})` : ''} holds ${problem}`;
    });
  refuse(PRIVATE_OR_SHARED_RANGE, 'a private range, which EKS refuses. Move it to privateAccessCidrs.');
  refuse(RESERVED_RANGE, 'a reserved range, which EKS refuses. Use the public address that your calls come from.');
  if (ipFamily === 'ipv4') {
    refuse(/:/, 'an IPv6 range, but the endpoint of a cluster with ipFamily "ipv4" has no IPv6 address. Remove it.');
  } else {
    refuse(LOCAL_IPV6_RANGE, 'a local IPv6 range, from which no call reaches the public endpoint. Remove it.');
  }
}

function checkRanges(checks: Checks, props: ClusterProps): void {
  const { ipFamily, serviceCidr, hybridNodes } = props;
  if (ipFamily === 'ipv6' && (serviceCidr || hybridNodes)) {
    checks.refuse(
      `${serviceCidr ? `serviceCidr (${show(serviceCidr)})` : 'hybridNodes'} cannot be used with ipFamily ("ipv6"). Remove it.`,
    );
  }
  if (serviceCidr) {
    checks.require(
      and(matches(serviceCidr, PRIVATE_RANGE), matches(serviceCidr, /\/(1[2-9]|2[0-4])$/)),
      () =>
        `serviceCidr (${show(serviceCidr)}) must be a private range from /12 to /24, within 10.0.0.0/8, 172.16.0.0/12 or 192.168.0.0/16.`,
    );
  }
  const ranges = rangesBesideVpc(props);
  ranges.forEach(({ prop, range }, index) => {
    checks.require(
      prop === 'serviceCidr' || matches(range, PRIVATE_OR_SHARED_RANGE),
      () =>
        `${prop} (${show(range)}) must hold private ranges only, within 10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16 or 100.64.0.0/10.`,
    );
    for (const other of ranges.slice(0, index)) {
      checks.require(
        areApart(range, other.range),
        () => `${other.prop} (${show(other.range)}) and ${prop} (${show(range)}) overlap. Choose separate ranges.`,
      );
    }
  });
}
