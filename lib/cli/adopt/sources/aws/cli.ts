// Reads AWS through its CLI, which users have for Helm's token, and which knows every way of signing in.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Refusal } from '../../../refusal';
import type { Values } from '../../inventory';

/** Each call is a Python process, and AWS throttles bursts. */
const CALLS_AT_ONCE = 8;

const PLAIN_OUTPUT = { AWS_PAGER: '', AWS_CLI_AUTO_PROMPT: 'off', AWS_CLI_OUTPUT_ENCODING: 'utf-8' };

const SIGN_IN = 'Sign in, as with `aws sso login`, or pass --profile.';
const NOT_SIGNED_IN =
  /Unable to locate credentials|ExpiredToken|InvalidClientTokenId|UnrecognizedClient|SSO|session has expired|Token has expired/;

export interface Access {
  readonly region?: string;
  readonly profile?: string;
}

export interface ReadOptions {
  /** An error that only says that there is nothing. The answer is then empty. */
  readonly absentIf?: RegExp;
}

/** The flags that say where, and as whom, a command acts. */
export function flagsOf({ region, profile }: Access): string[] {
  return [...(region ? [`--region=${region}`] : []), ...(profile ? [`--profile=${profile}`] : [])];
}

function refusalOf(command: string, { code, stderr = '', message }: Values): Refusal {
  if (code === 'ENOENT') {
    return new Refusal(
      'Reading a cluster from AWS needs the AWS CLI, and there is no `aws` on PATH. ' +
        'Install version 2, or pass --state if Terraform made the cluster.',
    );
  }
  const said = String(stderr).trim() || String(message);
  const remedies: [RegExp, string][] = [
    [/AccessDenied|UnauthorizedOperation/, "Use a role that may read it, as one with AWS's policy ReadOnlyAccess."],
    [/You must specify a region/, 'Pass --region.'],
    [/config profile .* could not be found/, '`aws configure list-profiles` lists those that --profile takes.'],
    [NOT_SIGNED_IN, SIGN_IN],
    [/invalid choice/i, 'Upgrade the AWS CLI.'],
  ];
  const remedy = remedies.find(([pattern]) => pattern.test(said))?.[1] ?? '';
  return new Refusal(`\`aws ${command}\` failed. ${remedy}`.trim() + `\n${said.slice(0, 1000)}`);
}

export class AwsCli {
  private readonly failure = new AbortController();
  private readonly waiting: (() => void)[] = [];
  private free = CALLS_AT_ONCE;

  public constructor(private readonly access: Access) {}

  /** All pages of a command that changes nothing. The first failure ends the other calls. */
  public async read(
    command: `${string} ${'describe' | 'list' | 'get'}-${string}`,
    input: Values = {},
    { absentIf }: ReadOptions = {},
  ): Promise<Values> {
    if (this.free-- <= 0) {
      await new Promise<void>((resolve) => this.waiting.push(resolve));
    }
    const { signal } = this.failure;
    try {
      signal.throwIfAborted();
      // As JSON, no name can be taken for a flag, for shorthand or for a file.
      const flags = ['--cli-input-json', JSON.stringify(input), '--output=json', ...flagsOf(this.access)];
      const { stdout } = await promisify(execFile)('aws', [...command.split(' '), ...flags], {
        env: { AWS_MAX_ATTEMPTS: '6', ...process.env, ...PLAIN_OUTPUT },
        maxBuffer: Infinity,
        signal,
      });
      return JSON.parse(stdout.trim() || '{}') as Values;
    } catch (error) {
      if (absentIf?.test((error as Values).stderr ?? '')) {
        return {};
      }
      this.failure.abort(refusalOf(command, error as Values));
      throw signal.reason;
    } finally {
      this.free++;
      this.waiting.shift()?.();
    }
  }
}

/** Reads several things at once, and joins what each gives. */
export async function eachOf<T, R>(items: Iterable<T> = [], read: (item: T) => Promise<R | R[]>): Promise<R[]> {
  return (await Promise.all(Array.from(items, (item) => read(item)))).flat() as R[];
}
