import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CHROMIUM, NO_BROWSER } from '../support/browser.js';
import { failsOnce, PLAN, PNG, planText, until } from '../support/sandbox.js';
import { TOKEN } from '../support/sources.js';
import { FIXED, provable, tally, verify } from '../support/suites.js';

const ATTACK = `</pre></summary><img src="http://127.0.0.1:1/x" onerror="document.title='owned'"><script>document.title='owned'</script>`;
const SVG = `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="top.document.title='owned'"><image href="http://127.0.0.1:1/y"/></svg>`;

describe.skipIf(NO_BROWSER)('in Chromium', () => {
  let [browser, mixed] = [];

  async function open(box, options = {}) {
    const page = await browser.newPage(options);
    const outside = [];
    page.on('request', (request) => /^(?:file|data):/.test(request.url()) || outside.push(request.url()));
    page.on('console', (message) => outside.push(message.text()));
    await page.goto(pathToFileURL(box.path('.fable/out/proof.html')).href);
    return Object.assign(page, { outside });
  }

  beforeAll(async () => {
    const flags = ['--disable-background-networking', '--disable-component-update', '--disable-quic'];
    browser = await chromium.launch({ executablePath: CHROMIUM, args: flags });
    const captures = { app: { command: 'cp $(cat app.txt).* $FABLE_CAPTURE_DIR' } };
    mixed = provable({
      lines: [
        'AC-1: It looks right. {test, screenshot}',
        `AC-2: ${ATTACK} ${TOKEN} ${'x'.repeat(300)}`,
        'AC-3: It is steady. {test, unchanged}',
        'AC-4: It is read. {file-read}',
      ],
      rows: [`AC-1 works :: ${FIXED}`, `AC-2 ${ATTACK} :: false`, `AC-3 steady :: ${failsOnce()}`],
      config: { captures, guards: ['control'] },
      files: { 'broken.png': PNG, 'fixed.svg': SVG },
    });
    mixed.record('AC-4', 'echo earlier', 'file-read');
    verify(mixed.write({ 'a.js': "// @ts-nocheck\nconst a = f('b', 1);\n" }).commit(), '--repeat', '2');
    mixed.ok('approve', mixed.json('guard').findings[0].id, '--reason', ATTACK);
    mixed.ok('blocker', 'add', ATTACK);
    mixed.ok('report', '--format', 'html');
  });
  afterAll(() => browser?.close());

  test('it leads with the verdict, and gives each criterion a word and a shape as well as a colour', async () => {
    const page = await open(mixed);
    expect(await page.locator('body').innerText()).toMatch(
      /^\W*FAIL\s+Work\s+Planned, 1\/4 verified, 1 warning, 1 approval/,
    );
    expect(await page.locator('.line .state').allInnerTexts()).toEqual(['failed', 'flaky', 'stale', 'verified']);
    expect(await page.locator('.line summary > .light').allTextContents()).toEqual(['✕', '~', '', '✓']);
    expect(await page.locator('h2').allInnerTexts()).toEqual(
      expect.arrayContaining(['What is in the way', 'Look at these', 'Checks and guards', 'History']),
    );
    expect(await page.locator('.diff .t-keyword, .diff .t-string').allTextContents()).toEqual(['const', "'b'"]);
    expect(await page.locator('#AC-1').innerText()).toMatch(/Red before EV-.*Green after EV-.*AC-1 works.*5 attempts/s);
    expect(await page.locator('#AC-2 pre').first().innerText()).toContain('not ok 2');
    const [before, after] = await page
      .locator('#AC-1 img')
      .evaluateAll((images) =>
        images.map((image) => ({ ...image.getBoundingClientRect().toJSON(), natural: image.naturalWidth })),
      );
    expect([before.natural, after.natural, before.top === after.top, before.right < after.left]).toEqual([
      1,
      9,
      true,
      true,
    ]);
  });

  test('text stays text, nothing runs or loads, and no link leads nowhere', async () => {
    const page = await open(mixed);
    expect(await page.locator('#AC-2 summary').first().innerText()).toContain(`${ATTACK} [redacted]`);
    expect([await page.title(), await page.locator('script, svg, img[onerror]').count(), page.outside]).toEqual([
      'Work · FAIL',
      0,
      [],
    ]);
    expect(
      await page
        .locator('a')
        .evaluateAll((links) => links.map(({ hash }) => hash).filter((hash) => !document.querySelector(hash))),
    ).toEqual([]);
  });

  test.each(['light', 'dark'])('in %s it fits a phone, and all text has contrast', async (colorScheme) => {
    const page = await open(mixed, { colorScheme, viewport: { width: 320, height: 700 } });
    const { width, worst, ground } = await page.evaluate(() => {
      for (const details of document.querySelectorAll('details')) details.open = true;
      // A background may be translucent, so the colours are painted over one another.
      const canvas = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
      const luminance = (layers) => {
        for (const colour of layers) Object.assign(canvas, { fillStyle: colour }).fillRect(0, 0, 1, 1);
        return canvas
          .getImageData(0, 0, 1, 1)
          .data.slice(0, 3)
          .reduce((sum, value, at) => sum + [0.2126, 0.7152, 0.0722][at] * ((value / 255 + 0.055) / 1.055) ** 2.4, 0);
      };
      const behind = (element) =>
        element ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor] : [];
      const ratios = [...document.querySelectorAll('main *')].map((element) => {
        const [low, high] = [[getComputedStyle(element).color], behind(element)].map(luminance).sort((a, b) => a - b);
        return element.textContent.trim() ? (high + 0.05) / (low + 0.05) : 21;
      });
      return {
        width: document.documentElement.scrollWidth,
        worst: Math.min(...ratios),
        ground: luminance(behind(document.body)),
      };
    });
    expect([width, ground > 0.5]).toEqual([320, colorScheme === 'light']);
    expect(worst).toBeGreaterThan(4.5);
  });

  test('the keyboard filters, folds, and follows a run to its output', async () => {
    const page = await open(mixed);
    await page.locator('a[href="#lines"]').press('Enter');
    for (const key of ['Tab', 'Space', 'Tab', 'Enter']) await page.keyboard.press(key);
    expect([await page.locator('.line:visible').count(), await page.locator('#AC-2').getAttribute('open')]).toEqual([
      3,
      null,
    ]);
    const link = page.locator('#AC-3 a:visible').first();
    await link.press('Enter');
    await page.locator(`${await link.getAttribute('href')} pre`).waitFor({ timeout: 30_000 });
  });

  test('of 2,000 criteria the one that failed comes first, and their one output is there once', async () => {
    const ids = Array.from({ length: 2000 }, (_, n) => n + 1);
    const report = `${ids.map((n) => `${n === 1500 ? 'not ' : ''}ok ${n} - AC-${n} case\n`).join('')}1..2000\n`;
    const box = provable({
      config: { checks: { unit: { type: 'test', command: 'cat report.tap' } } },
      files: { 'report.tap': report },
    });
    verify(box.write({ [PLAN]: planText(...ids.map((n) => `AC-${n}: Case ${n} holds. {test, unchanged}`)) }));
    box.ok('report', '--format', 'html');
    const page = await open(box);
    expect([
      await page.locator('.line').count(),
      await page.locator('.ref').first().innerText(),
      await page.locator('details[open]').count(),
    ]).toEqual([2000, 'AC-1500', 1]);
    expect(box.read('.fable/out/proof.html').length).toBeLessThan(3_000_000);
  });
});

test('--open hands the page to the browser', async () => {
  const [box, opened] = [provable(), tally()];
  box.write({ 'open.local': `#!/bin/sh\necho "$1" >> ${opened.path}\n` }).env = { BROWSER: box.path('open.local') };
  box.ok('report', '--open');
  await until(() => opened.rows().length > 0);
  expect(opened.rows()).toEqual([box.path('.fable/out/proof.html')]);
});
