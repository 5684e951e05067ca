// The look that the unstyled libraries share. Only patches lead here.
export function addStyles(css) {
  document.head.append(Object.assign(document.createElement('style'), { textContent: css }));
}

addStyles(`
  .scrim { position: fixed; inset: 0; z-index: 1300; background: rgb(0 0 0 / 40%) }
  .surface { z-index: 1301; padding: 12px; border-radius: 6px; background: white; box-shadow: 0 4px 20px rgb(0 0 0 / 25%) }
  .modal { position: fixed; top: 25%; left: calc(50% - 230px); width: 460px; padding: 24px; display: grid; gap: 16px }
  .modal h2, .modal p { margin: 0 }
  .buttons { display: flex; gap: 8px; justify-content: end }
  .control { padding: 8px 12px; border: 1px solid #bbb; border-radius: 4px; background: white; font: inherit; text-align: start }
  .field { display: grid; gap: 4px }
  .choice { padding: 6px 12px; outline: none; cursor: default }
  .choice[data-highlighted], .choice[data-focus] { background: #e3f2fd }
  @keyframes appear { from { opacity: 0; scale: 0.97 } }
  @keyframes vanish { to { opacity: 0 } }
`);
