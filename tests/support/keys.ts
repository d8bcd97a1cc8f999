import { Sandbox } from './sandbox.js';

/** A new SSH key: its file, its allowed_signers row, and the environment that signs with it. */
export function newKey(principal) {
  const box = new Sandbox();
  box.must('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', '', '-f', 'key']);
  return {
    file: box.path('key'),
    row: `${principal} ${box.read('key.pub').trim()}`,
    env: { GIT_FABLE_SIGNING_KEY: box.path('key') },
  };
}

export function withKey(box, key) {
  return Object.assign(new Sandbox(box.dir), { env: key.env });
}
