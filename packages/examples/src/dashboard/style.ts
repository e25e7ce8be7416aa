import { type Markup, markup } from "../report/markup.js"

export const style: Markup = markup`
.alert { margin: 0 0 16px; padding: 12px 20px; border-radius: 10px; background: #fbdcdc; color: #7d1c1c }
.panel { display: flex; flex-direction: column; min-height: 250px }
.panel h2 { display: flex; justify-content: space-between }
.panel h2 small { font-size: 12px; font-weight: 400; letter-spacing: 0; text-transform: none }
.panel.optional { border-style: dashed; border-color: #b6bfce }
.figure { margin: 0 0 10px; font-size: 26px; font-weight: 600; letter-spacing: -0.02em; line-height: 1.2 }
.figure small { font-size: 13px; font-weight: 400; letter-spacing: 0; color: #5b6678 }
.bars { display: grid; grid-template-columns: auto 1fr auto; align-items: center; gap: 3px 10px; font-size: 13px }
.bars i { height: 8px; min-width: 2px; border-radius: 4px; background: #3b74e0 }
.bars b { font-weight: 400; text-align: right; font-variant-numeric: tabular-nums }
.pool .bars i { background: #15905a }
.columns { display: flex; align-items: end; gap: 8px; height: 100px; font-size: 11px; text-align: center; color: #5b6678 }
.columns span { flex: 1 }
.columns i { display: block; border-radius: 4px 4px 0 0; background: #3b74e0 }
.missing { flex: 1; display: grid; align-content: center; margin: 0; padding: 14px; border-radius: 8px;
  font-size: 13px; text-align: center; background: #f4f6fa; color: #5b6678 }
.missing b { font-size: 16px }
.missing.partial { background: #fef4e0; color: #7a4900 }
.missing.bad { background: #fdeaea; color: #922020 }
.cause { margin: 8px 0 0; font-size: 13px; text-align: center; color: #3c4657 }
.panel nav { display: flex; gap: 4px; margin-top: auto; padding-top: 14px }
.panel nav a { flex: 1; padding: 3px 0; border-radius: 6px; font-size: 13px; text-align: center; text-decoration: none;
  background: #eef1f6; color: #3c4657 }
.panel nav a:hover { background: #dde2ea }
.panel nav a[aria-current] { background: #1c2433; color: #fff }
.timeline { grid-column: 1 / -1; min-width: 0 }
`
