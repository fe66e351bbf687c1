// A screenshot opens over the page, enlarged on what changed. Buttons, or a tap on it, flip between before and after.

/** @typedef {{x: number, y: number, width: number, height: number}} Region */
/** @typedef {{link: HTMLAnchorElement, shot: HTMLElement, image: HTMLImageElement, marks?: string, region?: Region}} Picture */

/** The pictures of a press that can be flipped through, by their `data-zoom`. */
const MOMENTS = ['Before', 'Press', 'After'];
/** What stays free around the change, in pixels of the screen. */
const MARGIN = 20;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @returns {HTMLElementTagNameMap[Tag]}
 */
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

/**
 * @param {string | undefined} address
 * @returns {Promise<Region | undefined>} the largest of the marks, if it can be learnt
 */
async function largestMark(address) {
  const answer = address ? await fetch(address).catch(() => null) : null;
  if (!answer?.ok) return undefined;
  const marks = new DOMParser().parseFromString(await answer.text(), 'image/svg+xml');
  const regions = [...marks.querySelectorAll('rect')].map((rect) => {
    const [x, y, width, height] = ['x', 'y', 'width', 'height'].map((name) => Number(rect.getAttribute(name)));
    return { x, y, width, height };
  });
  return regions.sort((a, b) => b.width * b.height - a.width * a.height)[0];
}

/**
 * @param {HTMLAnchorElement} tapped
 * @returns {Picture[]} it alone, or with the other moments of its press
 */
function picturesBeside(tapped) {
  const all = [...(tapped.closest('[data-scene]')?.querySelectorAll('a') ?? [])];
  const moments = MOMENTS.map((name) => (tapped.dataset.zoom === name ? tapped : all.findLast((link) => link.dataset.zoom === name)));
  const links = moments.includes(tapped) && moments[0] ? moments.filter((link) => link !== undefined) : [tapped];
  /** @param {HTMLAnchorElement | undefined} link */
  const marksOf = (link) => link?.querySelector('.marks')?.getAttribute('src') ?? undefined;
  // Pixels that differ lie in the same place in both pictures. Nights that are marked in one alone may not.
  const differences = [marksOf(links.at(-1))].find((address) => address?.includes('/since/'));
  return links.map((link) => {
    const [shot, marks] = [make('div', { className: 'shot' }), marksOf(link) ?? differences];
    const image = shot.appendChild(make('img', { src: link.href, alt: link.querySelector('img')?.alt ?? '' }));
    if (marks) shot.append(make('img', { className: 'marks', src: marks, alt: '' }));
    return { link, shot, image, marks };
  });
}

/** @param {HTMLAnchorElement} tapped */
async function zoom(tapped) {
  const pictures = picturesBeside(tapped);
  const flips = pictures.length > 1;
  const buttons = flips ? pictures.map((each) => make('button', { textContent: each.link.dataset.zoom, onclick: () => show(each) })) : [];
  const subject = flips ? tapped.closest('[data-scene]')?.getAttribute('data-scene') : pictures[0].image.alt;
  const [dialog, title] = [make('dialog', {}), make('strong', { id: 'zoomed', textContent: subject ?? '' })];
  const [top, bar] = ['row', 'row flip'].map((className) => make('div', { className }));
  const view = make('div', { className: 'view', tabIndex: 0 });
  const size = make('button', { textContent: 'Zoom in', onclick: () => enlarge(scale === 0) });
  let shown = pictures.find(({ link }) => link === tapped) ?? pictures[0];
  /** Zero while the whole page is shown. */
  let scale = 0;

  /**
   * The nights stay where they are on the screen, also if the site had scrolled between the pictures.
   * @param {Picture} next
   */
  function show(next) {
    const [from, to, { scrollLeft: left, scrollTop: top }] = [shown.region, next.region, view];
    shown = next;
    pictures.forEach((each, place) => {
      each.shot.hidden = each !== next;
      buttons[place]?.setAttribute('aria-pressed', String(each === next));
    });
    view.scrollTo(from && to ? { left: left + (to.x - from.x) * scale, top: top + (to.y - from.y) * scale } : { left, top });
  }

  /** @param {boolean} isClose */
  function enlarge(isClose) {
    const { naturalWidth, naturalHeight } = shown.image;
    const { x, y, width, height } = shown.region ?? { x: naturalWidth / 2, y: naturalHeight / 2, width: 0, height: 0 };
    // Its own size, or more on a wide screen. A wide change shrinks to fit, but only while it can be read.
    const fitting = Math.max(0.6, (view.clientWidth - 2 * MARGIN) / width);
    scale = isClose ? Math.min(Math.max(1, (1.4 * view.clientWidth) / naturalWidth), fitting) : 0;
    size.textContent = isClose ? 'Whole page' : 'Zoom in';
    for (const { shot, image } of pictures) shot.style.width = isClose ? `${image.naturalWidth * scale}px` : '';
    view.scrollTo({
      left: x * scale - Math.max(MARGIN, (view.clientWidth - width * scale) / 2),
      top: y * scale - Math.max(MARGIN, (view.clientHeight - height * scale) / 2),
    });
  }

  view.append(...pictures.map(({ shot }) => shot));
  for (const { shot } of pictures) shot.addEventListener('click', () => show(pictures.at(shown === pictures[0] ? -1 : 0) ?? shown));
  top.append(title, make('button', { textContent: 'Close', onclick: () => dialog.close() }));
  bar.append(...buttons, size);
  dialog.setAttribute('aria-labelledby', title.id);
  dialog.append(top, view, bar);
  dialog.addEventListener('close', () => dialog.remove());
  document.body.append(dialog);
  show(shown);
  dialog.showModal();
  await Promise.allSettled(pictures.flatMap((each) => [each.image.decode(), largestMark(each.marks).then((region) => (each.region = region))]));
  // The press is made on the page that was read before it.
  for (const each of pictures) each.region ??= pictures[0].region;
  if (shown.region) enlarge(true);
}

document.addEventListener('click', (event) => {
  const link = event.target instanceof Element ? event.target.closest('a[data-zoom]') : null;
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  void zoom(link);
});
