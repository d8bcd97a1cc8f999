export const STYLES = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --sunk: #f1f3f6; --rule: #d9dee5; --ink: #1b2330; --muted: #576273; --link: #0b57c2;
  --verified: #13753a; --failed: #c0222b; --flaky: #8a5600; --amber: #f5b324; --on-light: #fff;
  --added: #eaf6ee; --removed: #fdeeee; --keyword: #a3226f; --string: #0a5a8a; --value: #8a4300; --title: #5b37b8;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1319; --card: #181e27; --sunk: #10151c; --rule: #303a48; --ink: #e6ebf2; --muted: #9ca9bb; --link: #7db4ff;
    --verified: #56d185; --failed: #ff8a86; --flaky: #f5be4f; --on-light: #0f1319;
    --added: #16281f; --removed: #2e1c20; --keyword: #ff9bd0; --string: #9ad1ff; --value: #ffb97a; --title: #cdb2ff;
  }
}
.verified { --tone: var(--verified); }
.failed { --tone: var(--failed); }
.flaky, .waived { --tone: var(--flaky); }
.open { --tone: var(--muted); }

* { box-sizing: border-box; }
body {
  margin: 0 auto; padding: 2rem 1.25rem; max-width: 64rem; background: var(--page); color: var(--ink);
  font: 1rem/1.5 system-ui, -apple-system, "Segoe UI", Roboto, "Noto Sans", sans-serif; overflow-wrap: anywhere;
}
h1, h2, p, ul, ol, dl, dd, figure, pre { margin: 0; padding: 0; }
ul, ol { list-style: none; }
a { color: var(--link); }
code, pre, .id { font-family: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace; font-size: .82rem; }
code { padding: .1em .35em; border-radius: 4px; background: var(--sunk); color: var(--ink); }
pre { padding: .7rem .85rem; max-height: 22rem; overflow: auto; border: 1px solid var(--rule); border-radius: 6px; background: var(--sunk); }
.id { white-space: nowrap; }
span.id, .muted, dt, footer { color: var(--muted); }
summary, label { cursor: pointer; }
:focus-visible { outline: 2px solid var(--link); outline-offset: -2px; border-radius: 6px; }
a:focus-visible, input:focus-visible { outline-offset: 2px; }

header, .rows { border: 1px solid var(--rule); border-radius: 10px; background: var(--card); }
header { display: grid; gap: .6rem; padding: 1.25rem 1.5rem; border-top: 5px solid var(--tone); }
header.waived { border-top-color: var(--amber); }
h1 { font-size: clamp(1.3rem, 5vw, 1.75rem); line-height: 1.2; letter-spacing: -.01em; }
h1 code { font-size: .9em; }
.verdict { display: flex; flex-wrap: wrap; align-items: center; gap: 0 .4em; color: var(--tone); font-size: 1.15rem; }
.verdict .light { font-size: .8em; }
.meter { display: flex; gap: 3px; height: .65rem; }
.meter i { flex: 1; border: 1.5px solid var(--tone); border-radius: 3px; background: var(--tone); }
.meter .flaky, .meter .waived { --tone: var(--amber); }
.meter .open, .meter .waived { background: none; }
.legend, .places, header dl { display: flex; flex-wrap: wrap; gap: .35rem 1.5rem; font-size: .9rem; }
header dl { padding-top: .8rem; border-top: 1px solid var(--rule); }
header dl div { display: flex; gap: .45rem; }
header dt { white-space: nowrap; }
.next { display: block; color: var(--muted); font-size: .9rem; }

