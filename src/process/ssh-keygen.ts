import { FableError } from '../core/model/errors.js';

/** Keeps a signature made for a record from being taken for anything else, such as a commit's. */
const NAMESPACE = 'git-fable';

async function keygen(
  program: string,
  args: readonly string[],
  input = '',
): Promise<{ ok: boolean; stdout: string; stderr: string }> {
  const { execa } = await import('execa');
  const { failed, stdout, stderr, code } = await execa(program, ['-Y', ...args], { input, reject: false });
  if (code === 'ENOENT')
    throw new FableError(
      'signature',
      `${program} was not found, and signatures need it.`,
      'install OpenSSH 8.2 or newer',
    );
  return { ok: !failed, stdout, stderr };
}

export async function sign(program: string, keyFile: string, message: string): Promise<string> {
  const { ok, stdout, stderr } = await keygen(program, ['sign', '-n', NAMESPACE, '-f', keyFile], message);
  if (ok) return `${stdout}\n`;
  throw new FableError(
    'signature',
    `Signing failed: ${stderr.trim()}`,
    process.env.GIT_FABLE_SIGNING_KEY
      ? 'put a whole private key, or its path, in GIT_FABLE_SIGNING_KEY'
      : 'git config user.signingKey <your SSH key>',
  );
}

/** Who, of those in an allowed_signers file, made a signature of this message. */
export async function signerOf(
  allowedFile: string,
  signatureFile: string,
  message: string,
): Promise<string | undefined> {
  const found = await keygen('ssh-keygen', ['find-principals', '-f', allowedFile, '-s', signatureFile]);
  for (const principal of found.ok ? found.stdout.split(/\r?\n/) : []) {
    const args = ['verify', '-f', allowedFile, '-I', principal, '-n', NAMESPACE, '-s', signatureFile];
    if ((await keygen('ssh-keygen', args, message)).ok) return principal;
  }
  return undefined;
}

/** Whether a signature is valid for this message, whoever made it. */
export async function isValid(signatureFile: string, message: string): Promise<boolean> {
  return (await keygen('ssh-keygen', ['check-novalidate', '-n', NAMESPACE, '-s', signatureFile], message)).ok;
}
