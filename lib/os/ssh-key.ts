// A launch template names the key pair, and the system fetches its key. Karpenter's templates name none, so there
// the key is part of the user data. Source: bottlerocket-os/bottlerocket-admin-container, for its `user-data`.
import type { DataMap } from '../core/data';
import { base64, json, shellWord } from '../core/encode';
import type { Boot, Joiner } from './family';
import { type Part, shellPart } from './scripts';

function keyInUserData(joiner: Joiner, { sshKey }: Boot): string | undefined {
  return joiner === 'karpenter' ? sshKey?.publicKey() : undefined;
}

export function sshKeyParts(joiner: Joiner, boot: Boot): Part[] {
  const key = keyInUserData(joiner, boot);
  if (!key) {
    return [];
  }
  const append = 'umask 077 && mkdir -p ~/.ssh && tee -a ~/.ssh/authorized_keys';
  return [shellPart(`#!/bin/bash\necho ${shellWord(key)} | runuser -l ec2-user -c '${append}' >/dev/null\n`)];
}

/** Bottlerocket has no SSH server but that of its admin container, which is off by default. */
export function adminContainer(joiner: Joiner, boot: Boot): DataMap {
  const key = keyInUserData(joiner, boot);
  return { admin: { enabled: true, 'user-data': key && base64(json({ ssh: { 'authorized-keys': [key] } })) } };
}
