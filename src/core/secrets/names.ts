export const SECRET_WORD =
  '(?:secret|token|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|signing|secret)[_-]?key)';

const SECRET_NAMES = [
  SECRET_WORD,
  '(?:^|_)(?:key|pass|psw|pw|auth|authorization|creds)\\d*(?:_|$)|^(?:bw|op)_session',
  '(?:^|_)(?:pat|dsn|psk|jwt|cookie|passcode|mnemonic|webhook(?:_url)?|connection_?string)$',
  // Tools also join the word on, as in SSHPASS, DBPWD and MASTERKEY.
  '(?<!ask|by|com|sur|multi)pass$|(?<!^|old)pwd$|(?:auth|master|license|priv|ssh|app)key$',
];
const SECRET_NAME = new RegExp(SECRET_NAMES.join('|'), 'i');
/** These speak of a secret, and hold none. */
const ABOUT_A_SECRET =
  /_(?:name|type|mode|method|provider|domain|host|sock|endpoint|issuer|audience|algorithm|prefix|user(?:name)?)$|(?:token|auth)_ur[il]$|tokeni[sz]er/i;

export const isSecretName = (name: string): boolean => SECRET_NAME.test(name) && !ABOUT_A_SECRET.test(name);

const PUBLIC_NAME =
  /^(?:next|nuxt|expo)_public_|(?:^|[_.-])(?:public|pub|publishable|anon)[_-]?(?:api[_-]?)?key|(?:site|cache|project|partition|sort|issue|idempotency|search[_-]?(?:only[_-]?)?api)[_-]?key$|(?:key|client|tenant|project|account)[_-]?id$|fingerprint$/i;
const PUBLIC_VALUE =
  /^(?:pk_(?:live|test)_|pk\.eyJ|phc_|sb_publishable_|ssh-(?:rsa|ed25519) |ecdsa-sha2-|-----BEGIN [A-Z ]*(?:PUBLIC KEY|CERTIFICATE))/;

/** Whether a name, or the form of a value, says that it is meant to be published. */
export function isPublic(name: string, value: string): boolean {
  if (PUBLIC_VALUE.test(value) && !value.includes('PRIVATE KEY')) return true;
  // A secret in a variable that is named as public is the very mistake to catch.
  if (/secret|passw|private/i.test(name) || value.includes('PRIVATE KEY')) return false;
  return PUBLIC_NAME.test(name) || (/gpg_?keys?$/i.test(name) && /^[0-9A-F\s]{16,}$/.test(value));
}

/** Formats that are issued only as secrets, whatever name they are given. */
const NEVER_PUBLIC = /^(?:gh[pousr]_|github_pat_|glpat-|xox|[rs]k_(?:live|test)_|sk-|sk\.|npm_|AKIA|ASIA|-----BEGIN)/;

/** The same for a part of a text. Firebase's key only names a project, and stands among settings that say so. */
export function isPublicAt(text: string, start: number, end: number): boolean {
  const value = text.slice(start, end);
  if (NEVER_PUBLIC.test(value)) return false;
  const name = /([\w.-]{1,100})\\?["']?\]?\s{0,3}[:=]\s{0,3}\\?["'`]?$/.exec(
    text.slice(Math.max(0, start - 110), start),
  );
  const around = value.startsWith('AIza') ? text.slice(Math.max(0, start - 1000), end + 1000) : '';
  return (
    isPublic(name?.[1] ?? '', value) || /\.firebaseapp\.com|mobilesdk_app_id|GOOGLE_APP_ID|FirebaseOptions/.test(around)
  );
}
