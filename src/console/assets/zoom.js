// A screenshot opens over the page, where a button shows it at its own size.

/**
 * @param {string} label
 * @param {(button: HTMLButtonElement) => void} act
 * @returns {HTMLButtonElement}
 */
function button(label, act) {
  const made = Object.assign(document.createElement('button'), { textContent: label });
  made.addEventListener('click', () => act(made));
  return made;
}

document.addEventListener('click', (event) => {
  const link = event.target instanceof Element ? event.target.closest('a[data-zoom]') : null;
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const [bar, view, shot] = ['row', 'view', 'shot'].map((className) =>
    Object.assign(document.createElement('div'), { className }),
  );
  const [dialog, title] = [document.createElement('dialog'), link.querySelector('img')?.alt ?? ''];
  shot.append(Object.assign(new Image(), { src: link.href, alt: title }));
  shot.append(...[...link.querySelectorAll('.marks')].map((marks) => marks.cloneNode()));
  bar.append(
    Object.assign(document.createElement('strong'), { textContent: title }),
    button('Zoom in', (self) => (self.textContent = view.classList.toggle('actual') ? 'Fit' : 'Zoom in')),
    button('Close', () => dialog.close()),
  );
  view.tabIndex = 0;
  view.append(shot);
  dialog.setAttribute('aria-label', title);
  dialog.append(bar, view);
  dialog.addEventListener('close', () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
});
