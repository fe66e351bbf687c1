// A reply that is being typed outlasts Back and a reload, in this tab alone. A thread opens at its last message.

const field = /** @type {HTMLTextAreaElement | null} */ (document.querySelector('textarea[data-keep]'));
const key = `typed ${location.pathname}`;
const basisField = () => /** @type {HTMLInputElement | null} */ (document.querySelector('[data-live=basis]'));

/** @type {{text: string, basis: string}} With the last message that was shown when the typing began. */
const typed = JSON.parse(sessionStorage.getItem(key) ?? '{"text": "", "basis": ""}');
let lastShown = basisField()?.value ?? '';
let isTouched = false;

/** @param {string | null} text */
const plain = (text) => text?.trim().replace(/\s+/g, ' ');

/** A message that comes while the host types is one that the text may not answer, and the draft then says so. */
function keep() {
  if (!field) return;
  Object.assign(typed, { text: field.value, basis: field.value && (typed.basis || lastShown) });
  if (typed.text) sessionStorage.setItem(key, JSON.stringify(typed));
  else sessionStorage.removeItem(key);
  basisField()?.setAttribute('value', typed.basis || lastShown);
}

/**
 * @param {HTMLFormElement} form
 * @param {string} text
 */
export function append(form, text) {
  if (field?.form !== form) return;
  field.value = [field.value.trimEnd(), text].filter(Boolean).join('\n\n');
  field.focus();
  keep();
}

/** What was typed at an earlier visit goes once it has been sent. */
function showLatest() {
  const sent = [...document.querySelectorAll('.conversation > .outbound')].at(-1)?.querySelector('.said');
  if (field && sent && !isTouched && plain(sent.textContent) === plain(field.value)) field.value = '';
  keep();
  const list = document.querySelector('.conversation.scrolls');
  if (list && !new URLSearchParams(location.search).has('older')) list.scrollTop = list.scrollHeight;
}

if (field) field.value ||= typed.text;
field?.addEventListener('input', () => {
  isTouched = true;
  keep();
});
showLatest();
document.addEventListener('redrawn', ({ target }) => {
  const part = target instanceof HTMLElement && target.dataset.live;
  if (part === 'messages') showLatest();
  if (part !== 'basis') return;
  lastShown = basisField()?.value ?? '';
  keep();
});
document.addEventListener('submit', ({ target }) => {
  if (target instanceof HTMLFormElement && target.getAttribute('action') === '/console/sign-out') sessionStorage.clear();
});
