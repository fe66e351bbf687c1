// Asking the console for a page, and saying what went wrong.

/** A request that failed, with the notice that says why. */
export class Refusal extends Error {
  /**
   * @param {Element} notice
   * @param {number} status 0 if no answer came
   */
  constructor(notice, status) {
    super(notice.textContent ?? '');
    this.notice = notice;
    this.status = status;
  }
}

/**
 * @param {...(string | Node)} content
 * @returns {HTMLElement}
 */
export function notice(...content) {
  const box = document.createElement('div');
  box.className = 'problem notice bad';
  box.setAttribute('role', 'alert');
  box.append(...content);
  return box;
}

/**
 * @param {Response} response
 * @returns {Promise<Document>}
 */
export async function pageOf(response) {
  return new DOMParser().parseFromString(await response.text(), 'text/html');
}

/**
 * Throws a `Refusal` unless the console agrees.
 * @param {string} address
 * @param {URLSearchParams | FormData} [body] makes it a POST
 * @returns {Promise<Response>}
 */
export async function ask(address, body) {
  const silence = body
    ? 'No answer came, so this may or may not have been done. Look under Activity before you try again.'
    : 'The gateway does not answer.';
  const response = await fetch(address, body && { method: 'POST', body }).catch(() => {
    throw new Refusal(notice(silence), 0);
  });
  if (response.ok) return response;
  const problem = (await pageOf(response)).querySelector('.problem');
  if (problem || response.status !== 401) throw new Refusal(problem ?? notice(silence), response.status);
  // In another tab, so that what was typed here stays.
  const link = Object.assign(document.createElement('a'), { href: '/console', target: '_blank' });
  link.append('Sign in again');
  throw new Refusal(notice('Your session has ended. ', link), 401);
}

/**
 * @param {unknown} error
 * @returns {Element}
 */
export function noticeOf(error) {
  return error instanceof Refusal ? error.notice : notice('The answer was cut off. Reload the page.');
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} [submitter]
 * @returns {URLSearchParams}
 */
export function fieldsOf(form, submitter) {
  return new URLSearchParams([...new FormData(form, submitter)].map(([name, value]) => [name, String(value)]));
}

/**
 * Runs `work` once at a time, with the form shown as busy, and leaves any failure in the form.
 * @param {HTMLFormElement} form
 * @param {() => Promise<void>} work
 */
export async function busyWith(form, work) {
  if (form.getAttribute('aria-busy')) return;
  form.setAttribute('aria-busy', 'true');
  form.querySelector('.problem')?.remove();
  try {
    await work();
  } catch (error) {
    form.appendChild(noticeOf(error)).scrollIntoView({ block: 'nearest' });
  }
  form.removeAttribute('aria-busy');
}

/**
 * @param {number} milliseconds
 * @returns {Promise<void>} once they have passed and the page is in view
 */
export async function rest(milliseconds) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  if (!document.hidden) return;
  await new Promise((resolve) => document.addEventListener('visibilitychange', resolve, { once: true }));
}
