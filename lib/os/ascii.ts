// EKS and Karpenter take a MIME archive apart and build a new one. Karpenter drops transfer encodings, and EKS promises
// nothing of them, so what passes through either is ASCII that decodes itself on the node.
import type { DataMap } from '../core/data';
import { base64, json, sizedLike, yaml } from '../core/encode';
import { hcl } from '../core/expression';
import { choose, matches } from '../core/logic';
import { holdsToken } from '../core/tokens';

/** As RE2 writes it too. */
export const ONLY_ASCII = /^[\x00-\x7f]*$/;

/** A script that runs another. */
export function asciiLauncher(program: string): string {
  return `#!/bin/bash\nset -e\nscript=$(mktemp -p /var/lib/cloud)\nbase64 -d >"$script" <<<'${base64(program)}'\nchmod +x "$script"\nexec "$script"\n`;
}

/** A boot hook that puts a cloud-config among cloud-init's own settings, which it reads again before any module runs. */
export function cloudConfigHook(document: string): string {
  return `#!/bin/bash\nset -e\numask 077\nbase64 -d <<<'${base64(document)}' | tee /etc/cloud/cloud.cfg.d/99_user_data.cfg >/dev/null\n`;
}

/** The data as `yaml` writes it, or with escapes if that is not ASCII. `usersPart` is all of it that may not be. */
export function asciiYaml(data: DataMap, usersPart: DataMap = {}): string {
  const plain = yaml(data);
  if (!holdsToken(usersPart) && ONLY_ASCII.test(JSON.stringify(usersPart))) {
    return plain;
  }
  // JSON is YAML, but for its pairs of surrogates. The first line keeps a reader from taking it for JSON.
  if (!holdsToken(data)) {
    const escape = (character: string): string => `\\U${character.codePointAt(0)?.toString(16).padStart(8, '0')}`;
    return `---\n${JSON.stringify(data).replace(/[^ -~]/gu, escape)}\n`;
  }
  return sizedLike(plain, choose(matches(plain, ONLY_ASCII), plain, `---\n${escapedAtPlan(json(data))}\n`));
}

/** Terraform has no function for a character's number, but `urlencode` gives its bytes in UTF-8. */
function escapedAtPlan(text: string): string {
  const bytes = hcl`[for byte in regexall("[0-9A-F]{2}", urlencode(run)) : parseint(byte, 16)]`;
  const bits = hcl`[for index, byte in bytes : byte % pow(2, index == 0 ? 8 - length(bytes) : 6) * pow(64, length(bytes) - 1 - index)]`;
  const escape = hcl`[for bytes in [${bytes}] : format(${'\\U%08x'}, sum(${bits}))][0]`;
  return hcl`join("", [for run in regexall("[ -~]+|[^ -~]", ${text}) : can(regex("[ -~]", run)) ? run : ${escape}])`
    .text;
}
