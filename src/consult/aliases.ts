import { isIP } from 'node:net';
import { sha256 } from '../core/util/digest.js';

const LABELS = String.raw`(?:[a-z\d][a-z\d-]{0,62}\.){1,10}`;
/** A bare name needs an ending that no file has: `login.sh` and `app.py` are not hosts. */
const ENDINGS =
  'com|net|org|io|dev|app|ai|co|cloud|edu|gov|info|biz|eu|uk|de|fr|us|ca|nl|jp|au|internal|intranet|corp|lan|local|home|svc';
const HOSTS = new RegExp(
  [
    String.raw`(?<=:\/\/(?:[^\s/@]{1,200}@)?)(?![^\s/@]*@)[a-z\d][a-z\d.-]{0,252}[a-z\d]`,
    String.raw`(?<![\w./-])${LABELS}(?:${ENDINGS})(?![\w(-]|\.\w)`,
    String.raw`(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}(?!\w|\.\d)`,
    String.raw`(?<![\w:])(?=[\da-f:]*\d)[\da-f]{0,4}(?::[\da-f]{0,4}){2,7}(?![\w:])`,
  ].join('|'),
  'gi',
);

/** Puts aliases in place of host names and addresses, and the real ones back into an answer. */
export class Aliases {
  private readonly real = new Map<string, string>();

  /** With one `salt` a host always gets one alias, so that a resumed session can follow. */
  constructor(private readonly salt: string) {}

  hide(text: string): string {
    return text.replace(HOSTS, (host) => {
      const isAddress = /^[\d.]+$|:/.test(host);
      if ((isAddress && !isIP(host)) || /^(?:localhost|127\.0\.0\.1|::1)$/i.test(host)) return host;
      const alias = `${isAddress ? 'address' : 'host'}-${sha256(this.salt + host.toLowerCase()).slice(0, 6)}.invalid`;
      this.real.set(alias, host);
      return alias;
    });
  }

  restore<T>(value: T): T {
    return JSON.parse(
      JSON.stringify(value).replace(/(?:address|host)-[\da-f]{6}\.invalid/g, (alias) => this.real.get(alias) ?? alias),
    );
  }
}
