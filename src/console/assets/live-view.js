// Shows an account's Chrome, and passes taps and keys on to it.

import { Refusal, ask, busyWith, fieldsOf, noticeOf, rest } from './requests.js';

/** @typedef {[number, number]} Point */
/** @typedef {{pointer: [Point, Point]} | {scroll: [Point, Point]} | {text: string} | {key: string} | {choose: [Point, number]}} Input */
/** @typedef {Input | {back: null} | {reload: null}} Gesture */

const opening = /** @type {HTMLFormElement} */ (document.querySelector('form.opening'));
const live = /** @type {HTMLElement} */ (document.querySelector('.live'));
const canvas = /** @type {HTMLCanvasElement} */ (live.querySelector('canvas'));
const blocked = /** @type {HTMLElement} */ (live.querySelector('.blocked'));
const keyboard = /** @type {HTMLInputElement} */ (live.querySelector('.keys input'));
const choices = /** @type {HTMLElement} */ (live.querySelector('.choices'));

/** Tab stays with this page, so that a keyboard can leave the field. */
const NAMED_KEYS = ['Enter', 'Backspace', 'Delete', 'Escape', 'ArrowUp', 'ArrowDown', 'ArrowLeft', 'ArrowRight'];
/** A finger that moves further than this up or down scrolls. */
const TAP_PIXELS = 12;

/** Gestures go one at a time, so that keys keep their order. */
let queue = Promise.resolve();
/** @type {Gesture | undefined} The last in the queue, until its turn. Text that is typed meanwhile joins it. */
let waiting;

/**
 * @param {string} action
 * @returns {string}
 */
const address = (action) => new URL(action, opening.action).href;

/**
 * @param {string} action
 * @param {Record<string, string>} fields
 * @returns {Promise<Response>}
 */
const post = (action, fields) =>
  ask(address(action), new URLSearchParams([...fieldsOf(opening), ...Object.entries(fields)]));

/** @param {Gesture} gesture */
function send(gesture) {
  if (waiting && 'text' in waiting && 'text' in gesture) {
    waiting.text += gesture.text;
    return;
  }
  waiting = gesture;
  queue = queue.then(async () => {
    if (waiting === gesture) waiting = undefined;
    try {
      const list = await (await post('gesture', { gesture: JSON.stringify(gesture) })).json();
      if ('pointer' in gesture) offer(gesture.pointer[0], list);
    } catch (error) {
      live.querySelector(':scope > .problem')?.remove();
      live.prepend(noticeOf(error));
    }
  });
}

/**
 * The picture cannot show a drop-down's list, so this page shows it.
 * @param {Point} at
 * @param {{options: (string | null)[], chosen: number} | null} list
 */
function offer(at, list) {
  choices.hidden = !list;
  if (!list) return;
  const select = /** @type {HTMLSelectElement} */ (choices.querySelector('select'));
  select.replaceChildren(...list.options.flatMap((label, place) => (label === null ? [] : new Option(label, String(place)))));
  select.value = String(list.chosen);
  select.onchange = () => {
    send({ choose: [at, Number(select.value)] });
    choices.hidden = true;
  };
  select.focus();
}

async function draw() {
  const response = await ask(address('frame'));
  const picture = await createImageBitmap(await response.blob());
  Object.assign(canvas, { width: picture.width, height: picture.height });
  canvas.getContext('2d')?.drawImage(picture, 0, 0);
  picture.close();
  live.querySelector('output')?.replaceChildren(response.headers.get('page-origin') ?? '');
  const names = response.headers.get('blocked-requests') ?? '';
  blocked.hidden = names === '';
  blocked.querySelector('span')?.replaceChildren(names);
}

/** A page that is changing gives no picture, so only a refusal, or many failures in a row, end the view. */
async function watch() {
  for (let failures = 0; ; await rest(250)) {
    try {
      await draw();
      failures = 0;
    } catch (error) {
      // It has ended by itself, and the accounts' page tells how.
      if (error instanceof Refusal && error.status === 404) return location.assign('/console/accounts');
      const isRefused = error instanceof Refusal && error.status >= 400 && error.status < 500;
      if (!isRefused && ++failures < 10) continue;
      [live.hidden, opening.hidden] = [true, false];
      opening.append(noticeOf(error));
      return;
    }
  }
}

opening.addEventListener('submit', (event) => {
  event.preventDefault();
  void busyWith(opening, async () => {
    await post('open', { width: String(opening.parentElement?.clientWidth) });
    [live.hidden, opening.hidden] = [false, true];
    keyboard.focus({ preventScroll: true });
    void watch();
  });
});

/**
 * @param {MouseEvent} event
 * @returns {Point}
 */
function pointOf({ clientX, clientY }) {
  const { left, top, width } = canvas.getBoundingClientRect();
  return [((clientX - left) * canvas.width) / width, ((clientY - top) * canvas.width) / width];
}

canvas.addEventListener('pointerdown', (down) => {
  down.preventDefault();
  canvas.setPointerCapture(down.pointerId);
  const from = pointOf(down);
  canvas.onpointerup = (up) => {
    const to = pointOf(up);
    const [across, along] = [from[0] - to[0], from[1] - to[1]];
    const isSwipe = up.pointerType === 'touch' && Math.abs(along) > Math.max(TAP_PIXELS, Math.abs(across));
    send(isSwipe ? { scroll: [from, [0, along]] } : { pointer: [from, to] });
    if (up.pointerType === 'mouse') keyboard.focus({ preventScroll: true });
  };
});

canvas.addEventListener('wheel', (event) => {
  event.preventDefault();
  send({ scroll: [pointOf(event), [event.deltaX, event.deltaY]] });
});

function passText() {
  if (keyboard.value) send({ text: keyboard.value });
  keyboard.value = '';
}

keyboard.addEventListener('input', (event) => {
  if (!(event instanceof InputEvent && event.isComposing)) passText();
});
keyboard.addEventListener('compositionend', passText);
keyboard.addEventListener('keydown', (event) => {
  if (event.isComposing || !NAMED_KEYS.includes(event.key)) return;
  event.preventDefault();
  send({ key: event.key });
});

for (const button of live.querySelectorAll('[data-key]')) {
  button.addEventListener('click', () => send({ key: button.getAttribute('data-key') ?? '' }));
}
for (const button of live.querySelectorAll('[data-gesture]')) {
  button.addEventListener('click', () => send(button.getAttribute('data-gesture') === 'back' ? { back: null } : { reload: null }));
}

// The account's other work waits for as long as the view is open. Changing to another app, for a code, does not close it.
addEventListener('pagehide', () => {
  if (!live.hidden) navigator.sendBeacon(address('close'), fieldsOf(opening));
});
