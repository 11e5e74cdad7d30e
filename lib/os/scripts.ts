// Users' boot scripts, and the MIME archive that carries them to cloud-init.
import { show } from '../core/checks';
import { base64, sizedLike, unusedMarker } from '../core/encode';
import { allMatch, and, choose, equal, matches, not, replaced, stringOf } from '../core/logic';
import { listOf, refined, text } from '../core/readers';
import { fragmentsOf, tokenOf } from '../core/tokens';
import { ONLY_ASCII, asciiLauncher, cloudConfigHook } from './ascii';

export interface Part {
  readonly contentType: string;
  readonly body: string;
  /** Whether the body may hold what is not ASCII, which cloud-init garbles unless it is encoded. */
  readonly mayNeedEncoding?: boolean;
}

const BYTE_ORDER_MARK = new RegExp('^\uFEFF');
const CLOUD_CONFIG = /^\s*#cloud-config/;
const BOOT_HOOK = /^\s*#cloud-boothook/;
const CONFIG_TYPE = 'text/cloud-config';
const HOOK_TYPE = 'text/cloud-boothook';

/** What people paste from other tools' user data, and bash would run in vain. */
const NOT_SCRIPTS: [RegExp, string][] = [
  [/^\s*(MIME-Version|Content-Type):/i, 'is a MIME archive, and one is made for you. Pass each part as a script.'],
  [/^\s*(---\s*)?apiVersion: *["']?node\.eks\.aws/, 'is a NodeConfig. Pass its spec as nodeConfig.'],
  [
    /^\s*(\.\.?\/)?[\w-][\w./-]*\.(sh|ya?ml)\s*$/,
    "is a file's name. Pass its text, as readFileSync(path, 'utf8') gives it.",
  ],
  [/^\s*IyE[\w+/=\s]+$/, 'is in base64. Pass the text of the script.'],
  [/^\s*<powershell>/i, 'is PowerShell. Use OperatingSystem.windows.'],
  [
    /^[ \t]*(sudo +)?\/etc\/eks\/bootstrap\.sh\b/m,
    'calls bootstrap.sh, but the node is joined for you. Use the props kubelet, labels and taints, or bootstrapFlags.',
  ],
];

/** Reads a script as any editor saves it. A BOM or a carriage return would break the `#!` line. */
const script = refined(text({ clean: (typed) => typed }), (typed) =>
  // A whole token, such as `Fn.file(...)`, is cleaned by Terraform. In other text the tokens are values.
  tokenOf(typed)
    ? replaced(replaced(typed, BYTE_ORDER_MARK, ''), /\r\n/, '\n')
    : typed.replace(BYTE_ORDER_MARK, '').replace(typed.includes('\n') ? /\r\n/g : /\r/g, '\n'),
);

export const scripts = listOf(script, { max: 100 });

export const linuxScripts = refined(scripts, (list, path, checks) => {
  list.forEach((each, index) => {
    const why = NOT_SCRIPTS.find(([pattern]) => pattern.test(each))?.[1];
    checks.require(!why, () => `${path}[${index}] (${show(each.trim().split('\n')[0])}) ${why}`);
  });
  checks.require(
    list.filter((each) => CLOUD_CONFIG.test(each)).length <= 1,
    () => `${path} has several #cloud-config documents, whose keys would replace each other. Merge them into one.`,
  );
  return list;
});

export function shellPart(body: string): Part {
  return { contentType: 'text/x-shellscript', body };
}

/** A script that runs at every boot, before all other parts. */
export function hookPart(body: string): Part {
  return { contentType: HOOK_TYPE, body };
}

/**
 * `plain` if the script is ASCII, which is all that cloud-init and Windows PowerShell read unharmed.
 * Terraform decides for the tokens in it. A line break or a `<` in one could end the script, so those are encoded too.
 */
export function ifAscii(body: string, plain: string, encoded: string): string {
  if (tokenOf(body) || /\P{ASCII}/u.test(body)) {
    return encoded;
  }
  const tokens = fragmentsOf(body).flatMap((part) => (typeof part === 'string' ? [] : [stringOf(part)]));
  return tokens.length === 0 ? plain : sizedLike(plain, choose(allMatch(tokens, /^[ -;=-~]*$/), plain, encoded));
}

export function scriptParts(list: readonly string[] = []): Part[] {
  return list.map((typed) => {
    const [first] = fragmentsOf(typed);
    const start = typeof first === 'string' ? first : typed;
    const otherType = choose(matches(start, BOOT_HOOK), HOOK_TYPE, 'text/x-shellscript');
    // Only the very first line can name the interpreter, or the kind of document.
    const trimmed = tokenOf(typed) ? replaced(typed, /^\s+/, '') : typed.trimStart();
    const body = choose(matches(start, /^\s*#(!|cloud-(config|boothook))/), trimmed, `#!/bin/bash\n${typed}`);
    return { contentType: choose(matches(start, CLOUD_CONFIG), CONFIG_TYPE, otherType), body, mayNeedEncoding: true };
  });
}

function section(contentType: string, body: string, headers = ''): string {
  return `Content-Type: ${contentType}\n${headers}\n${body}`;
}

function inTransferEncoding({ contentType, body }: Part): string {
  const encoded = section(contentType, base64(body), 'Content-Transfer-Encoding: base64\n');
  return ifAscii(body, section(contentType, body), encoded);
}

function inAscii({ contentType, body }: Part, boundary: string): string {
  const plain = section(contentType, body);
  // cloud-init takes this line off a hook before it runs the rest.
  const program = contentType === 'text/x-shellscript' ? body : replaced(body, /^#cloud-boothook\s*/, '');
  const asScript = ifAscii(body, plain, section(contentType, asciiLauncher(program)));
  const isConfig = equal(contentType, CONFIG_TYPE);
  if (isConfig === false) {
    return asScript;
  }
  const isSafe = and(matches(body, ONLY_ASCII), not(matches(body, new RegExp(boundary))));
  const asConfig = choose(isSafe, plain, section(HOOK_TYPE, cloudConfigHook(body)));
  const chosen = choose(isConfig, asConfig, asScript);
  return tokenOf(chosen) ? sizedLike(plain, chosen) : chosen;
}

/** `isRebuilt` says whether EKS or Karpenter gets the archive before the node does. */
export function mimeArchive(parts: readonly Part[], isRebuilt: boolean): string | undefined {
  if (parts.length === 0) {
    return undefined;
  }
  const boundary = `${unusedMarker('boundary', parts.map(({ body }) => body).join())}eks`;
  const encode = isRebuilt ? inAscii : inTransferEncoding;
  const sections = parts.map(
    (part) =>
      `--${boundary}\n${part.mayNeedEncoding ? encode(part, boundary) : section(part.contentType, part.body)}\n`,
  );
  return `MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="${boundary}"\n\n${sections.join('')}--${boundary}--\n`;
}