.light {
  display: inline-grid; place-items: center; flex: none; width: 1.5em; height: 1.5em; border: 2px solid var(--tone); border-radius: 50%;
  background: var(--tone); color: var(--on-light); font-size: .85em; font-weight: 700; line-height: 1; print-color-adjust: exact;
}
.light.failed { border-radius: 22%; }
.light.flaky { border: 0; border-radius: 0; background: var(--amber); color: #1b2330; clip-path: polygon(50% -8%, 108% 50%, 50% 108%, -8% 50%); }
.light.open, .light.waived { background: none; color: var(--tone); }
.status { display: inline-flex; align-items: center; gap: .4em; margin-right: .3em; color: var(--tone); font-weight: 600; vertical-align: bottom; }
.status .light { font-size: .72em; }

section { margin: 1.6rem 0; }
h2 { margin-bottom: .6rem; font-size: 1.1rem; }
.title { display: flex; flex-wrap: wrap; justify-content: space-between; column-gap: 1rem; }
.title label { margin-bottom: .6rem; font-size: .9rem; }
#lines:has(#unproven:checked) .is-verified { display: none; }
.rows > li { padding: .7rem 1rem; }
.rows > li + li { border-top: 1px solid var(--rule); }
.rows > .line, .rows > li:has(> .record) { padding: 0; }
.line:nth-child(n + 60) { content-visibility: auto; contain-intrinsic-size: auto 4rem; }
.line > details > summary, .record > summary { display: flex; align-items: baseline; gap: .7rem; padding: .75rem 1rem; list-style: none; }
summary::-webkit-details-marker { display: none; }
.line > details > summary:hover, .record > summary:hover { background: color-mix(in srgb, var(--ink) 4%, transparent); }
.line > details > summary::after, .record > summary::after {
  content: ""; flex: none; width: .42rem; height: .42rem; border: solid var(--muted); border-width: 0 2px 2px 0; transform: translateY(-.1rem) rotate(-45deg);
}
.line > details[open] > summary::after, .record[open] > summary::after { transform: translateY(-.2rem) rotate(45deg); }
summary > .light { align-self: start; margin-top: .12rem; }
.what { flex: 1; min-width: 0; white-space: pre-wrap; }
.ref { margin-right: .25rem; }
.state { color: var(--tone); font-size: .9rem; font-weight: 600; white-space: nowrap; }
.tags { display: flex; flex-wrap: wrap; gap: .3rem; margin-top: .2rem; }
.tag { padding: 0 .5em; border: 1px solid var(--rule); border-radius: 1em; color: var(--muted); font-size: .75rem; }
.tag.doubt { border-color: var(--flaky); color: var(--flaky); }
.body { display: grid; grid-template-columns: minmax(0, 1fr); gap: .8rem; padding: .1rem 1rem 1rem; font-size: .93rem; }
.line .body { padding-left: 3rem; }
.proof { margin-right: .8rem; }

.pair { display: grid; grid-template-columns: repeat(auto-fill, minmax(max(17rem, 40%), 1fr)); gap: .8rem; }
.side { min-width: 0; padding: .55rem .8rem; border-left: 3px solid var(--tone); border-radius: 0 6px 6px 0; background: var(--sunk); }
.side > b { color: var(--tone); }
figcaption { margin-bottom: .3rem; }
img, video { display: block; max-width: 100%; margin-bottom: .4rem; border: 1px solid var(--rule); border-radius: 6px; background: #fff; }
.attempts > summary, .side summary { width: fit-content; color: var(--muted); }
.attempts li { display: flex; flex-wrap: wrap; gap: 0 .7rem; align-items: baseline; padding: .25rem 0; border-top: 1px solid var(--rule); }
.attempts li > :last-child, .record > summary > .muted { margin-left: auto; font-size: .82rem; white-space: nowrap; }
.attempts .past { border-top-style: dashed; color: var(--muted); }
.record { font-size: .93rem; }
.record > summary { padding-block: .5rem; }
.record .body { scroll-margin-top: 4rem; }
.record dl div { display: grid; grid-template-columns: 6.5rem minmax(0, 1fr); }
.folded { margin-top: .5rem; }
.folded h2 { display: inline; font-size: 1rem; }
.folded > p, .folded > ul, .rest, .rest > ul { margin-top: .5rem; font-size: .93rem; }
#concerns .rows { border-left: 4px solid var(--amber); font-size: .95rem; }
.concern { display: grid; grid-template-columns: 8.5rem minmax(0, 1fr); }
.label { color: var(--flaky); }
.more > li { margin-top: .7rem; }
.example, .quote { margin-top: .4rem; font-size: .85rem; }
.example { padding: .35rem .6rem; border-radius: 6px; background: var(--sunk); }
.example code { padding: 0; }
.example dl, .example dl div { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 .5rem; }
.example dl { column-gap: 1.5rem; }
.example summary { width: fit-content; color: var(--muted); }
.quote { border: 1px solid var(--rule); border-radius: 6px; overflow: hidden; }
.quote code { display: block; padding: .1rem .6rem; border-radius: 0; white-space: pre-wrap; }
.added, code.added { background: var(--added); }
.removed, code.removed { background: var(--removed); }
.diff { margin-bottom: .7rem; border: 1px solid var(--rule); border-radius: 10px; background: var(--card); overflow: hidden; }
.diff > summary { padding: .55rem 1rem; font-size: .9rem; }
.diff > summary code { padding: 0; background: none; font-weight: 600; }
.counts { float: right; }
.counts .status { margin: 0 0 0 .7rem; }
.hunk { border-top: 1px solid var(--rule); }
.hunk + .hunk { border-top: 3px double var(--rule); }
.gone > summary { padding-left: 4.3rem; font-size: .8rem; }
p.hunk { padding: .4rem 1rem; font-size: .85rem; }
.row { display: grid; grid-template-columns: 2.9rem 1.1rem minmax(0, 1fr) auto; align-items: baseline; border-left: 4px solid transparent; font-size: .78rem; }
.row code { padding: 0; border-radius: 0; background: none; white-space: pre-wrap; tab-size: 2; }
.number, .sign { color: var(--muted); text-align: center; user-select: none; }
.row.flaky { border-left-color: var(--amber); }
.row:target { outline: 2px solid var(--link); outline-offset: -2px; }
.row, .diff > div { scroll-margin-top: 30vh; }
.t-keyword { color: var(--keyword); }
.t-string { color: var(--string); }
.t-value { color: var(--value); }
.t-title { color: var(--title); }
.t-comment { color: var(--muted); }
.mark { padding: 0 .7rem; color: var(--tone); white-space: nowrap; }
.part, .gap { font-size: .85rem; }
.diff .part { padding: .4rem 1rem .4rem .8rem; border: solid var(--rule); border-width: 1px 0; border-left: 4px solid var(--tone); background: var(--sunk); }
.diff .part.flaky, .gap { border-left-color: var(--amber); }
.part b { margin-right: .3em; }
.gap { padding: .35rem 1rem .45rem 4rem; border-left: 4px solid var(--amber); background: color-mix(in srgb, var(--amber) 10%, transparent); }
.gap b { color: var(--tone); }
footer { margin-top: 2.5rem; font-size: .85rem; }

@media (max-width: 40rem) {
  body { padding: .75rem; }
  header { padding: 1rem; }
  .line .body, .gap, .gone > summary { padding-left: 1rem; }
  .row { grid-template-columns: 2rem .8rem minmax(0, 1fr); }
  .row code { font-size: .74rem; }
  .mark { grid-column: 3; text-align: right; }
  .row.open .mark { display: none; }
  .concern { display: block; }
  .counts { display: block; float: none; }
  .pair { grid-template-columns: minmax(0, 1fr); }
  .line > details > summary { display: grid; grid-template-columns: auto 1fr auto; gap: .1rem .6rem; }
  .line > details > summary > .state { grid-area: 1 / 2; }
  .line > details > summary > .what { grid-area: 2 / 1 / 3 / 4; }
  .record > summary { flex-wrap: wrap; gap: 0 .7rem; }
  .record > summary > .muted { display: none; }
  .record > summary::after { margin-left: auto; }
}
`;
